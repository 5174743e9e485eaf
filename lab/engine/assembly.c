// JOB_PTX and JOB_SASS. Without a GPU the plan is the card's own, with the paths that the emulator
// cannot take.
#include "lab/device/assembly.h"

#include "lab/cuda/gpu.h"
#include "lab/engine/trace.h"
#include "lab/model/program_rows.h"
#include "lab/program/runtime/properties.h"
#include "lab/program/source.h"
#include <stdlib.h>
#include <string.h>

enum { LONGEST_LISTING = 8 << 20 };

static bool wants_ptx(const wl_run *run) { return run->job->kind == JOB_PTX; }

static int architecture_of(const engine *e) {
    return e->device->limits.emulated ? card_capability(engine_card(e))
                                      : (int)record_number(&e->description, "architecture");
}

// Takes the code, which may be NULL.
static void add_listing(wl_run *run, char *code, size_t size, const assembly_options *options) {
    char *text;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    fputs(record_get(run->row, "listing"), out);
    if (code && wants_ptx(run))
        assembly_write_ptx(out, code, options);
    else if (code)
        assembly_write_sass(out, code, size, options, &run->failure);
    fclose(out);
    if (length > LONGEST_LISTING)
        wl_fail(run, WL_INVALID, "the listing is over %d MiB: choose one kernel",
                LONGEST_LISTING >> 20);
    record_set(run->row, "listing", wl_failed(run) ? "" : text);
    free(text);
    free(code);
}

static void list_kernel_file(wl_run *run, const kernel_source *source) {
    assembly_options options = {0};
    for (const embedded_file *f = source->headers; f < source->headers + source->header_count; f++)
        if (!text_equal(f->path, "warplab_prelude.cuh") && !text_starts(f->text, "#line"))
            record_set(&options.sources, basename(f->path), f->text);
    record_set(&options.sources, basename(source->path), source->text);
    size_t size = 0;
    char *code = cuda_compile_code(source, architecture_of(run->engine), wants_ptx(run), &size,
                                   &run->failure);
    add_listing(run, code, size, &options);
    record_free(&options.sources);
}

static void list_program(wl_run *run) {
    program_source source;
    if (!program_source_read(&source, &run->engine->registry->program, &run->failure))
        return;
    program p;
    program_with_values(&source, &run->settings, &p);
    const char *variant = run->variant_info->name;
    for (size_t i = 0; i < p.files.count && !wl_failed(run); i++) {
        const char *path = p.files.items[i];
        if (!is_program_name(path))
            continue;
        assembly_options options = {.kernel = text_equal(variant, WHOLE_PROGRAM) ? NULL : variant};
        record_set(&options.sources, basename(path),
                   record_has(&p.texts, path) ? record_get(&p.texts, path) : source.texts.items[i]);
        size_t size = 0;
        char *code = program_compile_kernels(&p, i, architecture_of(run->engine), wants_ptx(run),
                                             &size, &run->failure);
        add_listing(run, code, size, &options);
        record_free(&options.sources);
    }
    program_free(&p);
    program_source_free(&source);
}

void assembly_run(wl_run *run) {
    run_stage(run, "compiling");
    if (run->variant_info->origin == ORIGIN_PROGRAM) {
        list_program(run);
        return;
    }
    if (!run->variant->source)
        wl_fail(run, WL_UNAVAILABLE, "%s calls a library, and has no kernel to show",
                run->variant_info->name);
    if (wl_failed(run) || !problem_select(run))
        return;
    if (run->limits.emulated)
        run->limits = engine_card(run->engine)->limits;
    if (plan_launch(run))
        compile_with(run, list_kernel_file);
}
