// cuRAND's host calls, for its default generator in its default order. The numbers are a card's.
#pragma once
#pragma GCC system_header
#define CURAND_H_
#include "curand_kernel.h"

// clang-format off
typedef enum curandStatus {
    CURAND_STATUS_SUCCESS, CURAND_STATUS_VERSION_MISMATCH = 100, CURAND_STATUS_NOT_INITIALIZED,
    CURAND_STATUS_ALLOCATION_FAILED, CURAND_STATUS_TYPE_ERROR, CURAND_STATUS_OUT_OF_RANGE,
    CURAND_STATUS_LENGTH_NOT_MULTIPLE, CURAND_STATUS_DOUBLE_PRECISION_REQUIRED,
    CURAND_STATUS_LAUNCH_FAILURE = 201, CURAND_STATUS_PREEXISTING_FAILURE,
    CURAND_STATUS_INITIALIZATION_FAILED, CURAND_STATUS_ARCH_MISMATCH,
    CURAND_STATUS_INTERNAL_ERROR = 999
} curandStatus_t;
// clang-format on
typedef enum curandRngType {
    CURAND_RNG_PSEUDO_DEFAULT = 100,
    CURAND_RNG_PSEUDO_XORWOW
} curandRngType_t;

// Its sequences take turns to give a number, or a pair of normal ones.
typedef struct curandGenerator_st {
    enum { SEQUENCES = 4096 };
    bool on_host, seeded;
    unsigned long long seed, offset;
    cudaStream_t stream;
    unsigned turn;
    curandState states[SEQUENCES];

    curandState *next() {
        if (!seeded) {
            for (unsigned i = 0; i < SEQUENCES; i++)
                curand_init(seed, i, offset / SEQUENCES + (i < offset % SEQUENCES), &states[i]);
            turn = offset % SEQUENCES;
            seeded = true;
        }
        return &states[turn++ % SEQUENCES];
    }
} * curandGenerator_t;

inline curandStatus_t curandCreateGenerator(curandGenerator_t *made, curandRngType_t) {
    *made = new curandGenerator_st();
    return CURAND_STATUS_SUCCESS;
}
inline curandStatus_t curandCreateGeneratorHost(curandGenerator_t *made, curandRngType_t) {
    *made = new curandGenerator_st{true};
    return CURAND_STATUS_SUCCESS;
}
#define EMULATOR_RANDOM_CALL(name, change, ...)                                                    \
    inline curandStatus_t name(curandGenerator_t g, ##__VA_ARGS__) {                               \
        return g ? (change, CURAND_STATUS_SUCCESS) : CURAND_STATUS_NOT_INITIALIZED;                \
    }
EMULATOR_RANDOM_CALL(curandDestroyGenerator, delete g)
EMULATOR_RANDOM_CALL(curandSetStream, g->stream = stream, cudaStream_t stream)
EMULATOR_RANDOM_CALL(curandSetPseudoRandomGeneratorSeed, (g->seed = seed, g->seeded = false),
                     unsigned long long seed)
EMULATOR_RANDOM_CALL(curandSetGeneratorOffset, (g->offset = offset, g->seeded = false),
                     unsigned long long offset)

// `draw` writes `group` numbers.
template <class T, class Draw>
EMULATOR_LIBRARY curandStatus_t emulator_generate(curandGenerator_t g, T *out, size_t count,
                                                  size_t group, Draw draw) {
    if (!g || count % group)
        return g ? CURAND_STATUS_LENGTH_NOT_MULTIPLE : CURAND_STATUS_NOT_INITIALIZED;
    auto work = [&] {
        for (size_t i = 0; i < count; i += group)
            draw(g->next(), out + i);
    };
    if (g->on_host)
        work();
    else if (emulator_on_host("cuRAND", g->stream, {emulator_writes(out, count)}, work))
        return CURAND_STATUS_LAUNCH_FAILURE;
    return CURAND_STATUS_SUCCESS;
}

#define EMULATOR_RANDOM_SINGLES(name, T, draw)                                                     \
    EMULATOR_LIBRARY curandStatus_t name(curandGenerator_t g, T *out, size_t count) {              \
        return emulator_generate(g, out, count, 1, [](curandState *s, T *x) { *x = draw(s); });    \
    }
#define EMULATOR_RANDOM_PAIRS(name, T, draw, then)                                                 \
    EMULATOR_LIBRARY curandStatus_t name(curandGenerator_t g, T *out, size_t count, T mean,        \
                                         T deviation) {                                            \
        return emulator_generate(g, out, count, 2, [=](curandState *s, T *x) {                     \
            auto pair = draw(s);                                                                   \
            x[0] = then(mean + deviation * pair.x);                                                \
            x[1] = then(mean + deviation * pair.y);                                                \
        });                                                                                        \
    }
EMULATOR_RANDOM_SINGLES(curandGenerate, unsigned, curand)
EMULATOR_RANDOM_SINGLES(curandGenerateUniform, float, curand_uniform)
EMULATOR_RANDOM_SINGLES(curandGenerateUniformDouble, double, curand_uniform_double)
EMULATOR_RANDOM_PAIRS(curandGenerateNormal, float, curand_normal2, )
EMULATOR_RANDOM_PAIRS(curandGenerateNormalDouble, double, curand_normal2_double, )
EMULATOR_RANDOM_PAIRS(curandGenerateLogNormal, float, curand_normal2, expf)
EMULATOR_RANDOM_PAIRS(curandGenerateLogNormalDouble, double, curand_normal2_double, exp)
