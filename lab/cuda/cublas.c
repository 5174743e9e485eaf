// The vendor's routines. cuBLAS is hundreds of megabytes, so it is opened only for a run that needs
// it.
#include "lab/cuda/card.h"
#include <cublas_v2.h>
#include <stdlib.h>
#include <unistd.h>

// clang-format off
#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate_v2) X(cublasDestroy_v2) X(cublasSetStream_v2)                                   \
    X(cublasSetWorkspace_v2) X(cublasSetPointerMode_v2) X(cublasGetStatusString)                   \
    X(cublasSgemv_v2) X(cublasZdotu_v2) X(cublasZdotc_v2)                                          \
    X(cublasZgemvStridedBatched)
// clang-format on

enum { WORKSPACE_BYTES = 32 << 20 }; // what its documentation advises for Hopper

struct cublas {
#define X(name) __typeof__(name) *(name);
    CUBLAS_FUNCTIONS(X)
#undef X
    cublasHandle_t handle;
    buffer workspace;
};

static int major_version(const card *c) { return compiler_version(c->compiler) / 1000; }

// Opening it is the last resort, for an installation that keeps it apart from NVRTC.
bool card_has_cublas(const card *c) {
    char *path = text_format("%s/libcublas.so.%d", compiler_folder(c->compiler), major_version(c));
    bool beside = access(path, R_OK) == 0;
    free(path);
    return beside || toolkit_library("libcublas.so", major_version(c));
}

static bool check(const cublas *b, cublasStatus_t status, failure *why) {
    return status == CUBLAS_STATUS_SUCCESS ||
           failure_set(why, status == CUBLAS_STATUS_EXECUTION_FAILED ? WL_FAULT : WL_INVALID,
                       "cuBLAS failed: %s", b->cublasGetStatusString(status));
}

static bool open_cublas(card *c, failure *why) {
    cublas *b = c->cublas = allocate(1, sizeof *b);
    void *library = toolkit_library("libcublas.so", major_version(c));
    bool good = library != NULL;
#define X(name) good = good && library_function(library, #name, &b->name);
    CUBLAS_FUNCTIONS(X)
#undef X
    if (!good)
        failure_set(why, WL_UNAVAILABLE,
                    "libcublas.so.%d was not found: install the CUDA toolkit, or set CUDA_HOME",
                    major_version(c));
    b->workspace = (buffer){.mode = MEMORY_SCRATCH, .bytes = WORKSPACE_BYTES, .name = "cuBLAS"};
    // Setting the stream resets the workspace, so that comes first.
    good = good && card_allocate(&c->device, &b->workspace, why) &&
           check(b, b->cublasCreate_v2(&b->handle), why) &&
           check(b, b->cublasSetStream_v2(b->handle, c->streams[0]), why) &&
           check(b, b->cublasSetWorkspace_v2(b->handle, b->workspace.sides.device, WORKSPACE_BYTES),
                 why);
    if (!good)
        card_close_cublas(c);
    return good;
}

void card_close_cublas(card *c) {
    if (c->cublas && c->cublas->handle)
        c->cublas->cublasDestroy_v2(c->cublas->handle);
    if (c->cublas && c->cublas->workspace.sides.device)
        card_release(&c->device, &c->cublas->workspace);
    free(c->cublas);
    c->cublas = NULL;
}

static cublasStatus_t queue(const cublas *b, const blas_call *call) {
    int rows = (int)call->rows, cols = (int)call->cols, leading = rows > 0 ? rows : 1;
    const cuDoubleComplex one = {1, 0}, zero = {0, 0};
    // The mode covers scalars both ways: alpha and beta come from the host, a product stays on the
    // card.
    b->cublasSetPointerMode_v2(b->handle, call->routine == BLAS_ZDOT ? CUBLAS_POINTER_MODE_DEVICE
                                                                     : CUBLAS_POINTER_MODE_HOST);
    if (call->routine == BLAS_SGEMV_T)
        return b->cublasSgemv_v2(b->handle, CUBLAS_OP_T, rows, cols, &call->alpha, call->a, leading,
                                 call->x, 1, &call->beta, call->result, 1);
    if (call->routine == BLAS_ZDOT)
        return (call->conjugate ? b->cublasZdotc_v2 : b->cublasZdotu_v2)(
            b->handle, rows, call->a, 1, call->x, 1, call->result);
    return b->cublasZgemvStridedBatched(b->handle, call->conjugate ? CUBLAS_OP_C : CUBLAS_OP_T,
                                        rows, 1, &one, call->a, leading, call->pitch, call->x, 1,
                                        call->pitch, &zero, call->result, 1, 1, cols);
}

bool card_blas(device *d, const blas_call *call, failure *why) {
    card *c = (card *)d;
    if (call->rows > INT32_MAX || call->cols > INT32_MAX)
        return failure_set(why, WL_INVALID, "cuBLAS takes sizes of at most %d", INT32_MAX);
    return (c->cublas || open_cublas(c, why)) && check(c->cublas, queue(c->cublas, call), why);
}
