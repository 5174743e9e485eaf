#include "cli/cases.h"
#include "cli/command.h"
#include "export/csv.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "views/canvas.h"

#include <stdlib.h>
#include <string.h>

// The cases are small, so a kernel that takes this long will never end.
static const double TIMEOUT_S = 5;
enum { CELL_WIDTH = 6, REASON_LIMIT = 8 };

typedef struct {
    workbench bench;
    csv_appender *csv;
    FILE *table; // NULL while the CSV has stdout
    display display;
    failure why;
    bool interrupted;
} grader;

// How one variant has done so far.
typedef struct {
    const variant_info *variant;
    int cases, passed, failed, skipped;
    bool hopeless;       // the other cases would only fail in the same way, or slowly
    record reasons;      // a sentence for each place and kind of failure
    char *first_failure; // the command that shows it again
} grade;

static bool run_job(grader *g, job_kind kind, const char *request, record *row,
                    finding_list *findings) {
    job j = {.kind = kind, .request = request};
    g->interrupted = g->interrupted || !workbench_run(&g->bench, &j, NULL, row, findings);
    return !g->interrupted;
}

static void add_reason(grade *mark, const char *key, const char *sentence) {
    if (!record_has(&mark->reasons, key))
        record_set(&mark->reasons, key, sentence);
}

// Returns how many there are. The first becomes the row's message.
static int note_faults(grade *mark, const finding_list *findings, record *row) {
    int faults = 0;
    FOR_FINDINGS(f, findings) {
        if (!is_fault(f))
            continue;
        char *place = text_format("%d %d", f->line, f->fault.kind);
        char *sentence = fault_message(record_get(row, "source"), f);
        add_reason(mark, place, sentence);
        if (faults++ == 0)
            record_set(row, "message", sentence);
        free(sentence);
        free(place);
    }
    return faults;
}

// The trace comes first: it names a fault's line, where the device would only crash. Returns true
// if it found faults, which are then among the grade's reasons.
static bool judge(grader *g, grade *mark, const char *request, record *row) {
    finding_list findings = {0};
    record trace = {0};
    bool traced = !(mark->variant->flags & WL_CUBLAS) &&
                  run_job(g, JOB_TRACE_ALL, request, &trace, &findings);
    bool faulty = note_faults(mark, &findings, &trace) > 0;
    bool emulated = record_is(g->bench.device, "backend", "emulated");
    bool settled = row_status(&trace) == WL_FAULT || row_status(&trace) == WL_TIMEOUT ||
                   (emulated && row_status(&trace) == WL_COMPILE_ERROR);
    if (settled) {
        *row = record_copy(&trace);
    } else if (run_job(g, JOB_CHECK, request, row, NULL) && traced && row_ok(row) &&
               !row_ok(&trace) && row_status(&trace) != WL_INVALID) {
        record_set(row, "status", status_name(WL_UNAVAILABLE));
        record_setf(row, "message", "the answer is right, but the fault checks cannot run: %s",
                    record_get(&trace, "message"));
    }
    record_free(&trace);
    findings_free(&findings);
    return faulty;
}

// A case is skipped if the host code refuses it, whatever the kernel. For a user's file the proof
// is that the original kernel is refused too: a changed argument list is also `invalid`.
static bool refused(grader *g, const variant_info *v, const record *problem, const record *shape,
                    const record *row) {
    wl_status status = row_status(row);
    bool missing_library = v->flags & WL_CUBLAS && status == WL_UNAVAILABLE;
    if (!missing_library && status != WL_INVALID && status != WL_DIVERGED)
        return false;
    if (v->origin != ORIGIN_FORK)
        return true;
    char *request = case_request(g->bench.experiment, v->host_variant, problem, shape);
    record original = {0};
    bool same = run_job(g, JOB_CHECK, request, &original, NULL) && row_status(&original) == status;
    record_free(&original);
    free(request);
    return same;
}

static void note_failure(grade *mark, const record *row, bool faulty) {
    wl_status status = row_status(row);
    mark->hopeless = status == WL_COMPILE_ERROR || status == WL_TIMEOUT || status == WL_UNAVAILABLE;
    if (!faulty) {
        char *sentence = text_format("%s: %s", status_name(status), record_get(row, "message"));
        add_reason(mark, status_name(status), sentence);
        free(sentence);
    }
    mark->failed++;
}

// Returns the word for the table.
static const char *try_case(grader *g, grade *mark, const record *problem, const record *shape) {
    char *request = case_request(g->bench.experiment, mark->variant->name, problem, shape);
    record row = {0};
    bool faulty = judge(g, mark, request, &row);
    bool skipped = refused(g, mark->variant, problem, shape, &row);
    const char *word = "-";
    if (skipped || g->interrupted) {
        mark->skipped++;
        add_reason(mark, "refused", record_get(&row, "message"));
    } else if (row_ok(&row)) {
        mark->passed++;
        word = "ok";
    } else {
        note_failure(mark, &row, faulty);
        if (!mark->first_failure)
            mark->first_failure = case_command(faulty ? "explain" : "run", g->bench.experiment,
                                               mark->variant, problem, shape);
        word = row_status(&row) == WL_WRONG   ? "wrong"
               : row_status(&row) == WL_FAULT ? "fault"
                                              : "fail";
    }
    if (g->csv && !text_equal(word, "-"))
        csv_append(g->csv, &row, &g->why);
    record_free(&row);
    free(request);
    return word;
}

// ---- The table: a column for each launch shape, and a line for each problem ----

static void print_line(const grader *g, style s, char *text) {
    if (g->table)
        display_line(&g->display, g->table, s, text);
    free(text);
}

static void append(char **line, int width, const char *word) {
    char *longer = text_format("%s%-*s", *line, width, word);
    free(*line);
    *line = longer;
}

static void print_heading(const grader *g, const variant_info *v, const record_list *shapes) {
    const char *experiment = g->bench.experiment->name;
    print_line(g, STYLE_BOLD,
               v->origin == ORIGIN_FORK
                   ? text_format("%s, in place of %s/%s", v->source, experiment, v->host_variant)
                   : text_format("%s/%s", experiment, v->name));
    for (field f = {0}; record_next(&shapes->items[0], &f);) {
        char *line = text_copy("");
        for (size_t i = 0; i < shapes->count; i++)
            append(&line, CELL_WIDTH, record_get(&shapes->items[i], f.name));
        append(&line, 0, f.name);
        print_line(g, ROLE_FAINT, line);
    }
}

static bool going(const grader *g) { return !g->interrupted && g->why.status == WL_OK; }

static void try_problem(grader *g, grade *mark, const record *problem, const record_list *shapes) {
    char *line = text_copy("");
    int failed = mark->failed;
    for (size_t i = 0; i < shapes->count; i++)
        append(&line, CELL_WIDTH,
               going(g) && !mark->hopeless ? try_case(g, mark, problem, &shapes->items[i]) : "");
    char *settings = case_words(problem);
    append(&line, 0, settings + (*settings == ' '));
    free(settings);
    print_line(g, mark->failed > failed ? ROLE_BAD : ROLE_PLAIN, line);
    fflush(stdout);
}

static void print_verdict(const grader *g, const grade *mark) {
    int shown = 0, ran = mark->passed + mark->failed;
    for (field f = {0}; record_next(&mark->reasons, &f);)
        if ((ran == 0 || !text_equal(f.name, "refused")) && shown++ < REASON_LIMIT)
            print_line(g, ROLE_PLAIN, text_copy(f.value));
    if (mark->first_failure) {
        print_line(g, ROLE_PLAIN, text_copy("To see the first failure again:"));
        print_line(g, ROLE_PLAIN, text_format("  %s", mark->first_failure));
    }
    char *rest = mark->hopeless  ? text_copy("; the grading stopped there")
                 : mark->skipped ? text_format("; the host code refuses %d more (-)", mark->skipped)
                                 : text_copy("");
    const char *name = mark->variant->name;
    if (ran == 0)
        print_line(g, ROLE_WARNING, text_format("%s is not graded: no case can run", name));
    else if (mark->failed == 0)
        print_line(g, ROLE_GOOD, text_format("%s passes all %d cases%s", name, ran, rest));
    else
        print_line(g, ROLE_BAD | STYLE_BOLD,
                   text_format("%s FAILS: %d of %d cases pass%s", name, mark->passed,
                               mark->cases - mark->skipped, rest));
    free(rest);
}

static bool passes(grader *g, const variant_info *v, const record *words) {
    case_grid grid;
    if (!cases_build(&grid, g->bench.experiment, v, words, &g->why))
        return false;
    grade mark = {.variant = v, .cases = (int)(grid.problems.count * grid.shapes.count)};
    print_heading(g, v, &grid.shapes);
    for (size_t i = 0; i < grid.problems.count && going(g) && !mark.hopeless; i++)
        try_problem(g, &mark, &grid.problems.items[i], &grid.shapes);
    if (going(g))
        print_verdict(g, &mark);
    if (going(g) && !g->table && mark.passed + mark.failed == 0)
        complain("no case of %s can run: %s", v->name, record_get(&mark.reasons, "refused"));
    cases_free(&grid);
    record_free(&mark.reasons);
    free(mark.first_failure);
    return mark.failed == 0 && mark.passed > 0;
}

// ---- The command ----

static bool read_words(const text_list *settings, record *words, failure *why) {
    for (size_t i = 0; i < settings->count; i++) {
        char *word = text_shell_word(settings->items[i]), *request = text_format("check %s", word);
        request_parse(request, words, why);
        free(request);
        free(word);
    }
    return why->status == WL_OK;
}

// Those that are named; or else the users' files; or else all of a loaded experiment.
static bool choose_variants(const workbench *w, const record *words, text_list *names,
                            failure *why) {
    const experiment_info *e = w->experiment;
    const char *named = record_get(words, "variant");
    if (*named && !text_equal(named, "all"))
        return values_parse(catalogue_parameter(e, "variant", NULL), named, names, why);
    bool files = !*named && e->variants[e->variant_count - 1].origin == ORIGIN_FORK;
    if (!*named && !files && !*e->folder)
        return failure_set(why, WL_BAD_INPUT,
                           "check needs a kernel of %s to grade: --source FILE.cu, or variant=NAME",
                           e->name);
    for (const variant_info *v = e->variants; v < e->variants + e->variant_count; v++)
        if (files ? v->origin == ORIGIN_FORK
                  : !(v->flags & WL_CUBLAS) || record_is(w->device, "cublas", "yes"))
            text_list_add(names, v->name);
    return true;
}

static bool open_outputs(grader *g, const char *csv) {
    g->table = text_equal(csv, "-") ? NULL : stdout;
    g->display = display_of(stdout);
    return !*csv || (g->csv = csv_append_open(csv, NULL, NULL, &g->why));
}

static int run(const arguments *a) {
    arguments brisk = *a;
    brisk.client.timeout_s = a->client.timeout_s > 0 ? a->client.timeout_s : TIMEOUT_S;
    grader g = {0};
    if (!workbench_open(&g.bench, &brisk, true))
        return EXIT_USAGE;
    record words = {0};
    text_list names = {0};
    bool all_pass = read_words(&g.bench.settings, &words, &g.why) &&
                    choose_variants(&g.bench, &words, &names, &g.why) &&
                    open_outputs(&g, record_get(&a->options, "csv"));
    for (size_t i = 0; i < names.count && going(&g); i++) {
        if (i > 0)
            print_line(&g, ROLE_PLAIN, text_copy(""));
        const variant_info *v = catalogue_variant(g.bench.experiment, names.items[i], &g.why);
        all_pass &= v && passes(&g, v, &words);
    }
    bool bad_input = g.bench.bad_input;
    csv_append_close(g.csv);
    text_list_free(&names);
    record_free(&words);
    workbench_close(&g.bench);
    if (g.why.status != WL_OK)
        return complain("%s", g.why.text);
    return g.interrupted ? EXIT_INTERRUPTED
           : bad_input   ? EXIT_USAGE
           : all_pass    ? EXIT_ALL_OK
                         : EXIT_NOT_OK;
}

const command check_command = {
    .name = "check",
    .usage = "EXPERIMENT --source FILE.cu [name=value ...]",
    .summary = "grade a kernel on awkward sizes and launch shapes",
    .details =
        "Each case is traced on the emulator for faults, and then run and compared with the "
        "reference. Cases that the variant's host code refuses do not count. Lists such as "
        "threads=64,256 replace the usual launch shapes, and other settings hold for every case. "
        "Without --source it grades variant=NAME, or every variant of a --load experiment. The "
        "exit status is 0 if every case passes, 1 if not, and 2 if nothing could be graded. "
        "--timeout is 5 here, and the first time-out ends the grading.",
    .options =
        (const option_info[]){
            {"csv", 0, "FILE", "add a result row for each case to FILE; - is stdout"},
            {0},
        },
    .uses_worker = true,
    .run = run,
};
