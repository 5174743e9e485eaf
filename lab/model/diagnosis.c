#include "lab/model/diagnosis.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

static const double NEAR_CEILING_PCT = 60;

const char *const limit_names[LIMIT_UNKNOWN + 1] = {"memory",  "L2",     "shared", "arithmetic",
                                                    "latency", "launch", "CPU",    ""};

limit_kind row_limit(const record *row) {
    limit_kind limit = 0;
    while (limit < LIMIT_UNKNOWN && !record_is(row, "limited_by", limit_names[limit]))
        limit++;
    return limit;
}

bool blame(record *row, limit_kind limit, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *sentence = text_vformat(format, values);
    va_end(values);
    record_set(row, "limited_by", limit_names[limit]);
    record_set(row, "diagnosis", sentence);
    free(sentence);
    return true;
}

static bool near_a_ceiling(record *row, const run_figures *f) {
    double memory = 100 * record_number(row, "gb_per_s") / record_number(row, "peak_gb_per_s");
    double arithmetic =
        100 * record_number(row, "gflop_per_s") / record_number(row, "peak_gflop_per_s");
    if (arithmetic >= NEAR_CEILING_PCT)
        return blame(row, LIMIT_ARITHMETIC, "Arithmetic is the limit: %.0f%% of the card's peak.",
                     arithmetic);
    if (f->over_link && memory <= 150 && (memory >= 30 || f->warps_per_sm >= 8))
        return blame(row, LIMIT_MEMORY,
                     "The host link is the limit: %.3g GB/s, where a copy gets %.3g.",
                     record_number(row, "gb_per_s"), record_number(row, "peak_gb_per_s"));
    if (memory > 103 || (memory >= NEAR_CEILING_PCT && f->fits_cache))
        return blame(row, LIMIT_L2,
                     "The data stays on the chip: its caches and latency are the limit.");
    if (memory >= NEAR_CEILING_PCT)
        return blame(row, LIMIT_MEMORY, "Memory is the limit: %.0f%% of the card's bandwidth.",
                     memory);
    return false;
}

bool diagnose_run(record *row, const run_figures *f) {
    if (f->cpu_share >= 0.6)
        return blame(row, LIMIT_CPU, "The CPU is the limit: it works for %.0f%% of the time.",
                     100 * fmin(f->cpu_share, 1));
    double launch_share = f->launches * f->launch_us / record_number(row, "time_us");
    if (launch_share >= 0.4 && f->launches == 1)
        return blame(row, LIMIT_LAUNCH,
                     "Launch overhead is the limit: an empty kernel takes %.1f µs.", f->launch_us);
    if (launch_share >= 0.4)
        return blame(row, LIMIT_LAUNCH,
                     "Launch overhead is the limit: %.0f launches at %.1f µs each.", f->launches,
                     f->launch_us);
    if (f->streams_data && record_has(row, "gb_per_s"))
        return blame(row, LIMIT_MEMORY,
                     "Moving the data is the limit: %.3g GB/s, out and back together.",
                     record_number(row, "gb_per_s"));
    if (near_a_ceiling(row, f))
        return true;
    if (record_is(row, "timer", "wall") && f->launches > 0 &&
        record_number(row, "time_us") < 25 * f->launches)
        return blame(row, LIMIT_LAUNCH,
                     "Launch overhead is the limit: the host launches, waits and copies.");
    if (f->in_step)
        return blame(row, LIMIT_LATENCY,
                     "Latency is the limit: the blocks wait for each other at every step.");
    if (f->warps_per_sm > 0 && f->warps_per_sm < 12 && 2 * f->blocks >= f->sms)
        return blame(row, LIMIT_LATENCY,
                     "Too few warps: %.0f per SM cannot hide the wait for loads.", f->warps_per_sm);
    double idle = record_number(row, "idle_sms");
    if (idle >= 0.2 * f->sms)
        return blame(row, LIMIT_LATENCY, "Too few blocks: %.0f %s %.0f of %d SMs idle.", f->blocks,
                     f->blocks == 1 ? "leaves" : "leave", idle, f->sms);
    if (record_number(row, "spill_bytes") >= 64)
        return blame(row, LIMIT_MEMORY, "Local memory is a likely limit: %s bytes a thread.",
                     record_get(row, "spill_bytes"));
    if (launch_share >= 0.15)
        return blame(row, LIMIT_LATENCY,
                     "Latency is the limit: the kernel is too short to fill the card.");
    if (!record_has(row, "gb_per_s"))
        return blame(row, LIMIT_ARITHMETIC,
                     "Arithmetic is the likely limit: the kernel moves little data.");
    if (!record_has(row, "peak_pct"))
        return false;
    return blame(row, LIMIT_UNKNOWN,
                 "No ceiling is near (%.2g%% of peak): latency or wasted accesses are the limit.",
                 record_number(row, "peak_pct"));
}

char *diagnose_trace(const record *row, const finding_list *findings) {
    limit_kind limit = row_limit(row);
    bool settled = limit == LIMIT_LAUNCH || limit == LIMIT_CPU ||
                   record_has(row, "limit_launch_us") ||
                   record_number(row, "peak_pct") >= NEAR_CEILING_PCT;
    record better = {0};
    char *sentence = text_copy(record_get(
        !settled && diagnose_waste(&better, LIMIT_UNKNOWN, findings) ? &better : row, "diagnosis"));
    record_free(&better);
    return sentence;
}
