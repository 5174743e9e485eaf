// The variants of sparse, with the plans and launches of those that read a standard format.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "lab/device/blas.h"

static void attach_csr(wl_run *run, const wl_plan *plan) {
    (void)plan;
    const csr_matrix *a = &((const sparse_problem *)wl_state(run))->a;
    wl_attach(run, "start", WL_INT32, a->rows + 1, a->start);
    wl_attach(run, "column", WL_INT32, csr_entries(a), a->column);
    wl_attach(run, "value", WL_FLOAT, csr_entries(a), a->value);
    sparse_report_format(run, csr_entries(a), csr_entries(a), 0);
}

static void attach_ell(wl_run *run, const wl_plan *plan) {
    (void)plan;
    const csr_matrix *a = &((const sparse_problem *)wl_state(run))->a;
    const ell_matrix *m = ell_convert(run);
    if (!m)
        return;
    wl_attach(run, "ell_start", WL_INT32, wl_ceil_div(a->rows, 32) + 1, m->start);
    wl_attach(run, "ell_column", WL_INT32, m->slots, m->column);
    wl_attach(run, "ell_value", WL_FLOAT, m->slots, m->value);
    sparse_report_format(run, m->slots, csr_entries(a), m->convert_us);
}

static void plan_thread_row(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    plan->threads = wl_or(plan->threads, 256);
    plan->blocks = wl_ceil_div(p->a.rows, plan->threads);
}

static void plan_teams(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    int64_t mean_length = csr_entries(&p->a) / p->a.rows;
    plan->threads = wl_or(plan->threads, 256);
    plan->tile = wl_or(plan->tile, clamped(power_of_two_from(mean_length), 2, 32));
    plan->blocks = wl_ceil_div(p->a.rows * plan->tile, plan->threads);
    require_whole_warps(run, plan);
    if (plan->tile > 32 || plan->tile != power_of_two_from(plan->tile))
        wl_fail(run, WL_INVALID, "tile must be 1, 2, 4, 8, 16 or 32: teams divide a warp");
}

static void solve_steps(wl_run *run, const wl_plan *plan, void *start, void *column, void *value) {
    const sparse_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    sparse_count_csr_work(run);
    for (int step = 0; step < p->method.iterations && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        wl_launch(run, &shape, WL_ARG(p->a.rows), WL_ARG(start), WL_ARG(column), WL_ARG(value),
                  WL_ARG(wl_device(run, "b")), WL_ARG(v.x), WL_ARG(v.next));
    }
}

static void solve_csr(wl_run *run, const wl_plan *plan) {
    solve_steps(run, plan, wl_device(run, "start"), wl_device(run, "column"),
                wl_device(run, "value"));
}

static void solve_ell(wl_run *run, const wl_plan *plan) {
    solve_steps(run, plan, wl_device(run, "ell_start"), wl_device(run, "ell_column"),
                wl_device(run, "ell_value"));
}

// Sliced ELL is the second way, unless it is large and nearly all padding, and so cannot win.
static void plan_cusparse(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    int64_t most_slots = clamped(4 * (int64_t)csr_entries(&p->a), 1 << 24, INT32_MAX);
    plan_thread_row(run, plan);
    plan->ways = ell_slots(&p->a) <= most_slots ? 2 : 1;
}

static void attach_cusparse(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    attach_csr(run, plan);
    if (plan->ways > 1)
        attach_ell(run, plan);
    wl_attach(run, "diagonal", WL_FLOAT, p->a.rows, p->diagonal);
}

static spmv_call describe_product(wl_run *run) {
    const sparse_problem *p = wl_state(run);
    spmv_call call = {p->a.rows,
                      csr_entries(&p->a),
                      wl_device(run, "start"),
                      wl_device(run, "column"),
                      wl_device(run, "value"),
                      .result = wl_scratch(run, "product", p->a.rows * sizeof(float))};
    if (wl_way(run) == 1) {
        call.slots = p->ell.slots;
        call.slice_start = wl_device(run, "ell_start");
        call.slice_column = wl_device(run, "ell_column");
        call.slice_value = wl_device(run, "ell_value");
    }
    return call;
}

// After the first step x is updated in place, which leaves more of the L2 to A.
static void solve_cusparse(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    spmv_call call = describe_product(run);
    float *x = wl_device(run, "x");
    double analysis_us = 0;
    sparse_count_csr_work(run);
    for (int step = 0; step < p->method.iterations && !wl_failed(run); step++) {
        call.x = step == 0 ? jacobi_step_vectors(run, 0).x : x;
        // A checked solve comes before the timed ones.
        call.analysis_us = step == 0 && wl_checking(run) ? &analysis_us : NULL;
        spmv_queue(run, &call);
        wl_launch(run, &shape, WL_ARG(p->a.rows), WL_ARG(wl_device(run, "diagonal")),
                  WL_ARG(wl_device(run, "b")), WL_ARG(call.result), WL_ARG(call.x), WL_ARG(x));
    }
    if (wl_checking(run))
        sparse_report_format(run, wl_or(call.slots, call.entries), call.entries,
                             analysis_us + (call.slots ? p->ell.convert_us : 0));
}

#define A_THREAD_PER_ROW                                                                           \
    .threads = "rows per block", .blocks = "enough for a thread per row", .plan = plan_thread_row

const wl_variant sparse_variants[] = {
    {"thread-row", "A thread per row of the CSR: simple, and as slow as the longest row.",
     "thread-row.cu", "jacobi", WL_THREADS | WL_BASELINE, A_THREAD_PER_ROW, .solve = solve_csr,
     .attach = attach_csr},
    {"teams", "Several lanes a row: loads coalesce, but short rows leave lanes idle.", "teams.cu",
     "jacobi", WL_THREADS | WL_TILE, .threads = "threads per block; whole warps",
     .blocks = "enough for a team per row", .tile = "lanes that share a row", .plan = plan_teams,
     .solve = solve_csr, .attach = attach_csr},
    {"sliced", "Sliced ELL: 32 rows are interleaved, and padded to the longest of them.",
     "sliced.cu", "jacobi", WL_THREADS, A_THREAD_PER_ROW, .solve = solve_ell, .attach = attach_ell},
    {"balanced", "Rows are sorted by length and long ones split: every warp has like work.",
     "balanced.cu", "jacobi", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "32 for each slice of the block", .blocks = "blocks that stride over the slices",
     .tile = "the most entries that a lane takes", .plan = sparse_plan_balanced,
     .solve = sparse_solve_balanced, .attach = sparse_attach_balanced},
    {"by-column", "A block's entries are sorted by column, so scattered loads of x share sectors.",
     "by-column.cu", "jacobi", WL_THREADS | WL_BLOCKS, .threads = "threads per block; whole warps",
     .blocks = "panels: runs of rows with equally many entries", .plan = sparse_plan_by_column,
     .solve = sparse_solve_by_column, .attach = sparse_attach_by_column},
    {"resident", "A stays in registers and x in shared memory; only the halos travel.",
     "resident.cu", "jacobi", WL_THREADS | WL_BLOCKS | WL_TILE,
     .threads = "threads per block; whole warps", .blocks = "blocks that share out the rows",
     .tile = "steps between two exchanges of halos", .plan = sparse_plan_resident,
     .solve = sparse_solve_resident, .attach = sparse_attach_resident},
    {"tuned", "resident or by-column where they pay; else balanced, with fewer bytes.", "tuned.cu",
     "jacobi", WL_THREADS | WL_BLOCKS | WL_TILE, .threads = "threads per block; whole warps",
     .blocks = "blocks that share out the rows", .tile = "as in resident or in balanced",
     .plan = sparse_plan_tuned, .solve = sparse_solve_tuned, .attach = sparse_attach_tuned},
    {"cusparse", "The vendor's faster product, CSR or sliced ELL, and a small update kernel.",
     "cusparse.cu", "jacobi_update", WL_CUSPARSE, .threads = "those of the update kernel",
     .blocks = "enough for a thread per row", .plan = plan_cusparse, .solve = solve_cusparse,
     .attach = attach_cusparse},
    {0},
};
