#include "lab/device/kernel.h"

#include "lab/base/files.h"
#include "lab/base/tokens.h"
#include <dirent.h>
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

bool kernel_source_add_included(kernel_source *source, const char *text, failure *why) {
    int folder_length = (int)(basename(source->path) - source->path);
    bool good = true;
    for (token t = token_code_at(text); good && t.kind; t = token_after(t)) {
        if (!token_is(t, "#") || !token_is(token_after(t), "include"))
            continue;
        char name[256], end = '\0';
        bool wanted =
            sscanf(token_after(token_after(t)).start, "\"%255[^\"/\n]%c", name, &end) == 2 &&
            end == '"' && !has_header(source, name);
        char *path = wanted ? text_format("%.*s%s", folder_length, source->path, name) : NULL;
        char *header = NULL;
        if (path && access(path, F_OK) == 0)
            good = (header = read_text_file(path, SOURCE_LIMIT, why)) != NULL;
        if (header) {
            add_header(source, name, header);
            good = kernel_source_add_included(source, header, why);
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
