// Loads and stores with cache hints, textures, fences and atomics.
#pragma once

#ifndef EMULATOR_TRACING
#define emulator_trace_recheck(address) ((void)0)
#define emulator_trace_uncached(address) ((void)0)
#endif

#define EMULATOR_LOAD(name)                                                                        \
    template <class T> EMULATOR_INLINE T name(const T *address) { return *address; }
#define EMULATOR_STORE(name)                                                                       \
    template <class T>                                                                             \
    EMULATOR_INLINE void name(T *address, typename emulator_same<T>::type value) {                 \
        *address = value;                                                                          \
    }
// clang-format off
EMULATOR_LOAD(__ldg) EMULATOR_LOAD(__ldca) EMULATOR_LOAD(__ldcs) EMULATOR_LOAD(__ldlu)
EMULATOR_STORE(__stwb) EMULATOR_STORE(__stcs)
    // clang-format on

    // These see what other blocks write, so a loop has to load again each time.
    template <class T>
    EMULATOR_INLINE T __ldcg(const T *address) {
    __asm volatile("" : "+r"(address));
    if (sizeof(T) <= 8)
        emulator_trace_uncached(address);
    return *address;
}
template <class T> EMULATOR_INLINE T __ldcv(const T *address) { return __ldcg(address); }
template <class T> EMULATOR_INLINE void __stcg(T *address, typename emulator_same<T>::type value) {
    if (sizeof(T) <= 8)
        emulator_trace_uncached(address);
    *address = value;
}
template <class T> EMULATOR_INLINE void __stwt(T *address, typename emulator_same<T>::type value) {
    __stcg(address, value);
}

#ifndef EMULATOR_PROGRAM // which has all kinds of texture
typedef unsigned long long cudaTextureObject_t;
template <class T> T tex1Dfetch(cudaTextureObject_t texture, int index);
#ifdef EMULATOR_TRACING
template <> EMULATOR_INLINE float tex1Dfetch(cudaTextureObject_t texture, int index) {
    return emulator_trace_texel(texture, index);
}
#else
template <> EMULATOR_INLINE float tex1Dfetch(cudaTextureObject_t texture, int index) {
    const emulator_texture *t = reinterpret_cast<const emulator_texture *>(texture);
    return (unsigned)index < t->count ? t->texels[index] : 0;
}
#endif
#endif

#ifdef EMULATOR_TRACING
EMULATOR_INLINE void __threadfence_block() { emulator_trace_fence(0); }
EMULATOR_INLINE void __threadfence() { emulator_trace_fence(1); }
template <class T> EMULATOR_INLINE T emulator_result(T old) { return emulator_trace_result(old); }
EMULATOR_INLINE float emulator_result(float old) { return emulator_trace_result_float(old); }
EMULATOR_INLINE double emulator_result(double old) { return emulator_trace_result_double(old); }
#else
EMULATOR_INLINE void __threadfence_block() { __asm volatile("" ::: "memory"); }
EMULATOR_INLINE void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
#endif
EMULATOR_INLINE void __threadfence_system() { __threadfence(); }

// Replaces a value by `change` of it, in one step, and returns the old one.
template <class T, class Change> EMULATOR_INLINE T emulator_atomic(T *address, Change change) {
    T old, fresh;
#ifdef EMULATOR_TRACING // one block runs at a time
    emulator_trace_atomic(address, sizeof(T));
    emulator_copy(&old, address, sizeof(T));
    fresh = change(old);
    emulator_copy(address, &fresh, sizeof(T));
    return emulator_result(old);
#else
    __atomic_load(address, &old, __ATOMIC_RELAXED);
    do
        fresh = change(old);
    while (!__atomic_compare_exchange(address, &old, &fresh, true, __ATOMIC_SEQ_CST,
                                      __ATOMIC_RELAXED));
    if (old == fresh)
        emulator_poll();
    return old;
#endif
}

// Only for the types that a GPU has them for, so that what compiles here compiles there.
#define EMULATOR_ATOMIC(name, T, fresh) EMULATOR_ATOMIC_AFTER(, name, T, fresh)
// Kernels often skip one of these where a plain load shows that it would change nothing.
#define EMULATOR_IDEMPOTENT(name, T, fresh)                                                        \
    EMULATOR_ATOMIC_AFTER(emulator_trace_recheck(address), name, T, fresh)
#define EMULATOR_ATOMIC_AFTER(hook, name, T, fresh)                                                \
    inline T name(T *address, T value) {                                                           \
        hook;                                                                                      \
        return emulator_atomic(address, [=](T old) -> T { return fresh; });                        \
    }                                                                                              \
    inline T name##_block(T *address, T value) { return name(address, value); }                    \
    inline T name##_system(T *address, T value) { return name(address, value); }
// A swap that fails may be a wait for a lock, which another thread of the block can hold.
#define EMULATOR_SWAP(T)                                                                           \
    inline T atomicCAS(T *address, T expected, T value) {                                          \
        emulator_trace_recheck(address);                                                           \
        T seen = emulator_atomic(address, [=](T old) { return old == expected ? value : old; });   \
        if (seen != expected)                                                                      \
            emulator_yield();                                                                      \
        return seen;                                                                               \
    }                                                                                              \
    inline T atomicCAS_block(T *address, T old, T value) {                                         \
        return atomicCAS(address, old, value);                                                     \
    }                                                                                              \
    inline T atomicCAS_system(T *address, T old, T value) { return atomicCAS(address, old, value); }
#define EMULATOR_INTEGER_ATOMICS(T)                                                                \
    EMULATOR_ATOMIC(atomicAdd, T, old + value)                                                     \
    EMULATOR_ATOMIC(atomicExch, T, value)                                                          \
    EMULATOR_IDEMPOTENT(atomicMin, T, min(old, value))                                             \
    EMULATOR_IDEMPOTENT(atomicMax, T, max(old, value))                                             \
    EMULATOR_IDEMPOTENT(atomicAnd, T, (old & value))                                               \
    EMULATOR_IDEMPOTENT(atomicOr, T, old | value)                                                  \
    EMULATOR_ATOMIC(atomicXor, T, old ^ value)                                                     \
    EMULATOR_SWAP(T)
EMULATOR_INTEGER_ATOMICS(int)
EMULATOR_INTEGER_ATOMICS(unsigned)
EMULATOR_INTEGER_ATOMICS(unsigned long long)
EMULATOR_SWAP(unsigned short)
EMULATOR_IDEMPOTENT(atomicMin, long long, min(old, value))
EMULATOR_IDEMPOTENT(atomicMax, long long, max(old, value))
EMULATOR_IDEMPOTENT(atomicAnd, long long, (old & value))
EMULATOR_IDEMPOTENT(atomicOr, long long, old | value)
EMULATOR_ATOMIC(atomicXor, long long, old ^ value)
EMULATOR_ATOMIC(atomicSub, int, old - value)
EMULATOR_ATOMIC(atomicSub, unsigned, old - value)
EMULATOR_ATOMIC(atomicInc, unsigned, old >= value ? 0 : old + 1)
EMULATOR_ATOMIC(atomicDec, unsigned, old == 0 || old > value ? value : old - 1)
EMULATOR_ATOMIC(atomicAdd, float, old + value)
EMULATOR_ATOMIC(atomicAdd, double, old + value)
EMULATOR_ATOMIC(atomicExch, float, value)
