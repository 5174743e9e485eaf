"""What tuning a kernel needs: compiling ahead, constants, flags, samples and listings."""

import os
import shlex
import shutil
import unittest

from support.program import ROOT, ProgramTest, has_gpu, parse_rows
from support.stand_in import StandInTest, needs_cuda

FORK = """// warplab: gemv/thread-column
#define SCALE 1
#define STEP 1
static_assert(STEP != 3, "three will not do");
extern "C" __global__ void gemv(long long rows, long long cols, float alpha, const float *A,
                                const float *x, float beta, float *y) {
    long long col = blockIdx.x * blockDim.x + threadIdx.x;
    if (col >= cols)
        return;
    float sum = 0;
    for (long long row = 0; row < rows; row++)
        sum += A[col * rows + row] * x[row];
    y[col] = SCALE * alpha * sum / x[0] * x[0] + beta * y[col];
#if STEP == 6 || STEP == 8
    ((unsigned *)A)[STEP == 6 ? 2 : rows * cols - 1] |= 1u << 31;
#endif
#ifdef SPOIL
    y[col] += SPOIL;
#endif
}
"""
SMALL = ["gemv", "--source", "mine.cu", "rows=9", "cols=2"]
CPU = ["--device", "cpu"]


class WithFork:
    def setUp(self):
        super().setUp()
        (self.folder / "mine.cu").write_text(FORK)


class OnStandIn(WithFork, StandInTest):
    def test_other_cores_compile_all_kernels_but_the_first_and_the_broken(self):
        # ptxas reports each kernel that the worker itself compiles.
        cache = {"XDG_CACHE_HOME": str(self.folder / "cache"), "WARPLAB_COMPILE_JOBS": "2"}
        sweep = ["STEP=1:5:1", "threads=32,64", "nvcc_flags=-Xptxas -v", "--csv", "-"]
        done = self.warplab("run", *SMALL, *sweep, env=cache, status=1)
        self.assertEqual(done.stderr.count("Compiling entry function 'gemv'"), 1)
        rows = parse_rows(done.stdout)
        self.assertEqual(len(rows), 10)
        for row in rows:
            self.assertEqual(row["status"], "compile-error" if row["STEP"] == "3" else "ok")
            self.assertEqual("three will not do" in row["message"], row["STEP"] == "3")

    def test_samples_are_exported_and_a_sweep_takes_fewer(self):
        shapes = "threads=256:512:1"
        rows = self.rows("run", "gemv", "variant=thread-column", "rows=9", shapes, "--samples")
        self.assertEqual(rows[0]["samples"], "15")
        self.assertIn("5", [row["samples"] for row in rows])
        for row in rows:
            self.assertEqual(row["samples_us"].split(), ["5"] * int(row["samples"]))
            self.assertEqual(row["time_us"], "5")

    def test_a_row_repeats_with_its_options(self):
        options = ["--device", "cuda:0", "--timeout", "45"]
        done = self.warplab("run", "gemv", "variant=thread-column", "threads=32,64", *options)
        self.assertEqual(done.stdout.split()[-4:], options)


class OnEmulator(WithFork, ProgramTest):
    def test_a_constant_is_a_parameter_and_the_file_stays(self):
        rows = self.rows("run", *SMALL, "SCALE=1,2", "variant=mine.cu", *CPU, status=1)
        seen = [(row["SCALE"], row["STEP"], row["status"]) for row in rows]
        self.assertEqual(seen, [("1", "1", "ok"), ("2", "1", "wrong")])
        self.assertNotIn("STEP", rows[0]["request"])  # so files from before it resume and pair
        self.assertEqual((self.folder / "mine.cu").read_text(), FORK)

    def test_flags_are_in_the_row_and_in_what_resume_matches(self):
        run = ["run", *SMALL, *CPU, "--csv", "r.csv", "--resume"]
        self.warplab(*run)
        self.assertIn("has 0 of", self.warplab(*run, "nvcc_flags=-D SPOIL", status=1).stderr)
        self.assertIn("has 1 of", self.warplab(*run, "nvcc_flags=-D SPOIL", status=1).stderr)
        self.assertIn("has 0 of", self.warplab(*run, "nvcc_flags=-use_fast_math").stderr)
        rows = parse_rows((self.folder / "r.csv").read_text())
        seen = [(row["nvcc_flags"].lstrip("'"), row["status"]) for row in rows]
        self.assertEqual(seen, [("", "ok"), ("-D SPOIL", "wrong"), ("-use_fast_math", "ok")])
        self.assertIn("only -D counts on the emulator", rows[2]["message"])

    def test_flags_that_name_files_or_programs_are_refused(self):
        flags = ["-ccbin cc", "-Xptxas -o=x", "-DA=f()", "-std=$x", "-ftz", "-G=1", "x", "-", "-D"]
        rows = self.rows("run", *SMALL, *CPU, *(f"nvcc_flags={flag}" for flag in flags), status=1)
        self.assertEqual([row["status"] for row in rows], ["invalid"] * len(flags))

    def test_the_printed_command_has_the_card(self):
        card = (ROOT / "lab/estimate/cards/h100.card").read_text().replace("= H100", "= Ours")
        (self.folder / "our lab.card").write_text(card)
        done = self.warplab("run", *SMALL, "threads=32,64", *CPU, "--card", "our lab.card")
        (row,) = self.rows(*shlex.split(done.stdout.splitlines()[-1])[1:])
        self.assertEqual(row["estimated_for"], "Ours")


@unittest.skipUnless(has_gpu(), "needs a GPU")
class OnCard(WithFork, ProgramTest):
    def test_a_changed_input_is_found_in_the_middle_of_a_sweep(self):
        rows = self.rows("run", *SMALL[:-1], "cols=3", "STEP=4:9:1", status=1)
        changed = [row["STEP"] for row in rows if "the input A was changed" in row["message"]]
        self.assertEqual(changed, ["6", "8"])
        self.assertEqual([row["STEP"] for row in rows if row["status"] != "ok"], changed)


@needs_cuda
class Listings(WithFork, ProgramTest):
    def test_ptx_follows_the_source_and_the_flags(self):
        plain = self.warplab("ptx", *SMALL, *CPU).stdout
        self.assertIn(".target sm_90a", plain)
        self.assertRegex(plain, r"// mine.cu:13: y\[col\] = SCALE .*\n(    .*\n)* +div.rn.f32")
        self.assertNotIn("numeric_limits", plain)
        fast = self.warplab("ptx", *SMALL, *CPU, "nvcc_flags=--use_fast_math -arch sm_80").stdout
        self.assertIn(".target sm_80", fast)
        self.assertIn("div.approx", fast)

    def test_sass_needs_nvdisasm_and_says_so(self):
        done = self.warplab("sass", *SMALL, *CPU, status=None)
        if shutil.which("nvdisasm") or done.returncode == 0:
            self.assertRegex(done.stdout, r"// mine.cu:12: sum \+= .*\n(    .*\n)* +\w+  FFMA")
        else:
            self.assertIn("nvdisasm", done.stderr)


CONSTANT_HOST = """
    float weights[4] = {3, 5, 7, 9};
    const char *mistake = getenv("MISTAKE") ? getenv("MISTAKE") : "";
    wl_fill_constant(run, *mistake == 'n' ? "fixed" : "weights", weights, *mistake == 's' ? 16 : 12);
    weights[0] += *mistake == 'c';
    wl_fill_constant(run, "weights", weights, 12);
"""
CONSTANT_KERNEL = """
__constant__ float weights[3];
__constant__ const float fixed[3] = {1, 2, 3};
"""


class ConstantMemory(ProgramTest):
    def test_the_host_fills_it(self):
        folder = self.folder / "vector-add"
        shutil.copytree(ROOT / "examples/vector-add", folder)
        host = (folder / "experiment.c").read_text()
        host = host.replace("    wl_launch(", CONSTANT_HOST + "    wl_launch(")
        (folder / "experiment.c").write_text("#include <stdlib.h>\n" + host)
        # The factor is 1 only if the weights have arrived.
        kernel = (folder / "simple.cu").read_text()
        factor = "= (weights[2] - weights[1]) / fixed[n % 2] * "
        self.assertIn("[i] = ", kernel)
        kernel = kernel.replace("[i] = ", "[i] " + factor)
        (folder / "simple.cu").write_text(CONSTANT_KERNEL + kernel)
        run = ["run", "vector-add", "--load", folder, "variant=simple", "n=99", "--device"]
        on_gpu = has_gpu() and os.environ.get("WARPLAB_TEST_DEVICE") != "cpu"
        causes = {"size": "16 bytes of weights, which has 12", "change": "other values"}
        for device in ["cpu"] + ["cuda"] * on_gpu:
            self.assertEqual(self.rows(*run, device)[0]["status"], "ok")
            for mistake, cause in causes.items():
                (row,) = self.rows(*run, device, env={"MISTAKE": mistake}, status=1)
                self.assertIn(cause, row["message"])
        (row,) = self.rows(*run, "cpu", env={"MISTAKE": "name"}, status=1)
        self.assertIn("no variable fixed to fill", row["message"])


if __name__ == "__main__":
    unittest.main()
