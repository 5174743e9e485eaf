"""Forks as the first release made them, in tests/frozen/forks, still compile and run."""

import re
import unittest

from support.program import ROOT, ProgramTest, has_gpu
from support.stand_in import STAND_IN, needs_cuda

FORKS = ROOT / "tests" / "frozen" / "forks"
# In the second problem of each, several blocks contribute to a sum or to x.
PROBLEMS = {
    "gemv": ["rows=7 cols=5 values=integers", "rows=2051 cols=3 values=integers threads=32 blocks=9"],
    "zdot": ["n=33 count=3", "n=2051 threads=32 blocks=5"],
    "jacobi": ["n=7 iterations=3", "n=68 iterations=9"],
    "romberg": ["panels=1 levels=3 threads=32", "panels=9 levels=7 threads=32 blocks=3"],
    "frames": ["n=1 frames=1", "n=1025 frames=5"],
}
HOPPER = {**STAND_IN, "STAND_IN_HOPPER": "1", "CUDA_VISIBLE_DEVICES": "0"}


class ForksTest(ProgramTest):
    def run_files(self, files, problem, device, env=None):
        """A row for each file. They are forks of one experiment, which their names start with."""
        sources = [word for file in files for word in ("--source", file)]
        variants = "variant=" + ",".join(file.name for file in files)
        words = [files[0].name.split("-")[0], variants, *problem.split(), *sources]
        rows = self.rows("run", *words, "--device", device, env=env, status=None)
        self.assertEqual([row["variant"] for row in rows], [file.name for file in files])
        return rows

    def assert_right(self, device):
        for experiment, problems in PROBLEMS.items():
            for problem in problems:
                for row in self.run_files(sorted(FORKS.glob(f"{experiment}-*")), problem, device):
                    self.assertEqual(row["status"], "ok", (row["variant"], problem, row["message"]))

    def assert_compiled(self, files, problem):
        """The stand-in runs no kernel, so a file that compiles and launches gives no answer."""
        for row in self.run_files(files, problem, "cuda", HOPPER):
            self.assertIn(row["status"], ("ok", "wrong"), (row["variant"], row["message"]))
            self.assertTrue(row["source_hash"])

    def edited(self, name, edit):
        copy = self.folder / name
        copy.write_text(edit((FORKS / name).read_text()))
        return copy

    def test_they_are_right_on_the_emulator(self):
        self.assert_right("cpu")

    def test_they_are_right_on_the_gpu(self):
        if not has_gpu():
            self.skipTest("needs a GPU")
        self.assert_right("cuda")

    @needs_cuda
    def test_nvrtc_compiles_them(self):
        for experiment, problems in PROBLEMS.items():
            self.assert_compiled(sorted(FORKS.glob(f"{experiment}-*")), problems[1])

    @needs_cuda
    def test_nvrtc_compiles_the_code_for_a_cluster_of_several_blocks(self):
        two_blocks = "#undef BLOCKS\n#define BLOCKS 2\n#include"
        fork = self.edited("jacobi-cluster.cu", lambda text: text.replace("#include", two_blocks, 1))
        self.assert_compiled([fork], PROBLEMS["jacobi"][1])

    def test_a_fork_may_use_todays_names_for_things_of_its_own(self):
        files = ("old_names.cuh", "plan_constants.cuh")
        tables = [(ROOT / "kernels" / file).read_text() for file in files]
        names = re.findall(r"^#define (\w+) ", "".join(tables), re.MULTILINE)
        self.assertLessEqual({"GridReduction", "warp_reduce_rows", "ROWS_MOD_4"}, set(names))
        own = "".join(f"const int {name} = 1; static_assert({name} == 1);\n" for name in names)
        for name in ("gemv-tuned", "gemv-wide", "zdot-tuned", "jacobi-cluster", "romberg-tuned"):
            fork = self.edited(f"{name}.cu", lambda text: text + own)
            (row,) = self.run_files([fork], PROBLEMS[name.split("-")[0]][0], "cpu")
            self.assertEqual(row["status"], "ok", (name, row["message"]))


if __name__ == "__main__":
    unittest.main()
