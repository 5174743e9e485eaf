#include "lab/engine/trace.h"

#include "lab/emulator/emulator.h"
#include <string.h>

enum { TRACED_INPUT_LIMIT = 128 << 20 };

static void report_findings(wl_run *run, bool real_inputs) {
    finding_list findings = {0};
    tracer_findings(run->device, &findings);
    char *note = findings.items[0].summary.note;
    if (!real_inputs)
        snprintf(note + strlen(note), sizeof findings.items[0].summary.note - strlen(note),
                 "%sinputs this large are traced as zeros", *note ? "; " : "");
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

// The plan is made for the engine's device, so a trace shows the launch that a GPU would get.
void trace_run(wl_run *run) {
    bool whole = run->job->kind == JOB_TRACE_ALL;
    placement place = {0};
    run->placement = &place;
    run->mode = MEMORY_DEVICE;
    device *tracer = run->device = tracer_open(whole);
    tracer->keep_going = run_keep_going;
    tracer->context = run;
    record_set(run->row, "backend", "emulated");
    record_set(run->row, "device", tracer->name);
    record_set(run->row, "driver", tracer->driver);
    if (run_set_up(run)) {
        bool real_inputs = whole || problem_device_bytes(run->problem) <= TRACED_INPUT_LIMIT;
        if ((!real_inputs || problem_generate(run)) && placement_allocate(run)) {
            if (real_inputs) {
                placement_stage(run, true);
                placement_upload(run, true);
            }
            run_begin_solve(run, "tracing");
            solve_once(run);
            if (tracer_had_enough(tracer))
                run->failure = (failure){0};
            solve_wait(run);
            run_stage(run, "tracing");
            if (!wl_failed(run) || run->failure.status == WL_FAULT)
                report_findings(run, real_inputs);
        }
    }
    solve_release(run);
    placement_free(&place);
    if (run->module)
        tracer->ops->unload(tracer, run->module);
    tracer->ops->close(tracer);
    run->placement = NULL;
}
