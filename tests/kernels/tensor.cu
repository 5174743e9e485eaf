// Calls of mma.h, right and wrong. Each is launched as one block of two
// warps, on 4096 bytes of zeros. A comment that starts with "finds" gives
// the one finding of its kernel, on its line.
#include <mma.h>
using namespace nvcuda::wmma;

#define T threadIdx.x
#define H (half *)x
#define ROWS mem_row_major
typedef fragment<matrix_a, 16, 16, 16, half, row_major> Left;
typedef fragment<matrix_b, 16, 16, 16, half, col_major> Right;
typedef fragment<accumulator, 16, 16, 16, float> Sums;
const int LD = 16;

__global__ void multiplies_with_no_syncwarp(float *x) {
    __shared__ half tiles[2][16][16];
    half *tile = tiles[T / 32][0];
    float *out = x + T / 32 * 256;
    for (int i = T % 32; i < 256; i += 32)
        tile[i] = half(i / 16) * half(0.5f) + half(i % 16);
    Left a;
    Right b;
    Sums c;
    fill_fragment(c, 1);
    load_matrix_sync(a, tile, 16); // rows of 32 bytes
    load_matrix_sync(b, tile, 16);
    mma_sync(c, a, b, c);
    store_matrix_sync(out, c, 16, ROWS); // whole sectors
    float sum = 1;
    for (int k = 0; k < 16; k++)
        sum += (k + 0.5f * (T % 16)) * (k + 1.5f);
    assert(out[T % 16 * 16 + 3] == sum);
}

__global__ void odd_stride(float *x) {
    Left a;
    load_matrix_sync(a, H, 20); // finds misaligned: 20, which must be a
}

__global__ void odd_pointer(float *x) {
    Left a;
    load_matrix_sync(a, H + 2, LD); // finds misaligned: 4 bytes past
}

__global__ void pointer_by_thread(float *x) {
    Left a;
    load_matrix_sync(a, H + T, LD); // finds divergent: another pointer
}

__global__ void half_a_warp(float *x) {
    Left a;
    if (T < 16)
        load_matrix_sync(a, H, LD); // finds divergent: lane 16 of its warp
}

__global__ void in_both_branches(float *x) {
    Left a, b;
    if (T % 2 == 0)
        load_matrix_sync(a, H, LD); // finds divergent: at another call
    else
        load_matrix_sync(b, H, LD);
}

__global__ void past_the_end(float *x) {
    Left a;
    load_matrix_sync(a, H + 1800, LD); // finds out-of-bounds: reads
}

__global__ void no_barrier(float *x) {
    __shared__ half tile[256];
    for (int i = T; i < 256; i += 64)
        tile[i] = i;
    Left a;
    load_matrix_sync(a, tile, LD); // finds race: of tile
}

__global__ void warps_share_a_tile(float *x) {
    Sums c;
    fill_fragment(c, T / 32 + 1);
    store_matrix_sync(x, c, LD, ROWS); // finds race: writes
}
