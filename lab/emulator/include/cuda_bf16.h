// Floats cut to 16 bits: __nv_bfloat16 and __nv_bfloat162.
#pragma once
#pragma GCC system_header
#include "cuda_fp16.h"

#define _One __nv_bfloat16
#define _Two __nv_bfloat162
#define _H_DIGITS EMULATOR_BFLOAT16_DIGITS
#define _H_NAME(before, after) before##bfloat16##after
#define _H_RAW(after) __nv_bfloat16##after
#define _H_TWICE __bfloat162bfloat162
#include "emulator_half.h"

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(0x0001)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0x0000)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
