"""warplab explain, as a user runs it."""

import re
import unittest

from support.program import ROOT, ProgramTest, has_gpu, parse_rows
from support.stand_in import STAND_IN, needs_cuda

CPU = ("--device", "cpu")
PATTERNS = ("patterns", "--load", ROOT / "examples/patterns")
# Small and awkward, so that each is traced whole.
BUILT_IN = {
    "romberg": ["panels=5", "levels=8"],
    "jacobi": ["n=67", "iterations=3"],
    "frames": ["n=1001", "frames=3"],
    "gemv": ["rows=2051", "cols=5"],
    "zdot": ["n=4099", "count=2"],
    "sparse": ["matrix=skewed", "n=2500", "iterations=3"],
}


class ExplainTest(ProgramTest):
    def test_each_broken_example_is_found_at_its_line(self):
        kinds = set()
        for path in sorted((ROOT / "examples/broken").glob("*.cu")):
            text = path.read_text()
            marker = re.search(r"// fault: (\S+)", text)
            line = text.count("\n", 0, marker.start()) + 1
            kinds.add(marker[1])
            with self.subTest(path.name):
                done = self.warplab("explain", "gemv", "cols=3", "--source", path, *CPU, status=1)
                start = re.escape(f"{path}:{line}: {marker[1]}: ")
                self.assertRegex(done.stderr, rf"\A{start}.* \(block \d+, thread \d+\)\n")
        self.assertEqual(kinds, {"out-of-bounds", "misaligned", "race", "uninitialised", "barrier"})

    def test_no_built_in_variant_has_a_fault(self):
        for experiment, settings in BUILT_IN.items():
            refused = self.rows("run", experiment, "variant=all", "threads=2000", *CPU, status=None)
            self.assertGreater(len(refused), 2)
            for variant in (row["variant"] for row in refused):
                with self.subTest(f"{experiment}/{variant}"):
                    words = [experiment, f"variant={variant}", *settings, "--whole", *CPU]
                    self.assertTrue(self.rows("explain", *words))

    def test_counts_of_a_product_are_those_on_paper(self):
        # A thread for each of 512 columns: every lane has its own sector of A, and all share x's.
        words = ["gemv", "variant=thread-column", "rows=512", "cols=512", *CPU]
        row = self.rows("explain", *words)[0]
        self.assertEqual(
            list(row.items())[1:9],
            [
                ("space", "global"),
                ("access", "load"),
                ("requests", "16384"),
                ("sectors", str(8192 * (32 + 1))),
                ("ideal_sectors", str(8192 * (4 + 1))),
                ("bank_conflicts", ""),
                ("active_lanes_pct", "100"),
                ("repeats", "0"),
            ],
        )
        self.assertIn(f"Uncoalesced reads: line {row['line']}", self.warplab("explain", *words).stdout)

    def test_atomics_on_one_address_are_contention(self):
        words = ["explain", "zdot", "variant=atomic", "n=4096", "threads=64", *CPU]
        self.assertIn("32 atomics queue on one address", self.warplab(*words).stdout)
        row = self.rows(*words)[-1]
        self.assertEqual((row["access"], int(row["repeats"])), ("atomic", 31 * int(row["requests"])))

    def test_a_sample_says_so_and_counts_for_the_whole(self):
        words = ["jacobi", "variant=warp-row", "n=128", "iterations=10000", *CPU]
        done = self.warplab("explain", *words, "--csv", "-")
        self.assertRegex(done.stderr, r"sampled .* of 10000 launches")
        stores = [row["requests"] for row in parse_rows(done.stdout) if row["access"] == "store"]
        self.assertEqual(stores, [str(128 * 10000)])

    def test_a_long_loop_on_the_host_is_left_early(self):
        for variant in ("serial", "tuned"):
            words = ["frames", f"variant={variant}", "n=2^20", "frames=1e6", *CPU, "--csv", "-"]
            done = self.warplab("explain", *words)
            self.assertIn("the later launches were left out", done.stderr)
            self.assertEqual([row["access"] for row in parse_rows(done.stdout)], ["load", "store"])

    def test_csv_replaces_only_its_own_files(self):
        words = ["explain", *PATTERNS, *CPU, "--csv"]
        for _ in range(2):
            self.assertIn("31 conflicts", self.warplab(*words, "counts.csv").stdout)
        rows = parse_rows((self.folder / "counts.csv").read_text())
        self.assertEqual([row["bank_conflicts"] for row in rows], ["992", "992", "", ""])
        (self.folder / "counts.csv").write_text(",".join(list(rows[0])[:8]) + "\r\n")  # as of old
        self.warplab(*words, "counts.csv")
        (self.folder / "notes.csv").write_text("mine\n")
        self.assertIn("left alone", self.warplab(*words, "notes.csv", status=2).stderr)
        self.assertEqual((self.folder / "notes.csv").read_text(), "mine\n")
        self.assertIn("cannot write", self.warplab(*words, "/dev/full", status=2).stderr)

    def test_what_cannot_be_traced_gets_a_sentence(self):
        for words, status, message in [
            (["threads=64,128"], 2, "one run"),
            (["--line", "x"], 2, "--line takes"),
            (["threads=2000"], 1, "invalid: "),
            (["file=missing.mtx"], 2, "missing.mtx"),
        ]:
            done = self.warplab("explain", "gemv", *words, *CPU, status=status)
            self.assertIn(message, done.stderr)

    def test_a_file_with_any_name_keeps_its_lines(self):
        text = (ROOT / "examples/broken/race.cu").read_text()
        name = 'my "核": 100%.cu'
        (self.folder / name).write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
        done = self.warplab("explain", "gemv", "cols=1", "--source", name, *CPU, status=1)
        self.assertIn("100%.cu:24: race: ", done.stderr)

    @needs_cuda
    def test_a_gpu_adds_its_figures(self):
        env = None if has_gpu() else STAND_IN
        words = ["gemv", "variant=tree", "--device", "cuda"]
        listing = " ".join(self.warplab("explain", *words, env=env).stdout.split())
        self.assertRegex(listing, r"\d+ registers, no spills, .* Occupancy \d+%, limited by \w+")
        self.assertRegex(listing, r"waves, \d+ idle SMs")


if __name__ == "__main__":
    unittest.main()
