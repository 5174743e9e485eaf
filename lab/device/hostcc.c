#include "lab/device/hostcc.h"

#include "lab/base/cache.h"
#include "lab/base/files.h"
#include "lab/base/includes.h"
#include "lab/base/process.h"
#include "lab/base/text.h"
#include "lab/device/build_folder.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool compile_failure(failure *why, const char *log) {
    fputs(log, stderr);
    const char *error = strstr(log, "error");
    // A path may have the word in it, so look for how compilers spell it first.
    for (const char *const *form = (const char *const[]){"error:", ": error", NULL}; *form; form++)
        error = strstr(log, *form) ?: error;
    const char *line = error ? error : log;
    while (line > log && line[-1] != '\n')
        line--;
    return failure_set(why, WL_COMPILE_ERROR, "%.*s", (int)strcspn(line, "\n"),
                       *line ? line : "the compiler failed without a message");
}

// Code built for this CPU must not be taken from a home folder that other machines share.
static uint64_t hash_cpu(uint64_t hash) {
    char *features =
        read_line_after("/proc/cpuinfo", "flags") ?: read_line_after("/proc/cpuinfo", "Features");
    hash = text_hash_string(hash, features ? features : "");
    free(features);
    return hash;
}

static struct {
    uint64_t command, key;
    long version;
} known[2];

bool identify_compiler(bool cxx, uint64_t *key, failure *why) {
    const char *variable = cxx ? "CXX" : "CC", *named = getenv(variable) ?: "";
    uint64_t command = text_hash_string(TEXT_HASH_START, named);
    if (known[cxx].command != command) {
        const char *words[] = {
            "sh", "-c", cxx ? "LC_ALL=C ${CXX:-c++} --version" : "LC_ALL=C ${CC:-cc} --version",
            NULL};
        int status;
        char *version =
            process_output((process){words, "/bin/sh", "/", {[2] = NO_FILE}}, NULL, &status);
        known[cxx].key = hash_cpu(text_hash_string(command, version));
        known[cxx].command = status == 0 ? command : 0;
        known[cxx].version = strtol((strstr(version, ") ") ?: ")") + 1, NULL, 10);
        free(version);
    }
    *key = known[cxx].key;
    return known[cxx].command ||
           failure_set(why, WL_UNAVAILABLE, "this needs a %s compiler%s%s%s: install %s, or set %s",
                       cxx ? "C++" : "C", *named ? ", and " : "", named,
                       *named ? " does not run" : "", cxx ? "g++" : "gcc", variable);
}

long gcc_version(bool cxx) {
    uint64_t key;
    return identify_compiler(cxx, &key, &(failure){0}) ? known[cxx].version : 0;
}

static uint64_t hash_words(uint64_t hash, const char *const *words) {
    for (; words && *words; words++)
        hash = text_hash_string(hash, *words);
    return hash;
}

static bool no_header(const char *name) {
    (void)name;
    return false;
}

// A file that stands alone is compiled as it is, so its headers are read where they lie.
static uint64_t hash_headers(uint64_t hash, const embedded_file *file) {
    header_set set = {.built_in = no_header, .hash = hash};
    free(headers_gather(&set, "/dev/null/", file->text, NULL));
    hash = set.hash;
    headers_free(&set);
    return hash;
}

static bool build_key(const host_build *build, uint64_t *key, failure *why) {
    if (!identify_compiler(build->cxx, key, why))
        return false;
    for (size_t i = 0; i < build->file_count; i++)
        *key = text_hash_string(text_hash_string(*key, build->files[i].path), build->files[i].text);
    if (build->file_count == 1)
        *key = hash_headers(*key, build->files);
    *key = hash_words(*key, build->arguments);
    return true;
}

static bool compile(const host_build *build, const build_folder *folder, failure *why) {
    char *log;
    failure cause = {0};
    bool built =
        build_folder_compile(folder, build->cxx ? HOST_CXX : HOST_CC,
                             "-I. -fPIC -shared -o built.so", build->arguments, &log, &cause);
    if (built)
        fputs(log, stderr);
    else if (cause.status == WL_OK)
        compile_failure(why, log);
    else
        failure_set(why, cause.status, "%s", cause.text);
    free(log);
    return built;
}

static char *build_object(const host_build *build, size_t *size, failure *why) {
    build_folder folder;
    char *object = NULL;
    bool good = build_folder_open(&folder, why);
    for (size_t i = 0; good && i < build->file_count; i++)
        good = build_folder_write(&folder, &build->files[i], why);
    if (good && compile(build, &folder, why)) {
        char *path = text_format("%s/built.so", folder.path);
        failure cause = {0};
        if (!(object = read_file(path, SIZE_MAX, size, &cause)))
            failure_set(why, WL_UNAVAILABLE, "the compiler made nothing: %s", cause.text);
        free(path);
    }
    build_folder_close(&folder);
    return object;
}

// Loading from memory works where the cache is read-only, or mounted noexec.
static bool load_object(host_library *library, const char *object, size_t size, failure *why) {
    library->fd = memfd_create("warplab", MFD_CLOEXEC);
    snprintf(library->path, sizeof library->path, "/proc/%d/fd/%d", (int)getpid(), library->fd);
    ssize_t count = library->fd;
    for (size_t done = 0; count >= 0 && done < size; done += (size_t)count)
        count = write(library->fd, object + done, size - done);
    library->handle = count >= 0 ? dlopen(library->path, RTLD_NOW) : NULL;
    if (library->handle)
        return true;
    const char *cause = count >= 0 ? dlerror() : write_error(errno);
    if (text_starts(cause, library->path))
        cause += strlen(library->path) + strlen(": ");
    failure_set(why, text_starts(cause, "undefined symbol") ? WL_COMPILE_ERROR : WL_UNAVAILABLE,
                "cannot load the compiled code: %s", cause);
    close(library->fd);
    return false;
}

bool host_library_open(host_library *library, const host_build *build, failure *why) {
    *library = (host_library){.fd = -1};
    uint64_t key;
    size_t size;
    if (!build_key(build, &key, why))
        return false;
    char *object = cache_get(key, &size);
    if (!object && (object = build_object(build, &size, why)))
        cache_put(key, object, size);
    bool loaded = object && load_object(library, object, size, why);
    free(object);
    return loaded;
}

void host_library_close(host_library *library) {
    if (!library->handle)
        return;
    dlclose(library->handle);
    // dlopen knows objects by path. While one lingers, its descriptor's number must not be reused.
    if (!dlopen(library->path, RTLD_NOW | RTLD_NOLOAD))
        close(library->fd);
    library->handle = NULL;
}

char *toolkit_program(const char *name) {
    char *places = text_format("%s:%s/bin:/usr/local/cuda/bin:/opt/cuda/bin", getenv("PATH") ?: "",
                               getenv("CUDA_HOME") ?: "/usr");
    text_list folders = {0};
    text_list_split(&folders, places, ":");
    char *found = NULL;
    for (size_t i = 0; !found && i < folders.count; i++) {
        char *path = text_format("%s/%s", folders.items[i], name);
        found = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        free(path);
    }
    text_list_free(&folders);
    free(places);
    return found;
}
