#include "views/comparison.h"

#include "lab/base/index.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "views/format.h"
#include "views/survey.h"
#include "views/table_layout.h"

#include <math.h>
#include <stdlib.h>

static const struct {
    const char *name;
    style style;
} verdicts[VERDICTS] = {
    {"faster", ROLE_GOOD},
    {"slower", ROLE_BAD},
    {"within noise", ROLE_PLAIN},
    {"no longer ok", ROLE_BAD},
    {"now ok", ROLE_GOOD},
    {"neither ok", ROLE_FAINT},
    {"not comparable", ROLE_WARNING},
    {"only old", ROLE_FAINT},
    {"only new", ROLE_FAINT},
};

// Defaults are left out, so that a parameter which a later release adds does not part the rows.
static uint64_t request_key(const row_facts *facts) {
    record asked = {0};
    request_parse(facts->request, &asked, NULL);
    uint64_t key = 0;
    for (field f = {0}; record_next(&asked, &f);) {
        const wl_parameter *p = facts->info && !text_equal(f.name, "experiment")
                                    ? catalogue_parameter(facts->info, f.name, NULL)
                                    : NULL;
        if (!p || !text_equal(p->initial, f.value))
            key = settings_hash(key, f.name, f.value);
    }
    record_free(&asked);
    return key;
}

typedef struct {
    const record *row;
    uint64_t request, origin;
    bool paired;
} entry;

typedef struct {
    entry *entries; // one for each request and origin
    hash_index index;
} side;

static side side_of(const record_list *rows, const catalogue *c) {
    side s = {allocate(rows->count + 1, sizeof *s.entries)};
    for (size_t i = 0; i < rows->count; i++) {
        row_facts facts = row_study(&rows->items[i], c);
        entry e = {&rows->items[i], request_key(&facts), facts.origin_key};
        s.entries[index_add(&s.index, e.request + e.origin)] = e;
    }
    return s;
}

// The requests are the same, so only `auto` can have made the problems differ.
static bool same_problem(const record *old, const record *new, const catalogue *c) {
    row_facts facts = row_study(new, c);
    for (field f = {0}; row_next_parameter(new, &f);)
        if (*f.value && role_by_name(facts.info, f.name) == PARAMETER_PROBLEM &&
            text_equal(parameter_asked(facts.request, f), "auto") && record_has(old, f.name) &&
            !record_is(old, f.name, f.value))
            return false;
    return true;
}

// Times from two GPUs may be compared, but an estimate only with another for the same card.
static bool have_like_times(const record *old, const record *new) {
    return !isnan(row_time(old) + row_time(new)) &&
           (!row_estimated(old) ||
            record_is(old, "estimated_for", record_get(new, "estimated_for")));
}

static row_pair judge(const record *old, const record *new, const catalogue *c, double least_pct) {
    row_pair pair = {old, new, .change_pct = NAN, .margin_pct = NAN};
    bool both_ok = old && new &&row_ok(old) && row_ok(new);
    if (!old || !new) {
        pair.verdict = old ? VERDICT_ONLY_OLD : VERDICT_ONLY_NEW;
    } else if (row_emulated(old) != row_emulated(new) ||
               (both_ok && (!same_problem(old, new, c) || !have_like_times(old, new)))) {
        pair.verdict = VERDICT_UNLIKE;
    } else if (!both_ok) {
        pair.verdict = row_ok(old) ? VERDICT_BROKEN : row_ok(new) ? VERDICT_MENDED : VERDICT_FAILED;
    } else {
        double noise =
            fmax(0, row_figure(old, "noise_pct")) + fmax(0, row_figure(new, "noise_pct"));
        double ratio = row_time(new) / row_time(old);
        pair.margin_pct = fmax(least_pct, noise);
        pair.change_pct = 100 * (ratio - 1);
        // Taken over the smaller time, so that swapping the files only swaps the verdicts.
        bool within = 100 * (fmax(ratio, 1 / ratio) - 1) <= pair.margin_pct;
        pair.verdict = within ? VERDICT_NOISE : ratio < 1 ? VERDICT_FASTER : VERDICT_SLOWER;
    }
    return pair;
}

static const record *either(const row_pair *pair) { return pair->new ? pair->new : pair->old; }

static int by_place(const void *left, const void *right) {
    const row_pair *a = left, *b = right;
    if (a->experiment != b->experiment)
        return a->experiment < b->experiment ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static void group_and_count(comparison *c) {
    hash_index names = {0};
    for (size_t i = 0; i < c->count; i++) {
        row_pair *pair = &c->pairs[i];
        pair->experiment =
            index_add(&names, text_hash_string(0, record_get(either(pair), "experiment")));
        pair->place = i;
        c->totals[pair->verdict]++;
    }
    qsort(c->pairs, c->count, sizeof *c->pairs, by_place);
    index_free(&names);
}

comparison comparison_make(const record_list *old, const record_list *new, const catalogue *c,
                           double least_pct) {
    side before = side_of(old, c), after = side_of(new, c);
    size_t olds = before.index.count, news = after.index.count;
    comparison result = {allocate(olds + news + 1, sizeof(row_pair)), .catalogue = c};
    for (size_t i = 0; i < news; i++) {
        size_t at = index_find(&before.index, after.entries[i].request + after.entries[i].origin);
        result.pairs[i].old = at < olds ? before.entries[at].row : NULL;
        before.entries[at].paired = true;
    }
    // A row with no partner from its own device takes one from another.
    hash_index requests = {0};
    entry **spare = allocate(olds + 1, sizeof(entry *));
    for (entry *e = before.entries; e < before.entries + olds; e++)
        if (!e->paired)
            spare[index_add(&requests, e->request)] = e;
    for (size_t i = 0; i < news; i++) {
        const record *partner = result.pairs[i].old;
        entry *other = partner ? NULL : spare[index_find(&requests, after.entries[i].request)];
        if (other) {
            partner = other->row;
            other->paired = true;
        }
        result.pairs[result.count++] = judge(partner, after.entries[i].row, c, least_pct);
    }
    for (const entry *e = before.entries; e < before.entries + olds; e++)
        if (!e->paired)
            result.pairs[result.count++] = judge(e->row, NULL, c, least_pct);
    group_and_count(&result);
    free(spare);
    index_free(&requests);
    free(before.entries);
    free(after.entries);
    index_free(&before.index);
    index_free(&after.index);
    return result;
}

void comparison_free(comparison *c) {
    free(c->pairs);
    *c = (comparison){0};
}

// ---- Printing ----

static const char *outcome(const record *row, figure *time) {
    *time = row && !isnan(row_time(row)) ? format_row_time(row) : format_time(NAN);
    return row && !row_ok(row) ? record_get(row, "status") : time->text;
}

// Returns whether the side's rows are from several devices.
static bool print_origin(const comparison *c, bool new, const display *d, FILE *stream) {
    text_list origins = {0};
    for (const row_pair *pair = c->pairs; pair < c->pairs + c->count && origins.count < 8; pair++) {
        const record *row = new ? pair->new : pair->old;
        char *origin = row ? row_origin(row) : NULL;
        if (origin && text_list_find(&origins, origin) == origins.count)
            text_list_add(&origins, origin);
        free(origin);
    }
    char *all = text_list_join(&origins, ", ");
    char *line = text_format("%s: %s", new ? "new" : "old", origins.count ? all : "no runs");
    display_line(d, stream, STYLE_BOLD, line);
    bool several = origins.count > 1;
    free(line);
    free(all);
    text_list_free(&origins);
    return several;
}

static void lay_out(const comparison *c, const survey *s, bool devices, table_layout *l) {
    int old = 7, new = 7, longest = 0;
    for (const row_pair *pair = c->pairs; pair < c->pairs + c->count; pair++) {
        old = (int)fmax(old, text_width(outcome(pair->old, &(figure){""})));
        new = (int)fmax(new, text_width(outcome(pair->new, &(figure){""})));
        longest = (int)fmax(longest, text_width(verdicts[pair->verdict].name));
    }
    layout_add_settings(l, s, false);
    if (devices)
        layout_add(l, (table_column){"device", "device", s->origin_width});
    layout_add(l, (table_column){":old", "old", old, ALIGN_RIGHT});
    layout_add(l, (table_column){":new", "new", new, ALIGN_RIGHT});
    layout_add(l, (table_column){":change", "change", 7 + 2 * s->any_estimated, ALIGN_RIGHT});
    layout_add(l, (table_column){":noise", "noise", 5, ALIGN_RIGHT, RANK_EXTRA});
    layout_add(l, (table_column){":verdict", "verdict", longest});
}

// The figures go into a copy of the row, under names that no column can have.
static void print_pair(const table_layout *l, const row_pair *pair, const display *d,
                       FILE *stream) {
    record row = record_copy(either(pair));
    record_set(&row, ":old", outcome(pair->old, &(figure){""}));
    record_set(&row, ":new", outcome(pair->new, &(figure){""}));
    if (!isnan(pair->change_pct)) {
        bool estimate = row_estimated(&row);
        record_setf(&row, ":change", "%s%+.*f%%", estimate ? "≈ " : "",
                    !estimate && fabs(pair->change_pct) < 99.95, pair->change_pct);
        record_setf(&row, ":noise", "±%s", format_percent(pair->margin_pct).text);
    }
    record_set(&row, ":verdict", verdicts[pair->verdict].name);
    canvas line = canvas_new(l->width, 1, d->unicode);
    layout_draw_row(l, &line, 0, &row, 0, "");
    const table_column *last = &l->columns[l->count - 1];
    canvas_highlight(&line, last->x, 0, last->width, verdicts[pair->verdict].style);
    canvas_print(&line, stream, d->colour);
    canvas_free(&line);
    record_free(&row);
}

// `c` has the pairs of one experiment.
static void print_table(const comparison *c, bool devices, const display *d, FILE *stream) {
    survey s = {0};
    for (size_t i = 0; i < c->count; i++) {
        row_facts facts = row_study(either(&c->pairs[i]), c->catalogue);
        survey_add(&s, either(&c->pairs[i]), &facts);
    }
    table_layout l = {0};
    lay_out(c, &s, devices, &l);
    layout_fit(&l, d->terminal ? d->width : INT16_MAX);
    char *caption = survey_shared(&s);
    fputc('\n', stream);
    display_line(d, stream, STYLE_BOLD, caption);
    layout_print_heading(&l, d, stream);
    for (size_t i = 0; i < c->count && !ferror(stream); i++)
        print_pair(&l, &c->pairs[i], d, stream);
    free(caption);
    survey_free(&s);
}

void comparison_print(const comparison *c, const display *d, FILE *stream) {
    bool devices = print_origin(c, false, d, stream);
    devices |= print_origin(c, true, d, stream);
    for (size_t from = 0, to = 0; from < c->count; from = to) {
        while (to < c->count && c->pairs[to].experiment == c->pairs[from].experiment)
            to++;
        print_table(&(comparison){c->pairs + from, to - from, .catalogue = c->catalogue}, devices,
                    d, stream);
    }
    fputc('\n', stream);
    const char *separator = "";
    for (verdict v = 0; v < VERDICTS; v++) {
        if (c->totals[v] || v <= VERDICT_NOISE)
            fprintf(stream, "%s%zu %s", separator, c->totals[v], verdicts[v].name);
        separator = ", ";
    }
    fputc('\n', stream);
}
