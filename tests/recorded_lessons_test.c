// The built-in lessons, and the recorded results that they play from where there is no GPU.
// After changing a lesson's runs, add them to scripts/record and run it.
#include "tests/support/lab.h"

#include "export/recorded.h"
#include "kernels/experiments.h"
#include "lab/base/embedded.h"
#include "lab/model/settings.h"
#include "lab/series/sweep.h"
#include "tui/model/lesson.h"
#include <stdlib.h>
#include <string.h>

typedef struct {
    registry registry;
    record_list recorded;
    int problems;
} course;

static void complain(course *c, const lesson_step *step, const char *what, const char *detail) {
    print_error("\"%s\": %s %s\n", step->title, what, detail);
    c->problems++;
}

static void check_requests(course *c, const lesson_step *step, const text_list *requests) {
    for (size_t i = 0; i < requests->count; i++) {
        const char *request = requests->items[i];
        if (strstr(request, "=managed") || strstr(request, "=prefetched"))
            continue;
        const record *row = recorded_find_request(&c->recorded, request, &c->registry.catalogue);
        if (!row)
            complain(c, step, "nothing is recorded for", request);
        else if (text_equal(step->view, "timeline") && !record_has(row, "timeline"))
            complain(c, step, "no timeline is recorded for", request);
    }
}

static void check_line(course *c, const lesson_step *step, const experiment_info *e) {
    const char *line = record_get(&step->options, "line");
    if (!*line)
        return;
    const variant_info *v = catalogue_variant(e, record_get(&step->settings, "variant"), NULL);
    assert_non_null(v);
    failure why = {0};
    char *source = source_text(v, v->source, &why);
    assert_non_null(source);
    if (!strstr(source, line))
        complain(c, step, "no line of the kernel has", line);
    free(source);
}

static void check_step(course *c, const lesson_step *step) {
    failure why = {0};
    const experiment_info *e = catalogue_experiment(&c->registry.catalogue, step->experiment, &why);
    record given = {0}, gpu = {0};
    record_set(&gpu, "backend", "cuda");
    record_set(&gpu, "cublas", "yes");
    sweep runs = {0};
    text_list requests = {0};
    if (!settings_read(e, &step->settings, &given, &why) ||
        !sweep_parse(&runs, e, &given, &step->sweep, &gpu, &why) ||
        !sweep_requests(&runs, &requests, &why))
        complain(c, step, "cannot be run:", why.text);
    check_requests(c, step, &requests);
    check_line(c, step, e);
    text_list_free(&requests);
    sweep_free(&runs);
    record_free(&given);
    record_free(&gpu);
}

static void every_step_plays_without_a_gpu(void **state) {
    course *c = *state;
    const catalogue *all = &c->registry.catalogue;
    size_t steps = 0;
    for (const experiment_info *e = all->experiments; e < all->experiments + all->count; e++) {
        char *path = text_format("kernels/%s/%s.lesson", e->name, e->name);
        assert_non_null(embedded_text(path));
        lesson l = {0};
        failure why = {0};
        if (!lesson_parse(path, embedded_text(path), &l, &why) || !lesson_check(&l, all, &why))
            fail_msg("%s", why.text);
        for (size_t i = 0; i < l.count; i++)
            check_step(c, &l.steps[i]);
        steps += l.count;
        lesson_free(&l);
        free(path);
    }
    assert_true(steps > 0);
    assert_int_equal(c->problems, 0);
}

static void every_recorded_row_is_a_good_run_on_a_card(void **state) {
    const course *c = *state;
    assert_true(c->recorded.count > 0);
    for (size_t i = 0; i < c->recorded.count; i++) {
        assert_row(&c->recorded.items[i], "ok", "");
        assert_string_equal(record_get(&c->recorded.items[i], "backend"), "cuda");
    }
}

static void the_defaults_of_both_devices_are_recorded(void **state) {
    const course *c = *state;
    static const char *const requests[] = {"romberg",
                                           "gemv",
                                           "zdot",
                                           "jacobi iterations=10000",
                                           "jacobi iterations=20",
                                           "frames frames=180",
                                           "frames frames=8",
                                           "sparse iterations=1000",
                                           "sparse iterations=5"};
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        if (!recorded_find_request(&c->recorded, requests[i], &c->registry.catalogue))
            fail_msg("nothing is recorded for %s", requests[i]);
}

static int open_course(void **state) {
    course *c = *state = allocate(1, sizeof *c);
    failure why = {0};
    return !registry_open(&c->registry, built_in_experiments(), NULL, NULL, &why) ||
           !recorded_load(NULL, &c->recorded, &why);
}

static int close_course(void **state) {
    course *c = *state;
    record_list_free(&c->recorded);
    registry_close(&c->registry);
    free(c);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_step_plays_without_a_gpu),
        cmocka_unit_test(every_recorded_row_is_a_good_run_on_a_card),
        cmocka_unit_test(the_defaults_of_both_devices_are_recorded),
    };
    return cmocka_run_group_tests(tests, open_course, close_course);
}
