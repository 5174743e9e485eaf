#include "tests/support/lab.h"

#include "kernels/experiments.h"
#include <stdlib.h>
#include <string.h>

static lab current; // cmocka's group set-up takes no argument

const record *lab_run(lab *l, job_kind kind, const char *format, ...) {
    char request[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(request, sizeof request, format, values);
    va_end(values);
    record_free(&l->row);
    engine_run(l->engine, &(job){.kind = kind, .request = request}, NULL, &l->row);
    return &l->row;
}

void assert_row(const record *row, const char *status, const char *words) {
    if (!record_is(row, "status", status) || !strstr(record_get(row, "message"), words))
        fail_msg("%s\nis %s (%s), not %s (%s)", record_get(row, "request"),
                 record_get(row, "status"), record_get(row, "message"), status, words);
}

static int share_lab(void **state) {
    *state = &current;
    return 0;
}

int lab_run_tests(const struct CMUnitTest *tests, size_t count,
                  const wl_experiment *const *experiments) {
    const char *only = getenv("WARPLAB_TEST_DEVICE"), *const devices[] = {"cpu", "cuda"};
    failure why = {0};
    int failed = !registry_open(
        &current.registry, experiments ? experiments : built_in_experiments(), NULL, NULL, &why);
    for (size_t i = 0; why.status == WL_OK && i < COUNT_OF(devices); i++) {
        if (only && !text_equal(only, devices[i]))
            continue;
        current.engine = engine_open(&current.registry, devices[i], &why);
        current.emulated = i == 0;
        if (current.engine)
            failed += _cmocka_run_group_tests(devices[i], tests, count, share_lab, NULL);
        failed += only && !current.engine;
        engine_close(current.engine);
    }
    if (why.status != WL_OK)
        printf("not run on a GPU: %s\n", why.text);
    record_free(&current.row);
    registry_close(&current.registry);
    return failed != 0;
}
