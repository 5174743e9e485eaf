#include "lab/engine/trace.h"

#include "lab/emulator/emulator.h"
#include <math.h>
#include <string.h>

enum { TRACED_INPUT_LIMIT = 128 << 20 };

// The plan is made for the engine's card, so a trace shows the launch that a GPU would get.
device *trace_attach(wl_run *run, device *tracer, placement *place) {
    run->placement = place;
    run->device = tracer;
    run->limits = limits_for_emulating(run->limits);
    tracer->keep_going = run_keep_going;
    tracer->context = run;
    return tracer;
}

bool trace_prepare(wl_run *run, bool real_inputs) {
    if (!compile_plan(run) || !problem_allocate(run) || (real_inputs && !problem_generate(run)) ||
        !placement_allocate(run))
        return false;
    run_send_draft(run);
    if (real_inputs) {
        placement_stage(run, true);
        placement_upload(run, true);
    }
    return !wl_failed(run);
}

void trace_detach(wl_run *run) {
    solve_release(run);
    placement_free(run->placement);
    if (run->module)
        run->device->ops->unload(run->device, run->module);
    run->device->ops->close(run->device);
    run->device = run->engine->device;
    run->placement = NULL;
}

void trace_set(wl_run *run, const char *column, double value) {
    if (!experiment_takes_name(run->info, column))
        run_set(run, column, value);
}

void trace_set_text(wl_run *run, const char *column, const char *text) {
    if (!experiment_takes_name(run->info, column))
        record_set(run->row, column, text);
}

void trace_report_totals(wl_run *run, const finding_list *findings) {
    request_cost all = {0};
    FOR_FINDINGS(f, findings) {
        if (f->type == FINDING_ACCESS) {
            all.sectors += f->access.total.sectors;
            all.ideal_sectors += f->access.total.ideal_sectors;
            all.bank_conflicts += f->access.total.bank_conflicts;
        }
    }
    trace_set(run, "sectors", round(all.sectors));
    trace_set(run, "ideal_sectors", round(all.ideal_sectors));
    trace_set(run, "bank_conflicts", round(all.bank_conflicts));
}

static void trace_solve(wl_run *run, finding_list *findings) {
    bool real_inputs = run->job->kind == JOB_TRACE_ALL || run->variant->attach ||
                       problem_device_bytes(run->problem) <= TRACED_INPUT_LIMIT;
    if (!trace_prepare(run, real_inputs))
        return;
    run_begin_solve(run, "tracing");
    solve_once(run);
    if (tracer_had_enough(run->device))
        run->failure = (failure){0};
    solve_wait(run);
    run_stage(run, "tracing");
    if (wl_failed(run) && run->failure.status != WL_FAULT)
        return;
    tracer_findings(run->device, findings);
    char *note = findings->items[0].summary.note;
    if (!real_inputs)
        snprintf(note + strlen(note), sizeof findings->items[0].summary.note - strlen(note),
                 "%sinputs this large are traced as zeros", *note ? "; " : "");
}

// The estimate has a trace of its own, so that it is the same here as in a run.
void trace_run(wl_run *run) {
    placement place = {0};
    finding_list findings = {0};
    memory_mode asked = run->mode;
    run->mode = MEMORY_DEVICE;
    device *tracer = trace_attach(run, tracer_open(run->job->kind == JOB_TRACE_ALL), &place);
    record_set(run->row, "backend", "emulated");
    record_set(run->row, "device", tracer->name);
    record_set(run->row, "driver", tracer->driver);
    if (run_plan(run))
        trace_solve(run, &findings);
    trace_detach(run);
    run->mode = asked;
    if (!wl_failed(run) && !findings_first_fault(&findings) &&
        (run->job->kind == JOB_TRACE || run->job->counts))
        estimate_run(run, &findings);
    if (findings.count)
        trace_report_totals(run, &findings);
    FOR_FINDINGS(f, &findings) {
        record encoded = finding_encode(f);
        run_tell(run, EVENT_FINDING, &encoded);
        record_free(&encoded);
        if (is_fault(f))
            wl_fail(run, WL_FAULT, "%s:%d: %s: %s", record_get(run->row, "source"), f->line,
                    fault_names[f->fault.kind], f->fault.detail);
    }
    findings_free(&findings);
}
