"""The kernels compile for other cards than the stand-in's own two, and with older NVRTC versions.

WARPLAB_TEST_NVRTC names a folder with a libnvrtc.so.12, as in the wheel nvidia-cuda-nvrtc-cu12.
"""

import json
import os
import shlex
import subprocess
import unittest

from support.program import BUILD, ProgramTest
from support.stand_in import needs_cuda

OLD_NVRTC = os.environ.get("WARPLAB_TEST_NVRTC")
# Small problems on which `tuned` takes the same kernel as at the default size. The stand-in says
# that every kernel has 128 registers, and so refuses romberg's blocks of 1024.
PROBLEMS = [
    "gemv cols=3",
    "zdot n=5000",
    "jacobi iterations=9",
    "sparse n=9000 iterations=20",
    "romberg levels=5 threads=256 tile=8",
    "frames n=99 frames=2",
]
POSING_DRIVER = """
#define cuDeviceGetAttribute usual_attribute
#include "tests/stand-in/libcuda.c"
#undef cuDeviceGetAttribute
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice card) {
    CUresult result = usual_attribute(value, which, card);
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)
        *value = atoi(getenv("POSE_AS")) / 10;
    if (which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)
        *value = atoi(getenv("POSE_AS")) % 10;
    return result;
}
"""


@needs_cuda
class ArchitecturesTest(ProgramTest):
    def setUp(self):
        """Builds the stand-in again, with the build's own flags, to report any architecture."""
        super().setUp()
        entries = json.loads((BUILD / "compile_commands.json").read_text())
        (command,) = [e["command"] for e in entries if e["file"].endswith("stand-in/libcuda.c")]
        words = shlex.split(command)
        output = ["-w", "-O0", "-shared", "-o", self.folder / "libcuda.so.1", "-x", "c", "-"]
        compiler = words[: words.index("-MD")]
        subprocess.run(compiler + output, input=POSING_DRIVER, text=True, cwd=BUILD, check=True)

    def assert_launched(self, architecture, variant, nvrtc="", driver="13000"):
        env = {
            "LD_LIBRARY_PATH": f"{self.folder}:{nvrtc or os.environ.get('LD_LIBRARY_PATH', '')}",
            "CUDA_VISIBLE_DEVICES": "0",
            "POSE_AS": str(architecture),
            "STAND_IN_HOPPER": str(int(architecture >= 90)),
            "STAND_IN_FREE": str(1 << 27),
            "STAND_IN_VERSION": driver,
        }
        for problem in PROBLEMS:
            words = ["run", *problem.split(), f"variant={variant}", "--device=cuda"]
            rows = {row["variant"]: row for row in self.rows(*words, env=env, status=None)}
            self.assertIn("tuned", rows)
            for name, row in rows.items():
                # At this size `cluster` needs several blocks, and cuBLAS needs the real driver.
                if name in ("cublas", "cusparse") or (name == "cluster" and row["status"] == "invalid"):
                    continue
                place = (architecture, problem, name, row["message"])
                self.assertIn(row["status"], ("ok", "wrong"), place)

    def test_the_defaults_compile_for_ampere_and_ada(self):
        for architecture in (80, 89):
            self.assert_launched(architecture, "tuned")

    @unittest.skipUnless(OLD_NVRTC, "WARPLAB_TEST_NVRTC is not set")
    def test_an_older_nvrtc_compiles_every_variant_from_pascal_to_hopper(self):
        for architecture in (61, 70, 75, 80, 86, 89, 90):
            with self.subTest(architecture):
                self.assert_launched(architecture, "all", OLD_NVRTC, driver="12090")


if __name__ == "__main__":
    unittest.main()
