// The instructions on the usual path of each maths function and division, as nvcc 13 compiles them
// for sm_90. Older cards differ little.
#include "lab/estimate/warp.h"
#include <string.h>

static const struct {
    const char *names;
    price single, twice; // for float and for double
} functions[] = {
    {"fabs,copysign,clz,clzl,clzll,bswap64,expect", {1}, {1}},
    {"fmin,fmax,fdim", {1}, {3, 1}},
    {"fma", {0, 1}, {0, 1}},
    {"popcount,popcountl,popcountll,ffs,ffsll,ctz", {0, 0, 1}, {0, 0, 1}},
    {"floor,ceil,trunc,rint,nearbyint,round,lrint,lround,llrint,llround", {0, 0, 1}, {0, 0, 1}},
    {"ldexp,scalbn,frexp,modf,ilogb,logb", {8, 2}, {12, 2}},
    {"sqrt", {4, 4, 1, true}, {7, 8, 1, true}},
    {"cbrt", {4, 9, 2}, {23, 13, 6}},
    {"exp2", {1, 2, 1}, {14, 17, 0, true}},
    {"exp,exp10", {2, 6, 1}, {14, 16, 0, true}},
    {"expm1,sinh,cosh", {8, 15, 3}, {25, 24, 1}},
    {"tanh", {5, 9, 2}, {25, 22, 3}},
    {"log,log2,log10,log1p", {10, 16}, {24, 29, 1, true}},
    {"sin,cos", {13, 11, 2, true}, {22, 15, 2, true}},
    {"sincos,cexpi", {16, 16, 2, true}, {26, 24, 2, true}},
    {"tan", {13, 12, 3, true}, {30, 30, 3, true}},
    {"asin,acos,atan", {8, 13, 1}, {25, 26, 1}},
    {"atan2,asinh,acosh,atanh", {22, 19, 1}, {40, 39, 1}},
    {"hypot", {16, 11, 1}, {22, 15, 1}},
    {"erf", {17, 9, 1}, {45, 42, 5}},
    {"erfc", {9, 34, 4}, {60, 63, 2}},
    {"pow,tgamma,lgamma", {30, 44, 5, true}, {75, 80, 2, true}},
    {"fmod,remainder", {20, 12, 3}, {50, 9}},
    {"fast_exp,fast_exp10,fast_log,fast_log2,fast_log10,fast_sin,fast_cos", {0, 2, 1}},
    {"fast_pow,fast_tan", {0, 4, 2}},
    {"fast_rsqrt", {1, 2, 1}, {4, 5, 1}},
};

price price_of_call(const char *callee, value_type type) {
    char name[32];
    COPY_TEXT(name, callee);
    if (type == TYPE_FLOAT && text_ends(name, "f"))
        name[strlen(name) - 1] = '\0';
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (text_position(functions[i].names, name) >= 0)
            return type == TYPE_DOUBLE ? functions[i].twice : functions[i].single;
    return (price){*name == '.' ? 1 : 4}; // one of GCC's own operations, or a plain call
}

price price_of_division(value_type type, bool approximate) {
    static const price prices[] = {[TYPE_INT] = {16, 0, 3},
                                   [TYPE_LONG] = {22, 0, 3},
                                   [TYPE_FLOAT] = {4, 5, 1, true},
                                   [TYPE_DOUBLE] = {7, 8, 1, true}};
    return approximate && type == TYPE_FLOAT ? (price){0, 1, 1} : prices[type];
}
