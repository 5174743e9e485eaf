// The cuBLAS routines that the vendor's rungs call. All are queued on stream 0, have a fixed
// workspace, and take and leave their arrays on the device.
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
