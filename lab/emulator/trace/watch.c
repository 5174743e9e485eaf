#include "lab/emulator/trace/watch.h"

#include "lab/base/clock.h"
#include "lab/emulator/cooperative.h"
#include "lab/emulator/trace/watch_state.h"
#include <math.h>
#include <stdlib.h>

enum { STEP_NS = 20 };

watch_state watch;

// An estimate must not depend on the speed of the host.
double watch_effort(void) {
    if (!watch.plan.faults || watch.plan.by_steps)
        return (double)watch.steps;
    return fmax((double)watch.steps, (thread_time_ns() - watch.start_ns) / STEP_NS);
}

// ---- Following the block ----

static void on_switch(unsigned thread, const char *stack_top) {
    if (checking())
        checks_settle(watch.checks);
    watch.thread = thread;
    watch.stack_top = (uintptr_t)stack_top;
}

static void on_collective(unsigned warp, uint32_t lanes, enum emulator_collective what) {
    FOR_LANES(lane, lanes) { watch.waits_at[warp * WARP_LANES + lane] = NULL; }
    if (checking())
        checks_collective(watch.checks, warp, lanes, what);
}

static uint64_t on_absent_source(unsigned thread, unsigned lane, const char *reason) {
    if (watch.rerun_end)
        return checks_rerun_shuffle(watch.checks, watch.waits_at[thread]);
    if (watch.checks)
        checks_absent_source(watch.checks, (actor){watch.waits_at[thread], thread}, lane, reason);
    return 0;
}

static uint32_t on_stall(unsigned warp, uint32_t paused) {
    if (watch.rerun_end) {
        lockstep_clear(&watch.warp);
        return paused;
    }
    const site **replayed = &watch.replayed[warp * WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++)
        watch.warp.logs[lane].before = replayed[lane];
    uint32_t freed = lockstep_replay(&watch.warp, warp, paused, watch.plan.flow, watch.part);
    for (int lane = 0; lane < WARP_LANES; lane++)
        replayed[lane] = watch.warp.logs[lane].before;
    return freed;
}

static void on_barrier(void) {
    if (checking())
        checks_barrier(watch.checks, watch.waits_at);
    if (watch.plan.listener && !watch.rerun_end)
        watch.plan.listener->barrier(watch.plan.listener);
    for (int64_t t = 0; t < extent_volume(watch.plan.launch.shape->block); t++)
        watch.waits_at[t] = NULL;
}

static void on_deadlock(unsigned thread, unsigned absent) {
    note_fault(FAULT_BARRIER, (actor){watch.waits_at[thread], thread},
               (actor){watch.waits_at[absent], absent});
    end_block(BLOCK_FAULTED);
}

static void on_misuse(fault_kind kind, uintptr_t code, const char *sentence) {
    const site *s = flow_step(watch.plan.flow, watch.at[watch.thread], code, 0);
    fault *f = note_fault(kind, (actor){s, watch.thread}, (actor){0});
    if (f)
        f->subject = text_copy(sentence);
    end_block(BLOCK_FAULTED);
}

static const block_observer observer = {on_switch,   on_collective, on_stall,        on_barrier,
                                        on_deadlock, on_misuse,     on_absent_source};

// ---- Launches and blocks ----

static void span_shared(const region_list *shared) {
    uintptr_t low = UINTPTR_MAX, high = 0;
    for (const region *r = shared->items; r < shared->items + shared->count; r++) {
        low = (uintptr_t)r->start < low ? (uintptr_t)r->start : low;
        high = (uintptr_t)r->start + r->bytes > high ? (uintptr_t)r->start + r->bytes : high;
    }
    watch.shared_start = low;
    watch.shared_span = shared->count ? high - low : 0;
}

// A GPU's compiler knows how an array is aligned from the type of the parameter that points to it.
// It lays out shared memory itself.
static void note_alignments(const watch_plan *plan) {
    const struct emulator_kernel *kernel = plan->launch.kernel;
    const region_list *arrays = &plan->machine->regions, *shared = &plan->variables->shared;
    for (size_t i = 0; i < shared->count; i++)
        shared->items[i].alignment = WIDEST;
    for (size_t i = 0; i < arrays->count; i++)
        arrays->items[i].alignment = 0;
    for (size_t i = 0; kernel->sizes[i]; i++) {
        if (!kernel->alignments[i])
            continue;
        region *array = region_near(arrays, *(void *const *)plan->launch.arguments[i], NULL);
        if (array)
            array->alignment = kernel->alignments[i];
    }
}

void watch_begin(const watch_plan *plan) {
    watch.plan = *plan;
    watch.plan.launch.observer = &observer;
    watch.warp.listener = plan->listener;
    watch.steps = 0;
    watch.start_ns = thread_time_ns();
    if (plan->variables->dynamic)
        plan->variables->dynamic->bytes = plan->launch.shape->shared_bytes;
    note_alignments(plan);
    span_shared(&plan->variables->shared);
    watch.checks = plan->faults ? checks_begin(&watch.plan) : NULL;
    for (size_t i = 0; i < plan->flow->count; i++)
        plan->flow->sites[i]->region = NULL;
    watch.runner = machine_runner(plan->machine, 0);
    block_runner_begin(watch.runner, &watch.plan.launch);
    machine_catch_crashes(plan->machine);
}

static void reset_threads(void) {
    for (int64_t t = 0; t < extent_volume(watch.plan.launch.shape->block); t++) {
        watch.replayed[t] = watch.at[t] = &watch.plan.flow->start;
        watch.waits_at[t] = NULL;
    }
}

static bool run_block(void) {
    reset_threads();
    if (block_run(watch.runner, watch.block, watch.why))
        return true;
    // The lanes of the warp that was stopped have come unequally far, and would count as divergent.
    lockstep_clear(&watch.warp);
    return false;
}

// A rerun adds no site and no count to the kernel's, and prints nothing.
static bool rerun_block(void) {
    flow *kept_flow = watch.plan.flow, own_flow = {0};
    failure *kept_why = watch.why, own_why = {0};
    FILE *kept_output = stdout, *discard = fopencookie(NULL, "w", (cookie_io_functions_t){0});
    stdout = discard ?: stdout;
    watch.plan.flow = &own_flow;
    watch.why = &own_why;
    watch.rerun_end = watch.steps + 4 * watch.block_steps + STEPS_BETWEEN_CHECKS;
    bool finished = run_block();
    watch.rerun_end = 0;
    watch.why = kept_why;
    watch.plan.flow = kept_flow;
    stdout = kept_output;
    if (discard)
        fclose(discard);
    flow_free(&own_flow);
    return finished;
}

static void begin_block(int64_t block, grid_part part, bool resumed, double limit, failure *why) {
    watch.block = block;
    watch.part = part;
    watch.limit = limit;
    watch.why = why;
    watch.outcome = BLOCK_FAILED;
    if (watch.checks)
        checks_begin_block(watch.checks, block, resumed);
}

block_outcome watch_block(int64_t block, grid_part part, double limit, failure *why) {
    begin_block(block, part, false, limit, why);
    uint64_t start = watch.steps;
    bool finished = run_block();
    watch.block_steps = watch.steps - start;
    if (watch.checks)
        checks_end_block(watch.checks, part == PART_LAST, finished ? rerun_block : NULL);
    if (finished)
        return BLOCK_FINISHED;
    bool inputs_stale = watch.checks && checks_inputs_stale(watch.checks);
    if (watch.outcome != BLOCK_FAILED || !inputs_stale || why->status != WL_FAULT)
        return watch.outcome;
    *why = (failure){0};
    return BLOCK_FAULTED;
}

// ---- Cooperative launches ----

static void list_shared(const wl_shape *shape, region_list *shared) {
    (void)shape;
    for (size_t i = 0; i < watch.plan.variables->shared.count; i++)
        region_list_add(shared, watch.plan.variables->shared.items[i]);
}

static bool cannot_rerun(void) { return false; }

block_outcome watch_grid(double limit, int64_t *started, failure *why) {
    int64_t count = extent_volume(watch.plan.launch.shape->grid);
    watch.plan.launch.list_shared = list_shared;
    block_runner_end(watch.runner);
    block_runner_begin(watch.runner, &watch.plan.launch);
    resident_blocks *blocks = resident_blocks_make(watch.runner, 0, count);
    bool good = true;
    for (bool resumed = false, waits = true; good && waits; resumed = true) {
        waits = false;
        for (int64_t block = 0; good && block < count; block++) {
            if (resumed && !resident_block_waits(blocks, block))
                continue;
            *started += !resumed;
            begin_block(block, PART_FIRST, resumed, limit, why);
            reset_threads();
            good = resident_block_advance(blocks, block, why);
            lockstep_clear(&watch.warp);
            checks_end_block(watch.checks, false, good ? cannot_rerun : NULL);
            waits |= resident_block_waits(blocks, block);
        }
        // The barrier orders all that came before it, as the end of a launch does.
        checks_end(watch.checks);
        watch.checks = checks_begin(&watch.plan);
    }
    resident_blocks_free(blocks);
    return good ? BLOCK_FINISHED : watch.outcome;
}

void watch_end(void) {
    machine_release_crashes();
    block_runner_end(watch.runner);
    if (watch.checks)
        checks_end(watch.checks);
    fflush(stdout);
}
