// CUDA C++ for the host's compiler. For a kernel file it includes no standard header. With
// EMULATOR_PROGRAM defined it is for a whole program, and works beside the real ones.
#pragma once
#pragma GCC system_header // an error in one of its macros belongs to the line that uses it
#include "emulator_abi.h"

#define EMULATOR_INLINE inline __attribute__((always_inline))
#include "emulator_library.h"

#define WARPLAB_EMULATED 1
// Libraries such as Thrust would take these for NVIDIA's compiler, and use what only that has.
#ifndef EMULATOR_PROGRAM
#define __CUDACC__ 1
#define __CUDA_ARCH__ 750
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 0
#define CUDART_VERSION 12000
#endif

#define EMULATOR_TEXT_OF(x) #x
#define EMULATOR_TEXT(x) EMULATOR_TEXT_OF(x)

// A block's threads share one thread of the host, so shared memory is thread-local. The alignment
// leaves a gap after each variable, where an index that is out of bounds lands. The tracer wants
// one copy of a helper for each call, so that it can tell the calls apart.
#ifdef EMULATOR_TRACING
#define EMULATOR_GAP 65536
#define __global__ __attribute__((flatten, noipa))
__asm(".set __sanitizer_cov_trace_pc, emulator_trace_branch");
__asm(
    ".irp bytes, 1, 2, 4, 8\n.set __sanitizer_cov_trace_cmp\\bytes, emulator_trace_compare\\bytes\n"
    ".set __sanitizer_cov_trace_const_cmp\\bytes, emulator_trace_compare\\bytes\n.endr\n"
    ".irp kind, cmpf, cmpd, switch\n.set __sanitizer_cov_trace_\\kind, "
    "emulator_trace_nothing\n.endr");
// Where this lies tells the tracer where the other thread-local variables do.
__attribute__((visibility("default"), aligned(EMULATOR_GAP))) __thread char emulator_anchor;
#else
#define EMULATOR_GAP 4096
#define __global__
#endif
__asm(".set __ubsan_handle_out_of_bounds_abort, emulator_bad_index");
__asm(".set __ubsan_handle_missing_return, emulator_no_return");
#define __shared__ thread_local __attribute__((used, aligned(EMULATOR_GAP)))
#define __constant__                                                                               \
    __attribute__((used, section(".emulator_constant." EMULATOR_TEXT(__COUNTER__))))
#define __device__
#define __host__
#define __managed__
#define __grid_constant__
#define __noinline__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __maxnreg__(count)
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __builtin_assume(truth) ((void)0)

// The emulator rewrites every `extern __shared__` array into a view of this one.
extern "C" __thread char emulator_dynamic_shared[];
#define EMULATOR_DYNAMIC_SHARED                                                                    \
    __thread char emulator_dynamic_shared[2 * EMULATOR_SHARED_BYTES]                               \
        __attribute__((used, aligned(EMULATOR_GAP)))
#define EMULATOR_DYNAMIC_NAME __asm("emulator_dynamic_shared")
struct emulator_dynamic_view {
    template <class Array> EMULATOR_INLINE operator Array &() const {
        char *start = emulator_dynamic_shared;
        __asm("" : "+r"(start));
        return *reinterpret_cast<Array *>(start);
    }
};

#include "emulator_vectors.h"

#include "emulator_threads.h"

// On a GPU this is no constant expression. The optimiser still finds its value.
static int emulator_warp_size = 32;
static constexpr const int &warpSize = emulator_warp_size;

#define __trap() emulator_trap("__trap() was called", __FILE__, __LINE__)
#define __brkpt() emulator_trap("__brkpt() was called", __FILE__, __LINE__)

// The C library's, under names that the compiler and the tracer know nothing about.
extern "C" void *emulator_copy(void *to, const void *from, size_t bytes) __asm("memmove");
extern "C" void *emulator_fill(void *to, int byte, size_t bytes) __asm("memset");

#ifdef EMULATOR_TRACING
EMULATOR_INLINE void *emulator_memcpy(void *to, const void *from, size_t bytes) {
    emulator_trace_range(from, bytes, 0);
    emulator_trace_range(to, bytes, 1);
    return emulator_copy(to, from, bytes);
}
EMULATOR_INLINE void *emulator_memset(void *to, int byte, size_t bytes) {
    emulator_trace_range(to, bytes, 1);
    return emulator_fill(to, byte, bytes);
}
#endif

template <class T> struct emulator_same { typedef T type; };
template <class To, class From> EMULATOR_INLINE To emulator_bits(From from) {
    union {
        unsigned long long all;
        From from;
        To to;
    } bits = {0};
    bits.from = from;
    return bits.to;
}

#include "emulator_casts.h"
#include "emulator_math.h"

#include "emulator_intrinsics.h"
#include "emulator_memory.h"
#include "emulator_warp.h"
#ifdef EMULATOR_PROGRAM
#include "emulator_packed.h"
#endif

inline long long clock64() {
    extern int emulator_clock(int clock, long *time) __asm("clock_gettime");
    long time[2];
    emulator_clock(1, time);
    return time[0] * 1000000000LL + time[1];
}

template <class T> constexpr auto emulator_alignment(T *const *) -> decltype(sizeof(T)) {
    return alignof(T);
}
constexpr unsigned long emulator_alignment(void *const *) { return 0; }
constexpr unsigned long emulator_alignment(const void *const *) { return 0; }
constexpr unsigned long emulator_alignment(const void *) { return 0; }

// Numbers and pointers stay in registers from thread to thread.
template <class T, bool = __is_class(T) || __is_union(T)> struct emulator_holder {
    typedef T type;
};
template <class T> struct emulator_holder<T, true> { typedef const T &type; };

template <int... index> struct emulator_indices;

template <class Kernel> struct emulator_signature;
template <class... Parameter> struct emulator_signature<void (*)(Parameter...)> {
    static constexpr unsigned long sizes[] = {sizeof(Parameter)..., 0};
    static constexpr unsigned long alignments[] = {emulator_alignment((Parameter *)0)..., 0};
    typedef emulator_indices<__integer_pack((int)sizeof...(Parameter))...> indices;
};

// Calls a kernel with the values that a list of pointers leads to.
template <auto kernel, class Kernel, class Indices> struct emulator_caller;
template <auto kernel, class... Parameter, int... index>
struct emulator_caller<kernel, void (*)(Parameter...), emulator_indices<index...>> {
    __attribute__((no_sanitize_thread)) static void
    run(typename emulator_holder<Parameter>::type... values) {
        EMULATOR_EACH_THREAD(kernel(values...));
    }
    __attribute__((no_sanitize_thread)) static void call(const void *const *arguments) {
        run(*static_cast<const Parameter *>(arguments[index])...);
    }
};
template <auto kernel> constexpr emulator_kernel emulator_entry() {
    typedef emulator_signature<decltype(kernel)> signature;
    return {emulator_caller<kernel, decltype(kernel), typename signature::indices>::call,
            signature::sizes, signature::alignments, EMULATOR_LOOPS};
}

// PTX must not reach the host's assembler.
#ifndef EMULATOR_PROGRAM
#pragma GCC poison asm __asm__
#endif
