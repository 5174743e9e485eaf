"""list, devices, run and tune, as people and their scripts use them."""

import os
import pty
import select
import shlex
import signal
import subprocess
import time
import unittest

from support.program import DEADLINE, WARPLAB, ProgramTest, has_gpu, parse_rows

SMALL = ["gemv", "variant=tree", "rows=50", "cols=2"]
PROMISED_COLUMNS = """experiment variant threads blocks tile memory cache seed cpu_threads status
message time_us time_min_us noise_pct samples timer copy_in_us copy_out_us total_us cpu_us speedup
result error error_max_abs tolerance gb_per_s gflop_per_s peak_pct registers shared_bytes
occupancy_pct request backend device driver source source_hash timestamp version format""".split()


class CommandsTest(ProgramTest):
    def start(self, *words, **options):
        process = subprocess.Popen([WARPLAB, *words], cwd=self.folder, **options)
        self.addCleanup(process.communicate, timeout=DEADLINE)
        self.addCleanup(process.kill)
        return process

    def wait_for_rows(self, path, count):
        deadline = time.monotonic() + 120
        while not path.exists() or len(path.read_text().splitlines()) <= count:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def test_help_fits_a_terminal_and_covers_every_command(self):
        overview = self.warplab("--help").stdout
        for name in "list devices run exec tune bench show compare report explain fork check lesson new".split():
            self.assertRegex(overview, rf"\n  {name} ")
            text = self.warplab(name, "--help").stdout
            self.assertTrue(text.startswith(f"usage: warplab {name}"))
            self.assertLessEqual(max(map(len, (overview + text).splitlines())), 80, name)
        self.assertRegex(self.warplab("--version").stdout, r"^warplab \d+\.\d+\.\d+\n$")

    def test_list_and_devices(self):
        names = self.warplab("list", "--names").stdout.split()
        self.assertEqual(names[:5], ["romberg", "jacobi", "frames", "gemv", "zdot"])
        for name in names:
            self.assertLessEqual(max(map(len, self.warplab("list", name).stdout.splitlines())), 80)
        self.assertIn("memory=zero-copy", self.warplab("list", "frames").stdout)
        self.assertRegex(self.warplab("devices").stdout, r"(?s)^cuda.*\ncpu +emulator")

    def test_a_constants_comment_is_its_help(self):
        lines = ["#define TILE (2 * 8) // a block's side", "const int N = 9; /// rows", "#define M 3", "// no"]
        lines.append("int main() { return TILE + N + M; }")
        (self.folder / "a.cu").write_bytes("\r\n".join(lines).encode())
        listed = " ".join(self.warplab("list", "a.cu").stdout.split())
        for words in ["a block's side (a.cu:1)", "rows (a.cu:2)", "a constant at a.cu:3"]:
            self.assertIn(words, listed)

    def test_mistakes_get_a_sentence_and_status_2(self):
        for words, cause in {
            "run": "name an experiment",
            "rnu gemv": "did you mean run?",
            "run gmev": "did you mean gemv?",
            "run gemv row=3": "did you mean rows?",
            "run gemv variant=tre": "did you mean tree?",
            "run gemv threads=many": "not a number",
            "run gemv --cvs x": "did you mean --csv?",
            "run gemv --csv": "needs a value",
            "run gemv --device gpu": "auto, cpu, cuda",
            "run gemv --timeout 0": "above 0",
            "run gemv --shard 3/2": "K from 1 to N",
            "run gemv --resume": "needs --csv",
            "run gemv rows=1,2 --dump d": "one run",
            "run gemv file=absent.mtx": "absent.mtx",
            "run romberg f=x^2": "pow",
            "run gemv rows=1:1000 cols=1:1000": "limit is 100000",
            "tune gemv --budget soon": "seconds",
        }.items():
            self.assert_refused(words, cause)

    def test_impossible_settings_are_rows_with_status_1(self):
        for words, cause in {
            "gemv threads=2000": "1024",
            "gemv threads=0": "least is 1",
            "gemv rows=2^33 cols=1000": "does not fit",
            "gemv rows=2^40 cols=2^30": "more than any memory",
            "jacobi n=1000000": "does not fit",
        }.items():
            (row,) = self.rows("run", *words.split(), status=1)
            self.assertEqual((row["status"], row["time_us"]), ("invalid", ""), words)
            self.assertIn(cause, row["message"])

    def test_an_emulated_row_never_passes_for_a_gpu(self):
        (row,) = self.rows("--device", "cpu", "run", *SMALL)
        self.assertEqual([name for name in PROMISED_COLUMNS if name not in row], [])
        self.assertEqual((row["backend"], row["timer"], row["format"]), ("emulated", "wall", "1"))
        self.assertEqual([row[name] for name in ("speedup", "peak_pct", "gb_per_s")], [""] * 3)
        self.assertEqual((row["threads"], row["blocks"], row["tile"]), ("256", "2", ""))
        self.assertIn("threads=auto", row["request"])
        text = self.warplab("run", *SMALL, "--device=cpu", env={"LC_ALL": "C"}).stdout
        self.assertRegex(text, r"\A~ [\d.]+ .s, estimated for H100 +ok")
        for limit in ("memory", "L2", "shared", "arithmetic", "latency", "launch"):
            self.assertRegex(text, f"(?m)^{limit} ")

    def test_a_card_is_named_and_an_unknown_one_refused(self):
        self.assertIn("its card is the H100", self.warplab("devices", "--card=h100").stdout)
        done = self.warplab("--card", "h1000", "run", *SMALL, "--device=cpu", status=2)
        self.assertIn("unknown card 'h1000'", done.stderr)

    @unittest.skipIf(has_gpu(), "needs a machine without a GPU")
    def test_auto_falls_back_and_cuda_does_not(self):
        self.assertIn("emulator", self.warplab("run", *SMALL).stderr)
        self.assertEqual(self.warplab("run", *SMALL, "--device=cuda", status=2).stdout, "")

    def test_a_request_repeats_its_run(self):
        (first,) = self.rows("run", "romberg", "f=pow(x, 2) + 1", "levels=3", "variant=weights")
        (again,) = self.rows("run", *shlex.split(first["request"]))
        self.assertEqual((again["request"], again["result"]), (first["request"], first["result"]))

    def test_inputs_follow_the_seed_alone(self):
        rows = self.rows("run", "gemv", "variant=tree", "cols=20", "seed=1,2", "cpu_threads=1,3")
        results = [row["result"] for row in rows]
        self.assertEqual((results[0], results[2]), (results[1], results[3]))
        self.assertNotEqual(results[0], results[2])

    def test_the_original_flags_of_jacobi(self):
        (self.folder / "system.txt").write_text("2\n1\n5\n7\n11\n13\n")
        (row,) = self.rows(*"run jacobi -f system.txt -i 2 -j 2 -n 100 -k 2 -t 4".split())
        self.assertEqual((row["variant"], row["tile"]), ("tiled", "4"))
        self.assertAlmostEqual(float(row["result"]), 64 / 9, places=4)

    def test_a_killed_sweep_resumes_with_what_is_missing(self):
        path = self.folder / "sweep.csv"
        words = ["run", *SMALL, "seed=1:60", "--csv", str(path)]
        process = self.start(*words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.wait_for_rows(path, 2)
        process.kill()
        process.wait(DEADLINE)
        before = parse_rows(path.read_text())
        self.assertIn(f"has {len(before)} of the 60", self.warplab(*words, "--resume").stderr)
        after = parse_rows(path.read_text())
        self.assertEqual(after[: len(before)], before)
        self.assertEqual([int(row["seed"]) for row in after], list(range(1, 61)))

    def test_ctrl_c_keeps_the_rows_and_a_terminal_gets_a_bar(self):
        path = self.folder / "sweep.csv"
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        self.addCleanup(os.close, terminal)
        words = ["run", *SMALL, "seed=1:5000", "--csv", str(path)]
        env = {**os.environ, "TERM": "xterm"}
        process = self.start(*words, stdout=subprocess.DEVNULL, stderr=terminal, env=env)
        self.wait_for_rows(path, 2)
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.wait(60), 130)
        self.assertTrue(select.select([screen], [], [], 60)[0], "the terminal got nothing")
        self.assertRegex(os.read(screen, 1 << 16).decode(), r"\[\.+\] 0/5000")
        self.assertEqual({row["status"] for row in parse_rows(path.read_text())}, {"ok"})

    def test_tune_ends_with_its_winner_measured_again(self):
        rows = self.rows("tune", *SMALL, "threads=1,32,1024,2000")
        self.assertIn("invalid", [row["status"] for row in rows])
        self.assertEqual(rows[-1]["status"], "ok")
        self.assertIn(rows[-1]["request"], [row["request"] for row in rows[:-1]])
        self.assertIn("warplab run gemv", self.warplab("tune", *SMALL, "--budget=0.1").stdout)

    def test_a_sweep_keeps_to_its_condition_and_names_the_best_of_one_problem(self):
        words = ["run", "gemv", "variant=tree", "cols=20", "--device", "cpu"]
        rows = self.rows(*words, "rows=8,64", "threads=8,64", "--where", "rows == threads")
        self.assertEqual([(r["rows"], r["threads"]) for r in rows], [("8", "8"), ("64", "64")])
        self.assertNotIn("best", self.warplab(*words, "rows=8,64").stdout)
        said = self.warplab(*words, "threads=32,256").stdout
        self.assertRegex(said, "The best of 2 takes .*\nwarplab run gemv variant=tree threads=256 ")

    def test_a_full_output_is_an_error(self):
        with open("/dev/full", "w") as full:
            for words in (["list"], ["run", *SMALL], ["run", *SMALL, "--csv", "-"]):
                done = subprocess.run(
                    [WARPLAB, *words], stdout=full, stderr=subprocess.PIPE, timeout=DEADLINE
                )
                self.assertEqual(done.returncode, 2, words)

    @unittest.skipUnless(has_gpu(), "needs a GPU")
    def test_the_first_run_does_not_wait_behind_the_gate(self):
        for loading in ("LAZY", "EAGER"):
            env = {"CUDA_MODULE_LOADING": loading}
            self.assertEqual(self.rows("run", "gemv", "--device=cuda", env=env)[0]["status"], "ok")


if __name__ == "__main__":
    unittest.main()
