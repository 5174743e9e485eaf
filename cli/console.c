#include "cli/console.h"

#include "lab/model/course.h"
#include "tui/actions/actions.h"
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

static int open_console(const arguments *a, bool chosen);

// Keeps the device and the other options. Frees the successor.
static int open_next(const arguments *a, successor next) {
    arguments b = {.options = a->options, .client = a->client};
    b.client.files = b.client.flags = b.client.arguments = (text_list){0};
    text_list_add(&b.words, next.lesson ?: basename(next.program));
    if (next.program)
        text_list_add(&b.client.files, next.program);
    int status = next.lesson ? lesson_command.run(&b) : open_console(&b, true);
    text_list_free(&b.words);
    text_list_free(&b.client.files);
    free(next.lesson);
    free(next.program);
    return status;
}

int console_play(console *c, const arguments *a) {
    failure why = {0};
    bool interrupted = false;
    bool ran = loop_run(c, &interrupted, &why);
    if (c->runner.journal.saved)
        fprintf(stderr, "warplab: %zu run%s saved in %s\n", c->runner.journal.saved,
                c->runner.journal.saved == 1 ? "" : "s", c->runner.journal.path);
    successor next = c->next;
    console_close(c);
    if (next.lesson || next.program)
        return open_next(a, next);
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

static void greet(console *c, const arguments *a, bool chosen) {
    const char *card = record_get(&c->work->device, "card");
    bool no_gpu = record_has(&c->work->device, "notice");
    bool bare = a->words.count + a->client.sources.count + a->client.loads.count == 0;
    if (chosen && !is_course_file(a->client.files.items[0])) {
        navigate_show(c, VIEW_SOURCE);
        c->source.line_wanted = text_copy("1"); // where an exercise has its task
        notify(c->work, "%s runs on every save; E edits it", a->client.files.items[0]);
    } else if (bare) {
        notify(c->work, "New to CUDA? K opens the course.%s%s%s",
               no_gpu ? " With no GPU, times are estimated for " : "", no_gpu ? card : "",
               no_gpu ? "." : "");
    } else if (no_gpu) {
        notify(c->work, "no GPU, so times are estimated for %s%s", card,
               tab_has_recordings(c->work->tab) ? "; R shows a real card's results" : "");
    }
}

// `chosen` is for a program that was picked in the console before.
static int open_console(const arguments *a, bool chosen) {
    console *c = console_begin(a);
    if (!c)
        return EXIT_USAGE;
    failure why = {0};
    if (!choose(c, &a->words, &why)) {
        console_close(c);
        return complain("%s", why.text);
    }
    if (!c->work->notice)
        greet(c, a, chosen);
    return console_play(c, a);
}

static int run(const arguments *a) { return open_console(a, false); }

const command console_command = {
    .name = "",
    .usage = "[EXPERIMENT [name=value ...]]",
    .summary = "the console",
    .details = "Change a setting and see the new time at once. In the console, ? lists the keys.",
    .options = console_options,
    .uses_worker = true,
    .run = run,
};
