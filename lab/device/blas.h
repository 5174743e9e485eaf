// The cuBLAS and cuSPARSE routines that the vendor's rungs call. All are queued on stream 0,
// and take and leave their arrays on the device.
#pragma once
#include "lab/warplab.h"

typedef struct {
    enum {
        BLAS_SGEMV_T,      // result = alpha a' x + beta result; a is rows by cols, column-major
        BLAS_ZDOT,         // result[0] = the product of a and x, `rows` long
        BLAS_ZDOT_BATCHED, // `cols` such products, `pitch` elements apart, as one batched gemv
    } routine;
    int64_t rows, cols, pitch;
    float alpha, beta;
    bool conjugate; // of a
    const void *a, *x;
    void *result;
} blas_call;

void blas_queue(wl_run *run, const blas_call *call);

// result = A x, for a square matrix of floats.
typedef struct {
    int64_t n, entries;
    const int *start, *column; // in CSR
    const float *value;
    // If `slots` is not 0, it is read from this copy in sliced ELL, with 32 rows a slice. A
    // cuSPARSE that is too old for that format reads the CSR.
    int64_t slots;
    const int *slice_start, *slice_column;
    const float *slice_value;
    const float *x;
    float *result;
    // The first call with a matrix must set this, and not be in a graph: cuSPARSE then analyses the
    // matrix, which takes this long. Later calls use that analysis.
    double *analysis_us;
} spmv_call;

void spmv_queue(wl_run *run, const spmv_call *call);
