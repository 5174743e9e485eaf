"""Where the host cannot touch managed memory during a kernel, as on WSL2 and Jetson, only the
variants that would do so are refused."""

import unittest

from support.stand_in import StandInTest, uses_managed


class ManagedTurnsTest(StandInTest):
    @uses_managed
    def test_variants_that_take_turns_are_launched(self):
        refused = {
            "frames n=99 frames=2 variant=all": ["overlap", "simd-refill", "tuned"],
            "zdot n=99 count=3 variant=two-stage": [],
            "romberg levels=2 variant=hybrid": ["hybrid"],
        }
        for request, names in refused.items():
            words = ["run", *request.split(), "memory=managed", "--device=cuda"]
            rows = self.rows(*words, env={"STAND_IN_CONCURRENT": "0"}, status=None)
            # The stand-in runs no kernel, so a launch gives a wrong answer.
            others = [(row["variant"], row["status"]) for row in rows if row["status"] != "wrong"]
            self.assertTrue(rows)
            self.assertEqual(others, [(name, "unavailable") for name in names])


if __name__ == "__main__":
    unittest.main()
