#include "lab/device/kernel.h"

#include "lab/engine/run.h"
#include "lab/registry/loader.h"
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// NVRTC has no standard headers, and the real ones would slow the emulator's builds tenfold.
// Those that only host code needs are here because files keep them.
static const char USUAL_HEADERS[] =
    "assert.h cassert float.h cfloat inttypes.h cinttypes limits.h climits math.h cmath stdbool.h "
    "stddef.h cstddef stdint.h cstdint stdio.h cstdio stdlib.h cstdlib string.h cstring time.h "
    "ctime sys/time.h unistd.h algorithm chrono fstream iomanip iostream limits numeric random "
    "string utility vector cuda.h cuda_runtime.h cuda_runtime_api.h cuda_profiler_api.h "
    "cuComplex.h device_atomic_functions.h device_functions.h device_launch_parameters.h "
    "math_constants.h math_functions.h vector_functions.h vector_types.h";

static bool has_header(const kernel_source *source, const char *name) {
    for (size_t i = 0; i < source->header_count; i++)
        if (text_equal(source->headers[i].path, name))
            return true;
    return false;
}

// The first header of a name wins.
static void add_header(kernel_source *source, const char *name, const char *text) {
    if (has_header(source, name))
        return;
    embedded_file *headers =
        reallocate((void *)source->headers, source->header_count + 1, sizeof *headers);
    headers[source->header_count++] = (embedded_file){text_copy(name), text_copy(text)};
    source->headers = headers;
}

static void add_embedded(kernel_source *source, const char *folder) {
    for (const embedded_file *file = embedded_files; file->path; file++)
        if (text_starts(file->path, folder) && text_ends(file->path, ".cuh") &&
            !strchr(file->path + strlen(folder), '/'))
            add_header(source, file->path + strlen(folder), file->text);
}

static int is_header(const struct dirent *entry) {
    return entry->d_name[0] != '.' &&
           (text_ends(entry->d_name, ".cuh") || text_ends(entry->d_name, ".h"));
}

static bool add_folder(kernel_source *source, const char *folder, failure *why) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_header, alphasort);
    bool good = true;
    for (int i = 0; i < count; i++) {
        char *path = text_format("%s/%s", folder, entries[i]->d_name);
        char *text = text_read_file(path, SOURCE_LIMIT, why);
        if (text)
            add_header(source, entries[i]->d_name, text);
        good &= text != NULL;
        free(text);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return good;
}

// Adds the files beside a user's kernel that `text` includes. Others in that folder may be
// anybody's, so they are not read.
static bool add_included(kernel_source *source, const char *text, failure *why) {
    int folder_length = (int)(basename(source->path) - source->path);
    bool good = true;
    for (const char *at = text; good && (at = strchr(at, '#')); at++) {
        char *line = strndup(at, strcspn(at, "\n")), name[256], end = '\0';
        bool wanted = line && sscanf(line, "# include \"%255[^\"/]%c", name, &end) == 2 &&
                      end == '"' && !has_header(source, name);
        free(line);
        char *path = wanted ? text_format("%.*s%s", folder_length, source->path, name) : NULL;
        char *header = NULL;
        if (path && access(path, F_OK) == 0)
            good = (header = text_read_file(path, SOURCE_LIMIT, why)) != NULL;
        if (header) {
            add_header(source, name, header);
            good = add_included(source, header, why);
        }
        free(header);
        free(path);
    }
    return good;
}

bool kernel_source_complete(kernel_source *source, const char *built_in, const char *folder,
                            failure *why) {
    add_header(source, "warplab_prelude.cuh", embedded_text("lab/device/prelude.cuh") ?: "");
    text_list usual = {0};
    text_list_split(&usual, USUAL_HEADERS, " ");
    for (size_t i = 0; i < usual.count; i++)
        add_header(source, usual.items[i], "#include \"warplab_prelude.cuh\"\n");
    text_list_free(&usual);
    if (folder && *folder && !add_folder(source, folder, why))
        return false;
    char *own = text_format("kernels/%s/", built_in ? built_in : "");
    add_embedded(source, own);
    free(own);
    add_embedded(source, "kernels/");

    uint64_t hash = text_hash_string(TEXT_HASH_START, source->path);
    hash = text_hash_string(text_hash_string(hash, source->text), source->defines);
    for (size_t i = 0; i < source->header_count; i++)
        hash = text_hash_string(text_hash_string(hash, source->headers[i].path),
                                source->headers[i].text);
    for (size_t i = 0; i < source->kernels.count; i++)
        hash = text_hash_string(hash, source->kernels.items[i]);
    source->hash = hash;
    return true;
}

void kernel_source_release(kernel_source *source) {
    for (size_t i = 0; i < source->header_count; i++) {
        free((char *)source->headers[i].path);
        free((char *)source->headers[i].text);
    }
    free((void *)source->headers);
    text_list_free(&source->kernels);
}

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

// The rung's host code was chosen when the worker started, from this line.
static bool fork_line_unchanged(wl_run *run, const char *path, const char *text) {
    char *experiment = NULL, *variant = NULL;
    if (loader_fork_line(path, text, &experiment, &variant, &run->failure) &&
        !(text_equal(experiment, run->info->name) && text_equal(variant, run->variant->name)))
        wl_fail(run, WL_INVALID, "%s now names %s/%s: start warplab again to change its rung", path,
                experiment, variant);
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

bool kernel_compile(wl_run *run) {
    if (!run->plan.source)
        return true;
    char *path = text_copy(record_get(run->row, "source")), *defines = define_lines(&run->defines);
    char *text = source_text(run->info, run->rung, path, &run->failure);
    kernel_source source = {.path = path, .text = text, .defines = defines};
    if (text && (!*run->rung->forked_from || (fork_line_unchanged(run, path, text) &&
                                              add_included(&source, text, &run->failure)))) {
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
