"""Runs the built program as a user would, in a scratch folder."""

import csv
import functools
import io
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(os.environ.get("WARPLAB_ROOT", Path(__file__).resolve().parents[2]))
BUILD = Path(os.environ.get("WARPLAB_BUILD", ROOT / "build"))
WARPLAB = os.environ.get("WARPLAB", str(BUILD / "warplab"))
HAS_CUDA = os.environ.get("WARPLAB_TEST_CUDA", "true") == "true"
DEADLINE = 300  # seconds for any one command


@functools.lru_cache(maxsize=None)
def has_gpu():
    return subprocess.run([ROOT / "tests/support/has-gpu"], timeout=DEADLINE).returncode == 0


def parse_rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class ProgramTest(unittest.TestCase):
    def setUp(self):
        # A console that is closed with its terminal may still be writing its journal.
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def warplab(self, *words, status=0, env=None, **options):
        """Runs it in self.folder, and checks the exit status unless that is None."""
        done = subprocess.run(
            [WARPLAB, *map(str, words)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=DEADLINE,
            check=False,
            **options,
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{words}\n{done.stdout}{done.stderr}")
        return done

    def assert_refused(self, command, cause):
        """The command ends with status 2, names the cause, and prints nothing on stdout."""
        done = self.warplab(*command.split(), status=2)
        self.assertIn(cause, done.stderr, command)
        self.assertEqual(done.stdout, "", command)

    def rows(self, *words, **options):
        """The rows of a command's --csv -, as dictionaries."""
        return parse_rows(self.warplab(*words, "--csv", "-", **options).stdout)
