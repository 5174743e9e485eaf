#include "lab/estimate/schedule.h"

#include <math.h>
#include <stdlib.h>

void schedule_add_array(schedule *s, const void *start, size_t bytes) {
    s->arrays = reallocate(s->arrays, s->array_count + 1, sizeof *s->arrays);
    s->arrays[s->array_count++] = (cached_array){start, (double)bytes};
}

void schedule_drop_array(schedule *s, const void *start) {
    for (size_t i = 0; i < s->array_count; i++)
        if (s->arrays[i].start == start)
            s->arrays[i] = s->arrays[--s->array_count];
}

// A __device__ variable becomes known when it is first used.
static cached_array *find_array(schedule *s, const char *start, size_t bytes) {
    for (cached_array *a = s->arrays; a < s->arrays + s->array_count; a++)
        if (a->start == start)
            return a;
    schedule_add_array(s, start, bytes);
    return &s->arrays[s->array_count - 1];
}

// The L2 keeps what was used last, so what counts is how much has been used since this was. Before
// its first use in a hot solve, that is everything.
static double absent_share(const schedule *s, const cached_array *array, double blocks) {
    double since = 0;
    for (const cached_array *a = s->arrays; a < s->arrays + s->array_count; a++)
        since += a->used_at >= array->used_at ? a->bytes : 0;
    return s->cold && !array->used_at ? 1 : model_l2_loss(s->card, since, blocks);
}

// The host takes a while to queue work, and the card starts it once `unit` and its stream are free.
static void queue(schedule *s, int stream, double *unit, double us) {
    s->host_us += s->card->call_us;
    *unit = s->stream_us[stream] = fmax(s->host_us, fmax(*unit, s->stream_us[stream])) + us;
}

static void queue_on_card(schedule *s, int stream, launch_time t) {
    s->graph_us += t.us;
    for (limit_kind limit = 0; limit < LIMIT_CPU; limit++)
        s->limit_us[limit] += t.limit_us[limit];
    queue(s, stream, &s->kernels_us, t.us);
}

launch_time schedule_launch(schedule *s, const launch_counts *counts, const wl_shape *shape) {
    if (!counts) {
        launch_time empty = {s->card->launch_us, {[LIMIT_LAUNCH] = s->card->launch_us}};
        queue_on_card(s, shape->stream, empty);
        return empty;
    }
    l2_state l2 = {.dirty = s->cold && s->uses == 0};
    for (int i = 0; i < counts->array_count; i++) {
        cached_array *a = find_array(s, counts->arrays[i].start, counts->arrays[i].bytes);
        a->bytes = fmax(a->used_at ? a->bytes : 0, model_footprint(counts, shape, i));
    }
    for (int i = 0; i < counts->array_count; i++)
        l2.absent[i] = absent_share(s, find_array(s, counts->arrays[i].start, 0),
                                    (double)extent_volume(shape->grid));
    s->uses++;
    for (int i = 0; i < counts->array_count; i++)
        find_array(s, counts->arrays[i].start, 0)->used_at = s->uses;
    launch_time t = model_launch(s->card, counts, shape, &l2);
    queue_on_card(s, shape->stream, t);
    return t;
}

double schedule_fill(schedule *s, const void *to, const void *from, size_t bytes, int stream) {
    const card_model *card = s->card;
    double moved = (from ? 2.0 : 1.0) * (double)bytes, loss = model_l2_loss(card, moved, INFINITY);
    launch_time t = {0};
    t.limit_us[LIMIT_LAUNCH] = from ? card->device_copy_us : card->fill_us;
    t.limit_us[LIMIT_MEMORY] = loss * moved / card->memory_copy_gb_per_s / 1e3;
    t.limit_us[LIMIT_L2] =
        (double)bytes / SECTOR_BYTES * (card->l2_write_ns + (from ? card->l2_read_ns : 0)) / 1e3;
    t.us = t.limit_us[LIMIT_LAUNCH] + fmax(t.limit_us[LIMIT_MEMORY], t.limit_us[LIMIT_L2]);
    find_array(s, to, bytes)->used_at = ++s->uses;
    queue_on_card(s, stream, t);
    return t.us;
}

// Pageable memory goes through a buffer of the driver's, and the host waits for that.
double schedule_transfer(schedule *s, memory_mode mode, direction way, size_t bytes, int stream) {
    if (mode == MEMORY_ZERO_COPY)
        return 0;
    const copy_cost *cost = mode == MEMORY_DEVICE ? &s->card->pageable[way] : &s->card->pinned[way];
    double us = (double)bytes / cost->gb_per_s / 1e3;
    s->limit_us[LIMIT_MEMORY] += us;
    queue(s, stream, &s->copies_us[way],
          us + fmax(0, cost->us - s->card->wait_us + s->card->launch_us));
    if (mode == MEMORY_DEVICE)
        s->host_us = s->stream_us[stream];
    return us + s->card->launch_us;
}

void schedule_wait(schedule *s, int stream) {
    double news = fmax(0, s->card->wait_us - s->card->call_us - s->card->launch_us);
    for (int i = 0; i < WL_STREAMS; i++)
        if ((stream < 0 || stream == i) && s->stream_us[i] > 0)
            s->host_us = fmax(s->host_us, s->stream_us[i] + news);
}

void schedule_free(schedule *s) { free(s->arrays); }
