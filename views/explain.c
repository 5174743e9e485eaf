#include "views/explain.h"

#include "lab/base/text.h"
#include "views/lanes.h"
#include "views/syntax.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NONE = -1, ROOMY_WIDTH = 70, FULL_WIDTH = 105, ROOMY_HEIGHT = 16, PRINT_WIDTH_LIMIT = 160 };

// A line of the listing. A source line's first access is beside it; other findings follow below.
typedef struct {
    int line;
    int finding; // or NONE
    bool source;
    bool busy; // its source line has findings
} entry;

struct explanation {
    code_text code;
    finding_list findings; // accesses and faults
    trace_summary summary;
    record row;
    entry *entries;
    int count, faults, selected; // `selected` is an entry, or NONE
    int cost_width;
    int top, shown; // of the latest drawing: its first entry, and how many lines the listing had
    int heading;    // and the lines above them
    bool brief;     // and whether it left out the lines without findings
};

static const finding *finding_at(const explanation *x, int index) {
    int number = index == NONE ? NONE : x->entries[index].finding;
    return number == NONE ? NULL : &x->findings.items[number];
}

// What the tracer could not place goes to the first line.
static int line_of(const explanation *x, const finding *f) {
    return f->line >= 1 && f->line <= x->code.count ? f->line : 1;
}

static int by_place(const void *left, const void *right, void *context) {
    const finding *a = left, *b = right;
    int order = line_of(context, a) - line_of(context, b) ?: (int)a->type - (int)b->type;
    if (order || a->type == FINDING_FAULT)
        return order ?: (int)a->fault.kind - (int)b->fault.kind;
    return (int)a->access.kind - (int)b->access.kind ?: (int)a->access.space - (int)b->access.space;
}

static void lay_out(explanation *x) {
    const finding *findings = x->findings.items;
    int next = 0, count = (int)x->findings.count;
    if (count > 0)
        qsort_r(x->findings.items, count, sizeof(finding), by_place, x);
    x->entries = allocate((size_t)x->code.count + count, sizeof(entry));
    for (int line = 1; line <= x->code.count; line++) {
        bool busy = next < count && line_of(x, &findings[next]) == line;
        bool beside = busy && findings[next].type != FINDING_FAULT;
        bool opening = x->count == 0 && !busy && !code_does_something(&x->code.lines[line - 1]);
        if (!opening)
            x->entries[x->count++] = (entry){line, beside ? next++ : NONE, true, busy};
        while (next < count && line_of(x, &findings[next]) == line)
            x->entries[x->count++] = (entry){line, next++, false, true};
    }
}

static void select_worst(explanation *x) {
    double worst = -1;
    for (int i = 0; i < x->count; i++) {
        const finding *f = finding_at(x, i);
        // Of accesses that waste nothing, the busiest is of most interest.
        double weight = !f ? -1
                        : f->type == FINDING_FAULT
                            ? INFINITY
                            : request_waste(&f->access.total) + 1e-9 * f->access.total.requests;
        if (weight > worst) {
            worst = weight;
            x->selected = i;
        }
    }
}

explanation *explanation_new(const char *text, const finding_list *findings, const record *row) {
    explanation *x = allocate(1, sizeof *x);
    x->code = code_split(text);
    x->selected = NONE;
    if (row)
        x->row = record_copy(row);
    FOR_FINDINGS(f, findings) {
        if (f->type == FINDING_SUMMARY) {
            x->summary = f->summary;
            continue;
        }
        if (f->type == FINDING_COST)
            continue;
        int width = f->type == FINDING_ACCESS ? text_width(access_cost(&f->access).text) : 0;
        x->cost_width = width > x->cost_width ? width : x->cost_width;
        x->faults += is_fault(f);
        findings_add(&x->findings, *f);
    }
    x->cost_width = x->cost_width > 11 ? x->cost_width : 11; // that of its heading
    lay_out(x);
    select_worst(x);
    return x;
}

void explanation_free(explanation *x) {
    if (!x)
        return;
    code_free(&x->code);
    findings_free(&x->findings);
    record_free(&x->row);
    free(x->entries);
    free(x);
}

// ---- The selection ----

void explanation_move(explanation *x, long steps) {
    int way = steps > 0 ? 1 : -1;
    for (int i = x->selected + way; steps != 0 && i >= 0 && i < x->count; i += way)
        if (finding_at(x, i)) {
            x->selected = i;
            steps -= way;
        }
}

int explanation_line(const explanation *x) {
    return x->selected == NONE ? 0 : x->entries[x->selected].line;
}

void explanation_select(explanation *x, int line) {
    for (int i = 0; i < x->count; i++)
        if (finding_at(x, i) &&
            labs((long)x->entries[i].line - line) < labs((long)explanation_line(x) - line))
            x->selected = i;
}

// The entry that is `lines` further on in the listing; it stops at the ends.
static int step(const explanation *x, int from, int lines) {
    int way = lines > 0 ? 1 : -1;
    for (int i = from + way; lines != 0 && i >= 0 && i < x->count; i += way)
        if (!x->brief || x->entries[i].busy) {
            from = i;
            lines -= way;
        }
    return from;
}

void explanation_click(explanation *x, int y) {
    if (y < x->heading || y >= x->heading + x->shown || x->count == 0)
        return;
    int index = step(x, x->top, y - x->heading);
    if (finding_at(x, index))
        x->selected = index;
    else
        explanation_select(x, x->entries[index].line);
}

static void scroll(explanation *x) {
    int anchor = x->selected == NONE ? 0 : x->selected, margin = x->shown / 3;
    int earliest = step(x, step(x, anchor, margin), 1 - x->shown);
    int latest = step(x, anchor, -margin);
    int last = step(x, step(x, anchor, x->count), 1 - x->shown);
    latest = latest < last ? latest : last;
    x->top = x->top > latest ? latest : x->top < earliest ? earliest : x->top;
    while (x->brief && !x->entries[x->top].busy)
        x->top++;
}

// ---- The listing ----

static int counts_width(const explanation *x) { return 7 + x->cost_width + 5; }

static void draw_heading(const explanation *x, const canvas *c) {
    canvas_textf(c, 0, 0, ROLE_FAINT, "access %*slanes  (sectors: taken/ideal)", x->cost_width + 1,
                 "a request ");
}

static void draw_entry(const explanation *x, int index, const canvas *c, bool brief) {
    const entry *e = &x->entries[index];
    const finding *f = finding_at(x, index);
    int left = counts_width(x) + !brief;
    if (f && f->type == FINDING_FAULT) {
        int after =
            canvas_textf(c, 0, 0, ROLE_BAD | STYLE_BOLD, "↑ %s: ", fault_names[f->fault.kind]);
        canvas_field(c, after, 0, c->width - after, ALIGN_LEFT, ROLE_BAD, f->fault.detail);
    } else if (f) {
        double lanes = active_lanes_pct(&f->access.total);
        canvas_text(c, 0, 0, ROLE_PLAIN, access_names[f->access.kind]);
        canvas_field(c, 7, 0, x->cost_width, ALIGN_RIGHT, access_style(&f->access),
                     access_cost(&f->access).text);
        canvas_textf(c, left - 4, 0, lanes < 50 ? ROLE_WARNING : ROLE_PLAIN, "%3.0f%%", lanes);
    }
    if (!e->source)
        return;
    const code_line *line = &x->code.lines[e->line - 1];
    int digits = snprintf(NULL, 0, "%d", x->code.count);
    left = canvas_textf(c, left, 0, ROLE_FAINT, " %*d ", digits + !brief, e->line);
    canvas source = canvas_part(c, left, 0, c->width - left, 1);
    int indent = code_indent(line); // is the first thing to give way
    code_draw(line, &source,
              brief || c->width < ROOMY_WIDTH ? indent
              : c->width < FULL_WIDTH         ? indent / 2
                                              : 0);
}

static void draw_listing(explanation *x, const canvas *c) {
    x->heading = c->height >= 5;
    x->shown = c->height - x->heading;
    x->brief = x->shown < 7 && x->selected != NONE;
    if (x->count == 0 || x->shown <= 0)
        return;
    if (x->heading)
        draw_heading(x, c);
    scroll(x);
    for (int y = x->heading, i = x->top; y < c->height; y++) {
        canvas line = canvas_part(c, 0, y, c->width, 1);
        draw_entry(x, i, &line, x->brief);
        if (i == x->selected)
            canvas_highlight(c, 0, y, counts_width(x) + !x->brief, STYLE_REVERSE);
        if (step(x, i, 1) == i)
            break;
        i = step(x, i, 1);
    }
}

// ---- Below the listing. Each part returns its lines, and only counts on a canvas of height 0 ----

static void draw_rule(const explanation *x, const canvas *c) {
    for (int i = 0; i < c->width; i++)
        canvas_text(c, i, 0, ROLE_FAINT, "─");
    if (x->selected != NONE)
        canvas_textf(c, 1, 0, ROLE_ACCENT, " line %d ", explanation_line(x));
    // A block that ends at its fault has a note too, but is no sample.
    const char *sampled = (x->faults ? x->summary.sampled : *x->summary.note) ? " in a sample" : "";
    bool crashed = x->summary.crashed;
    char *verdict = x->faults
                        ? text_format(" %d fault%s%s ", x->faults, &"s"[x->faults == 1], sampled)
                    : crashed ? text_copy(" the kernel crashed ")
                              : text_format(" no faults%s ", sampled);
    canvas_text(c, c->width - 1 - text_width(verdict), 0,
                x->faults || crashed ? ROLE_BAD | STYLE_BOLD : ROLE_GOOD, verdict);
    free(verdict);
}

static int wrap_and_free(const canvas *c, int y, style s, char *text) {
    int lines = canvas_wrap(c, y, s, text);
    free(text);
    return lines;
}

static int draw_detail(const explanation *x, int index, const canvas *c, int most) {
    const finding *f = finding_at(x, index);
    if (!f)
        return canvas_wrap(c, 0, ROLE_PLAIN, "The kernel touched no global or shared memory.");
    if (f->type == FINDING_FAULT)
        return wrap_and_free(c, 0, ROLE_BAD,
                             text_format("%s in block %s, thread %s: %s",
                                         fault_names[f->fault.kind], f->fault.block,
                                         f->fault.thread, f->fault.detail));
    int used = wrap_and_free(c, 0, ROLE_PLAIN, access_sentence(&f->access, most > 4));
    canvas below = canvas_part(c, 0, used, c->width, c->height - used);
    below.width = c->width;
    return used + lanes_draw(&f->access, &below, most - used);
}

static char *hardware_text(const record *row, bool room) {
    const char *registers = record_get(row, "registers");
    figure occupancy = format_percent(record_number(row, "occupancy_pct"));
    double spills = record_number(row, "spill_bytes"), idle = record_number(row, "idle_sms");
    if (!room)
        return text_format("%s registers, occupancy %s, %s idle SMs", registers, occupancy.text,
                           format_number(idle).text);
    return text_format("%s registers, %s%s, %s of shared memory. Occupancy %s, limited by %s. "
                       "%s waves, %s idle SMs.",
                       registers, spills > 0 ? format_bytes(spills).text : "no spills",
                       spills > 0 ? " of local memory" : "",
                       format_bytes(record_number(row, "shared_bytes")).text, occupancy.text,
                       record_get(row, "occupancy_limit"),
                       format_number(record_number(row, "waves")).text, format_number(idle).text);
}

static int draw_figures(const explanation *x, const canvas *c, bool room) {
    int used = 0;
    if (room && record_has(&x->row, "diagnosis"))
        used += canvas_wrap(c, used, STYLE_BOLD, record_get(&x->row, "diagnosis"));
    if (record_has(&x->row, "registers"))
        used += wrap_and_free(c, used, ROLE_PLAIN, hardware_text(&x->row, room));
    if (room && *x->summary.note)
        used += canvas_wrap(c, used, ROLE_FAINT, x->summary.note);
    return used;
}

void explanation_draw(explanation *x, const canvas *c) {
    if (c->width <= 0 || c->height <= 0)
        return;
    // The detail's height is the same for every selection, so that the listing stays still.
    int detail_height = c->height >= 28 ? 9 : c->height >= ROOMY_HEIGHT ? 6 : 3;
    if (c->width < ROOMY_WIDTH && detail_height > 5)
        detail_height = 5;
    // Where the listing cuts lines short, the selected one is repeated at full width.
    bool repeat = c->height >= 10 && c->width < FULL_WIDTH && x->selected != NONE;
    int below = 1 + repeat + detail_height;
    canvas none = {.width = c->width, .unicode = c->unicode};
    bool room = c->height - below - draw_figures(x, &none, true) >= 5;
    int figures_height = c->height >= 8 ? draw_figures(x, &none, room) : 0;
    int y = c->height - below - figures_height;
    y = y > 1 ? y : 1;

    canvas part = canvas_part(c, 0, 0, c->width, y);
    draw_listing(x, &part);
    part = canvas_part(c, 0, y, c->width, 1);
    draw_rule(x, &part);
    if (repeat) {
        const code_line *line = &x->code.lines[explanation_line(x) - 1];
        part = canvas_part(c, 0, y + 1, c->width, 1);
        code_draw(line, &part, code_indent(line));
    }
    part = canvas_part(c, 0, y + 1 + repeat, c->width, detail_height);
    draw_detail(x, x->selected, &part, detail_height);
    part = canvas_part(c, 0, y + below, c->width, figures_height);
    draw_figures(x, &part, room);
}

// ---- On a stream ----

static void print_and_free(canvas *c, const display *d, FILE *stream) {
    canvas_print(c, stream, d->colour);
    canvas_free(c);
}

void explanation_print(const explanation *x, const display *d, FILE *stream) {
    enum { MOST = 12 };
    canvas c = canvas_new(d->width, 1, d->unicode);
    draw_heading(x, &c);
    print_and_free(&c, d, stream);
    for (int i = 0; i < x->count; i++) {
        c = canvas_new(d->terminal ? d->width : PRINT_WIDTH_LIMIT, 1, d->unicode);
        draw_entry(x, i, &c, false);
        print_and_free(&c, d, stream);
    }
    c = canvas_new(d->width, 1, d->unicode);
    draw_rule(x, &c);
    print_and_free(&c, d, stream);

    canvas none = {.width = d->width, .unicode = d->unicode};
    c = canvas_new(d->width, draw_detail(x, x->selected, &none, MOST), d->unicode);
    draw_detail(x, x->selected, &c, MOST);
    print_and_free(&c, d, stream);
    c = canvas_new(d->width, draw_figures(x, &none, true), d->unicode);
    if (c.height > 0)
        fputc('\n', stream);
    draw_figures(x, &c, true);
    print_and_free(&c, d, stream);
}
