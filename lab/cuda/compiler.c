#include "lab/cuda/compiler.h"

#include "lab/base/cache.h"
#include "lab/base/includes.h"
#include "lab/cuda/driver.h"
#include "lab/cuda/gpu.h"
#include "lab/device/advice.h"
#include "lab/device/compile_limits.h"
#include "lab/device/hostcc.h"
#include "lab/device/nvcc_flags.h"
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
#define NVRTC_FUNCTIONS(X)                                                                         \
    X(nvrtcVersion) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs)                         \
    X(nvrtcGetErrorString) X(nvrtcCreateProgram) X(nvrtcDestroyProgram)                            \
    X(nvrtcAddNameExpression) X(nvrtcCompileProgram) X(nvrtcGetProgramLogSize)                     \
    X(nvrtcGetProgramLog) X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN)                                    \
    X(nvrtcGetLoweredName) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

enum { NEWEST_MAJOR = 13, OLDEST_MAJOR = 12 };

struct compiler {
#define X(name) __typeof__(name) *(name);
    NVRTC_FUNCTIONS(X)
#undef X
    int version;
    char *folder;
    text_list options;
};

static bool load(compiler *c, int major) {
    void *library = toolkit_library("libnvrtc.so", major);
    bool found = library != NULL;
#define X(name) found = found && library_function(library, #name, &c->name);
    NVRTC_FUNCTIONS(X)
#undef X
    int minor = 0;
    if (!found || c->nvrtcVersion(&major, &minor) != NVRTC_SUCCESS)
        return false;
    c->version = 1000 * major + 10 * minor;
    return true;
}

static bool supports(const compiler *c, int architecture) {
    int count = 0;
    c->nvrtcGetNumSupportedArchs(&count);
    int *all = allocate((size_t)count, sizeof(int));
    c->nvrtcGetSupportedArchs(all);
    bool found = false;
    for (int i = 0; i < count; i++)
        found |= all[i] == architecture;
    free(all);
    return found;
}

static void add_option(compiler *c, char *option) {
    text_list_add(&c->options, option);
    free(option);
}

static void set_up(compiler *c, int architecture) {
    // NVRTC opens its builtins by bare name, which fails if it was itself found off the path.
    char *folder = c->folder = library_folder((void *)c->nvrtcVersion);
    char *builtins = text_format("%s/libnvrtc-builtins.so.%d.%d", folder, c->version / 1000,
                                 c->version % 1000 / 10);
    dlopen(builtins, RTLD_NOW);
    free(builtins);
    add_option(c, text_format("-arch=sm_%d%s", architecture, architecture_suffix(architecture)));
    add_option(c, text_format("-I%s/../include", folder));
    add_option(c, text_format("-I%s/../include/cccl", folder));
    // Debian keeps the headers elsewhere.
    add_option(c, text_copy("-I" WARPLAB_CUDA_INCLUDE));
    add_option(c, text_copy("-I" WARPLAB_CUDA_INCLUDE "/cccl"));
    text_list search = header_search_path();
    for (size_t i = 0; i < search.count; i++)
        add_option(c, text_format("-I%s", search.items[i]));
    text_list_free(&search);
    // The emulator cannot tell a function that lacks __device__, so both devices take one.
    text_list_split(&c->options, "-std=c++17 -lineinfo -default-device --device-int128", " ");
    if (c->version >= 12090)
        text_list_add(&c->options, "-no-cache"); // ours already has it
}

compiler *compiler_open(int architecture, int driver_version, failure *why) {
    compiler *c = allocate(1, sizeof *c);
    failure unfit = {0};
    for (int major = NEWEST_MAJOR; major >= OLDEST_MAJOR; major--) {
        if (!load(c, major))
            continue;
        if (major > driver_version / 1000) {
            failure_set(&unfit, WL_UNAVAILABLE,
                        "the driver supports CUDA %d.%d, but the compiler is NVRTC %d.%d: update "
                        "the driver, or install CUDA %d",
                        driver_version / 1000, driver_version % 1000 / 10, major,
                        c->version % 1000 / 10, driver_version / 1000);
        } else if (!supports(c, architecture)) {
            failure_set(&unfit, WL_UNAVAILABLE,
                        "NVRTC %d.%d cannot compile for this card (sm_%d): install %s CUDA toolkit",
                        major, c->version % 1000 / 10, architecture,
                        architecture < 75 ? "a 12.x" : "a newer");
        } else {
            set_up(c, architecture);
            return c;
        }
    }
    free(c);
    failure_set(
        &unfit, WL_UNAVAILABLE,
        "libnvrtc.so.13 and .12 were not found: install the CUDA toolkit, or set CUDA_HOME");
    failure_set(why, unfit.status, "%s", unfit.text);
    return NULL;
}

void compiler_close(compiler *c) {
    if (!c)
        return;
    text_list_free(&c->options);
    free(c->folder);
    free(c);
}

int compiler_version(const compiler *c) { return c->version; }

const char *compiler_folder(const compiler *c) { return c->folder; }

// The driver reads as many arguments as a kernel declares, whatever it is given. To check them, the
// compiler is asked for the mangled name of a variable that has their sizes in its type.
static const char SIGNATURE[] = "template <int...> struct warplab_sizes {};\n"
                                "template <class... A> __device__ warplab_sizes<sizeof(A)...> "
                                "warplab_measure(void (*)(A...));\n"
                                "template <class> __device__ char warplab_signature;\n";

static char *signature_of(const char *kernel) {
    return text_format("&warplab_signature<decltype(warplab_measure(%s))>", kernel);
}

// The #line makes messages and profilers name the user's file and count from its first line.
static char *whole_text(const kernel_source *source) {
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fprintf(stream, "#include \"warplab_prelude.cuh\"\n%s%s#line 1 \"", SIGNATURE, source->defines);
    for (const unsigned char *c = (const unsigned char *)source->path; *c; c++)
        fprintf(stream, *c < ' ' || *c == '"' || *c == '\\' ? "\\%03o" : "%c", *c);
    fprintf(stream, "\"\n%s\n", source->text);
    fclose(stream);
    return text;
}

static bool create(compiler *c, const kernel_source *source, nvrtcProgram *program) {
    const char **names = allocate(source->header_count, sizeof(char *));
    const char **texts = allocate(source->header_count, sizeof(char *));
    for (size_t i = 0; i < source->header_count; i++) {
        names[i] = source->headers[i].path;
        texts[i] = source->headers[i].text;
    }
    char *text = whole_text(source);
    // NVRTC also looks for headers beside the program, which must not be the current folder.
    nvrtcResult result = c->nvrtcCreateProgram(program, text, "/warplab/main.cu",
                                               (int)source->header_count, texts, names);
    for (size_t i = 0; result == NVRTC_SUCCESS && i < source->kernels.count; i++) {
        char *signature = signature_of(source->kernels.items[i]);
        c->nvrtcAddNameExpression(*program, source->kernels.items[i]);
        result = c->nvrtcAddNameExpression(*program, signature);
        free(signature);
    }
    free(text);
    free(names);
    free(texts);
    return result == NVRTC_SUCCESS;
}

// NVRTC writes "file(12): error". Editors, and the source view, know "file:12: error".
static void respell_places(char *log) {
    for (char *open = strchr(log, '('); open; open = strchr(open + 1, '(')) {
        char *close = open + 1 + strspn(open + 1, "0123456789");
        if (close > open + 1 && text_starts(close, "): ")) {
            *open = ':';
            memmove(close, close + 1, strlen(close));
        }
    }
}

static bool report(compiler *c, const kernel_source *source, nvrtcProgram program,
                   nvrtcResult result, failure *why) {
    size_t size = 0;
    c->nvrtcGetProgramLogSize(program, &size);
    char *log = allocate(size + 1, 1);
    c->nvrtcGetProgramLog(program, log);
    respell_places(log);
    const char *first_error = strstr(log, ": error"), *name_map = strstr(log, "__nv_name_map");
    if (result == NVRTC_SUCCESS) {
        fputs(log, stderr);
    } else if (result == NVRTC_ERROR_OUT_OF_MEMORY ||
               result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE ||
               strcasestr(log, "catastrophic error: out of memory")) {
        failure_set(why, WL_UNAVAILABLE, "the compiler could not do its work: %s",
                    result == NVRTC_ERROR_COMPILATION ? "out of memory"
                                                      : c->nvrtcGetErrorString(result));
    } else if (name_map && first_error && name_map < first_error) {
        char *names = text_list_join(&source->kernels, " and ");
        advise_on_name(source, names, why);
        free(names);
    } else {
        compile_failure(why, *log ? log : c->nvrtcGetErrorString(result));
        advise_on_error(source, false, why);
    }
    free(log);
    return result == NVRTC_SUCCESS;
}

static void describe_kernel(compiler *c, nvrtcProgram program, const char *kernel, FILE *stream) {
    char *signature = signature_of(kernel);
    const char *symbol = kernel, *sizes = "";
    c->nvrtcGetLoweredName(program, kernel, &symbol);
    c->nvrtcGetLoweredName(program, signature, &sizes);
    fprintf(stream, " %s", symbol);
    while ((sizes = strstr(sizes, "Li"))) // the int 8 is mangled as Li8E
        fprintf(stream, ":%ld", strtol(sizes += 2, NULL, 10));
    free(signature);
}

// NVRTC refuses an option that it is given twice, and has no host code for -O to work on.
static text_list options_with(const compiler *c, const text_list *flags) {
    static const char *const replaced[][2] = {
        {"-arch=", "-arch="}, {"-std=", "-std="}, {"-lineinfo", "-lineinfo"}, {"-lineinfo", "-G"}};
    text_list options = {0};
    for (size_t i = 0; i < c->options.count; i++) {
        bool kept = true;
        for (size_t k = 0; k < COUNT_OF(replaced); k++)
            kept &= !text_starts(c->options.items[i], replaced[k][0]) ||
                    !nvcc_flags_have(flags, replaced[k][1]);
        if (kept)
            text_list_add(&options, c->options.items[i]);
    }
    for (size_t i = 0; i < flags->count; i++)
        if (!text_starts(flags->items[i], "-D") && !text_starts(flags->items[i], "-O"))
            text_list_add(&options, flags->items[i]);
    return options;
}

static nvrtcResult compile_within_limits(compiler *c, const kernel_source *source,
                                         nvrtcProgram program) {
    text_list options = options_with(c, &source->flags);
    compile_watch *watch = compile_watch_begin();
    nvrtcResult result =
        c->nvrtcCompileProgram(program, (int)options.count, (const char *const *)options.items);
    compile_watch_end(watch);
    text_list_free(&options);
    return result;
}

static nvrtcProgram compile_program(compiler *c, const kernel_source *source, failure *why) {
    nvrtcProgram program = NULL;
    if (!create(c, source, &program))
        failure_set(why, WL_COMPILE_ERROR, "NVRTC did not take %s", source->path);
    else if (report(c, source, program, compile_within_limits(c, source, program), why))
        return program;
    if (program)
        c->nvrtcDestroyProgram(&program);
    return NULL;
}

// What is cached: a line of kernels, a NUL, then the image.
static char *compile(compiler *c, const kernel_source *source, size_t *size, failure *why) {
    nvrtcProgram program = compile_program(c, source, why);
    if (!program)
        return NULL;
    char *entry;
    FILE *stream = open_memstream(&entry, size);
    for (size_t i = 0; i < source->kernels.count; i++)
        describe_kernel(c, program, source->kernels.items[i], stream);
    size_t image_size = 0;
    c->nvrtcGetCUBINSize(program, &image_size);
    char *image = allocate(image_size + 1, 1);
    c->nvrtcGetCUBIN(program, image + 1);
    fwrite(image, 1, image_size + 1, stream);
    fclose(stream);
    free(image);
    c->nvrtcDestroyProgram(&program);
    return entry;
}

bool compiler_build(compiler *c, const kernel_source *source, cubin *built, failure *why) {
    uint64_t key =
        text_hash(text_hash_string(source->hash, SIGNATURE), &c->version, sizeof c->version);
    for (size_t i = 0; i < c->options.count; i++)
        key = text_hash_string(key, c->options.items[i]);
    size_t size = 0;
    char *entry = cache_get(key, &size);
    if (!entry && (entry = compile(c, source, &size, why)))
        cache_put(key, entry, size);
    *built = (cubin){0};
    if (!entry)
        return false;
    text_list_split(&built->kernels, entry, " ");
    size_t start = strlen(entry) + 1;
    built->image = memmove(entry, entry + start, size - start);
    return true;
}

void cubin_free(cubin *built) {
    free(built->image);
    text_list_free(&built->kernels);
}

static void compile_and_drop(compiler *c, const kernel_source *source, failure *why) {
    cubin built;
    if (c && compiler_build(c, source, &built, why))
        cubin_free(&built);
    compiler_close(c);
}

void cuda_try_compile(const kernel_source *source, failure *why) {
    compile_and_drop(compiler_open(90, 1000 * NEWEST_MAJOR, NULL), source, why);
}

void cuda_compile_ahead(const record *description, const kernel_source *source) {
    compile_and_drop(compiler_open((int)record_number(description, "architecture"),
                                   (int)record_number(description, "driver_version"), NULL),
                     source, &(failure){0});
}

char *cuda_compile_code(const kernel_source *source, int architecture, bool ptx, size_t *size,
                        failure *why) {
    compiler *c = compiler_open(architecture, 1000 * NEWEST_MAJOR, why);
    nvrtcProgram program = c ? compile_program(c, source, why) : NULL;
    char *code = NULL;
    if (program) {
        (ptx ? c->nvrtcGetPTXSize : c->nvrtcGetCUBINSize)(program, size);
        code = allocate(*size + 1, 1);
        (ptx ? c->nvrtcGetPTX : c->nvrtcGetCUBIN)(program, code);
        c->nvrtcDestroyProgram(&program);
    }
    compiler_close(c);
    return code;
}
