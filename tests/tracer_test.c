// The tracer: counts that can be worked out on paper, faults at their lines, and sampling.
#include "lab/emulator/emulator.h"
#include "tests/support/rig.h"
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define FAULTS "tests/kernels/faults.cu"

static const struct {
    const char *kernel, *kind, *detail;
} faults[] = {
    {"before_start", "out-of-bounds", "writes element -1 of x, which has 1024"},
    {"null_pointer", "out-of-bounds", "far from every array"},
    {"last_block_only", "out-of-bounds", "element 1024 of x"},
    {"into_the_next_array", "out-of-bounds", "element 1024 of first"},
    {"past_dynamic", "out-of-bounds", "element 32 of dynamic shared memory, which has 32"},
    {"past_variable", "out-of-bounds", "updates element 1000 of counters, which has 8"},
    {"odd_shared", "misaligned", "writes 8 bytes at byte 12 of values"},
    {"in_a_helper", "out-of-bounds", "reads element 1024 of x"},
    {"right_by_luck", "race", "reads element 16 of values, which thread 16 writes"},
    {"overwritten_early", "race", "writes element 0 of values, which thread 32 reads"},
    {"two_writers", "race", "writes winner, which thread 30 writes"},
    {"shuffle_is_no_fence", "race", "reads"},
    {"other_warp", "race", "reads"},
    {"other_half", "race", "reads"},
    {"no_atomic", "race", "reads element 0 of x, which thread 31 writes"},
    {"one_for_each_block", "race", "which block 0 writes on line"},
    {"left_over", "uninitialised", "reads element 0 of values, which nothing has written"},
    {"returns_and_races", "race", "reads element 32 of values, which thread 32 writes"},
    {"returns_and_parts", "barrier", "only 8 of 64 threads; thread 8 waits on line"},
    {"uneven_rounds", "barrier", "only 36 of 64 threads; thread 36 waits on line"},
    {"mask_too_wide", "barrier", "thread 16 is in this warp operation's mask"},
};

typedef struct {
    rig rig;
    finding_list findings;
    int *x;
} bench;

static int open_bench(void **state) {
    static bench b;
    b = (bench){{tracer_open(false)}};
    b.x = rig_array(&b.rig, "x", 4096);
    text_list names = {0};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        text_list_add(&names, faults[i].kernel);
    text_list_add(&names, "ordered innocent fill_indices use_indices endless nested_loops");
    text_list_add(&names, "races_of_two_kinds");
    char *kernels = text_list_join(&names, " ");
    bool compiled = rig_compile_file(&b.rig, FAULTS, kernels);
    free(kernels);
    text_list_free(&names);
    *state = &b;
    return !compiled;
}

static int close_bench(void **state) {
    bench *b = *state;
    findings_free(&b->findings);
    rig_close(&b->rig);
    return 0;
}

// Returns the summary.
static const trace_summary *collect(bench *b) {
    findings_free(&b->findings);
    tracer_findings(b->rig.device, &b->findings);
    return &b->findings.items[0].summary;
}

static const trace_summary *trace(bench *b, const char *kernel, int64_t blocks) {
    memset(b->x, 0, 4096);
    assert_true(rig_launch(&b->rig, ((wl_shape){kernel, {blocks}, {64}, 256}), WL_ARG(b->x)));
    return collect(b);
}

static size_t count_faults(const bench *b) {
    size_t count = 0;
    for (size_t i = 0; i < b->findings.count; i++)
        count += is_fault(&b->findings.items[i]);
    return count;
}

// The first access of a space and kind, on `line` unless that is 0.
static const access_finding *access_at(const bench *b, int line, const char *space,
                                       const char *access) {
    FOR_FINDINGS(f, &b->findings) {
        if (f->type == FINDING_ACCESS && text_equal(space_names[f->access.space], space) &&
            text_equal(access_names[f->access.kind], access) && (!line || f->line == line))
            return &f->access;
    }
    fail_msg("no %s %s on line %d", space, access, line);
    return NULL;
}

static void each_fault_is_found_once_at_its_line(void **state) {
    bench *b = *state;
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        trace(b, faults[i].kernel, 3);
        const finding *f = findings_first_fault(&b->findings);
        assert_non_null(f);
        char *marker = text_format("// %s\n", faults[i].kernel);
        int line = rig_line_of(FAULTS, marker);
        free(marker);
        if (count_faults(b) != 1 || f->line != line || !text_equal(f->kernel, faults[i].kernel) ||
            !text_equal(fault_names[f->fault.kind], faults[i].kind) ||
            !strstr(f->fault.detail, faults[i].detail))
            fail_msg("%zu faults; %s", count_faults(b), fault_message(faults[i].kernel, f));
    }
    trace(b, "ordered", 3);
    assert_int_equal(count_faults(b), 0);
    trace(b, "innocent", 3);
    assert_int_equal(count_faults(b), 0);
}

static void a_race_between_warps_comes_first(void **state) {
    bench *b = *state;
    trace(b, "races_of_two_kinds", 1);
    const finding *first = findings_first_fault(&b->findings);
    assert_int_equal(count_faults(b), 2);
    assert_int_equal(first->line, rig_line_of(FAULTS, "// between warps"));
    assert_null(strstr(first->fault.detail, "__syncwarp"));
    assert_int_equal(first[1].line, rig_line_of(FAULTS, "// within a warp"));
    assert_non_null(strstr(first[1].fault.detail, "__syncwarp"));
}

static void a_sample_has_the_last_block(void **state) {
    bench *b = *state;
    const trace_summary *summary = trace(b, "last_block_only", INT32_MAX);
    assert_non_null(strstr(summary->note, "of 2147483647 blocks"));
    assert_string_equal(b->findings.items[1].fault.block, "2147483646");
    assert_string_equal(b->findings.items[1].fault.thread, "63");
}

static void skipped_blocks_are_counted_and_cause_no_fault(void **state) {
    bench *b = *state;
    int *indices = rig_array(&b->rig, "indices", 4 << 20);
    assert_true(
        rig_launch(&b->rig, rig_shape("fill_indices", 16384, 64), WL_ARG(b->x), WL_ARG(indices)));
    assert_true(
        rig_launch(&b->rig, rig_shape("use_indices", 1, 64), WL_ARG(b->x), WL_ARG(indices)));
    assert_true(collect(b)->traced_blocks < 1000);
    assert_int_equal(count_faults(b), 0);
    assert_int_equal(lround(access_at(b, 0, "global", "load")->total.requests), 32768000);
}

static void skipped_launches_are_counted(void **state) {
    bench *b = *state;
    for (int i = 0; i < 10000; i++)
        assert_true(rig_launch(&b->rig, rig_shape("innocent", 4, 64), WL_ARG(b->x)));
    const trace_summary *summary = collect(b);
    assert_int_equal(summary->launches, 10000);
    assert_true(summary->traced_launches < 5000);
    assert_int_equal(lround(access_at(b, 0, "global", "store")->total.sectors), 320000);
}

static void an_endless_block_is_cut_short(void **state) {
    bench *b = *state;
    assert_non_null(strstr(trace(b, "endless", 2)->note, "too long to finish"));
    assert_float_equal(active_lanes_pct(&access_at(b, 0, "global", "load")->total), 100, 0.05);
}

static void assert_requests(const bench *b, const char *marker, const char *access, int requests,
                            double lanes_pct) {
    const access_finding *f = access_at(b, rig_line_of(FAULTS, marker), "global", access);
    assert_int_equal(f->total.requests, requests);
    assert_float_equal(active_lanes_pct(&f->total), lanes_pct, 0.005);
}

// In each round, half of the lanes go through the inner loop: 16, 12, 8 and then 4 of them.
static void lanes_meet_again_after_every_branch_and_loop(void **state) {
    bench *b = *state;
    trace(b, "nested_loops", 1);
    assert_requests(b, "// inner", "load", 2 * 300 * 4, 31.25);
    assert_requests(b, "// outer", "load", 2 * 300, 50);
    assert_requests(b, "// after", "store", 2, 100);
}

// For each warp, in its first access of the kind. `cost` is sectors, or else bank conflicts.
typedef struct {
    const char *kernel, *access;
    double requests, cost, ideal_sectors;
} paper_count;

static void assert_counts(bench *b, const char *space, const paper_count *counts, size_t count) {
    enum { BLOCKS = 4, THREADS = 256, WARPS = BLOCKS * THREADS / 32 };
    float *x = rig_array(&b->rig, "x", 1 << 17), *y = rig_array(&b->rig, "y", 1 << 17);
    text_list names = {0};
    for (size_t i = 0; i < count; i++)
        text_list_add(&names, counts[i].kernel);
    char *kernels = text_list_join(&names, " ");
    char *path = text_format("examples/patterns/%s.cu", space);
    assert_true(rig_compile_file(&b->rig, path, kernels));
    bool global = text_equal(space, "global");
    for (const paper_count *c = counts; c < counts + count; c++) {
        assert_true(
            rig_launch(&b->rig, rig_shape(c->kernel, BLOCKS, THREADS), WL_ARG(x), WL_ARG(y)));
        assert_string_equal(collect(b)->note, "");
        const access_finding *f = access_at(b, 0, space, c->access);
        double cost = global ? f->total.sectors : f->total.bank_conflicts;
        if (f->total.requests != WARPS * c->requests || cost != WARPS * c->cost ||
            (global && f->total.ideal_sectors != WARPS * c->ideal_sectors))
            fail_msg("%s has %g requests that cost %g", c->kernel, f->total.requests, cost);
    }
    text_list_free(&names);
    free(kernels);
    free(path);
}

static void sectors_are_those_on_paper(void **state) {
    static const paper_count counts[] = {
        {"coalesced", "load", 1, 4, 4},      {"stride_2", "load", 1, 8, 4},
        {"stride_32", "load", 1, 32, 4},     {"reversed", "load", 1, 4, 4},
        {"broadcast", "load", 1, 1, 1},      {"vector", "load", 1, 16, 16},
        {"fields", "load", 1, 8, 8},         {"structures", "load", 3, 36, 12},
        {"uneven_loop", "load", 32, 80, 80}, {"divergent", "load", 8, 32, 8},
        {"two_paths", "store", 1, 4, 4},     {"scattered", "store", 1, 32, 4},
        {"misaligned", "load", 1, 5, 4},
    };
    assert_counts(*state, "global", counts, COUNT_OF(counts));
    const access_finding *last = access_at(*state, 0, "global", "load");
    assert_int_equal(last->width, 4);
    for (int lane = 0; lane < WARP_LANES; lane++)
        assert_int_equal(last->offsets[lane], 4 + 4 * lane);
}

static void bank_conflicts_are_those_on_paper(void **state) {
    static const paper_count counts[] = {
        {"banks_1", "load", 1, 0},   {"banks_2", "load", 1, 1},   {"column", "store", 1, 31},
        {"padded", "load", 1, 0},    {"doubles_1", "load", 1, 0}, {"doubles_2", "store", 1, 2},
        {"quads_2", "load", 1, 4},   {"pairs", "load", 1, 0},     {"interleaved", "load", 3, 8.75},
        {"multicast", "load", 1, 3},
    };
    assert_counts(*state, "shared", counts, COUNT_OF(counts));
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_bench, close_bench)
    const struct CMUnitTest tests[] = {
        TEST(each_fault_is_found_once_at_its_line),
        TEST(a_race_between_warps_comes_first),
        TEST(a_sample_has_the_last_block),
        TEST(skipped_blocks_are_counted_and_cause_no_fault),
        TEST(skipped_launches_are_counted),
        TEST(an_endless_block_is_cut_short),
        TEST(lanes_meet_again_after_every_branch_and_loop),
        TEST(sectors_are_those_on_paper),
        TEST(bank_conflicts_are_those_on_paper),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
