#include "lab/program/runtime/missing.h"

#include "lab/base/text.h"
#include "lab/device/hostcc.h"
#include "lab/program/runtime/headers.h"
#include "lab/program/runtime/messages.h"
#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *patterns, *what;
} lack;

static const lack headers[] = {
    {"cublas*", "such part of cuBLAS"},
    {"curand*", "such part of cuRAND"},
    {"cufft*", "cuFFT"},
    {"cusparse*", "cuSPARSE"},
    {"cusolver*", "cuSOLVER"},
    {"cudnn*", "cuDNN"},
    {"npp*", "NPP"},
    {"nccl*", "NCCL"},
    {"nvrtc*", "NVRTC"},
    {"cub/*", "such part of CUB"},
    {"cuda_fp*", "floating-point types of 8 bits or fewer"},
    {"cuda/* nv/*", "such part of libcu++"},
    {"cuda_gl* cudaGL*", "OpenGL buffers"},
    {"cuda_* cuda[A-Z]* nvml.h cupti*", "part of the toolkit with that header"},
};
static const lack names[] = {
    {"tex*Lod tex*Grad tex2Dgather cuda*Mipmap*", "mipmaps or gathers"},
    {"cu[A-Z]* CU[a-z]* CUDA_SUCCESS CUDA_ERROR_* CU_*", "driver API"},
    {"cublas[A-Z]* CUBLAS_* CUBLASLT_* CUDA_[RC]_*", "such part of cuBLAS"},
    {"curand[A-Z_]* CURAND_*", "such part of cuRAND"},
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
        return text_format("the emulator cannot run this inline PTX (%s); this needs a GPU",
                           strrchr(error, ' ') + 1);
    if (strstr(error, "'cub'") && sscanf(error, "'%127[^']", name) == 1 && !text_equal(name, "cub"))
        return text_format("the emulator has no such part of CUB (%s); this needs a GPU", name);
    bool unknown = strstr(error, "not declared") || strstr(error, "not been declared") ||
                   strstr(error, "does not name a type") || strstr(error, "no arguments to");
    if (!unknown || !strchr(error, '\'') || sscanf(strchr(error, '\''), "'%127[^']", name) != 1)
        return NULL;
    if (text_position("__shfl,__shfl_up,__shfl_down,__shfl_xor,__ballot,__any,__all", name) >= 0)
        return text_format("CUDA has dropped %s; write %s_sync, with the mask 0xffffffff first",
                           name, name);
    if (text_position("texture,cudaBindTexture,cudaBindTexture2D,cudaBindTextureToArray", name) >=
        0)
        return text_copy("CUDA 12 has dropped texture references; use a cudaTextureObject_t");
    if ((what = find_lack(names, COUNT_OF(names), name)))
        return text_format("the emulator has no %s (%s); this needs a GPU", what, name);
    if (fnmatch("cuda[A-Z]*", name, 0) != 0)
        return NULL;
    const char *guess = strstr(error, "; did you mean");
    return text_format("the emulator's CUDA runtime has no %s%s", name, guess ? guess : "");
}

// GCC may complain of what follows from an unknown name before it does of the name. `*error`
// becomes the error that the sentence is about.
static char *first_lack(const char *log, const char **error) {
    static const char MARK[] = " error: ";
    char *sentence = NULL;
    *error = strstr(log, MARK);
    for (int tries = 0; *error && tries < 2; tries++) {
        char *message = strndup(*error + strlen(MARK), strcspn(*error + strlen(MARK), "\n"));
        sentence = name_lack(message);
        bool follows = strstr(message, "declared void") || text_starts(message, "expected ");
        free(message);
        if (sentence || !follows)
            break;
        *error = strstr(*error + 1, MARK);
    }
    return sentence;
}

void missing_explain(const char *log, failure *why) {
    static const char INCLUDED[] = "In file included from ";
    const char *line;
    char *sentence = first_lack(log, &line);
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
        char *tidy = messages_tidy(log);
        compile_failure(why, tidy);
        free(tidy);
    }
    free(sentence);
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
