"""Tests of whole programs, which share their builds."""

import shutil
import tempfile
from pathlib import Path

from .program import ProgramTest


class WholeProgramTest(ProgramTest):
    """Each test gets a fresh copy of the folder `programs`. A build is cached by its files' paths
    too, so all the tests of a class get it at one place."""

    programs = None

    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name, "programs")

    def setUp(self):
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.programs, self.folder, dirs_exist_ok=True)
