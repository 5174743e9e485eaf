#include "lab/model/settings.h"

#include "lab/model/course.h"
#include "lab/model/program_rows.h"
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
        if (*value && !(is_fork_constant(p) && text_equal(value, "auto"))) {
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

bool words_parse(const char *line, text_list *words, failure *why) {
    char *word = allocate(strlen(line) + 1, 1);
    const char *rest = line;
    while (rest && *(rest += strspn(rest, " \t\r\n")) && (rest = read_word(rest, word)))
        text_list_add(words, word);
    free(word);
    return rest || failure_set(why, WL_BAD_INPUT, "a quote is not closed in: %.200s", line);
}

char *words_format(const text_list *words, size_t first) {
    char *line;
    size_t size;
    FILE *stream = open_memstream(&line, &size);
    for (size_t i = first; i < words->count; i++)
        print_word(stream, i > first ? " " : "", words->items[i]);
    fclose(stream);
    return line;
}

bool request_parse(const char *request, record *settings, failure *why) {
    text_list words = {0};
    failure quoting = {0};
    words_parse(request, &words, &quoting);
    bool good = true;
    for (size_t i = 0; good && i < words.count; i++) {
        char *word = words.items[i], *equals = strchr(word, '=');
        if (i == 0 && (!equals || (text_ends(word, ".cu") && !text_starts(word, "variant=")))) {
            record_set(settings, "experiment", word);
        } else if (equals && equals > word) {
            *equals = '\0';
            record_set(settings, word, equals + 1);
        } else {
            good = failure_set(why, WL_BAD_INPUT, "'%.60s' is not of the form name=value", word);
        }
    }
    text_list_free(&words);
    return good && (!quoting.status || failure_set(why, quoting.status, "%s", quoting.text));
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

static void print_file(FILE *stream, const char *path) {
    print_word(stream, *path == '-' ? " ./" : " ", path);
}

// Only a program's files and flags are taken from its row.
static void print_program(FILE *stream, const record *row) {
    const char *file = record_get(row, record_has(row, "source") ? "source" : "experiment");
    bool by_topic = is_course_file(file) && !record_has(row, "build");
    print_file(stream, by_topic ? course_topic_of_program(basename(file)) : file);
    text_list words = {0};
    words_parse(record_get(row, "build"), &words, NULL);
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if ((text_starts(word, "-I") || text_starts(word, "-D")) && word[2])
            print_word(stream, " ", word);
        else if (is_program_file(word))
            print_file(stream, word);
    }
    text_list_free(&words);
}

char *row_options(const record *row, const char *names) {
    text_list words = {0}, kept = {0};
    words_parse(record_get(row, "run_options"), &words, NULL);
    for (size_t i = 0; i < words.count; i++) {
        bool valued = !text_equal(words.items[i], "--counts");
        if (text_position(names, words.items[i]) < 0 || i + valued == words.count)
            continue;
        text_list_add(&kept, words.items[i]);
        if (valued)
            text_list_add(&kept, words.items[++i]);
    }
    char *line = words_format(&kept, 0), *options = text_format("%s%s", *line ? " " : "", line);
    free(line);
    text_list_free(&words);
    text_list_free(&kept);
    return options;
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
    fputs("warplab run", stream);
    if (row_of_program(row))
        print_program(stream, row);
    else
        print_word(stream, " ", experiment + strspn(experiment, "-"));
    if (row_of_program(row) && record_is(&settings, "variant", WHOLE_PROGRAM))
        record_remove(&settings, "variant");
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
    char *options = row_options(row, "--card,--counts,--device,--timeout");
    fputs(options, stream);
    free(options);
    if (record_is(row, "backend", "emulated"))
        fputs(" --device cpu", stream);
    fclose(stream);
    record_free(&settings);
    return command;
}
