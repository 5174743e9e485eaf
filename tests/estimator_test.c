// The estimator on kernels whose costs can be worked out on paper.
#include "lab/emulator/emulator.h"
#include "lab/estimate/estimator.h"
#include "tests/support/rig.h"
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define COSTS "tests/kernels/costs.cu"

static card_model card;
static finding_list findings;

typedef struct {
    solve_estimate solve;
    double us, limit_us[LIMIT_CPU];
} estimate;

static estimate estimate_of(const char *kernel, int64_t blocks, int64_t threads, int n) {
    rig r = {estimator_open(&card)};
    buffer *array = &r.buffers[r.buffer_count++];
    *array = (buffer){.mode = MEMORY_SCRATCH, .bytes = 1 << 17, .name = "x"};
    assert_true(r.device->ops->allocate(r.device, array, &r.why));
    float *x = array->sides.device;
    assert_true(rig_compile_file(&r, COSTS,
                                 "unrolled in_registers half_idle long_loop long_phases "
                                 "independent dependent one_address constant_by_lane"));
    estimator_start(r.device, false);
    assert_true(rig_launch(&r, rig_shape(kernel, blocks, threads), WL_ARG(x), WL_ARG(n)));
    findings_free(&findings);
    estimate e = {estimator_finish(r.device, &findings)};
    e.us = e.solve.clocks->graph_us;
    for (limit_kind limit = 0; limit < LIMIT_CPU; limit++)
        e.limit_us[limit] = e.solve.clocks->limit_us[limit];
    rig_close(&r);
    assert_null(e.solve.obstacle);
    return e;
}

static void assert_near(double value, double expected, double share) {
    if (!(fabs(value - expected) <= share * expected))
        fail_msg("%g is not within %g%% of %g", value, 100 * share, expected);
}

static void unrolled_loops_cost_only_their_arithmetic(void **state) {
    (void)state;
    assert_in_range(estimate_of("unrolled", 1, 32, 0).solve.instructions, 64, 64 + 12);
    assert_in_range(estimate_of("in_registers", 1, 32, 0).solve.instructions, 72, 72 + 14);
    assert_near(estimate_of("unrolled", 1 << 20, 64, 0).solve.instructions, (1 << 21) * 72.0, 0.1);
}

static void a_line_has_its_share_and_its_idle_lanes(void **state) {
    (void)state;
    estimate_of("half_idle", 4096, 256, 0);
    cost_finding line = {0};
    double all_pct = 0;
    FOR_FINDINGS(f, &findings) {
        all_pct += f->type == FINDING_COST ? f->cost.share_pct : 0;
        if (f->type == FINDING_COST && f->line == rig_line_of(COSTS, "// half"))
            line = f->cost;
    }
    assert_near(all_pct, 100, 1e-6);
    assert_near(line.active_lanes_pct, 50, 0.02);
    assert_true(line.share_pct > 50);
}

static void a_block_that_is_too_long_is_scaled_to_its_end(void **state) {
    (void)state;
    for (const char *const *kernel = (const char *[]){"long_loop", "long_phases", NULL}; *kernel;
         kernel++) {
        estimate whole = estimate_of(*kernel, 1, 256, 1024),
                 cut = estimate_of(*kernel, 1, 256, 1 << 30);
        assert_false(cut.solve.unsure);
        assert_near(cut.solve.instructions, 0x1p20 * whole.solve.instructions, 0.15);
        assert_near(cut.limit_us[LIMIT_SHARED], 0x1p20 * whole.limit_us[LIMIT_SHARED], 0.15);
    }
}

static void loads_overlap_unless_one_needs_another(void **state) {
    (void)state;
    double trip_us = card.l2_cycles / card.clock_ghz / 1e3;
    estimate together = estimate_of("independent", 1, 32, 0),
             in_turn = estimate_of("dependent", 1, 32, 0);
    assert_near(together.limit_us[LIMIT_LATENCY], 1.7 * trip_us, 0.4);
    assert_near(in_turn.limit_us[LIMIT_LATENCY], 20 * trip_us, 0.25);
    assert_false(together.solve.follows_data);
    assert_true(in_turn.solve.follows_data);
}

static void atomics_constants_and_blocks_queue(void **state) {
    (void)state;
    assert_near(estimate_of("one_address", 4096, 256, 0).us,
                (1 << 20) * card.atomic_ns[ATOMIC_FLOAT] / 1e3, 0.02);
    assert_true(estimate_of("constant_by_lane", 4096, 256, 32).limit_us[LIMIT_SHARED] >
                20 * estimate_of("constant_by_lane", 4096, 256, 1).limit_us[LIMIT_SHARED]);
    assert_near(estimate_of("unrolled", 1 << 18, 32, 0).us, (1 << 18) * card.block_ns / 1e3, 0.02);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unrolled_loops_cost_only_their_arithmetic),
        cmocka_unit_test(a_line_has_its_share_and_its_idle_lanes),
        cmocka_unit_test(a_block_that_is_too_long_is_scaled_to_its_end),
        cmocka_unit_test(loads_overlap_unless_one_needs_another),
        cmocka_unit_test(atomics_constants_and_blocks_queue),
    };
    int failed = card_load(&card, USUAL_CARD, NULL) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    findings_free(&findings);
    return failed;
}
