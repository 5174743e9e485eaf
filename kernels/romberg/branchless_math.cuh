// exp, sin and cos without branches, as accurate as the library's.
//
// The library's functions branch around huge arguments, and load each
// coefficient just before its use: two instructions in three are not
// arithmetic. Without branches the compiler can interleave several calls,
// which then share those loads. A huge argument only clears `valid`, and
// the caller must then use the library's function.
#pragma once

struct BranchlessMath {
    bool valid = true;

    // x = k ln 2 + r, so e^x is e^r with k added to its exponent.
    __device__ double exp(double x) {
        valid &= fabs(x) < 700;
        double shifted = fma(x, 1.4426950408889634, ROUNDER);
        double k = shifted - ROUNDER;
        double r = fma(k, -0.6931471805599453, x);
        r = fma(k, -2.3190468138462996e-17, r);
        double power = polynomial(
            r, {2.510038549551032e-08, 2.7620088445409746e-07,
                2.7557268459997064e-06, 2.4801521295954376e-05,
                0.00019841269863053618, 0.0013888888917213717,
                0.008333333333330062, 0.04166666666662413,
                0.16666666666666669, 0.5000000000000001, 1.0, 1.0});
        return add_to_high_word(power, low_word(shifted) << 20);
    }

    __device__ double sin(double x) { return shifted_sine(x, 0); }
    __device__ double cos(double x) { return shifted_sine(x, 1); }

  private:
    // Adding this rounds to an integer, and leaves it in the low word.
    static constexpr double ROUNDER = 6755399441055744.0; // 1.5 * 2^52

    __device__ static unsigned low_word(double x) {
        return __double2loint(x);
    }

    __device__ static double add_to_high_word(double x, unsigned bits) {
        return __hiloint2double(__double2hiint(x) + bits, low_word(x));
    }

    // The coefficients here are Chebyshev fits, highest power first.
    template <int N>
    __device__ static double polynomial(double x, const double (&c)[N]) {
        double value = c[0];
#pragma unroll
        for (int i = 1; i < N; i++)
            value = fma(value, x, c[i]);
        return value;
    }

    // sin(x + quarters pi/2). With x = k pi/2 + r, that is the sine or the
    // cosine of r, with a sign.
    __device__ double shifted_sine(double x, unsigned quarters) {
        valid &= fabs(x) < 1e6;
        double shifted = fma(x, 0.6366197723675814, ROUNDER);
        double k = shifted - ROUNDER;
        double r = fma(k, -1.5707963267948966, x);
        r = fma(k, -6.123233995736766e-17, r);
        r = fma(k, 1.4973849048591698e-33, r);
        double square = r * r;
        double odd = polynomial(
            square, {1.591810123027412e-10, -2.5051131455427946e-08,
                     2.755731610068303e-06, -0.0001984126983675497,
                     0.008333333333330946, -0.16666666666666666});
        double cosine = polynomial(
            square,
            {-1.1367978191553177e-11, 2.0875886390883725e-09,
             -2.755731556415141e-07, 2.480158729368715e-05,
             -0.0013888888888880767, 0.04166666666666664, -0.5, 1.0});
        double sine = fma(odd, square * r, r);
        quarters += low_word(shifted);
        return add_to_high_word(quarters % 2 ? cosine : sine,
                                quarters / 2 << 31);
    }
};
