#include "lab/emulator/trace/trips.h"

#include "lab/emulator/block.h"
#include <math.h>

enum { KEPT_TESTS = 1021 };

// The difference between the two sides, in the latest two rounds.
typedef struct {
    uintptr_t code;
    unsigned block;
    double gap, gap_before;
} loop_test;

// The hooks get no context, so these are global.
static loop_test tests[BLOCK_WARPS][KEPT_TESTS];
static unsigned block_number;

extern __thread __attribute__((tls_model("initial-exec"))) unsigned emulator_thread_index[3],
    emulator_block_size[3];

void trips_forget(void) { block_number++; }

static inline void note(uintptr_t code, double gap) {
    const unsigned *index = emulator_thread_index, *size = emulator_block_size;
    unsigned thread = index[0] + size[0] * (index[1] + size[1] * index[2]);
    if (thread % WARP_LANES)
        return;
    loop_test *t = &tests[thread / WARP_LANES][code % KEPT_TESTS];
    *t = (loop_test){code, block_number, gap,
                     t->code == code && t->block == block_number ? t->gap : NAN};
}

double trips_left(unsigned warp, uintptr_t code, double step) {
    const loop_test *t = &tests[warp][code % KEPT_TESTS];
    double left = isnan(t->gap_before) ? fabs(t->gap / step) : t->gap / (t->gap_before - t->gap);
    return t->code == code && t->block == block_number && left >= 0 && isfinite(left) ? ceil(left)
                                                                                      : NAN;
}

#define COMPARE_HOOK(bytes, type)                                                                  \
    void emulator_trace_compare##bytes(type a, type b);                                            \
    void emulator_trace_compare##bytes(type a, type b) {                                           \
        note((uintptr_t)__builtin_return_address(0), (double)a - (double)b);                       \
    }
COMPARE_HOOK(1, int8_t)
COMPARE_HOOK(2, int16_t)
COMPARE_HOOK(4, int32_t)
COMPARE_HOOK(8, int64_t)

void emulator_trace_nothing(void);
void emulator_trace_nothing(void) {}
