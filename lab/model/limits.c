// The sentence for a solve whose limits are known: see diagnosis.h.
#include "lab/base/text.h"
#include "lab/model/diagnosis.h"
#include <math.h>

// Of the accesses to a space, the line that wastes most, if waste makes up half of their cost.
static const finding *most_wasteful(const finding_list *findings, memory_space space,
                                    bool by_repeats) {
    const finding *worst = NULL;
    double needed = 0, wasted = 0, most = 0;
    FOR_FINDINGS(f, findings) {
        if (f->type != FINDING_ACCESS || f->access.space != space)
            continue;
        const request_cost *total = &f->access.total;
        double waste = by_repeats ? total->repeats : request_waste(total) - total->repeats;
        needed += space == SPACE_GLOBAL && !by_repeats ? total->ideal_sectors : total->requests;
        wasted += waste;
        if (waste > most) {
            most = waste;
            worst = f;
        }
    }
    return wasted >= needed ? worst : NULL;
}

static double each(const finding *f, double total) { return total / f->access.total.requests; }

bool diagnose_waste(record *row, limit_kind limit, const finding_list *findings) {
    const finding *f;
    bool on_chip = limit == LIMIT_SHARED || limit == LIMIT_UNKNOWN;
    if ((limit != LIMIT_MEMORY && (f = most_wasteful(findings, SPACE_GLOBAL, true))) ||
        (on_chip && (f = most_wasteful(findings, SPACE_SHARED, true))))
        return blame(row, limit,
                     "Contention: line %d queues %.3g atomics a request on one address.", f->line,
                     1 + each(f, f->access.total.repeats));
    if ((f = most_wasteful(findings, SPACE_GLOBAL, false)))
        return blame(row, limit,
                     "Uncoalesced %s: line %d takes %.3g sectors a request where %.3g would do.",
                     f->access.kind == ACCESS_LOAD ? "reads" : "writes", f->line,
                     each(f, f->access.total.sectors), each(f, f->access.total.ideal_sectors));
    if (on_chip && (f = most_wasteful(findings, SPACE_SHARED, false)))
        return blame(row, limit, "Bank conflicts: line %d repeats each request %.3g times.",
                     f->line, each(f, f->access.total.bank_conflicts));
    if (on_chip && (f = most_wasteful(findings, SPACE_CONSTANT, true)))
        return blame(row, limit, "Constant memory: line %d reads %.3g addresses one after another.",
                     f->line, 1 + each(f, f->access.total.repeats));
    return false;
}

static bool blame_latency(record *row, const limit_figures *f) {
    double warps = f->warps * fmin(f->resident_blocks, ceil(f->blocks / f->sms));
    if (f->blocks < f->sms / 2)
        return blame(row, LIMIT_LATENCY, "Too few blocks: %.0f %s %.0f of %.0f SMs idle.",
                     f->blocks, f->blocks == 1 ? "leaves" : "leave", f->sms - f->blocks, f->sms);
    if (warps <= 16)
        return blame(row, LIMIT_LATENCY,
                     "Too few warps: %.0f per SM cannot hide the wait for %s results.", warps,
                     warps == 1 ? "its" : "their");
    return blame(row, LIMIT_LATENCY,
                 "Latency is the limit: each warp waits for one result after another.");
}

static bool blame_launch(record *row, const limit_figures *f) {
    if (f->launches * f->blocks * f->block_start_us > f->us[LIMIT_LAUNCH] / 2)
        return blame(row, LIMIT_LAUNCH,
                     "Too many small blocks: starting %.0f of them is the limit.", f->blocks);
    if (f->launches > 1)
        return blame(row, LIMIT_LAUNCH,
                     "Launch overhead is the limit: %.0f launches at %.2g µs each.", f->launches,
                     f->us[LIMIT_LAUNCH] / f->launches);
    return blame(row, LIMIT_LAUNCH,
                 "Launch overhead is the limit: the kernel does too little to outweigh it.");
}

bool diagnose_limits(record *row, const limit_figures *f, const finding_list *findings) {
    limit_kind top = 0;
    for (limit_kind limit = 0; limit < LIMIT_CPU; limit++)
        top = f->us[limit] > f->us[top] ? limit : top;
    if (top <= LIMIT_SHARED && diagnose_waste(row, top, findings))
        return true;
    if (top == LIMIT_LAUNCH)
        return blame_launch(row, f);
    if (top == LIMIT_LATENCY || (top != LIMIT_MEMORY && f->blocks < f->sms / 2))
        return blame_latency(row, f) && (record_set(row, "limited_by", limit_names[top]), true);
    if (top == LIMIT_ARITHMETIC && f->active_lanes_pct < 60)
        return blame(row, top, "Idle lanes: only %.0f%% of a warp's lanes work on an instruction.",
                     f->active_lanes_pct);
    static const char *const sentences[] = {
        [LIMIT_MEMORY] = "Memory is the limit: the data does not come from the L2.",
        [LIMIT_L2] = "The L2 is the limit: the data stays there, but not in the SMs.",
        [LIMIT_SHARED] = "Loads from shared memory and the L1 are the limit.",
        [LIMIT_ARITHMETIC] =
            "Arithmetic is the limit: the SMs issue instructions as fast as they can.",
    };
    return blame(row, top, "%s",
                 top == LIMIT_MEMORY && f->over_link
                     ? "The host link is the limit: every read crosses it."
                     : sentences[top]);
}
