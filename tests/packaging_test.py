"""The man page and the completion, which both read the program's own help."""

import re
import subprocess
import unittest

from support.program import DEADLINE, ROOT, WARPLAB, ProgramTest

PACKAGING = ROOT / "scripts/packaging"


class Packaging(ProgramTest):
    def output(self, *words):
        return subprocess.check_output(words, cwd=self.folder, text=True, timeout=DEADLINE)

    def complete(self, typed):
        script = '. "$0"; COMP_LINE=$1 COMP_POINT=${#1}; _warplab; echo "${COMPREPLY[@]}"'
        line = f"{WARPLAB} {typed}"
        return self.output("bash", "-c", script, PACKAGING / "warplab.bash", line).split()

    def test_the_man_page_has_every_command_and_option(self):
        page = self.output(PACKAGING / "manual", WARPLAB, PACKAGING / "warplab.1.in")
        page = page.replace("\\-", "-")
        self.assertNotRegex(page, "@[A-Z]+@")
        commands = re.findall(r'^\.SS "warplab (\w+)', page, re.M)
        self.assertLessEqual({"list", "run", "check", "new"}, set(commands))
        for command in commands:
            help_text = self.warplab(command, "--help").stdout.split("options:")[1]
            for option in re.findall(r"^  (?:-\w, )?(--[\w-]+)", help_text, re.M):
                self.assertRegex(page, rf"\.TP\n\\fB(-\w, )?{option}\b")

    def test_completion(self):
        for name in ("mine.cu", "mine.csv"):
            (self.folder / name).touch()
        for typed, offers in [
            ("r", ["romberg", "reduction", "run", "report"]),
            ("run --csv out.csv g", ["gemv"]),
            ("gemv ro", ["rows="]),
            ("exec m", ["matmul", "matmul-tensor", "mine.csv", "mine.cu"]),
            ("tune m", ["matmul", "matmul-tensor", "mine.cu"]),
            ("run gemv memory=p", ["pinned", "prefetched"]),
            ("run gemv --sh", ["--shard"]),
            ("check gemv --source m", ["mine.cu"]),
            ("fork gemv tr", ["tree"]),
            ("lesson ja", ["jacobi"]),
            ("run hist", ["histogram"]),
            ("new --exercise sc", ["scan"]),
            ("show mine.cs", ["mine.csv"]),
        ]:
            self.assertEqual(self.complete(typed), offers, typed)


if __name__ == "__main__":
    unittest.main()
