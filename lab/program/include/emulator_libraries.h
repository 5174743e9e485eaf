// What the runtime does for the stand-ins of NVIDIA's libraries. It is both C and C++.
#pragma once
#include "cuda_runtime_api.h"

// Device memory that a library's call uses. One of no bytes is left alone.
typedef struct emulator_operand {
    const void *start;
    size_t bytes;
    int written;
} emulator_operand;

#ifdef __cplusplus
extern "C" {
#endif
// Checks the operands, and then has the host do `work` in place of the library's kernels.
cudaError_t emulator_library_call(const char *library, cudaStream_t stream,
                                  const emulator_operand *operands, size_t count,
                                  void (*work)(void *data), void *data);
// Moves the five words of a XORWOW generator on by `steps`, and by 2^67 for each of `sequences`.
void emulator_xorwow_skip(unsigned *words, unsigned long long sequences, unsigned long long steps);
unsigned emulator_sm_count(void);
#ifdef __cplusplus
}

#include <initializer_list>
// Inlined, so that the runtime sees the program's own line as its caller.
#define EMULATOR_LIBRARY inline __attribute__((always_inline))

template <class T> emulator_operand emulator_reads(const T *start, size_t count) {
    return {start, count * sizeof(T), 0};
}
template <class T> emulator_operand emulator_writes(const T *start, size_t count) {
    return {start, count * sizeof(T), 1};
}
template <class Work>
EMULATOR_LIBRARY cudaError_t emulator_on_host(const char *library, cudaStream_t stream,
                                              std::initializer_list<emulator_operand> operands,
                                              Work work) {
    return emulator_library_call(
        library, stream, operands.begin(), operands.size(), [](void *w) { (*(Work *)w)(); }, &work);
}
#endif
