#include "lab/device/hostcc.h"

#include "lab/base/cache.h"
#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/base/text.h"
#include <dlfcn.h>
#include <errno.h>
#include <ftw.h>
#include <glob.h>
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

// Runs the compiler in `folder`, and returns its exit status and all that it printed.
static int run_compiler(bool cxx, const char *folder, const char *own_flags,
                        const char *const *arguments, char **output) {
    size_t count = 0;
    while (arguments[count])
        count++;
    // The shell splits a $CC of several words; the arguments never pass through it as code.
    char *script = text_format("export TMPDIR=$PWD LC_ALL=C; exec %s %s \"$@\" 2>&1",
                               cxx ? "${CXX:-c++}" : "${CC:-cc}", own_flags);
    const char **words = allocate(count + 5, sizeof(char *));
    memcpy(words, (const char *[]){"sh", "-c", script, "sh"}, 4 * sizeof(char *));
    memcpy(words + 4, arguments, count * sizeof(char *));
    int status;
    *output = process_output((process){words, "/bin/sh", folder}, NULL, &status);
    free(words);
    free(script);
    return status;
}

// Code built for this CPU must not be taken from a home folder that other machines share.
static uint64_t hash_cpu(uint64_t hash) {
    char *features =
        read_line_after("/proc/cpuinfo", "flags") ?: read_line_after("/proc/cpuinfo", "Features");
    hash = text_hash_string(hash, features ? features : "");
    free(features);
    return hash;
}

static bool build_key(const host_build *build, uint64_t *key, failure *why) {
    char *version;
    int status = run_compiler(build->cxx, "/", "--version", (const char *[]){NULL}, &version);
    *key = hash_cpu(text_hash_string(TEXT_HASH_START, version));
    free(version);
    if (status != 0)
        return failure_set(why, WL_UNAVAILABLE, "this needs a %s compiler: install %s, or set %s",
                           build->cxx ? "C++" : "C", build->cxx ? "g++" : "gcc",
                           build->cxx ? "CXX" : "CC");
    for (size_t i = 0; i < build->file_count; i++)
        *key = text_hash_string(text_hash_string(*key, build->files[i].path), build->files[i].text);
    for (const char *const *word = build->arguments; *word; word++)
        *key = text_hash_string(*key, *word);
    for (const char *const *word = build->link_arguments; word && *word; word++)
        *key = text_hash_string(*key, *word);
    return true;
}

static bool write_source(const char *folder, const embedded_file *source, failure *why) {
    char *path = text_format("%s/%s", folder, source->path);
    char *slash = strrchr(path, '/');
    *slash = '\0';
    make_folders(path);
    *slash = '/';
    FILE *file = fopen(path, "we");
    bool written = file && fputs(source->text, file) >= 0;
    if ((file && fclose(file) != 0) || !written)
        written = failure_set(why, WL_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}

static bool build_step(const host_build *build, const char *folder, const char *own_flags,
                       const char *const *arguments, failure *why) {
    char *log;
    bool built = run_compiler(build->cxx, folder, own_flags, arguments, &log) == 0;
    if (built)
        fputs(log, stderr);
    else
        compile_failure(why, log);
    free(log);
    return built;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

static char *folder_pattern(int owner, const char *end) {
    const char *base = getenv("TMPDIR");
    return text_format("%s/warplab-build-%d-%s", base && *base ? base : "/tmp", owner, end);
}

void host_builds_clean(int owner) {
    char *pattern = folder_pattern(owner, "*");
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        nftw(found.gl_pathv[i], remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    globfree(&found);
    free(pattern);
}

static char *build_object(const host_build *build, size_t *size, failure *why) {
    char *folder = folder_pattern(getpid(), "XXXXXX"), *object = NULL;
    bool good = mkdtemp(folder) ||
                failure_set(why, WL_UNAVAILABLE, "cannot create %s: %s", folder, strerror(errno));
    for (size_t i = 0; good && i < build->file_count; i++)
        good = write_source(folder, &build->files[i], why);
    if (good && build->link_arguments)
        good = build_step(build, folder, "-I. -fPIC -c -o built.o", build->arguments, why) &&
               build_step(build, folder, "-shared -o built.so built.o", build->link_arguments, why);
    else if (good)
        good = build_step(build, folder, "-I. -fPIC -shared -o built.so", build->arguments, why);
    if (good) {
        char *path = text_format("%s/built.so", folder);
        object = read_file(path, SIZE_MAX, size, why);
        free(path);
    }
    host_builds_clean(getpid());
    free(folder);
    return object;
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
    if (!object)
        return false;
    // Loading from memory works where the cache is read-only, or mounted noexec.
    library->fd = memfd_create("warplab", MFD_CLOEXEC);
    snprintf(library->path, sizeof library->path, "/proc/%d/fd/%d", (int)getpid(), library->fd);
    bool stored = write(library->fd, object, size) == (ssize_t)size;
    free(object);
    library->handle = stored ? dlopen(library->path, RTLD_NOW) : NULL;
    if (library->handle)
        return true;
    const char *cause = stored ? dlerror() : strerror(errno);
    failure_set(why, WL_COMPILE_ERROR, "cannot load the compiled code%s",
                text_starts(cause, library->path) ? cause + strlen(library->path) : cause);
    close(library->fd);
    return false;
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
