#include "lab/device/kernel.h"

#include "lab/base/files.h"
#include "lab/base/includes.h"
#include <dirent.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// NVRTC has no standard headers, and the real ones would slow the emulator's builds tenfold.
// Those that only host code needs are here because files keep them.
static const char USUAL_HEADERS[] =
    "assert.h cassert float.h cfloat inttypes.h cinttypes limits.h climits math.h cmath stdbool.h "
    "stddef.h cstddef stdint.h cstdint stdio.h cstdio stdlib.h cstdlib string.h cstring time.h "
    "ctime sys/time.h unistd.h algorithm chrono fstream iomanip iostream limits numeric random "
    "type_traits initializer_list new "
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
        char *text = read_text_file(path, SOURCE_LIMIT, why);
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

static bool is_built_in(const char *name) {
    text_list usual = {0};
    text_list_split(&usual, USUAL_HEADERS, " ");
    bool found = text_list_find(&usual, name) < usual.count;
    text_list_free(&usual);
    char *end = text_format("/%s", name);
    for (const embedded_file *file = embedded_files; !found && file->path; file++)
        found = text_ends(file->path, end) && !text_starts(file->path, "examples/");
    free(end);
    return found;
}

char *kernel_source_add_included(kernel_source *source, const char *folder, uint64_t *hash,
                                 failure *why) {
    header_set set = {.built_in = is_built_in,
                      .hash = text_hash_string(TEXT_HASH_START, source->text)};
    char *beside = text_format("%.*s.", (int)(basename(source->path) - source->path), source->path);
    text_list_add(&set.folders, beside);
    free(beside);
    if (*folder)
        text_list_add(&set.folders, folder);
    char *text = headers_gather(&set, source->path, source->text, why);
    headers_seal(&set);
    for (size_t i = 0; i < set.names.count; i++)
        add_header(source, set.names.items[i], set.texts.items[i]);
    *hash = set.hash;
    headers_free(&set);
    return text;
}

char *kernel_hash_text(uint64_t hash, const char *host_hash) {
    return text_format("h%012" PRIx64 "%s%s", hash >> 16, *host_hash ? "-" : "", host_hash);
}

char *kernel_file_hash(const char *path, const char *folder, const char *host_hash) {
    char *text = read_text_file(path, SOURCE_LIMIT, NULL);
    kernel_source source = {.path = path, .text = text};
    uint64_t hash;
    char *renamed = text ? kernel_source_add_included(&source, folder, &hash, NULL) : NULL;
    char *spelled = renamed ? kernel_hash_text(hash, host_hash) : text_copy("");
    kernel_source_release(&source);
    free(renamed);
    free(text);
    return spelled;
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
    for (size_t i = 0; i < source->flags.count; i++)
        hash = text_hash_string(hash, source->flags.items[i]);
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
