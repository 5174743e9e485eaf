"""The console's main jobs in tmux, on the GPU if there is one and else on the emulator."""

import csv
import re
import unittest

from support.program import WARPLAB, ProgramTest, has_gpu
from support.tmux import Terminal

# The emulator gets small problems, and a GPU the default ones.
SMALL = {
    "romberg": "levels=6",
    "jacobi": "n=64 iterations=5",
    "frames": "n=1024",
    "gemv": "rows=500",
    "zdot": "n=4096",
}
MICROSECONDS = {"ns": 1e-3, "µs": 1, "ms": 1e3, "s": 1e6}
ESTIMATE = r"│ ≈ ([\d.]+) (.?s), estimated for H100 +ok"
PLACES = {"variant": 0, "threads": 1, "blocks": 2, "tile": 3}


class ConsoleTest(ProgramTest):
    def open(self, *words, size=(80, 24), **env):
        env["XDG_STATE_HOME"] = self.folder / "state"
        terminal = Terminal([WARPLAB, *words], self.folder, size, env)
        self.addCleanup(terminal.close)
        return terminal

    def read(self, path):
        with open(self.folder / path, encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file))

    def answer(self, terminal, key, text):
        terminal.press(key)
        terminal.type(text)
        terminal.press("Enter")

    def change_launch(self, terminal, changes):
        """The time on the screen after each change, and then after `z`."""
        screens = []
        for run, (name, value) in enumerate(changes.items(), 3):
            terminal.press("Home", *["Down"] * PLACES[name])
            self.answer(terminal, "Enter", value)
            screens.append(terminal.idle(f"run {run}, tuned"))
        terminal.press("z")
        screens.append(terminal.idle(f"run {3 + len(changes)}, tuned"))
        return [self.time_shown(screen) for screen in screens]

    def time_shown(self, screen):
        if "│ no estimate  ok" in screen:
            return None
        headline = re.search(r"│ ([\d.]+) (.?s) .* ok  error" if has_gpu() else ESTIMATE, screen)
        self.assertTrue(headline, screen)
        return float(headline[1]) * MICROSECONDS[headline[2]]

    def test_tuned_follows_the_launch_settings_and_exports(self):
        every = {"threads": "128", "blocks": "16", "tile": "2"}
        for experiment, small in SMALL.items():
            # On the emulator, each change costs two compiles.
            changes = every if has_gpu() or experiment == "gemv" else {}
            runs = 3 + len(changes)
            with self.subTest(experiment):
                terminal = self.open(experiment, *([] if has_gpu() else small.split()))
                self.assertEqual("emulated" in terminal.idle(r"│ 2 .* ok"), not has_gpu())
                shown = self.change_launch(terminal, changes)
                self.answer(terminal, "e", f"{experiment}.csv")
                terminal.wait(f"wrote {runs} runs")
                terminal.press("q")
                self.assertEqual(terminal.exit_status(), 0)

                rows = self.read(f"{experiment}.csv")
                backend = "cuda" if has_gpu() else "emulated"
                self.assertEqual({(r["status"], r["backend"]) for r in rows}, {("ok", backend)})
                self.assertEqual(len({row["request"] for row in rows}), runs)
                for row, (name, value) in zip(rows[2:], changes.items()):
                    self.assertIn(f"{name}={value}", row["request"].split())
                # An estimate has two digits.
                column, rounding = ("time_us", 0.01) if has_gpu() else ("estimated_us", 0.05)
                if not has_gpu():  # the host's share of frames has no estimate
                    self.assertEqual(None in shown, experiment == "frames")
                for row, time in zip(rows[2:], shown):
                    if time is None:
                        self.assertEqual((row[column], bool(row["estimate_note"])), ("", True))
                        continue
                    self.assertAlmostEqual(time / float(row[column]), 1, delta=rounding)
                self.assertEqual({row["memory"] for row in rows}, {"device", "zero-copy"})
                print(experiment, rows[0]["device"], column, *(row[column] for row in rows))

    def test_a_fork_runs_on_every_save_and_shows_its_errors(self):
        editor = self.folder / "my editor"
        editor.write_text('#!/bin/sh\necho "$1 $2" >opened\n')
        editor.chmod(0o755)
        terminal = self.open("gemv", "variant=texture", "rows=100", VISUAL=f"'{editor}' -w")
        terminal.idle("run 1, texture")
        self.answer(terminal, "E", "a $b.cu")
        terminal.idle(r"2 +a \$b.cu .* ok")
        self.assertEqual((self.folder / "opened").read_text(), "-w a $b.cu\n")

        kernel = self.folder / "a $b.cu"
        text = kernel.read_text()
        (self.folder / "new").write_text(text + "int broken = no_such_name;\n")
        (self.folder / "new").rename(kernel)
        terminal.idle("compile-error")
        terminal.wait(rf"{len(text.splitlines()) + 1} .*int broken.*\n.*no_such_name")

        kernel.write_text(text + "// mended\n")
        terminal.press("d", "End")
        self.assertNotIn("no_such_name", terminal.idle(r"\+.*// mended"))
        terminal.press("q")
        self.assertEqual(terminal.exit_status(), 0)
        (journal,) = (self.folder / "state/warplab").glob("journal-*.csv")
        statuses = [row["status"] for row in self.read(journal)]
        self.assertEqual(statuses, ["ok", "ok", "compile-error", "ok"])

    def test_a_sweep_becomes_a_plot_and_a_report(self):
        terminal = self.open("gemv", "variant=texture", "rows=100")
        terminal.idle("run 1,")
        self.answer(terminal, "s", "threads=32:256:x2")
        self.assertIn("[Plot]", terminal.idle("4 runs done, all ok"))
        for name, start in [("plot.svg", "<svg"), ("report.html", "<html")]:
            self.answer(terminal, "e", name)
            terminal.wait(f"wrote .* to {name}")
            self.assertIn(start, (self.folder / name).read_text())

    def test_a_lesson_plays_to_its_end_at_80_by_24(self):
        """lesson_test.c plays them all, with no terminal."""
        listed = re.findall(r"^(\S+) +(\d+) steps", self.warplab("lesson").stdout, re.MULTILINE)
        self.assertLessEqual(set(SMALL), {name for name, _ in listed})
        text = (
            "# Two rungs\n> experiment gemv\n> set variant=texture rows=100\n"
            "## The kernel\nA block for each column.\n> view source\n"
            "## Threads\n> sweep threads=32,64\n> ask Which is faster?\nThe plot tells.\n"
            "## Why\nIts loads are coalesced.\n> view explain\n"
        )
        (self.folder / "two.lesson").write_text(text)
        terminal = self.open("lesson", "two.lesson")
        parts = text.split("\n## ")
        steps = len(parts) - 1
        for step in range(1, steps + 1):
            screens = [terminal.idle(f"┌ {step}/{steps} ")]
            # The file tells which steps ask: a screen may be read when half is drawn.
            if "\n> ask " in parts[step]:
                screens.append(terminal.idle("Space reveals"))
                terminal.press("Space")
                screens.append(terminal.until(lambda s: "reveals" not in s, "an answer"))
            for screen in screens:
                self.assertNotRegex(screen, "scroll this text|no trace|Nothing to plot")
            terminal.press("Space")
        terminal.wait("that was the last step")

    def test_mistakes_are_told_before_the_screen_opens(self):
        (self.folder / "bad.lesson").write_text("# T\n> experiment gemv\n## S\n> set row=3\n")
        for words, message in [
            (["gemv", "thread=4"], "threads"),
            (["gemv", "rows=many"], "many"),
            (["lesson", "bad.lesson"], r"bad.lesson:3: .*rows"),
            (["lesson", "jacoby"], "jacobi"),
        ]:
            with self.subTest(words):
                terminal = self.open(*words, size=(200, 24))
                self.assertEqual(terminal.exit_status(), 2)
                terminal.wait(f"warplab: .*{message}")


if __name__ == "__main__":
    unittest.main()
