"""The recorded results agree with each other, and scripts/record keeps them so."""

import os
import subprocess
import unittest

from support.program import DEADLINE, ROOT, ProgramTest

HEADER = "experiment,variant,n,status,time_us,copy_in_us,copy_out_us,total_us,cpu_us\n"
GOOD = "zdot,tuned,8,ok,10,50,5,70,100\n"

# In place of warplab: each run saves the next line of `rows`.
STAND_IN = f"""#!/bin/sh
for last; do :; done
{{ printf '{HEADER}'; sed -n 1p rows; }} >"$last"
sed -i 1d rows
"""


class Record(ProgramTest):
    def script(self, name, *words, status):
        done = subprocess.run(
            [ROOT / "scripts" / name, *words],
            cwd=self.folder,
            env={**os.environ, "WARPLAB": "./stand-in", "RECORD_TO": "my sets", "RECORD_TRIES": "2"},
            capture_output=True,
            text=True,
            timeout=DEADLINE,
            check=False,
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def record(self, *rows, status):
        """Records zdot-tile beside two good sets, and returns the row that it then has."""
        sets = self.folder / "my sets"
        sets.mkdir(exist_ok=True)
        for name in ("zdot-n", "zdot-tile", "zdot-ladder"):
            (sets / f"{name}.csv").write_text(HEADER + GOOD)
        (self.folder / "rows").write_text("".join(row + "\n" for row in rows))
        (self.folder / "stand-in").write_text(STAND_IN)
        (self.folder / "stand-in").chmod(0o755)
        self.complaints = self.script("record", "zdot-tile", status=status).stderr
        return (sets / "zdot-tile.csv").read_text()[len(HEADER) :]

    def test_the_shipped_sets_agree(self):
        sets = sorted((ROOT / "examples/recorded").glob("*.csv"))
        self.assertGreater(len(sets), 30)
        self.script("check-recorded", *sets, status=0)

    def test_a_set_that_contradicts_is_refused(self):
        for row, why in [
            ("zdot,atomic,8,ok,40,50,5,99,126", "cpu_us is 126, but 100"),
            ("zdot,tuned,8,ok,7.9,50,5,70,100", "time_us is 7.9, but 10"),
            ("zdot,tuned,9,ok,10,56,5,70,100", "take 71 us, but total_us is 70"),
        ]:
            self.assertEqual(self.record(row, row, status=1), GOOD)
            self.assertIn(why, self.complaints)

    def test_a_bad_moment_is_measured_again(self):
        near = "zdot,tuned,8,ok,12,50,5,70,81"
        self.assertEqual(self.record("zdot,tuned,8,ok,10,50,5,70,900", near, status=0), near + "\n")

    def test_another_problem_may_take_another_time(self):
        other = "zdot,tuned,80,ok,99,,,99,900"
        self.assertEqual(self.record(other, status=0), other + "\n")

    def test_an_unknown_set_is_refused(self):
        self.assertIn("no set's name", self.script("record", "zdit", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
