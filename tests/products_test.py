"""gemv and zdot through the real program, against sums worked out here from what --dump wrote."""

import unittest

from support.program import ProgramTest

BANNER = "%%MatrixMarket matrix "


class Products(ProgramTest):
    def dumped(self, name):
        lines = (self.folder / "dump" / f"{name}.mtx").read_text().splitlines()
        entries = [line.split() for line in lines if not line.startswith("%")][1:]
        return [complex(*map(float, parts)) for parts in entries]

    def test_gemv_of_a_file(self):
        (self.folder / "a.mtx").write_text(BANNER + "array integer general\n3 2\n1\n2\n3\n4\n5\n6\n")
        for beta in (0, -3):
            settings = ["file=a.mtx", "values=integers", "alpha=2", f"beta={beta}"]
            (row,) = self.rows("run", "gemv", *settings, "--dump", "dump")
            self.assertEqual((row["rows"], row["cols"]), ("3", "2"))
            (p, q, r), y = self.dumped("x"), self.dumped("y")
            sums = [p + 2 * q + 3 * r, 4 * p + 5 * q + 6 * r]
            expected = [2 * total + beta * old for total, old in zip(sums, y, strict=True)]
            self.assertEqual(self.dumped("output"), expected)
            self.assertEqual(float(row["result"]), expected[0])

    def test_gemv_refuses_a_file_that_does_not_suit(self):
        (self.folder / "a.mtx").write_text(BANNER + "coordinate real general\n3 2 1\n2 2 1.5\n")
        (self.folder / "bare.txt").write_text("1\n2\n")
        for settings, words in (("file=a.mtx rows=4", "disagrees"), ("file=bare.txt", "MatrixMarket")):
            (row,) = self.rows("run", "gemv", *settings.split(), status=2)
            self.assertIn(words, row["message"])
        self.warplab("run", "gemv", "file=a.mtx", "rows=3", "cols=2")

    def test_exact_sums_catch_what_the_tolerance_hides(self):
        self.warplab("fork", "gemv", "tree", "lossy.cu")
        source = self.folder / "lossy.cu"
        source.write_text(source.read_text().replace("row < rows;", "row < rows - 1;"))
        request = ["run", "gemv", "--source", source, "rows=2^18", "cols=1"]
        rows = self.rows(*request, "values=uniform,integers", status=1)
        self.assertEqual([row["status"] for row in rows], ["ok", "wrong"])

    def test_zdot_of_overlapping_vectors(self):
        for conjugate in ("off", "on"):
            settings = ["n=5", "count=3", "pitch=4", f"conjugate={conjugate}"]
            (row,) = self.rows("run", "zdot", *settings, "--dump", "dump")
            x, y, products = self.dumped("x"), self.dumped("y"), self.dumped("output")
            if conjugate == "on":
                x = [value.conjugate() for value in x]
            self.assertEqual(len(products), 3)
            for k, product in enumerate(products):
                expected = sum(x[i] * y[i] for i in range(4 * k, 4 * k + 5))
                self.assertAlmostEqual(product, expected, delta=1e-14)
            self.assertEqual(complex(float(row["result"]), float(row["result_imag"])), products[0])

    def test_zdot_that_drops_a_block_is_wrong(self):
        self.warplab("fork", "zdot", "shuffle", "lossy.cu")
        source = self.folder / "lossy.cu"
        source.write_text(source.read_text().replace("threadIdx.x == 0", "!threadIdx.x && blockIdx.x"))
        (row,) = self.rows("run", "zdot", "--source", source, "threads=32", "blocks=2048", status=1)
        self.assertEqual(row["status"], "wrong")


if __name__ == "__main__":
    unittest.main()
