"""The environment in which `--device cuda` compiles with NVRTC, and runs on the stand-in driver."""

import os
import unittest

from .program import BUILD, HAS_CUDA, ProgramTest

STAND_IN = {
    "LD_LIBRARY_PATH": f"{BUILD}/tests/stand-in:{os.environ.get('LD_LIBRARY_PATH', '')}",
    "CUDA_VISIBLE_DEVICES": "0,1",
}
needs_cuda = unittest.skipUnless(HAS_CUDA, "needs a build with CUDA")
uses_managed = unittest.skipIf(os.environ.get("WARPLAB_NO_MANAGED"), "WARPLAB_NO_MANAGED is set")


@needs_cuda
class StandInTest(ProgramTest):
    def warplab(self, *words, env=None, **options):
        self.log = self.folder / "calls"
        self.log.write_text("")
        base = {**STAND_IN, "STAND_IN_LOG": str(self.log)}
        return super().warplab(*words, env={**base, **(env or {})}, **options)

    def calls(self):
        """What the stand-in noted during the latest command."""
        return self.log.read_text().splitlines()
