// The same student-style kernels pass their own checks on every device that is here.
#include "lab/cuda/gpu.h"
#include "lab/emulator/emulator.h"
#include "tests/support/lab.h"
#include "tests/support/rig.h"
#include <stdlib.h>
#include <string.h>

enum { SCRATCH_BYTES = 1 << 16 };

static void assert_passes(rig *r, wl_shape shape, int checks) {
    int *report = r->buffers[0].sides.host, *scratch = r->buffers[1].sides.host;
    report[0] = report[1] = 0;
    memset(scratch, 0, SCRATCH_BYTES);
    if (!rig_launch(r, shape, WL_ARG(report), WL_ARG(scratch)))
        fail_msg("%s: %s", shape.kernel, r->why.text);
    if (report[1])
        fail_msg("%s: line %d does not hold with %d threads", shape.kernel, report[1],
                 (int)shape.block[0]);
    assert_int_equal(report[0], checks);
}

static void compile(rig *r, const char *path, const char *kernels) {
    if (!rig_compile_file(r, path, kernels))
        fail_msg("%s", r->why.text);
}

static void run_groups(rig *r) {
    compile(r, "tests/kernels/groups.cu", "tiles partitions wide_tiles copies shared_classes");
    assert_passes(r, rig_shape("tiles", 2, 128), 256 * 11 + 8);
    assert_passes(r, rig_shape("partitions", 2, 128), 256 * 9);
    assert_passes(r, rig_shape("wide_tiles", 3, 128), 384 * 7 + 192);
    assert_passes(r, rig_shape("copies", 2, 128), 256);
    assert_passes(r, (wl_shape){"shared_classes", {3}, {128}, 512}, 384 * 4);
}

static void run_numbers(rig *r) {
    compile(r, "tests/kernels/numbers.cu", "casts cast_vectors functions intrinsics");
    assert_passes(r, rig_shape("casts", 1, 1), 14);
    assert_passes(r, rig_shape("cast_vectors", 1, 1), 3);
    assert_passes(r, rig_shape("functions", 1, 1), 12);
    assert_passes(r, rig_shape("intrinsics", 1, 1), 13);
}

static void run_kernels(rig *r) {
    rig_array(r, "report", 8);
    rig_array(r, "scratch", SCRATCH_BYTES);
    run_groups(r);
    run_numbers(r);
    compile(r, "tests/kernels/student.cu",
            "indices warps groups dynamic_shared atomics types<int> mathematics early_exit");
    static const int sizes[] = {1, 2, 31, 32, 33, 97, 1023, 1024};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_passes(r, rig_shape("indices", 3, sizes[i]), 3 * sizes[i] * 8);
    assert_passes(r, (wl_shape){"indices", {2, 3}, {16, 16}}, 6 * 256 * 8);
    assert_passes(r, (wl_shape){"indices", {2, 3, 4}, {5, 3, 7}}, 24 * 105 * 8);
    assert_passes(r, rig_shape("warps", 2, 128), 256 * 13 + 8 * 5);
    assert_passes(r, (wl_shape){"groups", {2}, {16, 8}}, 256 * 13 + 128);
    assert_passes(r, (wl_shape){"dynamic_shared", {9}, {128}, 1024}, 9 * 128 * 3);
    assert_passes(r, rig_shape("atomics", 9, 128), 9 * 257);
    assert_passes(r, rig_shape("types<int>", 2, 128), 256 * 5);
    assert_passes(r, rig_shape("mathematics", 1, 1), 18);
}

static void on_the_emulator(void **state) {
    (void)state;
    rig r = {emulator_open()};
    run_kernels(&r);
    assert_passes(&r, rig_shape("early_exit", 2, 128), 80);
    rig_close(&r);
}

static void under_the_tracer_with_no_fault(void **state) {
    (void)state;
    rig r = {tracer_open(true)};
    run_kernels(&r);
    finding_list findings = {0};
    tracer_findings(r.device, &findings);
    const finding *f = findings_first_fault(&findings);
    if (f)
        fail_msg("%s", fault_message(f->kernel, f));
    findings_free(&findings);
    rig_close(&r);
}

static void on_a_gpu(void **state) {
    (void)state;
    if (!has_gpu() || text_equal(getenv("WARPLAB_TEST_DEVICE") ?: "", "cpu"))
        skip();
    record description = {0};
    failure why = {0};
    rig r = {cuda_open(-1, &description, &why)};
    record_free(&description);
    if (!r.device) {
        fail_msg("%s", why.text);
        return;
    }
    run_kernels(&r);
    assert_passes(&r, rig_shape("early_exit", 2, 128), 80);
    rig_close(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_the_emulator),
        cmocka_unit_test(under_the_tracer_with_no_fault),
        cmocka_unit_test(on_a_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
