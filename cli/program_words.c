#include "cli/program_words.h"

#include "cli/arguments.h"
#include "lab/device/nvcc_flags.h"
#include "lab/model/course.h"
#include "lab/model/parameters.h"
#include "lab/model/program_rows.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool takes_programs(const command *c) {
    const command *const all[] = {&console_command, &list_command,  &run_command,  &tune_command,
                                  &explain_command, &check_command, &exec_command, &ptx_command,
                                  &sass_command,    &lesson_command};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (c == all[i])
            return true;
    return false;
}

// A setting may end in .cu too.
static bool names_file(const char *word) {
    return *word != '-' && is_program_file(word) && !strchr(basename(word), '=') &&
           word[strcspn(word, "=/")] != '=';
}

bool words_name_program(const text_list *words) {
    for (size_t i = 0; i < words->count && !text_equal(words->items[i], "--"); i++)
        if (names_file(words->items[i]) && is_program_name(words->items[i]) &&
            !(i > 0 && text_starts(words->items[i - 1], "--s"))) // --source
            return true;
    return false;
}

static bool add_flag(text_list *flags, const char *option, const char *value, failure *why) {
    size_t name = 0;
    while (isalnum((unsigned char)value[name]) || value[name] == '_')
        name++;
    bool define = text_equal(option, "-D");
    if (!*value)
        return failure_set(why, WL_BAD_INPUT, "%s needs a value: %s", option,
                           define ? "NAME or NAME=VALUE" : "DIR");
    if (define && (name == 0 || isdigit((unsigned char)*value) || !strchr("=(", value[name]) ||
                   strpbrk(value, "\r\n") || text_ends(value, "\\")))
        return failure_set(why, WL_BAD_INPUT,
                           "-D takes NAME or NAME=VALUE on one line, not '%.40s'", value);
    char *flag = text_format("%s%s", option, value);
    text_list_add(flags, flag);
    free(flag);
    return true;
}

// Of a line that was written for nvcc, warplab links the libraries and names the output itself.
// Returns how many words are of no use, 0 to 2.
static size_t needless_words(const char *word, const char *next) {
    if (text_equal(word, "-o") || (text_equal(word, "-Xcompiler") && text_equal(next, "-fopenmp")))
        return 2;
    return text_position(
               "-g,-lm,-lgomp,-lpthread,-lcuda,-lcudart,-lcublas,-lcublasLt,-lcurand,-lcufft,"
               "-lcusparse,-Xcompiler=-fopenmp",
               word) >= 0;
}

// Likewise for words that nvcc_flags takes, which it adds to `setting`.
static size_t take_nvcc_flag(text_list *setting, const char *word, const char *next) {
    size_t count = 0;
    for (size_t tried = 1; *word == '-' && !count && tried <= 2; tried++) {
        char *typed = text_format("%s%s%s", word, tried == 2 ? " " : "", tried == 2 ? next : "");
        text_list read = {0};
        if (nvcc_flags_read(typed, &read, &(failure){0})) {
            text_list_add(setting, typed);
            count = tried;
        }
        text_list_free(&read);
        free(typed);
    }
    return count;
}

// Leaves in `rest` what any command takes.
static bool take_own_options(const command *c, client_options *into, const text_list *words,
                             text_list *rest, failure *why) {
    bool ended = false;
    text_list for_nvcc = {0};
    for (size_t i = 0; i < words->count && why->status == WL_OK; i++) {
        const char *word = words->items[i], *next = i + 1 < words->count ? words->items[i + 1] : "";
        if (ended) {
            text_list_add(&into->arguments, word);
        } else if (text_equal(word, "--")) {
            ended = true;
        } else if (text_starts(word, "-I") || text_starts(word, "-D")) {
            add_flag(&into->flags, word[1] == 'I' ? "-I" : "-D", word[2] ? word + 2 : next, why);
            i += !word[2];
        } else if (text_equal(word, "--kernel") || text_starts(word, "--kernel=")) {
            const char *name = strchr(word, '=') ? strchr(word, '=') + 1 : next;
            char *setting = text_format("variant=%s", name);
            text_list_add(rest, setting);
            free(setting);
            i += name == next;
            if (!*name)
                failure_set(why, WL_BAD_INPUT, "--kernel needs a value: NAME");
        } else {
            size_t count = needless_words(word, next) ?: take_nvcc_flag(&for_nvcc, word, next);
            if (count)
                i += count - 1;
            else
                text_list_add(rest, word);
        }
    }
    char *joined = text_list_join(&for_nvcc, " "), *setting = text_format(NVCC_FLAGS "=%s", joined);
    if (for_nvcc.count && c != &list_command && c != &lesson_command)
        text_list_add(rest, setting);
    free(setting);
    free(joined);
    text_list_free(&for_nvcc);
    return why->status == WL_OK;
}

static void take_files(arguments *a, bool named) {
    text_list kept = {0}, *files = &a->client.files;
    for (size_t i = 0; i < a->words.count && files->count == 0; i++)
        if (names_file(a->words.items[i]) && is_program_name(a->words.items[i]))
            text_list_add(files, a->words.items[i]);
    if (files->count == 0)
        return;
    if (named)
        text_list_add(&kept, basename(files->items[0]));
    for (size_t i = 0; i < a->words.count; i++) {
        const char *word = a->words.items[i];
        if (!names_file(word))
            text_list_add(&kept, word);
        else if (text_list_find(files, word) == files->count)
            text_list_add(files, word);
    }
    text_list_free(&a->words);
    a->words = kept;
}

static bool is_switch(const command *c, const char *word) {
    for (const option_info *o = c->options; o && o->name; o++)
        if (!o->value && text_starts(word, "--") && text_equal(word + 2, o->name))
            return true;
    return false;
}

bool program_words_name_course(const command *c, text_list *words, failure *why) {
    if (!takes_programs(c) || c == &lesson_command || words_name_program(words))
        return true;
    size_t first = 0;
    while (first < words->count && *words->items[first] == '-') {
        const char *option = words->items[first];
        first += strchr(option, '=') || is_switch(c, option) ? 1 : 2;
    }
    bool named = first < words->count && course_topic_named(words->items[first]);
    // An experiment of the user's may have the same name.
    for (size_t i = 0; named && i < words->count; i++)
        named = !text_starts(words->items[i], "--lo");
    char *path = named ? course_program_file(words->items[first], why) : NULL;
    if (path) {
        if (access(basename(path), F_OK) == 0)
            complain("this is the course's program; for the file here, type %s", basename(path));
        free(words->items[first]);
        words->items[first] = path;
    }
    return !named || path;
}

bool program_words_parse(arguments *a, const command *c, const text_list *words, failure *why) {
    if (!takes_programs(c) || !words_name_program(words))
        return arguments_parse(a, c, words, why);
    text_list rest = {0};
    bool good =
        take_own_options(c, &a->client, words, &rest, why) && arguments_parse(a, c, &rest, why);
    text_list_free(&rest);
    const char *first = a->words.count ? a->words.items[0] : "";
    if (good && c != &lesson_command && *first && !names_file(first) && !strchr(first, '='))
        good = failure_set(why, WL_BAD_INPUT,
                           "a program takes the place of an experiment, so '%.60s' is one word too "
                           "many; a kernel file for an experiment goes after --source",
                           first);
    if (good)
        take_files(a, c != &lesson_command);
    for (size_t i = 1; good && a->client.files.count && i < a->words.count; i++)
        if (!strchr(a->words.items[i], '='))
            good = failure_set(why, WL_BAD_INPUT,
                               "'%.60s' is neither a source file nor of the form NAME=value; the "
                               "program's own arguments go after --",
                               a->words.items[i]);
    return good;
}
