// What lab/program/runtime/ptx.c makes of inline PTX needs these.
#pragma once
#pragma GCC system_header
#include "emulator_libraries.h"

// A register holds bits, whatever type the C++ has for it.
template <class To, class From> EMULATOR_INLINE To emulator_ptx_as(From from) {
    if constexpr (sizeof(To) != sizeof(From) ||
                  (std::is_integral<To>::value && std::is_integral<From>::value))
        return (To)from;
    else
        return emulator_bits<To>(from);
}
template <class To, class From> EMULATOR_INLINE void emulator_ptx_set(To &to, From from) {
    to = emulator_ptx_as<To>(from);
}
template <class T, int Count> struct alignas(Count * sizeof(T)) emulator_ptx_vector {
    T at[Count];
};

template <class T>
using emulator_ptx_twice =
    std::conditional_t<sizeof(T) == 8,
                       std::conditional_t<std::is_signed<T>::value, __int128, unsigned __int128>,
                       std::conditional_t<std::is_signed<T>::value, long long, unsigned long long>>;

EMULATOR_INLINE unsigned emulator_ptx_lop3(unsigned a, unsigned b, unsigned c, unsigned table) {
    unsigned result = 0;
    for (int row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

// A shared address has 32 bits, and counts from well below all of the block's shared memory.
enum : size_t { emulator_shared_bias = 1 << 30 };
EMULATOR_INLINE size_t __cvta_generic_to_shared(const volatile void *pointer) {
    return (size_t)pointer - (size_t)emulator_dynamic_shared + emulator_shared_bias;
}
EMULATOR_INLINE void *__cvta_shared_to_generic(size_t address) {
    size_t start = (size_t)emulator_dynamic_shared;
    __asm("" : "+r"(start));
    return (void *)(start + (unsigned)address - emulator_shared_bias);
}
EMULATOR_INLINE size_t __cvta_generic_to_global(const volatile void *pointer) {
    return (size_t)pointer;
}
EMULATOR_INLINE void *__cvta_global_to_generic(size_t address) { return (void *)address; }

// Of 4, 8 or 16 bytes, the first `read` come from the source, and the rest are zeros.
EMULATOR_INLINE void emulator_copy_async(void *to, const void *from, size_t bytes, size_t read) {
    int4 value = {};
    if (read == bytes && bytes == 16)
        value = *(const int4 *)from;
    else if (read == bytes && bytes == 8)
        *(int2 *)&value = *(const int2 *)from;
    else if (read == bytes)
        value.x = *(const int *)from;
    for (size_t i = 0; read < bytes && i < read; i++)
        ((char *)&value)[i] = ((const char *)from)[i];
    if (bytes == 16)
        *(int4 *)to = value;
    else if (bytes == 8)
        *(int2 *)to = {value.x, value.y};
    else
        *(int *)to = value.x;
}
