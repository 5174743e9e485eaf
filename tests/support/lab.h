// The engine in the test's own process, on the emulator and on a GPU.
#pragma once
#include "lab/engine/engine.h"
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

enum { HANG_MS = 120000 }; // a wait that lasts this long has failed

// What a test of run_on_devices finds in *state.
typedef struct {
    registry registry;
    engine *engine;
    bool emulated;
    record row; // the latest
} lab;

// Runs a request, and returns its row, which lasts until the next run.
const record *lab_run(lab *l, job_kind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Fails with the row's request and message. `words` must be in the message, and may be "".
void assert_row(const record *row, const char *status, const char *words);

// Whether tests must run on a GPU: see tests/support/has-gpu.
bool has_gpu(void);

// Runs the tests on the emulator, then on the GPU if there is one. A device that does not open is a
// failure. WARPLAB_TEST_DEVICE=cpu or cuda keeps to one of them.
#define run_on_devices(tests) lab_run_tests(tests, COUNT_OF(tests), NULL)
// The same for experiments of the test's own, which end with NULL.
int lab_run_tests(const struct CMUnitTest *tests, size_t count,
                  const wl_experiment *const *experiments);
