#include "lab/engine/engine.h"

#include "lab/cuda/gpu.h"
#include "lab/emulator/emulator.h"
#include "lab/engine/run.h"
#include "lab/engine/trace.h"
#include "lab/estimate/calibrate.h"
#include "lab/model/columns.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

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

bool engine_use_card(engine *e, const char *name, failure *why) {
    (void)e;
    return failure_set(why, WL_BAD_INPUT, "there is no card %s", name);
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
bool run_set_up(wl_run *run) {
    run_send_draft(run);
    if (!problem_select(run) || !plan_launch(run) || !placement_admit(run) || !compile_plan(run))
        return false;
    run_send_draft(run);
    return problem_allocate(run);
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

static void report_card(wl_run *run) {
    card_model card;
    run_stage(run, "measuring the card");
    if (!calibrate(run->device, &card, &run->failure))
        return;
    *run->row = card_values(&card);
    record_set(run->row, "driver", run->device->driver);
}

static void run_experiment(wl_run *run) {
    bool valid = plan_settings(run);
    report_origin(run);
    if (!valid)
        return;
    if (run->job->kind == JOB_TRACE || run->job->kind == JOB_TRACE_ALL) {
        trace_run(run);
        return;
    }
    if (run_set_up(run) && problem_generate(run) && problem_reference(run) &&
        placement_allocate(run))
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
    else if (j->kind == JOB_CALIBRATE)
        report_card(run);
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
