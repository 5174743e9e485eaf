#include "lab/estimate/estimator.h"

#include "lab/base/files.h"
#include "lab/emulator/emulator.h"
#include "lab/emulator/trace/observer.h"
#include "lab/emulator/trace/trips.h"
#include "lab/estimate/replay.h"
#include "lab/estimate/reuse.h"
#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A kernel's latest traced launch stands for those that are skipped after it.
typedef struct {
    replay *replay;
    launch_counts counts;
    line_counts *lines;               // by line, as shares of the launch's
    double unshared_us[LIMIT_LAUNCH]; // not yet divided among them
    double unshared_blocks;
} kernel_state;

typedef struct {
    trace_observer observer; // first, so that its address is the estimator's
    device_ops ops;
    const device_ops *tracer;
    const card_model *card;
    char *source;
    const host_module *module;
    gimple code;
    reuse_table *reuse;
    region_list remote; // the arrays that are in the host's memory
    kernel_state *kernels, *current;
    size_t kernel_count;
    int line_count;
    struct line_total {
        double us, instructions, lanes;
    } * totals;

    wl_shape shape;
    block_counts parts[GRID_PARTS];
    double blocks_run;
    bool started, lacks_inputs;
    const void *fresh; // scratch memory that has just been made
    schedule clocks;
    solve_estimate solve;
    double longest_us;
} estimator;

static estimator *of(device *d) { return (estimator *)tracer_observer(d); }

// ---- Lines ----

static void settle_lines(estimator *e, kernel_state *k) {
    for (int line = 0; k->lines && line < e->line_count; line++) {
        for (limit_kind limit = 0; limit < LIMIT_LAUNCH; limit++)
            e->totals[line].us += k->lines[line].load[limit] * k->unshared_us[limit];
        e->totals[line].instructions +=
            k->lines[line].instructions * k->counts.block.instructions * k->unshared_blocks;
        e->totals[line].lanes +=
            k->lines[line].lanes * k->counts.block.instructions * k->unshared_blocks;
    }
    memset(k->unshared_us, 0, sizeof k->unshared_us);
    k->unshared_blocks = 0;
}

// A helper's statement counts for the line that calls it.
static void gather_lines(estimator *e, kernel_state *k) {
    const replay *r = k->replay;
    line_counts all = {0};
    for (int i = 0; i < e->code.statement_count; i++) {
        all.instructions += r->costs[i].instructions;
        for (limit_kind limit = 0; limit < LIMIT_LAUNCH; limit++)
            all.load[limit] += r->costs[i].load[limit];
    }
    memset(k->lines, 0, (size_t)e->line_count * sizeof *k->lines);
    for (int i = 0; i < e->code.statement_count; i++) {
        int number = e->code.statements[i].line ? e->code.statements[i].line
                     : r->sites[i]              ? site_line(r->sites[i])
                                                : 0;
        line_counts *line = &k->lines[number < e->line_count ? number : 0];
        line->instructions += wl_relative(r->costs[i].instructions, all.instructions);
        line->lanes += wl_relative(r->costs[i].lanes, all.instructions);
        for (limit_kind limit = 0; limit < LIMIT_LAUNCH; limit++)
            line->load[limit] += wl_relative(r->costs[i].load[limit], all.load[limit]);
    }
}

// ---- Launches ----

// The limits share a launch's time by their squares, so the largest gets most.
static void account(estimator *e, kernel_state *k, const wl_shape *shape) {
    launch_time t = schedule_launch(&e->clocks, &k->counts, shape);
    double blocks = (double)extent_volume(shape->grid), squares = 0;
    for (limit_kind limit = 0; limit < LIMIT_LAUNCH; limit++)
        squares += t.limit_us[limit] * t.limit_us[limit];
    for (limit_kind limit = 0; limit < LIMIT_LAUNCH; limit++)
        k->unshared_us[limit] += t.us * wl_relative(t.limit_us[limit] * t.limit_us[limit], squares);
    k->unshared_blocks += blocks;
    solve_estimate *solve = &e->solve;
    solve->instructions += blocks * k->counts.block.instructions;
    solve->lanes += blocks * k->counts.block.lanes;
    solve->asked_bytes += blocks * k->counts.block.asked_bytes;
    solve->follows_data |= k->counts.follows_data;
    solve->unsure |= k->counts.unsure;
    if (k->counts.lacks_rate)
        solve->obstacle = "the card has no such tensor cores, or its file is from before "
                          "`warplab calibrate` measured them";
    if (t.us > e->longest_us) {
        e->longest_us = t.us;
        solve->shape = *shape;
        solve->registers = k->counts.registers;
        solve->shared_bytes = k->counts.static_shared_bytes + shape->shared_bytes;
        solve->occupancy = model_occupancy(e->card, &k->counts, shape);
    }
}

static void read_module(estimator *e, const host_module *m) {
    e->module = m;
    gimple_parse(&e->code, dlsym(m->library.handle, "emulator_listing") ?: "", m->path);
    if (!gimple_place_hooks(&e->code, m) || e->code.hook_count == 0)
        e->solve.obstacle = "this compiler's listing of the kernel cannot be followed";
    gimple_take_pragmas(&e->code, e->source ? e->source : "");
    e->line_count = 2;
    for (int i = 0; i < e->code.statement_count; i++)
        e->line_count =
            (int)fmax(e->line_count, fmin(e->code.statements[i].line, SOURCE_LIMIT) + 8);
    e->totals = allocate((size_t)e->line_count, sizeof *e->totals);
    e->kernels = allocate(e->kernel_count = m->names.count, sizeof *e->kernels);
}

static void begin_launch(trace_observer *self, const host_module *m, size_t kernel,
                         const wl_shape *shape, bool traced) {
    estimator *e = (estimator *)self;
    if (!e->module)
        read_module(e, m);
    kernel_state *k = e->current = &e->kernels[kernel];
    if (!traced) {
        account(e, k, shape);
        return;
    }
    settle_lines(e, k);
    if (!k->replay) {
        k->replay = replay_make(&e->code, e->card, e->reuse, &e->remote);
        k->lines = allocate((size_t)e->line_count, sizeof *k->lines);
    }
    e->shape = *shape;
    e->blocks_run = 0;
    memset(e->parts, 0, sizeof e->parts);
    replay_begin_launch(k->replay, shape, m->variables.static_shared_bytes);
}

static void begin_block(trace_observer *self) {
    trips_forget();
    replay_begin_block(((estimator *)self)->current->replay);
}

static void take_step(warp_listener *self, unsigned warp, site *s, const request *r,
                      const request_cost *cost) {
    replay_step(((estimator *)self)->current->replay, warp, s, r, cost);
}

static void barrier(warp_listener *self) { replay_barrier(((estimator *)self)->current->replay); }

static double end_block(trace_observer *self, grid_part part, bool cut) {
    estimator *e = (estimator *)self;
    double share = replay_end_block(e->current->replay, cut);
    block_counts_add(&e->parts[part], &e->current->replay->block, 1);
    e->blocks_run += share;
    self->has_seen_enough = e->lacks_inputs && e->current->replay->launch.follows_data;
    return share;
}

static void end_launch(trace_observer *self, const double weights[GRID_PARTS]) {
    estimator *e = (estimator *)self;
    kernel_state *k = e->current;
    k->counts = replay_end_launch(k->replay, e->blocks_run);
    for (grid_part part = PART_FIRST; part < GRID_PARTS; part++)
        block_counts_add(&k->counts.block, &e->parts[part],
                         weights[part] / (double)extent_volume(e->shape.grid));
    gather_lines(e, k);
    account(e, k, &e->shape);
}

// ---- The rest of a device ----

void estimator_take_source(device *d, char *text) {
    free(of(d)->source);
    of(d)->source = text;
}

void estimator_add_remote(device *d, const region *array) {
    region_list_add(&of(d)->remote, *array);
}

const launch_counts *estimator_counts(device *d, size_t kernel) {
    return &of(d)->kernels[kernel].counts;
}

static module *compile(device *d, const kernel_source *source, failure *why) {
    estimator_take_source(d, text_copy(source->text));
    return of(d)->tracer->compile(d, source, why);
}

static bool allocate_array(device *d, buffer *b, failure *why) {
    estimator *e = of(d);
    if (!e->tracer->allocate(d, b, why))
        return false;
    if (b->mode == MEMORY_ZERO_COPY)
        estimator_add_remote(d, &(region){b->name, b->sides.device, b->bytes});
    else
        schedule_add_array(&e->clocks, b->sides.device, b->bytes);
    e->fresh = b->mode == MEMORY_SCRATCH ? b->sides.device : NULL;
    return true;
}

static bool transfer(device *d, const buffer *b, direction way, size_t offset, size_t bytes,
                     int stream, failure *why) {
    estimator *e = of(d);
    if (e->started) {
        schedule_transfer(&e->clocks, b->mode, way, bytes, stream);
        e->solve.downloaded_bytes += way == TO_HOST ? (double)bytes : 0;
    }
    return e->tracer->transfer(d, b, way, offset, bytes, stream, why);
}

// Scratch memory is cleared, and waited for, only in a run's first solve.
static bool fill(device *d, void *to, int byte, size_t bytes, int stream, failure *why) {
    estimator *e = of(d);
    if (e->started && to != e->fresh)
        schedule_fill(&e->clocks, to, NULL, bytes, stream);
    return e->tracer->fill(d, to, byte, bytes, stream, why);
}

static bool copy(device *d, void *to, const void *from, size_t bytes, failure *why) {
    schedule_fill(&of(d)->clocks, to, from, bytes, 0);
    return of(d)->tracer->copy(d, to, from, bytes, why);
}

static bool wait_for(device *d, int stream, failure *why) {
    estimator *e = of(d);
    if (!e->fresh)
        schedule_wait(&e->clocks, stream);
    e->fresh = NULL;
    return e->tracer->wait(d, stream, why);
}

static void close_estimator(device *d) {
    estimator *e = of(d);
    e->tracer->close(d);
    for (kernel_state *k = e->kernels; k < e->kernels + e->kernel_count; k++) {
        if (k->replay)
            replay_free(k->replay);
        free(k->lines);
    }
    gimple_free(&e->code);
    schedule_free(&e->clocks);
    free(e->source);
    free(e->kernels);
    free(e->totals);
    free(e->reuse);
    free(e->remote.items);
    free(e);
}

device *estimator_open(const card_model *card) {
    device *d = tracer_open(false);
    estimator *e = allocate(1, sizeof *e);
    *e = (estimator){{{take_step, barrier}, begin_launch, begin_block, end_block, end_launch},
                     *d->ops,
                     d->ops,
                     card,
                     .reuse = reuse_make(),
                     .clocks = {card}};
    e->ops.compile = compile;
    e->ops.allocate = allocate_array;
    e->ops.transfer = transfer;
    e->ops.fill = fill;
    e->ops.copy = copy;
    e->ops.wait = wait_for;
    e->ops.close = close_estimator;
    d->ops = &e->ops;
    tracer_observe(d, &e->observer);
    return d;
}

void estimator_lack_inputs(device *d) { of(d)->lacks_inputs = true; }

void estimator_start(device *d, bool cold) {
    of(d)->started = true;
    of(d)->clocks.cold = cold;
}

solve_estimate estimator_finish(device *d, finding_list *findings) {
    estimator *e = of(d);
    double all_us = 0;
    tracer_findings(d, findings);
    for (kernel_state *k = e->kernels; k < e->kernels + e->kernel_count; k++)
        settle_lines(e, k);
    for (int line = 1; line < e->line_count; line++)
        all_us += e->totals[line].us;
    for (int line = 1; line < e->line_count; line++) {
        const struct line_total *t = &e->totals[line];
        if (t->instructions > 0)
            findings_add(findings,
                         (finding){FINDING_COST, line,
                                   .cost = {100 * wl_relative(t->us, all_us), t->instructions,
                                            100 * t->lanes / t->instructions / WARP_LANES}});
    }
    e->solve.clocks = &e->clocks;
    return e->solve;
}
