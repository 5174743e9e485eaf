#include "lab/emulator/module.h"

#include "lab/base/includes.h"
#include "lab/device/advice.h"
#include "lab/emulator/flags.h"
#include "lab/emulator/rewrite.h"
#include "lab/emulator/strides.h"
#include "lab/emulator/warnings.h"
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define OWN_HEADERS "lab/emulator/include/"
#define PRELUDE "warplab_prelude.cuh"
#define KERNEL_FILE "emulator_kernel.cu"
#define TABLE_FILE "the list of kernels"

enum { STATIC_SHARED_LIMIT = 48 * 1024 };

// What is an error on a GPU is one here.
#define COMMON_FLAGS                                                                               \
    "-std=gnu++17 -fno-plt -nostdinc -fno-exceptions -fno-rtti -fno-threadsafe-statics "           \
    "-fno-asynchronous-unwind-tables -Wno-attributes -Wno-narrowing -Wno-psabi -Werror=vla "       \
    "-Werror=pointer-arith -Ulinux -Uunix -fsanitize=return " DEVICE_FLAGS
// Passes that take a tenth of a compile, and gain a kernel nothing.
#define SHORTCUT_FLAGS                                                                             \
    "-fno-schedule-insns2 -fno-gcse -fno-peephole2 -fno-crossjumping -fno-ipa-icf -fno-ipa-sra "   \
    "-fno-ipa-modref -fno-ipa-vrp -fno-ipa-bit-cp "
// Not for tracing, where the checks of indices would keep loads apart that a GPU joins.
#define RUN_FLAGS                                                                                  \
    LOOP_FLAGS SHORTCUT_FLAGS "-fwhole-program -fsanitize=bounds -fno-sanitize-recover=bounds "
// The C library's functions come from the program, which spares the linker a third of its time.
#define LINK_FLAGS "-nostdlib -lm -lgcc "
static const char LISTING_FILE[] = ".section .rodata.listing\n.globl emulator_listing\n"
                                   "emulator_listing: .incbin \"listing.txt\"\n.byte 0\n"
                                   ".globl emulator_warnings\n"
                                   "emulator_warnings: .incbin \"warnings.txt\"\n.byte 0\n";
// GCC's warnings go into the library too, so that a build from the cache has them.
#define WARNING_FLAGS                                                                              \
    "-Wuninitialized -Wmaybe-uninitialized -Wfloat-conversion -fno-diagnostics-show-caret "        \
    "-wrapper "                                                                                    \
    "sh,keep_warnings.sh "
static const char KEEP_WARNINGS[] = "\"$@\" 2>>warnings.txt || { cat warnings.txt >&2; exit 1; }\n";
#define TRACE_FLAGS HOOK_FLAGS "-fdump-tree-optimized-lineno=listing.txt " WARNING_FLAGS

static void clarify(const kernel_source *source, failure *why) {
    if (why->status != WL_COMPILE_ERROR)
        return;
    if (text_starts(why->text, TABLE_FILE ":")) {
        size_t kernel = strtoul(why->text + sizeof TABLE_FILE, NULL, 10) - 1;
        advise_on_name(source, source->kernels.items[kernel % source->kernels.count], why);
    } else if (strstr(why->text, "-fno-tree-") || strstr(why->text, "-wrapper")) {
        *why = (failure){0};
        failure_set(why, WL_UNAVAILABLE, "tracing needs GCC: install g++, and set CXX=g++");
    } else {
        advise_on_error(source, true, why);
    }
}

static bool mentions(const kernel_source *source, const char *words) {
    bool found = strstr(source->text, words);
    for (size_t i = 0; i < source->header_count; i++)
        found |= strstr(source->headers[i].text, words) != NULL;
    return found;
}

static char *main_text(const kernel_source *source, bool dynamic_shared) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("#include \"emulator_cuda.h\"\n", out);
    if (mentions(source, "__v") || mentions(source, "__dp"))
        fputs("#include \"emulator_packed.h\"\n", out);
    fprintf(out, "#include \"" PRELUDE "\"\n%s\n", source->defines ?: "");
    fputs("#include \"" KERNEL_FILE "\"\n", out);
    if (dynamic_shared)
        fputs("EMULATOR_DYNAMIC_SHARED;\n", out);
    fputs("extern \"C\" __attribute__((visibility(\"default\"), externally_visible))\n"
          "const emulator_kernel emulator_kernels[] = {\n#line 1 \"" TABLE_FILE "\"\n",
          out);
    for (size_t i = 0; i < source->kernels.count; i++)
        fprintf(out, "emulator_entry<&%s>(),\n", source->kernels.items[i]);
    fputs("{}};\n", out);
    fclose(out);
    return text;
}

typedef struct {
    embedded_file *items;
    size_t count;
} file_list;

// Takes the text.
static void add_file(file_list *files, const char *path, char *text) {
    files->items = reallocate(files->items, files->count + 1, sizeof *files->items);
    files->items[files->count++] = (embedded_file){path, text};
}

static char *rewritten(const char *text, bool traced, bool *dynamic_shared) {
    char *quicker = traced ? text_copy(text) : rewrite_strides(text);
    char *result = rewrite_cuda(quicker, dynamic_shared);
    free(quicker);
    return result;
}

static file_list gather_files(const kernel_source *source, bool traced) {
    file_list files = {0};
    bool dynamic_shared = false;
    for (const embedded_file *f = embedded_files; f->path; f++)
        if (text_starts(f->path, OWN_HEADERS))
            add_file(&files, f->path + strlen(OWN_HEADERS), text_copy(f->text));
    add_file(&files, PRELUDE, text_copy(embedded_text("lab/device/prelude.cuh")));
    for (const embedded_file *f = source->headers; f < source->headers + source->header_count; f++)
        add_file(&files, f->path, rewritten(f->text, traced, &dynamic_shared));
    char *text = rewritten(source->text, traced, &dynamic_shared);
    add_file(&files, KERNEL_FILE, text_with_file_name(source->path, text));
    free(text);
    add_file(&files, "listing.s", text_copy(LISTING_FILE));
    add_file(&files, "keep_warnings.sh", text_copy(KEEP_WARNINGS));
    add_file(&files, "main.cpp", main_text(source, dynamic_shared));
    return files;
}

static const char *vector_flags(void) {
#ifdef __x86_64__
    // A GPU fuses multiplications with additions.
    if (__builtin_cpu_supports("fma"))
        return "-mfma -mpopcnt -mprefer-vector-width=128";
    return "-fno-tree-vectorize"; // emulator_casts.h mends only AVX's vectors
#else
    return "";
#endif
}

// A list that ends with NULL, which text_list_free takes too.
static text_list list_arguments(bool traced) {
    text_list words = {0};
    text_list_split(&words, COMMON_FLAGS "main.cpp", " ");
    text_list_split(&words,
                    traced ? TRACE_FLAGS LISTING_LINK_FLAGS LINK_FLAGS : RUN_FLAGS LINK_FLAGS, " ");
    if (!traced)
        text_list_split(&words, vector_flags(), " ");
    // A local that was never set is a huge number, and not 0 by luck.
    if (!traced && gcc_version(true) >= 12)
        text_list_add(&words, "-ftrivial-auto-var-init=pattern");
    words.items = reallocate(words.items, words.count + 1, sizeof *words.items);
    words.items[words.count] = NULL;
    return words;
}

static bool build_library(host_library *library, const kernel_source *source, bool traced,
                          failure *why) {
    file_list files = gather_files(source, traced);
    text_list words = list_arguments(traced);
    host_build build = {true, files.items, files.count, (const char *const *)words.items};
    bool built = host_library_open(library, &build, why);
    text_list_free(&words);
    for (size_t i = 0; i < files.count; i++)
        free((char *)files.items[i].text);
    free(files.items);
    return built;
}

host_module *host_module_build(const kernel_source *source, bool traced, failure *why) {
    host_module *m = allocate(1, sizeof *m);
    if (!build_library(&m->library, source, traced, why)) {
        clarify(source, why);
        free(m);
        return NULL;
    }
    m->kernels = dlsym(m->library.handle, "emulator_kernels");
    m->path = text_copy(source->path);
    for (size_t i = 0; i < source->kernels.count; i++)
        text_list_add(&m->names, source->kernels.items[i]);
    if (traced)
        warnings_find(source, dlsym(m->library.handle, "emulator_warnings"), &m->findings);
    variables_read(&m->variables, &m->library);
    if (m->variables.static_shared_bytes <= STATIC_SHARED_LIMIT)
        return m;
    failure_set(why, WL_COMPILE_ERROR,
                "%s declares %zu bytes of shared memory in a function, and a GPU allows %d",
                source->path, m->variables.static_shared_bytes, STATIC_SHARED_LIMIT);
    host_module_free(m);
    return NULL;
}

void host_module_free(host_module *m) {
    host_library_close(&m->library);
    variables_free(&m->variables);
    text_list_free(&m->names);
    findings_free(&m->findings);
    free(m->path);
    free(m);
}

void host_module_findings(const host_module *m, finding_list *findings) {
    FOR_FINDINGS(f, &m->findings) { findings_add(findings, *f); }
}

bool host_module_pack(const host_module *m, size_t kernel, const wl_argument *arguments,
                      argument_pack *pack, failure *why) {
    const unsigned long *sizes = m->kernels[kernel].sizes;
    const char *name = m->names.items[kernel];
    if (!launch_check_arguments(name, sizes, arguments, why))
        return false;
    size_t given = 0, bytes = 0;
    for (; sizes[given]; given++)
        bytes += sizes[given];
    if (given > ARGUMENT_LIMIT || bytes > ARGUMENT_BYTES)
        return failure_set(why, WL_INVALID, "%s has over %d parameters, or over %d bytes of them",
                           name, ARGUMENT_LIMIT, ARGUMENT_BYTES);
    char *next = pack->values;
    for (size_t i = 0; i < given; i++) {
        pack->pointers[i] = memcpy(next, arguments[i].value, sizes[i]);
        next += wl_ceil_div((int64_t)sizes[i], ARGUMENT_ALIGNMENT) * ARGUMENT_ALIGNMENT;
    }
    return true;
}
