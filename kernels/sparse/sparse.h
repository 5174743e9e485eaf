// What the files of the sparse experiment share: Jacobi's method on a matrix in CSR, and the other
// formats that variants convert it to. Each format is made when it is first asked for, and kept
// until it is asked for with other settings.
#pragma once
#include "kernels/jacobi/method.h"
#include <stdalign.h>

#include "kernels/sparse/panel.cuh"
#include "kernels/sparse/slice.cuh"

// Sliced ELL, as cuSPARSE defines it; see sliced.cu.
typedef struct {
    int64_t slots;
    int *start, *column;
    float *value;
    double convert_us;
} ell_matrix;

// Slices of nearly equal work; see balanced.cu.
typedef struct {
    int width;  // the most entries that a lane gets
    bool tuned; // it may be narrow, uniform and scaled
    int count, split_count;
    int64_t slots;
    bool narrow;       // offsets have 16 bits
    bool scaled;       // rows are divided by their diagonal
    int uniform_width; // if not 0, slice s is the 32 rows from 32 s, all padded to this length
    Slice *slices;
    SplitRow *splits;
    int *order; // the row of A that each row here is, or NULL if none has moved
    void *offset;
    float *value, *b, *diagonal;
    double convert_us;
} sliced_matrix;

// Panels whose entries are sorted by column; see by-column.cu.
typedef struct {
    int threads, count;
    bool automatic; // `count` was not given
    int most_sums;  // of a panel; the entries are left out if that is too many
    int64_t slots;
    Panel *panels;
    float *value;
    unsigned *code;
    int *base;
    uint16_t *sums_end;
    double convert_us;
} panel_matrix;

// Each block's share of the matrix; see resident.cu.
typedef struct {
    int threads, blocks, depth;
    int own_rows;          // of a block
    int rows, width, halo; // of a thread, as in the kernel
    bool has_rest;         // some rows are longer than `width`
    const char *refusal;   // NULL if it fits the chip
} resident_shape;
static inline int64_t resident_shared_bytes(const resident_shape *s) {
    return 2 * (int64_t)sizeof(float) * (s->rows + s->halo) * s->threads;
}

typedef struct {
    resident_shape shape;
    int *halo, *column, *rest_start, *rest_column;
    float *value, *b, *diagonal, *rest_value;
    double convert_us;
} resident_matrix;

// The experiment's wl_state.
typedef struct {
    jacobi_problem method;
    csr_matrix a;
    float *diagonal, *b;
    bool scalable; // dividing the rows by their diagonal beforehand costs no accuracy
    ell_matrix ell;
    sliced_matrix sliced;
    panel_matrix by_column;
    resident_matrix resident;
} sparse_problem;

// Most formats keep the diagonal apart. These give a row's other entries.
static inline int off_diagonal_count(const sparse_problem *p, int64_t row) {
    return csr_length(&p->a, row) - 1;
}
static inline int64_t off_diagonal_entries(const sparse_problem *p) {
    return csr_entries(&p->a) - p->a.rows;
}
static inline int off_diagonal_entry(const sparse_problem *p, int64_t row, int k) {
    int at = p->a.start[row] + k;
    return at + (p->a.column[at] >= row);
}

extern const wl_variant sparse_variants[];

void sparse_generate(wl_run *run, int64_t n, csr_matrix *a);

// Refuses a converted matrix that has too many slots for its indices, or for the host's memory.
bool sparse_admit(wl_run *run, int64_t slots);
// Fills the columns about a variant's format, which stores `slots` values for `entries`.
void sparse_report_format(wl_run *run, int64_t slots, int64_t entries, double convert_us);
// Sets the bytes and operations behind a row's rates. A and b take `bytes` without padding.
// Each launch reads them and x, and writes x.
void sparse_count_work(wl_run *run, double bytes, int launches);
void sparse_count_csr_work(wl_run *run);

// These return NULL after a failure.
int64_t ell_slots(const csr_matrix *a);
const ell_matrix *ell_convert(wl_run *run);
void ell_free(ell_matrix *m);
const sliced_matrix *sliced_convert(wl_run *run, int width, bool tuned);
void sliced_free(sliced_matrix *m);

// `count` may be WL_AUTO.
const panel_matrix *panels_convert(wl_run *run, int threads, int count);
bool panels_pay(wl_run *run); // whether this format is likely to beat slices
void panels_free(panel_matrix *m);

enum { EXCHANGE_PAYS_FROM = 8 }; // steps; in a shorter solve, only a shape with no halo pays
// Each of the three may be WL_AUTO.
resident_shape resident_fit(wl_run *run, int64_t threads, int64_t blocks, int64_t depth);
bool resident_pays(const sparse_problem *p, const resident_shape *s); // whether it beats slices
const resident_matrix *resident_convert(wl_run *run, resident_shape shape);
void resident_free(resident_matrix *m);

// The hooks of the upper variants.
void sparse_plan_balanced(wl_run *run, wl_plan *plan);
void sparse_attach_balanced(wl_run *run, const wl_plan *plan);
void sparse_solve_balanced(wl_run *run, const wl_plan *plan);
void sparse_plan_by_column(wl_run *run, wl_plan *plan);
void sparse_attach_by_column(wl_run *run, const wl_plan *plan);
void sparse_solve_by_column(wl_run *run, const wl_plan *plan);
void sparse_plan_resident(wl_run *run, wl_plan *plan);
void sparse_attach_resident(wl_run *run, const wl_plan *plan);
void sparse_solve_resident(wl_run *run, const wl_plan *plan);
void sparse_plan_tuned(wl_run *run, wl_plan *plan);
void sparse_attach_tuned(wl_run *run, const wl_plan *plan);
void sparse_solve_tuned(wl_run *run, const wl_plan *plan);
