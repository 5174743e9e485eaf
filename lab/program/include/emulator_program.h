// Comes before each .cu file of a program, as cuda_runtime.h does under nvcc. The file is
// preprocessed, translated by lab/program/runtime/translate.c, and then compiled.
#pragma once
#pragma GCC system_header
#define EMULATOR_PROGRAM
#include "emulator_cuda.h"

#include "cuda_runtime.h"
#include "emulator_launch.h"
#include "emulator_ptx.h"
#include "emulator_textures.h"
#include <ctype.h>

#define __CUDACC__ 1
#define __NVCC__ 1
#ifdef EMULATOR_ARCHITECTURE
#define __CUDA_ARCH__ EMULATOR_ARCHITECTURE
#endif
#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0

// These stay in the text, for the translation.
#undef __global__
#undef __device__
#undef __host__
#undef __shared__
#undef __constant__
#undef __managed__
#undef __launch_bounds__
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __constant__ __constant__
#define __managed__ __managed__
enum { emulator_gap = EMULATOR_GAP };

extern "C" {
__attribute__((weak, externally_visible)) EMULATOR_DYNAMIC_SHARED;
}
#ifdef EMULATOR_TRACING
extern __thread char emulator_anchor __attribute__((externally_visible));
#endif

EMULATOR_INLINE void emulator_configure(dim3 grid, dim3 block, size_t shared_bytes = 0) {
    emulator_configure(grid, block, shared_bytes, 0);
}

// Lets the other lanes of the warp catch up.
template <class T> EMULATOR_INLINE T emulator_in_step(T value) {
    __activemask();
    return value;
}

template <class T> constexpr bool emulator_is_pointer = false;
template <class T> constexpr bool emulator_is_pointer<T *> = !std::is_function<T>::value;

// A reference travels as a pointer.
template <class T> struct emulator_passed {
    typedef T type;
    static EMULATOR_INLINE T &at(const void *place) { return *(T *)place; }
    static EMULATOR_INLINE const void *place(const void *const &address) { return address; }
};
template <class T> struct emulator_passed<T &> {
    typedef T *type;
    static EMULATOR_INLINE T &at(const void *place) { return **(T **)place; }
    static EMULATOR_INLINE const void *place(const void *const &address) { return &address; }
};

// Numbers and pointers stay in registers from thread to thread.
template <class T> using emulator_held = std::conditional_t<std::is_scalar<T>::value, T, T &>;

// The translation moves a kernel's code into the function `warplab_run` of a local class, `Body`.
template <class Body, class Signature = decltype(&Body::warplab_run)> struct emulator_stub;
template <class Body, class... Parameter> struct emulator_stub<Body, void (*)(Parameter...)> {
    typedef emulator_signature<void (*)(typename emulator_passed<Parameter>::type...)> signature;

#ifdef EMULATOR_TRACING
    __attribute__((no_sanitize_thread)) static void run(emulator_held<Parameter>... values) {
        Body::warplab_run(values...);
    }
#else
    static EMULATOR_KERNEL void run(emulator_held<Parameter>... values) {
        EMULATOR_EACH_THREAD(Body::warplab_run(values...));
    }
#endif
    template <int... index>
    __attribute__((no_sanitize_thread)) static EMULATOR_INLINE void
    unpack(const void *const *arguments, emulator_indices<index...> *) {
        run(emulator_passed<Parameter>::at(arguments[index])...);
    }
    __attribute__((no_sanitize_thread)) static void call(const void *const *arguments) {
        unpack(arguments, (typename signature::indices *)0);
    }

    static constexpr bool pointers[] = {
        emulator_is_pointer<typename emulator_passed<Parameter>::type>..., false};
    __attribute__((used)) static constexpr emulator_program_kernel emulator_kernel_of = {
        {call, signature::sizes, signature::alignments, EMULATOR_LOOPS},
        pointers,
        Body::emulator_file(),
        Body::emulator_most_threads()};

    // It reads no argument, since the runtime also calls a kernel with none, to learn which it is.
    template <class... Given> static EMULATOR_INLINE void launch(Given &...given) {
        const void *addresses[] = {(const void *)__builtin_addressof(given)..., 0};
        [[maybe_unused]] int i = 0;
        const void *arguments[] = {emulator_passed<Parameter>::place(addresses[i++])..., 0};
        emulator_launch(&emulator_kernel_of, arguments);
    }
};
constexpr int emulator_first(int threads = 0, int = 0, int = 0) { return threads; }
