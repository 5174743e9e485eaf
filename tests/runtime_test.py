"""Whole programs on the emulator: what they print, and the events that they send."""

import subprocess
import unittest
from pathlib import Path

from support.program import BUILD, DEADLINE, ROOT
from support.whole_programs import WholeProgramTest

NOTHING, TIMES, SAMPLE, ALL = range(4)
SUMMARY, ACCESS, COST, FAULT = "0123"
SEVERAL = ("language.cu", "elsewhere.cu", "plain.c")
PLAIN_C = """#include <cuda_runtime.h>
int plain_c(void) {
    struct cudaDeviceProp new;
    cudaGetDeviceProperties(&new, 0);
    return new.multiProcessorCount;
}"""


class RuntimeTest(WholeProgramTest):
    programs = ROOT / "tests/programs"

    def setUp(self):
        super().setUp()
        (self.folder / "plain.c").write_text(PLAIN_C)

    def start(self, watch, *words, status=0):
        done = subprocess.run(
            [BUILD / "tests/program_driver", str(watch), "events.txt", *words],
            cwd=self.folder, capture_output=True, text=True, timeout=DEADLINE, check=False,
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done

    def events(self, kind, **wanted):
        lines = (self.folder / "events.txt").read_text().splitlines()
        events = [dict(f.split("=", 1) for f in line.split("\t") if f) for line in lines]
        return [e for e in events if e["event"] == kind and wanted.items() <= e.items()]

    def line_of(self, file, words):
        lines = (self.folder / file).read_text().splitlines()
        return str(next(n for n, l in enumerate(lines, 1) if words in l.partition("//")[2]))

    def test_each_kernel_has_its_own_estimate_and_findings(self):
        done = self.start(SAMPLE, "transpose.cu")
        values, ms = done.stdout.splitlines()
        self.assertEqual(values, "2048 8")
        self.assertEqual(done.stderr.count("estimates for H100"), 1)
        launches = self.events("launch")
        self.assertEqual([e["kernel"] for e in launches], ["scale"] * 3 + ["transpose<float>"])
        self.assertEqual([e["sectors"] for e in launches], ["16384"] * 4)
        self.assertEqual(launches[3]["shared_bytes"], "1024")
        self.assertEqual(launches[3]["bank_conflicts"], str(7 * 256 * 256 // 32))
        self.assertTrue(all(int(e["instructions"]) > 256 * 256 // 32 for e in launches))
        self.assertGreater(1e3 * float(ms), sum(float(e["us"]) for e in launches))
        self.assertEqual([e["way"] for e in self.events("copy")], ["in", "out"])
        self.assertEqual(self.events("answer")[0]["words"].split()[0], "4500000000000000")
        (summary,) = self.events("finding", type=SUMMARY, kernel="scale")
        self.assertEqual(float(summary["summary.launches"]), 3)
        line = self.line_of("transpose.cu", "conflicts")
        (access,) = self.events("finding", type=ACCESS, line=line, file="transpose.cu")
        self.assertEqual(access["access.total"].split()[4], launches[3]["bank_conflicts"])
        self.assertTrue(self.events("finding", type=COST, line=line, kernel="transpose<float>"))
        self.assertEqual(self.events("finding", type=FAULT), [])

    def test_every_way_to_write_a_launch(self):
        done = self.start(NOTHING, *SEVERAL, "--", "last", status=3)
        self.assertEqual(done.stdout, '<<<"last\ngreet 0\ngreet 1\ngreet 2\n')
        self.assertEqual(done.stderr, "")

    def test_every_such_kernel_is_traced_and_found_sound(self):
        self.assertNotIn("wrong", self.start(ALL, *SEVERAL, status=3).stdout)
        self.assertEqual(self.events("finding", type=FAULT, **{"fault.warning": "0"}), [])
        self.assertEqual([e for e in self.events("launch") if "us" not in e], [])
        self.assertTrue(self.events("launch", kernel="space::sum<64, int, char>"))
        self.assertTrue(self.events("finding", kernel="set<int>", file="expect.cuh"))

    def test_the_runtimes_calls(self):
        self.assertEqual(self.start(SAMPLE, "calls.cu").stdout, "done\n")
        self.assertEqual(self.events("finding", type=FAULT), [])
        self.assertEqual(self.events("error", looked_at=""), [])
        managed = self.events("launch", managed="1")
        self.assertEqual([(e["kernel"], "us" in e) for e in managed], [("increase", False)])

    def test_grid_stride_loops_give_what_one_thread_after_another_would(self):
        self.assertEqual(self.start(NOTHING, "strides.cu").stdout, "done\n")

    def test_libraries_and_inline_ptx(self):
        self.assertEqual(self.start(ALL, "libraries.cu").stdout, "done\n")
        self.assertEqual(self.events("finding", type=FAULT), [])
        self.assertIn("cuBLAS run on the CPU", str(self.events("note")))
        self.start(ALL, "libraries.cu", "--", "wrongly")
        faults = [(f["line"], f["fault.detail"]) for f in self.events("finding", type=FAULT)]
        self.assertEqual([detail for _, detail in faults], [
            "CUB writes made up to byte 772, and it has 768",
            "CUB is given the host's memory; it needs a pointer from cudaMalloc",
        ])
        self.assertEqual(faults[0][0], self.line_of("libraries.cu", "too-long"))

    def test_16_bit_floats_and_tensor_cores_give_the_bits_of_an_h100(self):
        on_card = (ROOT / "tests/programs/tensor-h100.txt").read_text()
        self.assertEqual(self.start(NOTHING, "tensor.cu").stdout, on_card)

    def test_a_hosts_mistake_has_its_line_and_the_cards_error(self):
        illegal, invalid = "cudaErrorIllegalAddress", "cudaErrorInvalidValue"
        for which, kind, detail, output, status in [
            ("host-pointer", "host-pointer", "copy uses its argument 2",
             f"cudaSuccess {illegal} {illegal} cudaSuccess", 0),
            ("device-pointer", "device-pointer", "in device memory", "", 139),
            ("too-long", "bad-copy", "32 bytes of made, which has 16", invalid, 0),
            ("wrong-way", "bad-copy", "its destination is the host's", "", 0),
            ("freed", "use-after-free", "fresh, which line", "", 0),
            ("refused", "unchecked-error", "not 2000", "", 0),
            ("early-copy", "not-waited", "pinned, but has not waited for the copy", "0", 0),
            ("early-kernel", "not-waited", "managed, but has not waited for copy", "1", 0),
            ("variable", "device-pointer", "counter, which is in device memory", "0", 0),
            ("plain-free", "device-pointer", "needs cudaFree", "", 0),
            ("short-host", "bad-copy", "16 bytes of an array of the host's, which has 4", "", 0),
            ("stack", "crash", "stack overflows", "", 139),
            ("assert", "crash", "assert(n == 1)", "cudaErrorAssert", 0),
        ]:
            with self.subTest(which):
                done = self.start(NOTHING, "mistakes.cu", "--", which, status=status)
                line = self.line_of("mistakes.cu", which)
                told = [l for l in done.stderr.splitlines() if l.startswith("warplab")]
                self.assertEqual(len(told), 1, told)
                self.assertIn(f"warplab: mistakes.cu:{line}: {kind}: ", told[0])
                self.assertIn(detail, told[0])
                self.assertEqual(done.stdout.split(), output.split())

    def test_a_check_finds_a_kernels_faults_and_no_others(self):
        for which, detail, output in [
            ("none", None, "0 2 1\n"),
            ("seen", None, "cudaErrorInvalidValue\n"),
            ("host-pointer", "copy uses its argument 2", None),
            ("out-of-bounds", "reads element 4 of made, which has 4", "cudaSuccess\n"),
            ("in-structure", "writes the host's memory", ""),
            ("uninitialised", "element 0 of fresh, which nothing has written", ""),
        ]:
            with self.subTest(which):
                done = self.start(ALL, "mistakes.cu", "--", which)
                faults = self.events("finding", type=FAULT, file="mistakes.cu")
                lines = [self.line_of("mistakes.cu", which)] if detail else []
                self.assertEqual([f["line"] for f in faults], lines)
                self.assertIn(detail or "", "".join(f["fault.detail"] for f in faults))
                self.assertIn(output, (None, done.stdout))

    def test_output_that_nobody_waits_for_is_lost(self):
        done = self.start(NOTHING, "mistakes.cu", "--", "lost")
        self.assertEqual(done.stdout, "")
        self.assertIn("cudaDeviceSynchronize", done.stderr)

    def test_what_is_missing_is_one_sentence(self):
        for text, sentence in [
            ("\n#include <cufft.h>", "a b.cu:2: the emulator has no cuFFT"),
            ("void test(CUresult r) {}", "a b.cu:1: the emulator has no driver API (CUresult)"),
            ("int main() { cudaIpcCloseMemHandle(0); }", "a b.cu:1: the emulator's CUDA runtime"),
            ('__global__ void k() {\n asm("exit;"); }', "a b.cu:2: the emulator cannot run this inline PTX (exit)"),
            ("void far(); int main() { far(); }", "nothing defines far()"),
            ("__global__ void k() {}", "the program has no main()"),
        ]:
            with self.subTest(text):
                (self.folder / "a b.cu").write_text(text)
                said = self.start(NOTHING, "a b.cu", status=2).stderr
                self.assertIn(f"warplab: {sentence}", said)
                self.assertEqual(said.count("\n"), 1, said)

    def test_what_nvcc_refuses_is_refused(self):
        head = "int g, n; int f(); __device__ int d(); __global__ void k(int n) { d(); n++; }\n"
        for text, sentence in [
            ("__global__ void a() { f(); }", "f is a function of the host"),
            ("__device__ int a(int x) { return 2 * x * g; }", "g is a variable of the host"),
            ("__global__ void a() { rand(); }", "rand is only for the host"),
            ("__global__ int a() {}", "a is a kernel, so it must return void"),
            ("int main() { d(); }", "d is a __device__ function"),
            ("int main() { f<<<1, 1>>>(); }", "f is launched"),
            ("int main() { k(1); }", "k is a kernel, so its call needs"),
        ]:
            with self.subTest(text):
                (self.folder / "a.cu").write_text(head + text)
                self.assertIn(f"warplab: a.cu:2: {sentence}", self.start(NOTHING, "a.cu", status=2).stderr)

    def test_an_error_has_the_files_own_line(self):
        (self.folder / "a.cu").write_text("__global__ void k(int\nx) {}\nvoid f() { k<<<1,\n1>>>(y); }")
        self.assertIn("warplab: a.cu:4: error: 'y'", self.start(NOTHING, "a.cu", status=2).stderr)

    @unittest.skipUnless(Path("/usr/local/cuda/include/cccl").exists(), "needs Thrust")
    def test_a_kernel_can_use_thrusts_vectors(self):
        (self.folder / "a.cu").write_text("""
            #include <thrust/device_vector.h>
            __global__ void count(int *x) { x[threadIdx.x] += threadIdx.x; }
            int main() {
                thrust::device_vector<int> x(4, 1);
                count<<<1, 4>>>(x.data().get());
                return thrust::reduce(thrust::cuda::par.on(0), x.begin(), x.end());
            }""")
        self.assertIn("run on the CPU", self.start(NOTHING, "a.cu", status=10).stderr)


if __name__ == "__main__":
    unittest.main()
