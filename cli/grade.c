// warplab grade: `check` on each submission of a folder, and a CSV with a row for each.
#include "cli/check.h"
#include "cli/output.h"
#include "cli/requirement.h"
#include "cli/submissions.h"
#include "export/sheet.h"
#include "lab/base/files.h"
#include "lab/model/settings.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const arguments *given;
    const char *experiment; // of kernel files; NULL for whole programs
    const char *condition;
    record options; // for check
    text_list settings;
    sheet sheet;
    FILE *csv;
    size_t counts[EXIT_USAGE + 1]; // by check's exit status
} grader;

static const char *const verdicts[] = {
    [EXIT_ALL_OK] = "pass", [EXIT_NOT_OK] = "fail", [EXIT_USAGE] = "not graded"};

// What `warplab check` would be given. The caller frees `words`; the rest is borrowed.
static arguments arguments_for(const grader *g, const submission *s) {
    arguments a = {.options = g->options, .client = g->given->client};
    *(g->experiment ? &a.client.sources : &a.client.files) = s->files;
    text_list_add(&a.words, g->experiment ?: basename(s->files.items[0]));
    for (size_t i = 0; i < g->settings.count; i++)
        text_list_add(&a.words, g->settings.items[i]);
    return a;
}

// Whether the file can be read, and has the kernel and the constants that the command names.
static bool fits_command(const grader *g, const submission *s, failure *why) {
    if (s->problem)
        return failure_set(why, WL_BAD_INPUT, "%s", s->problem);
    arguments a = arguments_for(g, s);
    workbench w;
    if (workbench_start(&w, &a, true, why)) {
        series_free(series_sweep(w.experiment, NULL, &w.settings, w.device, why));
        requirement_usable(g->condition, w.experiment, w.device, why);
        workbench_close(&w);
    }
    text_list_free(&a.words);
    return why->status == WL_OK;
}

// A mistake that every submission seems to have is the command's, and must fail nobody.
static bool some_submission_fits(const grader *g, const submission_list *all, failure *why) {
    failure first = {0};
    const char *name = all->items[0].name;
    for (const submission *s = all->items; s < all->items + all->count; s++) {
        failure cause = {0};
        if (fits_command(g, s, &cause))
            return true;
        if (!first.status && !s->problem)
            first = cause, name = s->name;
    }
    return failure_set(why, WL_BAD_INPUT, "nothing can be graded; %s: %s", name,
                       first.status ? first.text : all->items[0].problem);
}

static int check_submission(const grader *g, const submission *s, check_summary *summary) {
    if (s->unreadable) {
        failure_set(&summary->cause, WL_BAD_INPUT, "%s", s->problem);
        return EXIT_USAGE;
    }
    if (!fits_command(g, s, &summary->cause))
        return summary->cause.status == WL_BAD_INPUT ? EXIT_NOT_OK : EXIT_USAGE;
    arguments a = arguments_for(g, s);
    int saved[2];
    mute_output(saved);
    int status = (g->experiment ? check_kernels : check_program)(&a, summary);
    restore_output(saved);
    text_list_free(&a.words);
    return status;
}

static bool add_row(grader *g, const submission *s, int status, const check_summary *summary) {
    record row = {0};
    for (size_t i = 0; i < g->sheet.columns.count; i++)
        record_set(&row, g->sheet.columns.items[i],
                   record_get(&summary->row, g->sheet.columns.items[i]));
    record_set(&row, "submission", s->name);
    record_set(&row, "verdict", verdicts[status]);
    record_set(&row, "cause", status == EXIT_ALL_OK ? "" : summary->cause.text);
    sheet_write_row(&g->sheet, &row, g->csv);
    char *line = text_format("%-10s  %s%s%s", verdicts[status], s->name, status ? ": " : "",
                             record_get(&row, "cause"));
    bool written = fflush(g->csv) == 0;
    int error = errno;
    if (!isatty(fileno(g->csv))) // there the row has said the same
        print_harmless("", line);
    free(line);
    record_free(&row);
    g->counts[status]++;
    errno = error;
    return written;
}

static int grade_all(grader *g, const submission_list *all, const char *path) {
    text_list_split(&g->sheet.columns, "submission,verdict,cause", ",");
    requirement_names(g->condition, &g->sheet.columns);
    sheet_write_header(&g->sheet, g->csv);
    for (const submission *s = all->items; s < all->items + all->count; s++) {
        check_summary summary = {0};
        int status = check_submission(g, s, &summary);
        bool written = status == EXIT_INTERRUPTED || add_row(g, s, status, &summary);
        record_free(&summary.row);
        if (!written)
            return complain("cannot write %s: %s", path, write_error(errno));
        if (status == EXIT_INTERRUPTED)
            return status;
    }
    fprintf(stderr, "%zu pass, %zu fail, %zu not graded\n", g->counts[EXIT_ALL_OK],
            g->counts[EXIT_NOT_OK], g->counts[EXIT_USAGE]);
    return g->counts[EXIT_USAGE] ? EXIT_USAGE : g->counts[EXIT_NOT_OK] ? EXIT_NOT_OK : EXIT_ALL_OK;
}

// A teacher may have added marks to an earlier file, so none is replaced.
static int grade_into(grader *g, const submission_list *all, const char *path) {
    bool to_file = *path && !text_equal(path, "-");
    g->csv = to_file ? fopen(path, "wxe") : stdout;
    if (!g->csv)
        return errno == EEXIST ? complain("%s is there already; remove it, or name another", path)
                               : complain("cannot write %s: %s", path, write_error(errno));
    int status = grade_all(g, all, to_file ? path : "the grades");
    if (to_file)
        fclose(g->csv);
    return status;
}

// Returns the folder.
static const char *read_words(grader *g, const arguments *a) {
    const char *folder = NULL;
    for (size_t i = 0; i < a->words.count; i++) {
        const char *word = a->words.items[i];
        if (strchr(word, '=') && access(word, F_OK) != 0) {
            text_list_add(&g->settings, word);
        } else if (g->experiment) {
            return NULL;
        } else {
            g->experiment = folder;
            folder = word;
        }
    }
    if (record_has(&a->options, "kernel")) {
        char *setting = text_format("variant=%s", record_get(&a->options, "kernel"));
        text_list_add(&g->settings, setting);
        free(setting);
    }
    return folder;
}

static bool check_words(const grader *g, const char *folder, failure *why) {
    if (!folder || g->given->client.sources.count)
        return failure_set(why, WL_BAD_INPUT,
                           "grade takes one folder: warplab grade DIR for programs, or warplab "
                           "grade EXPERIMENT DIR for kernel files");
    for (size_t i = 0; g->experiment && i < g->settings.count; i++)
        if (text_starts(g->settings.items[i], "variant="))
            return failure_set(why, WL_BAD_INPUT,
                               "each kernel file is the variant that is graded, so name none");
    return true;
}

static int run(const arguments *a) {
    grader g = {a, .condition = record_get(&a->options, "require"), .sheet = OUR_SHEET};
    record_set(&g.options, "require", g.condition);
    const char *folder = read_words(&g, a), *csv = record_get(&a->options, "csv");
    submission_list all = {0};
    failure why = {0};
    bool ready = check_words(&g, folder, &why) &&
                 submissions_find(&all, folder, g.experiment != NULL, &why) &&
                 some_submission_fits(&g, &all, &why);
    for (size_t i = 0; ready && i < all.others.count; i++)
        print_harmless("passed over ", all.others.items[i]);
    int status = ready ? grade_into(&g, &all, csv) : complain("%s", why.text);
    submissions_free(&all);
    text_list_free(&g.settings);
    record_free(&g.options);
    sheet_free(&g.sheet);
    return status;
}

const command grade_command = {
    .name = "grade",
    .usage = "[EXPERIMENT] DIR [name=value ...]",
    .summary = "check a folder of submissions, into one CSV",
    .details =
        "Each .cu file of DIR is a submission, and so is each folder in it. They are whole "
        "programs or, with an EXPERIMENT, its kernel files. Each gets `warplab check` with the "
        "same settings, and a row: submission, verdict (pass, fail or not graded), cause, and the "
        "columns that --require names. Submissions run with your rights. The exit status is 0 if "
        "all pass, 1 if one fails, and 2 if one is not graded, as on a broken machine.",
    .options =
        (const option_info[]){
            REQUIRE_OPTION,
            {"kernel", 0, "NAME", "the kernel of a program that --require is about"},
            {"csv", 0, "FILE", "write the rows to a new FILE, and not to stdout"},
            {0},
        },
    .uses_worker = true,
    .run = run,
};
