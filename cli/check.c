#include "cli/check.h"

#include "cli/judge.h"
#include "cli/output.h"
#include "cli/requirement.h"
#include "cli/submissions.h"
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
    const client_options *options;
    const char *condition; // of --require, or ""
    check_summary *summary;
    csv_appender *csv;
    FILE *table; // NULL while the CSV has stdout
    display display;
    failure why;
    bool interrupted, ungraded;
} grader;

// How one variant has done so far.
typedef struct {
    const variant_info *variant;
    int cases, passed, failed, skipped;
    judge *judge;
    bool stopped;          // by a final case
    const char *hindrance; // why it cannot be graded, or NULL
    char *requirement;     // what came of --require, or NULL
    bool unmet;
    record reasons;      // a sentence for each place and kind of failure
    record warnings;     // likewise for what fails nothing
    char *first_failure; // the command that shows it again
} grade;

static void add_once(record *sentences, const char *key, const char *sentence) {
    if (!record_has(sentences, key))
        record_set(sentences, key, sentence);
}

// Returns whether there is a fault. The first becomes the row's message.
static bool note_findings(grade *mark, const finding_list *findings, record *row) {
    bool faulty = false;
    FOR_FINDINGS(f, findings) {
        if (f->type != FINDING_FAULT)
            continue;
        // A warning that names no thread is about the text, and a line can have several.
        bool of_text = f->fault.warning && !*f->fault.thread;
        char *place =
            text_format("%d %d %s", f->line, f->fault.kind, of_text ? f->fault.detail : "");
        char *sentence = fault_message(record_get(row, "source"), f);
        add_once(is_fault(f) ? &mark->reasons : &mark->warnings, place, sentence);
        if (is_fault(f) && !faulty)
            record_set(row, "message", sentence);
        faulty |= is_fault(f);
        free(sentence);
        free(place);
    }
    return faulty;
}

static const char *note_failure(grade *mark, const record *row, bool faulty) {
    wl_status status = row_status(row);
    if (!faulty) {
        char *sentence = text_format("%s: %s", status_name(status), record_get(row, "message"));
        add_once(&mark->reasons, status_name(status), sentence);
        free(sentence);
    }
    mark->failed++;
    return status == WL_WRONG ? "wrong" : status == WL_FAULT ? "fault" : "fail";
}

// Returns the word for the table.
static const char *take_case(grader *g, grade *mark, const record *problem, const record *shape) {
    const case_outcome *o = judge_next(mark->judge);
    g->interrupted = !o;
    if (!o)
        return "";
    for (size_t i = 0; i < o->log.count; i++)
        print_harmless("", o->log.items[i]);
    g->bench.bad_input |= o->bad_input;
    mark->stopped = o->final;
    if (o->verdict == CASE_UNGRADED) {
        mark->hindrance = record_get(&o->row, "message");
        return "?";
    }
    if (o->verdict == CASE_REFUSED) {
        mark->skipped++;
        add_once(&mark->reasons, "refused", record_get(&o->row, "message"));
        return "-";
    }
    record row = record_copy(&o->row);
    bool faulty = note_findings(mark, &o->findings, &row);
    const char *word = o->verdict == CASE_PASSED ? "ok" : note_failure(mark, &row, faulty);
    mark->passed += o->verdict == CASE_PASSED;
    if (mark->failed > 0 && !mark->first_failure) {
        char *line = case_command(faulty ? "explain" : "run", g->bench.experiment, mark->variant,
                                  problem, shape);
        char *card = row_options(&row, "--card");
        mark->first_failure = text_format("%s%s", line, card);
        free(card);
        free(line);
    }
    if (g->csv)
        csv_append(g->csv, &row, &g->why);
    record_free(&row);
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
               going(g) && !mark->stopped ? take_case(g, mark, problem, &shapes->items[i]) : "");
    char *settings = case_words(problem);
    append(&line, 0, settings + (*settings == ' '));
    free(settings);
    print_line(g, mark->failed > failed ? ROLE_BAD : ROLE_PLAIN, line);
    fflush(stdout);
}

// While the CSV has stdout, these go to stderr.
static void print_warning(const grader *g, char *text) {
    if (!g->table)
        print_harmless("", text);
    print_line(g, ROLE_WARNING, text);
}

static void print_verdict(const grader *g, const grade *mark) {
    int shown = 0, ran = mark->passed + mark->failed;
    for (field f = {0}; record_next(&mark->reasons, &f);)
        if ((ran == 0 || !text_equal(f.name, "refused")) && shown++ < REASON_LIMIT)
            print_line(g, ROLE_PLAIN, text_copy(f.value));
    // A file that only NVRTC refuses runs well here.
    if (mark->first_failure && !strstr(record_get(&mark->reasons, "compile-error"), "NVRTC")) {
        print_line(g, ROLE_PLAIN, text_copy("To see the first failure again:"));
        print_line(g, ROLE_PLAIN, text_format("  %s", mark->first_failure));
    }
    char *rest = mark->stopped   ? text_copy("; the grading stopped there")
                 : mark->skipped ? text_format("; the host code refuses %d more (-)", mark->skipped)
                                 : text_copy("");
    const char *name = mark->variant->name;
    if (mark->requirement)
        print_line(g, ROLE_PLAIN, text_copy(mark->requirement));
    if (mark->unmet)
        print_line(
            g, ROLE_BAD | STYLE_BOLD,
            text_format("%s FAILS: it passes all %d cases, but not the requirement", name, ran));
    else if (ran == 0)
        print_line(g, ROLE_WARNING, text_format("%s is not graded: no case can run", name));
    else if (mark->failed == 0)
        print_line(g, ROLE_GOOD, text_format("%s passes all %d cases%s", name, ran, rest));
    else
        print_line(g, ROLE_BAD | STYLE_BOLD,
                   text_format("%s FAILS: %d of %d cases pass%s", name, mark->passed,
                               mark->cases - mark->skipped, rest));
    free(rest);
}

// The cases are too small for the requirement, so it gets the usual problem.
static void try_requirements(grader *g, grade *mark) {
    text_list ranges = {0};
    for (size_t i = 0; i < g->bench.settings.count; i++)
        if (!text_starts(g->bench.settings.items[i], "variant="))
            text_list_add(&ranges, g->bench.settings.items[i]);
    record given = {0};
    record_set(&given, "variant", mark->variant->name);
    series *runs = series_sweep(g->bench.experiment, &given, &ranges, g->bench.device, &g->why);
    for (job j; going(g) && !mark->unmet && !mark->hindrance && series_next(runs, &j);) {
        record *row = &g->summary->row;
        record_free(row);
        free(mark->requirement);
        mark->requirement = requirement_run(g->condition, &g->bench, g->options, j, row);
        g->interrupted = !mark->requirement;
        if (row_status(row) == WL_UNAVAILABLE || row_status(row) == WL_INVALID)
            mark->hindrance = mark->requirement;
        else
            mark->unmet = !row_ok(row);
        if (g->csv && !g->interrupted)
            csv_append(g->csv, row, &g->why);
    }
    series_free(runs);
    record_free(&given);
    text_list_free(&ranges);
}

static void note_cause(const grader *g, const grade *mark) {
    failure *cause = &g->summary->cause;
    if (mark->hindrance)
        failure_set(cause, WL_UNAVAILABLE, "%s", mark->hindrance);
    else if (mark->unmet)
        failure_set(cause, WL_WRONG, "wrong: %s", mark->requirement);
    for (field f = {0}; record_next(&mark->reasons, &f);)
        if (mark->failed > 0 ? !text_equal(f.name, "refused") : mark->passed == 0)
            failure_set(cause, WL_WRONG, "%s", f.value);
}

static bool passes(grader *g, const variant_info *v, const record *words) {
    case_grid grid;
    if (!cases_build(&grid, g->bench.experiment, v, words, &g->why))
        return false;
    grade mark = {.variant = v, .cases = (int)(grid.problems.count * grid.shapes.count)};
    mark.judge = judge_open(&g->bench, g->options, v, &grid);
    print_heading(g, v, &grid.shapes);
    for (size_t i = 0; i < grid.problems.count && going(g) && !mark.stopped; i++)
        try_problem(g, &mark, &grid.problems.items[i], &grid.shapes);
    if (*g->condition && going(g) && !mark.hindrance && mark.failed == 0 && mark.passed > 0)
        try_requirements(g, &mark);
    note_cause(g, &mark);
    for (field f = {0}; going(g) && record_next(&mark.warnings, &f);)
        print_warning(g, text_copy(f.value));
    g->ungraded |= mark.hindrance != NULL;
    if (mark.hindrance)
        print_warning(g, text_format("%s is not graded: %s", v->name, mark.hindrance));
    else if (going(g))
        print_verdict(g, &mark);
    if (going(g) && !g->table && !mark.hindrance && mark.passed + mark.failed == 0)
        complain("no case of %s can run: %s", v->name, record_get(&mark.reasons, "refused"));
    judge_close(mark.judge);
    cases_free(&grid);
    record_free(&mark.reasons);
    record_free(&mark.warnings);
    free(mark.first_failure);
    free(mark.requirement);
    return mark.failed == 0 && mark.passed > 0 && !mark.unmet;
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

int check_kernels(const arguments *a, check_summary *summary) {
    arguments brisk = *a;
    brisk.client.timeout_s = a->client.timeout_s > 0 ? a->client.timeout_s : TIMEOUT_S;
    // With one thread the emulator runs blocks in the same order, and as long, on every host.
    setenv("OMP_NUM_THREADS", "1", true);
    grader g = {.options = &brisk.client,
                .condition = record_get(&a->options, "require"),
                .summary = summary};
    if (!workbench_open(&g.bench, &brisk, true))
        return complain("the kernel is not graded");
    record words = {0};
    text_list names = {0};
    bool all_pass = read_words(&g.bench.settings, &words, &g.why) &&
                    choose_variants(&g.bench, &words, &names, &g.why) &&
                    requirement_usable(g.condition, g.bench.experiment, g.bench.device, &g.why) &&
                    open_outputs(&g, record_get(&a->options, "csv"));
    for (size_t i = 0; i < names.count && going(&g); i++) {
        if (i > 0)
            print_line(&g, ROLE_PLAIN, text_copy(""));
        const variant_info *v = catalogue_variant(g.bench.experiment, names.items[i], &g.why);
        all_pass &= v && passes(&g, v, &words);
    }
    bool ungraded = g.ungraded || g.bench.bad_input;
    csv_append_close(g.csv);
    text_list_free(&names);
    record_free(&words);
    workbench_close(&g.bench);
    if (g.why.status != WL_OK) {
        summary->cause = g.why;
        return complain("not graded: %s", g.why.text);
    }
    return g.interrupted ? EXIT_INTERRUPTED
           : ungraded    ? EXIT_USAGE
           : all_pass    ? EXIT_ALL_OK
                         : EXIT_NOT_OK;
}

static bool names_folder(const arguments *a) {
    if (a->client.sources.count)
        return is_folder(a->client.sources.items[0]);
    return a->words.count == 1 && !a->client.loads.count && is_folder(a->words.items[0]);
}

static int run(const arguments *a) {
    if (names_folder(a))
        return complain("check takes one file; warplab grade takes a folder of them");
    check_summary summary = {0};
    int status = (a->client.files.count ? check_program : check_kernels)(a, &summary);
    record_free(&summary.row);
    return status;
}

const command check_command = {
    .name = "check",
    .usage = "EXPERIMENT --source FILE.cu | FILE.cu [name=value ...]",
    .summary = "grade a program, or a kernel on awkward sizes and launch shapes",
    .details =
        "Each case is traced on the emulator for faults, and then run and compared with the "
        "reference. NVRTC, if it is installed, must compile the file too. Cases that the variant's "
        "host code refuses do not count. Lists such as "
        "threads=64,256 replace the usual launch shapes, and other settings hold for every case. "
        "Without --source it grades variant=NAME, or every variant of a --load experiment. The "
        "exit status is 0 if every case passes, 1 if not, and 2 if it is not graded, as when a "
        "compiler is missing or the disk is full. "
        "--timeout is 5 seconds of CPU time here, and the first time-out ends the grading. A whole "
        "program is traced for the faults of its kernels and its host code, a big one in a sample "
        "of its blocks, and gets 30 seconds; on a GPU it then runs "
        "there too, and must copy back what it does on the emulator. --require grades the "
        "technique: a C expression over the result columns and parameters, which must hold for "
        "each case of a program (of its --kernel NAME, if given), and for a kernel file at the "
        "experiment's usual size.",
    .options =
        (const option_info[]){
            REQUIRE_OPTION,
            {"csv", 0, "FILE", "add a result row for each case to FILE; - is stdout"},
            {"whole", 0, NULL, "trace every block and launch of a big program"},
            {0},
        },
    .uses_worker = true,
    .run = run,
};
