"""A user's kernel: fork, --source and check."""

import re
import unittest
from pathlib import Path

from support.program import HAS_CUDA, ProgramTest, has_gpu
from support.stand_in import STAND_IN

CPU = ("--device", "cpu")
SMALL = {
    "romberg": ["panels=5", "levels=6"],
    "jacobi": ["n=37", "iterations=3"],
    "frames": ["n=333", "frames=3"],
    "gemv": ["rows=131", "cols=5"],
    "zdot": ["n=333", "count=2"],
    "sparse": ["n=33", "iterations=2"],
}
START = "float sum = 0;"  # in gemv/tree


class OwnKernel(ProgramTest):
    def fork(self, name, old="", new=""):
        """Forks gemv/tree with one change, and returns the line of that."""
        self.warplab("fork", "gemv", "tree", name)
        text = (self.folder / name).read_text()
        self.assertIn(old, text)
        (self.folder / name).write_text(text.replace(old, new, 1))
        return text[: text.index(old)].count("\n") + 1

    def check(self, name, *words, status):
        return self.warplab("check", "gemv", "--source", name, *CPU, *words, status=status).stdout

    def test_every_variant_runs_as_it_was_forked(self):
        for experiment in self.warplab("list", "--names").stdout.split():
            size = SMALL.get(experiment, [])
            names = self.warplab("list", "--names", experiment).stdout.split()
            variants = [n.split("=")[1] for n in names if n.startswith("variant=")][1:]
            files = {f"{experiment}-{v}.cu": v for v in variants if v not in ("cublas", "cusparse")}
            for file, variant in files.items():
                self.warplab("fork", experiment, variant, file)
                first = (self.folder / file).read_text().splitlines()[0]
                self.assertEqual(first, f"// warplab: {experiment}/{variant}")
            sources = [word for file in files for word in ("--source", file)]
            rows = self.rows("run", experiment, "variant=" + ",".join(files), *size, *sources)
            self.assertEqual([(r["source"], r["status"]) for r in rows], [(f, "ok") for f in files])

    def test_the_opening_tells_the_arguments_and_the_launch(self):
        self.warplab("fork", "gemv", "tuned", "my kernel.cu")
        opening = re.match(r"(//.*\n)+", (self.folder / "my kernel.cu").read_text())[0]
        for part in ("gemv(long long rows,", "TILE", "SKEW", "Launch", "--source 'my kernel.cu'"):
            self.assertIn(part, opening)

    def test_fork_refuses_and_leaves_files_alone(self):
        (self.folder / "mine.cu").write_text("a week of work")
        for words, cause in [
            (("gemv", "tree", "mine.cu"), "exists already"),
            (("gemv", "tre", "new.cu"), "tree"),
            (("gemv", "cublas", "new.cu"), "no kernel source"),
            (("gemv", "tree", "new.txt"), ".cu"),
            (("gemv", "tree", "a,b.cu"), "comma"),
            (("gemv", "tree", "missing/new.cu"), "No such file"),
            (("gemv", "tree"), "warplab fork gemv tree"),
        ]:
            self.assertIn(cause, self.warplab("fork", *words, status=2).stderr)
        self.assertEqual([p.read_text() for p in self.folder.iterdir()], ["a week of work"])

    def test_printf_prints_once_however_often_the_kernel_is_timed(self):
        self.fork("loud.cu", START, START + 'if (blockIdx.x + threadIdx.x == 0) printf("hello\\n");')
        done = self.warplab("run", "gemv", *SMALL["gemv"], "--source", "loud.cu")
        self.assertEqual(done.stderr.count("hello"), 1)

    def test_a_value_left_out_of_one_late_frame_is_seen_as_never_written(self):
        self.warplab("fork", "frames", "serial", "lazy.cu")
        file = self.folder / "lazy.cu"
        store = "output[i] = apply"
        text = file.read_text().replace(store, "if (i != 5 || ++frame != 3) " + store)
        file.write_text(text.replace("__device__", "__device__ int frame;\n__device__", 1))
        for memory in ("device", "pinned", "zero-copy"):
            words = ["frames", "n=33", "frames=4", f"memory={memory}", "--source", "lazy.cu"]
            (row,) = self.rows("run", *words, status=1)
            self.assertEqual((row["status"], row["error"]), ("wrong", "nan"))

    def test_a_file_saved_on_windows_runs(self):
        self.fork("mine.cu")
        file = self.folder / "mine.cu"
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n").rstrip())
        self.warplab("run", "gemv", *SMALL["gemv"], "--source", "mine.cu")

    def compile_errors(self, *names):
        """For the emulator and, in a build with CUDA, for NVRTC: each file's message, or ""."""
        sources = [word for name in names for word in ("--source", name)]
        words = ["run", "gemv", *SMALL["gemv"], "variant=" + ",".join(Path(n).name for n in names)]
        for device in ("cpu", "cuda") if HAS_CUDA else ("cpu",):
            rows = self.rows(*words, *sources, "--device", device, env=STAND_IN, status=None)
            self.assertEqual(len(rows), len(names), device)
            yield [row["message"] * (row["status"] == "compile-error") for row in rows]

    def test_both_devices_name_a_common_mistake_alike(self):
        mistakes = [
            ('extern "C"', 'int main() { f<<<1, 1>>>(); }\nextern "C"', "this is host code"),
            ('extern "C"', '#include <helper_cuda.h>\nextern "C"', "no such header"),
            (START, START + "sum = __shfl_down(sum, 1);", "shuffles and votes now end in _sync"),
            (START, START + "__shared__ float a[2], b = 0;", "a __shared__ variable cannot have"),
            (START, "float\u00a0sum = 0;", "this line has a character that is not ASCII"),
        ]
        names = [f"{i}.cu" for i in range(len(mistakes))]
        starts = [f"{n}:{self.fork(n, old, new)}: {s}" for n, (old, new, s) in zip(names, mistakes)]
        self.fork("template.cu", 'extern "C"', "template <int N>")
        starts.append("template.cu needs exactly one __global__ void function named gemv")
        for messages in self.compile_errors(*names, "template.cu"):
            self.assertEqual([m[: len(s)] for m, s in zip(messages, starts)], starts)

    def test_both_devices_take_headers_beside_the_file_and_a_guarded_main(self):
        (self.folder / "week 1").mkdir()
        opening = '#include <vector>\n# include "a.cuh"\n#ifndef WARPLAB\nint main() {f<<<1,1>>>();}\n#endif\n'
        self.fork("week 1/mine.cu", 'extern "C"', opening + 'extern "C"')
        self.fork("week 1/far.cu", 'extern "C"', '#include "far.h"\nextern "C"')
        (self.folder / "far.h").touch()
        (self.folder / "week 1/a.cuh").write_text('#pragma once\n#include "b.h"\n')
        (self.folder / "week 1/b.h").write_text('#include "a.cuh"\n#include <cooperative_groups.h>\n')
        for mine, far in self.compile_errors("week 1/mine.cu", "week 1/far.cu"):
            self.assertEqual(mine, "")
            self.assertIn("no such header", far)
        (self.folder / "week 1/b.h").write_text("#error changed\n")
        for (message,) in self.compile_errors("week 1/mine.cu"):
            self.assertRegex(message, r"b\.h:1.*changed")

    def failures_are_single_rows(self, device, wait):
        line = self.fork("typo.cu", START, "float sum = nil;")
        self.fork("crash.cu", START, "float sum = *(volatile float *)(8ul + 8 * threadIdx.x);")
        self.fork("slow.cu", START, START + wait)
        self.fork("empty.cu", START, START + " if (rows > 0) return;")
        bad = {"typo": "compile-error", "crash": "fault", "slow": "timeout", "empty": "wrong"}
        good = ["thread-column", "tree", "shuffle", "split"]
        order = [name for pair in zip(bad, good) for name in (pair[0] + ".cu", pair[1])]
        sources = [word for name in bad for word in ("--source", name + ".cu")]
        words = ["variant=" + ",".join(order), "--timeout", "1", "--device", device]
        rows = self.rows("run", "gemv", *SMALL["gemv"], *words, *sources, status=1)
        self.assertEqual([r["status"] for r in rows[0::2]], list(bad.values()))
        self.assertEqual([r["status"] for r in rows[1::2]], ["ok"] * 4)
        self.assertRegex(rows[0]["message"], rf"typo\.cu[:(]{line}\b.*nil")

    def test_failures_are_single_rows_on_the_emulator(self):
        self.failures_are_single_rows("cpu", " while (rows) sum += *(volatile float *)x;")

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_failures_are_single_rows_on_a_gpu(self):
        # A loop without an end could hold a card that others share.
        wait = " for (long long t = clock64(); clock64() - t < 5000000000LL;) {}"
        self.failures_are_single_rows("cuda", wait)

    def test_explain_does_not_clear_a_kernel_that_crashed(self):
        line = self.fork("sure.cu", START, START + " assert(rows < 0);")
        done = self.warplab("explain", "gemv", *SMALL["gemv"], "--source", "sure.cu", *CPU, status=1)
        self.assertIn("the kernel crashed", done.stdout)
        self.assertIn(f"sure.cu:{line}: assert(rows < 0) failed", done.stderr)

    def test_check_passes_a_right_kernel(self):
        self.fork("mine.cu")
        rows = self.rows("check", "gemv", "--source", "mine.cu", "threads=33,64")
        self.assertEqual({(r["threads"], r["status"]) for r in rows}, {("33", "ok"), ("64", "ok")})
        self.assertGreater(len({r["rows"] for r in rows}), 4)

    def test_check_finds_a_race_that_gives_the_right_answer(self):
        # The emulator runs a block's threads in order, so reading the one before is right there.
        self.fork("race.cu", "sums[threadIdx.x] = sum;", "sums[threadIdx.x] = sum;\n"
                  "sum = ((volatile float *)sums)[threadIdx.x / 2];")
        self.warplab("run", "gemv", *SMALL["gemv"], "--source", "race.cu", *CPU)
        text = self.check("race.cu", "rows=131", "threads=64", status=1)
        self.assertRegex(text, r"race\.cu:\d+: race: ")
        self.assertIn("warplab explain gemv --source race.cu rows=131", text)

    def test_check_finds_what_only_an_awkward_size_shows(self):
        self.fork("even.cu", "row < rows;", "row < rows / 4 * 4;")
        self.warplab("run", "gemv", "--source", "even.cu", *CPU)
        self.assertIn("even.cu FAILS", self.check("even.cu", "threads=64", status=1))

    def test_check_tells_a_refused_shape_from_a_broken_kernel(self):
        self.warplab("fork", "gemv", "shuffle", "warps.cu")
        self.assertIn("refuses", self.check("warps.cu", "threads=32,33", "rows=5", status=0))
        self.assertIn("no case can run", self.check("warps.cu", "threads=33", status=1))
        self.fork("narrow.cu", "void gemv(long long rows", "void gemv(int rows")
        self.assertIn("narrow.cu FAILS: 0 of", self.check("narrow.cu", "threads=32", status=1))

    def test_check_stops_at_the_first_time_out(self):
        self.fork("loop.cu", START, START + " while (rows) sum += *(volatile float *)x;")
        words = ("--source", "loop.cu", "--timeout", "0.3", *CPU)
        rows = self.rows("check", "gemv", *words, status=1)
        self.assertEqual([r["status"] for r in rows], ["timeout"])

    def test_check_never_passes_what_it_did_not_grade(self):
        self.warplab("fork", "zdot", "shuffle", "other.cu")
        for words, cause in [
            ((), "--source"),
            (("--source", "other.cu"), "not for gemv"),
            (("--source", "missing.cu"), "missing.cu"),
            (("variant=tree", "row=3"), "rows"),
        ]:
            self.assertIn(cause, self.warplab("check", "gemv", *CPU, *words, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
