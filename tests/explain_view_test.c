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
    explanation *x = explanation_new(KERNEL, &findings, &row);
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

static void the_selection_is_in_sight_at_every_size(void **state) {
    (void)state;
    finding_list none = {0};
    explanation *x = example(true), *empty = explanation_new("", &none, NULL);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_pane_starts_on_the_worst_access),
        cmocka_unit_test(a_large_pane_draws_the_sectors_and_banks),
        cmocka_unit_test(a_fault_comes_first),
        cmocka_unit_test(the_selection_is_in_sight_at_every_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
