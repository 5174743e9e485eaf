#include "lab/model/diagnosis.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

static const double NEAR_CEILING_PCT = 60;

static char *near_a_ceiling(const record *row, const run_figures *f) {
    double memory = 100 * record_number(row, "gb_per_s") / record_number(row, "peak_gb_per_s");
    double arithmetic =
        100 * record_number(row, "gflop_per_s") / record_number(row, "peak_gflop_per_s");
    if (arithmetic >= NEAR_CEILING_PCT)
        return text_format("Arithmetic is the limit: %.0f%% of the card's peak.", arithmetic);
    if (f->over_link && memory <= 150 && (memory >= 30 || f->warps_per_sm >= 8))
        return text_format("The host link is the limit: %.3g GB/s, where a copy gets %.3g.",
                           record_number(row, "gb_per_s"), record_number(row, "peak_gb_per_s"));
    if (memory > 103 || (memory >= NEAR_CEILING_PCT && f->fits_cache))
        return text_copy("The data stays on the chip: its caches and latency are the limit.");
    if (memory >= NEAR_CEILING_PCT)
        return text_format("Memory is the limit: %.0f%% of the card's bandwidth.", memory);
    return NULL;
}

char *diagnose_run(const record *row, const run_figures *f) {
    if (f->cpu_share >= 0.6)
        return text_format("The CPU is the limit: it works for %.0f%% of the time.",
                           100 * fmin(f->cpu_share, 1));
    double launch_share = f->launches * f->launch_us / record_number(row, "time_us");
    if (launch_share >= 0.4 && f->launches == 1)
        return text_format("Launch overhead is the limit: an empty kernel takes %.1f µs.",
                           f->launch_us);
    if (launch_share >= 0.4)
        return text_format("Launch overhead is the limit: %.0f launches at %.1f µs each.",
                           f->launches, f->launch_us);
    if (f->streams_data && record_has(row, "gb_per_s"))
        return text_format("Moving the data is the limit: %.3g GB/s, out and back together.",
                           record_number(row, "gb_per_s"));
    char *sentence = near_a_ceiling(row, f);
    if (sentence)
        return sentence;
    if (record_is(row, "timer", "wall") && f->launches > 0 &&
        record_number(row, "time_us") < 25 * f->launches)
        return text_copy("Launch overhead is the limit: the host launches, waits and copies.");
    if (f->in_step)
        return text_copy("Latency is the limit: the blocks wait for each other at every step.");
    double idle = record_number(row, "idle_sms");
    if (idle >= 0.2 * f->sms)
        return text_format("Too few blocks: %.0f %s %.0f of %d SMs idle.", f->blocks,
                           f->blocks == 1 ? "leaves" : "leave", idle, f->sms);
    if (f->warps_per_sm > 0 && f->warps_per_sm < 12)
        return text_format("Too few threads: %.0f %s an SM cannot hide latency.", f->warps_per_sm,
                           f->warps_per_sm == 1 ? "warp" : "warps");
    if (record_number(row, "spill_bytes") >= 64)
        return text_format("Local memory is a likely limit: %s bytes a thread.",
                           record_get(row, "spill_bytes"));
    if (launch_share >= 0.15)
        return text_copy("Latency is the limit: the kernel is too short to fill the card.");
    if (!record_has(row, "gb_per_s"))
        return text_copy("Arithmetic is the likely limit: the kernel moves little data.");
    if (!record_has(row, "peak_pct"))
        return text_copy("");
    return text_format(
        "No ceiling is near (%.2g%% of peak): latency or wasted accesses are the limit.",
        record_number(row, "peak_pct"));
}

// The access of a space that wastes most, if the space as a whole costs twice what it must.
static const record *most_wasteful(const record_list *findings, bool global) {
    const record *worst = NULL;
    double needed = 0, wasted = 0, most = 0;
    for (const record *f = findings->items; f < findings->items + findings->count; f++) {
        if (!record_is(f, "finding", "access"))
            continue;
        bool in_global = record_is(f, "space", "global");
        needed += record_number(f, in_global ? "ideal_sectors" : "requests");
        if (in_global != global)
            continue;
        double waste = global ? record_number(f, "sectors") - record_number(f, "ideal_sectors")
                              : record_number(f, "bank_conflicts");
        wasted += waste;
        if (waste > most) {
            most = waste;
            worst = f;
        }
    }
    return wasted >= needed ? worst : NULL;
}

char *diagnose_trace(const record *row, const record_list *findings) {
    const char *measured = row ? record_get(row, "diagnosis") : "";
    if (text_starts(measured, "Launch") || text_starts(measured, "The CPU") ||
        (row && record_number(row, "peak_pct") >= NEAR_CEILING_PCT))
        return text_copy(measured);
    const record *f = most_wasteful(findings, true);
    if (f) {
        double requests = record_number(f, "requests");
        return text_format(
            "Uncoalesced %s: line %s takes %.3g sectors a request where %.3g would do.",
            record_is(f, "access", "load") ? "reads" : "writes", record_get(f, "line"),
            record_number(f, "sectors") / requests, record_number(f, "ideal_sectors") / requests);
    }
    if ((f = most_wasteful(findings, false)))
        return text_format("Bank conflicts: line %s repeats each request %.3g times.",
                           record_get(f, "line"),
                           record_number(f, "bank_conflicts") / record_number(f, "requests"));
    return text_copy(measured);
}
