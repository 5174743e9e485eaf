#include "tui/actions/actions.h"

#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "views/convergence.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TUNE_SECONDS = 10 };

static char *suggest_numbers(const console *c, const wl_parameter *p) {
    double now = strtod(workspace_value_used(c->work, p), NULL);
    double least = p->min != 0 || p->max != 0 ? p->min : -INFINITY;
    double most = p->min != 0 || p->max != 0 ? p->max : INFINITY;
    bool constant = is_program_name(c->work->tab->name) || is_fork_constant(p);
    if (constant && now > 0 && p->step == 0)
        return text_format("%.15g:%.15g:x2", p->kind == WL_REAL ? now / 4 : floor(now / 4),
                           fmin(most, now * 2));
    least = constant && now >= 0 ? fmax(least, fmin(now, 1)) : least;
    if (p->step > 0)
        return text_format("%.15g:%.15g:%.15g", fmax(least, now - 4 * p->step),
                           fmin(most, now + 4 * p->step), p->step);
    if (text_equal(p->name, "threads"))
        return text_copy("32:1024:x2");
    // Every run is checked, and a big problem is slow to check on the emulator.
    double top = role_of(p) != PARAMETER_PROBLEM ? 8 : workspace_emulated(c->work) ? 4 : 16;
    now = exp2(round(log2(fmax(now, 1))));
    return text_format("%.15g:%.15g:x2", fmax(fmax(least, 1), now / 16), fmin(most, now * top));
}

static char *suggest(const console *c) {
    const wl_parameter *p = tab_selected(c->work->tab);
    if (role_of(p) == PARAMETER_VARIANT || p->kind == WL_TEXT || p->kind == WL_PATH ||
        !variant_obeys(tab_variant(c->work->tab), p))
        return text_copy("variant=all");
    // Managed memory has no estimate.
    if (text_equal(p->name, "memory") &&
        (workspace_emulated(c->work) || record_is(&c->work->device, "managed", "no")))
        return text_copy("memory=device,pinned,zero-copy");
    char *values = p->kind == WL_CHOICE ? text_copy(p->choices) : suggest_numbers(c, p);
    char *range = text_format("%s=%s", p->name, values);
    free(values);
    return range;
}

void sweep_ask(console *c) {
    char *offer = suggest(c);
    dialog_ask(&c->dialog, DIALOG_LINE, "Sweep",
               "A list (64,128,256), a step (32:1024:32) or a factor (2^10:2^20:x4).\n"
               "Add variant=all, a second range for a heat map, or: where rows == cols",
               offer, sweep_typed);
    free(offer);
}

// Lines along the same parameter as before join the earlier ones; any other plot starts afresh.
static void start_plot(tab *t, const char *kind, const char *x, const char *y) {
    run_table *s = tab_runs(t);
    if (!text_equal(kind, "lines") || !record_is(&s->choice, "kind", kind) ||
        !record_is(&s->choice, "x", x))
        s->plot_start = s->rows.count;
    record_set(&s->choice, "kind", kind);
    record_set(&s->choice, "x", x);
    record_set(&s->choice, "y", y);
    run_table_forget_plot(s);
}

// One line along levels or iterations shows its convergence, unless the user has chosen a measure.
static void choose_measure(run_table *s, bool refined) {
    const record *row = run_table_shown(s);
    const char *column = row ? convergence_column(row) : NULL;
    if (column && refined && !record_has(&s->choice, "column"))
        record_set(&s->choice, "column", column);
    else if (column && !refined && record_is(&s->choice, "column", column))
        record_remove(&s->choice, "column");
}

// Lines along the first range, a heat map of two ranges of numbers or of variants and modes, or
// else bars. A lesson names its own measure, and its bars.
static void choose_plot(tab *t, const text_list *ranges, bool in_lesson) {
    const char *axes[2] = {"", ""};
    size_t count = 0;
    bool variants = false, condition = false;
    text_replace(&t->swept, NULL);
    for (size_t i = 0; i < ranges->count; i++) {
        const char *range = ranges->items[i];
        condition |= text_starts(range, WHERE_PREFIX);
        char *name = text_copy(range);
        name[strcspn(name, "=")] = 0;
        const wl_parameter *p = catalogue_parameter(t->experiment, name, NULL);
        free(name);
        if (!p || !(strpbrk(range, ",:") || text_ends(range, "=all")))
            continue;
        if (role_of(p) == PARAMETER_VARIANT)
            variants = true;
        else if (!t->swept)
            t->swept = text_copy(p->name);
        if (p->kind <= WL_REAL && count < COUNT_OF(axes))
            axes[count++] = p->name;
    }
    bool heat = count == 2 && !variants;
    if (!in_lesson)
        choose_measure(tab_runs(t), count == 1 && !variants && parameter_refines(axes[0]));
    if (!in_lesson && count == 0 && variants && t->swept)
        start_plot(t, "heat", t->swept, "variant");
    else if (!in_lesson && heat && condition) // it may leave a line, or most of a grid
        start_plot(t, "auto", "", "");
    else
        start_plot(t, heat ? "heat" : count ? "lines" : "ladder", axes[0], heat ? axes[1] : "");
}

bool sweep_start(console *c, const text_list *ranges, failure *why) {
    const tab *t = c->work->tab;
    series *s = series_sweep(t->experiment, &t->given, ranges, &c->work->device, why);
    if (!s)
        return false;
    runner_start_series(&c->runner, s, false);
    choose_plot(c->work->tab, ranges, c->work->in_lesson);
    navigate_show(c, VIEW_PLOT);
    return true;
}

// "threads = 64, 128" is one range, as is "64, 128". All after "where" is a condition.
static void split_ranges(const char *typed, const char *selected, text_list *ranges) {
    text_list words = {0};
    text_list_split(&words, typed, " \t");
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (text_equal(word, "where") || text_equal(word, "--where")) {
            char *condition = text_copy(WHERE_PREFIX);
            while (++i < words.count)
                text_replace(&condition, text_format("%s %s", condition, words.items[i]));
            text_list_add(ranges, condition);
            free(condition);
            break;
        }
        char **last = ranges->count ? &ranges->items[ranges->count - 1] : NULL;
        bool named = strchr(word, '=') || (i + 1 < words.count && *words.items[i + 1] == '=');
        if (last && (strchr("=,:", *word) || strchr("=,:", (*last)[strlen(*last) - 1]))) {
            text_replace(last, text_format("%s%s", *last, word));
        } else if (last || named) {
            text_list_add(ranges, word);
        } else {
            char *range = text_format("%s=%s", selected, word);
            text_list_add(ranges, range);
            free(range);
        }
    }
    text_list_free(&words);
}

bool sweep_typed(console *c, const char *answer, failure *why) {
    text_list ranges = {0};
    split_ranges(answer, tab_selected(c->work->tab)->name, &ranges);
    bool started = ranges.count ? sweep_start(c, &ranges, why)
                                : failure_set(why, WL_BAD_INPUT, "type a range to sweep");
    text_list_free(&ranges);
    return started;
}

void sweep_variants(console *c) {
    failure why = {0};
    if (!sweep_typed(c, "variant=all", &why))
        notify_problem(c->work, "%s", why.text);
}

static bool tune_start(console *c, const text_list *ranges, failure *why) {
    tab *t = c->work->tab;
    series *s = series_tune(t->experiment, &t->given, ranges, &c->work->device,
                            is_program_name(t->name) ? PROGRAM_TUNE_SECONDS : TUNE_SECONDS, why);
    if (!s)
        return false;
    runner_start_series(&c->runner, s, true);
    start_plot(t, "ladder", "", ""); // a search's scattered points make no lines
    record_remove(&tab_runs(t)->choice, "column");
    navigate_show(c, VIEW_RESULT);
    return true;
}

static bool tune_typed(console *c, const char *answer, failure *why) {
    text_list ranges = {0};
    split_ranges(answer, tab_selected(c->work->tab)->name, &ranges);
    bool started = tune_start(c, &ranges, why);
    text_list_free(&ranges);
    return started;
}

void sweep_tune(console *c) {
    const record *row = workspace_current_row(c->work);
    if (row && row_ok(row) && row_time_origin(row) == TIME_EMULATED &&
        record_has(row, "estimate_note")) {
        notify_problem(c->work, "there is no estimate to tune by: %s",
                       record_get(row, "estimate_note"));
        return;
    }
    failure why = {0};
    const experiment_info *e = c->work->tab->experiment;
    if (!is_program_name(e->name) || e->parameters[1].kind > WL_REAL) {
        if (!tune_start(c, &(text_list){0}, &why))
            notify_problem(c->work, "%s", why.text);
        return;
    }
    const wl_parameter *p = tab_selected(c->work->tab);
    p = p->kind <= WL_REAL ? p : &e->parameters[1];
    char *values = suggest_numbers(c, p), *offer = text_format("%s=%s", p->name, values);
    dialog_ask(&c->dialog, DIALOG_LINE, "Tune",
               "Candidates for any constants: a list (8,16,32) or a range (8:64:x2).\n"
               "A candidate that changes the program's answer is passed over.",
               offer, tune_typed);
    free(offer);
    free(values);
}
