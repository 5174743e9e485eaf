"""Whole CUDA programs as experiments, on the emulator and, if there is one, on the GPU."""

import os
import shlex
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from support.program import DEADLINE, ROOT, WARPLAB, has_gpu, parse_rows
from support.stand_in import StandInTest
from support.tmux import Terminal
from support.whole_programs import WholeProgramTest

PROGRAMS = ROOT / "tests/whole"
ONLY = os.environ.get("WARPLAB_TEST_DEVICE", "")
CPU = ["--device", "cpu"]


def line_of(name, text):
    lines = (PROGRAMS / name).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def wait_for(condition, what):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline, what
        time.sleep(0.02)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


class WithPrograms(WholeProgramTest):
    programs = PROGRAMS

    def spinning(self):
        """The two processes of `scale.cu -- spin`, once both have started."""
        files = [self.folder / "parent", self.folder / "child"]
        wait_for(lambda: all(f.exists() and f.read_text().endswith("\n") for f in files), "start")
        return [int(f.read_text()) for f in files]

    def assert_ended(self, pids):
        wait_for(lambda: not any(map(is_running, pids)), "the program's end")


class OnEitherDevice:
    """Nothing here uses managed memory, or has a kernel that could hang."""

    device = []
    time, no_time = "", ""

    def run_rows(self, *words, **options):
        return self.rows("run", *self.device, *words, **options)

    def test_exec_is_the_program(self):
        before = (self.folder / "scale.cu").read_bytes()
        words = ["exec", "scale.cu", *self.device]
        for_nvcc = ["-O3", "-std", "c++20", "-o", "scale", "-lcublas"]
        done = self.warplab(*words, *for_nvcc, "FACTOR=3", "--", "read", "--help", "a b", input="typed\n")
        self.assertEqual(done.stdout, "TILE 64, tile 128, y[1] 27, 4\n<read>\n<--help>\n<a b>\ntyped\n")
        self.warplab(*words, "--", "fail", status=3)
        self.warplab(*words, "--", "abort", status=-signal.SIGABRT)
        self.assertEqual((self.folder / "scale.cu").read_bytes(), before)

    def test_a_sweep_shows_output_that_differs_from_the_run_before(self):
        runs = ["arguments=a", "arguments='a'", "arguments=a b", 'arguments="a"', "arguments=c"]
        done = self.warplab("run", "scale.cu", *runs, *self.device)
        first = "TILE 64, tile 128, y[1] 18, 4\n"
        self.assertEqual(done.stderr.split(first)[1:], ["<a>\n", "<a>\n<b>\n", "<a>\n", "<c>\n"])

    def test_a_row_sums_its_launches(self):
        whole, scale, gather = self.run_rows("scale.cu", "variant=all", "--timeline")
        self.assertEqual((whole["status"], whole["launches"], whole["error"]), ("ok", "4", "0"))
        self.assertEqual((whole["bytes_in"], whole["bytes_out"]), ("16384", "16384"))
        self.assertRegex(whole["kernels"], r"^scale;1;64;64;[\d.]+ gather<9>;3;32;128;[\d.]+$")
        self.assertEqual((scale["launches"], gather["launches"]), ("1", "3"))
        parts = float(scale[self.time]) + float(gather[self.time])
        self.assertAlmostEqual(float(whole[self.time]) / parts, 1, delta=0.01)
        self.assertEqual(whole[self.no_time], "")
        names = sorted(whole["timeline"].split(), key=lambda span: float(span.split(":")[2]))
        names = [span.split(":")[1] for span in names]
        self.assertEqual(names, ["copy-in", "scale", "gather", "gather", "gather", "copy-out"])

    def test_another_answer_is_a_warning_and_tune_passes_over_it(self):
        rows = self.rows("tune", "scale.cu", "TILE=128,1000", *self.device)
        by_tile = {row["TILE"]: row for row in rows}
        self.assertEqual((by_tile["128"]["error"], by_tile["128"]["message"]), ("0", ""))
        self.assertEqual(by_tile["1000"]["status"], "ok")
        self.assertAlmostEqual(float(by_tile["1000"]["error"]), 0.5, places=3)
        self.assertIn("the answer differs", by_tile["1000"]["message"])
        self.assertEqual(rows[-1]["TILE"], "128")
        done = self.warplab("tune", "scale.cu", "TILE=1000,1000", *self.device, status=1)
        self.assertIn("changes the program's answer", done.stderr)

    def test_each_kind_of_copy_is_an_answer(self):
        for row in self.run_rows("streams.cu", "OFFSET=1", "WHICH=1,2,3"):
            self.assertIn(f"in copy {row['WHICH']} to the host", row["message"])
            self.assertAlmostEqual(float(row["error"]), 1 / 1.1 if row["WHICH"] == "2" else 1, 3)

    def test_whatever_the_program_does_is_one_row(self):
        ways = [f"arguments={how}" for how in ("fail", "abort", "crash", "read", "'")]
        done = self.warplab("run", "scale.cu", *ways, *self.device, "--csv", "-", status=2)
        rows = parse_rows(done.stdout)
        self.assertEqual([row["status"] for row in rows], ["wrong", "fault", "fault", "ok", "invalid"])
        self.assertIn("status 3, after it printed: <fail>", rows[0]["message"])
        self.assertIn("<crash>", done.stderr)

    def test_a_flood_and_a_loop_time_out_and_leave_nothing(self):
        ways = ["arguments=flood", "arguments=spin", "--timeout", "3" if self.time == "time_us" else "1"]
        done = self.warplab("run", "scale.cu", *ways, *self.device, "--csv", "-", status=1)
        self.assertEqual([row["status"] for row in parse_rows(done.stdout)], ["timeout"] * 2)
        self.assertLess(len(done.stderr), 300_000)
        self.assert_ended(self.spinning())

    def test_an_error_that_is_never_looked_at_is_a_fault(self):
        good, bad = self.run_rows("mistakes.cu", "MISTAKE=0,2", status=1)
        self.assertEqual((good["status"], bad["status"]), ("ok", "fault"))
        self.assertRegex(bad["message"], "cudaErrorInvalid|mistakes.cu:")

    def test_a_kernel_that_fails_after_the_last_call_is_a_fault(self):
        text = "#include <cassert>\n__global__ void k(int n) { assert(n > 5); }\n"
        (self.folder / "late.cu").write_text(text + "int main() { k<<<1, 1>>>(1); }\n")
        (row,) = self.run_rows("late.cu", status=1)
        self.assertEqual(row["status"], "fault")
        self.assertIn("assert", row["message"].lower())

    def test_a_compile_error_names_the_line(self):
        (self.folder / "bad one.cu").write_text("\n\nint main() { return nothing; }\n")
        (row,) = self.run_rows("bad one.cu", status=1)
        self.assertEqual(row["status"], "compile-error")
        self.assertRegex(row["message"], r"bad one\.cu[:(]3")

    def test_several_files_and_flags_and_the_command_that_repeats_them(self):
        (self.folder / "my inc").mkdir()
        (self.folder / "my inc/twice.h").write_text("#pragma once\nint twice(int);\nconst int MORE = 0, IDLE = 1;\n")
        (self.folder / "times.h").write_text("#ifndef TIMES_H\n#define TIMES_H 1\n#define TIMES 2\n#endif\n")
        (self.folder / "twice.cpp").write_text(
            '#include "times.h"\n#include <twice.h>\nint twice(int x) { return TIMES * x + MORE; }\n'
        )
        (self.folder / "main.cu").write_text(
            "#include <cstdio>\n#include <twice.h>\n__global__ void idle() {}\n"
            'int main(int, char **argv) { idle<<<WIDTH, 1>>>(); printf("%d %s %s\\n", twice(WIDTH), '
            "TEXT, argv[1]); }\n"
        )
        words = ["main.cu", "twice.cpp", "-I", "my inc", "-DWIDTH=4", "-D", 'TEXT="$(id), `id`"']
        done = self.warplab("tune", *words, "WIDTH=5,5", "TIMES=3", "MORE=2", *self.device, "--", "a b")
        names = self.warplab("list", *words, "--names").stdout.split()
        self.assertEqual([name for name in names if name.isupper()], ["WIDTH=", "MORE=", "TIMES="])
        self.assertIn("17 $(id), `id` a b\n", done.stderr)
        again = shlex.split(done.stdout.splitlines()[-1])
        self.assertIn("17 $(id), `id` a b\n", self.warplab(*again[1:]).stderr)

    def test_check_passes_a_sound_program(self):
        done = self.warplab("check", "streams.cu", *self.device)
        self.assertRegex(done.stdout, "count +no faults in 3 launches")
        self.assertEqual("the GPU's answer is the emulator's" in done.stdout, self.time == "time_us")


@unittest.skipIf(ONLY == "cuda", "WARPLAB_TEST_DEVICE is cuda")
class EmulatedTest(OnEitherDevice, WithPrograms):
    device = CPU
    time, no_time = "estimated_us", "time_us"

    def test_list_and_wrong_words(self):
        names = self.warplab("list", "scale.cu", "--names").stdout.split()
        wanted = "variant= variant=program variant=scale variant=gather TILE= FACTOR= N= samples_="
        self.assertEqual(names, [*wanted.split(), "SAMPLES=", "tile=", "arguments=", "nvcc_flags="])
        self.assertIn("N=4096", self.warplab("list", "scale.cu").stdout)
        self.assert_refused("run missing.cu", "cannot read missing.cu")
        self.assert_refused("run scale.cu TIL=8", "TILE")
        self.assert_refused("run scale.cu --kernel scael", "scale")
        self.assert_refused("run scale.cu in.pgm", "go after --")
        self.assert_refused("exec scale.cu N=2^40", "too large")
        self.assert_refused("exec scale.cu TILE=8,16", "not a number")
        self.assert_refused("exec scale.cu -D 1x", "-D takes")
        self.assert_refused("run gemv scale.cu", "goes after --source")
        self.assert_refused("exec gemv", "takes a CUDA program")
        self.assert_refused("tune scale.cu", "needs candidates")

    def test_new_writes_a_program_that_passes(self):
        self.warplab("new", "mine.cu")
        self.assert_refused("new mine.cu", "mine.cu")
        self.assertIn("mine.cu N=40 passes", self.warplab("check", "mine.cu", "N=40", *CPU).stdout)

    def test_names_keep_their_case_in_a_file_and_resume_follows_the_text(self):
        self.warplab("run", "zdot", "n=100", *CPU, "--csv", "all.csv")
        sweep = ["run", "scale.cu", "tile=32,128", *CPU, "--csv", "all.csv", "--resume"]
        self.warplab(*sweep)
        self.assertIn("has 2 of the 2 runs", self.warplab(*sweep).stderr)
        rows = self.rows("show", "all.csv")[1:]
        columns = ["TILE", "tile", "N", "n", "samples_", "SAMPLES", "samples"]
        self.assertEqual([rows[0][name] for name in columns], ["64", "32", "4096", "", "3", "4", ""])
        self.assertIn("tile", self.warplab("show", "all.csv", "experiment=scale.cu", "--plot").stdout)
        self.warplab("report", "all.csv", "-o", "all.html")
        self.assertIn("scale.cu", (self.folder / "all.html").read_text())
        with open(self.folder / "scale.cu", "a", encoding="ascii") as file:
            file.write("// edited\n")
        self.assertIn("has 0 of the 2 runs", self.warplab(*sweep, "--shard", "1/1").stderr)

    def test_explain_takes_each_kernel_by_itself(self):
        scale, gather = self.warplab("explain", "scale.cu", *CPU).stdout.split("\ngather in ")
        self.assertRegex(scale, r"4/4 .*x\[i\] \*= FACTOR")
        self.assertRegex(gather, r"32/4 .*y\[i\] = x")
        self.assertNotIn("STRIDE", scale)
        self.assertNotIn("cudaMalloc", scale + gather)
        rows = self.rows("explain", "scale.cu", "--kernel", "gather", *CPU)
        self.assertEqual({(row["kernel"], row["file"]) for row in rows}, {("gather<9>", "scale.cu")})

    def test_check_names_the_line_of_a_mistake(self):
        done = self.warplab("check", "mistakes.cu", "MISTAKE=0:3", *CPU, status=1)
        cases = done.stdout.split("traced on the emulator")[1:]
        self.assertIn("mistakes.cu passes", cases[0])
        for case, text in zip(cases[1:], ["out of bounds", "refused", "read by the host"]):
            self.assertRegex(case, rf"\nmistakes.cu:{line_of('mistakes.cu', text)}: [a-z-]+: ")
        self.assertIn("1 of 4 cases pass", done.stdout)

    def check_cases(self, cases, *words, **options):
        done = self.warplab("check", "checked.cu", *[f"arguments={c}" for c in cases], *CPU, *words, **options)
        return dict(zip(cases, done.stdout.split("traced on the emulator")[1:]))

    def test_check_samples_a_big_launch_and_says_so(self):
        few = {"WARPLAB_CHECK_STEPS": "2e5"}
        said = self.check_cases(["big", "last-block"], env=few, status=1)
        self.assertRegex(said["big"], r"fill +no faults in a sample: \d+ of 4096 blocks(?s:.*)--whole")
        self.assertIn(f"checked.cu:{line_of('checked.cu', '// last-block')}: out-of-b", said["last-block"])
        self.assertRegex(self.check_cases(["big"], "--whole", env=few)["big"], "fill +no faults in 1 launch\n")

    def test_check_follows_repeated_launches_and_barriers_across_the_grid(self):
        said = self.check_cases(["grid", "grid-race", "fifth-launch"], status=1)
        self.assertRegex(said["grid"], "rotate +no faults in 1 launch\n.*\n.* passes")
        self.assertRegex(said["grid-race"], rf":{line_of('checked.cu', '// grid-race')}: race: .* block 0 reads")
        self.assertIn(f"checked.cu:{line_of('checked.cu', '// fifth-launch')}: out-of-b", said["fifth-launch"])

    def test_an_unset_local_is_a_fault_of_the_kernel_that_uses_it(self):
        for case, said in self.check_cases(["unset-sum", "unset-use"], status=1).items():
            line = line_of("checked.cu", f"// {case}")
            self.assertRegex(said, rf"1 fault in 1 launch\n.*\nchecked.cu:{line}: uninitialised: .* sum is used")

    def test_a_time_out_names_the_line_of_the_loop(self):
        where = f"in the kernel wait_for, at checked.cu:{line_of('checked.cu', '// endless')}"
        words = ["checked.cu", *CPU, "--timeout", "0.5", "--", "endless"]
        self.assertIn(where, self.warplab("run", *words, status=1).stdout)
        self.assertIn(where, self.warplab("exec", *words, status=-signal.SIGALRM).stderr)

    def test_a_kernel_that_is_too_big_is_not_graded(self):
        said = self.check_cases(["too-big"], env={"WARPLAB_CHECK_STEPS": "2e5", "OMP_NUM_THREADS": "1"}, status=2)
        self.assertRegex(said["too-big"], "grind +no faults in a sample")
        self.assertRegex(said["too-big"], "not graded: the kernel grind is too big .* estimated for H100")

    def test_a_repeated_launch_sees_new_data_and_prints_again(self):
        done = self.warplab("exec", "checked.cu", *CPU, "--", "repeats")
        self.assertEqual(done.stdout.split(), ["0", "1", *["mixed"] * 4])

    def test_a_killed_warplab_takes_the_program_along(self):
        command = [WARPLAB, "run", "scale.cu", *CPU, "--", "spin"]
        with subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL) as process:
            pids = self.spinning()
            process.kill()
        self.assert_ended(pids)

    def test_the_console(self):
        path = self.folder / "scale.cu"
        with Terminal([WARPLAB, "scale.cu", *CPU], self.folder) as t:
            self.assertRegex(t.idle("gather<9> +3×"), r"estimated for(?s:.*)TILE +64")
            t.press("Down", "Right")
            t.idle("scale +1× <<<32, 128>>>")
            path.write_text(path.read_text().replace("TILE 64", "TILE 256\n#define ADDED 9"))
            self.assertRegex(t.idle("scale +1× <<<16, 256>>>"), "ADDED +9")
            t.press("z", "w")
            t.idle("traced on the emulator")
            t.press("v")
            t.wait(r"TILE 256, tile 128")
            t.press("q")
            self.assertEqual(t.exit_status(), 0)

    def test_escape_ends_a_run(self):
        with Terminal([WARPLAB, "scale.cu", *CPU, "--", "spin"], self.folder) as t:
            pids = self.spinning()
            t.wait("running.*Esc cancels")
            t.press("Escape")
            t.idle()
            self.assert_ended(pids)
            self.assertFalse(t.ended())

    def test_a_lesson_runs_only_a_program_that_is_named(self):
        text = "# Tiles\n> experiment scale.cu\n## Wider\n> set TILE=128\nSee the grid.\n"
        (self.folder / "my.lesson").write_text(text)
        with Terminal([WARPLAB, "lesson", "my.lesson", *CPU], self.folder) as t:
            self.assertEqual(t.exit_status(), 2)
            t.wait("scale.cu is needed")
        with Terminal([WARPLAB, "lesson", "my.lesson", "scale.cu", *CPU], self.folder) as t:
            self.assertIn("See the grid.", t.idle("<<<32, 128>>>"))


@unittest.skipUnless(ONLY != "cpu" and has_gpu(), "needs a GPU")
class GpuTest(OnEitherDevice, WithPrograms):
    device = ["--device", "cuda"]
    time, no_time = "time_us", "estimated_us"

    def test_check_fails_a_program_that_differs_from_the_emulator(self):
        text = (self.folder / "streams.cu").read_text()
        text = text.replace("threadIdx.x + offset", "(size_t)x >> 12 & 0xffffff")
        (self.folder / "address.cu").write_text(text)
        done = self.warplab("check", "address.cu", *self.device, status=1)
        self.assertIn("differs between the GPU and the emulator", done.stdout)

    def test_counts_add_the_limits(self):
        (row,) = self.run_rows("scale.cu", "--counts")
        self.assertEqual((row["backend"], row["timer"], row["estimated_us"]), ("cuda", "cupti", ""))
        self.assertGreater(float(row["sectors"]), float(row["ideal_sectors"]))
        self.assertGreater(int(row["registers"]), 0)


# Were the refusal broken, a real GPU would get the managed memory.
@unittest.skipIf(has_gpu() or not shutil.which("nvcc"), "needs nvcc, and no real GPU")
class ManagedTest(StandInTest):
    USES = {
        "cudaMallocManaged": "int main() { int *p; puts(\"ran\"); cudaMallocManaged(&p, 4); }",
        "__managed__": "__managed__ int x; int main() { puts(\"ran\"); x = 1; }",
        "cuMemAllocManaged": "#include <cuda.h>\n"
        'int main() { CUdeviceptr p; puts("ran"); cuMemAllocManaged(&p, 4, 1); }',
    }
    OFF = {"WARPLAB_NO_MANAGED": "1"}

    def test_managed_memory_is_refused_before_the_program_runs(self):
        for use, text in self.USES.items():
            (self.folder / "uses.cu").write_text(f"#include <cstdio>\n{text}\n")
            done = self.warplab("exec", "uses.cu", "--device", "cuda", env=self.OFF, status=1)
            self.assertEqual(done.stdout, "")
            self.assertIn(f"unavailable: uses.cu uses managed memory ({use})", done.stderr)
        (row,) = self.rows("run", "uses.cu", "--device", "cuda", env=self.OFF, status=1)
        self.assertEqual(row["status"], "unavailable")

    def test_only_a_call_that_is_compiled_counts(self):
        text = "#include <cstdio>\n#define MANAGED 0\nint main() { puts(\"ran\");\n#if MANAGED\n"
        text += "int *p; cudaMallocManaged(&p, 4);\n#endif\n}\n"
        (self.folder / "maybe.cu").write_text(text)
        done = self.warplab("exec", "maybe.cu", "--device", "cuda", env=self.OFF)
        self.assertEqual(done.stdout, "ran\n")


if __name__ == "__main__":
    unittest.main()
