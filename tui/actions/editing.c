#include "tui/actions/actions.h"

#include "lab/model/fork.h"
#include "lab/model/program_rows.h"
#include "views/format.h"
#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

// Folders are watched rather than files, since many editors save by renaming a new file.
static void watch(console *c, const char *path, bool is_folder) {
    char *real = realpath(path, NULL);
    const char *folder = real && !is_folder ? dirname(real) : real;
    int id = real ? inotify_add_watch(c->watch_fd, folder, IN_CLOSE_WRITE | IN_MOVED_TO) : -1;
    if (id >= 0)
        record_set(&c->watched, format_number(id).text, folder);
    else
        notify_problem(c->work, "saves of %s cannot be watched, so run them with r: %s", path,
                       strerror(errno));
    free(real);
}

void editing_open(console *c) {
    c->watch_fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; i < c->work->options.sources.count; i++)
        watch(c, c->work->options.sources.items[i], false);
    for (size_t i = 0; i < c->work->options.loads.count; i++)
        watch(c, c->work->options.loads.items[i], true);
    for (size_t i = 0; i < c->work->options.files.count; i++)
        watch(c, c->work->options.files.items[i], false);
    for (size_t i = 0; i < c->work->options.flags.count; i++) {
        const char *flag = c->work->options.flags.items[i];
        if (text_starts(flag, "-I") && access(flag + 2, F_OK) == 0)
            watch(c, flag + 2, true);
    }
}

void editing_close(console *c) {
    if (c->watch_fd >= 0)
        close(c->watch_fd);
    record_free(&c->watched);
}

static bool leads_to(const char *path, const char *real) {
    char *resolved = realpath(path, NULL);
    bool same = resolved && text_equal(resolved, real);
    free(resolved);
    return same;
}

static bool is_users(const variant_info *v) { return *v->source && v->origin != ORIGIN_BUILT_IN; }

// The variant in the form goes first, since several may share a file.
static const variant_info *variant_in(const tab *t, const char *path) {
    const variant_info *v = tab_variant(t);
    if (is_users(v) && leads_to(v->source, path))
        return v;
    for (v = t->experiment->variants; v < t->experiment->variants + t->experiment->variant_count;
         v++)
        if (is_users(v) && leads_to(v->source, path))
            return v;
    return NULL;
}

static bool restart_worker(console *c, failure *why) {
    if (!workspace_reopen(c->work, why))
        return false;
    runner_cancel(&c->runner);
    c->tracer = (tracer){0};
    runner_file_changed(&c->runner);
    return true;
}

static void run_saved(console *c, tab *t, const char *name) {
    if (c->dialog.kind != DIALOG_NONE &&
        t != c->work->tab) { // an open question is about the tab on show
        t->wants_run = true;
    } else {
        c->work->tab = t;
        notify(c->work, "%s was saved, and runs again", name);
        runner_run(&c->runner);
    }
    runner_file_changed(&c->runner);
    if (c->runner.task == TASK_TRACE)
        runner_cancel(&c->runner);
}

static bool concerns_program(const console *c, const char *path) {
    const text_list *files = &c->work->options.files;
    const char *ending = strrchr(path, '.');
    bool concerns = files->count && ending && text_position(".h,.hpp,.cuh", ending) >= 0;
    for (size_t i = 0; i < files->count; i++)
        concerns |= leads_to(files->items[i], path);
    return concerns;
}

// A new worker reads the constants again. One that the save has changed takes the file's value.
static void take_program_save(console *c, const char *name) {
    tab *t = c->work->tabs[c->work->tab_count - 1];
    record before = {0};
    for (size_t i = 0; i < t->experiment->parameter_count; i++)
        record_set(&before, t->experiment->parameters[i].name,
                   t->experiment->parameters[i].initial);
    failure why = {0};
    if (restart_worker(c, &why)) {
        for (field f = {0}; record_next(&before, &f);) {
            const wl_parameter *p = catalogue_parameter(t->experiment, f.name, NULL);
            if (!p || !text_equal(p->initial, f.value))
                record_remove(&t->given, f.name);
        }
        run_saved(c, t, name);
    } else {
        notify_problem(c->work, "%s", why.text);
    }
    record_free(&before);
}

// A worker that has opened no device is quick to start.
static bool has_other_constants(const console *c, const tab *t) {
    client *fresh = client_open(&c->work->options, &(failure){0});
    const experiment_info *was = t->experiment;
    const experiment_info *now =
        fresh ? catalogue_experiment(client_catalogue(fresh), t->name, NULL) : NULL;
    bool differs = now && now->parameter_count != was->parameter_count;
    for (size_t i = 0; now && !differs && i < now->parameter_count; i++)
        differs = !text_equal(now->parameters[i].name, was->parameters[i].name) ||
                  now->parameters[i].kind != was->parameters[i].kind;
    client_close(fresh);
    return differs;
}

static void take_save(console *c, const char *folder, const char *name) {
    bool host = text_ends(name, ".c") || text_ends(name, ".h");
    bool code = *name != '.' && (host || text_ends(name, ".cu") || text_ends(name, ".cuh"));
    char *path = text_format("%s/%s", text_equal(folder, "/") ? "" : folder, name);
    if (*name != '.' && concerns_program(c, path))
        take_program_save(c, name);
    for (size_t i = 0; code && i < c->work->tab_count; i++) {
        tab *t = c->work->tabs[i];
        if (is_program_name(t->name))
            continue;
        const variant_info *v = variant_in(t, path);
        failure why = {0};
        if (v)
            record_set(&t->given, "variant", v->name);
        else if (!*t->experiment->folder || !leads_to(t->experiment->folder, folder))
            continue;
        bool restarts = host || (v && v->origin == ORIGIN_FORK && has_other_constants(c, t));
        if (!restarts || restart_worker(c, &why))
            run_saved(c, t, name);
        else
            notify_problem(c->work, "%s", why.text);
    }
    free(path);
}

void editing_update(console *c) {
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(c->watch_fd, events, sizeof events)) > 0;) {
        const struct inotify_event *e;
        for (char *at = events; at < events + size; at += sizeof *e + e->len) {
            e = (const struct inotify_event *)at;

            if (e->len)
                take_save(c, record_get(&c->watched, format_number(e->wd).text), e->name);
        }
    }
}

char *editing_path(const console *c) {
    const char *path = workspace_source(c->work);
    return text_format("%s%s", *path == '-' || *path == '+' ? "./" : "", path);
}

static const variant_info *variant_of_file(const console *c, const char *path, tab **owner) {
    char *real = realpath(path, NULL);
    const variant_info *v = NULL;
    for (size_t i = 0; real && !v && i < c->work->tab_count; i++)
        v = variant_in(*owner = c->work->tabs[i], real);
    free(real);
    return v;
}

static bool add_variant(console *c, const char *path, failure *why) {
    text_list *sources = &c->work->options.sources;
    text_list_add(sources, path);
    // A new source becomes its experiment's default, which must not change any form.
    for (size_t i = 0; i < c->work->tab_count; i++)
        record_set(&c->work->tabs[i]->given, "variant", tab_variant(c->work->tabs[i])->name);
    if (!restart_worker(c, why)) {
        free(sources->items[--sources->count]);
        return false;
    }
    watch(c, path, false);
    return true;
}

// A file that is there already is taken as it is, so that earlier work can go on.
static bool take_fork_name(console *c, const char *path, failure *why) {
    bool fresh = access(path, F_OK) != 0;
    if (!text_ends(path, ".cu"))
        return failure_set(why, WL_BAD_INPUT, "the name of a kernel file ends in .cu");
    if (fresh && !fork_write(c->work->tab->experiment, tab_variant(c->work->tab), path, why))
        return false;
    tab *owner = c->work->tab;
    if (!variant_of_file(c, path, &owner) && !add_variant(c, path, why)) {
        if (fresh)
            unlink(path);
        return false;
    }
    const variant_info *v = variant_of_file(c, path, &owner);
    if (!v)
        return failure_set(why, WL_BAD_INPUT, "%s has gone", path);
    c->work->tab = owner;
    record_set(&owner->given, "variant", v->name);
    runner_run(&c->runner);
    navigate_show(c, c->view == VIEW_EXPLAIN ? VIEW_EXPLAIN : VIEW_SOURCE);
    notify(c->work, "%s%s runs on every save; E edits it", path, fresh ? "" : " was there, and");
    c->request = REQUEST_EDITOR;
    return true;
}

void editing_edit(console *c) {
    const variant_info *v = tab_variant(c->work->tab);
    if (course_offer_copy(c))
        return;
    if (!*v->source) {
        notify_problem(c->work, "%s calls a library, and has no kernel to edit", v->name);
    } else if (is_users(v)) {
        c->request = REQUEST_EDITOR;
    } else {
        char *offer = text_format("my-%s-%s.cu", c->work->tab->name, v->name);
        char *text = text_format("Copy %s to a file of your own, which becomes one more variant, "
                                 "and open it in your editor. Every save runs it. A file that is "
                                 "there already is opened as it is.",
                                 v->source);
        dialog_ask(&c->dialog, DIALOG_PATH, "Fork", text, offer, take_fork_name);
        free(text);
        free(offer);
    }
}
