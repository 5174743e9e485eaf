// A floating-point number that does not fit an integer type. C++ leaves the result undefined; a
// GPU gives the nearest that fits.
#pragma once

// PTX's cvt. NaN gives 0 from a float to 32 bits, and otherwise only the highest bit. A GPU makes
// a narrower integer from one of 32 bits.
template <class T, class Real> constexpr T emulator_clamped(Real x) {
    if constexpr (sizeof(T) < 4)
        return (T)-1 > 0 ? emulator_clamped<unsigned>(x) : emulator_clamped<int>(x);
    constexpr T highest_bit = (T)1 << (8 * sizeof(T) - 1);
    constexpr T bottom = (T)-1 > 0 ? 0 : highest_bit, top = ~bottom;
    if (x != x)
        return sizeof(Real) == 4 && sizeof(T) == 4 ? 0 : highest_bit;
    return x >= (Real)top ? top : x <= (Real)bottom ? bottom : (T)x;
}

// The emulator rewrites `(unsigned)x` as `(unsigned)(emulator_cast<unsigned>)x`, and likewise for
// the other unsigned types.
template <class T> struct emulator_cast {
    T value;
    template <class From> EMULATOR_INLINE constexpr explicit emulator_cast(From x) : value((T)x) {}
    EMULATOR_INLINE constexpr explicit emulator_cast(float x) : value(emulator_clamped<T>(x)) {}
    EMULATOR_INLINE constexpr explicit emulator_cast(double x) : value(emulator_clamped<T>(x)) {}
    EMULATOR_INLINE constexpr operator T() const { return value; }
};
// And `unsigned(x)` and `static_cast<unsigned>(x)` as calls of these.
template <class T, class From> EMULATOR_INLINE constexpr T emulator_convert(From x) {
    return emulator_cast<T>(x).value;
}
template <class T, class From>
EMULATOR_INLINE constexpr auto emulator_static_cast(From x) -> decltype(static_cast<T>(x)) {
    return emulator_cast<T>(x).value;
}

// Conversions to signed types are mended in the assembler, so that those without a cast are too.
// x86-64 gives the lowest integer for all that does not fit. Each macro takes the place of one of
// its instructions: it flips that result to the highest where the number is too large, and clears
// it for NaN where a GPU does. It changes no flag. The compiler must leave it xmm13 to xmm15.
#ifdef EMULATOR_SPARE_REGISTERS
__asm(R"(
.pushsection .rodata
.balign 16
.Lfloat_31: .float 2147483648, 2147483648, 2147483648, 2147483648
.Ldouble_31: .double 2147483648, 2147483648
.Ldouble_63: .double 9223372036854775808
.Lfloat_63: .float 9223372036854775808
.popsection

.macro emulator_saturate kind, move, limit, from, to
    mov\kind \from, %xmm13
    cvtt\kind\()2si %xmm13, \to
    \move \to, %xmm14
    mov\kind \limit(%rip), %xmm15
    cmple\kind %xmm13, %xmm15
    pshufd $0, %xmm15, %xmm15
    xorps %xmm15, %xmm14
    .ifc \limit, .Lfloat_31
    cmpordss %xmm13, %xmm13
    andps %xmm13, %xmm14
    .endif
    \move %xmm14, \to
.endm
.macro emulator_saturate_floats from, to
    vmovups \from, %xmm13
    cvttps2dq %xmm13, %xmm14
    vcmpgeps .Lfloat_31(%rip), %xmm13, %xmm15
    vcmpordps %xmm13, %xmm13, %xmm13
    vxorps %xmm15, %xmm14, %xmm14
    vandps %xmm13, %xmm14, \to
.endm
.macro emulator_saturate_doubles from, to
    vmovupd .Ldouble_31(%rip), %xmm15
    vcmplepd \from, %xmm15, %xmm15
    vmovupd \from, %xmm13
    cvttpd2dq %xmm13, %xmm14
    vinsertps $0x9c, %xmm15, %xmm15, %xmm15
    vxorps %xmm15, %xmm14, \to
.endm

# The assembler splits an address at its commas, so this joins the pieces again.
.macro emulator_operands action, a, b, c, d
    .ifb \c
    \action "\a", \b
    .else
    .ifb \d
    \action "\a,\b", \c
    .else
    \action "\a,\b,\c", \d
    .endif
    .endif
.endm
.macro emulator_replace action, names:vararg
    .irp name, \names
    .macro \name operands:vararg
    emulator_operands "\action", \operands
    .endm
    .endr
.endm
emulator_replace "emulator_saturate ss, movd, .Lfloat_31,", cvttss2sil, vcvttss2sil
emulator_replace "emulator_saturate ss, movq, .Lfloat_63,", cvttss2siq, vcvttss2siq
emulator_replace "emulator_saturate sd, movd, .Ldouble_31,", cvttsd2sil, vcvttsd2sil
emulator_replace "emulator_saturate sd, movq, .Ldouble_63,", cvttsd2siq, vcvttsd2siq
emulator_replace emulator_saturate_floats, vcvttps2dq
emulator_replace emulator_saturate_doubles, vcvttpd2dqx
)");
#endif
