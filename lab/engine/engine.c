#include "lab/engine/engine.h"

#include "lab/cuda/gpu.h"
#include "lab/emulator/emulator.h"
#include "lab/engine/run.h"
#include "lab/model/columns.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { TRACED_INPUT_LIMIT = 128 << 20 };

static device *open_device(const char *name, record *description, failure *why) {
    if (text_starts(name, "cuda"))
        return cuda_open(name[4] ? (int)strtol(name + 5, NULL, 10) : -1, description, why);
    failure absent = {0};
    device *gpu = text_equal(name, "auto") ? cuda_open(-1, description, &absent) : NULL;
    if (gpu)
        return gpu;
    record_set(description, "notice", absent.text);
    record_set(description, "cublas", "no");
    record_set(description, "managed", "yes");
    return emulator_open();
}

engine *engine_open(const registry *r, const char *device_name, failure *why) {
    record description = {0};
    device *d = open_device(device_name ? device_name : "auto", &description, why);
    if (!d) {
        record_free(&description);
        return NULL;
    }
    record_set(&description, "backend", d->limits.emulated ? "emulated" : "cuda");
    record_set(&description, "device", d->name);
    record_set(&description, "driver", d->driver);
    record_setf(&description, "sms", "%d", d->limits.sms);
    engine *e = allocate(1, sizeof *e);
    *e = (engine){r, d, description, .cpu_threads = omp_get_max_threads()};
    return e;
}

void engine_close(engine *e) {
    if (!e)
        return;
    placement_free(&e->placement);
    problem_free(&e->problem);
    for (size_t i = 0; i < MOST_MODULES; i++)
        if (e->modules[i].module)
            e->device->ops->unload(e->device, e->modules[i].module);
    e->device->ops->close(e->device);
    omp_set_num_threads(e->cpu_threads);
    record_free(&e->description);
    free(e);
}

const record *engine_device(const engine *e) { return &e->description; }

void engine_list_devices(record_list *devices) {
    cuda_list(devices);
    device *emulator = emulator_open();
    record entry = {0};
    record_set(&entry, "id", "cpu");
    record_set(&entry, "device", emulator->name);
    record_setf(&entry, "detail", "%d CPU threads; its times are not a GPU's",
                omp_get_max_threads());
    record_list_take(devices, &entry);
    emulator->ops->close(emulator);
}

static void report_origin(wl_run *run) {
    const char *const names[] = {"backend", "device", "driver"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        record_set(run->row, names[i], record_get(&run->engine->description, names[i]));
    char now[32];
    struct tm parts;
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    record_set(run->row, "timestamp", now);
    record_set(run->row, "version", WARPLAB_VERSION);
    record_setf(run->row, "format", "%d", RESULT_FORMAT);
}

// Everything that can be refused comes before anything that takes long.
static bool set_up(wl_run *run) {
    run_send_draft(run);
    if (!problem_select(run) || !plan_launch(run) || !placement_admit(run) || !compile_plan(run))
        return false;
    run_send_draft(run);
    return problem_allocate(run);
}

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
static void trace(wl_run *run) {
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
    if (set_up(run)) {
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

static void report_ceilings(wl_run *run) {
    ceilings *c = &run->engine->ceilings;
    record_set(run->row, "device", run->device->name);
    if (!ceilings_get(run->device, true, c, &run->failure))
        return;
    run_set(run, "read_gb_per_s", c->read_gb_per_s);
    run_set(run, "fp32_gflop_per_s", c->fp32_gflop_per_s);
    run_set(run, "fp64_gflop_per_s", c->fp64_gflop_per_s);
    run_set(run, "link_gb_per_s", c->link_gb_per_s);
    run_set(run, "launch_us", c->launch_us);
}

static void run_experiment(wl_run *run) {
    bool valid = plan_settings(run);
    report_origin(run);
    if (!valid)
        return;
    if (run->job->kind == JOB_TRACE || run->job->kind == JOB_TRACE_ALL) {
        trace(run);
        return;
    }
    if (set_up(run) && problem_generate(run) && problem_reference(run) && placement_allocate(run))
        measure_run(run);
    solve_release(run);
}

// A first figure does not stand if the run then failed.
static void drop_timing(record *row) {
    for (const column_info *c = column_find("time_us"); c < column_find("result"); c++)
        record_set(row, c->name, "");
}

wl_status engine_run(engine *e, const job *j, const listener *l, record *row) {
    wl_run *run = allocate(1, sizeof *run);
    *run = (wl_run){.engine = e,
                    .job = j,
                    .listener = l ? *l : (listener){0},
                    .row = row,
                    .limits = e->device->limits,
                    .device = e->device,
                    .problem = &e->problem,
                    .placement = &e->placement,
                    .thread = pthread_self(),
                    .stage = "starting"};
    e->device->keep_going = run_keep_going;
    e->device->context = run;
    if (j->kind == JOB_CEILINGS)
        report_ceilings(run);
    else
        run_experiment(run);
    e->device->keep_going = NULL;
    wl_status status = run->failure.status;
    record_set(row, "status", status_name(status));
    if (status != WL_OK)
        record_set(row, "message", run->failure.text);
    if (status != WL_OK && status != WL_WRONG && record_has(row, "time_us"))
        drop_timing(row);
    record_free(&run->settings);
    record_free(&run->resolved);
    record_free(&run->defines);
    text_list_free(&run->kernels);
    free(run);
    return status;
}
