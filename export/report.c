#include "export/report.h"

#include "export/markup.h"
#include "lab/base/files.h"
#include "lab/base/index.h"
#include "lab/model/settings.h"
#include "views/limits.h"
#include "views/plot/model.h"
#include "views/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// For each experiment. A page is for reading; the CSV has the rest.
enum { MOST_ROWS = 2000, MOST_OF_A_KIND = 12, FEW_COMMANDS = 12 };
enum { MOST_SECTIONS = 100, MOST_MACHINES = 100, PAGE_LETTERS = 132 };

typedef struct {
    const record_list *rows;
    const catalogue *catalogue;
    report_options options;
} report;

// The rows of one experiment. They share their bytes with the report's.
typedef struct {
    FILE *stream;
    const catalogue *catalogue;
    record_list rows;
    hash_index pictures; // that it has shown
} section;

static void element(FILE *stream, const char *tag, const char *class, const char *text) {
    fprintf(stream, *class ? "<%s class=\"%s\">" : "<%s>", tag, class);
    markup_text(stream, text);
    fprintf(stream, "</%s>", tag);
}

// ---- Pictures ----

static plot *build(const section *s, plot_choice choice) {
    return plot_build(s->rows.items, s->rows.count, s->catalogue, &choice);
}

// Shows a plot unless it has fewer than `least` points or has been shown, and frees it.
static bool show(section *s, plot *p, size_t least) {
    size_t points = 0, shown = s->pictures.count;
    uint64_t hash = text_hash_string(0, p->problem ? "" : p->title);
    for (const plot_series *series = p->series; series < p->series + p->count; series++) {
        size_t count = series->look == SERIES_GUIDE ? 0 : series->count;
        points = p->kind == PLOT_LINES ? (count > points ? count : points) : points + count;
        hash = text_hash(hash, &series->points[0].row, sizeof(size_t));
    }
    bool wanted = !p->problem && points >= least && index_add(&s->pictures, hash) == shown;
    if (wanted) {
        fputs("<figure>\n", s->stream);
        svg_write(s->stream, p, false);
        fputs("</figure>\n", s->stream);
    }
    plot_free(p);
    return wanted;
}

// One for each problem and device, from a few of their latest rows.
static void show_ladders(section *s, size_t most) {
    hash_index keys = {0};
    const record *latest[MOST_OF_A_KIND];
    for (size_t i = s->rows.count; i-- > 0 && keys.count < most;) {
        row_facts facts = row_study(&s->rows.items[i], s->catalogue);
        size_t known = keys.count;
        if (facts.ok && index_add(&keys, facts.comparison_key) == known)
            latest[known] = &s->rows.items[i];
    }
    for (size_t i = keys.count; i-- > 0;) {
        plot *modes =
            build(s, (plot_choice){PLOT_HEAT, .x = "memory", .y = "variant", .focus = latest[i]});
        size_t columns = modes->x.categories.count;
        if (!show(s, modes, modes->count > 1 && columns > 1 ? modes->count * columns : SIZE_MAX))
            show(s, build(s, (plot_choice){PLOT_LADDER, .x = "memory", .focus = latest[i]}), 2);
        show(s, build(s, (plot_choice){PLOT_LADDER, .focus = latest[i]}), 2);
    }
    index_free(&keys);
}

// Those in which something can overlap; or else the latest.
static void show_timelines(section *s) {
    bool any = false;
    for (size_t i = 0, tried = 0; i < s->rows.count && tried < MOST_OF_A_KIND; i++) {
        if (!record_has(&s->rows.items[i], "timeline"))
            continue;
        plot *p = build(s, (plot_choice){PLOT_TIMELINE, .focus = &s->rows.items[i]});
        any |= show(s, p, p->count > 1 ? 1 : SIZE_MAX);
        tried++;
    }
    if (!any)
        show(s, build(s, (plot_choice){PLOT_TIMELINE}), 1);
}

static void show_what_suits(section *s) {
    plot *first = build(s, (plot_choice){0});
    text_list parameters = first->parameters;
    first->parameters = (text_list){0};
    // The ladders bring the heat maps of variants and memory modes.
    bool swept =
        first->kind != PLOT_LADDER && !(first->x.name && text_equal(first->x.name, "memory"));
    if (swept)
        show(s, first, 2);
    else
        plot_free(first);
    for (size_t i = 0; i < parameters.count; i++) {
        plot *p = build(s, (plot_choice){PLOT_LINES, .x = parameters.items[i]});
        show(s, p, p->x.categories.count || p->count >= MOST_LINES ? SIZE_MAX : 4);
    }
    show_ladders(s, swept ? 1 : MOST_OF_A_KIND);
    plot *roofline = build(s, (plot_choice){PLOT_ROOFLINE});
    bool roofed = roofline->count && roofline->series[roofline->count - 1].look == SERIES_GUIDE;
    show(s, roofline, roofed ? 1 : SIZE_MAX);
    show_timelines(s);
    text_list_free(&parameters);
}

// Of the latest of the runs that the table marks, the best and the baseline's; or of the last run.
static void show_limits(section *s, table *t) {
    const record *base = NULL, *best = NULL, *last = NULL;
    for (size_t i = 0; i < s->rows.count; i++) {
        const char *mark = table_mark(t, i);
        if (!*mark && (best || base))
            continue;
        const record *row = &s->rows.items[i];
        if (row_ok(row) && limits_of(row, &(run_limits){0}))
            *(text_equal(mark, "best") ? &best : *mark ? &base : &last) = row;
    }
    const record *chosen[] = {base, best ? best : base ? NULL : last};
    for (size_t i = 0; i < COUNT_OF(chosen); i++)
        if (chosen[i])
            show(s, plot_of_limits(chosen[i], (size_t)(chosen[i] - s->rows.items)), 1);
}

// ---- Tables ----

static void write_run(FILE *stream, const table_layout *l, const record *row, const char *mark) {
    fputs(text_equal(mark, "best") ? "<tr class=\"best\">" : "<tr>", stream);
    for (const table_column *column = l->columns + 1; column < l->columns + l->count; column++) {
        bool status = text_equal(column->name, "status");
        char *value = layout_cell(column, row);
        char *text = text_format("%s%s%s", value, status && *mark ? ", " : "", status ? mark : "");
        element(stream, "td",
                status                         ? row_ok(row) ? "ok" : "failed"
                : column->align == ALIGN_RIGHT ? "number"
                                               : "",
                text);
        free(text);
        free(value);
    }
    fputs("</tr>\n", stream);
    const char *note = record_get(row, record_has(row, "message") ? "message" : "estimate_note");
    if (!*note)
        return;
    fprintf(stream, "<tr><td class=\"quiet\"></td><td class=\"quiet\" colspan=\"%zu\">",
            l->count - 2);
    markup_text(stream, note);
    fputs("</td></tr>\n", stream);
}

static void write_runs(const section *s, table *t) {
    const table_layout *l = table_lay_out(t, PAGE_LETTERS);
    fputs("<div class=\"scroll\"><table>\n<tr>", s->stream);
    for (const table_column *column = l->columns + 1; column < l->columns + l->count; column++)
        element(s->stream, "th", column->align == ALIGN_RIGHT ? "number" : "", column->heading);
    fputs("</tr>\n", s->stream);
    for (size_t i = 0; i < s->rows.count && i < MOST_ROWS; i++)
        write_run(s->stream, l, &s->rows.items[i], table_mark(t, i));
    fputs("</table></div>\n", s->stream);
    if (s->rows.count > MOST_ROWS)
        fprintf(
            s->stream,
            "<p class=\"notice\">The table and the commands have the first %d of %zu runs.</p>\n",
            MOST_ROWS, s->rows.count);
}

static void write_commands(const section *s) {
    fprintf(s->stream, "<details%s><summary>The commands that repeat these runs</summary><pre>",
            s->rows.count <= FEW_COMMANDS ? " open" : "");
    hash_index seen = {0};
    for (size_t i = 0; i < s->rows.count && i < MOST_ROWS; i++) {
        char *command = row_command(&s->rows.items[i]);
        size_t known = seen.count;
        if (index_add(&seen, text_hash_string(0, command)) == known) {
            markup_text(s->stream, command);
            fputc('\n', s->stream);
        }
        free(command);
    }
    index_free(&seen);
    fputs("</pre></details>\n", s->stream);
}

static void write_section(FILE *stream, const report *r, const record_list *rows) {
    section s = {stream, r->catalogue, *rows};
    const char *experiment = record_get(rows->items, "experiment");
    const experiment_info *e = row_study(s.rows.items, r->catalogue).info;
    char *heading = text_format("%s%s%s", experiment, e ? ": " : "", e ? e->title : "");
    element(stream, "h2", "", heading);
    table *t = table_new(&s.rows, r->catalogue);
    table_choose(t, r->options.columns ? r->options.columns : "");
    char *caption = table_caption(t);
    element(stream, "p", "quiet", caption);
    fputc('\n', stream);
    const plot_choice *choice = r->options.plot;
    if (!choice || (choice->focus && !record_is(choice->focus, "experiment", experiment)) ||
        !show(&s, build(&s, *choice), 1))
        show_what_suits(&s);
    if (!choice)
        show_limits(&s, t);
    write_runs(&s, t);
    write_commands(&s);
    table_free(t);
    free(caption);
    free(heading);
    index_free(&s.pictures);
}

// ---- The page ----

typedef struct {
    const record *row;
    const char *from, *to;
    size_t runs;
} machine;

static size_t find_machines(const record_list *rows, machine *machines) {
    hash_index index = {0};
    for (const record *row = rows->items; row < rows->items + rows->count; row++) {
        uint64_t key = settings_hash(row_recorded(row), "device", record_get(row, "device"));
        key = settings_hash(key, "driver", record_get(row, "driver"));
        size_t at = index_add(&index, settings_hash(key, "version", record_get(row, "version")));
        if (at >= MOST_MACHINES)
            continue;
        machine *m = &machines[at];
        const char *when = record_get(row, "timestamp");
        if (m->runs++ == 0)
            *m = (machine){row, when, when, 1};
        m->from = *when && (!*m->from || strcmp(when, m->from) < 0) ? when : m->from;
        m->to = strcmp(when, m->to) > 0 ? when : m->to;
    }
    size_t count = index.count < MOST_MACHINES ? index.count : MOST_MACHINES;
    index_free(&index);
    return count;
}

static void write_machines(FILE *stream, const record_list *rows) {
    machine machines[MOST_MACHINES] = {0};
    bool emulated = false;
    fputs("<div class=\"scroll\"><table>\n<tr><th>device</th><th>driver</th><th>warplab</th>"
          "<th class=\"number\">runs</th><th>first</th><th>last</th></tr>\n",
          stream);
    for (const machine *m = machines, *end = m + find_machines(rows, machines); m < end; m++) {
        char *origin = row_origin(m->row);
        emulated |= row_emulated(m->row);
        fputs("<tr>", stream);
        element(stream, "td", "", row_emulated(m->row) ? record_get(m->row, "device") : origin);
        element(stream, "td", "", record_get(m->row, "driver"));
        element(stream, "td", "", record_get(m->row, "version"));
        fprintf(stream, "<td class=\"number\">%zu</td>", m->runs);
        element(stream, "td", "", m->from);
        element(stream, "td", "", m->to);
        fputs("</tr>\n", stream);
        free(origin);
    }
    fputs("</table></div>\n", stream);
    if (emulated)
        element(stream, "p", "notice",
                "The emulator ran kernels on a CPU. Their results and errors are real. Figures "
                "with ≈ are estimates for a card, from a trace, and were not measured.");
}

static void write_page(FILE *stream, const void *context) {
    const report *r = context;
    row_groups groups = rows_by_experiment(r->rows);
    text_list experiments = {0};
    for (size_t i = 0; i < groups.count && i < MOST_SECTIONS; i++)
        text_list_add(&experiments, record_get(groups.items[i].items, "experiment"));
    char *names = text_list_join(&experiments, ", "), *usual = text_format("warplab: %s", names);
    const char *title = r->options.title ? r->options.title : usual;
    fputs("<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n"
          "<meta http-equiv=\"Content-Security-Policy\" "
          "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n",
          stream);
    element(stream, "title", "", title);
    markup_style(stream, true);
    fputs("</head>\n<body>\n", stream);
    element(stream, "h1", "", title);
    write_machines(stream, r->rows);
    for (size_t i = 0; i < experiments.count; i++)
        write_section(stream, r, &groups.items[i]);
    fputs("</body>\n</html>\n", stream);
    free(usual);
    free(names);
    text_list_free(&experiments);
    row_groups_free(&groups);
}

static void write_picture(FILE *stream, const void *p) { svg_write(stream, p, true); }

static bool has_ending(const char *path, const char *ending) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ending) == 0;
}

bool report_path(const char *path) { return has_ending(path, ".html") || has_ending(path, ".svg"); }

bool report_save(const char *path, const record_list *rows, const catalogue *c,
                 const report_options *options, failure *why) {
    report r = {rows, c, options ? *options : (report_options){0}};
    if (!report_path(path))
        return failure_set(why, WL_BAD_INPUT, "a report's name ends in .html or .svg, unlike %s",
                           path);
    if (rows->count == 0)
        return failure_set(why, WL_BAD_INPUT, "there are no runs to report");
    if (has_ending(path, ".html"))
        return replace_file(path, write_page, &r, why);
    plot *p = plot_build(rows->items, rows->count, c,
                         r.options.plot ? r.options.plot : &(plot_choice){0});
    if (r.options.title) {
        free(p->title);
        p->title = text_copy(r.options.title);
    }
    bool good = p->problem ? failure_set(why, WL_BAD_INPUT, "%s", p->problem)
                           : replace_file(path, write_picture, p, why);
    plot_free(p);
    return good;
}
