#include "views/table.h"

#include "lab/base/index.h"
#include "views/column_set.h"
#include "views/convergence.h"
#include "views/format.h"
#include "views/survey.h"
#include "views/table_layout.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t row;
    double number;    // NaN for text
    const char *text; // "" if the row has no place in this order
    bool estimate;    // these follow the measured figures
} sort_key;

typedef struct {
    size_t best, base, ranked;
    double best_time;
} ranking; // of the rows with one comparison key

struct table {
    const record_list *rows;
    const catalogue *catalogue;
    size_t count, capacity; // the rows that have been noticed
    sort_key *order;
    size_t *ranking_of; // by row
    ranking *rankings;
    hash_index ranking_index;
    survey survey;
    bool has_extra[LAYOUT_EXTRAS];
    column_set chosen, convergence;
    char *sorted;
    bool descending;
    bool drawn;              // on a canvas, where a line cannot be longer than its pane
    size_t selected, pinned; // rows, or NO_ROW
    size_t top;              // the first place that is shown
    table_layout layout;
};

table *table_new(const record_list *rows, const catalogue *c) {
    table *t = allocate(1, sizeof *t);
    t->rows = rows;
    t->catalogue = c;
    t->sorted = text_copy("#");
    t->descending = true;
    t->selected = t->pinned = NO_ROW;
    return t;
}

void table_free(table *t) {
    if (!t)
        return;
    free(t->order);
    free(t->ranking_of);
    free(t->rankings);
    index_free(&t->ranking_index);
    survey_free(&t->survey);
    column_set_free(&t->chosen);
    column_set_free(&t->convergence);
    free(t->sorted);
    free(t);
}

// ---- Order ----

static sort_key key_of(const table *t, size_t row) {
    if (text_equal(t->sorted, "#"))
        return (sort_key){row, (double)row, "#"};
    const record *r = &t->rows->items[row];
    sort_key key = {row, row_figure(r, t->sorted), record_get(r, t->sorted)};
    if (*format_unit(t->sorted) || text_equal(t->sorted, "error")) {
        key.text = row_ok(r) && isfinite(key.number) ? "number" : "";
        key.estimate = figure_is_estimate(r, t->sorted);
    }
    return key;
}

static int compare_keys(const void *left, const void *right, void *context) {
    const sort_key *a = left, *b = right;
    const table *t = context;
    if (!*a->text != !*b->text)
        return *a->text ? -1 : 1;
    if (*a->text && a->estimate != b->estimate)
        return a->estimate ? 1 : -1;
    int order = 0;
    if (*a->text && isnan(a->number) != isnan(b->number))
        order = isnan(a->number) ? 1 : -1;
    else if (*a->text)
        order = isnan(a->number) ? strcmp(a->text, b->text)
                                 : (a->number > b->number) - (a->number < b->number);
    if (order)
        return t->descending ? -order : order;
    return (a->row > b->row) - (a->row < b->row);
}

// The keys before `from` are in order already.
static void sort_from(table *t, size_t from) {
    if (from == 0 && text_equal(t->sorted, "#")) {
        for (size_t i = 0; i < t->count; i++)
            t->order[i] = key_of(t, t->descending ? t->count - 1 - i : i);
        return;
    }
    for (size_t i = from; i < t->count; i++)
        t->order[i] = key_of(t, i);
    if (t->count - from > 8) {
        qsort_r(t->order, t->count, sizeof *t->order, compare_keys, t);
        return;
    }
    for (size_t i = from; i < t->count; i++) {
        sort_key key = t->order[i];
        size_t at = i;
        for (; at > 0 && compare_keys(&key, &t->order[at - 1], t) < 0; at--)
            t->order[at] = t->order[at - 1];
        t->order[at] = key;
    }
}

// Searching every row of a long file for columns that it lacks would be most of the work.
static bool is_sampled(size_t row) { return row < 1000 || row % 64 == 0; }

static void notice_row(table *t, size_t row) {
    const record *r = &t->rows->items[row];
    row_facts facts = row_study(r, t->catalogue);
    survey_add(&t->survey, r, &facts);
    size_t known = t->ranking_index.count;
    t->ranking_of[row] = index_add(&t->ranking_index, facts.comparison_key);
    ranking *c = &t->rankings[t->ranking_of[row]];
    if (t->ranking_of[row] == known)
        *c = (ranking){NO_ROW, NO_ROW, 0, INFINITY};
    for (size_t i = 0; facts.ok && is_sampled(row) && i < LAYOUT_EXTRAS; i++)
        t->has_extra[i] = t->has_extra[i] || layout_extra_filled(i, r);
    column_set_widen(&t->chosen, r, false);
    if (facts.ok && is_sampled(row)) {
        column_set_of_convergence(&t->convergence, r);
        column_set_widen(&t->convergence, r, row > 0 && !is_sampled(row - 1));
    }
    if (isnan(facts.time))
        return;
    c->ranked++;
    if (facts.baseline)
        c->base = row;
    if (facts.time < c->best_time) {
        c->best = row;
        c->best_time = facts.time;
    }
}

static void notice_rows(table *t) {
    size_t from = t->count;
    if (t->rows->count <= from)
        return;
    t->count = t->rows->count;
    if (t->count > t->capacity) {
        t->capacity = t->count + t->count / 2;
        t->order = reallocate(t->order, t->capacity, sizeof *t->order);
        t->ranking_of = reallocate(t->ranking_of, t->capacity, sizeof *t->ranking_of);
        t->rankings = reallocate(t->rankings, t->capacity, sizeof *t->rankings);
    }
    for (size_t row = from; row < t->count; row++)
        notice_row(t, row);
    sort_from(t, from);
}

void table_sort(table *t, const char *column, bool descending) {
    char *name = text_copy(column);
    free(t->sorted);
    t->sorted = name;
    t->descending = descending;
    sort_from(t, 0);
}

// A rate is best when high, and the newest run is the one of interest.
static void sort_afresh(table *t, const char *name) {
    table_sort(t, name, text_position("#,speedup,gb_per_s,peak_pct,occupancy_pct", name) >= 0);
    t->selected = NO_ROW;
}

void table_sort_step(table *t, int direction) {
    size_t count = t->layout.count, at = 0;
    if (direction == 0 || count == 0) {
        table_sort(t, t->sorted, !t->descending);
        t->selected = NO_ROW;
        return;
    }
    while (at + 1 < count && !text_equal(t->layout.columns[at].name, t->sorted))
        at++;
    sort_afresh(t, t->layout.columns[(at + (direction > 0 ? 1 : count - 1)) % count].name);
}

size_t table_row_at(table *t, size_t place) {
    notice_rows(t);
    return place < t->count ? t->order[place].row : NO_ROW;
}

// ---- Selection ----

static size_t selected_place(const table *t) {
    for (size_t place = 0; t->selected != NO_ROW && place < t->count; place++)
        if (t->order[place].row == t->selected)
            return place;
    return 0;
}

size_t table_selected(table *t) { return t->selected == NO_ROW ? table_row_at(t, 0) : t->selected; }

void table_select(table *t, size_t row) { t->selected = row < t->rows->count ? row : NO_ROW; }

void table_move(table *t, long lines) {
    notice_rows(t);
    double place = fmin((double)selected_place(t) + (double)lines, (double)t->count - 1);
    t->selected = table_row_at(t, place > 0 ? (size_t)place : 0);
}

void table_pin(table *t, size_t row) { t->pinned = row; }

const char *table_mark(table *t, size_t row) {
    notice_rows(t);
    const ranking *c = &t->rankings[t->ranking_of[row]];
    if (row == t->pinned)
        return "base";
    if (row == c->best && c->ranked > 1)
        return "best";
    return t->pinned == NO_ROW && row == c->base ? "base" : "";
}

// ---- Drawing ----

void table_choose(table *t, const char *columns) {
    column_set_read(&t->chosen, columns);
    for (size_t row = 0; row < t->count; row++)
        column_set_widen(&t->chosen, &t->rows->items[row], false);
}

static bool is_refined(const survey *s) {
    for (size_t i = 0; i < s->parameter_count; i++)
        if (s->parameters[i].varies && parameter_refines(s->parameters[i].name))
            return true;
    return false;
}

const table_layout *table_lay_out(table *t, int width) {
    notice_rows(t);
    const survey *s = &t->survey;
    table_layout *l = &t->layout;
    l->count = 0;
    layout_add(l, (table_column){"#", "#", snprintf(NULL, 0, "%2zu", t->count), ALIGN_RIGHT});
    layout_add_settings(l, s, !t->chosen.replaces);
    if (s->origins_vary)
        layout_add(l, (table_column){"device", "device", s->origin_width});
    layout_add_time(l, s->origins_vary ? TIME_MEASURED : s->origin, s->any_estimated);
    if (!t->chosen.replaces && is_refined(s))
        column_set_add_to(&t->convergence, l, RANK_VARIES);
    column_set_add_to(&t->chosen, l, t->drawn ? RANK_VARIES : RANK_ALWAYS);
    for (size_t i = 0; !t->chosen.replaces && i < LAYOUT_EXTRAS; i++)
        if (t->has_extra[i] || text_equal(layout_extras[i].name, "error"))
            layout_add_extra(l, i, s->any_estimated);
    layout_add(l, (table_column){"status", "status", s->status_width > 7 ? s->status_width : 7});
    layout_fit(l, width);
    return l;
}

static void draw_scrollbar(const table *t, const canvas *c, size_t lines) {
    size_t length = lines * lines / t->count ? lines * lines / t->count : 1;
    size_t start = t->top * (lines - length) / (t->count - lines);
    for (size_t i = 0; i < length; i++)
        canvas_put(c, c->width - 1, 1 + (int)(start + i), U'┃', ROLE_FAINT);
}

void table_draw(table *t, const canvas *c, bool focused) {
    t->drawn = true;
    table_lay_out(t, c->width - 1);
    if (t->count == 0) {
        canvas_text(c, 1, 0, ROLE_FAINT, "No runs yet.");
        return;
    }
    bool usual = text_equal(t->sorted, "#") && t->descending;
    layout_draw_heading(&t->layout, c, usual ? NULL : t->sorted, t->descending);
    if (c->height < 2)
        return;
    size_t lines = (size_t)c->height - 1, place = selected_place(t);
    if (t->top + lines > t->count)
        t->top = t->count > lines ? t->count - lines : 0;
    if (place < t->top)
        t->top = place;
    if (place >= t->top + lines)
        t->top = place - lines + 1;
    for (size_t i = 0; i < lines && t->top + i < t->count; i++) {
        size_t row = t->order[t->top + i].row;
        layout_draw_row(&t->layout, c, 1 + (int)i, &t->rows->items[row], row + 1,
                        table_mark(t, row));
    }
    for (int x = 0, y = 1 + (int)(place - t->top); x < c->width - 1; x++) {
        cell *at = canvas_at(c, x, y);
        at->style = focused ? STYLE_REVERSE : at->style | STYLE_BOLD;
    }
    if (t->count > lines)
        draw_scrollbar(t, c, lines);
}

size_t table_click(table *t, int x, int y) {
    if (y > 0) {
        size_t row = table_row_at(t, t->top + (size_t)y - 1);
        t->selected = row == NO_ROW ? t->selected : row;
        return row;
    }
    for (size_t i = 0; y == 0 && i < t->layout.count; i++) {
        const table_column *column = &t->layout.columns[i];
        if (x < column->x || x > column->x + column->width)
            continue;
        if (text_equal(column->name, t->sorted))
            table_sort_step(t, 0);
        else
            sort_afresh(t, column->name);
        break;
    }
    return NO_ROW;
}

char *table_caption(table *t) {
    notice_rows(t);
    const survey *s = &t->survey;
    char *shared = survey_shared(s);
    char *origin =
        s->origins_vary || !t->count ? text_copy("") : row_origin(&t->rows->items[s->origin_row]);
    char *caption = text_format("%zu run%s%s%s%s%s", t->count, t->count == 1 ? "" : "s",
                                t->count ? " of " : "", shared, *origin ? ", " : "", origin);
    free(shared);
    free(origin);
    return caption;
}

void table_print(table *t, const display *d, FILE *stream) {
    char *caption = table_caption(t);
    int width = d->terminal ? d->width : text_width(caption);
    canvas top =
        canvas_new(width, canvas_wrap(&(canvas){.width = width}, 0, 0, caption), d->unicode);
    canvas_wrap(&top, 0, STYLE_BOLD, caption);
    canvas_print(&top, stream, d->colour);
    canvas_free(&top);
    free(caption);
    layout_print_heading(table_lay_out(t, t->chosen.replaces ? INT16_MAX : d->width), d, stream);
    for (size_t place = 0; place < t->count && !ferror(stream); place++) {
        size_t row = t->order[place].row;
        layout_print_row(&t->layout, d, stream, &t->rows->items[row], row + 1, table_mark(t, row));
    }
}
