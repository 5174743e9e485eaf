// Arrays, textures and surfaces, by the rules in the appendix of CUDA's programming guide.
#include "lab/program/runtime/copies.h"
#include "lab/program/runtime/repeats.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WEIGHT_STEPS = 256 }; // a card interpolates with 8 bits

typedef struct {
    struct cudaArray array;
    cudaTextureDesc sampling;
} texture;

static size_t texel_bytes(cudaChannelFormatDesc f) { return (size_t)(f.x + f.y + f.z + f.w) / 8; }

static cudaError_t check_format(const cudaChannelFormatDesc *f) {
    bool known =
        f && (f->x == 32 || ((f->x == 8 || f->x == 16) && f->f != cudaChannelFormatKindFloat));
    return known ? cudaSuccess
                 : refuse(cudaErrorInvalidValue, "a channel is a float, or has 8, 16 or 32 bits");
}

static cudaError_t make_array(cudaArray_t *array, cudaChannelFormatDesc format, cudaExtent e) {
    struct cudaArray a = {{NULL, e.width * texel_bytes(format), e.width, e.height ?: 1},
                          texel_bytes(format),
                          e.depth ?: 1,
                          format};
    emulator_name_array("a cudaArray");
    cudaError_t error = array && e.width
                            ? cudaMalloc(&a.texels.ptr, a.texels.pitch * a.texels.ysize * a.depth)
                            : cudaErrorInvalidValue;
    if (!error)
        *array = memcpy(allocate(1, sizeof a), &a, sizeof a);
    return error;
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array, const cudaChannelFormatDesc *format,
                              cudaExtent extent, unsigned flags) {
    (void)flags;
    return CALL(check_format(format) ?: make_array(array, *format, extent));
}
cudaError_t cudaMallocArray(cudaArray_t *array, const cudaChannelFormatDesc *format, size_t width,
                            size_t height, unsigned flags) {
    return CALL(cudaMalloc3DArray(array, format, (cudaExtent){width, height}, flags));
}
cudaError_t cudaFreeArray(cudaArray_t array) {
    cudaError_t error = CALL(array ? cudaFree(array->texels.ptr) : cudaSuccess);
    free(array);
    return error;
}

// `x` counts bytes.
static char *place_in(cudaArray_const_t a, size_t x, size_t y) {
    return a ? (char *)a->texels.ptr + y * a->texels.pitch + x : NULL;
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              cudaMemcpyKind kind) {
    return CALL(cudaMemcpy(place_in(to, x, y), from, bytes, kind));
}
cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
    return CALL(cudaMemcpy(to, place_in(from, x, y), bytes, kind));
}
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind) {
    return CALL(cudaMemcpy2D(place_in(to, x, y), to ? to->texels.pitch : 0, from, pitch, width,
                             height, kind));
}
cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind) {
    return CALL(cudaMemcpy2D(to, pitch, place_in(from, x, y), from ? from->texels.pitch : 0, width,
                             height, kind));
}

// ---- Objects ----

static cudaError_t make_texture(unsigned long long *handle, const cudaResourceDesc *r,
                                const cudaTextureDesc *sampling) {
    if (!handle || !r || !sampling || (r->resType == cudaResourceTypeArray && !r->res.array.array))
        return cudaErrorInvalidValue;
    struct cudaArray a = {
        .texels = {r->res.linear.devPtr, .ysize = 1}, .depth = 1, .format = r->res.linear.desc};
    a = r->resType == cudaResourceTypeArray ? *r->res.array.array : a;
    if (check_format(&a.format))
        return cudaErrorInvalidValue;
    a.texel_bytes = texel_bytes(a.format);
    if (r->resType == cudaResourceTypeLinear)
        a.texels.xsize = r->res.linear.sizeInBytes / a.texel_bytes;
    if (r->resType == cudaResourceTypePitch2D)
        a.texels = make_cudaPitchedPtr(a.texels.ptr, r->res.pitch2D.pitchInBytes,
                                       r->res.pitch2D.width, r->res.pitch2D.height);
    repeats_note_effect(); // it may get the handle of one that was destroyed
    *handle =
        (uintptr_t)memcpy(allocate(1, sizeof(texture)), &(texture){a, *sampling}, sizeof(texture));
    return cudaSuccess;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *handle, const cudaResourceDesc *resource,
                                    const cudaTextureDesc *sampling, const void *view) {
    return CALL(view ? cudaErrorNotSupported : make_texture(handle, resource, sampling));
}
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *handle, const cudaResourceDesc *resource) {
    return CALL(make_texture(handle, resource, &(cudaTextureDesc){0}));
}
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
    return CALL((free((void *)(uintptr_t)handle), cudaSuccess));
}
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) {
    return CALL(cudaDestroyTextureObject(handle));
}

// ---- In a kernel ----

// The texel that an index stands for, or -1 for the border. Only normalised coordinates repeat.
static long resolve(const cudaTextureDesc *s, int axis, long index, long size) {
    if (index >= 0 && index < size)
        return index;
    cudaTextureAddressMode mode = s->addressMode[axis];
    if (mode == cudaAddressModeBorder)
        return -1;
    if (mode == cudaAddressModeClamp || !s->normalizedCoords)
        return index < 0 ? 0 : size - 1;
    long period = mode == cudaAddressModeMirror ? 2 * size : size;
    index = (index % period + period) % period;
    return index < size ? index : period - 1 - index;
}

static double channel_at(const texture *t, const char *texel, int channel) {
    cudaChannelFormatDesc f = t->array.format;
    const void *at = texel + channel * f.x / 8;
    if (f.f == cudaChannelFormatKindFloat)
        return *(const float *)at;
    bool sign = f.f == cudaChannelFormatKindSigned;
    double value = f.x == 8    ? (sign ? *(const int8_t *)at : *(const uint8_t *)at)
                   : f.x == 16 ? (sign ? *(const int16_t *)at : *(const uint16_t *)at)
                   : sign      ? (double)*(const int32_t *)at
                               : *(const uint32_t *)at;
    return t->sampling.readMode ? fmax(-1, value / (ldexp(1, f.x - sign) - 1)) : value;
}

static const char *texel_at(const struct cudaArray *a, long x, long y, long z) {
    return place_in(a, (size_t)x * a->texel_bytes, (size_t)z * a->texels.ysize + (size_t)y);
}

// The usual case: the middle of a texel, or any place in it without a filter.
static const char *plain_texel(const texture *t, double x, double y, double z, int filtered) {
    const struct cudaArray *a = &t->array;
    const cudaTextureDesc *s = &t->sampling;
    if (s->normalizedCoords && filtered) {
        x *= (double)a->texels.xsize;
        y *= filtered > 1 ? (double)a->texels.ysize : 1;
        z *= filtered > 2 ? (double)a->depth : 1;
    }
    if (s->readMode || !(x >= 0 && x < (double)a->texels.xsize && y >= 0 &&
                         y < (double)a->texels.ysize && z >= 0 && z < (double)a->depth))
        return NULL;
    bool between = (filtered > 0 && x - (double)(long)x != 0.5) ||
                   (filtered > 1 && y - (double)(long)y != 0.5) ||
                   (filtered > 2 && z - (double)(long)z != 0.5);
    return between && s->filterMode == cudaFilterModeLinear
               ? NULL
               : texel_at(a, (long)x, (long)y, (long)z);
}

void emulator_sample(cudaTextureObject_t handle, double x, double y, double z, int filtered,
                     void *texel, int channels, int bytes) {
    const texture *t = (const void *)(uintptr_t)handle;
    const cudaTextureDesc *s = &t->sampling;
    const char *plain = plain_texel(t, x, y, z, filtered);
    if (plain && t->array.texel_bytes == sizeof(float) && channels * bytes == sizeof(float)) {
        memcpy(texel, plain, sizeof(float));
        return;
    }
    long sizes[] = {(long)t->array.texels.xsize, (long)t->array.texels.ysize, (long)t->array.depth};
    long index[3][2];
    double place[] = {x, y, z}, weight[3] = {0}, sums[4] = {0};
    for (int axis = 0; axis < 3; axis++) {
        bool blends = axis < filtered && s->filterMode == cudaFilterModeLinear;
        double at =
            place[axis] * (axis < filtered && s->normalizedCoords ? (double)sizes[axis] : 1);
        at = blends ? round((at - 0.5) * WEIGHT_STEPS) / WEIGHT_STEPS : at;
        long below = (long)floor(at);
        weight[axis] = blends ? at - (double)below : 0;
        index[axis][0] = filtered || (below >= 0 && below < sizes[axis])
                             ? resolve(s, axis, below, sizes[axis])
                             : -1;
        index[axis][1] = blends ? resolve(s, axis, below + 1, sizes[axis]) : -1;
    }
    int present = (int)t->array.texel_bytes * 8 / t->array.format.x;
    for (int i = 0; i <= (weight[0] > 0); i++)
        for (int j = 0; j <= (weight[1] > 0); j++)
            for (int k = 0; k <= (weight[2] > 0); k++) {
                double share = (i ? weight[0] : 1 - weight[0]) * (j ? weight[1] : 1 - weight[1]) *
                               (k ? weight[2] : 1 - weight[2]);
                bool border = index[0][i] < 0 || index[1][j] < 0 || index[2][k] < 0;
                const char *at =
                    border ? NULL : texel_at(&t->array, index[0][i], index[1][j], index[2][k]);
                for (int c = 0; c < channels && c < present; c++)
                    sums[c] += share * (border ? s->borderColor[c] : channel_at(t, at, c));
            }
    bool real = t->array.format.f == cudaChannelFormatKindFloat || s->readMode;
    for (int c = 0; c < channels; c++) {
        int64_t whole = real ? 0 : (int64_t)sums[c];
        float number = (float)sums[c];
        memcpy((char *)texel + c * bytes, real ? (void *)&number : &whole,
               bytes < 4 ? (size_t)bytes : 4);
    }
}

void *emulator_surface(cudaSurfaceObject_t handle, int x, int y, int z, int bytes,
                       cudaSurfaceBoundaryMode mode) {
    const struct cudaArray *a = &((const texture *)(uintptr_t)handle)->array;
    long at[] = {x, y, z};
    long last[] = {(long)(a->texels.xsize * a->texel_bytes) - bytes, (long)a->texels.ysize - 1,
                   (long)a->depth - 1};
    for (int axis = 0; axis < 3; axis++) {
        if (at[axis] >= 0 && at[axis] <= last[axis])
            continue;
        if (mode == cudaBoundaryModeTrap)
            block_stop("used the address (%d, %d, %d), which is outside its surface", x, y, z);
        if (mode == cudaBoundaryModeZero)
            return NULL;
        at[axis] = at[axis] < 0 ? 0 : last[axis];
    }
    return (char *)texel_at(a, 0, at[1], at[2]) + at[0];
}
