#include "lab/engine/engine.h"

#include "lab/cuda/gpu.h"
#include "lab/emulator/emulator.h"
#include "lab/engine/program.h"
#include "lab/engine/trace.h"
#include "lab/estimate/calibrate.h"
#include "lab/model/columns.h"
#include "lab/model/settings.h"
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

const card_model *engine_card(const engine *e) { return &e->card; }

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

// The emulator plans as that card would.
static void take_card(engine *e, const card_model *card) {
    e->card = *card;
    record_set(&e->description, "card", card->name);
    if (!e->device->limits.emulated)
        return;
    e->device->limits = limits_for_emulating(card->limits);
    e->device->limits.emulated = true;
    record_setf(&e->description, "sms", "%d", card->limits.sms);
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
    e->programs = allocate(1, sizeof *e->programs);
    e->programs->device_name = text_copy(device_name ? device_name : "auto");
    card_model card;
    if (d->limits.emulated ? card_load(&card, USUAL_CARD, why) : card_for_device(&card, d->name))
        take_card(e, &card);
    engine_describe_limits(e);
    return e;
}

bool engine_use_card(engine *e, const char *name, failure *why) {
    card_model card;
    if (!card_load(&card, name, why))
        return false;
    if (!e->device->limits.emulated && !text_equal(card.device, e->device->name))
        return failure_set(
            why, WL_BAD_INPUT,
            "%s is a card for %s, and this GPU is %s: add --device cpu to estimate for it", name,
            card.device, e->device->name);
    take_card(e, &card);
    free(e->programs->card);
    e->programs->card = text_copy(name);
    return true;
}

void engine_close(engine *e) {
    if (!e)
        return;
    program_state_free(e->programs);
    free(e->programs);
    placement_free(&e->placement);
    problem_free(&e->problem);
    for (size_t i = 0; i < MOST_MODULES; i++)
        if (e->modules[i].module)
            e->device->ops->unload(e->device, e->modules[i].module);
    if (e->spare.name)
        e->device->ops->release(e->device, &e->spare);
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
    record_setf(&entry, "detail", "%d CPU threads; times are estimates", omp_get_max_threads());
    record_list_take(devices, &entry);
    emulator->ops->close(emulator);
}

// What the command that repeats the run needs beside its request.
static void report_options(wl_run *run) {
    const program_state *given = run->engine->programs;
    text_list words = {0};
    if (given->card) {
        text_list_add(&words, "--card");
        text_list_add(&words, given->card);
    }
    if (run->job->counts && !run->limits.emulated)
        text_list_add(&words, "--counts");
    char *rest = text_format("--device %s", given->device_name);
    if (text_starts(given->device_name, "cuda:"))
        text_list_split(&words, rest, " ");
    free(rest);
    rest = text_format("--timeout %g", run->job->timeout_s);
    if (run->job->timeout_s > 0 && run->job->timeout_s != USUAL_TIMEOUT_S)
        text_list_split(&words, rest, " ");
    free(rest);
    char *line = words_format(&words, 0);
    trace_set_text(run, "run_options", line);
    free(line);
    text_list_free(&words);
}

static void report_origin(wl_run *run) {
    if (run->info)
        report_options(run);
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
bool run_plan(wl_run *run) {
    run_send_draft(run);
    return problem_select(run) && plan_launch(run) && placement_admit(run);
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
    if (run->job->kind == JOB_PTX || run->job->kind == JOB_SASS) {
        assembly_run(run);
        return;
    }
    if (run->variant_info->origin == ORIGIN_PROGRAM) {
        program_run(run, run->engine->programs);
        return;
    }
    if (run->job->kind == JOB_TRACE || run->job->kind == JOB_TRACE_ALL) {
        trace_run(run);
        return;
    }
    bool emulated = run->limits.emulated;
    // The estimate is quick at any size, so it is shown while the answer is still being checked.
    if (run_plan(run) && emulated && run->job->kind != JOB_CHECK) {
        estimate_run(run, NULL);
        if (!wl_failed(run))
            run_tell(run, EVENT_PROVISIONAL, run->row);
    }
    if (!wl_failed(run) && run->job->kind != JOB_ESTIMATE && compile_plan(run)) {
        run_send_draft(run);
        if (problem_allocate(run) && problem_generate(run) && problem_reference(run) &&
            placement_allocate(run))
            measure_run(run);
    }
    solve_release(run);
    if (!wl_failed(run) && !emulated && run->job->counts)
        estimate_run(run, NULL);
}

// A first figure does not stand if the run then failed.
static void drop_timing(wl_run *run) {
    for (const column_info *c = column_find("time_us"); c < column_find("result"); c++)
        record_set(run->row, c->name, "");
    for (const column_info *c = column_find("limited_by"); c <= column_find("limit_launch_us"); c++)
        if (c != column_find("estimated_for"))
            trace_set_text(run, c->name, "");
    record_set(run->row, "diagnosis", "");
    trace_set_text(run, "samples_us", "");
}

static wl_run *run_make(engine *e, const job *j, listener l, record *row) {
    wl_run *run = allocate(1, sizeof *run);
    *run = (wl_run){.engine = e,
                    .job = j,
                    .listener = l,
                    .row = row,
                    .limits = e->device->limits,
                    .device = e->device,
                    .problem = &e->problem,
                    .placement = &e->placement,
                    .thread = pthread_self(),
                    .stage = "starting"};
    return run;
}

// If the worker dies in it, the parent's draft stays that of the real run.
wl_run *run_branch(const wl_run *run, record *row) {
    listener l = run->listener;
    l.draft = NULL;
    wl_run *branch = run_make(run->engine, run->job, l, row);
    plan_settings(branch);
    return branch;
}

void run_free(wl_run *run) {
    record_free(&run->settings);
    record_free(&run->resolved);
    record_free(&run->defines);
    record_free(&run->constants);
    text_list_free(&run->kernels);
    text_list_free(&run->flags);
    free(run);
}

wl_status engine_run(engine *e, const job *j, const listener *l, record *row) {
    wl_run *run = run_make(e, j, l ? *l : (listener){0}, row);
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
    if (status != WL_OK && status != WL_WRONG && run->info)
        drop_timing(run);
    run_free(run);
    return status;
}
