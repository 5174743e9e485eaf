"""tol= chooses romberg's levels and jacobi's iterations, or says that it was not reached."""

import unittest

from support.npy import npy
from support.program import ProgramTest


class Tol(ProgramTest):
    def row(self, command, status=0):
        (row,) = self.rows("run", *command.split(), status=status)
        return row

    def test_romberg_takes_the_fewest_levels(self):
        for settings, tol in (("", 1e-10), ("f=sqrt(x) b=1 panels=1", 1e-8)):
            row = self.row(f"romberg {settings} tol={tol}")
            fewer = self.row(f"romberg {settings} levels={int(row['levels']) - 1}")
            self.assertTrue(float(row["truth_error"]) <= tol < float(fewer["truth_error"]))
            self.assertEqual(row["message"], "")
            self.assertIn("levels=auto", row["request"])

    def test_romberg_is_not_fooled_by_levels_that_agree(self):
        row = self.row("romberg f=pow(sin(8*x),2) b=pi panels=1 tol=1e-10")
        self.assertAlmostEqual(float(row["result"]), 1.5707963267948966, places=9)

    def test_romberg_says_what_it_has_not_reached(self):
        row = self.row("romberg f=sqrt(x) b=1 panels=1 tol=1e-8 levels=5")
        self.assertIn("tol=1e-08 was not reached: the error is about 0.0016 at levels=5", row["message"])
        self.assertIn("only when tol", self.row("romberg levels=auto", 1)["message"])
        table = self.warplab("run", "romberg", "tol=1e-8,1e-9", "levels=2").stdout
        self.assertEqual(table.count("was not reached"), 2)

    def test_jacobi_takes_the_fewest_steps(self):
        # The residual halves at each step, and 2^-10 is the first under 0.001.
        (self.folder / "A").write_bytes(npy([[2, 1], [1, 2]]))
        for row in self.rows("run", "jacobi", "file=A", "tol=1e-3", "iterations=auto,500"):
            self.assertEqual((row["iterations"], row["message"]), ("10", ""))
        row = self.row("jacobi n=32 tol=1e-5")
        self.assertTrue(5e-6 < float(row["residual"]) <= 1e-5, row["residual"])

    def test_jacobi_says_what_it_has_not_reached(self):
        (self.folder / "swings").write_text("1 1 -1 1 1 0")
        (self.folder / "grows").write_text("1 2 4 1 3 5")
        for settings, words in (
            ("n=32 tol=1e-4 iterations=10", "at step 10; that is the most"),
            ("n=32 tol=1e-12", "the rounding of floats"),
            ("file=swings tol=1e-3", "at step 1024; it falls too slowly, or not at all"),
        ):
            self.assertRegex(self.row(f"jacobi {settings}")["message"], f"was not reached.*{words}")
        self.assertEqual(self.row("jacobi file=grows tol=1e-3", 1)["status"], "diverged")

    def test_a_request_without_the_optional_parameters_does_not_name_them(self):
        for command in ("romberg levels=2", "jacobi n=2", "gemv rows=2 cols=2", "zdot n=2"):
            self.assertNotRegex(self.row(command)["request"], " (tol|x|y)=")


if __name__ == "__main__":
    unittest.main()
