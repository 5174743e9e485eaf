#include "lab/program/observation.h"

#include <math.h>
#include <stdlib.h>

enum { KEPT_NOTES = 8 };

const char *const sum_names[SUMS] = {
    "limit_memory_us", "limit_l2_us", "limit_shared_us", "limit_arithmetic_us", "limit_latency_us",
    "limit_launch_us", "us",          "sectors",         "ideal_sectors",       "bank_conflicts",
    "instructions"};

// Kernels beyond the limit count for the last.
static kernel_total *total_for(observation *o, const record *launch) {
    for (size_t i = 0; i < o->kernel_count; i++)
        if (record_is(&o->kernels[i].longest, "kernel", record_get(launch, "kernel")) ||
            i + 1 == KERNEL_LIMIT)
            return &o->kernels[i];
    o->kernels = reallocate(o->kernels, o->kernel_count + 1, sizeof *o->kernels);
    o->kernels[o->kernel_count] = (kernel_total){record_copy(launch)};
    return &o->kernels[o->kernel_count++];
}

static void add_launch(observation *o, const record *launch) {
    kernel_total *k = total_for(o, launch);
    k->launches++;
    for (int i = 0; i < SUMS; i++)
        k->sums[i] += record_number(launch, sum_names[i]);
    k->lanes_pct +=
        record_number(launch, "active_lanes_pct") * record_number(launch, "instructions");
    if (!*k->note)
        COPY_TEXT(k->note, record_get(launch, "note"));
    if (record_number(launch, "us") > record_number(&k->longest, "us")) {
        record_free(&k->longest);
        k->longest = record_copy(launch);
    }
}

static void add_copy(observation *o, const record *copy) {
    int way = text_position("in,out,within,fill", record_get(copy, "way"));
    if (way < 0)
        return;
    o->copy_us[way] += record_number(copy, "us");
    o->copy_bytes[way] += record_number(copy, "bytes");
}

static void add_interval(observation *o, const record *event) {
    double start_us = record_number(event, "start_us"), us = record_number(event, "us");
    if (isnan(start_us + us))
        return;
    if ((o->busy_count & (o->busy_count + 1)) == 0)
        o->busy = reallocate(o->busy, 2 * o->busy_count + 1, sizeof *o->busy);
    o->busy[o->busy_count++] = (interval){start_us, start_us + us};
}

static int earliest_first(const void *left, const void *right) {
    const interval *a = left, *b = right;
    return (a->start_us > b->start_us) - (a->start_us < b->start_us);
}

double observation_overlap_us(const observation *o) {
    if (!o->busy)
        return 0;
    qsort(o->busy, o->busy_count, sizeof *o->busy, earliest_first);
    double overlap_us = 0, reached_us = -INFINITY;
    for (size_t i = 0; i < o->busy_count; i++) {
        overlap_us += fmax(fmin(reached_us, o->busy[i].end_us) - o->busy[i].start_us, 0);
        reached_us = fmax(reached_us, o->busy[i].end_us);
    }
    return overlap_us;
}

// After one of these CUDA fails every call, whether the program has looked or not.
static bool ends_context(const record *error) {
    return text_position("cudaErrorIllegalAddress,cudaErrorLaunchTimeout,cudaErrorAssert,"
                         "cudaErrorHardwareStackError,cudaErrorIllegalInstruction,"
                         "cudaErrorMisalignedAddress,cudaErrorInvalidAddressSpace,"
                         "cudaErrorInvalidPc,cudaErrorLaunchFailure",
                         record_get(error, "name")) >= 0;
}

static void add_error(observation *o, const record *error) {
    if (o->seen_error.size == 0)
        o->seen_error = record_copy(error);
    if (o->error.size == 0 && (!record_has(error, "looked_at") || ends_context(error)))
        o->error = record_copy(error);
}

void observation_add(observation *o, record *event) {
    bool launch = record_is(event, "event", "launch"), copy = record_is(event, "event", "copy");
    if (launch)
        add_launch(o, event);
    if (copy)
        add_copy(o, event);
    if (launch || copy)
        add_interval(o, event);
    const char *text = record_get(event, "text");
    if (record_is(event, "event", "error"))
        add_error(o, event);
    else if (record_is(event, "event", "finding") && o->findings.count < KEPT_FINDINGS)
        findings_add(&o->findings, finding_decode(event));
    else if (record_is(event, "event", "note") && o->notes.count < KEPT_NOTES &&
             text_list_find(&o->notes, text) == o->notes.count)
        text_list_add(&o->notes, text);
    else if (record_is(event, "event", "answer") && o->answers.count < KEPT_ANSWERS)
        record_list_take(&o->answers, event);
    else if ((launch || copy) && o->spans.count < KEPT_SPANS)
        record_list_take(&o->spans, event);
}

void observation_free(observation *o) {
    for (size_t i = 0; i < o->kernel_count; i++)
        record_free(&o->kernels[i].longest);
    free(o->kernels);
    free(o->busy);
    record_list_free(&o->spans);
    record_list_free(&o->answers);
    findings_free(&o->findings);
    text_list_free(&o->notes);
    record_free(&o->error);
    record_free(&o->seen_error);
    *o = (observation){0};
}
