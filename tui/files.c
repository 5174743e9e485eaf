#include "tui/files.h"

#include "export/merge.h"
#include "export/report.h"
#include "tui/dialog.h"
#include "tui/plot_pane.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define USUAL_NAME "results.csv"

// The runs of all experiments. They stay the tabs', so the caller frees only `items`.
static record_list borrow_runs(const console *c) {
    record_list all = {0};
    for (size_t i = 0; i < c->tab_count; i++)
        all.capacity += c->tabs[i]->own->rows.count;
    all.items = allocate(all.capacity + 1, sizeof *all.items);
    for (size_t i = 0; i < c->tab_count; i++)
        for (size_t k = 0; k < c->tabs[i]->own->rows.count; k++)
            all.items[all.count++] = c->tabs[i]->own->rows.items[k];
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
        console_tell(c, "added %zu new run%s to the %zu in %s", fresh, plural(fresh),
                     existing.count, c->export_path);
    record_list_free(&existing);
    return ok;
}

// A picture is of the plot on show, as is a page while a recording or a lesson's step is.
static bool write_report(console *c, const record_list *runs, failure *why) {
    bool picture = strcasecmp(strrchr(c->export_path, '.'), ".svg") == 0;
    plot_choice choice = plot_pane_choice(c->tab);
    const ledger *shown = tab_ledger(c->tab);
    record_list plotted = ledger_plotted(shown);
    const record_list *rows = picture ? &plotted : c->tab->aside ? &shown->rows : runs;
    report_options options = {.plot = picture ? &choice : NULL};
    if (!report_save(c->export_path, rows, console_catalogue(c), &options, why))
        return false;
    if (picture)
        console_tell(c, "wrote the plot to %s", c->export_path);
    else
        console_tell(c, "wrote a report of %zu run%s to %s", rows->count, plural(rows->count),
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
        console_tell(c, "wrote %zu run%s to %s", runs.count, plural(runs.count), c->export_path);
    if (ok && !report)
        c->journal.unsaved = 0;
    free(runs.items);
    return ok;
}

static bool take_export_name(console *c, const char *path, failure *why) {
    struct stat file;
    bool exists = stat(path, &file) == 0;
    if (!*path || text_equal(path, "-"))
        return failure_set(why, WL_BAD_INPUT, "type a name, such as " USUAL_NAME);
    if (exists && !S_ISREG(file.st_mode))
        return failure_set(why, WL_BAD_INPUT, "%s is a folder or a device, not a file", path);
    text_replace(&c->export_path, text_copy(path));
    if (!exists)
        return write_export(c, "r", why);
    bool report = report_path(path);
    char *text = text_format("%s is there already.", path);
    dialog_choose(c, "Export", text, report ? "r" : "ar",
                  report ? "r replace it  Esc cancel"
                         : "a add the runs that it lacks  r replace it  Esc cancel",
                  write_export);
    free(text);
    return true;
}

void files_export(console *c, int which) {
    (void)which;
    dialog_ask(c, DIALOG_PATH, "Export",
               "NAME.csv gets the runs of all experiments, NAME.html a report of them, and "
               "NAME.svg the plot.",
               c->export_path ? c->export_path : USUAL_NAME, take_export_name);
}

// Files the first `count` rows under their experiments. Returns how many have none here.
static size_t take_rows(console *c, record_list *rows, size_t count, const char **stranger) {
    size_t strangers = 0;
    tab *first = NULL;
    for (size_t i = 0; i < count; i++) {
        tab *t = console_tab(c, record_get(&rows->items[i], "experiment"));
        if (!t) {
            *stranger = record_get(&rows->items[i], "experiment");
            strangers++;
            continue;
        }
        if (!first || t == c->tab)
            first = t;
        tab_set_aside(t, NULL);
        record_free(&t->own->choice);
        t->wants_run = false;
        t->own->plot_start = 0;
        ledger_take(t->own, &rows->items[i], false);
    }
    for (size_t i = 0; i < c->tab_count; i++)
        if (!ledger_shown(c->tabs[i]->own))
            ledger_show(c->tabs[i]->own, c->tabs[i]->own->rows.count - 1);
    if (first) {
        ledger_show(first->own, first->own->rows.count - 1);
        c->tab = first;
    }
    return strangers;
}

static void take_file(console *c, const char *path, record_list *rows, const text_list *warnings) {
    record_list runs = borrow_runs(c);
    size_t fresh = rows_new_first(rows->items, rows->count, &runs);
    free(runs.items);
    const char *stranger = "";
    size_t strangers = take_rows(c, rows, fresh, &stranger);
    console_tell(c, "opened %zu run%s from %s", fresh - strangers, plural(fresh - strangers), path);
    if (fresh < rows->count)
        console_tell(c, "%s; %zu were here already", c->notice, rows->count - fresh);
    if (strangers)
        console_warn(c, "%s; left out %zu of experiments that need --load, such as '%s'", c->notice,
                     strangers, stranger);
    for (size_t i = 0; i < warnings->count && i < 3; i++)
        console_warn(c, "%s; %s", c->notice, warnings->items[i]);
}

static bool take_open_name(console *c, const char *path, failure *why) {
    struct stat file;
    if (!*path || text_equal(path, "-"))
        return failure_set(why, WL_BAD_INPUT, "type the name of a result file");
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return failure_set(why, WL_BAD_INPUT, "%s is a folder or a device, not a file", path);
    record_list rows = {0};
    text_list warnings = {0};
    bool ok = csv_load(path, &rows, &warnings, why);
    if (ok)
        take_file(c, path, &rows, &warnings);
    record_list_free(&rows);
    text_list_free(&warnings);
    return ok;
}

void files_open(console *c, int which) {
    (void)which;
    const char *offer =
        c->export_path && !report_path(c->export_path) ? c->export_path : USUAL_NAME;
    if (access(offer, F_OK) != 0 && c->journal.path)
        offer = c->journal.path;
    dialog_ask(c, DIALOG_PATH, "Open", "The runs of a result file join the tables and plots.",
               offer, take_open_name);
}

static bool take_quit_choice(console *c, const char *answer, failure *why) {
    (void)why;
    if (*answer == 'e')
        files_export(c, 0);
    else
        c->wish = WISH_QUIT;
    return true;
}

void files_quit(console *c, int which) {
    (void)which;
    if (c->journal.unsaved)
        dialog_choose(c, "Quit", "The journal could not be written, so some runs are not saved.",
                      "eq", "e export  q quit all the same  Esc stay", take_quit_choice);
    else
        c->wish = WISH_QUIT;
}
