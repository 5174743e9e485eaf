#include "views/result.h"

#include "lab/model/program_rows.h"
#include "views/format.h"
#include "views/limits.h"
#include "views/result_figures.h"
#include "views/result_kernels.h"
#include "views/table_layout.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Draws from the top down. `y` may pass the bottom.
typedef struct {
    const canvas *c;
    int y;
    bool roomy;
} pane;

static int lines_left(const pane *p) { return p->c->height - p->y; }

static void gap(pane *p) { p->y += p->roomy; }

// Adds a piece to the current line if the whole of it fits.
static int piece(const pane *p, int x, int space, style s, const char *text) {
    x += x ? space : 0;
    return x && x + text_width(text) > p->c->width ? p->c->width
                                                   : canvas_text(p->c, x, p->y, s, text);
}

static void sentence(pane *p, style s, const char *text) {
    if (!*text)
        return;
    int lines = canvas_wrap(p->c, p->y, s, text);
    if (lines_left(p) > 0 && lines > lines_left(p))
        canvas_put(p->c, p->c->width - 1, p->c->height - 1, U'…', s);
    p->y += lines;
}

// Returns the x after it.
static int draw_origin(const pane *p, int x, const record *row) {
    char *origin = row_origin(row), *brief = origin_brief(origin);
    x = piece(p, x, 1, ROLE_WARNING, p->c->width < 76 ? brief : origin);
    free(brief);
    free(origin);
    return x;
}

static void draw_headline(pane *p, const result_view *v) {
    const record *row = v->row;
    char text[128];
    int x = 0, space = p->c->width < 56 ? 2 : 3;
    double noise = row_figure(row, "noise_pct");
    const char *status = record_get(row, "status");
    if (!isnan(row_figure(row, "time_us"))) {
        x = piece(p, x, 0, STYLE_BOLD, format_row_time(row).text);
        snprintf(text, sizeof text, "±%s", format_percent(noise).text);
        if (row_estimated(row))
            x = piece(p, x, 0, ROLE_PLAIN, ",");
        if (row_time_origin(row) != TIME_MEASURED)
            x = draw_origin(p, x, row);
        else if (!isnan(noise))
            x = piece(p, x, 1, ROLE_FAINT, text);
    } else if (row_emulated(row) && row_ok(row)) {
        x = piece(p, x, 0, ROLE_WARNING, "no estimate");
    }
    if (v->provisional)
        x = piece(p, x, space, ROLE_FAINT, row_emulated(row) ? "checking…" : "measuring…");
    else
        x = piece(p, x, space, status_style(status) | STYLE_BOLD, status);
    if (record_has(row, "error")) {
        double error = record_number(row, "error");
        snprintf(text, sizeof text, "error %s", isnan(error) ? "NaN" : format_error(error).text);
        x = piece(p, x, space, ROLE_PLAIN, text);
        double limit = record_number(row, "tolerance");
        bool near = error > limit / 2 && error < 2 * limit; // one digit could then mislead
        snprintf(text, sizeof text,
                 limit == 0 ? "(limit %.0f)"
                 : near     ? "(limit %.1e)"
                            : "(limit %.0e)",
                 limit);
        if (record_has(row, "tolerance"))
            piece(p, x, 1, ROLE_FAINT, text);
    }
    p->y++;
}

typedef struct {
    figure label, time, note;
    double us;
    style style;
} bar;

enum { MOST_BARS = 4 };

static figure rate_of(const record *row) {
    double bytes = row_figure(row, "gb_per_s"), flops = row_figure(row, "gflop_per_s");
    if (bytes >= 1 || (bytes > 0 && !(flops > bytes)))
        return format_row_figure(row, "gb_per_s");
    return flops > 0 ? format_row_figure(row, "gflop_per_s") : (figure){""};
}

static bar bar_of(const char *label, const record *row, figure note, style s) {
    bar b = {.time = format_row_time(row), .note = note, row_figure(row, "time_us"), s};
    COPY_TEXT(b.label.text, label);
    return b;
}

// How a time stands to the row's.
static figure against(double us, const record *row) {
    double own = row_figure(row, "time_us");
    return row_estimated(row) ? format_estimate_against(us, own) : format_against(us, own);
}

static figure baseline_note(const record *baseline, const record *row) {
    row_facts theirs = row_study(baseline, NULL), ours = row_study(row, NULL);
    if (theirs.origin_key == ours.origin_key)
        return against(theirs.time, row);
    if (theirs.origin == ours.origin)
        return (figure){"other card"};
    return theirs.origin == TIME_RECORDED    ? (figure){"recorded"}
           : theirs.origin == TIME_ESTIMATED ? (figure){"estimated"}
                                             : (figure){"measured"};
}

static bool has_time(const record *row) { return row && !isnan(row_time(row)); }

static size_t list_bars(const result_view *v, bar bars[MOST_BARS]) {
    const record *row = v->row;
    double cpu = record_number(row, "cpu_us");
    size_t count = 0;
    bars[count++] =
        bar_of(row_recorded(row) ? "kernel" : "this run", row, rate_of(row), ROLE_ACCENT);
    if (has_time(v->recorded)) {
        char *card = origin_brief(record_get(v->recorded, "device"));
        figure note;
        snprintf(note.text, sizeof note.text, "on %s", card);
        bars[count++] = bar_of("recorded", v->recorded, note, ROLE_PLAIN);
        free(card);
    }
    if (has_time(v->baseline) && v->baseline != row)
        bars[count++] =
            bar_of("baseline", v->baseline, baseline_note(v->baseline, row), ROLE_PLAIN);
    if (cpu > 0) {
        bar *b = &bars[count++];
        *b = (bar){{"CPU"}, format_time(cpu), against(cpu, row), cpu, ROLE_FAINT};
        if (record_number(row, "cpu_threads") > 0)
            snprintf(b->label.text, sizeof b->label.text, "CPU ×%.4s",
                     record_get(row, "cpu_threads"));
    }
    return count;
}

static void draw_bars(pane *p, const result_view *v) {
    enum { LABEL = 9, LONGEST = 60 };
    bar bars[MOST_BARS];
    size_t count = list_bars(v, bars);
    int mark = row_estimated(v->row), times = 8 + mark, note = 14 + 2 * mark;
    for (size_t i = 0; i < count; i++)
        times = (int)fmax(times, text_width(bars[i].time.text) + 1);
    int notes = p->c->width >= LABEL + times + note + 4 ? note : 0;
    int room = (int)fmax(0, fmin(LONGEST, p->c->width - LABEL - times - notes));
    // A CPU that is far slower would leave nothing to see of the other bars, so its own is cut.
    double kernels = 0, all = 0;
    for (size_t i = 0; i < count; i++) {
        all = fmax(all, bars[i].us);
        kernels = bars[i].style == ROLE_FAINT ? kernels : all;
    }
    double full = fmin(all, 4 * kernels);
    for (const bar *b = bars; b < bars + count; b++, p->y++) {
        canvas_text(p->c, 0, p->y, ROLE_PLAIN, b->label.text);
        if (b->us > full)
            canvas_cut_bar(p->c, LABEL, p->y, room, b->style);
        else
            canvas_bar(p->c, LABEL, p->y, room * b->us / full, b->style);
        int x =
            canvas_field(p->c, LABEL + room, p->y, times, ALIGN_RIGHT, ROLE_PLAIN, b->time.text);
        canvas_field(p->c, x + 1, p->y, notes - 1, ALIGN_RIGHT, ROLE_PLAIN, b->note.text);
    }
}

static void draw_copies(pane *p, const record *row) {
    static const char *const names[] = {"copy_in_us", "copy_out_us", "total_us"};
    bool narrow = p->c->width < 56;
    int x = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (isnan(row_figure(row, names[i])))
            continue;
        bool brief = i == 1 && x && narrow && row_estimated(row); // the marks take the room
        char *text = text_format("%s %s", brief ? "out" : format_label(names[i]),
                                 format_row_figure(row, names[i]).text);
        x = piece(p, x, narrow ? 2 : 3, ROLE_PLAIN, text);
        free(text);
    }
    p->y += x > 0;
}

static void draw_figures(pane *p, const record *row) {
    p->y += result_figures_draw(row, NULL, p->c, p->y);
}

static void draw_note(pane *p, style s, const record *row) {
    char *note = format_sentence(record_get(row, "estimate_note"));
    sentence(p, s, note);
    free(note);
}

static void draw_words(pane *p, const record *row) {
    if (record_has(row, "message") || record_has(row, "diagnosis"))
        gap(p);
    sentence(p, ROLE_WARNING, record_get(row, "message"));
    sentence(p, ROLE_PLAIN, record_get(row, "diagnosis"));
    draw_note(p, ROLE_FAINT, row);
}

static int lines_of(const pane *p, void (*draw)(pane *, const record *), const record *row) {
    canvas ruler = {.width = p->c->width};
    pane trial = {&ruler, .roomy = p->roomy};
    draw(&trial, row);
    return trial.y;
}

// The words come before the limits, and the limits before the figures.
static void draw_limits(pane *p, const record *row) {
    int spare = lines_left(p) - lines_of(p, draw_words, row);
    bool parted = spare > LIMITS_HALF_LINES;
    int beside_figures = spare - parted - p->roomy - lines_of(p, draw_figures, row);
    int most = beside_figures >= LIMITS_LINES ? LIMITS_LINES : (int)fmin(spare, LIMITS_HALF_LINES);
    int lines = limits_draw(row, p->c, p->y + parted, most);
    p->y += lines ? parted + lines : 0;
}

// They leave the copies a line, and the limits theirs if there is room for both.
static void draw_kernels(pane *p, const record *row) {
    enum { FEW = 3 };
    int spare = lines_left(p) - lines_of(p, draw_words, row) - 1;
    int most = (int)fmax(spare - LIMITS_HALF_LINES - 1, fmax(1, fmin(spare, FEW)));
    p->y += result_kernels_draw(row, p->c, p->y, most);
}

static void draw_timed(pane *p, const result_view *v) {
    if (!row_of_program(v->row) || (has_time(v->baseline) && v->baseline != v->row))
        draw_bars(p, v);
    draw_kernels(p, v->row);
    if (lines_left(p) > lines_of(p, draw_words, v->row) || !has_time(v->recorded))
        draw_copies(p, v->row);
    draw_limits(p, v->row);
    draw_words(p, v->row);
}

static void draw_no_time(pane *p, const record *row) {
    sentence(p, row_ok(row) ? ROLE_WARNING : ROLE_PLAIN, record_get(row, "message"));
    if (row_ok(row) && record_has(row, "estimate_note"))
        draw_note(p, ROLE_PLAIN, row);
    else if (row_ok(row) && row_emulated(row))
        sentence(p, ROLE_PLAIN, "The emulator's time is not a GPU's.");
}

// With its launch, since `auto` may come to another one than on the emulator.
static void draw_card_heading(pane *p, const record *row) {
    char *origin = row_origin(row), *brief = origin_brief(origin);
    char *launch = record_number(row, "blocks") > 0
                       ? text_format(", %s × %s threads", record_get(row, "blocks"),
                                     record_get(row, "threads"))
                       : text_copy("");
    bool fits = text_width(origin) + text_width(launch) < p->c->width;
    char *text = text_format("%s%s:", fits ? origin : brief, launch);
    text[0] = (char)toupper((unsigned char)text[0]);
    canvas_field(p->c, 0, p->y++, p->c->width, ALIGN_LEFT, ROLE_WARNING, text);
    free(text);
    free(launch);
    free(brief);
    free(origin);
}

// With no estimate, a real card's bars take the run's place. All under the heading is the card's.
static void draw_with_recorded(pane *p, const result_view *v) {
    enum { RECORDED_LINES = 4 };
    if (lines_left(p) - lines_of(p, draw_no_time, v->row) >= RECORDED_LINES)
        draw_no_time(p, v->row);
    else
        sentence(p, ROLE_WARNING, record_get(v->row, "message"));
    bool own_figures = lines_left(p) - lines_of(p, draw_figures, v->row) >= 2 * RECORDED_LINES;
    if (own_figures)
        draw_figures(p, v->row);
    p->y += lines_left(p) >= 2 * RECORDED_LINES;
    draw_card_heading(p, v->recorded);
    draw_bars(p, &(result_view){v->recorded, v->recorded_baseline});
    if (lines_left(p) > lines_of(p, draw_words, v->recorded))
        draw_copies(p, v->recorded);
    draw_limits(p, v->recorded);
    draw_words(p, v->recorded);
    if (p->roomy) {
        gap(p);
        p->y += result_figures_draw(v->recorded, own_figures ? v->row : NULL, p->c, p->y);
    }
}

static void draw_run(pane *p, const result_view *v) {
    const record *row = v->row;
    draw_headline(p, v);
    gap(p);
    if (has_time(row) || (v->provisional && row_estimated(row))) {
        draw_timed(p, v);
    } else if (has_time(v->recorded) && row_ok(row)) {
        draw_with_recorded(p, v);
        return;
    } else {
        draw_no_time(p, row);
        p->y += result_kernels_draw(row, p->c, p->y, lines_left(p));
    }
    gap(p);
    draw_figures(p, row);
}

int result_draw(const result_view *v, const canvas *c) {
    pane p = {c, .roomy = c->height >= 14};
    if (v->row)
        draw_run(&p, v);
    else
        sentence(&p, ROLE_FAINT, "No run yet.");
    return p.y < c->height ? p.y : c->height;
}

void result_print(const result_view *v, const display *d, FILE *stream) {
    enum { WIDEST = 80, TALLEST = 100 };
    // In a file, a search should find a message whole.
    int width = d->width < WIDEST ? d->width : WIDEST;
    if (!d->terminal && v->row && !row_ok(v->row))
        width = (int)fmax(width, text_width(record_get(v->row, "message")));
    canvas c = canvas_new(width, TALLEST, d->unicode);
    result_draw(v, &c);
    canvas_print(&c, stream, d->colour);
    canvas_free(&c);
}
