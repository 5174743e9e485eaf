"""On a card, a user's long solve is run for its two checks and no more."""

import shutil
import unittest

from support.program import ROOT
from support.stand_in import StandInTest

# The stand-in computes nothing, so every answer passes. A solve notes itself, and waits.
WRAPPER = """
#include <stdio.h>
#include <unistd.h>
static wl_verdict passes(wl_run *run) { return (wl_verdict){0}; }
static void slowly(wl_run *run, const wl_plan *plan) {
    FILE *log = fopen("solves", "a");
    fputs(wl_checking(run) ? "checked " : "timed ", log);
    fclose(log);
    usleep(1001000);
    solve(run, plan);
}
static const wl_variant variants"""


class LongSolve(StandInTest):
    def test_two_checked_solves_give_the_times(self):
        shutil.copytree(ROOT / "examples/vector-add", self.folder / "lab")
        file = self.folder / "lab/experiment.c"
        text = file.read_text().replace("static const wl_variant variants", WRAPPER)
        text = text.replace(".solve = solve", ".solve = slowly")
        file.write_text(text.replace(".compare = compare", ".compare = passes"))
        (row,) = self.rows("run", "vector-add", "--load", "lab", "--device", "cuda", "n=100")
        self.assertEqual((self.folder / "solves").read_text(), "checked checked ")
        self.assertEqual((row["timer"], row["samples"]), ("wall", "1"))
        self.assertTrue(1e6 < float(row["time_us"]) <= float(row["total_us"]))
        self.assertNotIn("", (row["copy_in_us"], row["copy_out_us"]))


if __name__ == "__main__":
    unittest.main()
