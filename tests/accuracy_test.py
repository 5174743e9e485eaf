"""Holds the estimator to its floors, on kernels that it was not fitted to."""
import importlib.machinery
import os
import types
import unittest
from pathlib import Path

accuracy = types.ModuleType("accuracy")
accuracy.__file__ = str(Path(os.environ["WARPLAB_ROOT"]) / "scripts/accuracy")
importlib.machinery.SourceFileLoader("accuracy", accuracy.__file__).exec_module(accuracy)


class Accuracy(unittest.TestCase):
    def test_the_floors_hold_on_unseen_kernels(self):
        self.hold_floors("unseen", 239)

    def test_the_floors_hold_on_16_bit_floats_and_tensor_cores(self):
        self.hold_floors("tensor", 79)

    def hold_floors(self, name, rows):
        found = accuracy.figures(accuracy.estimate(name))
        print(found)
        self.assertEqual(found["rows"], rows)
        self.assertEqual(found["rows with no estimate"], 0)
        self.assertLessEqual(found["median error"], 1.3)
        self.assertLessEqual(found["nine in ten within"], 2)
        self.assertGreaterEqual(found["median rank correlation"], 0.85)
        self.assertGreaterEqual(found["best within 1.25"], 0.8 * found["sweeps"])


if __name__ == "__main__":
    unittest.main()
