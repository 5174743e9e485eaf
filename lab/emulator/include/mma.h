// Tensor cores: nvcuda::wmma. Each lane's fragment holds the elements that it has on an H100, and
// lab/emulator/matrix.c does the work for the whole warp.
#pragma once
#pragma GCC system_header
#include "cuda_bf16.h"
#include "emulator_matrix.h"

#ifdef EMULATOR_TRACING
#define EMULATOR_MATRIX_CALL(name) emulator_trace_##name
#else
#define EMULATOR_MATRIX_CALL(name) emulator_##name
#endif

namespace nvcuda {
namespace wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
namespace precision {
struct tf32;
}
enum layout_t { mem_row_major, mem_col_major };

// A tf32 is a float of which tensor cores use 10 digits. This rounds to those, a tie away from 0.
inline float __float_to_tf32(float x) {
    return __uint_as_float((__float_as_uint(x) + (x == x) * 0x1000) & ~(x == x ? 0x1fffU : 0));
}

// clang-format off
template <class T> struct emulator_element;
#define EMULATOR_ELEMENT(T, Stored, name, k)                                                       \
    template <> struct emulator_element<T> {                                                       \
        typedef Stored type;                                                                       \
        static constexpr int code = EMULATOR_OF_##name, depth = k;                                 \
    };
// The last number is the k of the shapes in which it can be an operand.
EMULATOR_ELEMENT(__half, __half, HALF, 16)
EMULATOR_ELEMENT(__nv_bfloat16, __nv_bfloat16, BFLOAT16, 16)
EMULATOR_ELEMENT(signed char, signed char, INT8, 16)
EMULATOR_ELEMENT(unsigned char, unsigned char, UINT8, 16)
EMULATOR_ELEMENT(precision::tf32, float, TF32, 8)
EMULATOR_ELEMENT(double, double, DOUBLE, 4)
EMULATOR_ELEMENT(float, float, FLOAT, 0)
EMULATOR_ELEMENT(int, int, INT, 0)

template <class T> constexpr int emulator_tag = -1;
template <> constexpr int emulator_tag<matrix_a> = EMULATOR_MATRIX_A;
template <> constexpr int emulator_tag<matrix_b> = EMULATOR_MATRIX_B;
template <> constexpr int emulator_tag<accumulator> = EMULATOR_ACCUMULATOR;
template <class T> constexpr int emulator_by_rows = -1;
template <> constexpr int emulator_by_rows<row_major> = 1;
template <> constexpr int emulator_by_rows<col_major> = 0;
// clang-format on

template <class Use, int m, int n, int k, class T, class Layout = void> class fragment {
    static constexpr int use = emulator_tag<Use>, code = emulator_element<T>::code;
    static constexpr bool sums = use == EMULATOR_ACCUMULATOR;
    static_assert(k == 16  ? m * n == 256 && m >= 8 && n >= 8
                  : k == 8 ? m == 16 && n == 16
                           : k == 4 && m == 8 && n == 8,
                  "a fragment's m, n, k are 16, 16, 16 or 32, 8, 16 or 8, 32, 16; for tf32 they "
                  "are 16, 16, 8, and for double 8, 8, 4");
    static_assert(sums || k == emulator_element<T>::depth,
                  "matrix_a and matrix_b hold half, __nv_bfloat16, signed char or unsigned char "
                  "with k = 16, precision::tf32 with k = 8, or double with k = 4");
    static_assert(!sums || (k == 4 ? code == EMULATOR_OF_DOUBLE
                                   : code == EMULATOR_OF_FLOAT ||
                                         (k == 16 &&
                                          (code == EMULATOR_OF_HALF || code == EMULATOR_OF_INT))),
                  "an accumulator holds float, half or int; float for tf32, and double for double");
    static_assert(use >= 0 && sums == (emulator_by_rows<Layout> < 0),
                  "matrix_a and matrix_b need row_major or col_major; an accumulator has neither");

  public:
    static constexpr unsigned emulator_form = EMULATOR_FRAGMENT(use, code, m, n, k);
    typedef typename emulator_element<T>::type element_type, storage_element_type;
    // An operand of halves has room for 16, which it fills with copies.
    enum {
        num_elements = sums                       ? m * n / 32
                       : code == EMULATOR_OF_HALF ? 16
                                                  : (use == EMULATOR_MATRIX_A ? m : n) * k / 32,
        num_storage_elements = num_elements
    };
    alignas(sizeof(element_type) * num_elements < 8 ? 4 : 8) element_type x[num_elements];
};

template <class Use, int m, int n, int k, class T, class Layout>
EMULATOR_INLINE void fill_fragment(fragment<Use, m, n, k, T, Layout> &f,
                                   const typename emulator_element<T>::type &value) {
    const auto kept = value;
    for (int i = 0; i < f.num_elements; i++)
        f.x[i] = kept;
}

#define EMULATOR_LOAD_OPERAND(Use)                                                                 \
    template <int m, int n, int k, class T, class Layout>                                          \
    EMULATOR_INLINE void load_matrix_sync(fragment<Use, m, n, k, T, Layout> &f,                    \
                                          const typename emulator_element<T>::type *from,          \
                                          unsigned ldm) {                                          \
        EMULATOR_MATRIX_CALL(load_matrix)                                                          \
        (from, ldm, f.emulator_form, emulator_by_rows<Layout>, f.x);                               \
    }
EMULATOR_LOAD_OPERAND(matrix_a)
EMULATOR_LOAD_OPERAND(matrix_b)

template <int m, int n, int k, class T>
EMULATOR_INLINE void load_matrix_sync(fragment<accumulator, m, n, k, T> &f,
                                      const typename emulator_element<T>::type *from, unsigned ldm,
                                      layout_t layout) {
    EMULATOR_MATRIX_CALL(load_matrix)(from, ldm, f.emulator_form, layout == mem_row_major, f.x);
}

template <int m, int n, int k, class T>
EMULATOR_INLINE void store_matrix_sync(typename emulator_element<T>::type *to,
                                       const fragment<accumulator, m, n, k, T> &f, unsigned ldm,
                                       layout_t layout) {
    EMULATOR_MATRIX_CALL(store_matrix)(to, ldm, f.emulator_form, layout == mem_row_major, f.x);
}

template <int m, int n, int k, class D, class T, class LayoutA, class LayoutB, class C>
EMULATOR_INLINE void mma_sync(fragment<accumulator, m, n, k, D> &d,
                              const fragment<matrix_a, m, n, k, T, LayoutA> &a,
                              const fragment<matrix_b, m, n, k, T, LayoutB> &b,
                              const fragment<accumulator, m, n, k, C> &c, bool satf = false) {
    constexpr int of = emulator_element<T>::code, in = emulator_element<C>::code,
                  out = emulator_element<D>::code;
    constexpr bool whole = of == EMULATOR_OF_INT8 || of == EMULATOR_OF_UINT8;
    static_assert(
        whole == (in == EMULATOR_OF_INT) && whole == (out == EMULATOR_OF_INT) &&
            (of == EMULATOR_OF_HALF || (in != EMULATOR_OF_HALF && out != EMULATOR_OF_HALF)),
        "halves add up in float or half, __nv_bfloat16 in float, and chars in int");
    EMULATOR_MATRIX_CALL(mma)
    (a.emulator_form, c.emulator_form, d.emulator_form, satf, a.x, b.x, c.x, d.x);
}

} // namespace wmma
} // namespace nvcuda
