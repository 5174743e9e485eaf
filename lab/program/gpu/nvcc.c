#include "lab/program/gpu/nvcc.h"

#include "lab/base/cache.h"
#include "lab/base/files.h"
#include "lab/device/build_folder.h"
#include "lab/device/hostcc.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The toolkit's libraries are found when the program starts, with no LD_LIBRARY_PATH.
static void add_toolkit(text_list *words, const char *nvcc) {
    static const char *const options[][2] = {
        {"-I", "extras/CUPTI/include"},
        {"-L", "extras/CUPTI/lib64"},
        {"-Xlinker=-rpath=", "lib64"},
        {"-Xlinker=-rpath=", "lib"},
        {"-Xlinker=-rpath=", "extras/CUPTI/lib64"},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        char *word = text_format("%s%.*s../%s", options[i][0], (int)(basename(nvcc) - nvcc), nvcc,
                                 options[i][1]);
        text_list_add(words, word);
        free(word);
    }
}

static uint64_t hash_list(uint64_t hash, const text_list *list) {
    for (size_t i = 0; i < list->count; i++)
        hash = text_hash_string(hash, list->items[i]);
    return hash;
}

static uint64_t build_key(const nvcc_build *build, const char *nvcc) {
    struct stat file = {0};
    stat(nvcc, &file);
    uint64_t key =
        text_hash(text_hash_string(TEXT_HASH_START, nvcc), &file.st_mtime, sizeof(time_t));
    for (const char *const *name =
             (const char *const[]){"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", NULL};
         *name; name++)
        key = text_hash_string(key, getenv(*name) ?: "");
    return hash_list(hash_list(hash_list(key, &build->names), &build->texts), &build->arguments);
}

static bool compile(const nvcc_build *build, const build_folder *folder, const char *nvcc,
                    failure *why) {
    text_list words = {0};
    text_list_add(&words, nvcc);
    add_toolkit(&words, nvcc);
    text_list_split(&words, "-I. -o built", " ");
    const char **all = allocate(words.count + build->arguments.count + 1, sizeof(char *));
    memcpy(mempcpy(all, words.items, words.count * sizeof(char *)), build->arguments.items,
           build->arguments.count * sizeof(char *));
    char *log;
    failure cause = {0};
    bool built = build_folder_compile(folder, "", "", all, &log, &cause);
    // nvcc ends with any status for an error in the code.
    bool in_code = text_starts(cause.text, "the compiler failed with") && strstr(log, "error");
    if (built)
        fputs(log, stderr);
    else if (cause.status == WL_OK || in_code)
        compile_failure(why, log);
    else
        failure_set(why, cause.status, "%s", cause.text);
    free(log);
    free(all);
    text_list_free(&words);
    return built;
}

static char *build_afresh(const nvcc_build *build, const char *nvcc, size_t *size, failure *why) {
    build_folder folder;
    bool good = build_folder_open(&folder, why);
    for (size_t i = 0; good && i < build->names.count; i++)
        good = build_folder_write(
            &folder, &(embedded_file){build->names.items[i], build->texts.items[i]}, why);
    char *path = text_format("%s/built", folder.path), *built = NULL;
    failure cause = {0};
    if (good && compile(build, &folder, nvcc, why) &&
        !(built = read_file(path, SIZE_MAX, size, &cause)))
        failure_set(why, WL_UNAVAILABLE, "the compiler made nothing: %s", cause.text);
    free(path);
    build_folder_close(&folder);
    return built;
}

char *nvcc_run(const nvcc_build *build, size_t *size, failure *why) {
    char *nvcc = toolkit_program("nvcc");
    if (!nvcc) {
        failure_set(
            why, WL_UNAVAILABLE,
            "a whole program needs nvcc to be built for a GPU: put the CUDA toolkit on the PATH, "
            "or run it with --device cpu");
        return NULL;
    }
    uint64_t key = build_key(build, nvcc);
    char *built = cache_get(key, size);
    if (!built && (built = build_afresh(build, nvcc, size, why)))
        cache_put(key, built, *size);
    free(nvcc);
    return built;
}

void nvcc_build_free(nvcc_build *build) {
    text_list_free(&build->names);
    text_list_free(&build->texts);
    text_list_free(&build->arguments);
}
