#include "tui/editing.h"

#include "lab/model/fork.h"
#include "tui/code_pane.h"
#include "tui/dialog.h"
#include "tui/panes.h"
#include "tui/runner.h"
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
    int id = real ? inotify_add_watch(c->watcher.fd, folder, IN_CLOSE_WRITE | IN_MOVED_TO) : -1;
    if (id >= 0) {
        char key[16];
        snprintf(key, sizeof key, "%d", id);
        record_set(&c->watcher.folders, key, folder);
    } else {
        console_warn(c, "saves of %s cannot be watched, so run them with r: %s", path,
                     strerror(errno));
    }
    free(real);
}

void editing_open(console *c) {
    c->watcher.fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    for (size_t i = 0; i < c->options.sources.count; i++)
        watch(c, c->options.sources.items[i], false);
    for (size_t i = 0; i < c->options.loads.count; i++)
        watch(c, c->options.loads.items[i], true);
}

void editing_close(console *c) {
    if (c->watcher.fd >= 0)
        close(c->watcher.fd);
    record_free(&c->watcher.folders);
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

static void run_saved(console *c, tab *t, const char *name) {
    if (c->dialog.kind != DIALOG_NONE && t != c->tab) { // an open question is about the tab on show
        t->wants_run = true;
    } else {
        c->tab = t;
        console_tell(c, "%s was saved, and runs again", name);
        runner_run(c, 0);
    }
    code_outdate(&c->code);
    if (c->runner.task == TASK_TRACE)
        runner_cancel(c);
}

static void take_save(console *c, const char *folder, const char *name) {
    bool host = text_ends(name, ".c") || text_ends(name, ".h");
    if (*name == '.' || !(host || text_ends(name, ".cu") || text_ends(name, ".cuh")))
        return;
    char *path = text_format("%s/%s", text_equal(folder, "/") ? "" : folder, name);
    for (size_t i = 0; i < c->tab_count; i++) {
        tab *t = c->tabs[i];
        const variant_info *v = variant_in(t, path);
        failure why = {0};
        if (v)
            record_set(&t->given, "variant", v->name);
        else if (!*t->experiment->folder || !leads_to(t->experiment->folder, folder))
            continue;
        if (!host || console_reopen(c, &why))
            run_saved(c, t, name);
        else
            console_warn(c, "%s", why.text);
    }
    free(path);
}

void editing_update(console *c) {
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(c->watcher.fd, events, sizeof events)) > 0;) {
        const struct inotify_event *e;
        for (char *at = events; at < events + size; at += sizeof *e + e->len) {
            e = (const struct inotify_event *)at;
            char key[16];
            snprintf(key, sizeof key, "%d", e->wd);
            if (e->len)
                take_save(c, record_get(&c->watcher.folders, key), e->name);
        }
    }
}

char *editing_path(const console *c) {
    const char *path = code_source(c);
    return text_format("%s%s", *path == '-' || *path == '+' ? "./" : "", path);
}

static const variant_info *rung_of_file(const console *c, const char *path, tab **owner) {
    char *real = realpath(path, NULL);
    const variant_info *v = NULL;
    for (size_t i = 0; real && !v && i < c->tab_count; i++)
        v = variant_in(*owner = c->tabs[i], real);
    free(real);
    return v;
}

static bool add_rung(console *c, const char *path, failure *why) {
    text_list *sources = &c->options.sources;
    text_list_add(sources, path);
    // A new source becomes its experiment's default, which must not change any form.
    for (size_t i = 0; i < c->tab_count; i++)
        record_set(&c->tabs[i]->given, "variant", tab_variant(c->tabs[i])->name);
    if (!console_reopen(c, why)) {
        free(sources->items[--sources->count]);
        return false;
    }
    watch(c, path, false);
    return true;
}

// A file that is there already is taken as it is, so that yesterday's work can go on.
static bool take_fork_name(console *c, const char *path, failure *why) {
    bool fresh = access(path, F_OK) != 0;
    if (!text_ends(path, ".cu"))
        return failure_set(why, WL_BAD_INPUT, "the name of a kernel file ends in .cu");
    if (fresh && !fork_write(c->tab->experiment, tab_variant(c->tab), path, why))
        return false;
    tab *owner = c->tab;
    if (!rung_of_file(c, path, &owner) && !add_rung(c, path, why)) {
        if (fresh)
            unlink(path);
        return false;
    }
    const variant_info *v = rung_of_file(c, path, &owner);
    if (!v)
        return failure_set(why, WL_BAD_INPUT, "%s has gone", path);
    c->tab = owner;
    record_set(&owner->given, "variant", v->name);
    runner_run(c, 0);
    panes_show(c, c->view == VIEW_EXPLAIN ? VIEW_EXPLAIN : VIEW_SOURCE);
    console_tell(c, "%s%s runs on every save; E edits it", path, fresh ? "" : " was there, and");
    c->wish = WISH_EDITOR;
    return true;
}

void editing_edit(console *c, int which) {
    (void)which;
    const variant_info *v = tab_variant(c->tab);
    if (!*v->source) {
        console_warn(c, "%s calls a library, and has no kernel to edit", v->name);
    } else if (is_users(v)) {
        c->wish = WISH_EDITOR;
    } else {
        char *offer = text_format("my-%s-%s.cu", c->tab->name, v->name);
        char *text = text_format("Copy %s to a file of your own, which becomes one more variant, "
                                 "and open it in your editor. Every save runs it. A file that is "
                                 "there already is opened as it is.",
                                 v->source);
        dialog_ask(c, DIALOG_PATH, "Fork", text, offer, take_fork_name);
        free(text);
        free(offer);
    }
}
