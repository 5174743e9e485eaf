// Plans and launches of the two variants that keep A on the chip: resident.cu and cluster.cu.
#include "kernels/jacobi/jacobi.h"

#include "kernels/common.h"
#include <inttypes.h>

// What a thread needs beside its part of A.
enum { OTHER_REGISTERS = 40 };

// The floats that each thread of an SM's only block can keep in registers. Each quarter of an SM
// has its own registers, and gives them out by eights.
static int64_t room_in_registers(const wl_limits *limits, int64_t threads) {
    int64_t each = limits->registers_per_sm / (wl_ceil_div(threads, 128) * 128) / 8 * 8;
    return smaller(each, 255) - OTHER_REGISTERS;
}

static bool valid_block_size(const wl_limits *limits, int64_t threads) {
    return threads % 32 == 0 && threads <= limits->threads_per_block;
}

static void define(wl_run *run, const char *name, int64_t value) {
    wl_define(run, name, "%" PRId64, value);
}

// ---- All the SMs ----

// Each row in registers is unrolled with its shuffles, so these limits keep a compile under 0.4 s.
// The second leaves time for the code of the rows in shared memory.
enum { UNROLLED_ROWS = 64, UNROLLED_BESIDE_SHARED = 32 };

typedef struct {
    wl_plan plan;
    int64_t columns, in_registers, shared_bytes;
    const char *refusal; // NULL if it can run
} resident_layout;

static resident_layout lay_out_resident(wl_run *run, wl_plan plan) {
    const jacobi_problem *p = wl_state(run);
    const wl_limits *limits = wl_device_limits(run);
    // 16 rows fill a cache line of `exchange`, which is slower when several blocks write to it.
    int64_t tile =
        larger(smaller(p->n, 16), limits->cooperative ? wl_ceil_div(p->n, limits->sms) : 1);
    plan.threads = wl_or(plan.threads, smaller(256, wl_ceil_div(p->n, 32) * 32));
    plan.tile = wl_or(plan.tile, plan.blocks ? wl_ceil_div(p->n, plan.blocks) : tile);
    plan.blocks = wl_ceil_div(p->n, plan.tile);

    resident_layout l = {plan, .columns = wl_ceil_div(p->n, plan.threads)};
    if (!valid_block_size(limits, plan.threads))
        l.refusal = "threads must be a multiple of 32, and no more than a block can have";
    else if (limits->cooperative && plan.blocks > limits->sms)
        l.refusal = "tile must be at least n over the number of SMs: all blocks run at once";
    else if (plan.tile > plan.threads)
        l.refusal = "tile must be at most threads: a thread finishes each row";
    if (l.refusal)
        return l;

    int64_t row_bytes = l.columns * plan.threads * sizeof(float);
    int64_t warp_sums_bytes = 2 * plan.threads / 32 * plan.tile * sizeof(float);
    int64_t free_bytes = limits->shared_per_block - warp_sums_bytes - 16;
    // While x arrives, each element of it takes two registers.
    int64_t rows_that_fit = room_in_registers(limits, plan.threads) / l.columns - 2;
    int64_t wanted = plan.tile;
    if (plan.tile > smaller(rows_that_fit, UNROLLED_ROWS))
        wanted = larger(UNROLLED_BESIDE_SHARED, plan.tile - free_bytes / row_bytes);
    l.in_registers = smaller(smaller(plan.tile, wanted), rows_that_fit);
    l.shared_bytes = (plan.tile - l.in_registers) * row_bytes;
    if (l.in_registers < 1 || l.shared_bytes > free_bytes)
        l.refusal = "a block's rows of A must fit its registers and shared memory; lower n";
    return l;
}

static void adopt_resident(wl_run *run, wl_plan *plan, const resident_layout *l) {
    // The kernel does not read it. It tells a card's plan, with one launch, from the emulator's.
    wl_define(run, "WARPLAB_ONE_LAUNCH", "%d", wl_device_limits(run)->cooperative);
    *plan = l->plan;
    define(run, "THREADS", plan->threads);
    define(run, "COLUMNS", l->columns);
    define(run, "IN_REGISTERS", l->in_registers);
}

void jacobi_plan_resident(wl_run *run, wl_plan *plan) {
    resident_layout l = lay_out_resident(run, *plan);
    if (l.refusal)
        wl_fail(run, WL_INVALID, "%s", l.refusal);
    adopt_resident(run, plan, &l);
}

bool jacobi_fit_resident(wl_run *run, wl_plan *plan) {
    resident_layout l = lay_out_resident(run, *plan);
    if (l.refusal || !wl_device_limits(run)->cooperative ||
        wl_or(plan->blocks, l.plan.blocks) != l.plan.blocks)
        return false;
    adopt_resident(run, plan, &l);
    return true;
}

void jacobi_solve_resident(wl_run *run, const wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    bool cooperative = wl_device_limits(run)->cooperative;
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .shared_bytes = lay_out_resident(run, *plan).shared_bytes,
                      .cooperative = cooperative};
    size_t exchange_bytes = 2 * sizeof(uint64_t) * wl_ceil_div(p->n, 16) * 16;
    void *exchange = wl_scratch(run, "exchange", exchange_bytes);
    if (cooperative)
        wl_clear(run, exchange, exchange_bytes);
    int steps = cooperative ? p->iterations : 1;
    jacobi_count_work(run, p->iterations / steps);
    for (int step = 0; step < p->iterations && !wl_failed(run); step += steps) {
        const float *x = jacobi_step_vectors(run, step).x;
        float *next = jacobi_step_vectors(run, step + steps - 1).next;
        wl_launch(run, &shape, JACOBI_ARGUMENTS(run, p), WL_ARG(x), WL_ARG(next), WL_ARG(steps),
                  WL_ARG(exchange));
    }
}

// ---- One cluster ----

enum {
    ONE_BLOCK_ROWS = 128, // up to here, a barrier costs less than more SMs gain
    MOST_FLOATS = 256,    // floats in a thread; those beyond its registers spill, slowly
    MOST_ROWS = 4096,     // padding included: two copies of x fit shared memory
};

typedef struct {
    wl_plan plan;
    int64_t lanes, float4s, floats_per_thread;
    const char *refusal; // NULL if it can run
} cluster_layout;

static int64_t threads_for(int64_t n, const wl_plan *plan, int64_t lanes) {
    return wl_ceil_div(wl_ceil_div(n, plan->blocks * plan->tile) * lanes, 32) * 32;
}

// Few lanes a row mean few shuffles. There are just enough to give each of an SM's four schedulers
// a warp, and each thread at most 128 floats.
static int64_t automatic_threads(int64_t n, const wl_plan *plan, int64_t most) {
    int64_t lanes = plan->tile;
    while (lanes < 32 && n > 32 && threads_for(n, plan, 2 * lanes) <= most &&
           (threads_for(n, plan, lanes) < 128 || plan->tile * n > 128 * lanes))
        lanes *= 2;
    return smaller(threads_for(n, plan, lanes), most);
}

static cluster_layout lay_out_cluster(wl_run *run, wl_plan plan) {
    int64_t n = ((const jacobi_problem *)wl_state(run))->n;
    const wl_limits *limits = wl_device_limits(run);
    int64_t most_blocks = larger(limits->cluster_blocks, 1);
    int64_t blocks = n <= ONE_BLOCK_ROWS ? 1 : power_of_two_from(wl_ceil_div(n, 32));
    plan.blocks = wl_or(plan.blocks, smaller(blocks, most_blocks));
    plan.tile = wl_or(plan.tile, n <= 64 ? 1 : 4);
    if (plan.blocks > most_blocks)
        return (cluster_layout){
            plan, .refusal = most_blocks == 1 ? "blocks must be 1: this device has no clusters"
                                              : "blocks must fit one cluster: 16 at most"};
    if (plan.tile > 32 || plan.tile != power_of_two_from(plan.tile))
        return (cluster_layout){plan, .refusal = "tile must be 1, 2, 4, 8, 16 or 32"};
    plan.threads = wl_or(plan.threads, automatic_threads(n, &plan, limits->threads_per_block));
    if (!valid_block_size(limits, plan.threads))
        return (cluster_layout){plan, .refusal = "threads must be a multiple of 32, and no "
                                                 "more than a block can have"};

    cluster_layout l = {plan, .lanes = 32};
    while (l.lanes > plan.tile && threads_for(n, &plan, l.lanes) > plan.threads)
        l.lanes /= 2;
    l.float4s = wl_ceil_div(n, 4 * l.lanes);
    l.floats_per_thread = 4 * l.float4s * plan.tile;
    int64_t rows = plan.blocks * plan.threads / l.lanes * plan.tile;
    if (rows < n || l.floats_per_thread > MOST_FLOATS)
        l.refusal = "A must fit the cluster, at most 256 floats a thread; lower n, or raise "
                    "threads or blocks";
    else if (rows > MOST_ROWS)
        l.refusal = "blocks, threads and tile make room for over 4096 rows; lower one of them";
    return l;
}

static void adopt_cluster(wl_run *run, wl_plan *plan, const cluster_layout *l) {
    *plan = l->plan;
    define(run, "THREADS", plan->threads);
    define(run, "BLOCKS", plan->blocks);
    define(run, "LANES", l->lanes);
    define(run, MACRO_NAME(FLOAT4S), l->float4s);
}

void jacobi_plan_cluster(wl_run *run, wl_plan *plan) {
    cluster_layout l = lay_out_cluster(run, *plan);
    if (l.refusal)
        wl_fail(run, WL_INVALID, "%s", l.refusal);
    adopt_cluster(run, plan, &l);
}

bool jacobi_fit_cluster(wl_run *run, wl_plan *plan) {
    cluster_layout l = lay_out_cluster(run, *plan);
    if (l.refusal || l.floats_per_thread > room_in_registers(wl_device_limits(run), l.plan.threads))
        return false;
    adopt_cluster(run, plan, &l);
    return true;
}

void jacobi_solve_cluster(wl_run *run, const wl_plan *plan) {
    const jacobi_problem *p = wl_state(run);
    wl_shape shape = {.grid = {plan->blocks},
                      .block = {plan->threads},
                      .cluster = plan->blocks > 1 ? (int)plan->blocks : 0};
    jacobi_count_work(run, 1);
    wl_launch(run, &shape, JACOBI_ARGUMENTS(run, p), WL_ARG(wl_device(run, "x")),
              WL_ARG(p->iterations));
}
