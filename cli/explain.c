// warplab explain: a kernel's source, with what a trace found beside each line.
#include "views/explain.h"
#include "cli/command.h"
#include "cli/output.h"
#include "export/cell.h"
#include "lab/base/files.h"
#include "lab/model/diagnosis.h"
#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// Files of counts start with these columns, whichever release wrote them.
#define CSV_HEADER                                                                                 \
    "line,space,access,requests,sectors,ideal_sectors,bank_conflicts,active_lanes_pct"

typedef struct {
    workbench bench;
    const char *csv; // "" for none
    int line;        // 0 to let the view choose
    record trace, measured;
    finding_list findings;
} explain_state;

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

static void write_share(FILE *file, const finding_list *findings, const finding *of) {
    double share = 0;
    bool estimated = false;
    FOR_FINDINGS(f, findings) {
        estimated |= f->type == FINDING_COST;
        share += f->type == FINDING_COST && f->line == of->line && text_equal(f->file, of->file) &&
                         (!*of->file || text_equal(f->kernel, of->kernel))
                     ? f->cost.share_pct
                     : 0;
    }
    if (estimated)
        fprintf(file, "%.3g", share);
}

static void write_name(FILE *file, const char *name) {
    fputs(cell_needs_guard(name) ? ",\"'" : ",\"", file);
    for (; *name; name++)
        fprintf(file, *name == '"' ? "\"%c" : "%c", *name);
    fputc('"', file);
}

static void write_counts(FILE *file, const void *context) {
    bool of_program = *findings_file(context, "");
    fprintf(file, CSV_HEADER ",repeats,line_share_pct%s\r\n", of_program ? ",kernel,file" : "");
    FOR_FINDINGS(f, (const finding_list *)context) {
        if (f->type != FINDING_ACCESS)
            continue;
        const request_cost *total = &f->access.total;
        fprintf(file, "%d,%s,%s,%.0f,", f->line, space_names[f->access.space],
                access_names[f->access.kind], total->requests);
        if (f->access.space == SPACE_SHARED)
            fprintf(file, ",,%.0f", total->bank_conflicts);
        else if (f->access.space == SPACE_GLOBAL)
            fprintf(file, "%.0f,%.0f,", total->sectors, total->ideal_sectors);
        else
            fputs(",,", file);
        fprintf(file, ",%.4g,%.0f,", active_lanes_pct(total), total->repeats);
        write_share(file, context, f);
        if (of_program) {
            write_name(file, f->kernel);
            write_name(file, f->file);
        }
        fputs("\r\n", file);
    }
}

static bool write_csv(const explain_state *q, failure *why) {
    if (!text_equal(q->csv, "-"))
        return replace_file(q->csv, write_counts, &q->findings, why);
    write_counts(stdout, &q->findings);
    return fflush(stdout) == 0 || write_failed(q->csv, why);
}

static char *title_of(const explain_state *q, const char *file) {
    kernel_entry k;
    const char *kernels = row_of_program(&q->trace) ? record_get(&q->trace, "kernels") : "";
    if (kernel_entry_read(&kernels, &k))
        return text_format("%s in %s, traced on the emulator: %s× <<<%s, %s>>>",
                           record_get(&q->trace, "variant"), file,
                           record_get(&q->trace, "launches"), k.grid, k.block);
    if (row_of_program(&q->trace))
        return text_format("%s, traced on the emulator", file);
    return text_format("%s, traced on the emulator: blocks=%s threads=%s", file,
                       record_get(&q->trace, "blocks"), record_get(&q->trace, "threads"));
}

static bool print_listing(const explain_state *q, failure *why) {
    const experiment_info *e = q->bench.experiment;
    const variant_info *v = catalogue_variant(e, record_get(&q->trace, "variant"), why);
    const char *file = findings_file(&q->findings, record_get(&q->trace, "source"));
    char *text = v ? source_text(v, file, why) : NULL;
    if (!text)
        return false;
    record figures = record_copy(q->measured.size ? &q->measured : &q->trace);
    char *diagnosis = diagnose_trace(&figures, &q->findings);
    record_set(&figures, "diagnosis", diagnosis);
    explanation *x = explanation_of_trace(text, &q->findings, &q->trace, &figures);
    free(diagnosis);
    record_free(&figures);
    if (q->line)
        explanation_select(x, q->line);
    display d = display_of(stdout);
    char *title = title_of(q, file);
    display_line(&d, stdout, STYLE_BOLD, title);
    explanation_print(x, &d, stdout);
    fflush(stdout);
    explanation_free(x);
    free(title);
    free(text);
    return true;
}

// In the form of a compiler's messages, so that an editor can jump to them.
static void print_faults(const explain_state *q) {
    FOR_FINDINGS(f, &q->findings) {
        char *text =
            f->type == FINDING_FAULT ? fault_message(record_get(&q->trace, "source"), f) : NULL;
        if (text)
            print_harmless("", text);
        free(text);
    }
}

static int report(const explain_state *q, bool listed) {
    failure why = {0};
    bool quiet = text_equal(q->csv, "-");
    if (q->findings.count) {
        if ((!quiet && !listed && !print_listing(q, &why)) || (*q->csv && !write_csv(q, &why)))
            return complain("%s", why.text);
        if (quiet && *q->findings.items[0].summary.note)
            complain("%s", q->findings.items[0].summary.note);
    }
    print_faults(q);
    if (findings_first_fault(&q->findings))
        return EXIT_NOT_OK;
    const record *last = q->measured.size ? &q->measured : &q->trace;
    if (row_ok(last))
        return EXIT_ALL_OK;
    complain("%s: %s", record_get(last, "status"), record_get(last, "message"));
    return q->bench.bad_input ? EXIT_USAGE : EXIT_NOT_OK;
}

// A kernel with a fault is kept off the card, where it might never end. False on Ctrl-C.
static bool investigate(explain_state *q, job j, bool whole) {
    j.kind = whole ? JOB_TRACE_ALL : JOB_TRACE;
    j.counts |= whole;
    if (!workbench_run(&q->bench, &j, NULL, &q->trace, &q->findings))
        return false;
    j.kind = JOB_TIME;
    bool measure = record_is(q->bench.device, "backend", "cuda") && row_ok(&q->trace) &&
                   !text_equal(q->csv, "-");
    return !measure || workbench_run(&q->bench, &j, NULL, &q->measured, NULL);
}

static void explain_state_free(explain_state *q) {
    record_free(&q->trace);
    record_free(&q->measured);
    findings_free(&q->findings);
}

static bool was_launched(const record *row, const char *variant) {
    kernel_entry k;
    for (const char *at = record_get(row, "kernels"); kernel_entry_read(&at, &k);)
        if (variant_has_kernel(variant, k.name))
            return true;
    return false;
}

// The worker answers for each kernel from the run that it has made. Returns how many it printed.
static int print_kernels(const explain_state *q, job j, bool whole) {
    const experiment_info *e = q->bench.experiment;
    record given = {0};
    request_parse(j.request, &given, NULL);
    int printed = 0;
    for (const variant_info *v = e->variants + 1; v < e->variants + e->variant_count; v++) {
        if (!was_launched(&q->trace, v->name))
            continue;
        explain_state one = {q->bench, q->csv, q->line};
        record_set(&given, "variant", v->name);
        char *request = request_format(e, &given);
        bool going = investigate(&one, (job){.request = request, .counts = j.counts}, whole);
        size_t kept = 0;
        FOR_FINDINGS(f, &one.findings) {
            if (*f->kernel || f->type == FINDING_SUMMARY)
                one.findings.items[kept++] = *f;
        }
        one.findings.count = kept;
        fputs(going && printed ? "\n" : "", stdout);
        printed += going && print_listing(&one, NULL);
        free(request);
        explain_state_free(&one);
    }
    record_free(&given);
    return printed;
}

static bool read_line_option(const char *typed, int *line, failure *why) {
    char *end;
    long number = strtol(typed, &end, 10);
    *line = (int)number;
    return !*typed || (!*end && number > 0 && number <= INT32_MAX) ||
           failure_set(why, WL_BAD_INPUT, "--line takes a line's number, not '%.40s'", typed);
}

static int explain(const arguments *a) {
    explain_state q = {.csv = record_get(&a->options, "csv")};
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
        status = report(&q, row_of_program(&q.trace) && !text_equal(q.csv, "-") &&
                                record_is(&q.trace, "variant", WHOLE_PROGRAM) &&
                                print_kernels(&q, j, record_has(&a->options, "whole")) > 0);
    series_free(runs);
    explain_state_free(&q);
    workbench_close(&q.bench);
    return status;
}

const command explain_command = {
    .name = "explain",
    .usage = "EXPERIMENT|FILE.cu [name=value ...]",
    .summary = "time, memory behaviour and faults by source line",
    .details = "The kernel is traced on the emulator, so this needs no GPU and no profiler. With a "
               "GPU it is also timed there, for its registers, occupancy and likeliest limit. "
               "Faults go to stderr as FILE:LINE: kind: detail, and make the exit status 1. "
               "Of a whole program it explains each kernel, or the one that --kernel NAME picks.",
    .options =
        (const option_info[]){
            {"line", 0, "N", "draw the lanes of this line, not those of the most wasteful"},
            {"whole", 0, NULL, "trace every block and launch, however long that takes"},
            {"csv", 0, "FILE", "write the counts to FILE; - is stdout"},
            {0}},
    .uses_worker = true,
    .run = explain,
};
