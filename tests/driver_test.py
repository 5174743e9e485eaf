"""The GPU device against the stand-in driver: its memory modes and its error paths."""

import unittest

from support.program import ROOT, parse_rows
from support.stand_in import StandInTest, uses_managed

GEMV = ["run", "gemv", "variant=tree", "rows=100", "cols=3", "--device", "cuda"]


class DriverTest(StandInTest):
    def test_a_row_has_the_time_of_one_solve_and_the_hardware_figures(self):
        (row,) = self.rows(*GEMV)
        self.assertEqual((row["status"], row["backend"], row["timer"]), ("ok", "cuda", "events"))
        self.assertAlmostEqual(float(row["time_us"]), 5, places=3)
        self.assertEqual((row["registers"], row["occupancy_pct"]), ("128", "50"))
        self.assertEqual((row["occupancy_limit"], row["idle_sms"]), ("registers", "37"))
        self.assertAlmostEqual(float(row["speedup"]), float(row["cpu_us"]) / 5, places=3)

    @uses_managed
    def test_each_memory_mode_allocates_its_own_kind(self):
        expected = {
            "device": {"plain"},
            "pinned": {"plain", "pinned"},
            "zero-copy": {"pinned"},
            "managed": {"managed"},
            "prefetched": {"managed", "to-card"},
        }
        for mode, kinds in expected.items():
            (row,) = self.rows(*GEMV, f"memory={mode}")
            self.assertEqual(row["status"], "ok")
            for_a = {call.split()[0] for call in self.calls() if call.endswith(" 1200")}
            self.assertEqual(for_a, kinds, mode)
            self.assertEqual("to-host 12" in self.calls(), mode == "prefetched")
            self.assertEqual(row["copy_in_us"] == "", mode in ("zero-copy", "managed"))

    def test_managed_memory_can_be_turned_off(self):
        off = {"WARPLAB_NO_MANAGED": "1"}
        for experiment in ("gemv", "frames"):
            words = ["run", experiment, "memory=managed,prefetched", "--device", "cuda"]
            for row in self.rows(*words, env=off, status=1):
                self.assertEqual(row["status"], "unavailable")
                self.assertIn("WARPLAB_NO_MANAGED", row["message"])
            self.assertFalse([call for call in self.calls() if call.startswith("managed")])
        modes = [row["memory"] for row in self.rows(*GEMV, "memory=all", env=off)]
        self.assertEqual(modes, ["device", "pinned", "zero-copy"])

    @uses_managed
    def test_more_than_is_free_is_refused_before_allocating(self):
        words = ["run", "gemv", "rows=2^20", "cols=8", "memory=device,managed", "--device", "cuda"]
        for row in self.rows(*words, status=1):
            self.assertEqual(row["status"], "invalid")
            self.assertIn("does not fit", row["message"])
        self.assertLess(max(int(call.split()[1]) for call in self.calls()), 1000)

    def test_a_failure_is_one_row_and_the_next_run_is_normal(self):
        rows = self.rows(*GEMV, "threads=32,96,64,160,128,224,256,1024", "--timeout=1", status=1)
        statuses = "ok fault ok invalid ok timeout ok invalid".split()
        self.assertEqual([row["status"] for row in rows], statuses)
        self.assertIn("illegal memory access", rows[1]["message"])
        self.assertIn("too many resources", rows[3]["message"])
        self.assertIn("over 1 s", rows[5]["message"])
        self.assertIn("128 registers", rows[7]["message"])
        self.assertEqual([row["time_us"] for row in rows[1::2]], [""] * 4)
        self.assertEqual(rows[5]["threads"], "224")

    def test_an_old_driver_is_named_with_the_compiler(self):
        done = self.warplab(*GEMV, env={"STAND_IN_VERSION": "11080"}, status=2)
        self.assertIn("CUDA 11.8", done.stderr)
        done = self.warplab(*GEMV, "--csv=-", env={"STAND_IN_VERSION": "12020"}, status=None)
        # With a 12.x compiler installed it runs, and otherwise it says why not.
        self.assertRegex(done.stdout + done.stderr, r"CUDA 12\.2.*NVRTC 1[23]\.")

    def test_visible_devices_name_the_right_card(self):
        def card(visible, device):
            env = {"CUDA_VISIBLE_DEVICES": visible}
            return self.rows(*GEMV, "--device", device, env=env)[0]["device"]

        self.assertEqual(card("0,1", "auto"), "Stand-in large")
        self.assertEqual(card("0,1", "cuda:0"), "Stand-in small")
        self.assertEqual(card("1", "cuda:0"), "Stand-in large")
        self.assertEqual(card("1,0", "cuda:1"), "Stand-in small")
        self.assertIn("emulator", card("", "auto"))
        done = self.warplab(*GEMV, env={"CUDA_VISIBLE_DEVICES": ""}, status=2)
        self.assertIn("CUDA_VISIBLE_DEVICES", done.stderr)
        self.assertIn("no cuda:2", self.warplab(*GEMV, "--device=cuda:2", status=2).stderr)

    def test_a_slow_clock_gives_a_result_with_a_warning(self):
        (row,) = self.rows(*GEMV, env={"STAND_IN_KHZ": "600000"})
        self.assertEqual(row["status"], "ok")
        self.assertIn("30% of its top clock", row["message"])

    def test_a_slow_start_does_not_skew_the_first_row(self):
        words = ["run", "gemv", "variant=tree", "rows=3", "cols=1", "threads=32,128", "seed=1,2"]
        rows = self.rows(*words, "--device=cuda", env={"STAND_IN_COLD": "30"})
        self.assertEqual([row["threads"] for row in rows], ["32", "128", "32", "128"])
        self.assertEqual({round(float(row["time_us"]), 2) for row in rows}, {5})

    def test_no_kernel_starts_on_a_timeline_before_it_was_queued(self):
        # The ninth product is queued once the host has added up the first.
        words = ["zdot", "variant=two-stage", "n=0", "count=9", "--timeline", "--device=cuda"]
        (row,) = self.rows("run", *words, env={"STAND_IN_SHARED": "1"})
        spans = [span.split(":") for span in row["timeline"].split()]
        first_sum = next(span for span in spans if span[1] == "sum")
        last_kernel = [span for span in spans if span[1] == "kernel"][-1]
        self.assertGreaterEqual(float(last_kernel[2]), float(first_sum[3]))

    def test_a_bandwidth_above_the_ceiling_is_marked_as_cache(self):
        words = ["run", "gemv", "variant=tree", "rows=100,30000", "beta=0", "--device", "cuda"]
        small, large = self.rows(*words)
        self.assertEqual(small["message"], "")
        self.assertGreater(float(large["peak_pct"]), 100)
        self.assertIn("served from cache", large["message"])

    def test_every_kernel_compiles_for_sm_75_and_sm_90_with_no_warning(self):
        # The stand-in runs none of them, so a row that gets as far as `wrong` has compiled.
        problems = {
            "romberg": ["levels=5,13"],
            "jacobi": ["n=24,512,2048,4099", "iterations=100"],
            "frames": ["frames=2"],
            "gemv": ["rows=3,11948,2^18", "cols=8,100"],
            "zdot": ["n=5,2^16,2^20"],
            "sparse": ["n=9000", "iterations=2,20"],
        }
        compiled = set()
        for hopper in ("0", "1"):
            env = {"STAND_IN_HOPPER": hopper, "STAND_IN_FREE": str(1 << 30)}
            env["XDG_CACHE_HOME"] = str(self.folder / "cache")  # a cached kernel warns no more
            for name in self.warplab("list", "--names").stdout.split():
                sizes = problems.get(name, [])
                smallest = [size.split(",")[0] for size in sizes]
                for words in (["variant=all", *smallest], sizes):
                    command = ["run", name, *words, "--device=cuda", "--csv=-"]
                    done = self.warplab(*command, env=env, status=None)
                    self.assertNotIn("warning #", done.stderr)
                    for row in parse_rows(done.stdout):
                        self.assertNotIn(row["status"], ("compile-error", "fault"), row)
                        self.assertNotIn("the host passes", row["message"])
                        if row["source_hash"]:
                            compiled.add(row["source"])
        files = {f"{path.parent.name}/{path.name}" for path in ROOT.glob("kernels/*/*.cu")}
        self.assertEqual(compiled, files)

    def test_tuned_needs_at_most_16_mib_beside_its_arrays(self):
        arrays = {
            "gemv rows=2^18 cols=64": 4 * (2**18 * 65 + 64),
            "gemv rows=2^18 cols=64 blocks=2^22 threads=32": 4 * (2**18 * 65 + 64),
            "zdot n=2^15 count=64 blocks=2^22 threads=32": 16 * 64 * (2**16 + 1),
            "jacobi n=2500 iterations=9": 4 * 2500 * 2502,
            "romberg": 8,
        }
        env = {"STAND_IN_HOPPER": "1", "STAND_IN_FREE": str(1 << 27)}
        self.rows(*GEMV, env=env)  # which measures the ceilings
        for problem, size in arrays.items():
            self.rows("run", *problem.split(), "--device=cuda", env=env, status=None)
            lines = [line.split() for line in self.calls()]
            allocated = sum(int(line[1]) for line in lines if line[0] == "plain")
            self.assertTrue(size <= allocated <= size + (16 << 20), (problem, allocated))

    def test_a_damaged_cache_is_rebuilt(self):
        env = {"XDG_CACHE_HOME": str(self.folder / "cache")}
        for device in ("cuda", "cpu"):
            self.rows(*GEMV, "--device", device, env=env)
            entries = list((self.folder / "cache" / "warplab").iterdir())
            self.assertTrue(entries)
            for entry in entries:
                entry.write_bytes(entry.read_bytes()[: entry.stat().st_size // 2])
            self.assertEqual(self.rows(*GEMV, "--device", device, env=env)[0]["status"], "ok")


if __name__ == "__main__":
    unittest.main()
