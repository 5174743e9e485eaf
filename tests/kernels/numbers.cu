// Conversions, math functions and intrinsics. These check themselves as
// the kernels of student.cu do, in one thread. `zeros` keeps the compiler
// from working out the results.
#include <cmath>

#define CHECK(truth)                                                       \
    ((truth) ? atomicAdd(&report[0], 1) : atomicExch(&report[1], __LINE__))

__device__ bool near(double value, double exact, double share = 1e-12) {
    return fabs(value - exact) <= share * fabs(exact);
}

// The results are those of cvt in PTX's manual.
__global__ void casts(int *report, int *zeros) {
    float zero = zeros[0], below = zero - 1.5f, above = zero + 3e9f;
    float huge = zero + 1e30f, nan = zero / zero;
    CHECK((int)above == INT_MAX && (int)-above == INT_MIN &&
          (int)below == -1);
    CHECK((unsigned)below == 0 && (unsigned)huge == UINT_MAX);
    CHECK((unsigned)above == 3000000000 && (uint32_t)(below * 2.0) == 0);
    CHECK(static_cast<unsigned int>(below) == 0 && unsigned(below) == 0);
    CHECK((size_t)below == 0 && (uint64_t)huge == UINT64_MAX);
    CHECK((unsigned char)below == 0 &&
          (unsigned)(zeros[0] - 1) == UINT_MAX);
    CHECK((long long)huge == LLONG_MAX &&
          (long long)(-2.0 * huge) == LLONG_MIN);
    CHECK((int)(above * 2.5) == INT_MAX && (long)(huge * 2.5) == LONG_MAX);
    CHECK((int)nan == 0 && (unsigned)nan == 0 &&
          (long long)nan == LLONG_MIN);
    int unasked = huge;
    CHECK(unasked == INT_MAX);
    CHECK(__float2int_rn(nan) == 0 && __float2uint_ru(nan) == 0);
    CHECK(__double2int_rn(nan) == INT_MIN &&
          __double2uint_rz(nan) == 1u << 31);
    CHECK(__float2ll_rd(nan) == LLONG_MIN &&
          __double2ull_rn(nan) == 1ull << 63);
    CHECK(__float2ull_rz(below) == 0 &&
          __double2ull_ru(huge) == ULLONG_MAX);
}

// The host's compiler makes vector instructions of these.
__global__ void cast_vectors(int *report, int *zeros) {
    __shared__ float floats[4];
    __shared__ double doubles[4];
    __shared__ int results[8];
    const float values[] = {-3e9f, 3e9f, -7.5f, 5e9f};
    for (int i = 0; i < 4; i++)
        doubles[i] = floats[i] = values[i] + zeros[0];
    __syncthreads();
    for (int i = 0; i < 4; i++) {
        results[i] = floats[i];
        results[i + 4] = doubles[i];
    }
    __syncthreads();
    for (int *r = results; r < results + 8; r += 4)
        CHECK(r[0] == INT_MIN && r[1] == INT_MAX && r[2] == -7 &&
              r[3] == INT_MAX);
    CHECK((int)floats[zeros[1] + 1] == INT_MAX);
}

__global__ void functions(int *report, int *zeros) {
    int zero = zeros[0], four = zero + 4;
    float half = zero + 0.5f;
    double x = half;
    CHECK(log2(four) == 2 && std::sqrt(four) == 2 &&
          sizeof sqrt(four) == 8);
    CHECK(fmax(0.0, half) == 0.5 && fmin(half, 1) == 0.5 &&
          fma(half, 2, 1.0) == 2);
    CHECK(near(pow(half, 2.0), 0.25) && near(pow(2, four), 16));
    CHECK(sizeof rsqrt(half) == 4 && ldexp(four, 1) == 8 && !isnan(four));
    CHECK(near(erf(erfinv(x / 9)), x / 9) &&
          near(erfinv(-1.8 * x), -1.163087153676674));
    CHECK(near(erfc(erfcinv(x * 1e-200)), x * 1e-200, 1e-11) &&
          isinf(erfinv(2 * x)));
    CHECK(near(normcdfinv(1.95 * x), 1.959963984540054) &&
          isnan(erfcinv(5 * x)));
    CHECK(near(erfcx(2 * x), 0.427583576155807) &&
          near(erfcx(400 * x), 0.00282091265721204));
    CHECK(near(cyl_bessel_i0(2 * x), 1.266065877752008) &&
          near(cyl_bessel_i1(-2 * half), -0.5651591, 1e-6));
    CHECK(near(j0(2 * x), 0.765197686557967) &&
          near(norm4d(x, x, x, x), 1));
    cuDoubleComplex q =
        cuCdiv(make_cuDoubleComplex(1e300 * x, 0), {0, 1e300});
    CHECK(q.x == 0 && near(q.y, -0.5) &&
          cuComplexDoubleToFloat(q).y == -half);
    CHECK(std::max({1, four, 2}) == 4 && std::is_integral_v<size_t>);
}

__global__ void intrinsics(int *report, int *zeros) {
    int zero = zeros[0];
    float one = zero + 1, tiny = 1e-30f;
    CHECK(__fadd_ru(one, tiny) == 1 + FLT_EPSILON &&
          __fadd_rd(one, tiny) == 1);
    CHECK(__dsub_rz(one, tiny) == 1 - DBL_EPSILON / 2 &&
          __fmaf_ru(one, one, tiny) > 1);
    CHECK(__fdiv_rd(one, 3) < __frcp_ru(3 * one) &&
          __dsqrt_rd(2 * one) < __dsqrt_ru(2));
    CHECK(__int2float_rz(zero + INT_MAX) == 2147483520 &&
          __double2float_rd(one * 0.1) < 0.1);
    CHECK(__fns(zero + 0xb4, 3, 2) == 5 &&
          __fns(zero + 0xb4, 3, -2) == ~0u);
    CHECK(__hadd(zero + INT_MAX, INT_MAX) == INT_MAX &&
          __rhadd(zero, 1) == 1);
    CHECK(__funnelshift_rc(1, zero + 7, 40) == 7);
    CHECK(__vaddus4(zero + 0x01f0ff80, 0x01200180) == 0x02ffffff);
    CHECK(__vsubss2(zero + 0x80000005, 0x00010007) == 0x8000fffe);
    CHECK(__vcmpgts4(zero + 0x01ff0200, 0x00000100) == 0xff00ff00);
    CHECK(__vsadu4(zero + 0x0a000005, 0x01000209) == 15);
    CHECK(__vimax3_s32(zero, -4, 9) == 9 &&
          __viaddmin_s32_relu(zero, -2, 5) == 0);
#if __CUDA_ARCH__ >= 610
    CHECK(__dp4a(zero + 0x01ff0203, 0x04050607, 100) == 132);
#else
    CHECK(zero == 0);
#endif
}
