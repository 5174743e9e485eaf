#include "tests/support/rows.h"

#include "kernels/experiments.h"
#include "lab/model/columns.h"
#include "lab/model/settings.h"
#include "lab/registry/registry.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

const catalogue *built_in_catalogue(void) {
    static registry r;
    if (r.catalogue.count == 0)
        assert_true(registry_open(&r, built_in_experiments(), NULL, NULL, NULL));
    return &r.catalogue;
}

static void set_all(record *row, const char *words) {
    record fields = {0};
    assert_true(request_parse(words, &fields, NULL));
    for (field f = {0}; record_next(&fields, &f);)
        record_set(row, f.name, f.value);
    record_free(&fields);
}

record made_row(const char *settings, const char *fields) {
    record given = {0}, row = {0};
    set_all(&given, settings);
    const experiment_info *e =
        catalogue_experiment(built_in_catalogue(), record_get(&given, "experiment"), NULL);
    assert_non_null(e);
    record_set(&row, "experiment", e->name);
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++) {
        const char *value = settings_value(e, &given, p);
        record_set(&row, p->name, text_equal(value, "auto") ? "" : value);
    }
    for (size_t i = 0; i < result_column_count; i++)
        record_set(&row, result_columns[i].name, "");
    char *request = request_format(e, &given);
    record_set(&row, "request", request);
    set_all(&row, "status=ok time_us=10 noise_pct=0.5 error=5.3e-08 tolerance=1e-05 backend=cuda "
                  "device='NVIDIA H100 80GB HBM3' timestamp=2026-01-02T03:04:05Z format=1");
    set_all(&row, fields);
    free(request);
    record_free(&given);
    return row;
}

void add_made_row(record_list *rows, const char *settings, const char *fields) {
    record row = made_row(settings, fields);
    record_list_take(rows, &row);
}

void add_timed_row(record_list *rows, double time_us, const char *settings, ...) {
    char words[256];
    va_list arguments;
    va_start(arguments, settings);
    vsnprintf(words, sizeof words, settings, arguments);
    va_end(arguments);
    add_made_row(rows, words, "");
    record_setf(&rows->items[rows->count - 1], "time_us", "%g", time_us);
}

record estimated_row(double estimated_us, const char *settings, const char *fields) {
    record row = made_row(settings, "backend=emulated device=emulator time_us=777000 noise_pct=77 "
                                    "estimated_for=H100 limit_memory_us=1.5 limit_l2_us=0.75 "
                                    "limit_shared_us=0 limit_arithmetic_us=0.3 limit_latency_us=3 "
                                    "limit_launch_us=1.2 limited_by=latency");
    record_setf(&row, "estimated_us", "%g", estimated_us);
    set_all(&row, fields);
    return row;
}

void add_estimated_row(record_list *rows, double estimated_us, const char *settings,
                       const char *fields) {
    record row = estimated_row(estimated_us, settings, fields);
    record_list_take(rows, &row);
}

void check_has(const char *text, const char *part, bool wanted, const char *file, int line) {
    if ((strstr(text, part) != NULL) == wanted)
        return;
    print_error("'%s' is %s:\n%s\n", part, wanted ? "missing from" : "in", text);
    _fail(file, line);
}
