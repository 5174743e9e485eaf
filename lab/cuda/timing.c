// Events and graphs: how a card is timed.
#include "lab/cuda/card.h"
#include "lab/device/kernel.h"
#include <math.h>

enum { GATE_OPEN, GATE_CYCLES, GATE_NS, GATE_WORDS }; // see gate.cu

static bool queue_gate(card *c, failure *why) {
    const wl_shape one_thread = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
    const wl_argument arguments[] = {WL_ARG(c->gate_words.sides.device), {0}};
    return card_launch(&c->device, c->gate, 0, &one_thread, arguments, why);
}

static volatile int64_t *gate_words(const card *c) { return c->gate_words.sides.host; }

bool card_open_timing(card *c, failure *why) {
    kernel_source source = {"gate.cu", embedded_text("lab/cuda/gate.cu"), ""};
    text_list_add(&source.kernels, "gate");
    kernel_source_complete(&source, NULL, NULL, why);
    c->gate = card_compile(&c->device, &source, why);
    kernel_source_release(&source);
    c->gate_words = (buffer){
        .mode = MEMORY_ZERO_COPY, .bytes = GATE_WORDS * sizeof(int64_t), .name = "the gate"};
    if (!c->gate || !card_allocate(&c->device, &c->gate_words, why))
        return false;
    gate_words(c)[GATE_OPEN] = 1;
    return card_check(c, c->cu.event_create(&c->start, 0), "no event", why) &&
           card_check(c, c->cu.event_create(&c->stop, 0), "no event", why) && queue_gate(c, why) &&
           card_wait(&c->device, 0, why);
}

void card_close_timing(card *c) {
    if (c->gate)
        card_unload(&c->device, c->gate);
    if (c->gate_words.sides.device)
        card_release(&c->device, &c->gate_words);
    if (c->eviction.sides.device)
        card_release(&c->device, &c->eviction);
}

void card_mark(device *d, int mark, int stream) {
    card *c = (card *)d;
    // All are made at once, so that making one never shows as a gap in a timeline.
    for (int i = 0; !c->marks[DEVICE_MARKS - 1] && i < DEVICE_MARKS; i++)
        c->cu.event_create(&c->marks[i], 0);
    c->cu.event_record(c->marks[mark], c->streams[stream]);
}

double card_between_us(device *d, int from, int to) {
    card *c = (card *)d;
    float ms;
    return c->cu.event_elapsed(&ms, c->marks[from], c->marks[to]) == CUDA_SUCCESS ? 1e3 * ms : NAN;
}

bool card_begin_capture(device *d, failure *why) {
    card *c = (card *)d;
    return card_check(c, c->cu.begin_capture(c->streams[0], CU_STREAM_CAPTURE_MODE_RELAXED),
                      "the solve could not be captured", why);
}

graph *card_end_capture(device *d, failure *why) {
    card *c = (card *)d;
    CUgraph captured = NULL;
    CUgraphExec ready = NULL;
    CUresult result = c->cu.end_capture(c->streams[0], &captured);
    if (result == CUDA_SUCCESS && why->status == WL_OK)
        result = c->cu.graph_instantiate(&ready, captured, 0);
    if (ready)
        result = c->cu.graph_upload(ready, c->streams[0]);
    if (captured)
        c->cu.graph_destroy(captured);
    card_check(c, result, "the solve could not be made into a graph", why);
    return (graph *)ready;
}

void card_drop_graph(device *d, graph *g) { ((card *)d)->cu.graph_exec_destroy((CUgraphExec)g); }

bool card_evict(device *d, failure *why) {
    card *c = (card *)d;
    if (!c->eviction.sides.device) {
        c->eviction = (buffer){.mode = MEMORY_SCRATCH,
                               .bytes = (size_t)d->limits.l2_bytes / 2 * 5,
                               .name = "overwriting the L2"};
        if (!card_allocate(d, &c->eviction, why))
            return false;
    }
    return card_fill(d, c->eviction.sides.device, 1, c->eviction.bytes, 0, why);
}

bool card_time_graph(device *d, graph *g, bool cold, double *us, failure *why) {
    card *c = (card *)d;
    CUstream stream = c->streams[0];
    gate_words(c)[GATE_OPEN] = 0;
    if ((cold && !card_evict(d, why)) || !queue_gate(c, why))
        return false;
    c->cu.event_record(c->start, stream);
    CUresult result = c->cu.graph_launch((CUgraphExec)g, stream);
    c->cu.event_record(c->stop, stream);
    gate_words(c)[GATE_OPEN] = 1;
    float ms = 0;
    bool timed = card_check(c, result, "the graph was refused", why) && card_wait(d, 0, why) &&
                 card_check(c, c->cu.event_elapsed(&ms, c->start, c->stop), "timing failed", why);
    *us = timed ? 1e3 * ms : NAN;
    return timed;
}

double card_clock_share(device *d) {
    const card *c = (card *)d;
    return 1e6 * (double)gate_words(c)[GATE_CYCLES] / (double)gate_words(c)[GATE_NS] / c->clock_khz;
}
