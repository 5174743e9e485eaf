// The worker as its parent sees it: cancelling, the newest job, death, and a long life.
#include "lab/base/files.h"
#include "lab/device/hostcc.h"
#include "lab/worker/client.h"
#include "tests/support/lab.h"
#include <dlfcn.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TINY "gemv variant=tree rows=3 cols=1 threads=2"
#define ENDLESS "romberg panels=500 levels=25"

static int open_client(void **state) {
    failure why = {0};
    client_options options = {.program = getenv("WARPLAB"), .device = *state};
    *state = client_open(&options, &why);
    return !*state || !client_device(*state, &why);
}

// Freed chunks that malloc caches can pin the top of the heap, which then looks like growth.
static int open_client_that_returns_memory(void **state) {
    setenv("GLIBC_TUNABLES",
           "glibc.malloc.tcache_count=0:glibc.malloc.mxfast=0:glibc.malloc.top_pad=0:"
           "glibc.malloc.trim_threshold=0:glibc.malloc.mmap_threshold=16384",
           1);
    int failed = open_client(state);
    unsetenv("GLIBC_TUNABLES");
    return failed;
}

static int close_client(void **state) {
    client_close(*state);
    return 0;
}

// The caller frees the body.
static record await(client *c, event_kind kind) {
    for (event e;; record_free(&e.body)) {
        while (!client_next(c, &e))
            assert_int_not_equal(poll(&(struct pollfd){client_fd(c), POLLIN}, 1, HANG_MS), 0);
        if (e.kind == kind)
            return e.body;
        if (e.kind == EVENT_ROW)
            fail_msg("the job ended early: %s", record_get(&e.body, "message"));
    }
}

static void assert_only_log_is_left(client *c) {
    for (event e; client_next(c, &e); record_free(&e.body))
        assert_int_equal(e.kind, EVENT_LOG);
}

static void expect_row(client *c, const char *status, const char *words) {
    record row = await(c, EVENT_ROW);
    assert_row(&row, status, words);
    assert_only_log_is_left(c);
    record_free(&row);
}

static void await_stage(client *c, const char *stage) {
    for (bool reached = false; !reached;) {
        record progress = await(c, EVENT_PROGRESS);
        reached = record_is(&progress, "stage", stage);
        record_free(&progress);
    }
}

static long read_number(const char *path, int skipped) {
    char *text = read_text_file(path, 4096, NULL), *rest = text;
    assert_non_null(text);
    long number = 0;
    for (int i = 0; i <= skipped; i++)
        number = strtol(rest, &rest, 10);
    free(text);
    return number;
}

static pid_t worker_process(void) { return (pid_t)read_number("/proc/thread-self/children", 0); }

static void a_first_figure_comes_before_the_row(void **state) {
    client_submit(*state, &(job){.request = TINY});
    record first = await(*state, EVENT_PROVISIONAL);
    if (record_is(&first, "backend", "emulated")) { // its estimate comes before it is checked
        assert_true(record_number(&first, "estimated_us") > 0);
        record_free(&first);
        first = await(*state, EVENT_PROVISIONAL);
    }
    assert_true(record_number(&first, "time_us") > 0);
    assert_true(record_has(&first, "error"));
    record_free(&first);
    expect_row(*state, "ok", "");
}

static void the_newest_job_wins(void **state) {
    client_submit(*state, &(job){.request = ENDLESS});
    await_stage(*state, "reference");
    for (int i = 0; i < 1000; i++)
        client_submit(*state, &(job){.request = i % 2 ? TINY : ENDLESS});
    client_submit(*state, &(job){.request = "gemv threads=2000"});
    expect_row(*state, "invalid", "1024");
}

static void a_cancelled_reference_is_not_kept(void **state) {
    job slow = {.kind = JOB_CHECK, .request = "romberg variant=weights panels=64 levels=18"};
    client_submit(*state, &slow);
    await_stage(*state, "reference");
    client_cancel(*state);
    assert_only_log_is_left(*state);
    client_submit(*state, &slow);
    expect_row(*state, "ok", "");
}

static void a_worker_that_ignores_a_cancel_is_replaced(void **state) {
    client_submit(*state, &(job){.request = ENDLESS});
    await_stage(*state, "reference");
    pid_t stuck = worker_process();
    kill(stuck, SIGSTOP);
    client_submit(*state, &(job){.request = TINY});
    expect_row(*state, "ok", "");
    assert_int_not_equal(worker_process(), stuck);
}

static void a_killed_worker_is_one_row(void **state) {
    client_submit(*state, &(job){.request = ENDLESS});
    await_stage(*state, "reference");
    kill(worker_process(), SIGKILL);
    record row = await(*state, EVENT_ROW);
    assert_row(&row, "unavailable", "killed");
    assert_string_equal(record_get(&row, "levels"), "25");
    record_free(&row);
    client_submit(*state, &(job){.request = TINY});
    expect_row(*state, "ok", "");
}

static void ten_thousand_runs_leave_no_growth(void **state) {
    const char *const modes[] = {"device", "pinned", "zero-copy"};
    char *statm = text_format("/proc/%d/statm", (int)worker_process());
    // A hole in the heap can last for a thousand runs, so the lowest readings count.
    long early = LONG_MAX, late = LONG_MAX;
    for (int i = 0; i < 10000; i++) {
        char *request = text_format("gemv variant=%s threads=%d rows=%d cols=2 memory=%s",
                                    i % 3 ? "texture" : "split", i % 7 ? 32 : 2000, 1 + i / 4 % 9,
                                    modes[i / 2 % 3]);
        client_submit(*state, &(job){i % 200 ? JOB_CHECK : JOB_MEASURE, request, .timeline = true});
        expect_row(*state, i % 7 ? "ok" : "invalid", "");
        free(request);
        long pages = read_number(statm, 1);
        long *least = i < 6000 ? &early : &late;
        if (i >= 1000 && pages < *least)
            *least = pages;
    }
    long grown = (late - early) * getpagesize();
    print_message("the worker grew by %ld KiB over 5000 runs\n", grown >> 10);
    free(statm);
#ifndef __SANITIZE_ADDRESS__ // which holds freed memory back
    assert_true(grown < 140 << 10);
#endif
}

static void put_file(const char *path, const char *text) {
    unlink(path);
    assert_true(write_new_file(path, text, NULL));
}

static void a_loaded_module_does_not_outlive_its_header(void **state) {
    char folder[] = "/tmp/warplab-client-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *kernel = text_format("%s/mine.cu", folder), *header = text_format("%s/far.h", folder);
    char *text = text_format("// warplab: gemv/tree\n#include \"%s\"\n%s", header,
                             embedded_text("kernels/gemv/tree.cu"));
    put_file(kernel, text);
    client_options options = {
        .program = getenv("WARPLAB"), .device = *state, .sources = {&kernel, 1}};
    client *c = client_open(&options, NULL);
    assert_non_null(c);
    const char *const steps[][3] = {{"", "ok", ""}, {"#error edited\n", "compile-error", "edited"}};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        put_file(header, steps[i][0]);
        client_submit(c, &(job){JOB_CHECK, "gemv rows=3 cols=1"});
        expect_row(c, steps[i][1], steps[i][2]);
    }
    client_close(c);
    assert_int_equal(unlink(kernel) | unlink(header) | rmdir(folder), 0);
    free(text);
    free(header);
    free(kernel);
}

static void lone_host_code_is_compiled_again_after_its_header(void **state) {
    (void)state;
    char header[] = "/tmp/warplab-header-XXXXXX";
    close(mkstemp(header));
    char *text = text_format("#include \"%s\"\n", header);
    host_build build = {.files = &(embedded_file){"host.c", text},
                        .file_count = 1,
                        .arguments = (const char *[]){"host.c", NULL}};
    for (int value = 1; value <= 2; value++) {
        put_file(header, value == 1 ? "int value = 1;\n" : "int value = 2;\n");
        host_library library;
        assert_true(host_library_open(&library, &build, NULL));
        assert_int_equal(*(int *)dlsym(library.handle, "value"), value);
        host_library_close(&library);
    }
    unlink(header);
    free(text);
}

int main(void) {
    void *device = (void *)(getenv("WARPLAB_TEST_DEVICE") ?: "cpu");
#define WITH_CLIENT(test)                                                                          \
    cmocka_unit_test_prestate_setup_teardown(test, open_client, close_client, device)
    const struct CMUnitTest tests[] = {
        WITH_CLIENT(a_first_figure_comes_before_the_row),
        WITH_CLIENT(the_newest_job_wins),
        WITH_CLIENT(a_cancelled_reference_is_not_kept),
        WITH_CLIENT(a_worker_that_ignores_a_cancel_is_replaced),
        WITH_CLIENT(a_killed_worker_is_one_row),
        cmocka_unit_test_prestate(a_loaded_module_does_not_outlive_its_header, device),
        cmocka_unit_test(lone_host_code_is_compiled_again_after_its_header),
        cmocka_unit_test_prestate_setup_teardown(ten_thousand_runs_leave_no_growth,
                                                 open_client_that_returns_memory, close_client,
                                                 device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
