// cuRAND in a kernel: the XORWOW and Philox generators, with the numbers that they give on a card.
#pragma once
#pragma GCC system_header
#include "emulator_libraries.h"
#include <math.h>

// Normal numbers are made in pairs, and the second is kept for the next call.
struct emulator_spare_normals {
    int has_float, has_double;
    float spare_float;
    double spare_double;
};
typedef struct curandStateXORWOW {
    unsigned d, v[5];
    emulator_spare_normals normals;
} curandStateXORWOW_t, curandState_t, curandState;
typedef struct curandStatePhilox4_32_10 {
    uint4 ctr, output;
    uint2 key;
    unsigned used; // of the four in `output`
    emulator_spare_normals normals;
} curandStatePhilox4_32_10_t;

// ---- XORWOW: Marsaglia's xorshift of 160 bits, plus a counter ----

enum : unsigned { emulator_xorwow_increment = 362437 };

inline void emulator_skip(curandState *s, unsigned long long sequences, unsigned long long steps) {
    unsigned words[5] = {s->v[0], s->v[1], s->v[2], s->v[3], s->v[4]};
    emulator_xorwow_skip(words, sequences, steps);
    for (int i = 0; i < 5; i++)
        s->v[i] = words[i];
    s->d += emulator_xorwow_increment * (unsigned)steps;
}

inline void curand_init(unsigned long long seed, unsigned long long sequence,
                        unsigned long long offset, curandState *s) {
    unsigned low = ((unsigned)seed ^ 0xaad26b49U) * 1099087573U;
    unsigned high = ((unsigned)(seed >> 32) ^ 0xf7dcefddU) * 2591861531U;
    curandState made = {
        6615241 + low + high,
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}};
    emulator_skip(&made, sequence, offset);
    *s = made;
}

inline unsigned curand(curandState *s) {
    unsigned first = s->v[0] ^ s->v[0] >> 2, last = s->v[4];
    s->v[0] = s->v[1], s->v[1] = s->v[2], s->v[2] = s->v[3], s->v[3] = last;
    s->v[4] = last ^= last << 4 ^ first ^ first << 1;
    return last + (s->d += emulator_xorwow_increment);
}

// ---- Philox: ten rounds of a cipher over a counter of 128 bits ----

inline void emulator_philox_block(curandStatePhilox4_32_10_t *s) {
    uint4 c = s->ctr;
    uint2 key = s->key;
    for (int round = 0; round < 10; round++, key.x += 0x9e3779b9U, key.y += 0xbb67ae85U) {
        unsigned long long a = 0xd2511f53ULL * c.x, b = 0xcd9e8d57ULL * c.z;
        c = {unsigned(b >> 32) ^ c.y ^ key.x, unsigned(b), unsigned(a >> 32) ^ c.w ^ key.y,
             unsigned(a)};
    }
    s->output = c;
}

inline void emulator_skip(curandStatePhilox4_32_10_t *s, unsigned long long sequences,
                          unsigned long long steps) {
    unsigned used = s->used + steps % 4;
    unsigned long long blocks = steps / 4 + used / 4;
    unsigned long long low = (s->ctr.x | (unsigned long long)s->ctr.y << 32) + blocks;
    unsigned long long high =
        (s->ctr.z | (unsigned long long)s->ctr.w << 32) + sequences + (low < blocks);
    s->ctr = {unsigned(low), unsigned(low >> 32), unsigned(high), unsigned(high >> 32)};
    s->used = used % 4;
    emulator_philox_block(s);
}

inline void curand_init(unsigned long long seed, unsigned long long sequence,
                        unsigned long long offset, curandStatePhilox4_32_10_t *s) {
    curandStatePhilox4_32_10_t made = {{}, {}, {unsigned(seed), unsigned(seed >> 32)}};
    emulator_skip(&made, sequence, offset);
    *s = made;
}

inline unsigned curand(curandStatePhilox4_32_10_t *s) {
    uint4 four = s->output;
    unsigned at = s->used;
    if (at == 3)
        emulator_skip(s, 0, 1);
    else
        s->used++;
    return at == 0 ? four.x : at == 1 ? four.y : at == 2 ? four.z : four.w;
}
inline uint4 curand4(curandStatePhilox4_32_10_t *s) {
    return {curand(s), curand(s), curand(s), curand(s)};
}

// ---- For both ----

template <class State> void skipahead(unsigned long long steps, State *s) {
    emulator_skip(s, 0, steps);
}
template <class State> void skipahead_sequence(unsigned long long sequences, State *s) {
    emulator_skip(s, sequences, 0);
}

template <class State> float curand_uniform(State *s) { return curand(s) * 0x1p-32f + 0x1p-33f; }
template <class State> double emulator_uniform_53_bits(State *s) {
    unsigned long long low = curand(s), high = curand(s);
    return (low ^ high << 21) * 0x1p-53 + 0x1p-54;
}
inline double curand_uniform_double(curandState *s) { return emulator_uniform_53_bits(s); }
inline double curand_uniform_double(curandStatePhilox4_32_10_t *s) {
    return curand(s) * 0x1p-32 + 0x1p-32;
}

// The Box-Muller transform.
template <class State> float2 curand_normal2(State *s) {
    float radius = sqrtf(-2 * logf(curand_uniform(s))), angle = 6.2831855f * curand_uniform(s);
    return {radius * sinf(angle), radius * cosf(angle)};
}
template <class State> double2 curand_normal2_double(State *s) {
    double radius = sqrt(-2 * log(emulator_uniform_53_bits(s)));
    double angle = 2 * M_PI * emulator_uniform_53_bits(s);
    return {radius * sin(angle), radius * cos(angle)};
}
template <class State> float curand_normal(State *s) {
    if (!(s->normals.has_float ^= 1))
        return s->normals.spare_float;
    float2 pair = curand_normal2(s);
    s->normals.spare_float = pair.y;
    return pair.x;
}
template <class State> double curand_normal_double(State *s) {
    if (!(s->normals.has_double ^= 1))
        return s->normals.spare_double;
    double2 pair = curand_normal2_double(s);
    s->normals.spare_double = pair.y;
    return pair.x;
}
template <class State> float curand_log_normal(State *s, float mean, float deviation) {
    return expf(mean + deviation * curand_normal(s));
}
template <class State> double curand_log_normal_double(State *s, double mean, double deviation) {
    return exp(mean + deviation * curand_normal_double(s));
}

inline float4 curand_uniform4(curandStatePhilox4_32_10_t *s) {
    return {curand_uniform(s), curand_uniform(s), curand_uniform(s), curand_uniform(s)};
}
inline float4 curand_normal4(curandStatePhilox4_32_10_t *s) {
    float2 a = curand_normal2(s), b = curand_normal2(s);
    return {a.x, a.y, b.x, b.y};
}

#include "curand.h"
