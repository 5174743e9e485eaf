"""Inputs from .npy and Matrix Market files, for each experiment that has arrays."""

import math
import unittest

from support.npy import CODES, npy, npy_file
from support.program import ProgramTest


class InputFiles(ProgramTest):
    def save(self, **files):
        for name, contents in files.items():
            (self.folder / name).write_bytes(contents)

    def dumped(self, name):
        return (self.folder / "out" / f"{name}.mtx").read_text().splitlines()[2:]

    def message(self, command, status=2):
        (row,) = self.rows("run", *command.split(), status=status)
        return row["message"]

    def test_every_type_and_order_gives_the_same_matrix(self):
        files, expected = {}, []
        for code in [code for code in CODES if code[0] != "c"]:
            last = {"b": 1, "u": 200, "i": -100, "f": -2.5}[code[0]]
            for ends, fortran, version in (("<", False, 1), (">", True, 2), ("<", True, 3)):
                files[f"A{len(files)}"] = npy([[0, 1], [1, 0], [last, 0]], ends + code, fortran, version)
                expected.append(10 + 100 * last + 7)
        self.save(x=npy([1, 10, 100]), y=npy([[7, 8]], "<i4"), **files)
        rows = self.rows("run", "gemv", "x=x", "y=y", *(f"file={name}" for name in files))
        self.assertEqual([float(row["result"]) for row in rows], expected)

    def test_jacobi_takes_a_and_b(self):
        self.save(A=npy([[2, 1], [5, 7]], ">f4", fortran=True), b=npy([11, 13], "<i8"))
        (row,) = self.rows("run", "jacobi", "file=A", "rhs=b", "iterations=50")
        self.assertAlmostEqual(float(row["result"]), 64 / 9, places=5)

    def test_zdot_takes_complex_and_real_vectors(self):
        self.save(x=npy([1 + 2j, 3 - 1j], ">c8"), y=npy([0.1, 4j], "<c16"), real=b"2 5")
        (row,) = self.rows("run", "zdot", "x=x", "y=y", "--dump", "out")
        self.assertEqual((row["n"], float(row["result"]), float(row["result_imag"])), ("2", 4.1, 12.2))
        self.assertEqual(self.dumped("y"), ["0.10000000000000001 0", "0 4"])
        (row,) = self.rows("run", "zdot", "x=x", "y=real", "count=2")
        self.assertEqual((row["n"], row["result"], row["result_imag"]), ("1", "2", "4"))

    def test_a_dump_reads_back_to_the_same_answer(self):
        for first, again in (
            ("zdot n=37 count=3 pitch=40", "zdot count=3 pitch=40"),
            ("gemv rows=37 cols=3", "gemv file=out/A.mtx"),
        ):
            (made,) = self.rows("run", *first.split(), "--dump", "out")
            (read,) = self.rows("run", *again.split(), "x=out/x.mtx", "y=out/y.mtx", "seed=2")
            self.assertEqual(read["result"], made["result"])

    def test_equal_terms_and_extreme_values_are_no_fault_of_the_kernel(self):
        self.save(same=npy([0.1] * 20000), tiny=npy([1e-160, 3e-170]), huge=npy([1e200, 1e190]))
        self.warplab("run", "zdot", "variant=atomic", "x=same", "y=same")
        self.warplab("run", "gemv", "variant=thread-column", "file=same", "x=same")
        self.warplab("run", "zdot", "x=tiny", "y=tiny", "y=huge")
        self.assertIn("beyond a double's range", self.message("zdot x=huge y=huge", 1))
        self.save(large=npy([1e30, 1e30]))
        self.assertIn("beyond a float's range", self.message("gemv file=large x=large", 1))

    def test_sizes_must_agree(self):
        self.save(A=npy([[1, 2], [3, 4], [5, 6]]), two=npy([1, 2]), three=npy([1, 2, 3]))
        for command, words in (
            ("gemv file=A x=two", "two gives rows=2, but the file before it gives 3"),
            ("gemv file=A y=A", "A is 3 by 2, but y must be one row or column"),
            ("gemv x=two", "rows=11948 disagrees with two, where it is 2; rows=auto takes that"),
            ("zdot x=two y=three", "three gives n=3, but the file before it gives 2"),
            ("zdot x=three count=2", "three has 3 elements, which do not make count=2 vectors"),
            ("zdot x=three n=0", "n=0 disagrees with three"),
        ):
            self.assertIn(words, self.message(command))
        self.assertIn("only when a file", self.message("zdot n=auto", 1))
        (row,) = self.rows("run", "gemv", "x=two", "rows=auto", "cols=1")
        self.assertEqual(row["rows"], "2")

    def test_a_bad_file_names_its_fault(self):
        good = npy([[1, 2], [3, 4]])

        def header(descr="'<f8'", shape="(1,)"):
            return npy_file(f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}")

        cases = (
            (good[:-9], "ends after 2 of its 4 elements"),
            (good + good, "goes on after its 4 elements"),
            (good[:40], "ends inside its header"),
            (good[:7], "ends inside its header"),
            (good.replace(b"\x01", b"\x04", 1), "version 4"),
            (good.replace(b"shape", b"shade"), "damaged header"),
            (b"PK\x03\x04" + good, ".npz"),
            (header(shape="(-1,)"), "damaged header"),
            (header(shape="(2, 3, 4)"), "has 3 dimensions"),
            (header(shape="(0, 3)"), "is empty (0 by 3)"),
            (header(shape=f"({10**30}, 3)"), "too large"),
            (header("'|O'"), "holds Python objects"),
            (header("[('a', '<f8')]"), "holds records"),
            (header("'<U3'"), "has the type '<U3'"),
            (npy([1j], "<c16"), "is complex"),
            (npy([[1, 2], [math.nan, 4]], fortran=True), "element [1, 0]: nan is not a number"),
            (npy([1, -1e39]), "element [1]: -1e+39 is beyond the range of a float"),
        )
        for contents, words in cases:
            self.save(bad=contents)
            message = self.message("gemv file=bad")
            self.assertTrue(message.startswith("bad") and words in message, message)


if __name__ == "__main__":
    unittest.main()
