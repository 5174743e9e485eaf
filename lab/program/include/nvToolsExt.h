// NVTX marks ranges for a profiler. There is none here, so its calls do nothing.
#pragma once
#include <stdint.h>

enum { NVTX_VERSION = 3, NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };
typedef uint64_t nvtxRangeId_t;
typedef struct {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t messageType;
    union {
        const char *ascii;
    } message;
} nvtxEventAttributes_t;
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

#define EMULATOR_NVTX(name, ...)                                                                   \
    static inline int nvtx##name(__VA_ARGS__) { return 0; }
// clang-format off
EMULATOR_NVTX(RangePush, const char *name) EMULATOR_NVTX(RangePushA, const char *name)
EMULATOR_NVTX(RangeStart, const char *name) EMULATOR_NVTX(RangeStartA, const char *name)
EMULATOR_NVTX(Mark, const char *name) EMULATOR_NVTX(MarkA, const char *name)
EMULATOR_NVTX(RangePushEx, const nvtxEventAttributes_t *range)
EMULATOR_NVTX(RangeStartEx, const nvtxEventAttributes_t *range)
EMULATOR_NVTX(MarkEx, const nvtxEventAttributes_t *mark)
EMULATOR_NVTX(RangePop, void) EMULATOR_NVTX(RangeEnd, nvtxRangeId_t range)
EMULATOR_NVTX(NameOsThreadA, uint32_t thread, const char *name)
    // clang-format on
