"""Compiles and their limits, caches, --resume, and grading on a machine that is broken or busy."""

import csv
import os
import re
import resource
import shutil
import signal
import stat
import subprocess
import time
import unittest
from pathlib import Path

from support.program import DEADLINE, HAS_CUDA, ROOT, WARPLAB, ProgramTest, parse_rows
from support.stand_in import STAND_IN

CPU = ("--device", "cpu")
SMALL = ("gemv", "rows=5", "cols=3", "threads=32")
START = "float sum = 0;"  # in gemv/thread-column
ENDLESS = """template <int N, int M> struct Tree {
    static float sum() { return Tree<N - 1, 2 * M>::sum() + Tree<N - 1, 2 * M + 1>::sum(); }
};
template <int M> struct Tree<0, M> { static float sum() { return 0; } };
"""
DEVICES = ("cpu", "cuda") if HAS_CUDA else ("cpu",)


class Running(ProgramTest):
    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return str(path)

    def compiler(self, name, failing):
        """One that tells its version, and then does `failing`."""
        return self.script(name, f'case "$*" in *--version*) echo {name}; exit ;; esac\n{failing}')

    def fork(self, name="mine.cu", top="", start=START):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).unlink(missing_ok=True)
        self.warplab("fork", "gemv", "thread-column", name)
        text = (self.folder / name).read_text()
        self.assertIn(START, text)
        self.write(name, text.replace('extern "C"', top + '\nextern "C"', 1).replace(START, start))

    def fresh_cache(self):
        return {"XDG_CACHE_HOME": str(self.folder / "cache")}

    def row(self, name="mine.cu", device="cpu", **env):
        words = ["run", *SMALL, "--source", name, "--device", device]
        (row,) = self.rows(*words, env={**STAND_IN, **env}, status=None)
        return row

    def check(self, status, *words, **options):
        words = ["check", *SMALL, "--source", "mine.cu", *words]
        done = self.warplab(*words, *(() if "--device" in words else CPU), status=status, **options)
        return done.stdout + done.stderr

    def wait_for(self, condition):
        end = time.monotonic() + DEADLINE / 10
        while not condition():
            self.assertLess(time.monotonic(), end)
            time.sleep(0.01)


def children(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        try:
            if status.read_text().rsplit(")", 1)[1].split()[1] == str(pid):
                found.append(int(status.parent.name))
        except OSError:
            pass
    return found


def working_in(folder):
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        try:
            found += [link] * os.readlink(link).startswith(str(folder))
        except OSError:
            pass
    return found


class Limits(Running):
    def test_a_compile_past_a_limit_is_one_failed_row(self):
        self.fork(top=ENDLESS, start="float sum = Tree<28, 0>::sum();")
        words = ["run", *SMALL, "--source", "mine.cu", "variant=mine.cu,tree"]
        for device in DEVICES:
            for name, value, said in (("SECONDS", "2", "over 2 s"), ("MIB", "200", "over 200 MiB")):
                env = {**STAND_IN, f"WARPLAB_COMPILE_{name}": value}
                endless, after = self.rows(*words, "--device", device, env=env, status=1)
                self.assertEqual(endless["status"], "compile-error", endless["message"])
                self.assertIn(said, endless["message"])
                self.assertIn(after["status"], ("ok", "wrong"))

    def test_a_loaded_folder_has_the_same_limits(self):
        self.warplab("new", "own")
        with open(self.folder / "own/experiment.c", "a") as file:
            file.write("#define A0 1+\n")
            file.writelines(f"#define A{i + 1} A{i} A{i}\n" for i in range(40))
            file.write("int many = A40 1;\n")
        env = {"WARPLAB_COMPILE_SECONDS": "1"}
        done = self.warplab("run", "own", "--load", "own", *CPU, env=env, status=2)
        self.assertIn("compiling took over", done.stderr)

    def test_a_compiler_and_its_folder_end_with_the_worker(self):
        self.fork(top=ENDLESS, start="float sum = Tree<28, 0>::sum();")
        builds = self.folder / "builds"
        builds.mkdir()
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGKILL):
            for worker in (False, True):
                with subprocess.Popen(
                    [WARPLAB, "run", *SMALL, "--source", "mine.cu", *CPU],
                    cwd=self.folder,
                    env={**os.environ, "TMPDIR": str(builds)},
                    stdout=subprocess.DEVNULL,
                ) as program:
                    self.wait_for(lambda: len(working_in(builds)) > 1)
                    os.kill(children(program.pid)[0] if worker else program.pid, number)
                began = time.monotonic()
                self.wait_for(lambda: not working_in(builds) and not os.listdir(builds))
                self.assertLess(time.monotonic() - began, 8, "it ran on to its limit")


class Caches(Running):
    def test_headers_are_found_from_the_file_that_names_them(self):
        top = '#include "sub/b.h"\n#include "../up.h"\n#include "c.h"\nstatic_assert(B + UP + C == 7);'
        self.fork("week/mine.cu", top)
        self.write("week/sub/b.h", '#include "c.h"\n#include "../../up.h"\n')
        self.write("week/sub/c.h", "const int B = 1;\n")
        self.write("week/c.h", "const int C = 4;\n")
        self.write("up.h", "#pragma once\nconst int UP = 2;\n")
        for device in DEVICES:
            row = self.row("week/mine.cu", device)
            self.assertIn(row["status"], ("ok", "wrong"), row["message"])
        self.write("week/sub/c.h", "\n#error changed\n")
        for device in DEVICES:
            self.assertRegex(self.row("week/mine.cu", device)["message"], r"^week/sub/c\.h:2.*changed")

    def test_an_edited_header_is_compiled_again_wherever_it_is(self):
        far = self.folder / "far"
        for line in (
            f'#include "{far}/value.h"',
            '#include "value.h"',
            "#include <value.h>",
            f'#define WHERE "{far}/value.h"\n#include WHERE',
        ):
            self.fork(top=line)
            self.write("far/value.h", '#include "deep.h"\n')
            for device in DEVICES:
                self.write("far/deep.h", "")
                before = self.row(device=device, CPATH=str(far))
                self.assertIn(before["status"], ("ok", "wrong"), before["message"])
                self.write("far/deep.h", "#error changed\n")
                after = self.row(device=device, CPATH=str(far))
                self.assertIn("changed", after["message"], (line, device))
                self.assertNotEqual(before["source_hash"], after["source_hash"])

    def test_a_loaded_folders_headers_are_followed_too(self):
        self.warplab("new", "own")
        with open(self.folder / "own/experiment.c", "a") as file:
            file.write('#include "../up.h"\n#include <library.h>\n')
        for changed in ("", "up.h", "far/library.h"):
            for name in ("up.h", "far/library.h"):
                self.write(name, "#error changed\n" * (name == changed))
            env = {"CPATH": str(self.folder / "far")}
            done = self.warplab("list", "--load", "own", env=env, status=2 * bool(changed))
            self.assertEqual("#error changed" in done.stderr, bool(changed))

    def test_the_hash_of_a_file_with_no_headers_is_that_of_its_text(self):
        self.fork(top='#include <math.h>\n#include "helpers.cuh"')
        value = 0xCBF29CE484222325
        for byte in (self.folder / "mine.cu").read_bytes() + b"\0":
            value = (value ^ byte) * 0x100000001B3 % 2**64
        self.assertEqual(self.row()["source_hash"], f"h{value >> 16:012x}")

    def test_the_cache_is_private_and_drops_what_was_used_longest_ago(self):
        self.fork()
        self.row(**self.fresh_cache())
        cache = self.folder / "cache/warplab"
        self.assertEqual(stat.S_IMODE(cache.stat().st_mode), 0o700)
        used = list(cache.iterdir())
        old = [cache / f"{i:016x}" for i in range(12)]
        for age, path in enumerate([*old, cache / "notes", *used]):
            if not path.exists():
                path.touch()
                os.truncate(path, 15 << 20)
            os.utime(path, (1e9 - age, 1e9 - age))
        cache.chmod(0o777)
        self.row(**self.fresh_cache())
        self.fork(top="__device__ char table[17 << 20] = {1};", start="float sum = table[rows];")
        self.assertEqual(self.row(**self.fresh_cache())["status"], "ok")
        self.fork(top="// another")
        self.row(**self.fresh_cache())
        self.assertEqual([path.exists() for path in old], [True] * 8 + [False] * 4)
        self.assertTrue(all(path.exists() for path in [*used, cache / "notes"]))
        self.assertLess(max(path.stat().st_size for path in cache.iterdir()), 16 << 20)
        self.assertEqual(stat.S_IMODE(cache.stat().st_mode), 0o700)

    def test_the_compiler_is_asked_for_its_version_once(self):
        counter = self.script("cxx", f'echo "$*" >>{self.folder}/calls; exec ${{REAL:-c++}} "$@"')
        env = {"CXX": counter, "REAL": os.environ.get("CXX", "")}
        self.warplab("run", *SMALL, "variant=tree,shuffle", *CPU, env=env)
        self.assertEqual((self.folder / "calls").read_text().count("--version"), 1)


class Resume(Running):
    def resume(self, *words, status=0):
        """How many rows it adds."""
        path = self.folder / "r.csv"
        count = lambda: len(list(csv.DictReader(path.read_text().splitlines())))
        before = count() if path.exists() else 0
        self.warplab("run", *words, *CPU, "--csv", path, "--resume", status=status)
        return count() - before

    def test_changed_code_runs_again(self):
        words = (*SMALL, "--source", "mine.cu")
        self.fork(top='#include "zero.h"', start="float sum = ZERO;")
        self.write("zero.h", "#define ZERO 0\n")
        self.assertEqual([self.resume(*words), self.resume(*words)], [1, 0])
        self.write("zero.h", "#define ZERO 1\n")
        self.assertEqual([self.resume(*words, status=1), self.resume(*words, status=1)], [1, 0])
        self.fork()
        self.assertEqual([self.resume(*words), self.resume(*words)], [1, 0])
        self.fork("other/mine.cu", top="// somebody else's")
        self.assertEqual(self.resume(*SMALL, "--source", "other/mine.cu"), 1)

    def test_a_changed_experiment_runs_again_even_where_it_refused(self):
        self.warplab("new", "own")
        words = ("own", "--load", "own", "n=9", "threads=32,2000")
        self.assertEqual([self.resume(*words, status=1), self.resume(*words, status=1)], [2, 0])
        with open(self.folder / "own/experiment.c", "a") as file:
            file.write("// edited\n")
        self.assertEqual([self.resume(*words, status=1), self.resume(*words, status=1)], [2, 0])

    def test_one_task_of_a_slurm_array_runs_its_part_again(self):
        def task(number, count, last):
            names = ("ID", "COUNT", "MAX")
            env = {f"SLURM_ARRAY_TASK_{n}": str(v) for n, v in zip(names, (number, count, last))}
            said = self.script("say", 'echo "$*"; while [ "$1" != --csv ]; do shift; done; : >"$2"')
            script = ROOT / "examples/slurm/sweep.sbatch"
            env = {**os.environ, **env, "WARPLAB": said}
            words = subprocess.check_output([script], cwd=self.folder, env=env, text=True).split()
            return words[words.index("--shard") + 1]

        self.assertEqual(task(3, 1, 3), "3/4")
        shutil.rmtree(self.folder / "parts")
        self.assertEqual(task(2, 11, 11), "2/11")
        self.assertEqual([task(3, 1, 3), task(1, 1, 1), task(2, 2, 2)], ["3/11", "1/11", "2/11"])


class FirstRelease(Running):
    """tests/data/own-names.csv has an experiment whose own names are now those of our columns."""

    NAMES = {"sign": "instructions", "scale": "sectors", "mean": "bank_conflicts", "note": "limited_by"}
    OWN = ("frozen", "--load", "own", "n=9", "instructions=minus", "limited_by=me", *CPU)
    GEMV = ("gemv", "rows=5", "cols=3", "--source", "gemv-split.cu", *CPU)

    def setUp(self):
        super().setUp()
        shutil.copytree(ROOT / "tests/frozen/api-1", self.folder / "own")
        shutil.copy(ROOT / "tests/frozen/forks/gemv-split.cu", self.folder)
        code = (self.folder / "own/experiment.c").read_text()
        for old, new in self.NAMES.items():
            code = code.replace(f'"{old}"', f'"{new}"').replace(f" {old}=", f" {new}=")
        self.write("own/experiment.c", code)
        text = (ROOT / "tests/data/own-names.csv").read_text()
        (here,) = self.rows("run", *SMALL, *CPU)
        text = text.replace(parse_rows(text)[0]["device"], here["device"])
        self.old = parse_rows(self.write("old.csv", text).read_text())

    def assert_whole(self, rows):
        kept = {(r["request"], r["timestamp"]): r for r in rows}
        for old in self.old:
            row = kept[old["request"], old["timestamp"]]
            self.assertEqual({name: row[name] for name in old if old[name]},
                             {name: value for name, value in old.items() if value})

    def test_its_rows_are_done_and_stay_whole_when_more_are_added(self):
        resume = ("--csv", "old.csv", "--resume")
        said = self.warplab("run", *self.GEMV, "variant=tree,gemv-split.cu,shuffle", *resume).stderr
        self.assertIn("has 2 of the 3 runs", said)
        said = self.warplab("run", *self.OWN, "sectors=0.5,2,3", *resume).stderr
        self.assertIn("has 2 of the 3 runs", said)
        rows = parse_rows((self.folder / "old.csv").read_text())
        self.assert_whole(rows)
        self.assertEqual([rows[5][name] for name in self.NAMES.values()], ["minus", "3", "-12", "me"])
        filled = lambda rows: [{k: v for k, v in row.items() if v} for row in rows]
        self.assertEqual(filled(self.rows("show", "old.csv")), filled(rows))

    def test_they_merge_with_rows_that_have_our_columns_of_those_names(self):
        (row,) = self.rows("run", *self.GEMV, "variant=shuffle")
        with open(self.folder / "new.csv", "w", newline="") as file:
            writer = csv.DictWriter(file, row)
            writer.writeheader()
            writer.writerow({**row, "sectors": "77", "instructions": "88"})
        for files in (("old.csv", "new.csv"), ("new.csv", "old.csv")):
            (self.folder / "all.csv").unlink(missing_ok=True)
            self.warplab("show", *files, "--csv", "all.csv")
            rows = self.rows("show", "all.csv")
            self.assert_whole(rows)
            ours = [(r["sectors"], r["instructions"]) for r in rows if r["variant"] == "shuffle"]
            self.assertEqual(ours, [("77", "88")])
            for experiment in ("frozen", "gemv"):
                shown = [self.warplab("show", *f, f"experiment={experiment}") for f in (files, ["all.csv"])]
                self.assertEqual(shown[0].stdout, shown[1].stdout)
            self.assertEqual(len(self.rows("show", "all.csv", "sectors=2")), 1)


class Grading(Running):
    def test_a_broken_machine_grades_nobody(self):
        self.fork()
        tools = self.folder / "tools"
        self.script("tools/addr2line", "exit 127")
        full = "echo 'main.cpp:9:1: fatal error: error writing to a.s: No space left on device'"
        killed = "echo 'g++: fatal error: Killed signal terminated program cc1plus'"
        for env, cause in [
            ({"CXX": "/nope"}, "/nope does not run"),
            ({"PATH": f"{tools}:{os.environ['PATH']}"}, "addr2line"),
            ({"TMPDIR": "/proc"}, "TMPDIR"),
            ({"CXX": self.compiler("full", full + "; exit 1")}, "No space left"),
            ({"CXX": self.compiler("killed", killed + "; exit 1")}, "Killed"),
            ({"CXX": self.compiler("shot", "kill -KILL $$")}, "Killed"),
            ({"CXX": self.compiler("poor", "echo 'virtual memory exhausted'; exit 1")}, "memory"),
            ({"CXX": self.compiler("old", "echo 'a.h:1:1: error: no C++17'; exit 1")}, "original"),
        ]:
            shutil.rmtree(self.folder / "cache", ignore_errors=True)
            said = self.check(2, env={**env, **self.fresh_cache()})
            self.assertRegex(" ".join(said.split()), f"mine.cu is not graded: .*{cause}")
            self.assertNotIn("FAILS", said)
        self.assertIn("not graded", self.check(2, "--device", "cuda:99"))

    def test_a_limit_on_files_is_named_with_and_without_the_cache(self):
        self.fork()
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        for _ in range(2):
            said = self.check(2, env=self.fresh_cache(), preexec_fn=limit)
            self.assertRegex(" ".join(said.split()), "not graded: .*File too large.*ulimit -f")
            self.check(0, env=self.fresh_cache())

    @unittest.skipIf(b"__asan_init" in Path(WARPLAB).read_bytes(), "ASan needs the address space")
    def test_a_host_with_too_little_memory_grades_nobody(self):
        self.warplab("fork", "gemv", "tree", "mine.cu")
        words = ("check", *SMALL[:3], "threads=1024", "--source", "mine.cu", *CPU)
        self.warplab(*words)
        limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (100 << 20, 100 << 20))
        done = self.warplab(*words, status=2, preexec_fn=limit)
        self.assertIn("not graded", done.stdout + done.stderr)

    def test_warnings_are_printed_once_and_fail_nothing(self):
        self.fork(start=START + " __syncthreads();")  # after the return of the spare threads
        said = self.warplab("check", "gemv", "threads=32,64", "--source", "mine.cu", *CPU).stdout
        self.assertEqual(said.count("warning:"), 1, said)
        self.assertIn("mine.cu passes", said)

    def test_a_student_cannot_blame_the_machine(self):
        self.fork(top="#error No space left on device, out of memory")
        self.assertIn("mine.cu FAILS", self.check(1))

    def test_time_without_a_core_does_not_count(self):
        wait = 'printf("begun\\n"); for (volatile int i = 0; i < 20000; i = i + 1) {}'
        self.fork(start=START + wait)
        words = ["check", "gemv", "threads=32", "--source", "mine.cu", *CPU, "--timeout", "1"]
        self.warplab(*words)
        with subprocess.Popen([WARPLAB, *words], cwd=self.folder, stderr=subprocess.PIPE,
                              stdout=subprocess.DEVNULL) as program:
            program.stderr.readline()
            workers = children(program.pid)
            for number, seconds in ((signal.SIGSTOP, 1.5), (signal.SIGCONT, 0)):
                for worker in workers:
                    subprocess.run(["sh", "-c", f"kill -{number:d} {worker} 2>&-"], check=False)
                time.sleep(seconds)
            program.communicate(timeout=DEADLINE)
        self.assertEqual(program.returncode, 0)

    @unittest.skipUnless(HAS_CUDA, "needs NVRTC")
    def test_a_file_that_only_the_emulator_compiles_fails(self):
        self.fork(top="#ifdef __CUDACC_RTC__\n#error not for a card\n#endif")
        self.assertEqual(self.row()["status"], "ok")
        said = " ".join(self.check(1).split())
        self.assertRegex(said, r"compile-error: mine\.cu:\d+.*not for a card.*NVRTC.*FAILS")


class Tuning(Running):
    def test_no_winner_is_explained_by_the_table(self):
        words = ["tune", *SMALL[:3], "variant=shuffle", "threads=33,34", *CPU]
        said = self.warplab(*words, status=1).stderr
        self.assertIn("only the automatic launch was ok", said)

    def test_the_summary_has_the_tables_best_time(self):
        said = self.warplab("tune", "gemv", "variant=tree", "cols=20", "threads=32,64", *CPU).stdout
        table, summary = said.split("The best of")
        times = lambda text: re.findall(r"[\d.]+(?= [µu]s)", text)
        automatic, *candidates = times(table)
        self.assertEqual(times(summary)[0], min(candidates, key=float))
        self.assertRegex(summary, f"The automatic launch took . ?{automatic} .s, but it is not a")


if __name__ == "__main__":
    unittest.main()
