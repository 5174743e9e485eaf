// From a run's plan to a module on its device. The engine keeps the latest modules loaded.
#include "lab/engine/compile.h"

#include "lab/cuda/gpu.h"
#include "lab/device/kernel.h"
#include "lab/engine/program.h"
#include "lab/engine/trace.h"
#include "lab/estimate/estimator.h"
#include "lab/program/outline.h"
#include "lab/registry/loader.h"
#include <stdlib.h>
#include <string.h>

static void load(wl_run *run, const kernel_source *source) {
    engine *e = run->engine;
    bool kept = run->device == e->device;
    for (size_t i = 0; kept && i < MOST_MODULES; i++) {
        if (e->modules[i].module && e->modules[i].hash == source->hash) {
            run->module = e->modules[i].module;
            return;
        }
    }
    run_stage(run, "compiling");
    module *m = run->module =
        wl_failed(run) ? NULL : run->device->ops->compile(run->device, source, &run->failure);
    if (m && kept) {
        loaded_module *slot = &e->modules[e->modules_loaded++ % MOST_MODULES];
        if (slot->module)
            e->device->ops->unload(e->device, slot->module);
        *slot = (loaded_module){source->hash, m};
    }
}

// The fork's host code was chosen when the worker started, from this line.
static bool fork_line_unchanged(wl_run *run, const char *path, const char *text) {
    char *experiment = NULL, *variant = NULL;
    if (loader_fork_line(path, text, &experiment, &variant, &run->failure) &&
        !(text_equal(experiment, run->info->name) && text_equal(variant, run->variant->name)))
        wl_fail(run, WL_INVALID, "%s now names %s/%s: start warplab again to change its variant",
                path, experiment, variant);
    free(experiment);
    free(variant);
    return !wl_failed(run);
}

static void refuse_planned(wl_run *run, const char *name) {
    wl_fail(run, WL_INVALID, "%s follows from the launch and the problem, so it cannot be set",
            name);
}

static char *define_lines(wl_run *run) {
    char *lines;
    size_t size;
    FILE *stream = open_memstream(&lines, &size);
    for (field f = {0}; record_next(&run->defines, &f);)
        fprintf(stream, "#define %s %s\n", f.name, f.value);
    for (size_t i = 0; i < run->flags.count; i++) {
        if (!text_starts(run->flags.items[i], "-D"))
            continue;
        char *name = text_copy(run->flags.items[i] + strlen("-D")), *value = name;
        strsep(&value, "=");
        if (record_has(&run->defines, name))
            refuse_planned(run, name);
        fprintf(stream, "#define %s %s\n", name, value);
        free(name);
    }
    fclose(stream);
    return lines;
}

// A parameter's name has gained an underscore if a column has the constant's.
static const constant *constant_for(const constant_list *all, const char *parameter) {
    const constant *found = NULL;
    for (const constant *c = all->items; c < all->items + all->count; c++) {
        const char *rest = text_starts(parameter, c->name) ? parameter + strlen(c->name) : "?";
        if (*c->value && (!*rest || (!found && text_equal(rest, "_"))))
            found = c;
    }
    return found;
}

static void set_constant(wl_run *run, const char *name, char **text) {
    constant_list all = {0};
    outline_constants(*text, &all);
    const constant *c = constant_for(&all, name);
    const char *value = wl_text(run, name), *file = run->variant_info->name;
    bool planned = c && record_has(&run->defines, c->name);
    if (text_equal(value, "auto")) {
        record_set(run->row, name,
                   planned ? record_get(&run->defines, c->name)
                   : c     ? c->value
                           : "");
    } else if (!c) {
        wl_fail(run, WL_INVALID, "%s has been edited, and has no constant %s now", file, name);
    } else if (planned) {
        refuse_planned(run, name);
    } else {
        char *changed = outline_change(*text, c->name, value);
        free(*text);
        *text = changed;
    }
    free(all.items);
}

static void set_constants(wl_run *run, char **text) {
    const experiment_info *e = run->info;
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++)
        if (!wl_failed(run) && is_fork_constant(p) && variant_obeys(run->variant_info, p))
            set_constant(run, p->name, text);
}

bool compile_with(wl_run *run, void (*compile)(wl_run *run, const kernel_source *source)) {
    if (!run->plan.source)
        return true;
    code_origin origin = run->variant_info->origin;
    char *path = text_copy(record_get(run->row, "source")), *defines = define_lines(run);
    char *text = source_text(run->variant_info, path, &run->failure), *renamed = NULL;
    kernel_source source = {.path = path, .text = text, .defines = defines, .flags = run->flags};
    uint64_t hash = text ? text_hash_string(TEXT_HASH_START, text) : 0;
    if (text && origin != ORIGIN_BUILT_IN &&
        (origin != ORIGIN_FORK || fork_line_unchanged(run, path, text)))
        renamed = kernel_source_add_included(&source, run->info->folder, &hash, &run->failure);
    if (renamed) {
        set_constants(run, &renamed);
        source.text = renamed;
    }
    if (!wl_failed(run)) {
        char *spelled = kernel_hash_text(hash, run->info->host_hash);
        record_set(run->row, "source_hash", spelled);
        free(spelled);
        text_list_split(&source.kernels, run->plan.kernels ? run->plan.kernels : "", " ");
        text_list_split(&run->kernels, run->plan.kernels ? run->plan.kernels : "", " ");
        if (kernel_source_complete(&source, run->info->name, run->info->folder, &run->failure))
            compile(run, &source);
    }
    kernel_source_release(&source);
    free(renamed);
    free(text);
    free(defines);
    free(path);
    return !wl_failed(run);
}

bool compile_plan(wl_run *run) { return compile_with(run, load); }

static void try_nvrtc(wl_run *run, const kernel_source *source) {
    cuda_try_compile(source, &run->failure);
}

void engine_compile_for_card(engine *e, const char *request, failure *why) {
    record row = {0};
    job j = {.kind = JOB_CHECK, .request = request};
    wl_run *run = run_branch(&(wl_run){.engine = e, .job = &j}, &row);
    if (!wl_failed(run) && run_plan(run))
        compile_with(run, try_nvrtc);
    *why = run->failure;
    run_free(run);
    record_free(&row);
}

// Only another process of this binary reads them.
void engine_describe_limits(engine *e) {
    const unsigned char *bytes = (const unsigned char *)&e->device->limits;
    char digits[2 * sizeof(wl_limits) + 1];
    for (size_t i = 0; i < sizeof(wl_limits); i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    record_set(&e->description, "limits", digits);
}

void engine_compile_for(engine *e, const record *description) {
    if (!record_is(description, "backend", "cuda"))
        return;
    record_free(&e->description);
    e->description = record_copy(description);
    e->programs->gpu.architecture = (int)record_number(description, "architecture");
    const char *digits = record_get(description, "limits");
    unsigned char *bytes = (unsigned char *)&e->device->limits;
    for (size_t i = 0; i < sizeof(wl_limits) && digits[0] && digits[1]; i++, digits += 2)
        bytes[i] = (unsigned char)strtoul((char[]){digits[0], digits[1], '\0'}, NULL, 16);
}

static bool compile_and_drop(device *d, const kernel_source *source, failure *why) {
    module *m = d->ops->compile(d, source, why);
    if (m)
        d->ops->unload(d, m);
    return m != NULL;
}

static void fill_cache(wl_run *run, const kernel_source *source) {
    if (!run->claim(source->hash))
        return;
    if (!run->limits.emulated) {
        cuda_compile_ahead(&run->engine->description, source);
        return;
    }
    device *estimator = estimator_open(engine_card(run->engine));
    if (compile_and_drop(estimator, source, &run->failure))
        compile_and_drop(run->device, source, &run->failure);
    estimator->ops->close(estimator);
}

void engine_compile_ahead(engine *e, const char *request, bool (*claim)(uint64_t kernel)) {
    record row = {0};
    job j = {.kind = JOB_MEASURE, .request = request};
    wl_run *run = run_branch(&(wl_run){.engine = e, .job = &j}, &row);
    run->claim = claim;
    if (!wl_failed(run) && run->variant_info->origin == ORIGIN_PROGRAM)
        program_compile_ahead(run, e->programs);
    else if (!wl_failed(run) && problem_select(run) && plan_launch(run))
        compile_with(run, fill_cache);
    run_free(run);
    record_free(&row);
}
