#include "lab/device/nvcc_flags.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Each with any long name after it. A name that ends in = needs a value.
static const char *const KNOWN[][2] = {
    {"use_fast_math"},
    {"maxrregcount="},
    {"fmad="},
    {"ftz="},
    {"prec-div="},
    {"prec-sqrt="},
    {"extra-device-vectorization"},
    {"restrict"},
    {"std="},
    {"arch=", "gpu-architecture="},
    {"G", "device-debug"},
    {"dopt="},
    {"lineinfo", "generate-line-info"},
    {"w", "disable-warnings"},
    {"O0"},
    {"O1"},
    {"O2"},
    {"O3"},
    {"Xptxas=", "ptxas-options="},
};
static const char PTXAS_KNOWN[] =
    "-O0,-O1,-O2,-O3,-v,--verbose,-dlcm,-dscm,-flcm,-fscm,--def-load-cache,--def-store-cache,"
    "-warn-spills,-warn-lmem-usage,-warn-double-usage,-maxrregcount,-regUsageLevel,"
    "--register-usage-level,-allow-expensive-optimizations,--allow-expensive-optimizations";

static bool is_plain(const char *value, const char *also) {
    for (const char *c = value; *c; c++)
        if (!isalnum((unsigned char)*c) && *c != '_' && !strchr(also, *c))
            return false;
    return *value != '\0';
}

static void add(text_list *flags, char *flag) {
    text_list_add(flags, flag);
    free(flag);
}

static bool add_define(text_list *flags, const char *define, failure *why) {
    char *name = text_copy(define), *value = name;
    strsep(&value, "=");
    bool good =
        is_plain(name, "") && !isdigit((unsigned char)*name) && (!value || is_plain(value, ".+-"));
    if (good)
        add(flags, text_format("-D%s=%s", name, value ? value : "1"));
    free(name);
    return good ||
           failure_set(why, WL_INVALID,
                       "-D takes NAME, or NAME=VALUE with a number or a word, not '%.40s'", define);
}

static bool add_for_ptxas(text_list *flags, const char *list, failure *why) {
    text_list options = {0};
    text_list_split(&options, list, ",");
    bool good = true;
    for (size_t i = 0; good && i < options.count; i++) {
        add(flags, text_format("-Xptxas=%s", options.items[i]));
        char *value = options.items[i], *name = strsep(&value, "=");
        good = (text_position(PTXAS_KNOWN, name) >= 0 && (!value || is_plain(value, ""))) ||
               failure_set(why, WL_INVALID,
                           "-Xptxas takes -O0 to -O3, -v, -dlcm=, -dscm=, -regUsageLevel= and "
                           "-warn-spills, not '%.40s'",
                           list);
    }
    text_list_free(&options);
    return good;
}

// nvcc takes one dash or two.
static const char *known_name(const char *word) {
    const char *name = word + 1 + (word[1] == '-');
    size_t length = strcspn(name, "=");
    for (size_t i = 0; i < COUNT_OF(KNOWN); i++)
        for (size_t k = 0; k < 2 && KNOWN[i][k]; k++)
            if (strcspn(KNOWN[i][k], "=") == length && strncmp(KNOWN[i][k], name, length) == 0)
                return KNOWN[i][0];
    return NULL;
}

// Moves `at` past a value that is the next word.
static bool add_flag(text_list *flags, const text_list *words, size_t *at, failure *why) {
    const char *word = words->items[*at], *value = strchr(word, '=');
    const char *next = *at + 1 < words->count ? words->items[*at + 1] : "";
    if (text_starts(word, "-D")) {
        *at += !word[2];
        return add_define(flags, word[2] ? word + 2 : next, why);
    }
    const char *name = *word == '-' ? known_name(word) : NULL;
    if (!name || (value && !text_ends(name, "=")))
        return failure_set(why, WL_INVALID,
                           "nvcc_flags takes -D, -use_fast_math, -maxrregcount, -fmad, -ftz, "
                           "-prec-div, -prec-sqrt, -extra-device-vectorization, -restrict, -std, "
                           "-arch, -G, -O and -Xptxas, not '%.40s'",
                           word);
    if (!text_ends(name, "=")) {
        add(flags, text_format("-%s", name));
        return true;
    }
    *at += !value;
    value = value ? value + 1 : next;
    if (text_equal(name, "Xptxas=") && *value)
        return add_for_ptxas(flags, value, why);
    add(flags, text_format("-%s%s", name, value));
    return is_plain(value, "+") ||
           failure_set(why, WL_INVALID, "-%s needs a number or a word, not '%.40s'", name, value);
}

bool nvcc_flags_read(const char *typed, text_list *flags, failure *why) {
    text_list words = {0};
    text_list_split(&words, typed, " \t");
    bool good = true;
    for (size_t at = 0; good && at < words.count; at++)
        good = add_flag(flags, &words, &at, why);
    text_list_free(&words);
    return good;
}

bool nvcc_flags_have(const text_list *flags, const char *start) {
    for (size_t i = 0; i < flags->count; i++)
        if (text_starts(flags->items[i], start))
            return true;
    return false;
}
