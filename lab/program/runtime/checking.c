// Shares out the steps that one run may take to look for faults. It counts steps and not time, so a
// verdict is the same on every host.
#include "lab/model/program_rows.h"
#include "lab/program/runtime/allocations.h"
#include "lab/program/runtime/tracing.h"
#include <math.h>
#include <stdlib.h>

#define SAMPLE_STEPS 30e6 // for the cooperative launches of a run that is only sampled
enum {
    LEAST_PART = 40,      // of all steps. A kernel's first launches get that in any case.
    SHAPES_CHECKED = 3,   // and these are the ones that count as its first
    REPEATS_CHECKED = 32, // later launches are checked only if their number is a power of two
    COPY_STEPS = 200000,  // what a copy of the process costs, besides its memory
    BYTES_FOR_A_STEP = 2048,
};

static double spent;

static double given_steps(void) {
    const char *text = runtime.watch == WATCH_ALL ? getenv(CHECK_STEPS_VARIABLE) : NULL;
    return text ? fmax(strtod(text, NULL), 0) : 0;
}

bool checking_is_apart(const wl_shape *shape) {
    return runtime.watch >= WATCH_SAMPLE && (shape->cooperative || given_steps() > 0);
}

// 0 to skip the launch. Each leaves steps for the kernels that are still to come.
static double allowance(const kernel_info *k, const wl_shape *shape, uint64_t values) {
    double all = given_steps() > 0            ? given_steps()
                 : runtime.watch == WATCH_ALL ? INFINITY
                                              : SAMPLE_STEPS;
    double left = all - spent, least = all / LEAST_PART;
    bool new_shape = !shapes_equal(shape, &k->checked_shape);
    if (isinf(all) || k->checked.traced_launches == 0)
        return fmax(left / 2, least);
    if (new_shape && k->checked.traced_launches < SHAPES_CHECKED)
        return fmax(left / 4, least);
    // The same launch again has other data, but a second sample of it would tell little.
    bool again = !new_shape && values == k->checked_values;
    double spare = !again ? left / 4 : k->checked_whole ? left - 0.75 * all : 0;
    uint64_t number = (uint64_t)k->launches;
    return spare > least && (number <= REPEATS_CHECKED || !(number & (number - 1))) ? spare : 0;
}

void checking_launch(kernel_info *k, const grid_launch *launch, const char *values,
                     finding_list *findings) {
    if (!checking_is_apart(launch->shape))
        return;
    uint64_t hash = text_hash(TEXT_HASH_START, values, k->value_bytes);
    double steps = allowance(k, launch->shape, hash);
    if (steps == 0)
        return;
    spent += snapshot_check(k, launch, steps, findings);
    spent += COPY_STEPS + (double)allocated_bytes() / BYTES_FOR_A_STEP;
    if (!findings->count)
        return;
    const trace_summary *one = &findings->items[0].summary;
    k->checked_shape = *launch->shape;
    k->checked_values = hash;
    k->checked_whole = !*one->note;
    k->checked.traced_launches++;
    k->checked.traced_blocks += one->traced_blocks;
    k->checked.sampled |= *one->note && !one->stopped;
    k->checked.crashed |= one->crashed;
    k->checked.stopped |= one->stopped;
    if (!*k->checked.note)
        COPY_TEXT(k->checked.note, one->note);
}
