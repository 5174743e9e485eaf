// Half precision: __half and __half2.
#pragma once
#pragma GCC system_header

#define _One __half
#define _Two __half2
#define _H_DIGITS EMULATOR_HALF_DIGITS
#define _H_NAME(before, after) before##half##after
#define _H_RAW(after) __half##after
#define _H_TWICE __half2half2
#include "emulator_half.h"

typedef __half half, __nv_half, nv_half;
typedef __half2 half2, __nv_half2, nv_half2;
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(0x0001)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_ZERO_FP16 __ushort_as_half(0x0000)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
