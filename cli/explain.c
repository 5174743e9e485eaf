// warplab explain: a kernel's source, with what a trace found beside each line.
#include "views/explain.h"
#include "cli/command.h"
#include "cli/output.h"
#include "lab/model/diagnosis.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define CSV_HEADER                                                                                 \
    "line,space,access,requests,sectors,ideal_sectors,bank_conflicts,active_lanes_pct"

typedef struct {
    workbench bench;
    const char *csv; // "" for none
    int line;        // 0 to let the view choose
    record trace, measured;
    record_list findings;
} inquiry;

// Only counts from an earlier trace may be replaced.
static bool may_write(const char *path, failure *why) {
    struct stat status;
    if (text_equal(path, "-") || stat(path, &status) != 0 || status.st_size == 0)
        return true;
    char start[sizeof CSV_HEADER] = "";
    FILE *file = fopen(path, "re");
    bool ours = file && fgets(start, sizeof start, file) && text_equal(start, CSV_HEADER);
    if (file)
        fclose(file);
    return ours || failure_set(why, WL_BAD_INPUT,
                               "%s is not a file of explain's counts, so it is left alone", path);
}

// No field needs quotes: each is a number or one of a few words.
static bool write_csv(const inquiry *q, failure *why) {
    FILE *file = text_equal(q->csv, "-") ? stdout : fopen(q->csv, "we");
    if (!file)
        return failure_set(why, WL_BAD_INPUT, "cannot write %s: %s", q->csv, strerror(errno));
    text_list columns = {0};
    text_list_split(&columns, CSV_HEADER, ",");
    fputs(CSV_HEADER "\r\n", file);
    for (const record *f = q->findings.items; f < q->findings.items + q->findings.count; f++)
        for (size_t i = 0; record_is(f, "finding", "access") && i < columns.count; i++)
            fprintf(file, "%s%s", record_get(f, columns.items[i]),
                    i + 1 < columns.count ? "," : "\r\n");
    text_list_free(&columns);
    bool written = !ferror(file);
    written &= (file == stdout ? fflush(file) : fclose(file)) == 0;
    return written ||
           failure_set(why, WL_BAD_INPUT, "cannot write %s: %s", q->csv, strerror(errno));
}

static bool print_listing(const inquiry *q, failure *why) {
    const experiment_info *e = q->bench.experiment;
    const variant_info *v = catalogue_variant(e, record_get(&q->trace, "variant"), why);
    char *text = v ? source_text(e, v, record_get(&q->trace, "source"), why) : NULL;
    if (!text)
        return false;
    record figures = record_copy(&q->measured);
    char *diagnosis = diagnose_trace(&figures, &q->findings);
    record_set(&figures, "diagnosis", diagnosis);
    explanation *x = explanation_new(text, &q->findings, &figures);
    free(diagnosis);
    record_free(&figures);
    if (q->line)
        explanation_select(x, q->line);
    display d = display_of(stdout);
    char *title = text_format("%s, traced on the emulator: blocks=%s threads=%s",
                              record_get(&q->trace, "source"), record_get(&q->trace, "blocks"),
                              record_get(&q->trace, "threads"));
    display_line(&d, stdout, STYLE_BOLD, title);
    explanation_print(x, &d, stdout);
    fflush(stdout);
    explanation_free(x);
    free(title);
    free(text);
    return true;
}

// In the form of a compiler's messages, so that an editor can jump to them.
static size_t print_faults(const inquiry *q) {
    size_t count = 0;
    for (const record *f = q->findings.items; f < q->findings.items + q->findings.count; f++) {
        if (!record_is(f, "finding", "fault"))
            continue;
        char *text =
            text_format("%s:%s: %s: %s (block %s, thread %s)", record_get(&q->trace, "source"),
                        record_get(f, "line"), record_get(f, "kind"), record_get(f, "detail"),
                        record_get(f, "block"), record_get(f, "thread"));
        print_harmless("", text);
        free(text);
        count++;
    }
    return count;
}

static int report(const inquiry *q) {
    failure why = {0};
    bool quiet = text_equal(q->csv, "-");
    if (q->findings.count) {
        if ((!quiet && !print_listing(q, &why)) || (*q->csv && !write_csv(q, &why)))
            return complain("%s", why.text);
        if (quiet && record_has(&q->findings.items[0], "note"))
            complain("%s", record_get(&q->findings.items[0], "note"));
    }
    if (print_faults(q))
        return EXIT_NOT_OK;
    const record *last = q->measured.size ? &q->measured : &q->trace;
    if (record_is(last, "status", "ok"))
        return EXIT_ALL_OK;
    complain("%s: %s", record_get(last, "status"), record_get(last, "message"));
    return q->bench.bad_input ? EXIT_USAGE : EXIT_NOT_OK;
}

// A kernel with a fault is kept off the card, where it might never end. False on Ctrl-C.
static bool investigate(inquiry *q, job j, bool whole) {
    j.kind = whole ? JOB_TRACE_ALL : JOB_TRACE;
    if (!workbench_run(&q->bench, &j, NULL, &q->trace, &q->findings))
        return false;
    j.kind = JOB_TIME;
    bool measure = record_is(q->bench.device, "backend", "cuda") &&
                   record_is(&q->trace, "status", "ok") && !text_equal(q->csv, "-");
    return !measure || workbench_run(&q->bench, &j, NULL, &q->measured, NULL);
}

static bool read_line_option(const char *typed, int *line, failure *why) {
    char *end;
    long number = strtol(typed, &end, 10);
    *line = (int)number;
    return !*typed || (!*end && number > 0 && number <= INT32_MAX) ||
           failure_set(why, WL_BAD_INPUT, "--line takes a line's number, not '%.40s'", typed);
}

static int explain(const arguments *a) {
    inquiry q = {.csv = record_get(&a->options, "csv")};
    failure why = {0};
    if (!read_line_option(record_get(&a->options, "line"), &q.line, &why) ||
        (*q.csv && !may_write(q.csv, &why)))
        return complain("%s", why.text);
    if (!workbench_open(&q.bench, a, true))
        return EXIT_USAGE;
    series *runs = series_sweep(q.bench.experiment, NULL, &q.bench.settings, q.bench.device, &why);
    job j;
    int status;
    if (!runs)
        status = complain("%s", why.text);
    else if (series_measure(runs).total != 1 || !series_next(runs, &j))
        status = complain("explain takes one run, and this is a sweep of %zu",
                          series_measure(runs).total);
    else if (!investigate(&q, j, record_has(&a->options, "whole")))
        status = EXIT_INTERRUPTED;
    else
        status = report(&q);
    series_free(runs);
    record_free(&q.trace);
    record_free(&q.measured);
    record_list_free(&q.findings);
    workbench_close(&q.bench);
    return status;
}

const command explain_command = {
    .name = "explain",
    .usage = "EXPERIMENT [name=value ...]",
    .summary = "memory behaviour and faults by source line",
    .details = "The kernel is traced on the emulator, so this needs no GPU and no profiler. With a "
               "GPU it is also timed there, for its registers, occupancy and likeliest limit. "
               "Faults go to stderr as FILE:LINE: kind: detail, and make the exit status 1.",
    .options =
        (const option_info[]){
            {"line", 0, "N", "draw the lanes of this line, not those of the most wasteful"},
            {"whole", 0, NULL, "trace every block and launch, however long that takes"},
            {"csv", 0, "FILE", "write the counts to FILE; - is stdout"},
            {0}},
    .uses_worker = true,
    .run = explain,
};
