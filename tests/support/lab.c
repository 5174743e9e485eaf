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

bool has_gpu(void) {
    return text_equal(getenv("WARPLAB_TEST_DEVICE") ?: "", "cuda") ||
           system("\"${WARPLAB_ROOT:-.}/tests/support/has-gpu\"") == 0;
}

int lab_run_tests(const struct CMUnitTest *tests, size_t count,
                  const wl_experiment *const *experiments) {
    const char *only = getenv("WARPLAB_TEST_DEVICE"), *const devices[] = {"cpu", "cuda"};
    if (only && !text_equal(only, "cpu") && !text_equal(only, "cuda")) {
        printf("WARPLAB_TEST_DEVICE is '%s', not cpu or cuda\n", only);
        return 1;
    }
    failure why = {0};
    int failed = 0;
    registry_open(&current.registry, experiments ? experiments : built_in_experiments(), NULL, NULL,
                  &why);
    for (size_t i = 0; why.status == WL_OK && i < COUNT_OF(devices); i++) {
        current.emulated = i == 0;
        if ((only && !text_equal(only, devices[i])) || (!current.emulated && !has_gpu())) {
            printf("[  SKIPPED ] %zu test(s) on %s\n", count, devices[i]);
            continue;
        }
        current.engine = engine_open(&current.registry, devices[i], &why);
        if (current.engine)
            failed += _cmocka_run_group_tests(devices[i], tests, count, share_lab, NULL);
        engine_close(current.engine);
    }
    if (why.status != WL_OK)
        printf("the tests could not start: %s\n", why.text);
    record_free(&current.row);
    registry_close(&current.registry);
    return failed != 0 || why.status != WL_OK;
}
