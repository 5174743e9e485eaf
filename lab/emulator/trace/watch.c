#include "lab/emulator/trace/watch.h"

#include "lab/base/clock.h"
#include "lab/emulator/fiber.h"
#include "lab/emulator/trace/checks.h"
#include <math.h>
#include <stdlib.h>

enum { STEP_NS = 20, STEPS_BETWEEN_CHECKS = 1 << 16 };

// The hooks get no context, so this is global.
static struct watch {
    watch_plan plan;
    block_runner *runner;
    checks *checks;                      // NULL if the plan looks for no faults
    uintptr_t shared_start, shared_span; // of all shared variables, with the gaps between them
    uint64_t steps;
    double start_ns, limit;

    int64_t block;
    grid_part part;
    block_outcome outcome;
    failure *why;
    uint64_t block_steps; // of its traced run
    uint64_t rerun_end;   // the step at which a rerun is given up; 0 outside one

    unsigned thread; // the running one
    uintptr_t stack_top;
    site *at[BLOCK_THREADS];                      // each thread's latest step
    const site *replayed[BLOCK_THREADS];          // and its latest in lockstep
    const site *waits_at[BLOCK_THREADS];          // NULL if it does not wait
    const volatile void *uncached[BLOCK_THREADS]; // see emulator_trace_uncached
    lockstep warp;                                // the running thread's
} watch;

double watch_effort(void) {
    return fmax((double)watch.steps, (thread_time_ns() - watch.start_ns) / STEP_NS);
}

static void end_block(block_outcome outcome) {
    watch.outcome = outcome;
    block_stop(NULL);
}

// ---- Faults ----

static bool checking(void) { return watch.checks && !watch.rerun_end; }

// NULL if the fault is not to be recorded.
static fault *note_fault(fault_kind kind, actor who, actor other) {
    return checking() ? checks_add_fault(watch.checks, kind, who, other) : NULL;
}

// The access must not happen, so its block ends here, as the whole launch would on a GPU.
static void refuse_access(fault_kind kind, const site *s, const region *near, const char *address) {
    fault *f = note_fault(kind, (actor){s, watch.thread}, (actor){0});
    if (f)
        f->subject = kind == FAULT_MISALIGNED ? region_place(near, address, 1)
                                              : region_describe(near, address, s->width);
    end_block(BLOCK_FAULTED);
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

// ---- Hooks ----

static void check_in(void) {
    if (!machine_keep_going(watch.plan.machine, watch.why))
        end_block(BLOCK_FAILED);
    if (watch.rerun_end ? watch.steps > watch.rerun_end : watch_effort() > watch.limit)
        end_block(BLOCK_CUT);
}

static inline void make_room(unsigned steps) {
    if (watch.warp.logs[watch.thread % WARP_LANES].written + steps > LOG_STEPS)
        block_pause();
}

static inline site *take_step(uintptr_t code, unsigned piece) {
    make_room(1);
    if (++watch.steps % STEPS_BETWEEN_CHECKS == 0)
        check_in();
    site **at = &watch.at[watch.thread];
    return *at = flow_step(watch.plan.flow, *at, code, piece);
}

static inline void log_step(site *s, const void *address) {
    lane_log *log = &watch.warp.logs[watch.thread % WARP_LANES];
    log->steps[log->written++] = (step){s, (uintptr_t)address};
}

static inline bool holds(const region *r, const char *address, size_t width) {
    return r && (uintptr_t)address - (uintptr_t)r->start < r->bytes &&
           width <= r->bytes - (size_t)(address - r->start);
}

// Finds the array or variable for a site that has left the one that it used before. False for
// threadIdx and the other built-in variables, whose reads are no requests.
static bool find_region(site *s, const char *address) {
    const module_variables *variables = watch.plan.variables;
    region *found = region_near(&variables->constant, address, NULL);
    if (s->access == ACCESS_LOAD && block_index_at(address))
        return false;
    if (s->access == ACCESS_LOAD && holds(found, address, s->width)) {
        s->space = SPACE_CONSTANT;
        s->region = found;
        return true;
    }
    s->space = s->piece % 2 ? SPACE_SHARED : SPACE_GLOBAL;
    found = region_near(&variables->shared, address, found);
    found = region_near(&variables->device, address, found);
    found = region_near(&watch.plan.machine->regions, address, found);
    if (!holds(found, address, s->width))
        refuse_access(FAULT_OUT_OF_BOUNDS, s, found, address);
    s->region = found;
    return true;
}

static void check_access(const site *s, const char *address, access_part part, bool is_volatile) {
    actor who = {s, watch.thread};
    is_volatile |= watch.uncached[watch.thread] == address;
    watch.uncached[watch.thread] = NULL;
    if (watch.rerun_end)
        checks_rerun_access(watch.checks, who, address, is_volatile);
    else
        checks_access(watch.checks, who, address, part, is_volatile);
}

typedef enum { PLAIN, VOLATILE, IN_PIECES } access_form;

// `piece` is 0 unless the access is a later part of a larger one.
static inline void trace_access(uintptr_t code, const char *address, unsigned width,
                                access_kind access, unsigned piece, access_form form) {
    if (watch.stack_top - (uintptr_t)address < FIBER_STACK_BYTES || !block_running())
        return;
    bool shared = (uintptr_t)address - watch.shared_start < watch.shared_span;
    site *s = take_step(code, (piece * (WIDEST + 1) + width) * 2 + shared);
    s->access = access;
    s->width = width;
    if (!holds(s->region, address, width) && !find_region(s, address))
        return;
    if ((uintptr_t)address & (width - 1))
        refuse_access(FAULT_MISALIGNED, s, s->region, address);
    log_step(s, address);
    if (watch.checks && s->space != SPACE_CONSTANT)
        check_access(s, address,
                     form != IN_PIECES ? WHOLE_VALUE
                     : piece           ? LATER_PIECE
                                       : FIRST_PIECE,
                     form == VOLATILE);
}

// A structure that is not aligned to its size moves in words, or in bytes if it must.
static void trace_range(uintptr_t code, const char *address, size_t bytes, access_kind access) {
    enum { PIECES = 64 };
    unsigned width = ((uintptr_t)address | bytes) % 4 ? 1 : 4;
    for (size_t i = 0; i < bytes / width; i++)
        trace_access(code, address + i * width, width, access, i < PIECES ? i : PIECES, IN_PIECES);
}

#define CALLER ((uintptr_t)__builtin_return_address(0))
#define HOOK(name, parameters, action)                                                             \
    void name parameters;                                                                          \
    void name parameters { action; }
#define ACCESS_HOOKS(width)                                                                        \
    HOOK(__tsan_read##width, (void *at), trace_access(CALLER, at, width, ACCESS_LOAD, 0, PLAIN))   \
    HOOK(__tsan_write##width, (void *at), trace_access(CALLER, at, width, ACCESS_STORE, 0, PLAIN)) \
    HOOK(__tsan_volatile_read##width, (void *at),                                                  \
         trace_access(CALLER, at, width, ACCESS_LOAD, 0, VOLATILE))                                \
    HOOK(__tsan_volatile_write##width, (void *at),                                                 \
         trace_access(CALLER, at, width, ACCESS_STORE, 0, VOLATILE))
ACCESS_HOOKS(1)
ACCESS_HOOKS(2)
ACCESS_HOOKS(4)
ACCESS_HOOKS(8)
ACCESS_HOOKS(16)
HOOK(__tsan_init, (void), )
HOOK(__tsan_vptr_update, (void *at, void *table), (void)at; (void)table)
HOOK(emulator_trace_branch, (void), if (block_running()) log_step(take_step(CALLER, 0), NULL))
HOOK(__tsan_read_range, (void *at, long bytes), trace_range(CALLER, at, bytes, ACCESS_LOAD))
HOOK(__tsan_write_range, (void *at, long bytes), trace_range(CALLER, at, bytes, ACCESS_STORE))

void emulator_trace_range(const void *address, unsigned long bytes, int stores) {
    trace_range(CALLER, address, bytes, stores ? ACCESS_STORE : ACCESS_LOAD);
}

void emulator_trace_atomic(const volatile void *address, unsigned long bytes) {
    make_room(16); // no pause may come between its load and its store
    trace_access(CALLER, (const char *)address, (unsigned)bytes, ACCESS_ATOMIC, 0, PLAIN);
}

// The compiler takes these for pure, which is true of all that the kernel can see.
#define RESULT_HOOK(name, type)                                                                    \
    type name(type old) {                                                                          \
        if (checking())                                                                            \
            checks_result_used(watch.checks);                                                      \
        return old;                                                                                \
    }
RESULT_HOOK(emulator_trace_result, unsigned long long)
RESULT_HOOK(emulator_trace_result_float, float)
RESULT_HOOK(emulator_trace_result_double, double)

void emulator_trace_recheck(const volatile void *address) {
    if (checking())
        checks_recheck(watch.checks, watch.thread, (const char *)address);
}

void emulator_trace_uncached(const volatile void *address) {
    watch.uncached[watch.thread] = address;
}

void emulator_trace_fence(int device_wide) {
    log_step(take_step(CALLER, 0), NULL);
    if (checking())
        checks_fence(watch.checks, watch.thread, device_wide);
}

float emulator_trace_texel(unsigned long long texture, int index) {
    const struct emulator_texture *t = (const void *)(uintptr_t)texture;
    if ((unsigned)index >= t->count)
        return 0;
    trace_access(CALLER, (const char *)&t->texels[index], sizeof(float), ACCESS_LOAD, 0, PLAIN);
    return t->texels[index];
}

void emulator_trace_wait(void) {
    site *s = take_step(CALLER, 0);
    log_step(s, NULL);
    watch.waits_at[watch.thread] = s;
}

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

static bool run_block(void) {
    for (int64_t t = 0; t < extent_volume(watch.plan.launch.shape->block); t++) {
        watch.replayed[t] = watch.at[t] = &watch.plan.flow->start;
        watch.waits_at[t] = NULL;
    }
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

block_outcome watch_block(int64_t block, grid_part part, double limit, failure *why) {
    watch.block = block;
    watch.part = part;
    watch.limit = limit;
    watch.why = why;
    watch.outcome = BLOCK_FAILED;
    if (watch.checks)
        checks_begin_block(watch.checks, block);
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

void watch_end(void) {
    machine_release_crashes();
    block_runner_end(watch.runner);
    if (watch.checks)
        checks_end(watch.checks);
    fflush(stdout);
}
