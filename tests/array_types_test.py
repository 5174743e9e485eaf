"""Arrays of 8, 16 and 64 bits in a user's experiment: filled, dumped, and named in a wrong row."""

import unittest

from support.npy import npy
from support.program import ProgramTest

EXPERIMENT = """
#include <warplab.h>
#include <string.h>
static const wl_parameter parameters[] = {
    {"type", "", WL_INTEGER, "0", 0, 99}, {"low", "", WL_REAL, "0"}, {"high", "", WL_REAL, "1"},
    {"n", "", WL_INTEGER, "300"}, {"file", "", WL_PATH, ""},
    {"fault", "", WL_CHOICE, "none", .choices = "none,skips,flips"},
    {"tells", "", WL_CHOICE, "nothing", .choices = "nothing,doubles,long"}, {0}};
static int width(wl_run *run) {
    int type = wl_integer(run, "type");
    return type >= WL_INT64 ? 8 : type >= WL_HALF ? 2 : 1;
}
static void size(wl_run *run) {
    int type = wl_integer(run, "type"), n = wl_integer(run, "n");
    wl_declare(run, (wl_array){"a", WL_INPUT, type, n});
    wl_declare(run, (wl_array){"b", WL_OUTPUT, type, n});
    wl_declare(run, (wl_array){"right", WL_HOST_ONLY, type, n});
}
static void generate(wl_run *run) {
    if (*wl_text(run, "file"))
        wl_fill_from_file(run, "a", wl_text(run, "file"));
    else
        wl_fill_uniform(run, "a", wl_real(run, "low"), wl_real(run, "high"));
}
static void reference(wl_run *run) {
    memcpy(wl_host(run, "right"), wl_host(run, "a"), wl_integer(run, "n") * width(run));
}
static wl_verdict compare(wl_run *run) {
    const int64_t *b = wl_answer(run, "b"), *right = wl_host(run, "right");
    if (wl_integer(run, "tells") == 1)
        wl_differs(run, "b", 1, b[1], right[1]);
    if (wl_integer(run, "tells") == 2)
        wl_differs_long(run, "b", 1, b[1], right[1]);
    return (wl_verdict){wl_from_half(0x3c00), !!memcmp(b, right, wl_integer(run, "n") * width(run))};
}
static void plan(wl_run *run, wl_plan *plan) {}
static void solve(wl_run *run, const wl_plan *plan) {
    wl_launch(run, (&(wl_shape){.grid = {wl_integer(run, "n")}, .block = {width(run)}}),
              WL_ARG((int)wl_integer(run, "fault")), WL_ARG(wl_device(run, "a")),
              WL_ARG(wl_device(run, "b")));
}
static const wl_variant variants[] = {
    {"bytes", "Copies.", "copy.cu", "copy", .plan = plan, .solve = solve}, {0}};
const wl_experiment experiment = {WARPLAB_API, "copy", "a copy", "b = a", parameters,
    .variants = variants, .size = size, .generate = generate, .reference = reference,
    .compare = compare};
"""
KERNEL = """
__global__ void copy(int fault, const char *a, char *b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (fault != 1 || blockIdx.x != 1)
        b[i] = a[i] ^ (fault == 2 && i == blockDim.x);
}
"""
INT8, UINT8, HALF, BFLOAT16, INT64, UINT64 = range(5, 11)
LARGE = 2**62 + 3


class ArrayTypes(ProgramTest):
    def setUp(self):
        super().setUp()
        (self.folder / "lab").mkdir()
        (self.folder / "lab/experiment.c").write_text(EXPERIMENT)
        (self.folder / "lab/copy.cu").write_text(KERNEL)

    def copy(self, kind, *settings, values=None, descr="<i8", status=0):
        if values:
            (self.folder / "a.npy").write_bytes(npy(values, descr))
            settings += ("file=a.npy", f"n={len(values)}")
        (row,) = self.rows("run", "copy", "--load", "lab", f"type={kind}", *settings, status=status)
        return row["message"]

    def dumped(self, kind, *settings, **options):
        self.copy(kind, *settings, "--dump", "out", **options)
        return (self.folder / "out/output.mtx").read_text().splitlines()[2:]

    def test_random_values_cover_their_range_and_stay_in_it(self):
        for kind, low, high, expected in (
            (INT8, -128, -125, [-128, -127, -126]),
            (UINT8, 254, 256, [254, 255]),
            (HALF, 2047, 2052, [2047, 2048, 2050]),
            (BFLOAT16, -260, -255, [-260, -258, -256]),
            (INT64, -2, 1, [-2, -1, 0]),
        ):
            values = self.dumped(kind, f"low={low}", f"high={high}")
            self.assertEqual(sorted(set(map(int, values))), expected)
        values = list(map(int, self.dumped(UINT64, "high=2^64")))
        self.assertTrue(max(values) > 2**63 and any(value % 2 for value in values))

    def test_files_keep_every_digit(self):
        self.assertEqual(self.dumped(INT64, values=[-LARGE, 1]), [str(-LARGE), "1"])
        (self.folder / "out/output.mtx").rename(self.folder / "back.mtx")
        self.assertEqual(self.dumped(INT64, "file=back.mtx", "n=2"), [str(-LARGE), "1"])
        self.assertEqual(self.dumped(HALF, values=[0.1], descr="<f8"), ["0.0999755859375"])

    def test_a_value_that_does_not_fit_is_refused(self):
        for kind, value, words in (
            (INT8, 128, "128 is beyond the range of an 8-bit integer"),
            (UINT64, -1, "-1 is beyond the range of an unsigned 64-bit integer"),
            (INT64, 0.5, "0.5 is not whole"),
            (HALF, 70000, "70000 is beyond the range of a half"),
        ):
            self.assertIn(words, self.copy(kind, values=[value], descr="<f8", status=2))
        self.assertIn("a.npy is 1 by 1, but a must be 300 by 1", self.copy(INT8, "file=a.npy", status=2))
        self.assertIn("a has no type", self.copy(99, status=1))

    def test_a_wrong_row_gives_both_values(self):
        poisons = {INT8: -1, UINT8: 255, HALF: "NaN", BFLOAT16: "NaN", INT64: -1, UINT64: 2**64 - 1}
        for kind, poison in poisons.items():
            message = self.copy(kind, "fault=skips", values=[5, 6, 7], status=1)
            self.assertIn(f"b[1] is {poison}, as if never written, and should be 6", message)
        for tells, should in (("nothing", LARGE), ("long", LARGE), ("doubles", f"about {2**62}")):
            message = self.copy(INT64, "fault=flips", f"tells={tells}", values=[5, LARGE], status=1)
            self.assertIn(f"b[1] is {LARGE - 1} and should be {should}", message)


if __name__ == "__main__":
    unittest.main()
