// Checks copies and fills as a card's driver does, and makes tasks of them.
#pragma once
#include "lab/program/runtime/streams.h"

// Its rows follow each other with no gap.
struct cudaArray {
    cudaPitchedPtr texels;
    size_t texel_bytes, depth;
    cudaChannelFormatDesc format;
};

cudaError_t copy_check(const task *t, cudaMemcpyKind kind); // also of a fill
task copy_of_bytes(void *to, const void *from, size_t bytes);
task copy_of_box(const cudaMemcpy3DParms *copy);
