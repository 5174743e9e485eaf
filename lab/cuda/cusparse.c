// The vendor's sparse product. Like cuBLAS, cuSPARSE is opened only for a run that needs it.
#include "lab/cuda/card.h"

#if __has_include(<cusparse.h>)
#include <cusparse.h>
#include <stdlib.h>

// clang-format off
#define CUSPARSE_FUNCTIONS(X)                                                                      \
    X(cusparseCreate) X(cusparseDestroy) X(cusparseSetStream) X(cusparseGetErrorString)            \
    X(cusparseCreateCsr) X(cusparseDestroySpMat)                                                   \
    X(cusparseCreateDnVec) X(cusparseDnVecSetValues) X(cusparseDestroyDnVec)                       \
    X(cusparseSpMV_bufferSize) X(cusparseSpMV)
// clang-format on

struct cusparse {
#define X(name) __typeof__(name) *(name);
    CUSPARSE_FUNCTIONS(X)
#undef X
    // These two came with CUDA 12.1 and 12.4. Older headers lack them, and they may be NULL.
    cusparseStatus_t (*create_sliced)(cusparseSpMatDescr_t *matrix, int64_t rows, int64_t cols,
                                      int64_t entries, int64_t slots, int64_t slice_rows,
                                      void *start, void *column, void *value,
                                      cusparseIndexType_t start_type,
                                      cusparseIndexType_t column_type, cusparseIndexBase_t base,
                                      cudaDataType value_type);
    __typeof__(cusparseSpMV) *preprocess;

    cusparseHandle_t handle;
    // Of the matrix that was analysed last.
    cusparseSpMatDescr_t matrix;
    cusparseDnVecDescr_t x, result;
    buffer workspace;
};

static const float ONE = 1, ZERO = 0;
// What each of the three calls for a product starts with.
#define PRODUCT(s)                                                                                 \
    (s)->handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &ONE, (s)->matrix, (s)->x, &ZERO, (s)->result,  \
        CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT
#define TYPES CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F

static bool check(const cusparse *s, cusparseStatus_t status, failure *why) {
    return status == CUSPARSE_STATUS_SUCCESS ||
           failure_set(why, status == CUSPARSE_STATUS_EXECUTION_FAILED ? WL_FAULT : WL_INVALID,
                       "cuSPARSE failed: %s", s->cusparseGetErrorString(status));
}

static bool open_cusparse(card *c, failure *why) {
    cusparse *s = c->cusparse = allocate(1, sizeof *s);
    void *library = toolkit_library("libcusparse.so", CUSPARSE_VER_MAJOR);
    bool good = library != NULL;
#define X(name) good = good && library_function(library, #name, &s->name);
    CUSPARSE_FUNCTIONS(X)
#undef X
    if (good) {
        library_function(library, "cusparseCreateSlicedEll", &s->create_sliced);
        library_function(library, "cusparseSpMV_preprocess", &s->preprocess);
    } else {
        failure_set(why, WL_UNAVAILABLE,
                    "libcusparse.so.%d was not found: install the CUDA toolkit, or set CUDA_HOME",
                    CUSPARSE_VER_MAJOR);
    }
    good = good && check(s, s->cusparseCreate(&s->handle), why) &&
           check(s, s->cusparseSetStream(s->handle, c->streams[0]), why);
    if (!good)
        card_close_cusparse(c);
    return good;
}

static void forget_matrix(card *c) {
    cusparse *s = c->cusparse;
    if (s->matrix)
        s->cusparseDestroySpMat(s->matrix);
    if (s->x)
        s->cusparseDestroyDnVec(s->x);
    if (s->result)
        s->cusparseDestroyDnVec(s->result);
    if (s->workspace.sides.device)
        card_release(&c->device, &s->workspace);
    s->matrix = NULL;
    s->x = s->result = NULL;
    s->workspace = (buffer){.mode = MEMORY_SCRATCH, .name = "cuSPARSE"};
}

void card_close_cusparse(card *c) {
    if (c->cusparse && c->cusparse->handle) {
        forget_matrix(c);
        c->cusparse->cusparseDestroy(c->cusparse->handle);
    }
    free(c->cusparse);
    c->cusparse = NULL;
}

static cusparseStatus_t describe_matrix(cusparse *s, const spmv_call *call) {
    if (call->slots && s->create_sliced)
        return s->create_sliced(&s->matrix, call->n, call->n, call->entries, call->slots, 32,
                                (void *)call->slice_start, (void *)call->slice_column,
                                (void *)call->slice_value, TYPES);
    return s->cusparseCreateCsr(&s->matrix, call->n, call->n, call->entries, (void *)call->start,
                                (void *)call->column, (void *)call->value, TYPES);
}

static bool analyse(card *c, const spmv_call *call, failure *why) {
    cusparse *s = c->cusparse;
    if (!card_wait(&c->device, 0, why))
        return false;
    forget_matrix(c);
    double start = wl_now_us();
    bool good =
        check(s, describe_matrix(s, call), why) &&
        check(s, s->cusparseCreateDnVec(&s->x, call->n, (void *)call->x, CUDA_R_32F), why) &&
        check(s, s->cusparseCreateDnVec(&s->result, call->n, call->result, CUDA_R_32F), why) &&
        check(s, s->cusparseSpMV_bufferSize(PRODUCT(s), &s->workspace.bytes), why) &&
        card_allocate(&c->device, &s->workspace, why) &&
        (!s->preprocess || check(s, s->preprocess(PRODUCT(s), s->workspace.sides.device), why)) &&
        card_wait(&c->device, 0, why);
    *call->analysis_us = wl_now_us() - start;
    return good;
}

bool card_spmv(device *d, const spmv_call *call, failure *why) {
    card *c = (card *)d;
    if ((!c->cusparse && !open_cusparse(c, why)) || (call->analysis_us && !analyse(c, call, why)))
        return false;
    cusparse *s = c->cusparse;
    return check(s, s->cusparseDnVecSetValues(s->x, (void *)call->x), why) &&
           check(s, s->cusparseDnVecSetValues(s->result, call->result), why) &&
           check(s, s->cusparseSpMV(PRODUCT(s), s->workspace.sides.device), why);
}

#else

bool card_spmv(device *d, const spmv_call *call, failure *why) {
    (void)d, (void)call;
    return failure_set(why, WL_UNAVAILABLE,
                       "warplab was built with a CUDA toolkit that lacks cusparse.h");
}

void card_close_cusparse(card *c) { (void)c; }

#endif
