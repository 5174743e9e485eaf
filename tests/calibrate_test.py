"""Calibration, which needs the GPU to itself."""

import unittest

from support.program import ProgramTest, has_gpu


class CalibrateTest(ProgramTest):
    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_a_calibrated_card_estimates_the_gpu_that_it_came_from(self):
        self.warplab("calibrate", "-o", "here.card")
        words = ["gemv", "variant=tree", "threads=64", "--card", "here.card"]
        (estimated,) = self.rows("run", *words, "--device", "cpu")
        (measured,) = self.rows("run", *words, "--counts", "--device", "cuda")
        self.assertEqual(measured["estimated_us"], "")
        for column in ("sectors", "limit_latency_us", "limited_by"):
            self.assertEqual(measured[column], estimated[column])


if __name__ == "__main__":
    unittest.main()
