// The roofline and the timeline: plots of how a run used the machine.
#include "lab/model/program_rows.h"
#include "views/plot/samples.h"

#include "lab/model/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// ---- The roofline ----

enum { MOST_DOT_SERIES = 12, MOST_ROOFS = 4 };

typedef struct {
    double bytes, flops; // a second, in units of 1e9
    bool link;           // the bytes come over the host link
} rates;

static bool has_rates(const record *row, const char *bytes, const char *flops, rates *r) {
    *r = (rates){row_figure(row, bytes), row_figure(row, flops),
                 record_is(row, "memory", "zero-copy")};
    return r->bytes > 1e-12 && r->bytes < 1e12 && r->flops > 1e-12 && r->flops < 1e12;
}

static bool is_dot(const record *row, rates *r) {
    return row_ok(row) && has_rates(row, "gb_per_s", "gflop_per_s", r);
}

// Ceilings are measured, so those of one card differ a little from day to day.
static void add_roof(const record *row, rates *roofs, size_t *count) {
    rates roof;
    if (*count == MOST_ROOFS || !has_rates(row, "peak_gb_per_s", "peak_gflop_per_s", &roof))
        return;
    for (size_t i = 0; i < *count; i++)
        if (fabs(roofs[i].bytes / roof.bytes - 1) < 0.1 &&
            fabs(roofs[i].flops / roof.flops - 1) < 0.1)
            return;
    roofs[(*count)++] = roof;
}

static void draw_roofs(plot *p, const rates *roofs, size_t count) {
    axis_fit_x(p, SCALE_LOG);
    double low = p->x.low / 2, high = p->x.high * 2;
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, roofs[i].flops / roofs[i].bytes / 4);
        high = fmax(high, roofs[i].flops / roofs[i].bytes * 4);
    }
    for (const rates *roof = roofs; roof < roofs + count; roof++) {
        char *name = text_format("%s: %s, %s", roof->link ? "zero-copy" : "roof",
                                 format_column("gb_per_s", roof->bytes).text,
                                 format_column("gflop_per_s", roof->flops).text);
        plot_series *s = plot_add_series(p, name, SERIES_GUIDE);
        series_add_point(s, low, low * roof->bytes, 0);
        series_add_point(s, roof->flops / roof->bytes, roof->flops, 0);
        series_add_point(s, high, roof->flops, 0);
        free(name);
    }
    axis_fit_y(p, SCALE_LOG);
    p->x.low = low;
    p->x.high = high;
    p->x.binary = p->x.whole = false;
    p->x.stop_count = 0;
}

// What places a dot is its problem, and the first settings of a problem are its sizes.
static figure problem_detail(const record *row, const char *variant) {
    figure detail;
    snprintf(detail.text, sizeof detail.text, "%s", variant);
    int count = 0;
    for (field f = {0}; count < 2 && row_next_parameter(row, &f);) {
        size_t length = strlen(detail.text);
        if (role_by_name(NULL, f.name) != PARAMETER_PROBLEM || !*f.value)
            continue;
        snprintf(detail.text + length, sizeof detail.text - length, "%s%s=%s", length ? " " : "",
                 f.name, f.value);
        count++;
    }
    return detail;
}

static const record *roofline_anchor(const sample_set *s) {
    rates r;
    if (is_dot(s->focus.row, &r))
        return s->focus.row;
    for (size_t i = s->to; i-- > s->from;)
        if (is_dot(&s->rows[i], &r))
            return &s->rows[i];
    return NULL;
}

// Of each variant and memory mode, at about one intensity. The others would only add a column of
// dots below it. Returns how many runs they stand for.
static size_t find_highest(const sample_set *s, uint64_t origin_key, const record **highest) {
    hash_index index = {0};
    size_t runs = 0;
    for (size_t i = s->from; i < s->to; i++) {
        const record *row = &s->rows[i];
        row_facts facts = row_study(row, NULL);
        rates r;
        if (!samples_include(s, i) || facts.origin_key != origin_key || !is_dot(row, &r))
            continue;
        uint64_t key = (uint64_t)lround(log2(r.flops / r.bytes)) * 2 + r.link;
        const record **place =
            &highest[index_add(&index, settings_hash(key, facts.experiment, facts.variant))];
        if (!*place || r.flops >= row_figure(*place, "gflop_per_s"))
            *place = row;
        runs++;
    }
    index_free(&index);
    return runs;
}

// Different problems can share this picture, since their dots are not joined.
void build_roofline(plot *p, const sample_set *s) {
    const record *anchor = roofline_anchor(s);
    if (!anchor) {
        p->problem = text_copy(
            "a roofline needs measured or estimated runs that count both bytes and arithmetic");
        return;
    }
    row_facts wanted = row_study(anchor, NULL);
    bool mixed = false, cached = false;
    for (size_t i = s->from; i < s->to; i++)
        mixed |= !record_is(&s->rows[i], "experiment", wanted.experiment);
    hash_index names = {0};
    rates roofs[MOST_ROOFS], r;
    size_t roof_count = 0, left_out = 0;
    add_roof(anchor, roofs, &roof_count);
    const record **highest = allocate(s->to - s->from + 1, sizeof(record *));
    size_t runs = find_highest(s, wanted.origin_key, highest), dots = 0;
    for (const record *row; (row = highest[dots]) && is_dot(row, &r); dots++) {
        row_facts facts = row_study(row, NULL);
        char *name = text_format("%s%s", mixed ? facts.experiment : facts.variant,
                                 r.link ? " zero-copy" : "");
        size_t at = index_add(&names, text_hash_string(0, name));
        if (at == p->count && at < MOST_DOT_SERIES)
            plot_add_series(p, name, SERIES_DOTS);
        free(name);
        left_out += at >= p->count;
        if (at >= p->count)
            continue;
        plot_point *dot =
            series_add_point(&p->series[at], r.flops / r.bytes, r.flops, (size_t)(row - s->rows));
        dot->detail = problem_detail(row, mixed ? facts.variant : "");
        dot->estimate = facts.origin == TIME_ESTIMATED;
        cached |= r.bytes > record_number(row, "peak_gb_per_s");
        add_roof(row, roofs, &roof_count);
    }
    index_free(&names);
    free(highest);
    if (p->count == 0) {
        p->problem = text_copy("there are no runs of that device to plot");
        return;
    }
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    axis_name(&p->x, "intensity", "FLOP per byte");
    axis_name(&p->y, "gflop_per_s", format_label("gflop_per_s"));
    draw_roofs(p, roofs, roof_count);
    p->title = text_format("%s%sroofline", mixed ? "" : wanted.experiment, mixed ? "" : ": ");
    p->settings = text_copy("");
    p->origin = row_origin(anchor);
    p->stand_in = wanted.origin != TIME_MEASURED;
    if (runs > dots)
        plot_note(p, "the highest of each at one intensity");
    if (left_out)
        plot_note(p, "%zu runs of further variants left out", left_out);
    if (cached)
        plot_note(p, "a dot above its slope was served from cache");
    if (roof_count == 0)
        plot_note(p, "these runs have no measured ceilings");
}

// ---- The timeline ----

enum { MOST_LANES = 1 + WL_STREAMS, MOST_SPANS = 4096 };

static plot_series *lane_named(plot *p, const char *name) {
    for (size_t i = 0; i < p->count; i++)
        if (text_equal(p->series[i].name, name))
            return &p->series[i];
    return p->count < MOST_LANES ? plot_add_series(p, name, SERIES_DOTS) : NULL;
}

static void add_span(plot *p, const char *text, size_t row) {
    text_list parts = {0};
    text_list_split(&parts, text, ":");
    double start = parts.count == 4 ? strtod(parts.items[2], NULL) : NAN;
    double end = parts.count == 4 ? strtod(parts.items[3], NULL) : NAN;
    plot_series *lane =
        start > -1e15 && end >= start && end < 1e15 ? lane_named(p, parts.items[0]) : NULL;
    if (lane) {
        figure *name = &series_add_point(lane, start, end, row)->detail;
        snprintf(name->text, sizeof name->text, "%s", parts.items[1]);
        if (text_list_find(&p->span_names, name->text) == p->span_names.count)
            text_list_add(&p->span_names, name->text);
        p->x.low = fmin(p->x.low, start);
        p->x.high = fmax(p->x.high, end);
    }
    text_list_free(&parts);
}

static int by_lane_name(const void *left, const void *right) {
    return strcmp(((const plot_series *)left)->name, ((const plot_series *)right)->name);
}

// The time that is covered by the CPU's spans, the streams' or both.
static double busy_us(const plot *p, bool cpu, bool streams) {
    plot_series all = {.look = SERIES_DOTS};
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count && (text_equal(s->name, "cpu") ? cpu : streams); i++)
            series_add_point(&all, s->points[i].x, s->points[i].y, 0);
    if (all.count)
        series_sort(&all);
    double busy = 0, reached = -INFINITY;
    for (size_t i = 0; i < all.count; i++) {
        busy += fmax(0, all.points[i].y - fmax(reached, all.points[i].x));
        reached = fmax(reached, all.points[i].y);
    }
    free(all.points);
    return busy;
}

static int by_size(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// The emulator runs one span at a time, and its times are not a card's. So each span becomes one
// step, in the order in which they began.
static void keep_only_order(plot *p) {
    double *starts = allocate(MOST_SPANS, sizeof *starts);
    size_t count = 0, steps = 0;
    for (const plot_series *s = p->series; s < p->series + p->count; s++)
        for (size_t i = 0; i < s->count; i++)
            starts[count++] = s->points[i].x;
    qsort(starts, count, sizeof *starts, by_size);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || starts[i] != starts[steps - 1])
            starts[steps++] = starts[i];
    for (const plot_series *s = p->series; s < p->series + p->count; s++) {
        for (plot_point *span = s->points; span < s->points + s->count; span++) {
            const double *place = bsearch(&span->x, starts, steps, sizeof *starts, by_size);
            span->x = (double)(place - starts);
            span->y = span->x + 1;
        }
    }
    free(starts);
    p->x.low = 0;
    p->x.high = (double)steps;
    p->x.whole = true;
    free(p->origin);
    p->origin = text_copy("emulated: order only");
    plot_note(p, "lengths and overlap need a GPU");
}

void build_timeline(plot *p, const sample_set *s) {
    const sample *a = s->items + s->count;
    while (a-- > s->items + 1 &&
           !(record_has(a->row, "timeline") && (!s->choice->focus || a->key == s->focus.key)))
        continue;
    text_list spans = {0};
    if (!s->choice->focus || a->key == s->focus.key)
        text_list_split(&spans, record_get(a->row, "timeline"), " ");
    p->x.high = -INFINITY;
    for (size_t i = 0; i < spans.count && i < MOST_SPANS; i++)
        add_span(p, spans.items[i], a->position);
    text_list_free(&spans);
    if (p->count == 0) {
        p->problem = text_copy("this run has no timeline; warplab run --timeline records one");
        return;
    }
    qsort(p->series, p->count, sizeof *p->series, by_lane_name);
    for (size_t i = 0; i < p->count; i++)
        series_sort(&p->series[i]);
    p->x.high = p->x.high > p->x.low ? p->x.high : p->x.low + 1;
    // A program's spans are on the clock of its estimates.
    bool emulated = row_emulated(a->row) && !(row_of_program(a->row) && row_estimated(a->row));
    axis_name(&p->x, emulated ? "step" : "time_us", emulated ? "step" : "time");
    axis_name(&p->y, "time_us", "time");
    samples_describe(s, &a, 1, NO_PARAMETER, NO_PARAMETER, "timeline", p);
    if (emulated) {
        keep_only_order(p);
        return;
    }
    double cpu = busy_us(p, true, false), streams = busy_us(p, false, true);
    double both = fmax(0, cpu + streams - busy_us(p, true, true));
    if (cpu > 0 && streams > 0)
        plot_note(p, "CPU and GPU overlap %.0f%% of the time", 100 * both / (p->x.high - p->x.low));
}
