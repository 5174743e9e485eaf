// From a request to a launch plan, by way of the parameters' limits and the variant's rules.
#include "lab/device/nvcc_flags.h"
#include "lab/engine/run.h"
#include "lab/engine/trace.h"
#include "lab/model/columns.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include <inttypes.h>
#include <omp.h>
#include <stdarg.h>
#include <stdlib.h>

static void add_columns(wl_run *run) {
    for (size_t i = 0; i < result_column_count; i++) {
        if (!run->info || !experiment_takes_name(run->info, result_columns[i].name))
            record_append(run->row, result_columns[i].name, "");
        if (run->info && text_equal(result_columns[i].name, "tolerance"))
            for (size_t own = 0; own < run->info->column_count; own++)
                record_append(run->row, run->info->columns[own].name, "");
    }
}

static bool take_settings(wl_run *run, const record *given) {
    const experiment_info *e = run->info;
    run->variant_info = catalogue_variant(
        e, settings_value(e, given, &e->parameters[COMMON_VARIANT]), &run->failure);
    if (!run->variant_info)
        return false;
    if (run->variant_info->origin != ORIGIN_PROGRAM) {
        run->experiment =
            run->engine->registry->experiments[e - run->engine->registry->catalogue.experiments];
        run->variant =
            registry_variant(run->experiment, run->variant_info->host_variant, &run->failure);
    }
    for (size_t i = 0; i < e->parameter_count; i++) {
        const wl_parameter *p = &e->parameters[i];
        bool obeyed = variant_obeys(run->variant_info, p);
        // A descriptor may spell a default as people do, such as 2^20.
        const char *typed = obeyed ? settings_value(e, given, p) : p->initial;
        char *value = *typed ? value_parse(p, typed, &run->failure) : NULL;
        const char *used = value ? value : "";
        value_check_limits(p, used, &run->failure);
        record_append(&run->settings, p->name, used);
        record_append(run->row, p->name,
                      obeyed && (!text_equal(used, "auto") || p->kind > WL_REAL) ? used : "");
        free(value);
    }
    return true;
}

static bool take_flags(wl_run *run) {
    if (!nvcc_flags_read(wl_text(run, NVCC_FLAGS), &run->flags, &run->failure))
        return false;
    for (size_t i = 0; run->limits.emulated && run->job->kind < JOB_PTX && i < run->flags.count;
         i++)
        if (!text_starts(run->flags.items[i], "-D") &&
            !(is_program_name(run->info->name) && text_starts(run->flags.items[i], "-std=")))
            run_warn(run, "of nvcc_flags, only -D counts on the emulator and in estimates");
    return true;
}

bool plan_settings(wl_run *run) {
    record typed = {0}, given = {0};
    failure *why = &run->failure;
    if (request_parse(run->job->request, &typed, why))
        run->info = catalogue_experiment(&run->engine->registry->catalogue,
                                         record_get(&typed, "experiment"), why);
    record_append(run->row, "experiment", record_get(&typed, "experiment"));
    bool known =
        run->info && settings_read(run->info, &typed, &given, why) && take_settings(run, &given);
    add_columns(run);
    char *request = known ? request_format(run->info, &given) : text_copy(run->job->request);
    record_set(run->row, "request", request);
    free(request);
    record_free(&typed);
    record_free(&given);
    if (known) {
        record_set(run->row, "source", run->variant_info->source);
        record_set(run->row, "folder", run->info->folder);
    }
    if (wl_failed(run) || !take_flags(run))
        return false;
    if (run->variant_info->origin == ORIGIN_PROGRAM)
        return true;
    run->mode = (memory_mode)wl_integer(run, "memory");
    wl_resolve(run, "cpu_threads", wl_or(wl_integer(run, "cpu_threads"), run->engine->cpu_threads));
    omp_set_num_threads((int)wl_integer(run, "cpu_threads"));
    return true;
}

void wl_define(wl_run *run, const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *value = text_vformat(format, values);
    va_end(values);
    record_set(&run->defines, name, value);
    free(value);
}

// The emulator runs a few blocks at a time, so they cannot wait for each other.
wl_limits limits_for_emulating(wl_limits card) {
    card.cluster_blocks = 0;
    card.cooperative = false;
    return card;
}

bool plan_launch(wl_run *run) {
    const wl_variant *v = run->variant;
    bool tracing = run->job->kind == JOB_TRACE || run->job->kind == JOB_TRACE_ALL;
    if ((v->flags & WL_CUBLAS) && (tracing || run->limits.emulated))
        return failure_set(&run->failure, WL_UNAVAILABLE,
                           tracing ? "%s calls %s, which has no source to trace"
                                   : "%s calls %s, which needs a GPU",
                           run->variant_info->name,
                           (v->flags & WL_CUSPARSE) == WL_CUSPARSE ? "cuSPARSE" : "cuBLAS");
    run->limits.own_source =
        run->variant_info->origin == ORIGIN_FORK || switched_on("WARPLAB_PORTABLE");
    if (run->limits.own_source) {
        run->limits.cluster_blocks = 0;
        run->limits.cooperative = run->limits.dependent_launch = false;
    }
    run->plan = (wl_plan){.threads = wl_integer(run, "threads"),
                          .blocks = wl_integer(run, "blocks"),
                          .tile = wl_integer(run, "tile"),
                          .source = v->source,
                          .kernels = v->kernels};
    if (v->plan)
        v->plan(run, &run->plan);
    if (wl_failed(run))
        return false;
    int64_t used[] = {run->plan.threads, run->plan.blocks, run->plan.tile};
    for (size_t i = 0; i < COUNT_OF(used); i++) {
        const char *name = FIRST_LAUNCH[i].parameter.name;
        if (used[i])
            wl_resolve(run, name, used[i]);
        else
            record_set(run->row, name, "");
    }
    if (run->plan.tile && !record_has(&run->defines, "TILE"))
        wl_define(run, "TILE", "%" PRId64, run->plan.tile);
    if (run->plan.source && run->variant_info->origin != ORIGIN_FORK)
        record_setf(run->row, "source", "%s/%s",
                    *run->info->folder ? run->info->folder : run->info->name, run->plan.source);
    return true;
}

// The plan in words, which the caller frees.
static char *plan_on(const wl_run *real, wl_limits limits) {
    record row = {0};
    wl_run *run = run_branch(real, &row);
    run->limits = limits;
    bool planned = problem_select(run) && plan_launch(run);
    char *words = text_format("%d %s %" PRId64 " %" PRId64 " %" PRId64 " %" PRIx64, planned,
                              record_get(&row, "source"), run->plan.threads, run->plan.blocks,
                              run->plan.tile, text_hash(0, run->defines.bytes, run->defines.size));
    run_free(run);
    record_free(&row);
    return words;
}

bool plan_differs_on(const wl_run *run, const wl_limits *card) {
    wl_limits emulator = limits_for_emulating(*card);
    emulator.emulated = run->engine->device->limits.emulated;
    char *here = plan_on(run, emulator), *there = plan_on(run, *card);
    bool differs = !text_equal(here, there);
    free(here);
    free(there);
    return differs;
}
