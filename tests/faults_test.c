// Races in global memory and undefined values. The kernels' own comments say what must be found.
#include "lab/base/files.h"
#include "lab/emulator/emulator.h"
#include "lab/emulator/machine.h"
#include "tests/support/rig.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { BYTES = 4096, MOST_KERNELS = 64 };
enum { IN, OUT, KEPT };

typedef struct {
    char kernel[64], verb[8], kind[32], detail[80];
    int line; // 0 for a right kernel
} expectation;

typedef struct {
    rig rig;
    finding_list findings;
    expectation expected[MOST_KERNELS];
    size_t count;
} bench;

static bench *open_bench(const char *path) {
    bench *b = allocate(1, sizeof *b);
    b->rig.device = tracer_open(true);
    b->rig.device->solves_repeat = true;
    char *whole = text_format("%s/%s", getenv("WARPLAB_ROOT") ?: ".", path);
    char *text = read_text_file(whole, 1 << 20, &b->rig.why), *rest = text;
    assert_non_null(text);
    text_list names = {0};
    int number = 1;
    for (char *line; (line = strsep(&rest, "\n")); number++) {
        if (sscanf(line, "__global__ void %63[^(]", b->expected[b->count].kernel) == 1)
            text_list_add(&names, b->expected[b->count++].kernel);
        assert_true(b->count < MOST_KERNELS);
        const char *comment = strstr(line, " // finds ") ?: strstr(line, " // warns ");
        if (!comment)
            continue;
        expectation *e = &b->expected[b->count - 1];
        assert_int_equal(sscanf(comment, " // %7s %31[^:]: %79[^\n]", e->verb, e->kind, e->detail),
                         3);
        e->line = number;
    }
    char *kernels = text_list_join(&names, " ");
    if (!rig_compile_file(&b->rig, path, kernels))
        fail_msg("%s", b->rig.why.text);
    text_list_free(&names);
    free(kernels);
    free(text);
    free(whole);
    return b;
}

static int close_bench(void **state) {
    bench *b = *state;
    findings_free(&b->findings);
    rig_close(&b->rig);
    free(b);
    return 0;
}

static bool is_expected(const finding *f, const expectation *e) {
    return f->line == e->line && f->fault.warning == text_equal(e->verb, "warns") &&
           text_equal(fault_names[f->fault.kind], e->kind) && strstr(f->fault.detail, e->detail);
}

// Ends the solve. Prints its findings unless they are just the expected one.
static bool finds(bench *b, const expectation *e) {
    findings_free(&b->findings);
    tracer_findings(b->rig.device, &b->findings);
    int count = 0, matches = 0;
    FOR_FINDINGS(f, &b->findings) {
        count += f->type == FINDING_FAULT;
        matches += f->type == FINDING_FAULT && is_expected(f, e);
    }
    if (count == matches && count == (e->line > 0))
        return true;
    print_error("%s has %d findings\n", e->kernel, count);
    FOR_FINDINGS(f, &b->findings) {
        char *message = f->type == FINDING_FAULT ? fault_message(e->kernel, f) : NULL;
        if (message)
            print_error("  %s\n", message);
        free(message);
    }
    return false;
}

static int open_races(void **state) {
    *state = open_bench("tests/kernels/races.cu");
    return 0;
}

static void races_are_found_and_right_kernels_are_clean(void **state) {
    bench *b = *state;
    int *x = rig_array(&b->rig, "x", BYTES), wrong = 0;
    assert_true(b->count > 40);
    for (const expectation *e = b->expected; e < b->expected + b->count; e++) {
        memset(x, 0, BYTES);
        assert_true(rig_launch(&b->rig, rig_shape(e->kernel, 4, 64), WL_ARG(x)));
        wrong += !finds(b, e);
    }
    assert_int_equal(wrong, 0);
}

static void launches_are_ordered(void **state) {
    bench *b = *state;
    int *x = rig_array(&b->rig, "x", BYTES);
    assert_true(rig_launch(&b->rig, rig_shape("neighbouring_bytes", 4, 64), WL_ARG(x)));
    assert_true(rig_launch(&b->rig, rig_shape("shift_with_a_barrier", 4, 64), WL_ARG(x)));
    assert_true(finds(b, &(expectation){"two launches"}));
}

// The last block is run again with stale slots.
static void a_rerun_leaves_no_trace(void **state) {
    bench *b = *state;
    int *x = rig_array(&b->rig, "x", BYTES);
    assert_true(rig_launch(&b->rig, rig_shape("values_are_their_own_flags", 4, 64), WL_ARG(x)));
    assert_true(finds(b, &(expectation){"slots"}));
    assert_int_equal(x[0] | x[1] | x[2] | x[3], 0);
    assert_int_equal(x[999], 1 + 2 + 3 + 4);
    assert_int_equal(x[1000], 4);
    double loads = 0;
    FOR_FINDINGS(f, &b->findings) {
        if (f->type == FINDING_ACCESS && f->access.space == SPACE_GLOBAL &&
            f->access.kind == ACCESS_LOAD)
            loads += f->access.total.requests;
    }
    assert_int_equal(loads, 1);
}

static int open_values(void **state) {
    bench *b = *state = open_bench("tests/kernels/values.cu");
    rig_array(&b->rig, "in", BYTES);
    rig_array(&b->rig, "out", BYTES);
    rig_array(&b->rig, "kept", BYTES);
    ((machine *)b->rig.device)->regions.items[IN].read_only = true;
    return 0;
}

static void fill(bench *b, int array, int byte, size_t bytes) {
    device *d = b->rig.device;
    assert_true(d->ops->fill(d, b->rig.buffers[array].sides.device, byte, bytes, 0, &b->rig.why));
}

static void begin_solve(bench *b) {
    device *d = b->rig.device;
    fill(b, OUT, 0xff, BYTES);
    fill(b, KEPT, 0, BYTES);
    d->ops->declare(d, &b->rig.buffers[OUT], CONTENTS_UNDEFINED);
    d->ops->declare(d, &b->rig.buffers[KEPT], CONTENTS_KEPT);
}

static void launch(bench *b, const char *kernel) {
    const buffer *arrays = b->rig.buffers;
    if (!rig_launch(&b->rig, rig_shape(kernel, 4, 40), WL_ARG(arrays[IN].sides.device),
                    WL_ARG(arrays[OUT].sides.device), WL_ARG(arrays[KEPT].sides.device)))
        fail_msg("%s: %s", kernel, b->rig.why.text);
}

static void undefined_values_are_found_where_they_are_used(void **state) {
    bench *b = *state;
    int wrong = 0;
    assert_true(b->count > 25);
    for (const expectation *e = b->expected; e < b->expected + b->count; e++) {
        begin_solve(b);
        launch(b, e->kernel);
        wrong += !finds(b, e);
    }
    assert_int_equal(wrong, 0);
}

static void a_block_with_new_absent_lanes_is_always_tried(void **state) {
    bench *b = *state;
    const expectation *e = b->expected;
    while (!text_equal(e->kernel, "only_in_one_of_many"))
        e++;
    void *out = b->rig.buffers[OUT].sides.device;
    assert_true(
        rig_launch(&b->rig, rig_shape(e->kernel, 100, 40), WL_ARG(out), WL_ARG(out), WL_ARG(out)));
    assert_true(finds(b, e));
}

static void the_host_and_earlier_launches_define_values(void **state) {
    bench *b = *state;
    begin_solve(b);
    fill(b, KEPT, 0, 160 * sizeof(int));
    launch(b, "adds_to_scratch");
    launch(b, "reads_what_it_wrote");
    launch(b, "adds_to_its_output");
    assert_true(finds(b, &(expectation){"cleared before"}));
    begin_solve(b);
    launch(b, "adds_to_scratch");
    fill(b, KEPT, 0, BYTES);
    assert_true(finds(b, &(expectation){"cleared after"}));
}

static void a_bad_mask_or_width_stops_an_untraced_kernel(void **state) {
    (void)state;
    rig r = {emulator_open()};
    assert_true(rig_compile(&r,
                            "__global__ void f(int mask, int width) {"
                            "    __shfl_sync(mask, 1, 0, width); }",
                            "f"));
    assert_true(rig_launch(&r, rig_shape("f", 1, 2), WL_ARG(3), WL_ARG(2)));
    assert_false(rig_launch(&r, rig_shape("f", 1, 2), WL_ARG(1), WL_ARG(2)));
    assert_non_null(strstr(r.why.text, "thread 1 of block 0 passes the mask 0x00000001"));
    assert_false(rig_launch(&r, rig_shape("f", 1, 2), WL_ARG(3), WL_ARG(0)));
    assert_non_null(strstr(r.why.text, "the width 0,"));
    rig_close(&r);
}

static void a_thread_that_polls_by_atomics_lets_others_run(void **state) {
    (void)state;
    rig r = {emulator_open()};
    int *x = rig_array(&r, "x", BYTES);
    assert_true(rig_compile_file(&r, "tests/kernels/races.cu", "waits_for_a_later_warp"));
    assert_true(rig_launch(&r, rig_shape("waits_for_a_later_warp", 1, 64), WL_ARG(x)));
    assert_int_equal(x[64], 5);
    rig_close(&r);
}

static int open_tensor(void **state) {
    *state = open_bench("tests/kernels/tensor.cu");
    return 0;
}

static void bad_calls_of_tensor_cores_are_found(void **state) {
    bench *b = *state;
    float *x = rig_array(&b->rig, "x", BYTES);
    int wrong = 0;
    for (size_t i = b->count; i-- > 0;) {
        const expectation *e = &b->expected[i];
        memset(x, 0, BYTES);
        assert_true(rig_launch(&b->rig, rig_shape(e->kernel, 1, 64), WL_ARG(x)));
        wrong += !finds(b, e);
    }
    assert_int_equal(wrong, 0);
    // Of the first kernel: each warp reads four tiles whose 8 rows lie in 4 places of the banks.
    request_cost load = {0}, store = {0};
    FOR_FINDINGS(f, &b->findings) {
        if (f->type == FINDING_ACCESS &&
            f->line == rig_line_of("tests/kernels/tensor.cu", "// rows"))
            load = f->access.total;
        if (f->type == FINDING_ACCESS &&
            f->line == rig_line_of("tests/kernels/tensor.cu", "// whole"))
            store = f->access.total;
    }
    assert_true(load.requests == 2 && load.bank_conflicts == 2 * 4);
    assert_true(store.requests == 2 * 4 && store.sectors == 2 * 32);
}

int main(void) {
#define TEST(name, open) cmocka_unit_test_setup_teardown(name, open, close_bench)
    const struct CMUnitTest tests[] = {
        TEST(races_are_found_and_right_kernels_are_clean, open_races),
        TEST(launches_are_ordered, open_races),
        TEST(a_rerun_leaves_no_trace, open_races),
        TEST(undefined_values_are_found_where_they_are_used, open_values),
        TEST(a_block_with_new_absent_lanes_is_always_tried, open_values),
        TEST(the_host_and_earlier_launches_define_values, open_values),
        TEST(bad_calls_of_tensor_cores_are_found, open_tensor),
        cmocka_unit_test(a_bad_mask_or_width_stops_an_untraced_kernel),
        cmocka_unit_test(a_thread_that_polls_by_atomics_lets_others_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
