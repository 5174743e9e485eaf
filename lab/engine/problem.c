// A problem's life on the host: its sizes, its inputs and its reference.
#include "lab/base/files.h"
#include "lab/engine/run.h"
#include "lab/matrix/dump.h"
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HUGE_PAGE = 2 << 20, CACHE_LINE = 64 };

void wl_declare(wl_run *run, wl_array array_info) {
    problem *p = run->problem;
    array a = {.info = array_info};
    a.info.cols = wl_or(a.info.cols, 1);
    if (!element_type_exists(a.info.type))
        wl_fail(run, WL_INVALID, "%s has no type that warplab.h knows", a.info.name);
    if (wl_failed(run))
        return;
    size_t size = element_type_of(a.info.type)->size;
    double bytes = (double)a.info.rows * (double)a.info.cols * (double)size;
    if (p->allocated || !run->preparing || p->array_count == MOST_ARRAYS)
        wl_fail(run, WL_INVALID, "only `size` declares arrays, and at most %d", MOST_ARRAYS);
    else if (a.info.rows < 0 || a.info.cols < 0 || bytes > 0x1p56)
        wl_fail(run, WL_INVALID, "%s, of %lld by %lld elements, is more than any memory holds",
                a.info.name, (long long)a.info.rows, (long long)a.info.cols);
    if (wl_failed(run))
        return;
    a.bytes = (size_t)a.info.rows * (size_t)a.info.cols * size;
    a.info.name = text_copy(a.info.name);
    p->arrays[p->array_count++] = a;
}

void wl_attach(wl_run *run, const char *name, wl_type type, int64_t count, const void *values) {
    problem *p = run->problem;
    if (!p->allocated || run->placement->device || p->array_count == MOST_ARRAYS)
        wl_fail(run, WL_INVALID, "only `attach` attaches arrays, and there are at most %d in all",
                MOST_ARRAYS);
    else if (!element_type_exists(type) || count < 0 || !values)
        wl_fail(run, WL_INVALID, "%s needs a type, a count and values", name);
    if (!wl_failed(run))
        p->arrays[p->array_count++] = (array){{text_copy(name), WL_INPUT, type, count, 1},
                                              count * element_type_of(type)->size,
                                              (void *)values,
                                              (void *)values,
                                              .attached = true};
}

static bool has_attached(const problem *p) {
    return p->array_count > 0 && p->arrays[p->array_count - 1].attached;
}

static void detach_arrays(problem *p) {
    while (has_attached(p))
        free((char *)p->arrays[--p->array_count].info.name);
}

void wl_work(wl_run *run, double bytes, double flops, wl_type precision) {
    run->problem->bytes = bytes;
    run->problem->flops = flops;
    // There are two ceilings, and the narrow types are held against that of floats.
    bool narrow = element_type_exists(precision) && element_type_of(precision)->size < 4;
    run->problem->precision = narrow ? WL_FLOAT : precision;
}

array *problem_array(wl_run *run, const char *name) {
    problem *p = run->problem;
    for (size_t i = 0; p->allocated && i < p->array_count; i++)
        if (text_equal(p->arrays[i].info.name, name))
            return &p->arrays[i];

    wl_fail(run, WL_INVALID, "%s uses an array named %s that %s", run->info->name, name,
            p->allocated ? "`size` has not declared"
                         : "does not exist until after `size` and the plan");
    // The hook may be about to use NULL, so the parent must have the cause before a crash.
    record_set(run->row, "message", run->failure.text);
    run_send_draft(run);
    return NULL;
}

void *wl_host(wl_run *run, const char *name) {
    array *a = problem_array(run, name);
    return a ? a->host : NULL;
}

void *wl_answer(wl_run *run, const char *name) {
    array *a = problem_array(run, name);
    return a ? a->answer : NULL;
}

void *wl_compile_host(wl_run *run, const char *source, const char *symbol) {
    if (wl_failed(run))
        return NULL;
    problem *p = run->problem;
    p->libraries = reallocate(p->libraries, p->library_count + 1, sizeof *p->libraries);
    host_library *library = &p->libraries[p->library_count];
    host_build build = {.files = &(embedded_file){"host.c", source},
                        .file_count = 1,
                        .arguments = (const char *[]){"-O3", "-march=native", "-fno-math-errno",
                                                      "-ffp-contract=off", "-fopenmp-simd",
                                                      "host.c", "-lm", NULL}};
    if (!host_library_open(library, &build, &run->failure))
        return NULL;
    p->library_count++;
    void *address = dlsym(library->handle, symbol);
    if (!address)
        wl_fail(run, WL_COMPILE_ERROR, "the compiled host code has no %s", symbol);
    return address;
}

// A file counts by its identity and its time of change, so an edited one is read again.
static char *problem_key(wl_run *run) {
    char *key;
    size_t size;
    FILE *stream = open_memstream(&key, &size);
    fputs(run->info->name, stream);
    for (size_t i = 0; i < run->info->parameter_count; i++) {
        const wl_parameter *p = &run->info->parameters[i];
        const char *value = record_get(&run->settings, p->name);
        struct stat file;
        if (role_of(p) == PARAMETER_PROBLEM)
            fprintf(stream, " %zu:%s", strlen(value), value);
        if (p->kind == WL_PATH && stat(value, &file) == 0)
            fprintf(stream, " %ju %jd %jd.%ld", (uintmax_t)file.st_ino, (intmax_t)file.st_size,
                    (intmax_t)file.st_ctim.tv_sec, file.st_ctim.tv_nsec);
    }
    fclose(stream);
    return key;
}

static bool prepare(wl_run *run, const char *stage, void (*hook)(wl_run *)) {
    run_stage(run, stage);
    run->preparing = true;
    if (!wl_failed(run))
        hook(run);
    run->preparing = false;
    // Half a problem must not be mistaken for a whole one.
    if (wl_failed(run))
        *run->problem->key = '\0';
    return !wl_failed(run);
}

bool problem_select(wl_run *run) {
    problem *p = run->problem;
    char *key = problem_key(run);
    if (p->key && text_equal(p->key, key)) {
        free(key);
        if (has_attached(p))
            placement_free(&run->engine->placement);
        detach_arrays(p);
        for (field f = {0}; record_next(&p->resolved, &f);)
            wl_resolve(run, f.name, strtoll(f.value, NULL, 10));
        for (field f = {0}; record_next(&p->reported, &f);)
            record_set(run->row, f.name, f.value);
        return true;
    }
    placement_free(&run->engine->placement);
    problem_free(p);
    p->key = key;
    p->state = allocate(1, run->experiment->state_size + 1);
    p->release_state = run->experiment->release;
    return prepare(run, "sizing", run->experiment->size);
}

// Large arrays come as untouched zero pages. Small ones come from the heap, where sanitizers look.
static void *zeros(size_t bytes) {
    if (bytes < HUGE_PAGE) {
        void *memory = NULL;
        return posix_memalign(&memory, CACHE_LINE, bytes + !bytes) ? NULL
                                                                   : memset(memory, 0, bytes);
    }
    void *memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void free_zeros(void *memory, size_t bytes) {
    if (bytes < HUGE_PAGE)
        free(memory);
    else if (memory)
        munmap(memory, bytes);
}

bool problem_allocate(wl_run *run) {
    problem *p = run->problem;
    for (size_t i = 0; !p->allocated && i < p->array_count; i++) {
        array *a = &p->arrays[i];
        a->host = zeros(a->bytes);
        a->answer = a->info.role == WL_IN_PLACE ? zeros(a->bytes) : a->host;
        if (!a->host || !a->answer) {
            *p->key = '\0';
            return failure_set(&run->failure, WL_INVALID, "the host has no room for %s (%.3g GiB)",
                               a->info.name, (double)a->bytes / 0x1p30);
        }
    }
    p->allocated = true;
    if (!run->variant->attach)
        return true;
    placement_free(&run->engine->placement);
    detach_arrays(p);
    run->variant->attach(run, &run->plan);
    return !wl_failed(run) && placement_admit(run);
}

bool problem_generate(wl_run *run) {
    problem *p = run->problem;
    return p->generated ||
           (p->generated = prepare(run, "making the inputs", run->experiment->generate));
}

// Where nothing was solved, an earlier run's output must not stay beside the new inputs.
static bool dump_output(const char *folder, const array *a, bool first, bool solved, failure *why) {
    char *name = first ? text_copy("output") : text_format("output-%s", a->info.name);
    char *path = text_format("%s/%s.mtx", folder, name);
    bool good = !solved || dump_array(folder, name, &a->info, a->answer, why);
    if (!solved)
        unlink(path);
    free(path);
    free(name);
    return good;
}

static bool dump(wl_run *run, bool solved) {
    failure *why = &run->failure;
    const problem *p = run->problem;
    const char *folder = run->job->dump;
    bool good = make_folders(folder) ||
                failure_set(why, WL_BAD_INPUT, "cannot create %s: %s", folder, strerror(errno));
    int outputs = 0;
    for (const array *a = p->arrays; good && a < p->arrays + p->array_count && !a->attached; a++) {
        wl_role role = a->info.role;
        if (role == WL_INPUT || role == WL_IN_PLACE || (role == WL_HOST_ONLY && a->info.dump))
            good = dump_array(folder, a->info.name, &a->info, a->host, why);
        if (good && array_is_answer(a))
            good = dump_output(folder, a, outputs++ == 0, solved, why);
    }
    if (good && run->experiment->dump)
        run->experiment->dump(run, folder);
    return good && !wl_failed(run);
}

bool problem_dump(wl_run *run) { return dump(run, true); }

bool problem_reference(wl_run *run) {
    problem *p = run->problem;
    p->referenced = p->referenced || prepare(run, "reference", run->experiment->reference);
    if (run->failure.status == WL_DIVERGED && run->job->dump) {
        failure diverged = run->failure;
        run->failure = (failure){0};
        if (dump(run, false))
            run->failure = diverged;
    }
    return p->referenced;
}

size_t problem_device_bytes(const problem *p) {
    size_t bytes = 0;
    for (size_t i = 0; i < p->array_count; i++)
        bytes += p->arrays[i].info.role == WL_HOST_ONLY ? 0 : p->arrays[i].bytes;
    return bytes;
}

// All bits set is a NaN in every floating type.
void problem_reset_answers(problem *p) {
    for (array *a = p->arrays; a < p->arrays + p->array_count; a++) {
        if (a->info.role == WL_OUTPUT)
            memset(a->answer, 0xff, a->bytes);
        else if (a->info.role == WL_IN_PLACE)
            memcpy(a->answer, a->host, a->bytes);
    }
}

void problem_free(problem *p) {
    detach_arrays(p);
    for (array *a = p->arrays; a < p->arrays + p->array_count; a++) {
        if (a->answer != a->host)
            free_zeros(a->answer, a->bytes);
        free_zeros(a->host, a->bytes);
        free((char *)a->info.name);
    }
    for (size_t i = 0; i < p->library_count; i++)
        host_library_close(&p->libraries[i]);
    free(p->libraries);
    record_free(&p->resolved);
    record_free(&p->reported);
    text_list_free(&p->warnings);
    if (p->release_state)
        p->release_state(p->state);
    free(p->state);
    free(p->key);
    *p = (problem){0};
}
