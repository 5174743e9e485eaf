// program_build_for_gpu: see program.h.
#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include "lab/base/includes.h"
#include "lab/base/tokens.h"
#include "lab/device/nvcc_flags.h"
#include "lab/program/gpu/nvcc.h"
#include "lab/program/source.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void add_file(nvcc_build *build, const char *name, const char *text) {
    text_list_add(&build->names, name);
    text_list_add(&build->texts, text);
}

static bool is_built_in(const char *name) {
    (void)name;
    return false;
}

static bool add_source(nvcc_build *build, header_set *headers, const program *p, size_t which,
                       failure *why) {
    const char *path = p->files.items[which];
    char *text = record_has(&p->texts, path) ? text_copy(record_get(&p->texts, path))
                                             : read_text_file(path, SOURCE_LIMIT, why);
    char *gathered = text ? headers_gather(headers, path, text, why) : NULL;
    if (gathered) {
        char *name = text_format("warplab_source_%zu%s", which, strrchr(path, '.'));
        char *named = text_with_file_name(path, gathered);
        add_file(build, name, named);
        text_list_add(&build->arguments, name);
        free(named);
        free(name);
    }
    free(gathered);
    free(text);
    return gathered != NULL;
}

static void add_flags(nvcc_build *build, header_set *headers, const program *p) {
    char *defines;
    size_t size;
    FILE *out = open_memstream(&defines, &size);
    for (size_t i = 0; i < p->flags.count; i++) {
        char *line = program_flag_as_define(p->flags.items[i]);
        if (text_starts(p->flags.items[i], "-I"))
            text_list_add(&headers->folders, p->flags.items[i] + 2);
        else
            fputs(line, out);
        free(line);
    }
    fclose(out);
    add_file(build, "warplab_defines.h", defines);
    text_list_split(&build->arguments, "-include warplab_defines.h", " ");
    free(defines);
}

// What a program's own build would add, by the headers that it includes.
static void add_libraries(nvcc_build *build) {
    static const char *const needs[][2] = {
        {"omp.h", "-Xcompiler=-fopenmp"},
        {"#pragma omp", "-Xcompiler=-fopenmp"},
        {"cuda.h", "-lcuda"},
        {"cublas_v2.h", "-lcublas"},
        {"cublasLt.h", "-lcublasLt"},
        {"curand.h", "-lcurand"},
        {"cufft.h", "-lcufft"},
        {"cusparse.h", "-lcusparse"},
    };
    for (size_t k = 0; k < COUNT_OF(needs); k++) {
        char *angled = text_format("<%s>", needs[k][0]),
             *quoted = text_format("\"%s\"", needs[k][0]);
        bool needed = false;
        for (size_t i = 0; !needed && i < build->texts.count; i++)
            needed = strstr(build->texts.items[i], *needs[k][0] == '#' ? needs[k][0] : angled) ||
                     strstr(build->texts.items[i], quoted);
        if (needed)
            text_list_add(&build->arguments, needs[k][1]);
        free(angled);
        free(quoted);
    }
}

static bool refuse_managed(const program *p, const char *use, failure *why) {
    return failure_set(why, WL_UNAVAILABLE,
                       "%s uses managed memory (%s), which WARPLAB_NO_MANAGED turns off on this "
                       "GPU; --device cpu runs it",
                       p->files.items[0], use);
}

// The runtime is linked as a shared library, so a program names just the calls that it can make. A
// pool of managed memory needs no call of its own, and shows only in the text.
static bool may_run(const program *p, const nvcc_build *build, const char *built, size_t size,
                    failure *why) {
    static const char *const calls[][2] = {{"cudaMallocManaged", "cudaMallocManaged"},
                                           {"__cudaRegisterManagedVar", "__managed__"},
                                           {"cuMemAllocManaged", "cuMemAllocManaged"}};
    if (!switched_on("WARPLAB_NO_MANAGED"))
        return true;
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (memmem(built, size, calls[i][0], strlen(calls[i][0]) + 1))
            return refuse_managed(p, calls[i][1], why);
    for (size_t i = 0; i < build->texts.count; i++)
        for (token t = token_code_at(build->texts.items[i]); t.kind; t = token_after(t))
            if (token_is(t, "cudaMemAllocationTypeManaged") ||
                token_is(t, "CU_MEM_ALLOCATION_TYPE_MANAGED"))
                return refuse_managed(p, "a memory pool", why);
    return true;
}

// With -arch=sm_90a, nvcc would also make code for plain sm_90, and fail on what only sm_90a has.
static void add_target(nvcc_build *build, const program *p, int architecture, bool linked) {
    char *name = text_format("%d%s", architecture, architecture_suffix(architecture));
    char *option =
        linked ? text_format("-gencode=arch=compute_%s,code=[sm_%s,compute_%s]", name, name, name)
               : text_format("-arch=sm_%s", name);
    if (!nvcc_flags_have(&p->nvcc_flags, "-arch="))
        text_list_add(&build->arguments, option);
    for (size_t i = 0; i < p->nvcc_flags.count; i++)
        text_list_add(&build->arguments, p->nvcc_flags.items[i]);
    free(option);
    free(name);
}

// `stage` is the options that stop nvcc before it links; NULL for the whole program.
static char *build_program(const program *p, int architecture, const char *stage, size_t *size,
                           failure *why) {
    nvcc_build build = {0};
    header_set headers = {.built_in = is_built_in, .replaced = &p->texts, .hash = TEXT_HASH_START};
    add_target(&build, p, architecture, !stage);
    text_list_split(&build.arguments, "--extended-lambda --expt-relaxed-constexpr", " ");
    text_list_split(&build.arguments, stage ? stage : "-cudart=shared -Xlinker=--as-needed", " ");
    add_flags(&build, &headers, p);
    bool good = true;
    for (size_t i = 0; good && i < p->files.count; i++)
        good = add_source(&build, &headers, p, i, why);
    headers_seal(&headers);
    for (size_t i = 0; i < headers.names.count; i++)
        add_file(&build, headers.names.items[i], headers.texts.items[i]);
    add_libraries(&build);
    char *built = good ? nvcc_run(&build, size, why) : NULL;
    if (built && !stage && !may_run(p, &build, built, *size, why)) {
        free(built);
        built = NULL;
    }
    headers_free(&headers);
    nvcc_build_free(&build);
    return built;
}

char *program_compile_kernels(const program *p, size_t file, int architecture, bool ptx,
                              size_t *size, failure *why) {
    program one = *p;
    one.files = (text_list){p->files.items + file, 1};
    return build_program(&one, architecture, ptx ? "-ptx -lineinfo" : "-cubin -lineinfo", size,
                         why);
}

static char *build_injection(size_t *size, failure *why) {
    nvcc_build build = {0};
    add_file(&build, "lab/program/events.h", embedded_text("lab/program/events.h"));
    add_file(&build, "injection.c", embedded_text("lab/program/gpu/injection.c"));
    text_list_split(&build.arguments,
                    "-O2 -shared -Xcompiler=-fPIC -cudart=shared injection.c -lcupti -lcuda", " ");
    char *descriptor = text_format("-DPROGRAM_EVENTS=%d", PROGRAM_EVENTS);
    text_list_add(&build.arguments, descriptor);
    free(descriptor);
    failure cause = {0};
    char *built = nvcc_run(&build, size, &cause);
    if (!built)
        failure_set(why, WL_UNAVAILABLE,
                    "timing a program on a GPU needs the toolkit's CUPTI, and building with it "
                    "failed: %s",
                    cause.text);
    nvcc_build_free(&build);
    return built;
}

// Running from memory works where the cache is read-only, or mounted noexec. The file lasts until
// the next build.
static bool add_path(text_list *list, const char *before, int *fd, const char *bytes, size_t size,
                     failure *why) {
    close(*fd);
    int writer = memfd_create("program", MFD_CLOEXEC);
    ssize_t count = writer;
    for (size_t done = 0; count >= 0 && done < size; done += (size_t)count)
        count = write(writer, bytes + done, size - done);
    char *path = text_format("/proc/self/fd/%d", writer);
    *fd = count >= 0 ? open(path, O_RDONLY | O_CLOEXEC) : -1; // one being written cannot run
    int error = errno;
    close(writer);
    free(path);
    char *entry = text_format("%s/proc/%d/fd/%d", before, (int)getpid(), *fd);
    text_list_add(list, entry);
    free(entry);
    return *fd >= 0 ||
           failure_set(why, WL_UNAVAILABLE, "cannot load the program: %s", write_error(error));
}

bool program_build_for_gpu(const program *p, int architecture, watch_level watch,
                           program_start *start, failure *why) {
    static int program_fd = -1, injection_fd = -1;
    size_t size;
    char *built = build_program(p, architecture, NULL, &size, why);
    bool good = built && add_path(&start->words, "", &program_fd, built, size, why);
    free(built);
    for (size_t i = 0; i < p->arguments.count; i++)
        text_list_add(&start->words, p->arguments.items[i]);
    if (!good || watch == WATCH_NOTHING)
        return good;
    built = build_injection(&size, why);
    good = built &&
           add_path(&start->environment, "CUDA_INJECTION64_PATH=", &injection_fd, built, size, why);
    free(built);
    return good;
}
