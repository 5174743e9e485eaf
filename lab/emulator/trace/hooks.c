// What a traced kernel calls at each access, branch, fence and wait.
#include "lab/emulator/fiber.h"
#include "lab/emulator/matrix.h"
#include "lab/emulator/trace/watch_state.h"
#include <string.h>

// The access must not happen, so its block ends here, as the whole launch would on a GPU.
static void refuse_access(fault_kind kind, const site *s, const region *near, const char *address) {
    fault *f = note_fault(kind, (actor){s, watch.thread}, (actor){0});
    if (f)
        f->subject = kind == FAULT_MISALIGNED ? region_place(near, address, 1)
                                              : region_describe(near, address, s->width);
    end_block(BLOCK_FAULTED);
}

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
        if (!*found->name) // the guard of a shared variable's constructor
            return false;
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
    watch.atomic = (const void *)address;
    watch.atomic_bytes = bytes;
}

static void use_result(const void *old) {
    if (checking())
        checks_result_used(watch.checks);
    if (memcmp(old, watch.atomic, watch.atomic_bytes) == 0)
        emulator_poll();
}

// The compiler takes these for pure, which is true of all that the kernel can see.
#define RESULT_HOOK(name, type)                                                                    \
    type name(type old) {                                                                          \
        use_result(&old);                                                                          \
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

static void log_wait(uintptr_t code, unsigned piece, const void *address) {
    site *s = take_step(code, piece);
    log_step(s, address);
    watch.waits_at[watch.thread] = s;
}

void emulator_trace_wait(void) { log_wait(CALLER, 0, NULL); }

// ---- Tensor cores. A step that is no access has a fragment's address, and its role as the piece.

static void meet_for_matrix(const matrix_call *call) {
    matrix_fault found;
    if (matrix_meet(call, &found))
        return;
    fault *f = note_fault(found.kind, (actor){watch.at[watch.thread], watch.thread}, (actor){0});
    if (f)
        f->subject = text_copy(found.sentence);
    end_block(BLOCK_FAULTED);
}

// The lanes meet before the accesses, so that a bad call makes none, and after them for the work.
static void trace_move(uintptr_t code, matrix_call call) {
    call.code = code;
    call.only_checks = true;
    log_wait(code, 0, call.fragments[0]);
    meet_for_matrix(&call);
    bool shared = (uintptr_t)call.place.start - watch.shared_start < watch.shared_span;
    fragment_layout layout = fragment_layout_of(call.forms[0]);
    matrix_access all[MOST_MATRIX_ACCESSES];
    unsigned count = fragment_accesses(&layout, call.place, shared, watch.thread % WARP_LANES, all);
    for (unsigned i = 0; i < count; i++) {
        bool stores = call.operation == MATRIX_STORE;
        trace_access(code, all[i].address, all[i].width, stores ? ACCESS_STORE : ACCESS_LOAD, i + 1,
                     PLAIN);
        if (stores && all[i].held_at >= 0) // the checks look at what a store has changed
            memcpy(all[i].address, call.fragments[0] + all[i].held_at, all[i].width);
    }
    call.only_checks = false;
    log_wait(code, FRAGMENT_D, call.fragments[0]);
    meet_for_matrix(&call);
}

void emulator_trace_load_matrix(const void *from, unsigned ldm, unsigned form, int by_rows,
                                void *x) {
    trace_move(CALLER, MATRIX_MOVE(MATRIX_LOAD, from, ldm, form, by_rows, x));
}

void emulator_trace_store_matrix(void *to, unsigned ldm, unsigned form, int by_rows,
                                 const void *x) {
    trace_move(CALLER, MATRIX_MOVE(MATRIX_STORE, to, ldm, form, by_rows, x));
}

void emulator_trace_mma(unsigned a_form, unsigned c_form, unsigned d_form, int saturate,
                        const void *a, const void *b, const void *c, void *d) {
    matrix_call call = MATRIX_PRODUCT(a_form, c_form, d_form, saturate, a, b, c, d);
    call.code = CALLER;
    for (fragment_role role = FRAGMENT_A; role < FRAGMENTS; role++)
        log_wait(call.code, role, call.fragments[role]);
    meet_for_matrix(&call);
}
