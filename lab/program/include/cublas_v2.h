// The calls of cuBLAS that courses use to check a kernel, for real numbers. They run on the host.
#pragma once
#pragma GCC system_header
#define CUBLAS_API_H_
#define CUBLAS_V2_H_
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"
#include "emulator_blas.h"

#define EMULATOR_BLAS EMULATOR_LIBRARY cublasStatus_t

// ---- The handle ----

#define EMULATOR_BLAS_NAME(name, number, text) status == name ? #name:
#define EMULATOR_BLAS_TEXT(name, number, text) status == name ? text:
inline const char *cublasGetStatusName(cublasStatus_t status) {
    return EMULATOR_BLAS_STATUSES(EMULATOR_BLAS_NAME) "<unknown>";
}
inline const char *cublasGetStatusString(cublasStatus_t status) {
    return EMULATOR_BLAS_STATUSES(EMULATOR_BLAS_TEXT) "<unknown>";
}

EMULATOR_BLAS cublasCreate(cublasHandle_t *h) {
    *h = new cublasContext();
    return CUBLAS_STATUS_SUCCESS;
}
#define EMULATOR_BLAS_SETTING(name, change, ...)                                                   \
    EMULATOR_BLAS name(cublasHandle_t h, ##__VA_ARGS__) {                                          \
        return h ? (change, CUBLAS_STATUS_SUCCESS) : CUBLAS_STATUS_NOT_INITIALIZED;                \
    }
EMULATOR_BLAS_SETTING(cublasDestroy, delete h)
EMULATOR_BLAS_SETTING(cublasSetStream, h->stream = stream, cudaStream_t stream)
EMULATOR_BLAS_SETTING(cublasGetStream, *stream = h->stream, cudaStream_t *stream)
EMULATOR_BLAS_SETTING(cublasSetMathMode, h->math = mode, cublasMath_t mode)
EMULATOR_BLAS_SETTING(cublasGetMathMode, *mode = h->math, cublasMath_t *mode)
EMULATOR_BLAS_SETTING(cublasSetPointerMode, h->pointers = mode, cublasPointerMode_t mode)
EMULATOR_BLAS_SETTING(cublasGetPointerMode, *mode = h->pointers, cublasPointerMode_t *mode)

// ---- Copies ----

EMULATOR_BLAS emulator_blas_copy(size_t rows, size_t columns, size_t bytes, const void *from,
                                 size_t from_leading, void *to, size_t to_leading,
                                 const cudaStream_t *stream) {
    if (from_leading == rows && to_leading == rows)
        from_leading = to_leading = rows *= columns, columns = 1;
    cudaError_t error = stream
                            ? cudaMemcpy2DAsync(to, to_leading * bytes, from, from_leading * bytes,
                                                rows * bytes, columns, cudaMemcpyDefault, *stream)
                            : cudaMemcpy2D(to, to_leading * bytes, from, from_leading * bytes,
                                           rows * bytes, columns, cudaMemcpyDefault);
    return error ? CUBLAS_STATUS_MAPPING_ERROR : CUBLAS_STATUS_SUCCESS;
}
#define EMULATOR_BLAS_COPIES(way, end, queue, ...)                                                 \
    EMULATOR_BLAS cublas##way##Vector##end(int n, int bytes, const void *x, int incx, void *y,     \
                                           int incy, ##__VA_ARGS__) {                              \
        return emulator_blas_copy(1, n, bytes, x, incx, y, incy, queue);                           \
    }                                                                                              \
    EMULATOR_BLAS cublas##way##Matrix##end(int m, int n, int bytes, const void *a, int lda,        \
                                           void *b, int ldb, ##__VA_ARGS__) {                      \
        return emulator_blas_copy(m, n, bytes, a, lda, b, ldb, queue);                             \
    }
EMULATOR_BLAS_COPIES(Set, , nullptr)
EMULATOR_BLAS_COPIES(Get, , nullptr)
EMULATOR_BLAS_COPIES(Set, Async, &stream, cudaStream_t stream)
EMULATOR_BLAS_COPIES(Get, Async, &stream, cudaStream_t stream)

// ---- Vectors ----

// Calls `step` for each pair of elements, of which it changes the second.
template <class X, class Y, class Step>
EMULATOR_BLAS emulator_blas_each(cublasHandle_t h, int n, X *from, int incx, Y *to, int incy,
                                 Step step) {
    auto x = emulator_blas_vector(from, n, incx);
    auto y = emulator_blas_vector(to, n, incy);
    return emulator_blas_call(h, true, {x.read(), y.written()}, [&] {
        for (long i = 0; i < n; i++)
            step(x(i), y(i));
    });
}

// `add` gives the next total from the last one, two elements and their number.
template <class T, class Result, class Add, class Finish>
EMULATOR_BLAS emulator_blas_fold(cublasHandle_t h, int n, const T *first, int incx, const T *second,
                                 int incy, Result *result, Add add, Finish finish) {
    auto x = emulator_blas_vector(first, n, incx), y = emulator_blas_vector(second, n, incy);
    size_t on_device = h && h->pointers == CUBLAS_POINTER_MODE_DEVICE;
    return emulator_blas_call(h, true, {x.read(), y.read(), emulator_writes(result, on_device)},
                              [&] {
                                  double total = 0;
                                  for (long i = 0; i < n; i++)
                                      total = add(total, (double)x(i), (double)y(i), i);
                                  *result = (Result)finish(total);
                              });
}
#define EMULATOR_BLAS_FOLD(y, incy, next, last)                                                    \
    emulator_blas_fold(                                                                            \
        h, n, x, incx, y, incy, result,                                                            \
        [=](double total, double a, double b, long i) -> double { return next; },                  \
        [](double total) { return last; })
// Elements count from 1, and the total is the number of the best so far.
#define EMULATOR_BLAS_BEST(beats)                                                                  \
    EMULATOR_BLAS_FOLD(                                                                            \
        x, incx, !i || fabs(a) beats fabs(x[((long)total - 1) * incx]) ? i + 1 : total, total)

// ---- Matrices ----

template <class T>
EMULATOR_BLAS emulator_blas_product_of(cublasHandle_t h, bool valid, const T *alpha,
                                       emulator_blas_view<const T> a, emulator_blas_view<const T> b,
                                       const T *beta, emulator_blas_view<T> c) {
    return emulator_blas_call(h, valid && a.valid && c.valid, {a.read(), b.read(), c.written()},
                              [&] { emulator_blas_multiply(*alpha, a, b, *beta, c); });
}

template <class T>
EMULATOR_BLAS emulator_blas_add(cublasHandle_t h, const T *alpha, emulator_blas_view<const T> a,
                                const T *beta, emulator_blas_view<const T> b,
                                emulator_blas_view<T> c) {
    // A matrix whose factor is 0 need not exist.
    a.rows *= a.start != nullptr, b.rows *= b.start != nullptr;
    return emulator_blas_call(
        h, a.valid && b.valid && c.valid, {a.read(), b.read(), c.written()}, [&] {
            for (long j = 0; j < c.columns; j++)
                for (long i = 0; i < c.rows; i++)
                    c(i, j) = (*alpha ? *alpha * a(i, j) : 0) + (*beta ? *beta * b(i, j) : 0);
        });
}

#define EMULATOR_BLAS_SIZES                                                                        \
    cublasHandle_t h, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define EMULATOR_BLAS_PRODUCT(a_stride, b_stride, c_stride, batch)                                 \
    emulator_blas_product {                                                                        \
        transa, transb, m, n, k, alpha, a, lda, a_stride, b, ldb, b_stride, beta, c, ldc,          \
            c_stride, batch                                                                        \
    }
#define EMULATOR_BLAS_GEMM(S, T, Sum)                                                              \
    EMULATOR_BLAS cublas##S##gemmStridedBatched(EMULATOR_BLAS_SIZES, const T *alpha, const T *a,   \
                                                int lda, long long a_stride, const T *b, int ldb,  \
                                                long long b_stride, const T *beta, T *c, int ldc,  \
                                                long long c_stride, int batch) {                   \
        return emulator_blas_gemm<Sum, T, T, T>(                                                   \
            h, EMULATOR_BLAS_PRODUCT(a_stride, b_stride, c_stride, batch));                        \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##gemm(EMULATOR_BLAS_SIZES, const T *alpha, const T *a, int lda,        \
                                  const T *b, int ldb, const T *beta, T *c, int ldc) {             \
        return emulator_blas_gemm<Sum, T, T, T>(h, EMULATOR_BLAS_PRODUCT(0, 0, 0, 1));             \
    }

#define EMULATOR_BLAS_REAL(S, s, T)                                                                \
    EMULATOR_BLAS_GEMM(S, T, T)                                                                    \
    EMULATOR_BLAS cublas##S##axpy(cublasHandle_t h, int n, const T *alpha, const T *x, int incx,   \
                                  T *y, int incy) {                                                \
        return emulator_blas_each(h, n, x, incx, y, incy,                                          \
                                  [=](T a, T &b) { b = fma(*alpha, a, b); });                      \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##scal(cublasHandle_t h, int n, const T *alpha, T *x, int incx) {       \
        return emulator_blas_each(h, n, x, incx, x, incx, [=](T a, T &b) { b = *alpha * a; });     \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##copy(cublasHandle_t h, int n, const T *x, int incx, T *y, int incy) { \
        return emulator_blas_each(h, n, x, incx, y, incy, [](T a, T &b) { b = a; });               \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##dot(cublasHandle_t h, int n, const T *x, int incx, const T *y,        \
                                 int incy, T *result) {                                            \
        return EMULATOR_BLAS_FOLD(y, incy, total + a * b, total);                                  \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##nrm2(cublasHandle_t h, int n, const T *x, int incx, T *result) {      \
        return EMULATOR_BLAS_FOLD(x, incx, total + a * a, sqrt(total));                            \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##asum(cublasHandle_t h, int n, const T *x, int incx, T *result) {      \
        return EMULATOR_BLAS_FOLD(x, incx, total + fabs(a), total);                                \
    }                                                                                              \
    EMULATOR_BLAS cublasI##s##amax(cublasHandle_t h, int n, const T *x, int incx, int *result) {   \
        return EMULATOR_BLAS_BEST(>);                                                              \
    }                                                                                              \
    EMULATOR_BLAS cublasI##s##amin(cublasHandle_t h, int n, const T *x, int incx, int *result) {   \
        return EMULATOR_BLAS_BEST(<);                                                              \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##gemv(cublasHandle_t h, cublasOperation_t trans, int m, int n,         \
                                  const T *alpha, const T *a, int lda, const T *x, int incx,       \
                                  const T *beta, T *y, int incy) {                                 \
        int rows = trans ? n : m, columns = trans ? m : n;                                         \
        return emulator_blas_product_of(                                                           \
            h, incx && incy, alpha, emulator_blas_matrix(a, trans, rows, columns, lda),            \
            emulator_blas_vector(x, columns, incx), beta, emulator_blas_vector(y, rows, incy));    \
    }                                                                                              \
    EMULATOR_BLAS cublas##S##geam(                                                                 \
        cublasHandle_t h, cublasOperation_t transa, cublasOperation_t transb, int m, int n,        \
        const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {  \
        return emulator_blas_add(h, alpha, emulator_blas_matrix(a, transa, m, n, lda), beta,       \
                                 emulator_blas_matrix(b, transb, m, n, ldb),                       \
                                 emulator_blas_matrix(c, CUBLAS_OP_N, m, n, ldc));                 \
    }
EMULATOR_BLAS_REAL(S, s, float)
EMULATOR_BLAS_REAL(D, d, double)
EMULATOR_BLAS_GEMM(H, __half, float)

// `Compute` is a cublasComputeType_t or, in older code, a cudaDataType.
template <class Compute>
EMULATOR_BLAS cublasGemmStridedBatchedEx(EMULATOR_BLAS_SIZES, const void *alpha, const void *a,
                                         cudaDataType a_type, int lda, long long a_stride,
                                         const void *b, cudaDataType b_type, int ldb,
                                         long long b_stride, const void *beta, void *c,
                                         cudaDataType c_type, int ldc, long long c_stride,
                                         int batch, Compute compute, cublasGemmAlgo_t) {
    auto p = EMULATOR_BLAS_PRODUCT(a_stride, b_stride, c_stride, batch);
    auto are = [=](cudaDataType in, cudaDataType out) {
        return a_type == in && b_type == in && c_type == out;
    };
    int how = compute;
    if (how == CUDA_R_16F || how == CUBLAS_COMPUTE_16F || how == CUBLAS_COMPUTE_16F_PEDANTIC)
        return are(CUDA_R_16F, CUDA_R_16F) ? emulator_blas_gemm<float, half, half, half>(h, p)
                                           : CUBLAS_STATUS_NOT_SUPPORTED;
    typedef __nv_bfloat16 bf16;
    return are(CUDA_R_64F, CUDA_R_64F)    ? emulator_blas_gemm<double, double, double, double>(h, p)
           : are(CUDA_R_32F, CUDA_R_32F)  ? emulator_blas_gemm<float, float, float, float>(h, p)
           : are(CUDA_R_16F, CUDA_R_32F)  ? emulator_blas_gemm<float, float, half, float>(h, p)
           : are(CUDA_R_16F, CUDA_R_16F)  ? emulator_blas_gemm<float, float, half, half>(h, p)
           : are(CUDA_R_16BF, CUDA_R_32F) ? emulator_blas_gemm<float, float, bf16, float>(h, p)
           : are(CUDA_R_16BF, CUDA_R_16BF) ? emulator_blas_gemm<float, float, bf16, bf16>(h, p)
                                           : CUBLAS_STATUS_NOT_SUPPORTED;
}
template <class Compute>
EMULATOR_BLAS cublasGemmEx(EMULATOR_BLAS_SIZES, const void *alpha, const void *a,
                           cudaDataType a_type, int lda, const void *b, cudaDataType b_type,
                           int ldb, const void *beta, void *c, cudaDataType c_type, int ldc,
                           Compute compute, cublasGemmAlgo_t algorithm) {
    return cublasGemmStridedBatchedEx(h, transa, transb, m, n, k, alpha, a, a_type, lda, 0, b,
                                      b_type, ldb, 0, beta, c, c_type, ldc, 0, 1, compute,
                                      algorithm);
}
