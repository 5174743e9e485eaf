// The Explain view, drawn from findings whose right picture is known.
#include "lab/model/settings.h"
#include "views/explain.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char KERNEL[] = "// The opening comment.\n"
                             "__global__ void turn(const float *a, float *b) {\n"
                             "    __shared__ float square[32][32];\n"
                             "    square[y][x] = a[y * 32 + x];\n"
                             "    __syncthreads();\n"
                             "    b[x * 32 + y] = square[x][y];\n"
                             "}\n";

static void add(finding_list *findings, int line, access_finding access, int stride, int active) {
    access.width = 4;
    access.total.lanes = access.total.requests * active;
    for (int lane = 0; lane < WARP_LANES; lane++)
        access.offsets[lane] = lane < active ? lane * stride : IDLE_LANE;
    findings_add(findings, (finding){FINDING_ACCESS, line, .access = access});
}

static explanation *example(bool fault) {
    finding_list findings = {0};
    findings_add(&findings, (finding){FINDING_SUMMARY, .summary.note = "Traced 2 of 90 blocks."});
    add(&findings, 6, (access_finding){SPACE_GLOBAL, ACCESS_STORE, {100, 0, 3200, 400}}, 128, 32);
    add(&findings, 6, (access_finding){SPACE_SHARED, ACCESS_LOAD, {100, .bank_conflicts = 100}}, 8,
        32);
    add(&findings, 4, (access_finding){SPACE_GLOBAL, ACCESS_LOAD, {100, 0, 300, 300}}, 4, 24);
    add(&findings, 4, (access_finding){SPACE_SHARED, ACCESS_STORE, {100}}, 4, 32);
    if (fault)
        findings_add(
            &findings,
            (finding){FINDING_FAULT, 5, .fault = {FAULT_BARRIER, false, "7", "33", "not reached"}});
    // The view gets them as they come from the worker.
    for (finding *f = findings.items; f < findings.items + findings.count; f++) {
        record encoded = finding_encode(f);
        *f = finding_decode(&encoded);
        record_free(&encoded);
    }
    record row = {0};
    request_parse("registers=24 spill_bytes=0 shared_bytes=4096 occupancy_pct=50 waves=2.5 "
                  "occupancy_limit=registers idle_sms=0 diagnosis='Stores are not coalesced.'",
                  &row, NULL);
    explanation *x = explanation_of_trace(KERNEL, &findings, NULL, &row);
    record_free(&row);
    findings_free(&findings);
    return x;
}

static void assert_has(explanation *x, int width, int height, const char *const *parts) {
    canvas c = canvas_new(width, height, true);
    explanation_draw(x, &c);
    char *text = canvas_string(&c);
    for (; *parts; parts++)
        if (!strstr(text, *parts))
            fail_msg("no \"%s\" in\n%s", *parts, text);
    free(text);
    canvas_free(&c);
}
#define SHOWS(x, width, height, ...) assert_has(x, width, height, (const char *[]){__VA_ARGS__, 0})

static void a_small_pane_starts_on_the_worst_access(void **state) {
    (void)state;
    explanation *x = example(false);
    assert_int_equal(explanation_line(x), 6);
    SHOWS(x, 50, 8, "store  32/4 sectors 100%", "takes 32 sectors; 4 would do",
          "sector  0123456789ABCDEFGHIJKLMNOPQRSTUV", "no faults in a sample", "24 registers");
    explanation_move(x, -1);
    SHOWS(x, 50, 8, "1 conflict 100% 6 b[x * 32", "bank    02468ACEGIKMOQSU02468ACEGIKMOQSU");
    explanation_move(x, LONG_MIN);
    SHOWS(x, 50, 8, "3/3 sectors  75% 4 square", "sector  000000001111111122222222........");
    explanation_free(x);
}

static void a_large_pane_draws_the_sectors_and_banks(void **state) {
    (void)state;
    explanation *x = example(false);
    SHOWS(x, 78, 20, "5   __syncthreads();", "\nb[x * 32 + y] = square[x][y];\n", "16 17 18 19",
          "█······· █·······", "Stores are not coalesced.", "limited by", "4 KiB",
          "Traced 2 of 90 blocks.");
    explanation_move(x, -1);
    SHOWS(x, 78, 20, "words  in banks  0-15  2  .  2  .");
    explanation_select(x, 1);
    SHOWS(x, 78, 20, "████████ ████████ ████████\n");
    explanation_free(x);
}

static void a_fault_comes_first(void **state) {
    (void)state;
    explanation *x = example(true);
    assert_int_equal(explanation_line(x), 5);
    SHOWS(x, 50, 8, "5 __syncthreads();", "1 fault", "barrier in block 7, thread 33: not reached");
    SHOWS(x, 78, 20, "↑ barrier: not reached");
    explanation_click(x, 1);
    assert_int_equal(explanation_line(x), 4);
    explanation_free(x);
}

static explanation *estimated(finding_list *findings, const char *measured) {
    record trace = {0}, row = {0};
    request_parse(
        "status=ok backend=emulated time_us=777000 format=1 estimated_us=4.24 estimated_for=H100 "
        "limit_memory_us=1.5 limit_l2_us=0.75 limit_shared_us=0 limit_arithmetic_us=0.3 "
        "limit_latency_us=3 limit_launch_us=1.2 sectors=3500 ideal_sectors=700 "
        "bank_conflicts=100 instructions=12345 registers=24 occupancy_pct=50 waves=2.46 "
        "shared_bytes=4096 occupancy_limit=registers idle_sms=0 diagnosis='Latency it is.'",
        &trace, NULL);
    request_parse(measured, &row, NULL);
    explanation *x = explanation_of_trace(KERNEL, findings, &trace, &row);
    record_free(&trace);
    record_free(&row);
    findings_free(findings);
    return x;
}

static void add_cost(finding_list *findings, int line, cost_finding cost) {
    findings_add(findings, (finding){FINDING_COST, line, .cost = cost});
}

static void each_line_has_its_share_and_the_solve_its_totals(void **state) {
    (void)state;
    finding_list findings = {0};
    add(&findings, 4, (access_finding){SPACE_GLOBAL, ACCESS_LOAD, {100, 0, 400, 400}}, 4, 32);
    add_cost(&findings, 4, (cost_finding){55, 400, 100});
    add_cost(&findings, 5, (cost_finding){3, 100, 100});
    add_cost(&findings, 6, (cost_finding){30, 3000, 40}); // two kernels share this line
    add_cost(&findings, 6, (cost_finding){12, 1000, 80});
    explanation *x = estimated(&findings, "");
    assert_int_equal(explanation_line(x), 6);
    SHOWS(x, 78, 13, "≈55% load", "≈42%         idle lanes  50%", "Half of the lanes are idle",
          "of the time, in ≈ 4000",
          "≈ 4.2 µs, estimated for H100; 3500/700 sectors; 100 bank conflicts",
          "latency ████████████");
    SHOWS(x, 110, 40, "≈3%", "≈ 12000 instructions", "≈ 3.0 µs", "Latency it is.", "≈ 24 registers",
          "≈ 2.5 waves");
    explanation_free(x);
    x = estimated(&findings,
                  "status=ok backend=cuda device='NVIDIA H100' time_us=3.9 registers=30");
    SHOWS(x, 110, 40, "3.90 µs on H100; ≈ 4.2 µs, estimated for H100", "\n30 registers");
    explanation_free(x);
}

static void waiting_for_one_address_is_no_bank_conflict(void **state) {
    (void)state;
    finding_list findings = {0};
    add(&findings, 3, (access_finding){SPACE_SHARED, ACCESS_ATOMIC, {10, .repeats = 310}}, 0, 32);
    add(&findings, 4, (access_finding){SPACE_GLOBAL, ACCESS_ATOMIC, {10, 0, 10, 10, 0, 150}}, 0,
        16);
    add(&findings, 5, (access_finding){SPACE_CONSTANT, ACCESS_LOAD, {10, .repeats = 310}}, 4, 32);
    add(&findings, 6, (access_finding){SPACE_CONSTANT, ACCESS_LOAD, {10}}, 0, 32);
    explanation *x = explanation_of_trace(KERNEL, &findings, NULL, NULL);
    SHOWS(x, 78, 20, "32 in a queue",
          "shared atomic has contention: 32 atomics queue on one address");
    explanation_move(x, 1);
    SHOWS(x, 78, 20, "16 in a queue", "16 atomics queue on one address");
    explanation_move(x, 1);
    SHOWS(x, 78, 20, "32 serial reads  100%", "constant load takes 32 serial reads",
          "target of lanes 16-31 16 17 18");
    explanation_move(x, 1);
    SHOWS(x, 78, 20, "broadcast", "one read, which all lanes share");
    explanation_free(x);
    findings_free(&findings);
}

static void a_warning_is_no_fault_and_needs_no_thread(void **state) {
    (void)state;
    finding_list findings = {0};
    findings_add(&findings, (finding){FINDING_FAULT, 5,
                                      .fault = {FAULT_BARRIER, true, "", "", "some left early"}});
    explanation *x = explanation_of_trace(KERNEL, &findings, NULL, NULL);
    SHOWS(x, 78, 20, "↑ warning: barrier: some left early", " no faults, 1 warning ",
          "\nwarning: barrier: some left early");
    explanation_free(x);
    findings_free(&findings);
}

static void the_selection_is_in_sight_at_every_size(void **state) {
    (void)state;
    finding_list none = {0};
    explanation *x = example(true), *empty = explanation_of_trace("", &none, NULL, NULL);
    for (int size = 0; size < 30 * 32; size++) {
        canvas c = canvas_new(size % 30 * 4 + size / 30 % 4, size / 30, size % 2);
        explanation_click(empty, size % 3);
        explanation_move(empty, size % 3 - 1);
        explanation_draw(empty, &c);
        explanation_move(x, (long)(wl_random(1, size) % 7) - 3);
        explanation_click(x, (int)(wl_random(2, size) % 30));
        explanation_draw(x, &c);
        int selected = 0;
        for (int y = 0; c.width > 0 && y < c.height; y++)
            selected += (canvas_at(&c, 0, y)->style & STYLE_REVERSE) != 0;
        assert_int_equal(selected, c.width > 0 && c.height > 0);
        canvas_free(&c);
    }
    explanation_free(x);
    explanation_free(empty);
}

static void the_costs_keep_a_fault_in_sight_and_cut_no_code(void **state) {
    (void)state;
    explanation *x = example(true);
    for (int width = 0; width < 100; width++) {
        for (int height = 0; height < 20; height++) {
            canvas c = canvas_new(width, height, true);
            int scroll = height == 19 ? INT_MAX / 2 : 0;
            explanation_draw_costs(x, &c, &scroll);
            char *text = canvas_string(&c);
            assert_int_equal(scroll, 0);
            if (width >= 30 && height >= 3)
                assert_non_null(strstr(text, "reached"));
            const char *number = text + strspn(text, " ");
            if (width >= 30 && height > 6)
                assert_in_range(*number, '1', '9'); // and not the rest of a line above
            if (width >= 40 && height == 19)
                assert_true(strstr(text, "*b)") && strstr(text, "global store: 32/4"));
            free(text);
            canvas_free(&c);
        }
    }
    explanation_free(x);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_pane_starts_on_the_worst_access),
        cmocka_unit_test(a_large_pane_draws_the_sectors_and_banks),
        cmocka_unit_test(a_fault_comes_first),
        cmocka_unit_test(each_line_has_its_share_and_the_solve_its_totals),
        cmocka_unit_test(waiting_for_one_address_is_no_bank_conflict),
        cmocka_unit_test(a_warning_is_no_fault_and_needs_no_thread),
        cmocka_unit_test(the_costs_keep_a_fault_in_sight_and_cut_no_code),
        cmocka_unit_test(the_selection_is_in_sight_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
