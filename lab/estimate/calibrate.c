#include "lab/estimate/calibrate.h"

#include "lab/base/samples.h"
#include "lab/device/ceilings.h"
#include "lab/device/probe.h"
#include "lab/estimate/model.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char KERNELS[] =
    "nothing nothing_early spin rolled_loop chain_int chain_fp32 chain_fp64 chain_special "
    "chain_half tensor_half tensor_half_sum tensor_tf32 tensor_int8 tensor_double "
    "chain_shuffle chain_shared chain_barrier chain_fence chain_constant chain_l1 chain_far "
    "read_all write_all copy_all read_scattered write_scattered atomic_scattered atomic_int "
    "atomic_float atomic_double shared_atomic_int shared_atomic_float shared_atomic_double";

enum { BUSY_US = 200 };
enum { THREADS = 256, LINE = 128, SECTOR = 32, QUAD = 16, SMALL = 256 };

typedef struct {
    probe probe;
    card_model *card;
    int64_t full; // blocks of THREADS that fill the card
} bench;

static double hot_us(bench *b, probe_work work, int batch) {
    return probe_time_us(&b->probe, work, batch, false);
}

// The time of one round. Taking a difference leaves out the launch.
static double round_ns(bench *b, probe_work work) {
    double once = hot_us(b, work, 2);
    work.rounds *= 2;
    return 2e3 * (hot_us(b, work, 2) - once) / work.rounds;
}

static double latency_cycles(bench *b, const char *kernel, int64_t count) {
    return b->card->clock_ghz * round_ns(b, (probe_work){kernel, 1, 32, count, 512});
}

// An SM's time for one round of one warp, when the card is full.
static double issue_cycles(bench *b, const char *kernel, int64_t count, int rounds) {
    double warps = (double)b->card->limits.threads_per_sm / 32;
    return b->card->clock_ghz * round_ns(b, (probe_work){kernel, b->full, THREADS, count, rounds}) /
           warps;
}

static int64_t power_of_two_below(double bytes) { return (int64_t)exp2(floor(log2(bytes))); }

static void measure_starts(bench *b) {
    card_model *c = b->card;
    const wl_limits *limits = &c->limits;
    probe_work one = {"nothing", 1, 1}, many = {"nothing", 1024 * limits->sms, 32};
    c->clock_ghz = 1 / round_ns(b, (probe_work){"spin", b->full, THREADS, .rounds = 1 << 19});
    c->early_launch_us = hot_us(
        b, (probe_work){"nothing_early", 1, 1, .early = limits->dependent_launch}, GRAPH_BATCH);
    c->grid_us = hot_us(b, (probe_work){"nothing", limits->sms, THREADS}, GRAPH_BATCH);
    c->cold_us = probe_time_us(&b->probe, one, 1, true);
    c->fill_us = hot_us(b, (probe_work){.kind = PROBE_FILL, .count = SMALL}, GRAPH_BATCH);
    c->device_copy_us = hot_us(b, (probe_work){.kind = PROBE_COPY, .count = SMALL}, GRAPH_BATCH);
    c->block_ns = 1e3 * (hot_us(b, many, 4) - c->launch_us) / (double)many.blocks;
    many.threads = 1024;
    c->warp_cycles = 1e3 * c->clock_ghz * (hot_us(b, many, 4) - c->launch_us) / 1024 / 32;
    // With so much shared memory, an SM holds one block at a time.
    many.threads = 32;
    many.shared_bytes = (size_t)limits->shared_per_block;
    c->block_cycles = 1e3 * c->clock_ghz * (hot_us(b, many, 4) - c->launch_us) / 1024;
}

static void measure_sm(bench *b) {
    static const char *const chains[PIPES] = {"chain_int",     "chain_fp32",
                                              "chain_fp64",    "chain_half",
                                              "chain_special", [PIPE_MEMORY] = "chain_shared"};
    static const char *const atomics[] = {"shared_atomic_int", "shared_atomic_float",
                                          "shared_atomic_double"};
    card_model *c = b->card;
    for (pipe_kind pipe = 0; pipe < PIPES; pipe++) {
        if (!chains[pipe])
            continue;
        c->result_cycles[pipe] = latency_cycles(b, chains[pipe], 0);
        c->issue_cycles[pipe] = issue_cycles(b, chains[pipe], 0, 2048);
    }
    c->shuffle_cycles = latency_cycles(b, "chain_shuffle", 0);
    c->branch_cycles = latency_cycles(b, "rolled_loop", 0);
    c->fence_cycles = latency_cycles(b, "chain_fence", 0);
    c->barrier_cycles = latency_cycles(b, "chain_barrier", 0);
    c->barrier_issue_cycles = issue_cycles(b, "chain_barrier", 0, 256);
    c->constant_cycles = latency_cycles(b, "chain_constant", 1);
    c->constant_repeat_cycles = issue_cycles(b, "chain_constant", 32, 64) / 32;
    c->l1_cycles = latency_cycles(b, "chain_l1", 4);
    c->l1_line_cycles = issue_cycles(b, "chain_l1", LINE + 4, 256) / 32;
    for (atomic_type type = 0; type < ATOMIC_TYPES; type++)
        c->shared_atomic_cycles[type] =
            c->clock_ghz * round_ns(b, (probe_work){atomics[type], 1, 128, 0, 16}) / 128;
}

// On a card that lacks one of them, its kernel does nothing.
static void measure_tensor_cores(bench *b) {
    static const char *const chains[TENSOR_TYPES] = {"tensor_half", "tensor_half_sum",
                                                     "tensor_tf32", "tensor_int8", "tensor_double"};
    card_model *c = b->card;
    for (tensor_type type = 0; type < TENSOR_TYPES; type++) {
        double cycles = latency_cycles(b, chains[type], 0);
        if (cycles < c->result_cycles[PIPE_FP32])
            continue;
        c->tensor_cycles[type] = cycles;
        c->tensor_issue_cycles[type] = issue_cycles(b, chains[type], 0, 256);
    }
}

static double read_gb_per_s(bench *b, double bytes) {
    probe_work work = {"read_all", b->full, THREADS, (int64_t)bytes / QUAD, 1};
    return bytes / (hot_us(b, work, GRAPH_BATCH) - b->card->launch_us) / 1e3;
}

// Reading slows down from the L2's speed to the memory's as the data outgrows the L2.
static void measure_l2_size(bench *b) {
    card_model *c = b->card;
    double fastest = 0, size = (double)c->limits.l2_bytes;
    for (int twentieths = 6; twentieths <= 50 && !c->l2_spills_bytes; twentieths++) {
        double bytes = size * twentieths / 20, speed = read_gb_per_s(b, bytes);
        fastest = fmax(fastest, speed);
        if (speed > 0.9 * fastest)
            c->l2_holds_bytes = bytes;
        else if (speed < 1.03 * c->memory_gb_per_s)
            c->l2_spills_bytes = bytes;
    }
    c->l2_spills_bytes =
        fmax(c->l2_spills_bytes ? c->l2_spills_bytes : 2.5 * size, 1.05 * c->l2_holds_bytes);
}

static void measure_near_l2(bench *b) {
    double fastest = 0, speed = 0;
    for (int twentieths = 4; twentieths <= 20 && speed >= 0.9 * fastest; twentieths++) {
        double bytes = (double)b->card->limits.l2_bytes * twentieths / 20;
        speed =
            bytes / hot_us(b, (probe_work){"read_all", 1, THREADS, (int64_t)bytes / QUAD, 1}, 4);
        fastest = fmax(fastest, speed);
        if (speed >= 0.9 * fastest)
            b->card->l2_near_bytes = bytes;
    }
}

static double scatter_ns(bench *b, const char *kernel, int64_t bytes, void *data) {
    probe_work work = {kernel,      data ? b->card->limits.sms : b->full, THREADS, bytes / LINE, 8,
                       .data = data};
    return round_ns(b, work) / (double)work.blocks / THREADS;
}

static double sector_ns(bench *b, const char *kernel, int64_t blocks, int64_t bytes) {
    return round_ns(b,
                    (probe_work){kernel, blocks, blocks == 1 ? 1024 : THREADS, bytes / QUAD, 8}) *
           SECTOR / (double)bytes;
}

static void measure_memory(bench *b) {
    static const char *const atomics[] = {"atomic_int", "atomic_float", "atomic_double"};
    card_model *c = b->card;
    int64_t cached = power_of_two_below((double)c->limits.l2_bytes / 3);
    int64_t all = (int64_t)b->probe.data.bytes;
    probe_work far = {"chain_far", 1, 1, all / 8 / LINE, 512};
    c->l2_cycles = latency_cycles(b, "chain_far", cached / LINE);
    c->memory_cycles =
        1e3 * c->clock_ghz * (probe_time_us(&b->probe, far, 1, true) - c->cold_us) / far.rounds;
    c->sm_read_cycles = c->clock_ghz * sector_ns(b, "read_all", 1, cached / 8);
    c->sm_write_cycles = c->clock_ghz * sector_ns(b, "write_all", 1, cached / 8);
    c->l2_read_ns = sector_ns(b, "read_all", b->full, cached);
    c->l2_write_ns = sector_ns(b, "write_all", b->full, cached);
    c->l2_read_line_ns = scatter_ns(b, "read_scattered", cached, NULL);
    c->l2_write_line_ns = scatter_ns(b, "write_scattered", cached, NULL);
    c->spread_atomic_ns = scatter_ns(b, "atomic_scattered", cached, NULL);
    c->memory_scatter_write_ns = scatter_ns(b, "write_scattered", all, NULL);
    c->memory_scatter_ns = scatter_ns(b, "read_scattered", all, NULL);
    probe_work copy = {"copy_all", all / 2 / QUAD / THREADS, THREADS, all / 2 / QUAD};
    c->memory_copy_gb_per_s = (double)all / hot_us(b, copy, 2) / 1e3;
    measure_l2_size(b);
    measure_near_l2(b);
    for (atomic_type type = 0; type < ATOMIC_TYPES; type++)
        c->atomic_ns[type] =
            round_ns(b, (probe_work){atomics[type], c->limits.sms, THREADS, 0, 4}) / c->limits.sms /
            THREADS;
}

// `count` pieces of work and the wait for them, by the wall clock.
static double wall_us(bench *b, probe_work work, int count) {
    samples s = {0};
    while (s.count < 15) {
        double start = wl_now_us();
        for (int i = 0; i < count; i++)
            probe_queue(&b->probe, work);
        b->probe.device->ops->wait(b->probe.device, 0, b->probe.why);
        samples_add(&s, wl_now_us() - start);
    }
    return samples_median(&s);
}

static void measure_copies(bench *b, const buffer *moved, copy_cost costs[2]) {
    for (direction way = TO_DEVICE; way <= TO_HOST; way++) {
        probe_work work = {.kind = PROBE_TRANSFER, .count = SMALL, .moved = moved, .way = way};
        costs[way].us = wall_us(b, work, 1);
        work.count = PROBE_PINNED_BYTES / 2;
        costs[way].gb_per_s = (double)work.count / (wall_us(b, work, 1) - costs[way].us) / 1e3;
    }
}

static void measure_link(bench *b) {
    card_model *c = b->card;
    device *d = b->probe.device;
    c->wait_us = wall_us(b, (probe_work){"nothing", 1, 1}, 1);
    c->call_us = wall_us(b, (probe_work){"nothing", 1, 1}, 200) / 200;
    buffer pageable = b->probe.pinned,
           mapped = {.mode = MEMORY_ZERO_COPY, .bytes = PROBE_PINNED_BYTES, .name = "the probes"};
    pageable.mode = MEMORY_DEVICE;
    pageable.sides.host = memset(allocate(PROBE_PINNED_BYTES, 1), 1, PROBE_PINNED_BYTES);
    measure_copies(b, &pageable, c->pageable);
    measure_copies(b, &b->probe.pinned, c->pinned);
    free(pageable.sides.host);
    if (!d->ops->allocate(d, &mapped, b->probe.why))
        return;
    memset(mapped.sides.host, 0x3c, mapped.bytes);
    probe_work work = {
        "read_all", b->full, THREADS, PROBE_PINNED_BYTES / QUAD, 1, .data = mapped.sides.device};
    c->link_read_gb_per_s = PROBE_PINNED_BYTES / hot_us(b, work, 2) / 1e3;
    work.kernel = "write_all";
    c->link_write_gb_per_s = PROBE_PINNED_BYTES / hot_us(b, work, 2) / 1e3;
    c->link_request_ns = scatter_ns(b, "read_scattered", PROBE_PINNED_BYTES, work.data);
    work = (probe_work){"chain_far", 1, 1, PROBE_PINNED_BYTES / LINE, 128, .data = work.data};
    c->link_cycles = c->clock_ghz * round_ns(b, work);
    d->ops->release(d, &mapped);
}

bool calibrate(device *d, card_model *card, failure *why) {
    ceilings top;
    if (d->limits.emulated)
        return failure_set(why, WL_UNAVAILABLE, "calibrate measures a GPU, and there is none");
    if (!ceilings_get(d, true, &top, why))
        return false;
    *card = (card_model){.limits = d->limits,
                         .fp32_gflop_per_s = top.fp32_gflop_per_s,
                         .fp64_gflop_per_s = top.fp64_gflop_per_s,
                         .launch_us = top.launch_us,
                         .memory_gb_per_s = top.read_gb_per_s};
    COPY_TEXT(card->device, d->name);
    bench b = {.card = card, .full = (int64_t)d->limits.sms * (d->limits.threads_per_sm / THREADS)};
    probe_open(&b.probe, d, "lab/estimate/calibrate.cu", KERNELS, why);
    if (probe_start(&b.probe)) {
        measure_starts(&b);
        measure_sm(&b);
        measure_tensor_cores(&b);
        measure_link(&b);
        measure_memory(&b);
    }
    probe_close(&b.probe);
    // Where programs take turns on a card, a turn lasts far longer than a launch.
    double slowest_us =
        fmax(card->wait_us, fmax(card->pinned[TO_DEVICE].us, card->pinned[TO_HOST].us));
    if (slowest_us > BUSY_US)
        failure_set(why, WL_UNAVAILABLE,
                    "the GPU took %.0f µs to answer, so something else is using it: calibrate when "
                    "it is idle",
                    slowest_us);
    return why->status == WL_OK;
}
