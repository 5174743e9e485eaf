"""sparse through the real program, against steps that are worked out here."""

import random
import unittest

from support.program import ProgramTest

HEADER = "%%MatrixMarket matrix coordinate real general\n"


def steps_of_jacobi(n, entries, b, steps):
    x = [0.0] * n
    for _ in range(steps):
        left = list(b)
        for (row, column), value in entries.items():
            left[row] -= value * x[column]
        x = [x[row] + left[row] / entries[row, row] for row in range(n)]
    return x


def dominant(n, places, seed=1):
    """Random entries at the places, under a diagonal that dominates them."""
    draw = random.Random(seed)
    entries = {(row, row): 1 for row in range(n)}
    for row, column in places:
        if row != column and 0 <= column < n:
            entries[row, column] = draw.choice((-3, -1, 2))
            entries[row, row] += 3
    return entries


class SparseTest(ProgramTest):
    def save(self, n, entries):
        lines = [f"{row + 1} {column + 1} {value}\n" for (row, column), value in entries.items()]
        random.Random(2).shuffle(lines)
        (self.folder / "A.mtx").write_text(f"{HEADER}{n} {n} {len(lines)}\n" + "".join(lines))

    def dumped(self, name):
        return [float(line) for line in (self.folder / "out" / name).read_text().splitlines()[2:]]

    def assert_solves(self, n, entries, steps, *settings):
        self.save(n, entries)
        words = ["run", "sparse", "file=A.mtx", f"iterations={steps}", *settings, "--dump", "out"]
        (row,) = self.rows(*words)
        self.assertEqual((int(row["n"]), int(row["entries"])), (n, len(entries)))
        expected = steps_of_jacobi(n, entries, self.dumped("b.mtx"), steps)
        self.assertLess(max(abs(a - b) for a, b in zip(self.dumped("output.mtx"), expected)), 1e-5)
        return row

    def test_full_rows_and_far_columns(self):
        n = 33000  # beyond an offset of 16 bits
        full = [(row, column) for row in (0, 20000) for column in range(n)]
        row = self.assert_solves(n, dominant(n, full + [(i, i * 7 % n) for i in range(n)]), 3)
        self.assertEqual(row["source"], "sparse/tuned.cu")

    def test_blocks_that_read_only_earlier_blocks(self):
        places = [(i, i - back) for i in range(700) for back in (1, 50)]
        self.assert_solves(700, dominant(700, places), 23, "variant=resident", "blocks=9", "tile=3")

    def test_an_automatic_launch_whose_last_block_has_few_rows(self):
        places = [(i, i - i % 96 + k) for i in range(454) for k in range(96)]
        self.assert_solves(454, dominant(454, places), 3, "variant=resident")

    def test_entries_that_dwarf_the_diagonal_lose_nothing(self):
        self.save(3, {(0, 0): 3, (0, 1): 3000001, (0, 2): -3000002, (1, 1): 7, (2, 2): 7})
        (row,) = self.rows("run", "sparse", "file=A.mtx", "iterations=4")
        self.assertEqual((row["result"], row["error"]), ("1", "0"))

    def test_a_dump_is_read_back_as_the_same_system(self):
        settings = ["variant=thread-row", "tol=1e-4"]
        made = ["matrix=skewed", "n=3000", "seed=7", "--dump", "out"]
        (generated,) = self.rows("run", "sparse", *settings, *made)
        (read,) = self.rows("run", "sparse", *settings, "file=out/A.mtx", "rhs=out/b.mtx")
        self.assertEqual(generated["entries"], "33792")  # as with std::mt19937
        self.assertLessEqual(float(generated["residual"]), 1e-4)
        self.assertEqual((generated["message"], read["matrix"]), ("", "auto"))
        for column in ("entries", "iterations", "result", "residual"):
            self.assertEqual(read[column], generated[column], column)
        files = sorted(path.name for path in (self.folder / "out").iterdir())
        self.assertEqual(files, ["A.mtx", "b.mtx", "output.mtx"])

    def test_stencils_and_their_padding(self):
        words = ["run", "sparse", "variant=sliced", "matrix=grid,cube", "n=64", "iterations=1"]
        rows = self.rows(*words)
        self.assertEqual([row["entries"] for row in rows], ["288", "352"])
        self.assertEqual([row["padding_pct"][:4] for row in rows], ["11.1", "27.2"])

    def test_the_estimated_copy_is_that_of_the_variants_format(self):
        words = ["run", "sparse", "variant=thread-row,sliced", "matrix=skewed", "n=9000"]
        csr, padded = self.rows(*words, "iterations=1", "--device", "cpu")
        self.assertGreater(float(padded["estimated_copy_in_us"]), 2 * float(csr["estimated_copy_in_us"]))

    def test_jacobi_points_here_when_the_zeros_do_not_fit(self):
        self.save(70000, {(i, i): 2 for i in range(70000)})
        self.assertIn("warplab run sparse file=A.mtx", self.refusal("jacobi", "file=A.mtx"))
        (row,) = self.rows("run", "sparse", "variant=thread-row", "file=A.mtx", "tol=1e-6")
        self.assertEqual((row["iterations"], row["result"]), ("1", "1"))

    def refusal(self, *words):
        done = self.warplab("run", *words, status=None)
        self.assertIn(done.returncode, (1, 2), words)
        return " ".join((done.stdout + done.stderr).split())

    def test_bad_systems_name_the_cause(self):
        for body, settings, cause in [
            ("2 2 2\n1 1 1\n2 1 1\n", [], "row 2 of A.mtx has a zero on the diagonal"),
            ("2 2 3\n1 1 1\n2 2 1\n2 2 -1\n", [], "row 2 of A.mtx has a zero on the diagonal"),
            ("999999999 999999999 1\n1 1 1\n", [], "only 1 entries for 999999999 rows"),
            ("2 3 2\n1 1 1\n2 2 1\n", [], "A must be square"),
            ("2 2 2\n1 1 1\n2 2 x\n", [], "line 4: 'x' is not a number"),
            ("1 1 1\n1 1 1\n", ["n=2"], "n=2 disagrees with A.mtx"),
            ("1 1 1\n1 1 1\n", ["matrix=cube"], "both give A"),
            ("2 2 2\n1 1 1\n2 2 1\n", ["rhs=A.mtx"], "b must be 2 by 1"),
            ("2 2 4\n1 1 1\n2 2 1\n1 2 5\n2 1 5\n", [], "diverged"),
        ]:
            (self.folder / "A.mtx").write_text(HEADER + body)
            self.assertIn(cause, self.refusal("sparse", "variant=sliced", "file=A.mtx", *settings))
        self.assertIn("the limit of each is 2^30", self.refusal("sparse", "n=2^30"))


if __name__ == "__main__":
    unittest.main()
