// The table of `warplab bench`. It is made from result rows alone, so a saved run prints as it did.
#include "cli/bench.h"

#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "views/canvas.h"
#include "views/format.h"
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

// The figures of one case with one state of the cache. NaN where there is none.
typedef struct {
    double original_us, vendor_us, tuned_us, peak_pct;
} timings;

__attribute__((format(printf, 3, 4))) static void line(const bench_table *t, style s,
                                                       const char *format, ...) {
    char text[1400];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    display d = display_of(t->stream);
    display_line(&d, t->stream, s, text);
    fflush(t->stream);
}

// Right-aligned in cells, which printf cannot count.
static figure cell_of(figure f, int width) {
    figure padded;
    int spaces = width - text_width(f.text);
    snprintf(padded.text, sizeof padded.text, "%*s%s", spaces > 0 ? spaces : 1, "", f.text);
    return padded;
}

// With more digits than format_ratio, since targets lie within 1% of each other.
static figure ratio_of(double other_us, double us) {
    figure f = {"-"};
    double ratio = other_us / us;
    if (!isnan(ratio))
        snprintf(f.text, sizeof f.text, "%.*f×", ratio < 1.2 ? 3 : ratio < 10 ? 2 : 1, ratio);
    return f;
}

static bool has_settings(const record *row, const record *settings) {
    for (field f = {0}; record_next(settings, &f);)
        if (!record_is(row, f.name, f.value))
            return false;
    return true;
}

static const record *row_of(const bench_case *c, const record_list *rows, const char *variant,
                            const char *cache) {
    if (!variant)
        return NULL;
    char *request =
        text_format("%s %s variant=%s cache=%s", c->experiment, c->settings, variant, cache);
    record settings = {0};
    request_parse(request, &settings, NULL);
    const record *latest = NULL;
    for (size_t i = 0; i < rows->count; i++)
        if (has_settings(&rows->items[i], &settings))
            latest = &rows->items[i];
    record_free(&settings);
    free(request);
    return latest;
}

static double number_of(const record *row, const char *column) {
    return row && row_ok(row) ? record_number(row, column) : NAN;
}

static double time_of(const bench_case *c, const record *row, const char *column) {
    return number_of(row, column) / (c->per ? number_of(row, c->per) : 1);
}

static timings timings_of(const bench_case *c, const record_list *rows, const char *cache) {
    const record *tuned = row_of(c, rows, "tuned", cache);
    return (timings){
        .original_us = time_of(c, row_of(c, rows, c->original, cache), "time_us"),
        .vendor_us = c->peer == PEER_CUB
                         ? time_of(c, tuned, "cub_us")
                         : time_of(c, row_of(c, rows, bench_vendor(c), cache), "time_us"),
        .tuned_us = time_of(c, tuned, "time_us"),
        .peak_pct = number_of(tuned, "peak_pct"),
    };
}

// Such as "1.8× met". Counts a target that is met in `*tally`.
static figure judge(const bench_case *c, const timings *hot, double target, int *tally) {
    bool by_time = c->peer == PEER_NONE;
    double margin = by_time ? target - hot->tuned_us : hot->vendor_us / hot->tuned_us - target;
    const char *outcome = isnan(margin) ? "" : margin >= 0 ? " met" : " missed";
    *tally += margin >= 0;
    figure f;
    snprintf(f.text, sizeof f.text, "%g%s%s", target, by_time ? " µs" : "×", outcome);
    return f;
}

// Says why a figure is missing. What the card cannot hold or run is skipped; the rest has failed.
static void explain_gaps(bench_table *t, const bench_case *c, const record_list *rows) {
    const char *variants[] = {c->original, bench_vendor(c), "tuned"};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const record *row = row_of(c, rows, variants[i], "hot");
        if (row && row_ok(row))
            row = row_of(c, rows, variants[i], "cold");
        if (!row || row_ok(row))
            continue;
        const char *status = record_get(row, "status");
        bool skipped = text_equal(status, "invalid") || text_equal(status, "unavailable");
        t->failed |= !skipped;
        if (t->layout != BENCH_MARKDOWN)
            line(t, skipped ? ROLE_WARNING : ROLE_BAD, "  %s: %s: %s", variants[i],
                 skipped ? "skipped" : status, record_get(row, "message"));
    }
}

static void print_timings(const bench_table *t, const char *cache, const timings *s,
                          const char *targets) {
    if (isnan(s->original_us) && isnan(s->vendor_us) && isnan(s->tuned_us))
        return;
    line(t, ROLE_PLAIN, " %-4s%s%s%s%s%s%s%s", cache, cell_of(format_time(s->original_us), 9).text,
         cell_of(format_time(s->vendor_us), 9).text, cell_of(format_time(s->tuned_us), 9).text,
         cell_of(ratio_of(s->original_us, s->tuned_us), 8).text,
         cell_of(ratio_of(s->vendor_us, s->tuned_us), 8).text,
         cell_of(format_percent(s->peak_pct), 6).text, targets);
}

static const char *unit_of(const bench_case *c) {
    return !c->per ? "" : text_equal(c->per, "frames") ? ", a frame" : ", a step";
}

static bool has_rows(const bench_case *c, const record_list *rows) {
    return row_of(c, rows, c->original, "hot") || row_of(c, rows, bench_vendor(c), "hot") ||
           row_of(c, rows, "tuned", "hot");
}

void bench_table_add(bench_table *t, const bench_case *c, const record_list *rows) {
    if (!has_rows(c, rows)) // a saved run may be of some experiments, or of an older release
        return;
    timings hot = timings_of(c, rows, "hot"), cold = timings_of(c, rows, "cold");
    t->measured += !isnan(hot.tuned_us) && (c->peer == PEER_NONE || !isnan(hot.vendor_us));
    figure floor = judge(c, &hot, c->floor, &t->floors), goal = judge(c, &hot, c->goal, &t->goals);
    if (t->layout == BENCH_SIZES) {
        line(t, ROLE_PLAIN, "%-7s%-30s%s%s%s  %s", c->experiment, c->settings,
             cell_of(format_time(hot.vendor_us), 9).text,
             cell_of(format_time(hot.tuned_us), 9).text,
             cell_of(ratio_of(hot.vendor_us, hot.tuned_us), 9).text, floor.text);
    } else if (t->layout == BENCH_MARKDOWN) {
        line(t, ROLE_PLAIN, "| %s %s%s | %s | %s | %s | %s | %s | %s | %s | %s | %s |",
             c->experiment, c->settings, unit_of(c), format_time(hot.original_us).text,
             format_time(hot.vendor_us).text, format_time(hot.tuned_us).text,
             ratio_of(hot.vendor_us, hot.tuned_us).text, floor.text, goal.text,
             format_percent(hot.peak_pct).text, format_time(cold.tuned_us).text,
             ratio_of(cold.vendor_us, cold.tuned_us).text);
    } else {
        char *targets = text_format("  %s, %s", floor.text, goal.text);
        line(t, STYLE_BOLD, "%s %s%s", c->experiment, c->settings, unit_of(c));
        print_timings(t, "hot", &hot, targets);
        print_timings(t, "cold", &cold, "");
        free(targets);
    }
    explain_gaps(t, c, rows);
}

static void print_ceilings(const bench_table *t, const record *ceilings) {
    if (!row_ok(ceilings)) {
        line(t, ROLE_WARNING, "no ceilings: %s", record_get(ceilings, "message"));
        return;
    }
    line(t, ROLE_PLAIN, "memory read %.0f GB/s, host link %.1f GB/s, empty launch %s",
         record_number(ceilings, "read_gb_per_s"), record_number(ceilings, "link_gb_per_s"),
         format_time(record_number(ceilings, "launch_us")).text);
    line(t, ROLE_PLAIN, "FP32 %.1f TFLOP/s, FP64 %.1f TFLOP/s",
         record_number(ceilings, "fp32_gflop_per_s") / 1000,
         record_number(ceilings, "fp64_gflop_per_s") / 1000);
}

void bench_table_start(const bench_table *t, const record *card) {
    line(t, STYLE_BOLD, "%s", record_get(card, "device"));
    if (record_has(card, "status"))
        print_ceilings(t, card);
    line(t, ROLE_PLAIN, "%s", "");
    if (t->layout == BENCH_SIZES) {
        line(t, ROLE_FAINT, "%-37s%9s%9s%9s  %s", "", "cuBLAS", "tuned", "speed-up", "floor");
    } else if (t->layout == BENCH_MARKDOWN) {
        line(t, ROLE_PLAIN,
             "| case | original | vendor | tuned | vendor / tuned | floor | goal "
             "| of ceiling | tuned, cold | vendor / tuned, cold |");
        line(t, ROLE_PLAIN, "| --- | --: | --: | --: | --: | --- | --- | --: | --: | --: |");
    } else {
        line(t, ROLE_FAINT, "%32s%16s%6s  %s", "", "speed-up over", "of", "on an H100:");
        line(t, ROLE_FAINT, "%14s%9s%9s%8s%8s%6s  %s", "original", "vendor", "tuned", "orig.",
             "vendor", "peak", "floor, goal");
    }
}

void bench_table_end(const bench_table *t) {
    line(t, ROLE_PLAIN, "%s", "");
    if (t->layout == BENCH_SIZES) {
        line(t, ROLE_PLAIN, "Met: %d of %d floors.", t->floors, t->measured);
        return;
    }
    line(t, ROLE_PLAIN, "Met: %d of %d floors, %d of %d goals.", t->floors, t->measured, t->goals,
         t->measured);
    line(t, ROLE_FAINT, "Well over 100%% of a ceiling means that the data stayed on the chip.");
}
