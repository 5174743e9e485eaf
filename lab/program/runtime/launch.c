// Runs a launch: looks at its pointers, has it traced, does the work and tells of it.
#include "lab/base/clock.h"
#include "lab/emulator/emulator.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/interrupt.h"
#include "lab/program/runtime/repeats.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/tracing.h"
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// With these bits set, an address is the system's, and a kernel that uses it crashes.
#define POISON ((uintptr_t)0xffff8 << 44)
enum { PROGRESS_US = 250000, FORECAST_S = 1 };

typedef struct {
    const task *task;
    char *values;
    const void *pointers[ARGUMENT_LIMIT];
    size_t bad_argument; // counts from 1. It is the first that points to no memory of the card's.
    const allocation *freed;
    bool managed;
    struct {
        const allocation *allocation;
        char *before;
    } mapped[8]; // the memory that the host can see too
    size_t mapped_count;
    double estimated_us;      // or 0
    double told_us, start_ns; // the second is of the thread's CPU time
} launch;

static void note_mapped(launch *l, const allocation *a) {
    l->managed |= a->type == cudaMemoryTypeManaged;
    for (size_t i = 0; i < l->mapped_count; i++)
        if (l->mapped[i].allocation == a)
            return;
    if (a->type != cudaMemoryTypeDevice && l->mapped_count < COUNT_OF(l->mapped)) {
        l->mapped[l->mapped_count].allocation = a;
        l->mapped[l->mapped_count++].before = guard_remember(a);
    }
}

// To pass a bad pointer is legal, and only its use is not. So it is made one that cannot be used.
static void look_at_pointer(launch *l, size_t i, void **pointer) {
    const allocation *a = allocation_at(*pointer);
    if (a && !a->freed) {
        note_mapped(l, a);
        return;
    }
    if (!*pointer || (!a && is_runtime_space(*pointer)))
        return;
    const symbol *s = a ? NULL : symbol_holding(program_symbols(), *pointer);
    l->managed |= s && symbol_is_managed(s);
    if (s && (s->on_device || s->kind != SYMBOL_VARIABLE || symbol_is_managed(s)))
        return;
    *pointer = (void *)((uintptr_t)*pointer | POISON);
    if (!l->bad_argument) {
        l->bad_argument = i + 1;
        l->freed = a;
    }
}

static void tell_progress(void *context, double share) {
    launch *l = context;
    if (wl_now_us() - l->told_us < PROGRESS_US)
        return;
    l->told_us = wl_now_us();
    record event = event_of("progress");
    record_append(&event, "kernel", l->task->kernel->name);
    record_setf(&event, "share", "%.3f", share);
    double spent_s = (thread_time_ns() - l->start_ns) / 1e9;
    if (share > 0 && spent_s > FORECAST_S)
        record_setf(&event, "left_s", "%.0f", spent_s * (1 - share) / share);
    if (l->estimated_us > 0)
        record_setf(&event, "estimate", "about %.2g s, estimated for %s", l->estimated_us / 1e6,
                    runtime.card.name);
    event_send(&event);
}

// For the message of a crash.
static void list_regions(region_list *regions) {
    size_t count;
    const allocation *all = allocations_all(&count);
    regions->items = reallocate(regions->items, count + 1, sizeof(region));
    regions->count = 0;
    for (const allocation *a = all; a < all + count; a++)
        if (!a->freed)
            regions->items[regions->count++] = a->region;
}

static void list_shared(const wl_shape *shape, region_list *shared) {
    char *start = NULL;
    dlinfo(runtime.library.handle, RTLD_DI_TLS_DATA, (void *)&start);
    FOR_SYMBOLS(s, program_symbols()) {
        bool dynamic = text_equal(s->name, "emulator_dynamic_shared");
        if (start && s->kind == SYMBOL_SHARED)
            region_list_add(shared, (region){s->name, start + s->offset,
                                             dynamic ? shape->shared_bytes : s->bytes});
    }
}

static bool used_poison(const launch *l, const failure *why) {
    return l->bad_argument && strstr(why->text, "address 0xffff");
}

static void report_failure(const launch *l, const failure *why, bool traced_fault) {
    const char *name = l->task->kernel->name;
    mistake m = {FAULT_CRASH, l->task->caller, name};
    char *detail = text_format("in %s, %s", name, why->text);
    if (used_poison(l, why)) {
        free(detail);
        m.kind = l->freed ? FAULT_USE_AFTER_FREE : FAULT_HOST_POINTER;
        detail = l->freed ? text_format("%s uses its argument %zu, %s, which line %d has freed",
                                        name, l->bad_argument, l->freed->region.name,
                                        place_of(l->freed->freed_at).line)
                          : text_format("%s uses its argument %zu, which points to the host's "
                                        "memory; a kernel needs a pointer from cudaMalloc",
                                        name, l->bad_argument);
    }
    if (m.kind != FAULT_CRASH || !traced_fault)
        report_mistake(m, "%s", detail);
    context_fail(device_assert_failed()            ? cudaErrorAssert
                 : strstr(why->text, "misaligned") ? cudaErrorMisalignedAddress
                 : strstr(why->text, "address")    ? cudaErrorIllegalAddress
                                                   : cudaErrorLaunchFailure,
                 detail);
    free(detail);
}

static void send_launch(const launch *l, const launch_trace *trace, launch_time time, int stream) {
    static const char *const limits[LIMIT_CPU] = {"limit_memory_us",  "limit_l2_us",
                                                  "limit_shared_us",  "limit_arithmetic_us",
                                                  "limit_latency_us", "limit_launch_us"};
    const kernel_info *k = l->task->kernel;
    const wl_shape *s = &l->task->shape;
    const char *note =
        l->managed ? "managed memory is not yet measured on a card" : trace->obstacle;
    if (runtime.watch == WATCH_NOTHING) {
        if (*note && *runtime.traced.path)
            report_note("the times of %s are not sound: %s", k->name, note);
        return;
    }
    record event = event_of("launch");
    record_append(&event, "kernel", k->name);
    record_setf(&event, "grid", "%ld %ld %ld", (long)s->grid[0], (long)s->grid[1],
                (long)s->grid[2]);
    record_setf(&event, "block", "%ld %ld %ld", (long)s->block[0], (long)s->block[1],
                (long)s->block[2]);
    record_setf(&event, "shared_bytes", "%zu", k->static_shared_bytes + s->shared_bytes);
    event_add_times(&event, stream, *note ? NAN : time.us);
    for (limit_kind limit = 0; !*note && limit < LIMIT_CPU; limit++)
        record_setf(&event, limits[limit], "%.6g", time.limit_us[limit]);
    if (!*trace->obstacle) {
        double scale = trace_scale(trace, s);
        record_setf(&event, "registers", "%d", trace->counts.registers);
        record_setf(&event, "sectors", "%.0f", scale * trace->total.sectors);
        record_setf(&event, "ideal_sectors", "%.0f", scale * trace->total.ideal_sectors);
        record_setf(&event, "bank_conflicts", "%.0f", scale * trace->total.bank_conflicts);
        record_setf(&event, "instructions", "%.0f",
                    (double)extent_volume(s->grid) * trace->counts.block.instructions);
        record_setf(&event, "active_lanes_pct", "%.4g",
                    100 * wl_relative(trace->counts.block.lanes, trace->counts.block.instructions) /
                        WARP_LANES);
    }
    if (*note || trace->counts.unsure)
        record_append(&event, "note",
                      *note ? note
                            : "a loop was too long to follow to its end, so this may be too low");
    if (l->managed)
        record_append(&event, "managed", "1");
    event_send(&event);
}

static void run_one(const task *t, int stream) {
    kernel_info *k = t->kernel;
    launch l = {t, kernel_copy_values(t), .told_us = wl_now_us()};
    device_heap_prepare();
    for (size_t i = 0; i < k->parameter_count; i++) {
        l.pointers[i] = l.values + k->offsets[i];
        if (k->compiled->pointers[i])
            look_at_pointer(&l, i, (void **)(l.values + k->offsets[i]));
    }
    grid_launch grid = {&k->compiled->code,
                        l.pointers,
                        &t->shape,
                        NULL,
                        t->shape.cooperative ? list_shared : NULL,
                        !k->may_use_shared && !t->shape.shared_bytes};
    interrupt_note_kernel(k->name);
    launch_trace *trace = tracing_sample(k, &grid, l.values);
    finding_list checked = {0}, none = {0};
    checking_launch(k, &grid, l.values, &checked);
    const finding_list *found = checked.count ? &checked : trace->weight ? &none : &trace->findings;
    // The kernel may never end. The use of a bad argument has a better message than its trace.
    if (!l.bad_argument)
        tracing_tell_faults(k, found);
    failure why = {0};
    list_regions(&runtime.machine->regions);
    launch_time time =
        schedule_launch(&runtime.clocks, *trace->obstacle ? NULL : &trace->counts, &t->shape);
    l.estimated_us = *trace->obstacle || l.managed ? 0 : time.us;
    if (repeats_must_run(t)) {
        l.start_ns = thread_time_ns();
        if (emulator_run(runtime.machine, &grid, runtime.watch ? tell_progress : NULL, &l, &why))
            repeats_note(thread_time_ns() - l.start_ns);
    }
    interrupt_note_kernel(NULL);
    device_output_order();

    // A grid that leaves SMs idle lets kernels of other streams run beside it.
    runtime.clocks.kernels_us -=
        time.us * fmax(0, 1 - (double)extent_volume(t->shape.grid) / runtime.card.limits.sms);
    trace->weight += trace_scale(trace, &t->shape);
    trace->us += time.us;
    bool traced_fault = !used_poison(&l, &why) && tracing_tell_faults(k, found);
    findings_free(&checked);
    send_launch(&l, trace, time, stream);
    if (why.status)
        report_failure(&l, &why, traced_fault);
    for (size_t i = 0; i < l.mapped_count; i++) {
        const allocation *a = l.mapped[i].allocation;
        if (l.mapped[i].before)
            guard_result(a, a->region.start, a->region.bytes, l.mapped[i].before, k->name,
                         runtime.clocks.stream_us[0]);
    }
    size_t count;
    for (allocation *all = allocations_all(&count); count > 0; count--)
        all[count - 1].exposed = true;
    free(l.values);
}

void launch_run(const task *t, int stream) {
    run_one(t, stream);
    for (task child; kernel_take_child(&child); free(child.values))
        if (!context_failed())
            run_one(&child, stream);
}
