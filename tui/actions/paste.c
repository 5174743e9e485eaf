#include "tui/actions/actions.h"

#include "lab/model/settings.h"
#include <stdlib.h>
#include <string.h>

// Control characters, no-break spaces and a shell's backslash before a line end become spaces, and
// outer spaces go. The caller frees it.
static char *one_line(const char *pasted) {
    char *line = allocate(strlen(pasted) + 1, 1), *end = line;
    for (const char *from = pasted, *to = pasted; *from; from = to) {
        uint32_t code = text_next_code(&to);
        if (code > ' ' && code != 0x7f && code != 0xa0 &&
            !(code == '\\' && (*to == '\r' || *to == '\n')))
            end = mempcpy(end, from, (size_t)(to - from));
        else if (end > line)
            *end++ = ' ';
    }
    while (end > line && end[-1] == ' ')
        *--end = 0;
    return line;
}

// Changes nothing unless every setting is good.
static bool apply_settings(console *c, const char *words, failure *why) {
    record typed = {0}, trial = {0};
    bool ok = request_parse(words, &typed, why);
    const char *name =
        record_has(&typed, "experiment") ? record_get(&typed, "experiment") : c->work->tab->name;
    const experiment_info *e =
        ok ? catalogue_experiment(workspace_catalogue(c->work), name, why) : NULL;
    ok = e && settings_read(e, &typed, &trial, why) && workspace_choose(c->work, name, &typed, why);
    record_free(&trial);
    record_free(&typed);
    return ok;
}

static void paste_settings(console *c, char *line) {
    static const char *const command[] = {"$ ", "warplab ", "run "};
    for (size_t i = 0; i < COUNT_OF(command); i++)
        line += text_starts(line, command[i]) ? strlen(command[i]) : 0;
    char *options = strstr(line, " --");
    if (options)
        *options++ = 0;
    failure why = {0};
    if (!strchr(line, '=')) {
        notify(c->work, "nothing was pasted: only settings can be, such as threads=64");
    } else if (!apply_settings(c, line, &why)) {
        notify_problem(c->work, "nothing was pasted: %s", why.text);
    } else {
        notify(c->work, "pasted the settings%s%.60s", options ? ", but not " : "",
               options ? options : "");
        runner_settings_changed(&c->runner);
    }
}

void paste_text(console *c, const char *pasted) {
    dialog *d = &c->dialog;
    bool in_field = d->kind == DIALOG_LINE || d->kind == DIALOG_PATH;
    size_t typed = in_field && !d->line.offered ? (size_t)d->line.length : 0;
    char *line = one_line(pasted);
    failure why = {0};
    if (strlen(pasted) + typed > PASTE_LIMIT)
        failure_set(&why, WL_BAD_INPUT, "nothing was pasted: the limit is %d bytes", PASTE_LIMIT);
    else if (in_field)
        line_paste(&d->line, line);
    else if (d->kind == DIALOG_NONE)
        paste_settings(c, line);
    if (why.status && in_field)
        d->problem = why;
    else if (why.status)
        notify_problem(c->work, "%s", why.text);
    free(line);
}
