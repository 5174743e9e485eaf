"""With EMULATOR_PROGRAM, the emulator's headers compile beside the real C and C++ libraries."""

import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from support.program import ROOT

THRUST = Path("/usr/local/cuda/include/cccl")
OURS = '#include "emulator_cuda.h"\n#include <cooperative_groups/reduce.h>\n'
LIBRARIES = "cmath cstdio cstring cassert ctime complex iostream vector algorithm memory".split()
PROGRAM = """
using namespace std;
__global__ void kernel(float *x, int n) {
    __shared__ float s[32];
    float sine, cosine;
    sincosf(*x, &sine, &cosine);
    sincos(*x, &sine, &cosine);
    memcpy(s, x, sizeof s);
    assert(n < warpSize);
    auto tile = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    atomicAdd(x, tile.shfl(__expf(s[n]) + log2(n) + fmax(0.0, sine) + rsqrt(cosine), 0));
    x[1] = min(n, 1) + max(*x, 1.0) + abs(*x) + isnan(*x) + norm(complex<float>(1, 2)) + clock();
}
int main() {
    struct { int warpSize; } properties = {32};
    vector<float> x(properties.warpSize);
    unique_ptr<int[]> y(new int[2]);
    sort(x.begin(), x.end());
    asm volatile("");
    cout << std::min(x[0], 1.f) << std::clock() << endl;
    std::memset(&y[0], 0, 8);
}
"""


def includes(names):
    return "".join(f"#include <{name}>\n" for name in names)


class HeadersTest(unittest.TestCase):
    def assert_compiles(self, text, *flags):
        command = shlex.split(os.environ.get("CXX", "c++"))
        command += ["-std=gnu++17", "-fsyntax-only", "-DEMULATOR_PROGRAM", *flags]
        command += ["-I", str(ROOT / "lab/emulator/include"), "-x", "c++", "-"]
        done = subprocess.run(command, input=text, text=True, capture_output=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr[:3000])

    def test_before_and_after_the_libraries(self):
        self.assert_compiles(OURS + includes(LIBRARIES) + PROGRAM, "-DEMULATOR_TRACING")
        self.assert_compiles(includes(LIBRARIES) + OURS + PROGRAM)

    @unittest.skipUnless(THRUST.is_dir(), "Thrust is not installed")
    def test_after_thrust(self):
        """runtime_test has the other order."""
        thrust = includes(["thrust/device_vector.h", "thrust/reduce.h"])
        use = "int f() { thrust::device_vector<int> v(3); return thrust::reduce(v.begin(), v.end()); }"
        flags = ["-isystem", str(THRUST), "-DTHRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP"]
        flags += ["-DCCCL_DISABLE_FP16_SUPPORT"]
        with tempfile.TemporaryDirectory() as folder:
            # These hide the toolkit's own, where it is on the compiler's path.
            for name in ("cuda_runtime_api.h", "vector_types.h", "vector_functions.h"):
                Path(folder, name).write_text('#include "emulator_cuda.h"\n')
            self.assert_compiles(thrust + OURS + use, "-I", folder, *flags)


if __name__ == "__main__":
    unittest.main()
