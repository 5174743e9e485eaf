#include "lab/program/runtime/tracing.h"

#include "lab/emulator/trace/request.h"
#include "lab/program/runtime/allocations.h"
#include "lab/program/runtime/report.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// So many of a kernel's launches are traced if their shapes differ, or if only their arguments do.
// After that, only those whose number is a power of two are.
enum { SHAPES_TRACED = 12, ARGUMENTS_TRACED = 2, ARGUMENTS_CHECKED = 32 };

bool shapes_equal(const wl_shape *a, const wl_shape *b) {
    return !memcmp(a->grid, b->grid, sizeof a->grid) &&
           !memcmp(a->block, b->block, sizeof a->block) && a->shared_bytes == b->shared_bytes;
}

static double threads_of(const wl_shape *s) {
    return (double)extent_volume(s->grid) * (double)extent_volume(s->block);
}

double trace_scale(const launch_trace *trace, const wl_shape *shape) {
    return threads_of(shape) / threads_of(&trace->shape);
}

launch_trace *tracing_sample(kernel_info *k, const grid_launch *launch, const char *values) {
    uint64_t hash = text_hash(TEXT_HASH_START, values, k->value_bytes), number = ++k->launches;
    k->blocks += (double)extent_volume(launch->shape->grid);
    launch_trace *alike = NULL;
    for (launch_trace *t = k->traces; t < k->traces + k->trace_count; t++) {
        if (shapes_equal(&t->shape, launch->shape) && t->values_hash == hash)
            return t;
        alike = shapes_equal(&t->shape, launch->shape) ? t : alike;
    }
    bool for_faults = runtime.watch == WATCH_ALL && !checking_is_apart(launch->shape);
    size_t enough = for_faults ? ARGUMENTS_CHECKED : alike ? ARGUMENTS_TRACED : SHAPES_TRACED;
    if (k->trace_count &&
        (!*runtime.traced.path || (k->trace_count >= enough && number & (number - 1))))
        return alike ? alike : &k->traces[k->trace_count - 1];
    k->traces = reallocate(k->traces, k->trace_count + 1, sizeof *k->traces);
    launch_trace *trace = &k->traces[k->trace_count++];
    *trace = (launch_trace){*launch->shape, hash};
    if (!*runtime.traced.path)
        COPY_TEXT(trace->obstacle, "the program could not be built for tracing, which needs GCC");
    else
        snapshot_trace(k, launch, trace);
    return trace;
}

static finding *find_like(const finding_list *list, const finding *f) {
    for (finding *other = list->items; other < list->items + list->count; other++)
        if (other->type == f->type && other->line == f->line &&
            (f->type != FINDING_FAULT ||
             (other->fault.kind == f->fault.kind && other->fault.warning == f->fault.warning)) &&
            (f->type != FINDING_ACCESS ||
             (other->access.space == f->access.space && other->access.kind == f->access.kind)))
            return other;
    return NULL;
}

static void report(const kernel_info *k, finding f) {
    COPY_TEXT(f.kernel, k->name);
    report_finding(path_as_given(k->compiled->file), &f);
}

// The tracer knows only the card's arrays, and so takes the host's memory for nobody's.
static finding with_host_named(finding f) {
    const char *at = strstr(f.fault.detail, " address 0x");
    if (f.fault.kind != FAULT_OUT_OF_BOUNDS || !at)
        return f;
    uintptr_t address = strtoul(at + strlen(" address "), NULL, 16);
    void *page = (void *)(address & -(uintptr_t)getpagesize());
    if (is_runtime_space(page) || msync(page, 1, MS_ASYNC) != 0)
        return f;
    f.fault.kind = FAULT_HOST_POINTER;
    size_t verb = (size_t)(at - f.fault.detail);
    snprintf(
        f.fault.detail + verb, sizeof f.fault.detail - verb,
        " the host's memory; a pointer within a structure or an array must be from cudaMalloc too");
    return f;
}

bool tracing_tell_faults(kernel_info *k, const finding_list *findings) {
    bool stopped = false;
    FOR_FINDINGS(f, findings) {
        if (f->type != FINDING_FAULT)
            continue;
        stopped |= f->fault.kind == FAULT_OUT_OF_BOUNDS || f->fault.kind == FAULT_MISALIGNED;
        finding named = with_host_named(*f);
        if (find_like(&k->faults, &named))
            continue;
        finding *told = findings_add(&k->faults, named);
        told->launch = (int)k->launches;
        report(k, *told);
    }
    return stopped;
}

// ---- A kernel's sums ----

static void add_finding(finding_list *sums, const finding *f, const launch_trace *trace,
                        double all_us) {
    finding *sum = find_like(sums, f);
    bool first = !sum;
    sum = first ? findings_add(sums, *f) : sum;
    if (f->type == FINDING_SUMMARY) {
        sum->summary.traced_blocks += first ? 0 : f->summary.traced_blocks;
        sum->summary.sampled |= f->summary.sampled;
        sum->summary.stopped |= f->summary.stopped;
        sum->summary.crashed |= f->summary.crashed;
    } else if (f->type == FINDING_ACCESS) {
        sum->access.total = first ? (request_cost){0} : sum->access.total;
        request_cost_add(&sum->access.total, &f->access.total, trace->weight);
    } else {
        sum->cost = first ? (cost_finding){0} : sum->cost;
        double more = f->cost.instructions * trace->weight;
        sum->cost.share_pct += f->cost.share_pct * wl_relative(trace->us, all_us);
        sum->cost.instructions += more;
        sum->cost.active_lanes_pct += (f->cost.active_lanes_pct - sum->cost.active_lanes_pct) *
                                      wl_relative(more, sum->cost.instructions);
    }
}

static void complete_summary(trace_summary *s, const kernel_info *k) {
    s->traced_launches = (double)k->trace_count;
    if (k->checked.traced_launches > 0)
        *s = k->checked;
    s->launches = k->launches;
    s->blocks = k->blocks;
    s->sampled |= s->traced_blocks < s->blocks;
    if (k->launches > 1 && s->traced_blocks < s->blocks)
        snprintf(s->note, sizeof s->note,
                 "sampled %.0f of %.0f blocks, in %.0f of %.0f launches; %s", s->traced_blocks,
                 s->blocks, s->traced_launches, k->launches,
                 s->stopped ? "a block ends at its fault, so the totals are too low"
                            : "counts are scaled to all of them");
}

void tracing_finish(void) {
    for (kernel_info *k = kernels_all(); k && runtime.watch >= WATCH_SAMPLE; k = k->next) {
        finding_list sums = {0};
        if (k->checked.traced_launches > 0)
            findings_add(&sums, (finding){FINDING_SUMMARY});
        double all_us = 0;
        for (size_t i = 0; i < k->trace_count; i++)
            all_us += k->traces[i].us;
        for (const launch_trace *t = k->traces; t < k->traces + k->trace_count; t++) {
            FOR_FINDINGS(f, &t->findings) {
                if (f->type != FINDING_FAULT)
                    add_finding(&sums, f, t, all_us);
            }
        }
        for (finding *f = sums.items; f < sums.items + sums.count; f++) {
            if (f->type == FINDING_SUMMARY)
                complete_summary(&f->summary, k);
            report(k, *f);
        }
        findings_free(&sums);
    }
}
