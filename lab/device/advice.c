#include "lab/device/advice.h"
#include "lab/base/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

// Any of the words, in the error or in its line, shows the cause.
typedef struct {
    const char *words, *sentence;
} cause;

static const cause on_both[] = {
    {"__shfl(,__shfl_up(,__shfl_down(,__shfl_xor(,__ballot(,__any(,__all(",
     "shuffles and votes now end in _sync and take a mask, as in __shfl_down_sync(0xffffffff, x, "
     "1)"},
    {"texture<", "texture references are gone since CUDA 12: use a pointer and __ldg"},
    {"thrust/,thrust::", "Thrust is host code, and this file holds only device code"},
    {"emulator_shared_initialiser,initializer not allowed for __shared__",
     "a __shared__ variable cannot have an initialiser: let one thread set it, then "
     "__syncthreads()"},
    {"std::vector,std::string,std::array,cout <<,cerr <<",
     "a kernel has no C++ containers or streams: use arrays and printf"},
};

static const cause on_the_emulator[] = {
    {"poisoned", "inline PTX"},
    {"grid_group::sync", "a barrier across the grid"},
    {"precision::u4,precision::s4,precision::b1,bmma_sync", "tensor cores on 4 bits or 1"},
    {"cuda_fp8,cuda_fp6,cuda_fp4", "floating-point types of 8 bits or fewer"},
    {"__cluster,this_cluster", "clusters of blocks"},
    {"cudaGridDependency,cudaTriggerProgrammatic", "dependent launches"},
    {"__pipeline_,cuda_pipeline,cuda::memcpy_async", "pipelines of asynchronous copies"},
    {"__cvta_,__isShared,__isGlobal,__isLocal,__isConstant",
     "tests and conversions of address spaces"},
    {"tex2D,tex3D", "2D and 3D textures"},
    {"malloc(,no operator new", "memory allocation in a kernel"},
    {"cub/", "CUB"},
    {"curand", "cuRAND"},
    {"<cuda/", "libcu++"},
};

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (at == text || !isalpha((unsigned char)*word) ||
            !(isalnum((unsigned char)at[-1]) || at[-1] == '_'))
            return true;
    return false;
}

static bool has_any(const char *text, const char *words) {
    text_list list = {0};
    text_list_split(&list, words, ",");
    bool found = false;
    for (size_t i = 0; i < list.count; i++)
        found |= has_word(text, list.items[i]);
    text_list_free(&list);
    return found;
}

static const char *find_cause(const cause *causes, size_t count, const char *error,
                              const char *line) {
    for (const cause *c = causes; c < causes + count; c++)
        if (has_any(error, c->words) || has_any(line, c->words))
            return c->sentence;
    return NULL;
}

// The lines of a text, with blanks for its comments.
static text_list lines_of_code(const char *text) {
    char *code = tokens_without_comments(text);
    text_list lines = {0};
    for (char *rest = code; rest;)
        text_list_add(&lines, strsep(&rest, "\n"));
    free(code);
    return lines;
}

// The first line that is surely host code, or `count`. What #if may keep out does not count.
static size_t find_host_code(const text_list *lines) {
    int depth = 0;
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i] + strspn(lines->items[i], " \t");
        if (*line == '#') {
            line += strspn(line, "# \t");
            depth += text_starts(line, "if") - text_starts(line, "endif");
        } else if (depth == 0 && !strchr(line, '"') &&
                   has_any(line, "main(,main (,<<<,cudaMalloc(,cudaMemcpy(")) {
            return i;
        }
    }
    return lines->count;
}

static bool is_ascii(const char *text) {
    while (*text && !(*text & 0x80))
        text++;
    return !*text;
}

static char *advice(const char *error, const char *line, bool emulated) {
    const char *found = find_cause(on_both, COUNT_OF(on_both), error, line);
    if (found)
        return text_copy(found);
    if (has_word(line, "warpSize") && has_any(error, "constant,variable length,storage size"))
        return text_copy("warpSize is not a constant that the compiler knows: write 32");
    if (emulated && (found = find_cause(on_the_emulator, COUNT_OF(on_the_emulator), error, line)))
        return text_format("the emulator cannot run %s", found);
    if (has_any(error, "No such file,cannot open source file,file not found"))
        return text_copy("no such header: a kernel can include the usual C and CUDA ones, and "
                         "those beside its file");
    if (!is_ascii(line) && !strchr(line, '"'))
        return text_copy("this line has a character that is not ASCII, as pasting from slides "
                         "or a web page leaves: type it again");
    return NULL;
}

void advise_on_error(const kernel_source *source, bool emulated, failure *why) {
    size_t length = strlen(source->path);
    if (!text_starts(why->text, source->path) || why->text[length] != ':') {
        const char *feature = find_cause(on_the_emulator, COUNT_OF(on_the_emulator), why->text, "");
        if (emulated && feature) {
            *why = (failure){0};
            failure_set(why, WL_COMPILE_ERROR, "%s: the emulator cannot run %s", source->path,
                        feature);
        }
        return;
    }
    text_list lines = lines_of_code(source->text);
    size_t line = strtoul(why->text + length + 1, NULL, 10) - 1;
    char *sentence = NULL;
    // Whatever the error is, that code must go, and mostly it is the cause.
    size_t host_code = find_host_code(&lines);
    if (host_code < lines.count) {
        line = host_code;
        sentence = text_copy("this is host code: warplab launches the kernel itself, so remove "
                             "main and its helpers, or put them inside #ifndef WARPLAB");
    } else if (line < lines.count) {
        sentence = advice(why->text + length, lines.items[line], emulated);
    }
    if (sentence) {
        *why = (failure){0};
        failure_set(why, WL_COMPILE_ERROR, "%s:%zu: %s", source->path, line + 1, sentence);
    }
    free(sentence);
    text_list_free(&lines);
}

void advise_on_name(const kernel_source *source, const char *kernel, failure *why) {
    *why = (failure){0};
    failure_set(why, WL_COMPILE_ERROR,
                "%s needs exactly one __global__ void function named %s, outside any namespace "
                "and not a template",
                source->path, kernel);
}
