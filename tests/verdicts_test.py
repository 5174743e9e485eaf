"""What makes a user's kernel `wrong`, and what the row then says. Uses a GPU if there is one."""

import re
import shutil
import unittest

from support.program import ROOT, ProgramTest

ADD = """// warplab: vector-add/simple
%s
__global__ void add(int n, const float *a, const float *b, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    %s
}
"""
SUM = "a[i] + b[i]"
VALUE = r"-?[\d.]+(e[-+]\d+)?([-+][\d.]+i)?"


class Verdicts(ProgramTest):
    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "examples/vector-add", self.folder / "lab")

    def edit(self, name, pattern, replacement):
        text, count = re.subn(pattern, replacement, (self.folder / name).read_text())
        self.assertGreater(count, 0, pattern)
        (self.folder / name).write_text(text)

    def add(self, body, *settings, before="", status=1):
        (self.folder / "mine.cu").write_text(ADD % (before, body))
        return self.rows(
            "run", "vector-add", "--load", "lab", "--source", "mine.cu", *settings, status=status
        )

    def assert_wrong(self, row, pattern):
        self.assertEqual(row["status"], "wrong", row["message"])
        self.assertRegex(row["message"], pattern)

    def test_a_variable_that_is_right_only_at_first_is_wrong_in_every_run(self):
        body = f"total[i] += {SUM}; c[i] = total[i];"
        for row in self.add(body, "n=40", "cpu_threads=1,2", before="__device__ float total[40];"):
            self.assert_wrong(row, "first solve was right.* c is wrong in 40 of 40")
        graded = self.warplab(
            "check", "vector-add", "--load", "lab", "--source", "mine.cu", "n=40", status=1
        )
        self.assertRegex(graded.stdout, "first solve was right|leftover: .* total")

    def test_scratch_memory_that_must_be_zero_is_wrong(self):
        self.warplab("fork", "romberg", "per-panel", "mine.cu")
        self.edit("mine.cu", r"parts\[blockIdx.x\] =", "parts[blockIdx.x] +=")
        (row,) = self.rows("run", "romberg", "--source", "mine.cu", "levels=3", status=1)
        self.assert_wrong(row, r"first solve was right.* output\[0\] is")

    def test_a_run_finds_no_variable_as_the_run_before_left_it(self):
        body = f"if (kept[i] == 0) kept[i] = {SUM}; c[i] = kept[i];"
        rows = self.add(body, "n=40", "seed=1:3", before="__device__ float kept[40];", status=0)
        self.assertEqual([row["status"] for row in rows], ["ok"] * 3)

    def test_a_changed_input_is_named_and_does_not_reach_the_next_run(self):
        body = f"c[i] = {SUM}; if (blockDim.x == 32 && i % 10 == 7) ((float *)b)[i] = 5;"
        rows = self.add(body, "n=40", "memory=device,pinned,zero-copy", "threads=32,64")
        self.assertEqual(len(rows), 6)
        for row in rows:
            if row["threads"] == "64":
                self.assertEqual(row["status"], "ok")
            else:
                self.assert_wrong(row, r"input b .* 4 of 40 .* b\[7\], was 0\.\d+ and is now 5$")

    def test_a_change_far_into_a_large_input_is_found(self):
        (row,) = self.add(f"c[i] = {SUM}; if (i == n - 2) ((float *)a)[i] = 5;", "n=4200000")
        self.assert_wrong(row, r"input a .* 1 of 4200000 elements: a\[4199998\] was")

    def assert_says_where(self):
        (row,) = self.add(f"c[i] = i % 100 == 13 ? 7 : {SUM};", "n=1000")
        self.assert_wrong(row, r"^c is wrong in 10 of 1000 .* c\[13\], is 7 and should be [01]\.")
        (row,) = self.add(f"if (i < n - 1) c[i] = {SUM};", "n=1000")
        self.assert_wrong(row, r"1 of 1000 .* c\[999\] is NaN, as if never written, and should be")

    def test_a_wrong_row_says_where(self):
        self.assert_says_where()

    def test_an_experiment_that_does_not_say_where_is_asked_about_other_answers(self):
        host = "lab/experiment.c"
        self.edit(host, r"wl_differs\(.*\);", "(void)0;")
        self.edit(host, r"\.cpu = cpu", ".cpu = 0 ? cpu : NULL")
        self.assert_says_where()  # from its reference
        self.edit(host, r"WL_DOUBLE, \.rows = n", "WL_DOUBLE, .rows = n + 1")
        (row,) = self.add(f"if (i < n - 1) c[i] = {SUM};", "n=1000")
        self.assert_wrong(row, r"1 of 1000 elements: c\[999\] is NaN, as if never written$")
        self.edit(host, r"\.cpu = 0", ".cpu = 1")
        self.assert_says_where()  # from its CPU version

    def test_rounding_within_the_tolerance_is_not_counted(self):
        self.edit("lab/experiment.c", r"wl_differs\(.*\);", "(void)0;")
        self.edit("lab/experiment.c", "0x1p-24", "1e-4")
        (row,) = self.add(f"c[i] = ({SUM}) * (i == 500 ? 1.001f : 1.00001f);", "n=1000")
        self.assert_wrong(row, r"1 of 1000 elements: c\[500\] is")

    def test_every_experiment_says_where(self):
        matmul, transpose = (f"--load {ROOT}/examples/{name}" for name in ("matmul", "transpose"))
        for fork, settings, old, new, place in [
            ("gemv thread-column", "rows=9 cols=8", r"y\[col\] =", "y[col] = (col == 3) +",
             r"y is wrong in 1 of 8 elements: y\[3\]"),
            ("zdot atomic", "n=9 count=2", "double im = 0", "double im = 1",
             r"products is wrong in 2 of 2 elements: the first, products\[0\],"),
            ("jacobi tiled", "n=9 iterations=1", r"next\[row\] =", "next[row] = (row > 6) +",
             r"x is wrong in 2 of 9 elements: the first, x\[7\],"),
            ("romberg per-panel", "levels=3", r"\*output =", "*output = 9 +",
             r"output is wrong in its only element: output\[0\]"),
            ("frames serial", "n=9 frames=1", r"output\[i\] =", "output[i] = (i == 4) +",
             r"frame 0's output is wrong in 1 element: number 4"),
            (f"matmul naive {matmul}", "m=3 n=5 k=2", r"(?i)\bc\[.*\] =", r"\g<0> 9 +",
             r"C is wrong in 15 of 15 elements: the first, C\[0\]\[0\],"),
            (f"transpose naive {transpose}", "rows=3 cols=5", r"(?i)\bb\[.*\] =", r"\g<0> 9 +",
             r"B is wrong in 15 of 15 elements: the first, B\[0\]\[0\],"),
        ]:  # fmt: skip
            name, variant, *load = fork.split(maxsplit=3)
            self.warplab("fork", name, variant, f"{name}.cu", *load)
            self.edit(f"{name}.cu", old, new)
            (row,) = self.rows(
                "run", name, *load, "--source", f"{name}.cu", *settings.split(), status=1
            )
            self.assert_wrong(row, f"^{place} is {VALUE} and should be {VALUE}$")

    def test_a_warning_about_a_problem_reaches_each_of_its_runs_once(self):
        warn = r'\g<0> wl_warn(run, "in %s", "\1");'
        self.edit("lab/experiment.c", r" (reference|compare)\(wl_run \*run\) \{", warn)
        for row in self.add(f"c[i] = {SUM};", "n=40", "threads=32,64", status=0):
            self.assertEqual(row["message"], "in compare; in reference")


if __name__ == "__main__":
    unittest.main()
