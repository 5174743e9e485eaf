#include "views/result.h"

#include "lab/model/columns.h"
#include "views/format.h"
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
    double time = record_number(row, "time_us"), noise = record_number(row, "noise_pct");
    if (!isnan(time)) {
        x = piece(p, x, 0, STYLE_BOLD, format_time(time).text);
        snprintf(text, sizeof text, "±%s", format_percent(noise).text);
        if (row_emulated(row) || row_recorded(row))
            x = draw_origin(p, x, row);
        else if (!isnan(noise))
            x = piece(p, x, 1, ROLE_FAINT, text);
    }
    const char *status = record_get(row, "status");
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
            x = piece(p, x, 1, ROLE_FAINT, text);
    }
    if (v->provisional)
        piece(p, x, space, ROLE_FAINT, "measuring…");
    p->y++;
}

typedef struct {
    figure label, note;
    double us;
    style style;
} bar;

static figure rate_of(const record *row) {
    double bytes = record_number(row, "gb_per_s"), flops = record_number(row, "gflop_per_s");
    if (bytes >= 1 || (bytes > 0 && !(flops > bytes)))
        return format_column("gb_per_s", bytes);
    return flops > 0 ? format_column("gflop_per_s", flops) : (figure){""};
}

static size_t list_bars(const record *row, const record *baseline, bar bars[3]) {
    bool emulated = row_emulated(row);
    double time = row_time(row), cpu = record_number(row, "cpu_us");
    size_t count = 0;
    bars[count++] = (bar){row_recorded(row) ? (figure){"kernel"} : (figure){"this run"},
                          emulated ? (figure){"emulated"} : rate_of(row), time, ROLE_ACCENT};
    if (baseline && baseline != row && !isnan(row_time(baseline))) {
        bar *b = &bars[count++];
        *b = (bar){
            {"baseline"}, format_against(row_time(baseline), time), row_time(baseline), ROLE_PLAIN};
        if (row_emulated(baseline))
            b->note = (figure){"emulated"};
        else if (row_recorded(baseline) && !row_recorded(row))
            b->note = (figure){"recorded"};
        else if (emulated || !record_is(baseline, "device", record_get(row, "device")))
            b->note = (figure){"other device"};
    }
    if (cpu > 0) {
        bar *b = &bars[count++];
        *b = (bar){
            {"CPU"}, emulated ? (figure){"OpenMP"} : format_against(cpu, time), cpu, ROLE_FAINT};
        if (record_number(row, "cpu_threads") > 0)
            snprintf(b->label.text, sizeof b->label.text, "CPU ×%.4s",
                     record_get(row, "cpu_threads"));
    }
    return count;
}

static void draw_bars(pane *p, const record *row, const record *baseline) {
    enum { LABEL = 9, TIME = 8, NOTE = 14, LONGEST = 60 };
    bar bars[3];
    size_t count = list_bars(row, baseline, bars);
    int notes = p->c->width >= LABEL + TIME + NOTE + 4 ? NOTE : 0;
    int room = (int)fmax(0, fmin(LONGEST, p->c->width - LABEL - TIME - notes));
    // A CPU that is far slower would leave nothing to see of the other bars, so its own is cut.
    double kernels = 0, all = 0;
    for (size_t i = 0; i < count; i++) {
        all = fmax(all, bars[i].us);
        kernels = bars[i].style == ROLE_FAINT ? kernels : all;
    }
    double full = fmin(all, 4 * kernels);
    for (const bar *b = bars; b < bars + count; b++, p->y++) {
        canvas_text(p->c, 0, p->y, ROLE_PLAIN, b->label.text);
        canvas_bar(p->c, LABEL, p->y, room * fmin(1, b->us / full), b->style);
        if (b->us > full && room)
            canvas_put(p->c, LABEL + room - 1, p->y, U'▶', b->style);
        int x = canvas_field(p->c, LABEL + room, p->y, TIME, ALIGN_RIGHT, ROLE_PLAIN,
                             format_time(b->us).text);
        canvas_field(p->c, x + 1, p->y, notes - 1, ALIGN_RIGHT, ROLE_PLAIN, b->note.text);
    }
}

static void draw_copies(pane *p, const record *row) {
    static const char *const names[] = {"copy_in_us", "copy_out_us", "total_us"};
    int x = 0;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (!record_has(row, names[i]))
            continue;
        char *text = text_format("%s %s", format_label(names[i]),
                                 format_time(record_number(row, names[i])).text);
        x = piece(p, x, p->c->width < 56 ? 2 : 3, ROLE_PLAIN, text);
        free(text);
    }
    p->y += x > 0;
}

static void list_figures(const record *row, record *figures) {
    static const char *const shown =
        "result,gb_per_s,gflop_per_s,peak_pct,registers,spill_bytes,shared_bytes,occupancy_pct,"
        "occupancy_limit,waves,idle_sms";
    field f = {0};
    while (row_next_parameter(row, &f))
        continue;
    while (f.name && record_next(row, &f)) {
        bool own = !column_find(f.name) && !text_equal(f.name, "recorded");
        if (!*f.value || !(own || text_position(shown, f.name) >= 0))
            continue;
        double value = record_number(row, f.name);
        record_set(figures, format_label(f.name),
                   isnan(value) ? f.value : format_column(f.name, value).text);
    }
}

// Labels and values, across the page in columns. A long one takes more than one.
static void draw_figures(pane *p, const record *row) {
    enum { GUTTER = 3, NARROWEST = 23 + GUTTER, WIDEST = 26 + GUTTER };
    record figures = {0};
    list_figures(row, &figures);
    int page = p->c->width + GUTTER, columns = (int)fmax(1, fmin(4, floor(1.0 * page / NARROWEST)));
    int pitch = (int)fmin(WIDEST, floor(1.0 * page / columns)), column = 0;
    for (field f = {0}; record_next(&figures, &f);) {
        int width = text_width(f.name) + 1 + text_width(f.value) + GUTTER;
        int span = (int)fmin(columns, ceil(1.0 * width / pitch));
        if (column + span > columns) {
            column = 0;
            p->y++;
        }
        int x = canvas_text(p->c, column * pitch, p->y, ROLE_FAINT, f.name) + 1;
        column += span;
        int end = (int)fmin(page, fmax(column * pitch, span == columns ? width : 0)) - GUTTER;
        canvas_field(p->c, x, p->y, end - x, ALIGN_RIGHT, ROLE_PLAIN, f.value);
    }
    p->y += column > 0;
    record_free(&figures);
}

static void draw_words(pane *p, const record *row) {
    if (record_has(row, "message") || record_has(row, "diagnosis"))
        gap(p);
    sentence(p, ROLE_WARNING, record_get(row, "message"));
    sentence(p, ROLE_PLAIN, record_get(row, "diagnosis"));
}

static void draw_measured(pane *p, const record *row, const record *baseline) {
    if (isnan(row_time(row))) {
        sentence(p, ROLE_PLAIN, record_get(row, "message"));
    } else {
        draw_bars(p, row, baseline);
        if (!row_emulated(row))
            draw_copies(p, row);
        draw_words(p, row);
        if (row_emulated(row) && !record_has(row, "diagnosis"))
            sentence(p, ROLE_FAINT, "Emulated on the CPU: not a GPU's time.");
    }
    gap(p);
    draw_figures(p, row);
}

// With its launch, since `auto` comes to another one than on the emulator.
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

// A real card's bars say more than the emulator's, so they take their place. All that is under the
// heading is the card's.
static void draw_with_recorded(pane *p, const result_view *v) {
    sentence(p, ROLE_WARNING, record_get(v->row, "message"));
    if (lines_left(p) >= 9)
        draw_figures(p, v->row);
    p->y += lines_left(p) >= 8;
    draw_card_heading(p, v->recorded);
    draw_bars(p, v->recorded, v->recorded_baseline);
    canvas ruler = canvas_part(p->c, 0, 0, p->c->width, 0);
    pane words = {&ruler};
    draw_words(&words, v->recorded);
    if (lines_left(p) > words.y)
        draw_copies(p, v->recorded);
    draw_words(p, v->recorded);
    if (p->roomy) {
        gap(p);
        draw_figures(p, v->recorded);
    }
}

int result_draw(const result_view *v, const canvas *c) {
    pane p = {c, .roomy = c->height >= 14};
    if (!v->row) {
        sentence(&p, ROLE_FAINT, "No run yet.");
    } else {
        draw_headline(&p, v);
        gap(&p);
        if (v->recorded && !isnan(row_time(v->recorded)) && row_ok(v->row))
            draw_with_recorded(&p, v);
        else
            draw_measured(&p, v->row, v->baseline);
    }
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
