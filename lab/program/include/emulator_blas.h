// cuBLAS's types and handle, and its arithmetic as plain loops on the host.
#pragma once
#pragma GCC system_header
#include "emulator_libraries.h"
#include <math.h>
#include <stdlib.h>

// clang-format off
#define EMULATOR_BLAS_STATUSES(X)                                                                  \
    X(CUBLAS_STATUS_SUCCESS, 0, "success")                                                         \
    X(CUBLAS_STATUS_NOT_INITIALIZED, 1, "the library was not initialized")                         \
    X(CUBLAS_STATUS_ALLOC_FAILED, 3, "the resource allocation failed")                             \
    X(CUBLAS_STATUS_INVALID_VALUE, 7, "an unsupported value or parameter was passed to the function") \
    X(CUBLAS_STATUS_ARCH_MISMATCH, 8, "the function requires an architectural feature absent from the device") \
    X(CUBLAS_STATUS_MAPPING_ERROR, 11, "an access to GPU memory space failed")                     \
    X(CUBLAS_STATUS_EXECUTION_FAILED, 13, "the function failed to launch on the GPU")              \
    X(CUBLAS_STATUS_INTERNAL_ERROR, 14, "an internal operation failed")                            \
    X(CUBLAS_STATUS_NOT_SUPPORTED, 15, "the requested functionality is not supported")             \
    X(CUBLAS_STATUS_LICENSE_ERROR, 16, "the license check failed")
enum cublasStatus_t { EMULATOR_BLAS_STATUSES(EMULATOR_ENUMERATOR) };
enum cublasOperation_t { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C };
enum cublasPointerMode_t { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE };
enum cublasMath_t { CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH,
                    CUBLAS_TF32_TENSOR_OP_MATH };
enum cublasGemmAlgo_t { CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1,
                        CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99 };
enum cublasComputeType_t {
    CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC, CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC,
    CUBLAS_COMPUTE_32F_FAST_16F = 74, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32
};
typedef enum cudaDataType_t { CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_16BF = 14 } cudaDataType,
    cublasDataType_t;
// clang-format on

typedef struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointers;
    cublasMath_t math;
} * cublasHandle_t;

// Element (i, j) is at start[i * down + j * across]. A vector has one column.
template <class T> struct emulator_blas_view {
    T *start;
    long rows, columns, down, across;
    bool valid;

    T &operator()(long i, long j = 0) const { return start[i * down + j * across]; }
    emulator_operand operand(bool written) const {
        long count =
            rows < 1 || columns < 1 ? 0 : (rows - 1) * labs(down) + (columns - 1) * across + 1;
        return {down < 0 ? &(*this)(rows - 1) : start, count * sizeof(T), written};
    }
    emulator_operand read() const { return operand(false); }
    emulator_operand written() const { return operand(true); }
};

template <class T> emulator_blas_view<T> emulator_blas_vector(T *x, int count, long step) {
    return {step < 0 ? x + (1 - count) * step : x, count, 1, step, 0, true};
}
// `rows` and `columns` are those after the operation.
template <class T>
emulator_blas_view<T> emulator_blas_matrix(T *a, cublasOperation_t operation, int rows, int columns,
                                           int leading) {
    bool plain = operation == CUBLAS_OP_N;
    bool valid = rows >= 0 && columns >= 0 && leading >= 1 && leading >= (plain ? rows : columns);
    return {a, rows, columns, plain ? 1 : leading, plain ? leading : 1, valid};
}

template <class Work>
EMULATOR_LIBRARY cublasStatus_t emulator_blas_call(cublasHandle_t h, bool valid,
                                                   std::initializer_list<emulator_operand> operands,
                                                   Work work) {
    return !h                                                      ? CUBLAS_STATUS_NOT_INITIALIZED
           : !valid                                                ? CUBLAS_STATUS_INVALID_VALUE
           : emulator_on_host("cuBLAS", h->stream, operands, work) ? CUBLAS_STATUS_EXECUTION_FAILED
                                                                   : CUBLAS_STATUS_SUCCESS;
}

// c = alpha a b + beta c, with sums of the type Sum. A thread copies a strip of a's rows, and keeps
// the sums of a small tile in registers.
template <class Sum, class In, class Out>
void emulator_blas_multiply(Sum alpha, emulator_blas_view<const In> a,
                            emulator_blas_view<const In> b, Sum beta, emulator_blas_view<Out> c) {
    enum { ROWS = 8, COLUMNS = 4, THREADS_FROM = 1 << 20 };
    long depth = a.columns, width = (c.columns + COLUMNS - 1) / COLUMNS * COLUMNS;
    Sum *right = new Sum[width * depth]();
    for (long j = 0; j < c.columns; j++)
        for (long p = 0; p < depth; p++)
            right[(j / COLUMNS * depth + p) * COLUMNS + j % COLUMNS] = (Sum)b(p, j);
#pragma omp parallel for if (c.rows * width * depth > THREADS_FROM)
    for (long top = 0; top < c.rows; top += ROWS) {
        long height = c.rows - top < ROWS ? c.rows - top : ROWS;
        Sum *strip = new Sum[ROWS * depth]();
        for (long p = 0; p < depth; p++)
            for (long i = 0; i < height; i++)
                strip[p * ROWS + i] = (Sum)a(top + i, p);
        for (long left = 0; left < width; left += COLUMNS) {
            Sum sums[COLUMNS][ROWS] = {};
            for (long p = 0; p < depth; p++)
#pragma GCC unroll 4
                for (int j = 0; j < COLUMNS; j++)
#pragma GCC unroll 8
                    for (int i = 0; i < ROWS; i++)
                        sums[j][i] += strip[p * ROWS + i] * right[left * depth + p * COLUMNS + j];
            for (long j = 0; j < COLUMNS && left + j < c.columns; j++)
                for (long i = 0; i < height; i++) {
                    Out &out = c(top + i, left + j);
                    out = (Out)(alpha * sums[j][i] + (beta == 0 ? 0 : beta * (Sum)out));
                }
        }
        delete[] strip;
    }
    delete[] right;
}

// The arguments of a product, but for the types. The strides lead from one of a batch to the next.
struct emulator_blas_product {
    cublasOperation_t a_operation, b_operation;
    int m, n, k;
    const void *alpha, *a;
    int lda;
    long long a_stride;
    const void *b;
    int ldb;
    long long b_stride;
    const void *beta;
    void *c;
    int ldc;
    long long c_stride;
    int batch;
};

template <class Sum, class Scalar, class In, class Out>
EMULATOR_LIBRARY cublasStatus_t emulator_blas_gemm(cublasHandle_t h, emulator_blas_product p) {
    auto a = emulator_blas_matrix((const In *)p.a, p.a_operation, p.m, p.k, p.lda);
    auto b = emulator_blas_matrix((const In *)p.b, p.b_operation, p.k, p.n, p.ldb);
    auto c = emulator_blas_matrix((Out *)p.c, CUBLAS_OP_N, p.m, p.n, p.ldc);
    auto whole = [&](emulator_operand first, long long stride_bytes) {
        first.bytes = first.bytes && p.batch ? first.bytes + (p.batch - 1) * stride_bytes : 0;
        return first;
    };
    return emulator_blas_call(
        h, a.valid && b.valid && c.valid && p.batch >= 0,
        {whole(a.read(), p.a_stride * sizeof(In)), whole(b.read(), p.b_stride * sizeof(In)),
         whole(c.written(), p.c_stride * sizeof(Out))},
        [&] {
            for (int i = 0; i < p.batch; i++) {
                emulator_blas_multiply((Sum) * (const Scalar *)p.alpha, a, b,
                                       (Sum) * (const Scalar *)p.beta, c);
                a.start += p.a_stride, b.start += p.b_stride, c.start += p.c_stride;
            }
        });
}
