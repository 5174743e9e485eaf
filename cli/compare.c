// warplab compare: two result files, row by row.
#include "cli/saved.h"
#include "views/comparison.h"

#include <stdlib.h>

// One of the files, with all of the filters.
static bool load_side(const text_list *filters, const char *path, const char *recorded,
                      record_list *rows) {
    text_list words = {0};
    if (path)
        text_list_add(&words, path);
    for (size_t i = 0; i < filters->count; i++)
        text_list_add(&words, filters->items[i]);
    bool good = saved_load(&words, recorded, rows);
    text_list_free(&words);
    return good;
}

static int print(const arguments *a, const saved *new, const record_list *old, double least_pct) {
    comparison c = comparison_make(old, &new->rows, &new->registry.catalogue, least_pct);
    comparison_print(&c, (display[]){display_of(stdout)}, stdout);
    bool worse = c.totals[VERDICT_SLOWER] || c.totals[VERDICT_BROKEN];
    bool disjoint = c.totals[VERDICT_ONLY_OLD] + c.totals[VERDICT_ONLY_NEW] == c.count;
    if (disjoint)
        complain("no run has the same settings in both");
    comparison_free(&c);
    return (worse || disjoint) && record_has(&a->options, "strict") ? EXIT_NOT_OK : EXIT_ALL_OK;
}

static int compare(const arguments *a) {
    const char *typed = record_get(&a->options, "threshold");
    char *end;
    double least_pct = strtod(*typed ? typed : "3", &end);
    if (end == typed || (*end && !text_equal(end, "%")) || !(least_pct >= 0 && least_pct <= 1e6))
        return complain("--threshold takes a percentage, such as 5, not '%.40s'", typed);
    text_list paths = {0}, filters = {0};
    for (size_t i = 0; i < a->words.count; i++)
        text_list_add(word_is_filter(a->words.items[i]) ? &filters : &paths, a->words.items[i]);
    const char *recorded = record_get(&a->options, "recorded");
    saved new = {0};
    record_list old = {0};
    int status = EXIT_USAGE;
    if (paths.count != (*recorded ? 1 : 2))
        complain("compare takes OLD.csv and NEW.csv, or --recorded NAME and NEW.csv");
    else if (saved_open(&new) &&
             load_side(&filters, *recorded ? NULL : paths.items[0], recorded, &old) &&
             load_side(&filters, paths.items[paths.count - 1], "", &new.rows))
        status = print(a, &new, &old, least_pct);
    record_list_free(&old);
    saved_close(&new);
    text_list_free(&paths);
    text_list_free(&filters);
    return status;
}

const command compare_command = {
    .name = "compare",
    .usage = "OLD.csv NEW.csv [name=values ...]",
    .summary = "faster, slower or within noise, row by row",
    .details =
        "Runs with the same settings are paired. A change is within noise if it is no larger "
        "than the threshold, or than the two runs' noise added together. An estimate is compared "
        "only with another for the same card.",
    .options =
        (const option_info[]){{"threshold", 0, "PERCENT", "the smallest change that counts (3)"},
                              {"strict", 0, NULL,
                               "exit with 1 if a run is slower or no longer ok, or none is paired"},
                              {"recorded", 0, "NAME", "take recorded results in place of OLD.csv"},
                              {0}},
    .run = compare,
};
