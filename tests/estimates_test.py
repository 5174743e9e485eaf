"""Estimates as a user meets them: their columns, their limits, and cards."""

import os
import subprocess
import unittest

from support.program import BUILD, HAS_CUDA, ROOT, ProgramTest

H100 = (ROOT / "lab/estimate/cards/h100.card").read_text(encoding="utf-8")
TRANSPOSE = ["transpose", "--load", ROOT / "examples/transpose"]


def us(row):
    return float(row["estimated_us"])


class EstimatesTest(ProgramTest):
    def run_rows(self, *words):
        return self.rows("run", *words, "--device", "cpu")

    def card(self, text, name="mine.card"):
        (self.folder / name).write_bytes(text.encode())
        return name

    def test_launches_and_variants_rank_as_on_the_card(self):
        narrow, wide = self.run_rows("gemv", "variant=tree", "threads=32,1024")
        self.assertGreater(us(narrow), 3 * us(wide))
        self.assertEqual(narrow["limited_by"], "latency")
        self.assertIn("Too few warps", narrow["diagnosis"])
        (tuned,) = self.run_rows("gemv")
        self.assertLess(us(tuned), us(wide))
        naive, tiled, padded = self.run_rows(*TRANSPOSE, "variant=all")
        self.assertGreater(us(naive), 1.5 * us(tiled))
        self.assertGreater(us(tiled), 1.3 * us(padded))
        self.assertIn("Uncoalesced writes", naive["diagnosis"])
        self.assertIn("Bank conflicts", tiled["diagnosis"])
        self.assertAlmostEqual(float(tiled["bank_conflicts"]), 31 * 1024 * 1024 / 32, delta=1)
        self.assertAlmostEqual(float(naive["sectors"]), 1024 * 1024 * (1 + 1 / 8), delta=1)

    def test_an_estimate_is_apart_from_the_real_figures_and_the_same_every_time(self):
        (row,) = self.run_rows("gemv", "variant=tree")
        (again,) = self.rows("run", "gemv", "variant=tree", "--device", "cpu",
                             env={"OMP_NUM_THREADS": "1"})
        self.assertEqual((row["estimated_for"], row["backend"]), ("H100", "emulated"))
        self.assertEqual((row["speedup"], row["gb_per_s"]), ("", ""))
        self.assertGreater(float(row["time_us"]), 10 * us(row))
        for column in ("estimated_us", "sectors", "instructions"):
            self.assertEqual(row[column], again[column])

    def test_memory_modes_and_the_cache_have_their_costs(self):
        device, pinned, mapped = self.run_rows(
            "gemv", "variant=tree", "memory=device,pinned,zero-copy")
        self.assertEqual(us(device), us(pinned))
        self.assertGreater(float(device["estimated_copy_in_us"]),
                           2 * float(pinned["estimated_copy_in_us"]))
        self.assertEqual(mapped["estimated_copy_in_us"], "")
        self.assertGreater(us(mapped), 10 * us(device))
        self.assertIn("host link", mapped["diagnosis"])
        (cold,) = self.run_rows("gemv", "variant=tree", "cache=cold")
        self.assertGreater(us(cold), 1.5 * us(device))

    def test_where_there_is_no_sound_estimate_it_says_why(self):
        for words, cause in [("gemv memory=managed", "managed memory"),
                             ("jacobi", "the emulator cannot"),
                             ("jacobi variant=resident", "the emulator cannot"),
                             ("romberg variant=hybrid", "the host does a share"),
                             ("frames", "the host does a share")]:
            (row,) = self.run_rows(*words.split())
            self.assertEqual((row["status"], row["estimated_us"]), ("ok", ""), words)
            self.assertIn(cause, row["estimate_note"], words)
        self.assertGreater(us(self.run_rows("romberg")[0]), 1)

    def test_the_emulator_plans_and_estimates_for_another_card(self):
        small = H100.replace("sms = 132", "sms = 10").replace("name = H100", "name = Tiny")
        (usual,) = self.run_rows("zdot", "variant=last-block", "--card", "H100")
        (row,) = self.run_rows("zdot", "variant=last-block", "--card", self.card(small))
        self.assertEqual(row["estimated_for"], "Tiny")
        self.assertEqual(int(row["blocks"]) * 132, int(usual["blocks"]) * 10)
        self.assertGreater(us(row), 3 * us(usual))
        as_saved = "\ufeff" + small.replace(" = ", "=").replace("\n", " \r\n")
        (same,) = self.run_rows("zdot", "variant=last-block", "--card", self.card(as_saved))
        self.assertEqual(us(same), us(row))

    def test_a_card_of_format_1_has_no_tensor_cores_and_opens(self):
        lines = H100.replace("format = 2", "format = 1").splitlines(keepends=True)
        old = "".join(line for line in lines if not line.startswith(("tensor_", "half_")))
        self.assertEqual(us(*self.run_rows("zdot", "--card", self.card(old))), us(*self.run_rows("zdot")))

    def test_a_bad_card_names_its_fault(self):
        for text, cause in [(H100.replace("sms = 132", "sms = 0"), "sms must be a whole number"),
                            (H100.replace("clock_ghz = 1.", "clock_ghz = 1,"), "clock_ghz must be"),
                            (H100.replace("sms = 132\n", ""), "no value for sms"),
                            (H100.replace("clock_ghz", "clok_ghz"), "meant as clock_ghz"),
                            (H100 + "sms = 4\n", "gives sms a second time"),
                            (H100.replace("format = 2", "format = 3"), "update warplab"),
                            ("experiment,variant\n", "line 1 is not of the form")]:
            self.assert_refused(f"run gemv --device cpu --card {self.card(text)}", cause)
        self.assert_refused("run gemv --device cpu --card a100", "unknown card 'a100'; choose h100")
        self.assert_refused("run gemv --device cpu --card ./none", "cannot read ./none")
        self.assert_refused("calibrate --device cpu", "calibrate measures a GPU")
        self.assert_refused("calibrate -o mine.card", "exists already")

    def test_an_experiment_keeps_a_name_that_a_later_column_has(self):
        self.warplab("new", "mine")
        source = self.folder / "mine/experiment.c"
        source.write_text(source.read_text().replace('"n"', '"sectors"').replace('"n=', '"sectors='))
        (row,) = self.run_rows("mine", "--load", "mine", "sectors=1000")
        self.assertEqual((row["status"], row["sectors"]), ("ok", "1000"))
        self.assertGreater(us(row), 1)

    @unittest.skipUnless(HAS_CUDA, "needs the toolkit's headers")
    def test_occupancy_is_that_of_nvidias_calculator(self):
        headers = subprocess.run([ROOT / "scripts/find-cuda"], capture_output=True, text=True,
                                 timeout=60, check=True).stdout.strip()
        subprocess.run([os.environ.get("CXX", "c++"), "-O1", f"-I{ROOT}", f"-I{headers}",
                        ROOT / "tests/occupancy_peer.cpp", BUILD / "libcore.a", "-o", "peer"],
                       cwd=self.folder, timeout=120, check=True)
        done = subprocess.run([self.folder / "peer"], capture_output=True, text=True, timeout=60)
        self.assertEqual(done.stdout, "0 of 489600 differ\n")


if __name__ == "__main__":
    unittest.main()
