#include "lab/program/runtime/compile.h"

#include "lab/base/cache.h"
#include "lab/base/files.h"
#include "lab/base/includes.h"
#include "lab/device/build_folder.h"
#include "lab/device/nvcc_flags.h"
#include "lab/emulator/flags.h"
#include "lab/program/runtime/headers.h"
#include "lab/program/runtime/missing.h"
#include "lab/program/runtime/source.h"
#include "lab/program/runtime/translate.h"
#include "lab/program/source.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMMON_FLAGS "-fPIC -fopenmp -fno-gnu-unique -gdwarf-4 -g1 -fmax-errors=5 " DEVICE_FLAGS
// With the check for unreachable code, a function that forgets its `return` just ends, as it does
// in nvcc's unoptimised host code.
#define RUN_FLAGS                                                                                  \
    LOOP_FLAGS "-w -fno-plt -fno-optimize-sibling-calls -fsanitize=unreachable "                   \
               "-fsanitize-undefined-trap-on-error "
// The host's code is parsed, since it instantiates the kernels, and then dropped.
#define TRACE_FLAGS                                                                                \
    HOOK_FLAGS                                                                                     \
    "-fsanitize=return -fno-threadsafe-statics -fwhole-program "                                   \
    "-Wuninitialized -Wmaybe-uninitialized -Wfloat-conversion -fno-diagnostics-show-caret "
#define LINK_FLAGS                                                                                 \
    "-shared -fopenmp -o built.so "                                                                \
    "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=_Znwm,--wrap=_Znam,"        \
    "--wrap=_ZdlPv,--wrap=_ZdlPvm,--wrap=_ZdaPv,--wrap=_ZdaPvm "
#define RUN_LINK_FLAGS "-Wl,-z,defs,--warn-unresolved-symbols,--require-defined=main "
#define TRACE_LINK_FLAGS LISTING_LINK_FLAGS "-Wl,-z,muldefs,-T,quiet.ld "
// The host's constructors have run in the other build.
static const char NO_CONSTRUCTORS[] =
    "SECTIONS { /DISCARD/ : { *(.init_array*) } } INSERT AFTER .text";

// What is left of CUDA's words after the translation.
static const char KEYWORDS[] =
    "#define __global__\n#define __device__\n#define __host__\n#define __launch_bounds__(...)\n"
    "#define __shared__ thread_local __attribute__((used, aligned(emulator_gap)))\n"
    "#define EMULATOR_VARIABLE __attribute__((used, externally_visible))\n"
    "#define EMULATOR_TEXT_OF(x) #x\n"
    "#define EMULATOR_IN(name, n) EMULATOR_VARIABLE __attribute__((section(name "
    "EMULATOR_TEXT_OF(n))))\n"
    "#define __constant__ EMULATOR_IN(\".emulator_constant.\", __COUNTER__)\n"
    "#define __managed__ EMULATOR_IN(\".emulator_managed.\", __COUNTER__)\n"
    "#define EMULATOR_DYNAMIC_NAME __asm(\"emulator_dynamic_shared\")\n";

typedef struct {
    program_build *build;
    build_folder folder;
    char *here;         // with a slash. The compiler works elsewhere, so it gets whole paths.
    char *thrust;       // its folder, once a file has asked for it
    text_list warnings; // what the compiler has printed since they were last dropped
} compiler;

static bool is_cuda(const char *path) { return text_ends(path, ".cu") || text_ends(path, ".cuh"); }
static const char *language(const compiler *c, const char *path) {
    if (text_ends(path, ".c"))
        return "-x c -std=gnu17";
    return nvcc_flags_have(&c->build->program->nvcc_flags, "-std=c++20")
               ? "-x c++ -std=gnu++20 -Wno-narrowing"
               : "-x c++ -std=gnu++17 -Wno-narrowing";
}
static const char *own_flags(const compiler *c) {
    return c->build->traced ? TRACE_FLAGS : RUN_FLAGS;
}

static char *whole_path(const compiler *c, const char *path) {
    return text_format("%s%s", *path == '/' ? "" : c->here, path);
}

// Messages name files as the user did.
static void shorten_paths(const compiler *c, char *text) {
    size_t length = strlen(c->here);
    for (char *at = text; length > 1 && (at = strstr(at, c->here));)
        memmove(at, at + length, strlen(at + length) + 1);
}

static void take_word(text_list *words, char *word) {
    text_list_add(words, word);
    free(word);
}

// Takes `flags`, which the shell splits, and `words`.
static bool run(compiler *c, char *flags, text_list *words) {
    program_build *b = c->build;
    words->items = reallocate(words->items, words->count + 1, sizeof *words->items);
    words->items[words->count] = NULL;
    char *log;
    bool good = build_folder_compile(&c->folder, HOST_CXX, flags, (const char *const *)words->items,
                                     &log, &b->why);
    text_list_add(&c->warnings, log);
    shorten_paths(c, log);
    good = good && missing_none_undefined(log, &b->why);
    if (!good && strstr(log, "required symbol `main'")) {
        b->why = (failure){0};
        failure_set(&b->why, WL_COMPILE_ERROR, "the program has no main()");
    }
    if (good || b->why.status)
        free(log);
    else
        b->log = log;
    free(flags);
    text_list_free(words);
    return good;
}

static bool write_here(compiler *c, const char *name, const char *text) {
    return build_folder_write(&c->folder, &(embedded_file){name, text}, &c->build->why);
}

static char *read_back(compiler *c, const char *name, size_t *size) {
    char *path = text_format("%s/%s", c->folder.path, name);
    char *text = read_file(path, SIZE_MAX, size, &c->build->why);
    free(path);
    return text;
}

static bool write_stand_in(compiler *c, const char *name, const char *path, const char *text) {
    char *named = text_with_file_name(path, text), *place = text_format("stand-in/%s", name);
    bool written = write_here(c, place, named);
    free(place);
    free(named);
    return written;
}

// Where a header's constant is changed, the compiler gets copies of all the user's headers.
static bool write_changed(compiler *c, const char *file, const char *path) {
    const program *p = c->build->program;
    failure *why = &c->build->why;
    bool of_header = false;
    for (field f = {0}; record_next(&p->texts, &f);)
        of_header |= text_list_find(&p->files, f.name) == p->files.count;
    header_set headers = {program_header_folders(p), .replaced = &p->texts};
    char *text = record_has(&p->texts, file) ? text_copy(record_get(&p->texts, file))
                                             : read_text_file(path, SOURCE_LIMIT, why);
    char *gathered = !text       ? NULL
                     : of_header ? headers_gather(&headers, path, text, why)
                                 : text_copy(text);
    bool good = gathered && write_stand_in(c, "text", path, gathered);
    for (size_t i = 0; good && i < headers.names.count; i++) {
        const char *name = headers.names.items[i];
        good =
            write_stand_in(c, name, headers.files.items[text_list_find(&headers.file_names, name)],
                           headers.texts.items[i]);
    }
    headers_free(&headers);
    free(gathered);
    free(text);
    return good;
}

static char *preprocess(compiler *c, const char *file, bool for_device) {
    const program *p = c->build->program;
    text_list words = {0};
    for (size_t i = 0; i < p->flags.count; i++) {
        const char *flag = p->flags.items[i];
        char *folder = text_starts(flag, "-I") ? whole_path(c, flag + 2) : NULL;
        take_word(&words, folder ? headers_folder_flag(folder) : text_copy(flag));
        free(folder);
    }
    if (c->thrust)
        take_word(&words, text_format("-idirafter%s", c->thrust));
    if (for_device)
        take_word(&words, text_format("-DEMULATOR_ARCHITECTURE=%d", c->build->architecture));
    take_word(&words, text_format("-fmacro-prefix-map=%s=", c->here));
    char *path = whole_path(c, file);
    bool replaced = p->texts.size > 0, ready = !replaced || write_changed(c, file, path);
    text_list_add(&words, replaced ? "stand-in/text" : path);
    strrchr(path, '/')[1] = '\0';
    if (replaced)
        take_word(&words, text_format("-iquote%s", path));
    free(path);
    size_t size;
    char *flags = text_format("-E -fno-working-directory -ftrack-macro-expansion=0 -o out.ii "
                              "-isystem " HEADER_FOLDER " " COMMON_FLAGS "%s %s %s",
                              own_flags(c), language(c, file),
                              is_cuda(file) ? "-include emulator_program.h" : "");
    return run(c, flags, &words) && ready ? read_back(c, "out.ii", &size) : NULL;
}

// Whether a file of the user's has the word, in any branch of its conditions.
static bool files_mention(const char *preprocessed, const char *word) {
    text_list files = source_files(preprocessed);
    bool found = false;
    for (size_t i = 0; i < files.count && !found; i++) {
        char *text = read_text_file(files.items[i], SIZE_MAX, NULL);
        found = text && strstr(text, word);
        free(text);
    }
    text_list_free(&files);
    return found;
}

// EMULATOR_BODY is for a kernel's code, and EMULATOR_KERNEL for the loop that it is inlined into.
static const char *kernel_attributes(bool traced) {
#define FOR_RUNNING(more)                                                                          \
    "#define EMULATOR_BODY inline\n#define EMULATOR_KERNEL __attribute__((flatten" more "))\n"
    if (traced)
        return "#define EMULATOR_BODY __attribute__((flatten, noipa))\n";
#ifdef __x86_64__ // A GPU fuses multiplications with additions, and the host's code does not.
    if (__builtin_cpu_supports("fma"))
        return FOR_RUNNING(", target(\"fma,popcnt,prefer-vector-width=128\")");
#endif
    return FOR_RUNNING("");
}

static char *translate_unit(compiler *c, translation how, bool *timed) {
    program_build *b = c->build;
    const char *file = b->program->files.items[how.unit];
    char *host = preprocess(c, file, false);
    if (!c->thrust && (strstr(host ?: b->log ?: "", "thrust/") || strstr(host ?: b->log ?: "", "cuda/std/")) &&
        (c->thrust = headers_write_thrust(&c->folder, &b->program->flags, &b->why))) {
        free(host);
        free(b->log);
        b->log = NULL;
        host = preprocess(c, file, false);
    }
    if (!host)
        return NULL;
    *timed |= files_mention(host, "cudaEventElapsedTime");
    bool twice = is_cuda(file) && files_mention(host, "__CUDA_ARCH__");
    char *device = twice ? preprocess(c, file, true) : NULL, *text = NULL;
    if (device || !twice)
        text = translate(twice ? device : host, twice ? host : NULL, how, &b->why);
    shorten_paths(c, b->why.text);
    // With atomics or fences for the whole system, the host may use what a running kernel does.
    bool meets_host = is_cuda(file) && files_mention(host, "_system(");
    char *whole =
        text
            ? text_format(
                  "%s%s%s%s", KEYWORDS, kernel_attributes(how.traced),
                  meets_host ? "__attribute__((weak, used)) char emulator_meets_host;\n" : "", text)
            : NULL;
    free(text);
    free(device);
    free(host);
    return whole;
}

// `texts` has an empty one for each file that is left out.
static void compile_and_link(compiler *c, const text_list *texts) {
    program_build *b = c->build;
    text_list objects = {0}, listing = {0};
    bool good = true;
    text_list_free(&c->warnings);
    text_list_add(&listing, ".section .rodata.listing\n.globl emulator_listing\nemulator_listing:");
    for (size_t i = 0; good && i < texts->count; i++) {
        if (!*texts->items[i])
            continue;
        char *dump = text_format("-fdump-tree-optimized-lineno=%zu.txt", i);
        char *name = text_format("%zu.txt", i);
        good = write_here(c, "unit", texts->items[i]) && write_here(c, name, "") &&
               run(c,
                   text_format("-c -undef -o %zu.o " COMMON_FLAGS "%s %s %s unit", i, own_flags(c),
                               b->traced ? dump : "", language(c, b->program->files.items[i])),
                   &(text_list){0});
        take_word(&objects, text_format("%zu.o", i));
        take_word(&listing, text_format(".incbin \"%s\"", name));
        free(name);
        free(dump);
    }
    text_list_add(&listing, ".byte 0\n.globl emulator_warnings\n"
                            "emulator_warnings: .incbin \"warnings.txt\"\n.byte 0\n");
    char *assembly = text_list_join(&listing, "\n"), *warnings = text_list_join(&c->warnings, "\n");
    if (good && write_here(c, "listing.s", assembly) && write_here(c, "warnings.txt", warnings) &&
        write_here(c, "quiet.ld", NO_CONSTRUCTORS) &&
        run(c, text_format(LINK_FLAGS "%s", b->traced ? TRACE_LINK_FLAGS : RUN_LINK_FLAGS),
            &objects))
        b->object = read_back(c, "built.so", &b->size);
    free(warnings);
    free(assembly);
    text_list_free(&listing);
    text_list_free(&objects);
}

static void build_in_folder(compiler *c) {
    program_build *b = c->build;
    const text_list *files = &b->program->files;
    size_t cuda_files = 0;
    for (size_t i = 0; i < files->count; i++)
        cuda_files += is_cuda(files->items[i]);
    uint64_t key = text_hash_string(b->compiler, COMMON_FLAGS RUN_FLAGS TRACE_FLAGS LINK_FLAGS);
    text_list texts = {0};
    bool timed = false;
    for (size_t i = 0; i < files->count && texts.count == i; i++) {
        char *text = translate_unit(c, (translation){b->traced, (int)i, cuda_files == 1}, &timed);
        if (text)
            text_list_add(&texts, b->traced && !is_cuda(files->items[i]) ? "" : text);
        key = text_hash_string(key, text ? text : "");
        free(text);
    }
    bool wanted =
        texts.count == files->count && (timed || !b->only_if_timed) && (cuda_files || !b->traced);
    if (wanted && !(b->object = cache_get(key, &b->size))) {
        compile_and_link(c, &texts);
        if (b->object)
            cache_put(key, b->object, b->size);
    }
    text_list_free(&texts);
}

void program_compile(program_build *build) {
    char *folder = getcwd(NULL, 0);
    compiler c = {build, .here = text_format("%s/", folder && folder[1] ? folder : "")};
    if (build_folder_open(&c.folder, &build->why) && headers_write(&c.folder, &build->why))
        build_in_folder(&c);
    build_folder_close(&c.folder);
    text_list_free(&c.warnings);
    free(c.thrust);
    free(c.here);
    free(folder);
}
