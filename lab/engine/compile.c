// From a run's plan to a module on its device. The engine keeps the latest modules loaded.
#include "lab/device/kernel.h"
#include "lab/engine/run.h"
#include "lab/registry/loader.h"
#include <inttypes.h>
#include <stdlib.h>

static module *load(wl_run *run, const kernel_source *source) {
    engine *e = run->engine;
    bool kept = run->device == e->device;
    for (size_t i = 0; kept && i < MOST_MODULES; i++)
        if (e->modules[i].module && e->modules[i].hash == source->hash)
            return e->modules[i].module;
    run_stage(run, "compiling");
    module *m =
        wl_failed(run) ? NULL : run->device->ops->compile(run->device, source, &run->failure);
    if (m && kept) {
        loaded_module *slot = &e->modules[e->modules_loaded++ % MOST_MODULES];
        if (slot->module)
            e->device->ops->unload(e->device, slot->module);
        *slot = (loaded_module){source->hash, m};
    }
    return m;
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

static char *define_lines(const record *defines) {
    char *lines;
    size_t size;
    FILE *stream = open_memstream(&lines, &size);
    for (field f = {0}; record_next(defines, &f);)
        fprintf(stream, "#define %s %s\n", f.name, f.value);
    fclose(stream);
    return lines;
}

bool compile_plan(wl_run *run) {
    if (!run->plan.source)
        return true;
    char *path = text_copy(record_get(run->row, "source")), *defines = define_lines(&run->defines);
    char *text = source_text(run->variant_info, path, &run->failure);
    kernel_source source = {.path = path, .text = text, .defines = defines};
    if (text && (run->variant_info->origin != ORIGIN_FORK ||
                 (fork_line_unchanged(run, path, text) &&
                  kernel_source_add_included(&source, text, &run->failure)))) {
        record_setf(run->row, "source_hash", "h%012" PRIx64,
                    text_hash_string(TEXT_HASH_START, text) >> 16);
        text_list_split(&source.kernels, run->plan.kernels ? run->plan.kernels : "", " ");
        text_list_split(&run->kernels, run->plan.kernels ? run->plan.kernels : "", " ");
        if (kernel_source_complete(&source, run->info->name, run->info->folder, &run->failure))
            run->module = load(run, &source);
    }
    kernel_source_release(&source);
    free(text);
    free(defines);
    free(path);
    return !wl_failed(run);
}
