#include "cli/console.h"

#include "tui/loop.h"
#include "tui/terminal.h"
#include <stdlib.h>
#include <string.h>

#define FIRST_EXPERIMENT "gemv"

const option_info console_options[] = {
    {"no-mouse", 0, NULL, "leave the mouse to the terminal, for selecting text"},
    {0},
};

console *console_begin(const arguments *a) {
    failure why = {0};
    console *c = terminal_usable(&why) ? console_open(&a->client, &why) : NULL;
    if (!c) {
        complain("%s", why.text);
        return NULL;
    }
    c->mouse = !record_has(&a->options, "no-mouse");
    return c;
}

int console_play(console *c) {
    failure why = {0};
    bool interrupted = false;
    bool ran = loop_run(c, &interrupted, &why);
    if (c->runner.journal.saved)
        fprintf(stderr, "warplab: %zu run%s saved in %s\n", c->runner.journal.saved,
                c->runner.journal.saved == 1 ? "" : "s", c->runner.journal.path);
    console_close(c);
    return !ran ? complain("%s", why.text) : interrupted ? EXIT_INTERRUPTED : EXIT_ALL_OK;
}

// The user's own code is what they came for.
static const char *first_experiment(const console *c) {
    for (size_t i = c->work->tab_count; i-- > 0;) {
        const tab *t = c->work->tabs[i];
        if (tab_variant(t)->origin == ORIGIN_FORK)
            return t->name;
    }
    const tab *last = c->work->tabs[c->work->tab_count - 1];
    return *last->experiment->folder || c->work->options.files.count ||
                   !workspace_tab(c->work, FIRST_EXPERIMENT)
               ? last->name
               : FIRST_EXPERIMENT;
}

static bool choose(console *c, const text_list *words, failure *why) {
    bool named = words->count && !strchr(words->items[0], '=');
    record typed = {0};
    bool ok = true;
    for (size_t i = named; ok && i < words->count; i++) {
        char *name = text_copy(words->items[i]), *value = name;
        strsep(&value, "=");
        if (value)
            record_set(&typed, name, value);
        else
            ok = failure_set(why, WL_BAD_INPUT, "'%s' is not of the form name=value", name);
        free(name);
    }
    ok =
        ok && workspace_choose(c->work, named ? words->items[0] : first_experiment(c), &typed, why);
    record_free(&typed);
    return ok;
}

static int run(const arguments *a) {
    console *c = console_begin(a);
    if (!c)
        return EXIT_USAGE;
    failure why = {0};
    if (!choose(c, &a->words, &why)) {
        console_close(c);
        return complain("%s", why.text);
    }
    if (record_has(&c->work->device, "notice") && !c->work->notice)
        notify(c->work, "no GPU, so times are estimated for %s%s",
               record_get(&c->work->device, "card"),
               tab_has_recordings(c->work->tab) ? "; R shows a real card's results" : "");
    return console_play(c);
}

const command console_command = {
    .name = "",
    .usage = "[EXPERIMENT [name=value ...]]",
    .summary = "the console",
    .details = "Change a setting and see the new time at once. In the console, ? lists the keys.",
    .options = console_options,
    .uses_worker = true,
    .run = run,
};
