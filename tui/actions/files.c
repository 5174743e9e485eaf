#include "tui/actions/actions.h"

#include "export/merge.h"
#include "export/report.h"
#include "tui/panes/plot_pane.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_NAME "results.csv"

// The runs of all experiments. They stay the tabs', so the caller frees only `items`.
static record_list borrow_runs(const console *c) {
    record_list all = {0};
    for (size_t i = 0; i < c->work->tab_count; i++)
        all.capacity += c->work->tabs[i]->own->rows.count;
    all.items = allocate(all.capacity + 1, sizeof *all.items);
    for (size_t i = 0; i < c->work->tab_count; i++)
        for (size_t k = 0; k < c->work->tabs[i]->own->rows.count; k++)
            all.items[all.count++] = c->work->tabs[i]->own->rows.items[k];
    return all;
}

static const char *plural(size_t count) { return count == 1 ? "" : "s"; }

static bool add_to_csv(console *c, record_list *runs, failure *why) {
    record_list existing = {0};
    csv_appender *file = csv_append_open(c->export_path, &existing, NULL, why);
    size_t fresh = rows_new_first(runs->items, runs->count, &existing);
    bool ok = file != NULL;
    for (size_t i = 0; ok && i < fresh; i++)
        ok = csv_append(file, &runs->items[i], why);
    csv_append_close(file);
    if (ok)
        notify(c->work, "added %zu new run%s to the %zu in %s", fresh, plural(fresh),
               existing.count, c->export_path);
    record_list_free(&existing);
    return ok;
}

// A picture is of the plot on show, as is a page while a recording or a lesson's step is.
static bool write_report(console *c, const record_list *runs, failure *why) {
    bool picture = strcasecmp(strrchr(c->export_path, '.'), ".svg") == 0;
    plot_choice choice = plot_pane_choice(tab_runs(c->work->tab));
    const run_table *shown = tab_runs(c->work->tab);
    record_list plotted = run_table_plotted(shown);
    const record_list *rows = picture ? &plotted : c->work->tab->temporary ? &shown->rows : runs;
    report_options options = {.plot = picture ? &choice : NULL, .columns = c->work->tab->columns};
    if (!report_save(c->export_path, rows, workspace_catalogue(c->work), &options, why))
        return false;
    if (picture)
        notify(c->work, "wrote the plot to %s", c->export_path);
    else
        notify(c->work, "wrote a report of %zu run%s to %s", rows->count, plural(rows->count),
               c->export_path);
    return true;
}

// `how` is "a" to add to the file, or "r" to replace it.
static bool write_export(console *c, const char *how, failure *why) {
    record_list runs = borrow_runs(c);
    bool report = report_path(c->export_path), ok;
    if (report)
        ok = write_report(c, &runs, why);
    else if (!runs.count)
        ok = failure_set(why, WL_BAD_INPUT, "nothing has run on this machine yet");
    else if (*how == 'a')
        ok = add_to_csv(c, &runs, why);
    else if ((ok = csv_save(c->export_path, runs.items, runs.count, why)))
        notify(c->work, "wrote %zu run%s to %s", runs.count, plural(runs.count), c->export_path);
    if (ok && !report)
        c->runner.journal.unsaved = 0;
    free(runs.items);
    return ok;
}

static bool check_path(const char *path, failure *why) {
    struct stat file;
    if (!*path || text_equal(path, "-"))
        return failure_set(why, WL_BAD_INPUT, "type a name, such as " USUAL_NAME);
    return stat(path, &file) != 0 || S_ISREG(file.st_mode) ||
           failure_set(why, WL_BAD_INPUT, "%s is a folder or a device, not a file", path);
}

static bool take_export_name(console *c, const char *path, failure *why) {
    if (!check_path(path, why))
        return false;
    text_replace(&c->export_path, text_copy(path));
    if (access(path, F_OK) != 0)
        return write_export(c, "r", why);
    bool report = report_path(path);
    char *text = text_format("%s is there already.", path);
    dialog_choose(&c->dialog, "Export", text, report ? "r" : "ar",
                  report ? "r replace it  Esc cancel"
                         : "a add the runs that it lacks  r replace it  Esc cancel",
                  write_export);
    free(text);
    return true;
}

void files_export(console *c) {
    dialog_ask(&c->dialog, DIALOG_PATH, "Export",
               "NAME.csv gets the runs of all experiments, NAME.html a report of them, and "
               "NAME.svg the plot.",
               c->export_path ? c->export_path : USUAL_NAME, take_export_name);
}

// Adds the first `count` rows to their tabs. Returns how many are of an unknown experiment.
static size_t take_rows(console *c, record_list *rows, size_t count, const char **unknown_name) {
    size_t unknown = 0;
    tab *first = NULL;
    for (size_t i = 0; i < count; i++) {
        tab *t = workspace_tab(c->work, record_get(&rows->items[i], "experiment"));
        if (!t) {
            *unknown_name = record_get(&rows->items[i], "experiment");
            unknown++;
            continue;
        }
        if (!first || t == c->work->tab)
            first = t;
        tab_set_temporary(t, NULL);
        record_free(&t->own->choice);
        t->wants_run = false;
        t->own->plot_start = 0;
        run_table_take(t->own, &rows->items[i], false);
    }
    for (size_t i = 0; i < c->work->tab_count; i++)
        if (!run_table_shown(c->work->tabs[i]->own))
            run_table_show(c->work->tabs[i]->own, c->work->tabs[i]->own->rows.count - 1);
    if (first) {
        run_table_show(first->own, first->own->rows.count - 1);
        c->work->tab = first;
    }
    return unknown;
}

static void take_file(console *c, const char *path, record_list *rows, const text_list *warnings) {
    record_list runs = borrow_runs(c);
    size_t fresh = rows_new_first(rows->items, rows->count, &runs);
    free(runs.items);
    const char *unknown_name = "";
    size_t unknown = take_rows(c, rows, fresh, &unknown_name);
    notify(c->work, "opened %zu run%s from %s", fresh - unknown, plural(fresh - unknown), path);
    if (fresh < rows->count)
        notify(c->work, "%s; %zu were here already", c->work->notice, rows->count - fresh);
    if (unknown)
        notify_problem(c->work, "%s; left out %zu of experiments that need --load, such as '%s'",
                       c->work->notice, unknown, unknown_name);
    for (size_t i = 0; i < warnings->count && i < 3; i++)
        notify_problem(c->work, "%s; %s", c->work->notice, warnings->items[i]);
}

static bool take_open_name(console *c, const char *path, failure *why) {
    record_list rows = {0};
    text_list warnings = {0};
    bool ok = check_path(path, why) && csv_load(path, &rows, &warnings, why);
    if (ok)
        take_file(c, path, &rows, &warnings);
    record_list_free(&rows);
    text_list_free(&warnings);
    return ok;
}

void files_open(console *c) {
    const char *offer =
        c->export_path && !report_path(c->export_path) ? c->export_path : USUAL_NAME;
    if (access(offer, F_OK) != 0 && c->runner.journal.path)
        offer = c->runner.journal.path;
    dialog_ask(&c->dialog, DIALOG_PATH, "Open",
               "The runs of a result file join the tables and plots.", offer, take_open_name);
}

static bool take_quit_choice(console *c, const char *answer, failure *why) {
    (void)why;
    if (*answer == 'e')
        files_export(c);
    else
        c->request = REQUEST_QUIT;
    return true;
}

void files_quit(console *c) {
    if (c->runner.journal.unsaved)
        dialog_choose(&c->dialog, "Quit",
                      "The journal could not be written, so some runs are not saved.", "eq",
                      "e export  q quit all the same  Esc stay", take_quit_choice);
    else
        c->request = REQUEST_QUIT;
}
