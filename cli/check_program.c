#include "cli/check.h"

#include "cli/output.h"
#include "cli/requirement.h"
#include "export/csv.h"
#include "lab/model/course.h"
#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "views/canvas.h"
#include <stdlib.h>
#include <string.h>

#define USUAL_STEPS "1e8" // a few seconds

typedef struct {
    workbench bench;
    const arguments *given;
    check_summary *summary;
    csv_appender *csv;
    FILE *report; // stderr while the CSV has stdout
    display display;
    failure why;
    size_t passed, failed;
    bool ungraded;
} checker;

static void say(const checker *c, style s, char *text) {
    display_line(&c->display, c->report, s, text);
    free(text);
}

// The program, and the settings that are not its own.
static char *case_name(const experiment_info *e, const record *row) {
    char *name = text_copy(e->name);
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++) {
        if (record_is(row, p->name, p->initial))
            continue;
        char *longer = text_format("%s %s=%s", name, p->name, record_get(row, p->name));
        free(name);
        name = longer;
    }
    return name;
}

// `kernel` is "" for the host.
static void print_part(const checker *c, const finding_list *findings, const char *kernel,
                       const char *about) {
    int faults = 0;
    FOR_FINDINGS(f, findings) { faults += is_fault(f) && kernel_names_equal(f->kernel, kernel); }
    char count[32] = "no faults";
    if (faults)
        snprintf(count, sizeof count, "%d fault%s", faults, faults == 1 ? "" : "s");
    say(c, faults ? ROLE_BAD : ROLE_PLAIN,
        text_format("  %-24s %s%s", *kernel ? kernel : "the host", count, about));
}

static char *what_was_traced(trace_summary s) {
    double launches = s.launches;
    if (!s.sampled)
        return text_format(" in %.0f launch%s", launches, launches == 1 ? "" : "es");
    if (s.traced_blocks == s.blocks)
        return text_format(" in the first part of its %.0f launch%s", launches,
                           launches == 1 ? "" : "es");
    if (launches == 1)
        return text_format(" in a sample: %.0f of %.0f blocks", s.traced_blocks, s.blocks);
    return text_format(" in a sample: %.0f of %.0f blocks, from %.0f of %.0f launches",
                       s.traced_blocks, s.blocks, s.traced_launches, launches);
}

// A program's first summary is of all its kernels, and then each has its own.
static void print_findings(const checker *c, const record *row, const finding_list *findings) {
    FOR_FINDINGS(f, findings) {
        if (f->type != FINDING_SUMMARY || !*f->kernel)
            continue;
        char *about = what_was_traced(f->summary);
        print_part(c, findings, f->kernel, about);
        free(about);
    }
    if (findings->count)
        print_part(c, findings, "", "");
    text_list said = {0};
    FOR_FINDINGS(f, findings) {
        char *text = f->type == FINDING_FAULT ? fault_message(record_get(row, "source"), f) : NULL;
        if (text && text_list_find(&said, text) == said.count) {
            text_list_add(&said, text);
            say(c, is_fault(f) ? ROLE_PLAIN : ROLE_WARNING, text_copy(text));
        }
        free(text);
    }
    text_list_free(&said);
    if (findings->count && findings->items[0].summary.sampled && row_status(row) != WL_TIMEOUT)
        say(c, ROLE_FAINT,
            text_copy("The rest ran untraced. Smaller sizes, or --whole, leave nothing out."));
}

static void print_verdict(checker *c, const char *name, const record *row, bool has_faults) {
    wl_status status = row_status(row);
    const char *message = record_get(row, "message");
    c->passed += status == WL_OK;
    if (status == WL_UNAVAILABLE || c->bench.bad_input) {
        c->ungraded = true;
        c->summary->cause = (failure){0};
        failure_set(&c->summary->cause, WL_UNAVAILABLE, "%s", message);
        say(c, ROLE_WARNING, text_format("%s is not graded: %s", name, message));
        return;
    }
    if (*message && (!has_faults || status == WL_TIMEOUT))
        say(c, status ? ROLE_PLAIN : ROLE_WARNING,
            text_format("%s: %s", status ? status_name(status) : "warning", message));
    c->failed += status != WL_OK;
    if (status != WL_OK) {
        failure_set(&c->summary->cause, status, "%s: %s", status_name(status), message);
        say(c, ROLE_BAD | STYLE_BOLD, text_format("%s FAILS", name));
    } else {
        say(c, ROLE_GOOD,
            text_format("%s passes%s", name,
                        row_emulated(row)          ? ""
                        : record_has(row, "error") ? ", and the GPU's answer is the emulator's"
                                                   : ", and copies nothing back to compare"));
    }
}

// Traces a small program that is known to be right, and runs it where the user's would. An empty
// row if that cannot be tried.
static record run_control(const checker *c) {
    record row = {0};
    char *path = course_program_file("vector-add", NULL);
    arguments a = {.client = c->given->client};
    a.client.files = (text_list){&path, 1};
    a.client.flags = a.client.arguments = (text_list){0};
    a.words = (text_list){(char *[]){(char *)"vector-add.cu"}, 1};
    workbench w;
    if (path && workbench_start(&w, &a, true, &(failure){0})) {
        job_kind kind = row_emulated(w.device) ? JOB_TRACE_ALL : JOB_CHECK;
        int saved[2];
        mute_output(saved);
        workbench_run(&w, &(job){kind, "vector-add.cu N=256"}, NULL, &row, NULL);
        restore_output(saved);
        client_close(w.client);
    }
    free(path);
    return row;
}

// A program is not to blame for what the emulator lacks, nor where a right one fails alike.
static void excuse_program(const checker *c, record *row) {
    wl_status status = row_status(row);
    const char *message = record_get(row, "message");
    if (status != WL_COMPILE_ERROR && status != WL_TIMEOUT)
        return;
    bool lack = strstr(message, ": the emulator has no ") ||
                strstr(message, ": the emulator cannot ") || strstr(message, " needs Thrust: ") ||
                strstr(message, " is too big for the emulator: ");
    record control = lack ? (record){0} : run_control(c);
    bool broken = control.size > 0 && !row_ok(&control);
    if (broken)
        record_setf(row, "message", "a program that is right fails here too: %s",
                    record_get(&control, "message"));
    if (lack || broken)
        record_set(row, "status", status_name(WL_UNAVAILABLE));
    record_free(&control);
}

static void apply_requirement(const checker *c, record *row) {
    const char *condition = record_get(&c->given->options, "require");
    if (!*condition || !row_ok(row))
        return;
    char *sentence = requirement_apply(condition, c->bench.experiment, row);
    if (row_ok(row))
        say(c, ROLE_PLAIN, sentence);
    else
        free(sentence);
}

// A program with a fault is kept off the card, where it might never end. False on Ctrl-C.
static bool check_case(checker *c, job j) {
    record row = {0};
    finding_list findings = {0};
    j.kind = JOB_TRACE_ALL;
    bool going = workbench_run(&c->bench, &j, NULL, &row, &findings);
    char *name = case_name(c->bench.experiment, &row);
    if (going) {
        say(c, STYLE_BOLD, text_format("%s, traced on the emulator", name));
        print_findings(c, &row, &findings);
        fflush(stdout);
    }
    if (going && row_ok(&row) && !row_emulated(c->bench.device)) {
        record traced = row;
        row = (record){0};
        j.kind = JOB_CHECK;
        going = workbench_run(&c->bench, &j, NULL, &row, NULL);
        requirement_complete_row(&row, &traced);
        record_free(&traced);
    }
    if (going) {
        if (!findings_first_fault(&findings))
            excuse_program(c, &row);
        apply_requirement(c, &row);
        if (c->summary->cause.status == WL_OK) {
            record_free(&c->summary->row);
            c->summary->row = record_copy(&row);
        }
        print_verdict(c, name, &row, findings_first_fault(&findings) != NULL);
    }
    if (going && c->csv)
        csv_append(c->csv, &row, &c->why);
    free(name);
    findings_free(&findings);
    record_free(&row);
    return going;
}

int check_program(const arguments *a, check_summary *summary) {
    const char *csv = record_get(&a->options, "csv");
    checker c = {.given = a, .summary = summary, .report = text_equal(csv, "-") ? stderr : stdout};
    c.display = display_of(c.report);
    bool whole = record_has(&a->options, "whole");
    setenv(CHECK_STEPS_VARIABLE, whole ? "inf" : USUAL_STEPS, whole);
    if (!workbench_open(&c.bench, a, true))
        return complain("the program is not graded");
    series *cases =
        series_sweep(c.bench.experiment, NULL, &c.bench.settings, c.bench.device, &c.why);
    requirement_usable(record_get(&a->options, "require"), c.bench.experiment, c.bench.device,
                       &c.why);
    if (c.why.status == WL_OK && *csv)
        c.csv = csv_append_open(csv, NULL, NULL, &c.why);
    bool going = true;
    for (job j; going && c.why.status == WL_OK && series_next(cases, &j);)
        going = check_case(&c, j);
    if (going && c.passed + c.failed > 1)
        say(&c, STYLE_BOLD, text_format("%zu of %zu cases pass", c.passed, c.passed + c.failed));
    csv_append_close(c.csv);
    series_free(cases);
    workbench_close(&c.bench);
    if (c.why.status != WL_OK) {
        summary->cause = c.why;
        return complain("not graded: %s", c.why.text);
    }
    return !going       ? EXIT_INTERRUPTED
           : c.ungraded ? EXIT_USAGE
           : c.failed   ? EXIT_NOT_OK
                        : EXIT_ALL_OK;
}
