"""`bench --from`, which prints the table of a saved run."""

import csv
import unittest

from support.program import ROOT, ProgramTest, parse_rows

SAVED = ROOT / "examples/bench-h100.csv"


class BenchTest(ProgramTest):
    def save(self, change):
        """gemv's first case as run.csv, with what `change` returns for each row."""
        rows = [row for row in parse_rows(SAVED.read_text()) if row["rows"] == "11948"]
        with open(self.folder / "run.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows({**row, **change(row)} for row in rows)

    def cells(self):
        table = self.warplab("bench", "gemv", "--from=run.csv", "--markdown").stdout
        (line,) = [line for line in table.splitlines() if "rows=11948" in line]
        return [cell.strip() for cell in line.strip("|").split("|")]

    def test_the_manuals_table_is_that_of_the_saved_run(self):
        printed = self.warplab("bench", "--from", SAVED, "--markdown").stdout
        table = [line for line in printed.splitlines() if line.startswith("|")]
        hot = [row for row in parse_rows(SAVED.read_text()) if row["cache"] == "hot"]
        self.assertEqual(len(table), 2 + sum(row["variant"] == "tuned" for row in hot))
        self.assertIn("\n".join(table), (ROOT / "docs/performance.md").read_text(encoding="utf-8"))

    def test_ratios_and_verdicts_follow_the_times(self):
        times = {"texture": 8, "cublas": 6, "tuned": 3}
        self.save(lambda row: {"time_us": times[row["variant"]] * (1 + (row["cache"] == "cold"))})
        cells = self.cells()
        self.assertEqual(cells[1:5], ["8.00 µs", "6.00 µs", "3.00 µs", "2.00×"])
        self.assertEqual([cell.split()[1] for cell in cells[5:7]], ["met", "missed"])
        self.assertEqual(cells[8:], ["6.00 µs", "2.00×"])
        self.assertRegex(self.warplab("bench", "gemv", "--from=run.csv").stdout, r"µs +2\.67× +2\.00×")

    def test_a_wrong_result_gets_no_ratio_and_fails(self):
        self.save(lambda row: {"status": "wrong"} if row["variant"] == "tuned" else {})
        printed = self.warplab("bench", "gemv", "--from=run.csv", status=1).stdout
        self.assertIn("wrong", printed)
        self.assertNotRegex(printed, r"µs +[\d.]+×")

    def test_what_is_not_one_cards_run_is_refused(self):
        for other in ({"backend": "emulated"}, {"device": "another card"}):
            self.save(lambda row: other if row["variant"] == "tuned" else {})
            self.assert_refused("bench --from run.csv", "not all from one GPU")
        self.assert_refused("bench --from run.csv --csv out.csv", "measures nothing")
        self.assert_refused("bench --from missing.csv", "missing.csv")


if __name__ == "__main__":
    unittest.main()
