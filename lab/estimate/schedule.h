// The clocks of a card and its host, as estimated work is queued: what overlaps, what waits, and
// what is still in the L2.
#pragma once
#include "lab/device/device.h"
#include "lab/estimate/model.h"

typedef struct {
    const char *start;
    double bytes;   // that work has touched; all of them until it is first used
    double used_at; // the schedule's `uses` at that time; 0 before
} cached_array;

typedef struct {
    const card_model *card;
    bool cold;       // nothing is in the L2 at first; otherwise the same work has just run
    double graph_us; // if all of it were one graph
    double limit_us[LIMIT_CPU]; // summed over its launches
    // With plain launches:
    double host_us, stream_us[WL_STREAMS], kernels_us, copies_us[2];
    cached_array *arrays;
    size_t array_count;
    double uses;
} schedule;

void schedule_add_array(schedule *s, const void *start, size_t bytes);
void schedule_drop_array(schedule *s, const void *start);
// With `counts` NULL, it takes as long as an empty kernel.
launch_time schedule_launch(schedule *s, const launch_counts *counts, const wl_shape *shape);
// A memset, with `from` NULL, or a copy within the card. Both return the work's own time.
double schedule_fill(schedule *s, const void *to, const void *from, size_t bytes, int stream);
double schedule_transfer(schedule *s, memory_mode mode, direction way, size_t bytes, int stream);
void schedule_wait(schedule *s, int stream); // -1 for all
void schedule_free(schedule *s);
