#include "lab/estimate/model.h"

#include "lab/device/launch.h"
#include <math.h>

static const double ISSUE_CYCLES = 0.25; // an SM has four schedulers

void block_counts_add(block_counts *sum, const block_counts *more, double weight) {
    for (size_t i = 0; i < sizeof *sum / sizeof(double); i++)
        ((double *)sum)[i] += weight * ((const double *)more)[i];
}

// A maximum that is larger where the two are close, since they then get in each other's way. The
// higher the power, the better they overlap.
static double smooth_max(double a, double b, double power) {
    double top = fmax(a, b);
    return top > 0 ? top * pow(1 + pow(fmin(a, b) / top, power), 1 / power) : 0;
}

// The time in which each of `customers` waits for `think` by itself and is served for `service` by
// a unit that they share: mean value analysis of a closed queue.
static double round_time(double customers, double service, double think) {
    double queue = 0, round = 0;
    for (int n = 1; n <= customers; n++) {
        double stay = service * (1 + queue);
        round = think + stay;
        queue = n * stay / round;
    }
    return round;
}

occupancy model_occupancy(const card_model *card, const launch_counts *counts,
                          const wl_shape *shape) {
    // The estimate of registers must not refuse a launch that the card may take.
    int64_t threads = extent_volume(shape->block);
    int64_t most = card->limits.registers_per_sm / (128 * wl_ceil_div(threads, 128)) / 8 * 8;
    return occupancy_of(&card->limits, threads, counts->registers < most ? counts->registers : most,
                        (int64_t)(counts->static_shared_bytes + shape->shared_bytes));
}

static double touched(const launch_counts *counts, const wl_shape *shape, int array,
                      double by_block) {
    return fmin((double)counts->arrays[array].bytes, by_block * (double)extent_volume(shape->grid));
}

double model_footprint(const launch_counts *counts, const wl_shape *shape, int array) {
    return touched(counts, shape, array,
                   fmax(counts->block.bytes[array].read, counts->block.bytes[array].written));
}

double model_graph_us(const card_model *card) { return fmax(0, card->cold_us - card->launch_us); }

// A large L2 has two halves, and a few SMs fill only the one that is near them.
double model_l2_loss(const card_model *card, double bytes, double blocks) {
    double spread = fmin(1, 2 * blocks / card->limits.sms);
    double scale = spread + (1 - spread) * fmin(1, card->l2_near_bytes / card->l2_holds_bytes);
    return fmin(1, fmax(0, bytes / scale - card->l2_holds_bytes) /
                       fmax(1, card->l2_spills_bytes - card->l2_holds_bytes));
}

static double cost_of(traffic t, double each_sector, double each_line) {
    return fmax(t.sectors * each_sector, t.lines * each_line);
}

typedef struct {
    double ns;          // for which the card's memory, or the link, is busy
    double trip_cycles; // that a load which misses the L1 takes beyond the L2's time
} memory_load;

static memory_load load_on_memory(const card_model *card, const launch_counts *counts,
                                  const wl_shape *shape, const l2_state *l2, double read_sectors) {
    const block_counts *b = &counts->block;
    double blocks = (double)extent_volume(shape->grid), read = 0, written = 0, footprint = 0;
    for (int i = 0; i < counts->array_count; i++) {
        read += l2->absent[i] * touched(counts, shape, i, b->bytes[i].read);
        written += l2->absent[i] * touched(counts, shape, i, b->bytes[i].written);
        footprint += model_footprint(counts, shape, i);
    }
    if (l2->dirty) // what comes in first pushes out what was written before
        written = fmax(written, fmin(read + written, card->l2_holds_bytes) / 2);
    read += blocks * b->far_sectors * SECTOR_BYTES * model_l2_loss(card, footprint, blocks);
    double scattered = blocks * b->random_lines;
    double speed = read > 4 * written ? card->memory_gb_per_s : card->memory_copy_gb_per_s;
    double memory_ns = (read + written) / speed + scattered * card->memory_scatter_ns;
    double link_ns = blocks * fmax(cost_of(b->link_reads, SECTOR_BYTES / card->link_read_gb_per_s,
                                           card->link_request_ns),
                                   cost_of(b->link_writes, SECTOR_BYTES / card->link_write_gb_per_s,
                                           card->link_request_ns / 2));
    // A warp waits for the slowest of the loads that it has in flight.
    double from_memory = fmin(1, 2 * (read / SECTOR_BYTES + scattered) / fmax(read_sectors, 1));
    double trip = b->link_reads.sectors > 0 ? card->link_cycles - card->l2_cycles
                                            : from_memory * (card->memory_cycles - card->l2_cycles);
    return (memory_load){fmax(memory_ns, link_ns), trip};
}

// Every figure in it is in cycles. Those of the units are for one block.
launch_time model_launch(const card_model *card, const launch_counts *counts, const wl_shape *shape,
                         const l2_state *l2) {
    const block_counts *b = &counts->block;
    double blocks = (double)extent_volume(shape->grid), sms = fmin(card->limits.sms, blocks);
    double warps = ceil((double)extent_volume(shape->block) / WARP_LANES);
    double each_sm = ceil(blocks / sms),
           resident = fmax(1, model_occupancy(card, counts, shape).blocks);
    double waves = ceil(each_sm / resident), ghz = card->clock_ghz;

    // What most blocks read comes to an SM once, if it stays in the L1, and else once a wave.
    bool stays = b->common.lines * LINE_BYTES < (double)card->limits.shared_per_sm / 2;
    double fetches = (stays ? 1 : waves) / each_sm;
    traffic reads = {b->reads.sectors + fetches * b->common.sectors,
                     b->reads.lines + fetches * b->common.lines};
    memory_load memory = load_on_memory(card, counts, shape, l2, blocks * reads.sectors);

    double unit[LIMIT_LATENCY], share = ghz / each_sm;
    unit[LIMIT_MEMORY] = memory.ns * share;
    double l2_ns =
        blocks * smooth_max(cost_of(reads, card->l2_read_ns, card->l2_read_line_ns),
                            cost_of(b->writes, card->l2_write_ns, card->l2_write_line_ns) +
                                b->atomics.sectors * card->spread_atomic_ns,
                            1.5);
    double port = fmax(cost_of(reads, card->sm_read_cycles, 1),
                       (b->writes.sectors + b->writes.lines + 2 * b->atomics.sectors) *
                           card->sm_write_cycles * 0.8);
    unit[LIMIT_L2] = fmax(l2_ns * share, port);
    unit[LIMIT_SHARED] = fmax(b->cycles[PIPE_MEMORY], b->barrier_cycles);
    unit[LIMIT_ARITHMETIC] = b->instructions * ISSUE_CYCLES;
    for (pipe_kind pipe = 0; pipe < PIPE_MEMORY; pipe++)
        unit[LIMIT_ARITHMETIC] = fmax(unit[LIMIT_ARITHMETIC], b->cycles[pipe]);
    // Between barriers, a block's warps all want the same unit.
    double overlap = b->phases > 0 ? 2.5 : 4;
    double service =
        smooth_max(fmax(unit[LIMIT_MEMORY], unit[LIMIT_L2]),
                   smooth_max(unit[LIMIT_SHARED], unit[LIMIT_ARITHMETIC], overlap), overlap);

    // A barrier makes a block's warps use the units together. Each load after it lets them drift
    // further apart, and take turns.
    double chain = b->chain_cycles + b->chain_trips * memory.trip_cycles;
    double customers =
        b->phases > 0 ? fmin(warps, fmax(1, round(b->chain_trips / b->phases))) : warps;
    double think = chain + card->block_cycles + warps * card->warp_cycles;
    double last = each_sm - (waves - 1) * resident;
    double run = (waves - 1) * round_time(resident * customers, service / customers, think) +
                 round_time(last * customers, service / customers, chain);
    // The first loads have to arrive before any unit has work, whatever overlaps later.
    double trip = card->l2_cycles + memory.trip_cycles;
    if (b->chain_trips > 0)
        run = fmax(run, each_sm * service + fmin(trip, chain));
    // Blocks of one wave mostly come to their atomics together, when the rest is done.
    double queue = fmax(blocks * counts->queue_ns, counts->lone_queue_ns) * ghz;
    run = smooth_max(run, queue, fmin(waves + 0.2, 4));
    // The slowest block may start among the last.
    double longest = counts->longest_cycles + counts->longest_trips * memory.trip_cycles;
    // The first block on each SM is part of starting the kernel.
    double starts = fmax(fmax(0, blocks - 4 * sms) * card->block_ns * ghz,
                         (each_sm - 1) * warps * card->warp_cycles);
    double start_us = (shape->early ? card->early_launch_us : card->launch_us) -
                      model_graph_us(card) / GRAPH_BATCH;
    start_us += (card->grid_us - card->launch_us) * sms / card->limits.sms / (shape->early ? 2 : 1);

    launch_time t = {start_us + smooth_max(run + fmax(0, longest - chain), starts, 6) / ghz / 1e3};
    for (limit_kind limit = 0; limit < LIMIT_LATENCY; limit++)
        t.limit_us[limit] = each_sm * unit[limit] / ghz / 1e3;
    t.limit_us[LIMIT_L2] = fmax(t.limit_us[LIMIT_L2], queue / ghz / 1e3);
    t.limit_us[LIMIT_LATENCY] = fmax((waves - 1) * think + chain, longest) / ghz / 1e3;
    t.limit_us[LIMIT_LAUNCH] = start_us + starts / ghz / 1e3;
    return t;
}
