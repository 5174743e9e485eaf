#include "lab/program/runtime/missing.h"

#include "lab/base/text.h"
#include "lab/device/hostcc.h"
#include "lab/program/runtime/headers.h"
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *patterns, *what;
} lack;

static const lack headers[] = {
    {"cublas*", "cuBLAS"},
    {"curand*", "cuRAND"},
    {"cufft*", "cuFFT"},
    {"cusparse*", "cuSPARSE"},
    {"cusolver*", "cuSOLVER"},
    {"cudnn*", "cuDNN"},
    {"npp*", "NPP"},
    {"nccl*", "NCCL"},
    {"nvrtc*", "NVRTC"},
    {"cub/*", "CUB"},
    {"cuda_fp*", "floating-point types of 8 bits or fewer"},
    {"cuda/* nv/*", "libcu++"},
    {"cuda_gl* cudaGL*", "OpenGL buffers"},
    {"cuda_* cuda[A-Z]* nvml.h cupti*", "part of the toolkit with that header"},
};
static const lack names[] = {
    {"tex*Lod tex*Grad tex2Dgather cuda*Mipmap*", "mipmaps or gathers"},
    {"cu[A-Z]* CU[a-z]* CUDA_SUCCESS", "driver API"},
};

static const char *find_lack(const lack *table, size_t count, const char *name) {
    const char *found = NULL;
    for (const lack *l = table; l < table + count && !found; l++) {
        text_list patterns = {0};
        text_list_split(&patterns, l->patterns, " ");
        for (size_t i = 0; i < patterns.count; i++)
            found = fnmatch(patterns.items[i], name, 0) == 0 ? l->what : found;
        text_list_free(&patterns);
    }
    return found;
}

// `error` is what follows "error: ". The caller frees the sentence, which may be NULL.
static char *name_lack(const char *error) {
    char name[128];
    const char *what;
    if (strstr(error, ": No such file") && sscanf(error, "%127[^:]", name) == 1) {
        if (text_starts(name, "thrust/"))
            return text_format("%s needs Thrust: install the CUDA toolkit or libthrust-dev, or "
                               "name its folder with -I",
                               name);
        what = find_lack(headers, COUNT_OF(headers), name);
        return what ? text_format("the emulator has no %s (%s); this needs a GPU", what, name)
                    : NULL;
    }
    if (strstr(error, "emulator_inline_ptx"))
        return text_copy("the emulator cannot run inline PTX");
    bool unknown = strstr(error, "not declared") || strstr(error, "not been declared") ||
                   strstr(error, "does not name a type") || strstr(error, "no arguments to");
    if (!unknown || !strchr(error, '\'') || sscanf(strchr(error, '\''), "'%127[^']", name) != 1)
        return NULL;
    if ((what = find_lack(names, COUNT_OF(names), name)))
        return text_format("the emulator has no %s (%s); this needs a GPU", what, name);
    if (fnmatch("cuda[A-Z]*", name, 0) != 0)
        return NULL;
    const char *guess = strstr(error, "; did you mean");
    return text_format("the emulator's CUDA runtime has no %s%s", name, guess ? guess : "");
}

void missing_explain(const char *log, failure *why) {
    static const char INCLUDED[] = "In file included from ";
    const char *error = strstr(log, " error: "), *line = error;
    char *message = error ? strndup(error + strlen(" error: "), strcspn(error, "\n") - 8) : NULL;
    char *sentence = message ? name_lack(message) : NULL;
    // One of the emulator's own headers may stand in for the one that is lacking.
    bool stand_in = sentence && text_starts(log, INCLUDED) && strstr(log, "\n" HEADER_FOLDER);
    line = stand_in ? log + strlen(INCLUDED) : line;
    while (sentence && !stand_in && line > log && line[-1] != '\n')
        line--;
    if (strstr(log, "'-fno-gnu-unique'")) {
        failure_set(why, WL_UNAVAILABLE, "a whole program needs GCC: install g++, and set CXX=g++");
    } else if (sentence) {
        const char *number = strchrnul(line, ':');
        int place = (int)(number - line) + 1 + (int)strspn(number + !!*number, "0123456789");
        failure_set(why, WL_COMPILE_ERROR, "%.*s: %s", place, line, sentence);
    } else {
        compile_failure(why, log);
    }
    free(sentence);
    free(message);
}

bool missing_none_undefined(const char *log, failure *why) {
    static const char MARK[] = "undefined reference to `";
    for (const char *at = log; (at = strstr(at, MARK));) {
        char name[256] = "";
        sscanf(at += strlen(MARK), "%255[^'\n]", name);
        if (!dlsym(RTLD_DEFAULT, name))
            return failure_set(why, WL_COMPILE_ERROR,
                               "nothing defines %s: name the file that does after the program's",
                               name);
    }
    return true;
}
