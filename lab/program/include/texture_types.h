// The types of textures, surfaces and their arrays. It is both C and C++.
#pragma once
#include "driver_types.h"

// clang-format off
EMULATOR_ENUM(cudaChannelFormatKind, cudaChannelFormatKindSigned, cudaChannelFormatKindUnsigned,
              cudaChannelFormatKindFloat, cudaChannelFormatKindNone);
EMULATOR_ENUM(cudaResourceType, cudaResourceTypeArray, cudaResourceTypeLinear = 2,
              cudaResourceTypePitch2D);
EMULATOR_ENUM(cudaTextureAddressMode, cudaAddressModeWrap, cudaAddressModeClamp,
              cudaAddressModeMirror, cudaAddressModeBorder);
EMULATOR_ENUM(cudaTextureFilterMode, cudaFilterModePoint, cudaFilterModeLinear);
EMULATOR_ENUM(cudaTextureReadMode, cudaReadModeElementType, cudaReadModeNormalizedFloat);
EMULATOR_ENUM(cudaSurfaceBoundaryMode, cudaBoundaryModeZero, cudaBoundaryModeClamp,
              cudaBoundaryModeTrap);
enum { cudaArrayDefault, cudaArrayLayered, cudaArraySurfaceLoadStore, cudaArrayCubemap = 4 };
// clang-format on

typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

typedef struct cudaChannelFormatDesc {
    int x, y, z, w; // bits
    cudaChannelFormatKind f;
} cudaChannelFormatDesc;

typedef struct cudaResourceDesc {
    cudaResourceType resType;
    union {
        struct {
            cudaArray_t array;
        } array;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t sizeInBytes;
        } linear;
        struct {
            void *devPtr;
            cudaChannelFormatDesc desc;
            size_t width, height, pitchInBytes;
        } pitch2D;
    } res;
} cudaResourceDesc;

typedef struct cudaTextureDesc {
    cudaTextureAddressMode addressMode[3];
    cudaTextureFilterMode filterMode;
    cudaTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
} cudaTextureDesc;

#ifdef __cplusplus
extern "C" {
#endif
// Writes `channels` numbers of `bytes` each. The first `filtered` coordinates are sampled as the
// texture says, and the others are whole numbers.
void emulator_sample(cudaTextureObject_t texture, double x, double y, double z, int filtered,
                     void *texel, int channels, int bytes);
// Where a surface has these bytes; null if they are outside it and `mode` allows that.
void *emulator_surface(cudaSurfaceObject_t surface, int x, int y, int z, int bytes,
                       cudaSurfaceBoundaryMode mode);
#ifdef __cplusplus
}
#endif
