// Textures and surfaces, as a kernel has them. The runtime does the work.
#pragma once

template <class T>
EMULATOR_INLINE T emulator_texture_at(cudaTextureObject_t texture, double x, double y, double z,
                                      int filtered) {
    constexpr int bytes = sizeof(typename emulator_texel<T>::number);
    T texel;
    emulator_sample(texture, x, y, z, filtered, &texel, sizeof(T) / bytes, bytes);
    return texel;
}

// clang-format off
#define EMULATOR_TEXTURE(name, filtered, x, y, z, ...)                                             \
    template <class T> T name(cudaTextureObject_t texture, __VA_ARGS__) {                          \
        return emulator_texture_at<T>(texture, x, y, z, filtered);                                 \
    }
EMULATOR_TEXTURE(tex1Dfetch, 0, x, 0, 0, int x)
EMULATOR_TEXTURE(tex1D, 1, x, 0, 0, float x)
EMULATOR_TEXTURE(tex2D, 2, x, y, 0, float x, float y)
EMULATOR_TEXTURE(tex3D, 3, x, y, z, float x, float y, float z)
EMULATOR_TEXTURE(tex1DLayered, 1, x, 0, layer, float x, int layer)
EMULATOR_TEXTURE(tex2DLayered, 2, x, y, layer, float x, float y, int layer)

#define EMULATOR_BOUNDARY cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define EMULATOR_SURFACE(name, x, y, z, ...)                                                       \
    template <class T> T name##read(cudaSurfaceObject_t surface, __VA_ARGS__, EMULATOR_BOUNDARY) { \
        T *place = (T *)emulator_surface(surface, x, y, z, sizeof(T), mode);                       \
        return place ? *place : T();                                                               \
    }                                                                                              \
    template <class T>                                                                             \
    void name##read(T *value, cudaSurfaceObject_t surface, __VA_ARGS__, EMULATOR_BOUNDARY) {       \
        T *place = (T *)emulator_surface(surface, x, y, z, sizeof(T), mode);                       \
        *value = place ? *place : T();                                                             \
    }                                                                                              \
    template <class T>                                                                             \
    void name##write(T value, cudaSurfaceObject_t surface, __VA_ARGS__, EMULATOR_BOUNDARY) {       \
        if (T *place = (T *)emulator_surface(surface, x, y, z, sizeof(T), mode))                   \
            *place = value;                                                                        \
    }
EMULATOR_SURFACE(surf1D, x, 0, 0, int x)
EMULATOR_SURFACE(surf2D, x, y, 0, int x, int y)
EMULATOR_SURFACE(surf3D, x, y, z, int x, int y, int z)
// clang-format on

// The longest component of the direction picks the face.
template <class T> T texCubemap(cudaTextureObject_t texture, float x, float y, float z) {
    float along = fmaxf(fabsf(x), fmaxf(fabsf(y), fabsf(z)));
    int face = along == fabsf(x) ? x < 0 : along == fabsf(y) ? 2 + (y < 0) : 4 + (z < 0);
    float across[] = {-z, z, x, x, x, -x}, down[] = {-y, -y, z, -z, -y, -y};
    return emulator_texture_at<T>(texture, (across[face] / along + 1) / 2,
                                  (down[face] / along + 1) / 2, face, 2);
}
