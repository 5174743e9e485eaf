"""The environment in which `--device cuda` compiles with NVRTC, and runs on the stand-in driver."""

import os

from .program import BUILD

STAND_IN = {"LD_LIBRARY_PATH": f"{BUILD}/tests/stand-in:{os.environ.get('LD_LIBRARY_PATH', '')}"}
