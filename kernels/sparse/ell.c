// From CSR to sliced ELL.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "lab/base/text.h"
#include <stdlib.h>

static int64_t slots_from(const csr_matrix *a, int64_t first) {
    int64_t longest = 0;
    for (int64_t row = first; row < smaller(first + 32, a->rows); row++)
        longest = larger(longest, csr_length(a, row));
    return 32 * longest;
}

int64_t ell_slots(const csr_matrix *a) {
    int64_t slots = 0;
    for (int64_t first = 0; first < a->rows; first += 32)
        slots += slots_from(a, first);
    return slots;
}

const ell_matrix *ell_convert(wl_run *run) {
    sparse_problem *p = wl_state(run);
    const csr_matrix *a = &p->a;
    ell_matrix *m = &p->ell;
    if (m->start)
        return m;
    double began = wl_now_us();
    int64_t slots = ell_slots(a), slices = wl_ceil_div(a->rows, 32);
    if (!sparse_admit(run, slots))
        return NULL;
    *m = (ell_matrix){slots, allocate(slices + 1, sizeof(int)), allocate(slots, sizeof(int)),
                      allocate(slots, sizeof(float))};
    for (int64_t s = 0; s < slices; s++)
        m->start[s + 1] = m->start[s] + (int)slots_from(a, 32 * s);
#pragma omp parallel for schedule(dynamic, 256) if (slots >= PARALLEL_FROM)
    for (int64_t s = 0; s < slices; s++)
        for (int slot = m->start[s]; slot < m->start[s + 1]; slot++) {
            int64_t row = 32 * s + slot % 32, k = (slot - m->start[s]) / 32;
            bool real = row < a->rows && k < csr_length(a, row);
            m->column[slot] = real ? a->column[a->start[row] + k] : -1;
            m->value[slot] = real ? a->value[a->start[row] + k] : 0;
        }
    m->convert_us = wl_now_us() - began;
    return m;
}

void ell_free(ell_matrix *m) {
    free(m->start);
    free(m->column);
    free(m->value);
    *m = (ell_matrix){0};
}
