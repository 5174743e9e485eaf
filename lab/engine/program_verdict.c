// The status of a program's run, and its findings.
#include "lab/engine/program.h"
#include "lab/model/program_rows.h"
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

// The host's mistakes belong to no kernel, and so to every variant.
static bool concerns(const wl_run *run, const finding *f) {
    return !*f->kernel || variant_has_kernel(run->variant_info->name, f->kernel);
}

static void tell(wl_run *run, const finding *f) {
    record encoded = finding_encode(f);
    run_tell(run, EVENT_FINDING, &encoded);
    record_free(&encoded);
}

static void add_summary(trace_summary *all, const trace_summary *one) {
    all->launches += one->launches;
    all->traced_launches += one->traced_launches;
    all->blocks += one->blocks;
    all->traced_blocks += one->traced_blocks;
    all->sampled |= one->sampled;
    all->crashed |= one->crashed;
    all->stopped |= one->stopped;
    if (!*all->note)
        COPY_TEXT(all->note, one->note);
}

// A kernel's part of the time of all that the variant has.
static double share_of(const wl_run *run, const observation *o, const char *kernel) {
    double own = 0, all = 0;
    for (const kernel_total *k = o->kernels; k < o->kernels + o->kernel_count; k++) {
        const char *name = record_get(&k->longest, "kernel");
        double us = fmax(k->sums[SUM_US], 0);
        own += text_equal(name, kernel) ? us : 0;
        all += variant_has_kernel(run->variant_info->name, name) ? us : 0;
    }
    return own > 0 ? own / all : 1;
}

void program_tell_findings(wl_run *run, const observation *o) {
    finding summary;
    memset(&summary, 0, sizeof summary);
    FOR_FINDINGS(f, &o->findings) {
        if (f->type == FINDING_SUMMARY && concerns(run, f))
            add_summary(&summary.summary, &f->summary);
    }
    tell(run, &summary);
    FOR_FINDINGS(f, &o->findings) {
        finding told = *f;
        if (f->type == FINDING_COST)
            told.cost.share_pct *= share_of(run, o, f->kernel);
        if (concerns(run, f))
            tell(run, &told);
    }
}

bool program_ran_well(const observation *o) {
    return o->ending == 0 && o->error.size == 0 && !findings_first_fault(&o->findings);
}

static void judge_ending(wl_run *run, const observation *o) {
    int number = WIFSIGNALED(o->ending) ? WTERMSIG(o->ending) : 0;
    const char *said = *o->last_line ? ", after it printed: " : "";
    if (number == SIGKILL)
        wl_fail(run, WL_UNAVAILABLE, "the program was killed, perhaps for want of memory");
    else if (number == SIGSEGV || number == SIGBUS)
        wl_fail(run, WL_FAULT, "the program crashed on a bad address%s%s", said, o->last_line);
    else if (number)
        wl_fail(run, WL_FAULT, "the program crashed (%s)%s%s", strsignal(number), said,
                o->last_line);
    else if (o->ending)
        wl_fail(run, WL_WRONG, "the program ended with status %d%s%s", WEXITSTATUS(o->ending), said,
                o->last_line);
}

// A fault in another kernel still fails a kernel's row, since its inputs may then be wrong.
void program_judge(wl_run *run, const observation *o) {
    const finding *fault = findings_first_fault(&o->findings);
    if (fault) {
        char *text = fault_message(record_get(run->row, "source"), fault);
        wl_fail(run, WL_FAULT, "%s", text);
        free(text);
    }
    if (o->error.size > 0)
        wl_fail(run, WL_FAULT, "%s: %s%s", record_get(&o->error, "name"),
                record_get(&o->error, "detail"),
                record_has(&o->error, "looked_at") ? "" : "; the program left this error behind");
    judge_ending(run, o);
    bool idle = record_is(run->row, "launches", "0");
    if (idle && !text_equal(run->variant_info->name, WHOLE_PROGRAM))
        wl_fail(run, WL_INVALID, "%s did not launch %s", run->info->name, run->variant_info->name);
    else if (idle)
        run_warn(run, "the program launched no kernel");
    if (o->seen_error.size > 0)
        run_warn(run, "the program went on after %s", record_get(&o->seen_error, "name"));
    for (size_t i = 0; i < o->notes.count; i++)
        run_warn(run, "%s", o->notes.items[i]);
}
