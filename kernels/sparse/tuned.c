// Plans and launches of the variants with a format of their own, and `tuned`'s choice of kernel.
#include "kernels/sparse/sparse.h"

#include "kernels/common.h"
#include "kernels/grid_reduction.h"
#include <inttypes.h>
#include <string.h>

static void define(wl_run *run, const char *name, int64_t value) {
    wl_define(run, name, "%" PRId64, value);
}

// ---- Slices ----

static double bytes_of(const sparse_problem *p, const sliced_matrix *m) {
    return (m->narrow ? 6.0 : 8.0) * (double)off_diagonal_entries(p) +
           (m->scaled ? 4.0 : 8.0) * p->a.rows;
}

static const sliced_matrix *plan_slices(wl_run *run, wl_plan *plan, bool tuned) {
    const sparse_problem *p = wl_state(run);
    // A small matrix gets short slices: enough to fill the card, but all in one wave. Most slices
    // are shorter than the tile, so it is twice a lane's share.
    int64_t share = 2 * off_diagonal_entries(p) / (resident_blocks(run, 256) * 256);
    plan->threads = wl_or(plan->threads, 256);
    plan->tile = wl_or(plan->tile, clamped(power_of_two_from(share), 4, 32));
    require_whole_warps(run, plan);
    if (plan->tile > 1024)
        wl_fail(run, WL_INVALID, "tile must be at most 1024");
    const sliced_matrix *m = wl_failed(run) ? NULL : sliced_convert(run, (int)plan->tile, tuned);
    if (m)
        plan->blocks = wl_or(plan->blocks, wl_ceil_div(m->count, plan->threads / 32));
    wl_define(run, "TILE", "0"); // only the format depends on it, so one kernel serves all
    return m;
}

static void attach_slices(wl_run *run, const wl_plan *plan, bool tuned) {
    const sparse_problem *p = wl_state(run);
    const sliced_matrix *m = sliced_convert(run, (int)plan->tile, tuned);
    if (!m)
        return;
    int64_t n = p->a.rows;
    wl_attach(run, "slices", WL_INT32, m->uniform_width ? 0 : 4 * (int64_t)m->count, m->slices);
    wl_attach(run, "splits", WL_INT32, 2 * (int64_t)m->split_count, m->splits);
    wl_attach(run, "offset", WL_INT32, m->narrow ? m->slots / 2 : m->slots, m->offset);
    wl_attach(run, "value", WL_FLOAT, m->slots, m->value);
    wl_attach(run, "diagonal", WL_FLOAT, m->scaled ? 0 : n, m->diagonal);
    wl_attach(run, "sorted_b", WL_FLOAT, n, m->b);
    if (m->order)
        wl_attach(run, "order", WL_INT32, n, m->order);
    sparse_report_format(run, m->slots, off_diagonal_entries(p), m->convert_us);
}

static void solve_slices(wl_run *run, const wl_plan *plan, bool tuned) {
    const sparse_problem *p = wl_state(run);
    const sliced_matrix *m = &p->sliced;
    int steps = p->method.iterations;
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}};
    void *parts = wl_scratch(run, "parts", (m->split_count ? m->count : 1) * sizeof(float));
    void *tickets = wl_scratch(run, "tickets", larger(m->split_count, 1) * sizeof(unsigned));
    sparse_count_work(run, bytes_of(p, m), steps);
    for (int step = 0; step < steps && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        void *order = m->order && step == steps - 1 ? wl_device(run, "order") : NULL;
        shape.early = tuned && wl_device_limits(run)->dependent_launch && step > 0;
        wl_argument arguments[] = {WL_ARG(m->count),
                                   WL_ARG(wl_device(run, "slices")),
                                   WL_ARG(wl_device(run, "offset")),
                                   WL_ARG(wl_device(run, "value")),
                                   WL_ARG(wl_device(run, "diagonal")),
                                   WL_ARG(wl_device(run, "sorted_b")),
                                   WL_ARG(v.x),
                                   WL_ARG(v.next),
                                   WL_ARG(order),
                                   WL_ARG(wl_device(run, "splits")),
                                   WL_ARG(parts),
                                   WL_ARG(tickets),
                                   WL_ARG(p->a.rows),
                                   WL_ARG(step % 2),
                                   {0}};
        if (!tuned) // its arguments end with `tickets`
            arguments[12] = (wl_argument){0};
        wl_launch_list(run, &shape, arguments);
    }
}

void sparse_plan_balanced(wl_run *run, wl_plan *plan) { plan_slices(run, plan, false); }
void sparse_attach_balanced(wl_run *run, const wl_plan *plan) { attach_slices(run, plan, false); }
void sparse_solve_balanced(wl_run *run, const wl_plan *plan) { solve_slices(run, plan, false); }

// ---- Panels ----

static const panel_matrix *plan_panels(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    int64_t each = off_diagonal_entries(p) / wl_device_limits(run)->sms;
    plan->threads = wl_or(plan->threads, each >= 8192 ? 1024 : 256);
    require_whole_warps(run, plan);
    if (plan->blocks > 1 << 20)
        wl_fail(run, WL_INVALID, "blocks must be at most 2^20");
    const panel_matrix *m =
        wl_failed(run) ? NULL : panels_convert(run, (int)plan->threads, (int)plan->blocks);
    if (m)
        plan->blocks = m->count;
    define(run, "THREADS", plan->threads);
    return m;
}

void sparse_plan_by_column(wl_run *run, wl_plan *plan) {
    const panel_matrix *m = plan_panels(run, plan);
    if (m && !m->value)
        wl_fail(run, WL_INVALID,
                "a panel's %d partial sums must fit shared memory; raise blocks or lower threads",
                m->most_sums);
}

void sparse_attach_by_column(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    const panel_matrix *m = panels_convert(run, (int)plan->threads, (int)plan->blocks);
    if (!m)
        return;
    wl_attach(run, "panels", WL_INT32, m->count * (int64_t)(sizeof(Panel) / sizeof(int)),
              m->panels);
    wl_attach(run, "value", WL_FLOAT, m->slots, m->value);
    wl_attach(run, "code", WL_INT32, m->slots, m->code);
    wl_attach(run, "base", WL_INT32, m->slots / GROUP_ENTRIES, m->base);
    wl_attach(run, "sums_end", WL_INT32, wl_ceil_div(p->a.rows, 2), m->sums_end);
    wl_attach(run, "diagonal", WL_FLOAT, p->a.rows, p->diagonal);
    sparse_report_format(run, m->slots, off_diagonal_entries(p), m->convert_us);
}

void sparse_solve_by_column(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .shared_bytes = p->by_column.most_sums * sizeof(float)};
    sparse_count_work(run, 8.0 * (double)off_diagonal_entries(p) + 10.0 * p->a.rows,
                      p->method.iterations);
    for (int step = 0; step < p->method.iterations && !wl_failed(run); step++) {
        jacobi_vectors v = jacobi_step_vectors(run, step);
        shape.early = wl_device_limits(run)->dependent_launch && step > 0;
        wl_launch(run, &shape, WL_ARG(wl_device(run, "panels")), WL_ARG(wl_device(run, "value")),
                  WL_ARG(wl_device(run, "code")), WL_ARG(wl_device(run, "base")),
                  WL_ARG(wl_device(run, "sums_end")), WL_ARG(wl_device(run, "diagonal")),
                  WL_ARG(wl_device(run, "b")), WL_ARG(v.x), WL_ARG(v.next));
    }
}

// ---- On the chip ----

// Blocks that need each other's rows must all be resident to take every step in one launch.
static bool in_one_launch(const wl_run *run, const resident_shape *s) {
    return !s->halo || wl_device_limits(run)->cooperative;
}

static void adopt_resident(wl_run *run, wl_plan *plan, const resident_shape *s) {
    const sparse_problem *p = wl_state(run);
    plan->threads = s->threads;
    plan->blocks = s->blocks;
    plan->tile = s->depth;
    // The kernel does not read it. It tells a card's plan, with one launch, from the emulator's.
    define(run, "WARPLAB_ONE_LAUNCH", in_one_launch(run, s));
    define(run, "THREADS", s->threads);
    define(run, "ROWS", s->rows);
    define(run, "WIDTH", s->width);
    define(run, "HALO", s->halo);
    define(run, "HAS_REST", s->has_rest);
    define(run, "SCALED", p->scalable);
}

void sparse_plan_resident(wl_run *run, wl_plan *plan) {
    resident_shape s = resident_fit(run, plan->threads, plan->blocks, plan->tile);
    if (s.refusal)
        wl_fail(run, WL_INVALID, "%s", s.refusal);
    adopt_resident(run, plan, &s);
}

void sparse_attach_resident(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    resident_shape s = resident_fit(run, plan->threads, plan->blocks, plan->tile);
    const resident_matrix *m = resident_convert(run, s);
    int64_t rows = (int64_t)s.blocks * s.rows * s.threads, rest = m->rest_start[rows];
    wl_attach(run, "halo", WL_INT32, (int64_t)s.blocks * s.halo * s.threads, m->halo);
    wl_attach(run, "column", WL_INT32, rows * s.width, m->column);
    wl_attach(run, "value", WL_FLOAT, rows * s.width, m->value);
    wl_attach(run, "diagonal", WL_FLOAT, p->scalable ? 0 : rows, m->diagonal);
    wl_attach(run, "block_b", WL_FLOAT, rows, m->b);
    wl_attach(run, "rest_start", WL_INT32, s.has_rest ? rows + 1 : 0, m->rest_start);
    wl_attach(run, "rest_column", WL_INT32, rest, m->rest_column);
    wl_attach(run, "rest_value", WL_FLOAT, rest, m->rest_value);
    sparse_report_format(run, rows * s.width + rest, off_diagonal_entries(p), m->convert_us);
}

void sparse_solve_resident(wl_run *run, const wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    const resident_shape *s = &p->resident.shape;
    int n = p->a.rows, all = p->method.iterations, most = in_one_launch(run, s) ? all : s->depth;
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .shared_bytes = resident_shared_bytes(s),
                      .cooperative = s->halo && most > s->depth};
    size_t exchange_bytes = 2 * sizeof(uint64_t) * (shape.cooperative ? n : 1);
    void *exchange = wl_scratch(run, "exchange", exchange_bytes);
    if (shape.cooperative)
        wl_clear(run, exchange, exchange_bytes);
    int launches = (int)wl_ceil_div(all, most);
    sparse_count_work(run, 8.0 * (double)off_diagonal_entries(p) + 4.0 * n, launches);
    for (int launch = 0; launch < launches && !wl_failed(run); launch++) {
        const float *x = jacobi_step_vectors(run, launch).x;
        float *next = jacobi_step_vectors(run, launch == launches - 1 ? all - 1 : launch).next;
        wl_launch(run, &shape, WL_ARG(n), WL_ARG(s->own_rows), WL_ARG(wl_device(run, "halo")),
                  WL_ARG(wl_device(run, "column")), WL_ARG(wl_device(run, "value")),
                  WL_ARG(wl_device(run, "diagonal")), WL_ARG(wl_device(run, "block_b")),
                  WL_ARG(wl_device(run, "rest_start")), WL_ARG(wl_device(run, "rest_column")),
                  WL_ARG(wl_device(run, "rest_value")), WL_ARG(x), WL_ARG(next),
                  WL_ARG((int)smaller(most, all - launch * most)), WL_ARG(exchange));
    }
}

// ---- The choice ----

static bool fit_resident(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    if (wl_device_limits(run)->own_source)
        return false;
    // The search for the best depth is slow, and a depth of 1 shows whether there is a halo.
    int64_t depth = p->method.iterations < EXCHANGE_PAYS_FROM ? wl_or(plan->tile, 1) : plan->tile;
    resident_shape s = resident_fit(run, plan->threads, plan->blocks, depth);
    if (s.refusal || !in_one_launch(run, &s) || !resident_pays(p, &s))
        return false;
    adopt_resident(run, plan, &s);
    return true;
}

static bool fit_panels(wl_run *run, wl_plan *plan) {
    if (wl_device_limits(run)->own_source || plan->blocks || plan->tile || !panels_pay(run))
        return false;
    wl_plan tried = *plan;
    const panel_matrix *m = plan_panels(run, &tried);
    if (m && m->value)
        *plan = tried;
    return m && m->value;
}

static void plan_streaming(wl_run *run, wl_plan *plan) {
    const sparse_problem *p = wl_state(run);
    const sliced_matrix *m = plan_slices(run, plan, true);
    if (!m)
        return;
    wl_define(run, "OFFSET", "%s", m->narrow ? "short" : "int");
    define(run, "WIDTH", m->uniform_width);
    define(run, "WIDE_SLICES", !m->uniform_width && m->width >= 8);
    define(run, "SCALED", m->scaled);
    define(run, "FITS_L2", fits_l2(run, bytes_of(p, m) + 2.0 * sizeof(float) * p->a.rows));
}

void sparse_plan_tuned(wl_run *run, wl_plan *plan) {
    if (fit_resident(run, plan))
        plan->source = "resident.cu";
    else if (fit_panels(run, plan))
        plan->source = "by-column.cu";
    else
        plan_streaming(run, plan);
}

void sparse_attach_tuned(wl_run *run, const wl_plan *plan) {
    if (strcmp(plan->source, "resident.cu") == 0)
        sparse_attach_resident(run, plan);
    else if (strcmp(plan->source, "by-column.cu") == 0)
        sparse_attach_by_column(run, plan);
    else
        attach_slices(run, plan, true);
}

void sparse_solve_tuned(wl_run *run, const wl_plan *plan) {
    if (strcmp(plan->source, "resident.cu") == 0)
        sparse_solve_resident(run, plan);
    else if (strcmp(plan->source, "by-column.cu") == 0)
        sparse_solve_by_column(run, plan);
    else
        solve_slices(run, plan, true);
}
