#include "lab/model/settings.h"

#include <stdlib.h>
#include <string.h>

const char *settings_value(const experiment_info *e, const record *given, const wl_parameter *p) {
    (void)e;
    if (record_has(given, p->name))
        return record_get(given, p->name);
    return *p->set_by && record_has(given, p->set_by) ? "auto" : p->initial;
}

static void print_word(FILE *stream, const char *before, const char *text) {
    char *word = text_shell_word(text);
    fprintf(stream, "%s%s", before, word);
    free(word);
}

char *request_format(const experiment_info *e, const record *given) {
    const char *variant = settings_value(e, given, &e->parameters[COMMON_VARIANT]);
    const variant_info *v = catalogue_variant(e, variant, NULL);
    char *request;
    size_t size;
    FILE *stream = open_memstream(&request, &size);
    print_word(stream, "", e->name);
    for (size_t i = 0; i < e->parameter_count; i++) {
        const wl_parameter *p = &e->parameters[i];
        const char *value = !v || variant_obeys(v, p) ? settings_value(e, given, p) : p->initial;
        if (*value) {
            fprintf(stream, " %s", p->name);
            print_word(stream, "=", value);
        }
    }
    fclose(stream);
    return request;
}

// Copies the next word as a shell would read it, with no expansions. NULL at an open quote.
static const char *read_word(const char *text, char *word) {
    char quote = 0;
    for (; *text && (quote || !strchr(" \t\r\n", *text)); text++) {
        if (*text == quote)
            quote = 0;
        else if (!quote && (*text == '\'' || *text == '"'))
            quote = *text;
        else if (!quote && *text == '\\' && text[1])
            *word++ = *++text;
        else
            *word++ = *text;
    }
    *word = '\0';
    return quote ? NULL : text;
}

bool request_parse(const char *request, record *settings, failure *why) {
    char *word = allocate(strlen(request) + 1, 1);
    bool good = true;
    const char *rest = request;
    for (bool first = true; good && *(rest += strspn(rest, " \t\r\n")); first = false) {
        rest = read_word(rest, word);
        char *equals = strchr(word, '=');
        if (!rest) {
            good = failure_set(why, WL_BAD_INPUT, "a quote is not closed in: %.200s", request);
        } else if (equals && equals > word) {
            *equals = '\0';
            record_set(settings, word, equals + 1);
        } else if (first && !equals) {
            record_set(settings, "experiment", word);
        } else {
            good = failure_set(why, WL_BAD_INPUT, "'%.60s' is not of the form name=value", word);
        }
    }
    free(word);
    return good;
}

bool settings_read(const experiment_info *e, const record *typed, record *given, failure *why) {
    for (field f = {0}; record_next(typed, &f);) {
        if (text_equal(f.name, "experiment"))
            continue;
        const wl_parameter *p = catalogue_parameter(e, f.name, why);
        char *value = p ? value_parse(p, f.value, why) : NULL;
        if (!value)
            return false;
        record_set(given, p->name, value);
        free(value);
    }
    return true;
}

// A request may come from anybody's file, so every word of it is quoted afresh.
char *row_command(const record *row) {
    record settings = {0};
    request_parse(record_get(row, "request"), &settings, NULL);
    char *command;
    size_t size;
    FILE *stream = open_memstream(&command, &size);
    // A row may come from a stranger's file, so nothing in it may become an option.
    const char *experiment = record_get(row, "experiment");
    print_word(stream, "warplab run ", experiment + strspn(experiment, "-"));
    for (field f = {0}; record_next(&settings, &f);) {
        if (!text_equal(f.name, "experiment") && *f.name != '-') {
            print_word(stream, " ", f.name);
            print_word(stream, "=", f.value);
        }
    }
    if (record_has(row, "folder"))
        print_word(stream, " --load ", record_get(row, "folder"));
    if (text_ends(record_get(row, "variant"), ".cu"))
        print_word(stream, " --source ", record_get(row, "source"));
    if (record_is(row, "backend", "emulated"))
        fputs(" --device cpu", stream);
    fclose(stream);
    record_free(&settings);
    return command;
}
