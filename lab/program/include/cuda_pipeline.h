// The primitives of asynchronous copies. A copy is over at once.
#pragma once
#pragma GCC system_header

// The last `zeros` of the bytes are not read.
EMULATOR_INLINE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes,
                                             size_t zeros = 0) {
    emulator_copy_async(to, from, bytes, bytes - zeros);
}
EMULATOR_INLINE void __pipeline_commit() {}
EMULATOR_INLINE void __pipeline_wait_prior(size_t) {}
