// The generated matrices. An entry is -1, and one on the diagonal is the length of its row. So the
// diagonal dominates, and Jacobi's method converges.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "kernels/input_files.h"
#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

enum { GRID, CUBE, SKEWED }; // the choices of `matrix`

// Ends a row whose `count` columns are in place, and rise.
static void end_row(csr_matrix *a, int row, int count) {
    a->start[row + 1] = a->start[row] + count;
    for (int k = a->start[row]; k < a->start[row + 1]; k++)
        a->value[k] = a->column[k] == row ? (float)count : -1;
}

static bool make_room(wl_run *run, csr_matrix *a, int64_t n, int64_t entries) {
    failure why = {0};
    return pass_on(run, csr_allocate(a, n, n, entries, &why), &why);
}

static bool keep_going(wl_run *run, int64_t row, int64_t n) {
    return row % 4096 || wl_progress(run, (double)row / (double)n);
}

// The first n points of the smallest square or cube that has as many, each with its neighbours.
static void make_stencil(wl_run *run, int64_t n, int dimensions, csr_matrix *a) {
    int side = 1;
    while (pow(side, dimensions) < (double)n)
        side++;
    int strides[] = {1, side, side * side};
    if (!make_room(run, a, n, (2 * dimensions + 1) * n))
        return;
    for (int row = 0; row < n && keep_going(run, row, n); row++) {
        int *columns = a->column + a->start[row], count = 0;
        for (int axis = dimensions - 1; axis >= 0; axis--)
            if (row / strides[axis] % side > 0)
                columns[count++] = row - strides[axis];
        columns[count++] = row;
        for (int axis = 0; axis < dimensions; axis++)
            if (row / strides[axis] % side < side - 1 && row + strides[axis] < n)
                columns[count++] = row + strides[axis];
        end_row(a, row, count);
    }
}

// MT19937, so that a C++ program with std::mt19937 can make the same matrix.
enum { TWISTER_WORDS = 624 };
typedef struct {
    uint32_t words[TWISTER_WORDS];
    int next;
} twister;

static twister twister_from(uint32_t seed) {
    twister t = {{seed}};
    for (int i = 1; i < TWISTER_WORDS; i++)
        t.words[i] = 1812433253 * (t.words[i - 1] ^ t.words[i - 1] >> 30) + i;
    return t;
}

static uint32_t twister_draw(twister *t) {
    int i = t->next;
    t->next = (i + 1) % TWISTER_WORDS;
    uint32_t y = (t->words[i] & 0x80000000) | (t->words[t->next] & 0x7fffffff);
    y = t->words[i] = t->words[(i + 397) % TWISTER_WORDS] ^ y >> 1 ^ (y & 1) * 0x9908b0df;
    y ^= y >> 11;
    y ^= y << 7 & 0x9d2c5680;
    y ^= y << 15 & 0xefc60000;
    return y ^ y >> 18;
}

// 4 / u^(2/3) for a uniform u, and at most n / 16: 12 on average, and a few are thousands.
static int skewed_length(twister *t, int64_t n) {
    return (int)fmin((double)n / 16, 4 / pow((twister_draw(t) + 1.0) / 0x1p32, 2.0 / 3));
}

static int rising(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static void make_skewed(wl_run *run, int64_t n, csr_matrix *a) {
    const twister seeded = twister_from((uint32_t)wl_integer(run, "seed"));
    twister t = seeded;
    // A size that is far too large is refused before its entries are counted.
    if (!make_room(run, a, n, 12 * n))
        return;
    csr_free(a);
    int64_t entries = n;
    for (int row = 0; row < n && keep_going(run, row, n); row++)
        for (int left = skewed_length(&t, n); left > 0; left--, entries++)
            twister_draw(&t);
    if (wl_failed(run) || !make_room(run, a, n, entries))
        return;
    t = seeded;
    for (int row = 0; row < n && keep_going(run, row, n); row++) {
        int *columns = a->column + a->start[row], drawn = skewed_length(&t, n), count = 1;
        for (int k = 0; k < drawn; k++)
            columns[k] = (int)(twister_draw(&t) % (uint32_t)n);
        columns[drawn] = row;
        qsort(columns, drawn + 1, sizeof *columns, rising);
        for (int k = 1; k <= drawn; k++)
            if (columns[k] != columns[count - 1])
                columns[count++] = columns[k];
        end_row(a, row, count);
    }
}

void sparse_generate(wl_run *run, int64_t n, csr_matrix *a) {
    int64_t kind = wl_integer(run, "matrix");
    if (kind == SKEWED)
        make_skewed(run, n, a);
    else
        make_stencil(run, n, kind == GRID ? 2 : 3, a);
}
