#include "cli/jacobi_flags.h"

#include "lab/model/settings.h"
#include <stdlib.h>
#include <string.h>

enum { ROWS = 1, COLUMNS, KERNEL = 4, FLAGS = 6 };

static const struct {
    const char *brief, *full, *parameter;
} flags[FLAGS] = {
    {"-f", "--file", "file"},
    [ROWS] = {"-i", "--Ni", "n"},
    [COLUMNS] = {"-j", "--Nj", "n"},
    {"-n", "--iterations", "iterations"},
    [KERNEL] = {"-k", "--kernel", "variant"},
    {"-t", "--tilesize", "tile"},
};

// The flag that `word` starts with, or -1. `value` is what is joined to it, or NULL.
static int find_flag(const char *word, const char **value) {
    for (int i = 0; i < FLAGS; i++) {
        bool full = text_starts(word, flags[i].full);
        if (!full && !text_starts(word, flags[i].brief))
            continue;
        const char *rest = word + strlen(full ? flags[i].full : flags[i].brief);
        if (full && *rest && *rest != '=')
            continue;
        *value = *rest ? rest + (*rest == '=') : NULL;
        return i;
    }
    return -1;
}

// Compares as numbers, so that 1024 and 1k agree.
static bool check_square(const char *rows, const char *columns, failure *why) {
    static const wl_parameter size = {.name = "n", .kind = WL_INTEGER, .initial = ""};
    if (!rows || !columns || text_equal(rows, columns))
        return true;
    char *i = value_parse(&size, rows, why), *j = value_parse(&size, columns, why);
    bool same = i && j && text_equal(i, j);
    free(i);
    free(j);
    return same || failure_set(why, WL_BAD_INPUT,
                               "-i %.40s and -j %.40s differ, but A must be square", rows, columns);
}

static const char *kernel_variant(const char *number, failure *why) {
    if (text_equal(number, "1"))
        return "one-block";
    if (text_equal(number, "2"))
        return "tiled";
    failure_set(why, WL_BAD_INPUT,
                "-k is 1 (one-block) or 2 (tiled), not '%.40s'; variant=NAME picks another rung, "
                "and --source FILE.cu runs a kernel of your own",
                number);
    return NULL;
}

// `given` holds each flag's value so far.
static bool add_setting(text_list *words, int flag, const char *value, const char **given,
                        failure *why) {
    if (given[flag])
        return failure_set(why, WL_BAD_INPUT, "%s (%s) is given twice", flags[flag].brief,
                           flags[flag].full);
    given[flag] = value;
    if ((flag == ROWS || flag == COLUMNS) && given[ROWS] && given[COLUMNS])
        return check_square(given[ROWS], given[COLUMNS], why);
    if (flag == KERNEL && !(value = kernel_variant(value, why)))
        return false;
    char *setting = text_format("%s=%s", flags[flag].parameter, value);
    text_list_add(words, setting);
    free(setting);
    return true;
}

bool jacobi_flags_translate(text_list *words, failure *why) {
    text_list translated = {0};
    const char *given[FLAGS] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < words->count; i++) {
        const char *value;
        int flag = find_flag(words->items[i], &value);
        if (flag < 0)
            text_list_add(&translated, words->items[i]);
        else if (!value && i + 1 == words->count)
            ok = failure_set(why, WL_BAD_INPUT, "%s needs a value", words->items[i]);
        else
            ok = add_setting(&translated, flag, value ? value : words->items[++i], given, why);
    }
    text_list_free(ok ? words : &translated);
    if (ok)
        *words = translated;
    return ok;
}
