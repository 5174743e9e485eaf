// The tracer as a device: which launches and blocks it runs, and what they stand for.
#include "lab/base/clock.h"
#include "lab/emulator/emulator.h"
#include "lab/emulator/trace/accesses.h"
#include "lab/emulator/trace/lines.h"
#include "lab/emulator/trace/observer.h"
#include "lab/emulator/trace/watch.h"
#include <math.h>
#include <stdlib.h>

// In units of watch_effort, of which 50 million take at most a second.
#define SOLVE_EFFORT 30e6     // shared by the kernels' first launches
#define REPEAT_EFFORT 8e6     // later launches are traced while the solve has taken less
#define LEAST_EFFORT 2e6      // what a kernel's first launch gets in any case
#define LAUNCH_EFFORT 4000    // that of setting one up
#define SOLVE_NS 0.8e9        // of CPU time, after which the host's loop of launches is ended
#define COUNTING_EFFORT 1.5e6 // for an observer: that of a kernel's first launch
enum { SHAPES_ALWAYS_TRACED = 3 };

typedef struct {
    const host_module *module; // NULL once it is unloaded
    size_t number;
    char name[96];
    flow flow;
    double threads, traced_threads; // of all its launches, and of those that were traced
    double latest_threads, latest_effort, latest_block_effort;
    int traced_launches;
    double launches, next_traced;
} traced_kernel;

typedef struct {
    traced_kernel **kernels;
    size_t kernel_count;
    fault_list faults;
    double effort, start_ns;
    int64_t launches, traced_launches, blocks, traced_blocks;
    bool cut, stopped; // some block was too long; some block ended at a fault
    bool crashed;      // at something that is no finding, such as an assert
    bool abandoned;    // before its last launch
} solve_trace;

typedef struct {
    machine machine;
    bool whole, without_lines;
    double steps; // for each launch; 0 if the solve's effort decides
    trace_observer *observer;
    solve_trace solve;
} tracer;

static traced_kernel *find_kernel(solve_trace *s, const host_module *compiled, size_t number) {
    for (size_t i = 0; i < s->kernel_count; i++)
        if (s->kernels[i]->module == compiled && s->kernels[i]->number == number)
            return s->kernels[i];
    traced_kernel *k = allocate(1, sizeof *k);
    k->module = compiled;
    k->number = number;
    COPY_TEXT(k->name, compiled->names.items[number]);
    s->kernels = reallocate(s->kernels, s->kernel_count + 1, sizeof(traced_kernel *));
    return s->kernels[s->kernel_count++] = k;
}

// Later launches are traced ever more seldom, or when their grid is new, and with less effort.
static double allowance_for_counting(const tracer *t, const traced_kernel *k, double threads) {
    if (t->observer->has_seen_enough)
        return 0;
    if (!k->traced_launches)
        return fmax(COUNTING_EFFORT - t->solve.effort / 2, COUNTING_EFFORT / 4);
    bool due = k->launches >= k->next_traced || threads != k->latest_threads;
    return due && t->solve.effort + k->latest_block_effort < 2.5 * COUNTING_EFFORT
               ? fmax(COUNTING_EFFORT / 32, k->latest_block_effort)
               : 0;
}

// The effort that a launch may take; 0 to skip it.
static double allowance(const tracer *t, const traced_kernel *k, double threads) {
    double spent = t->solve.effort;
    if (t->whole || t->steps > 0)
        return t->whole ? INFINITY : t->steps;
    if (t->observer)
        return allowance_for_counting(t, k, threads);
    if (!k->traced_launches)
        return fmax((SOLVE_EFFORT - spent) * 0.75, LEAST_EFFORT);
    if (spent + k->latest_effort * threads / k->latest_threads < REPEAT_EFFORT)
        return REPEAT_EFFORT;
    bool new_shape = threads != k->latest_threads && k->traced_launches < SHAPES_ALWAYS_TRACED;
    return new_shape ? LEAST_EFFORT : 0;
}

typedef struct {
    solve_trace *solve;
    double effort; // allowed
    double traced[GRID_PARTS];
    failure *why;
    trace_observer *observer;
    bool neighbours; // half of the effort is for blocks in a row, since these race most often
} sample;

static bool note_outcome(sample *s, block_outcome outcome) {
    s->solve->cut |= outcome == BLOCK_CUT;
    s->solve->crashed |= outcome == BLOCK_FAILED && s->why->status == WL_FAULT;
    s->solve->stopped |= outcome == BLOCK_FAULTED || s->solve->crashed;
    return outcome == BLOCK_FINISHED || outcome == BLOCK_FAULTED;
}

static bool trace_block(sample *s, int64_t block, grid_part part) {
    if (s->observer)
        s->observer->begin_block(s->observer);
    block_outcome outcome = watch_block(block, part, 1.5 * s->effort, s->why);
    s->traced[part] +=
        s->observer ? s->observer->end_block(s->observer, part, outcome == BLOCK_CUT) : 1;
    s->solve->traced_blocks++;
    return note_outcome(s, outcome) && !(s->observer && s->observer->has_seen_enough);
}

static int64_t common_divisor(int64_t a, int64_t b) { return b ? common_divisor(b, a % b) : a; }

// A stride near the golden section visits each of `count` blocks once, spreads them evenly wherever
// it stops, and does not fall in step with the rows of a grid.
static int64_t scattering_stride(int64_t count) {
    int64_t stride = (int64_t)((double)count * 0.6180339887) + 1;
    while (common_divisor(count, stride) != 1)
        stride++;
    return stride;
}

// The first block, as many of the middle ones as the effort allows, and the last.
static void trace_blocks(sample *s, int64_t blocks) {
    if (!trace_block(s, 0, PART_FIRST) || blocks == 1)
        return;
    double first = watch_effort(), spent = first;
    int64_t next = 1;
    for (; s->neighbours && next < blocks - 1 &&
           (spent < s->effort / 2 || spent / (double)next * (double)blocks < s->effort);
         spent = watch_effort())
        if (!trace_block(s, next++, PART_MIDDLE))
            return;
    int64_t middle = blocks - 1 - next, between_checks = first < 1e5 ? 8 : 1;
    // A block may wait for the one before it, so keep them in order where all will run.
    int64_t stride = first * (double)blocks < s->effort / 2 ? 1 : scattering_stride(middle);
    for (int64_t done = 0, at = 0; done < middle && spent + 2 * first < s->effort; done++) {
        if (!trace_block(s, next + at, PART_MIDDLE))
            return;
        at = (at + stride) % middle;
        if (done % between_checks == 0)
            spent = watch_effort();
    }
    if (spent + first < 1.4 * s->effort || s->neighbours)
        trace_block(s, blocks - 1, PART_LAST);
}

// The middle blocks stand for those that were skipped or, if none ran, the first does.
static void weigh_parts(const sample *s, double blocks, double weights[GRID_PARTS]) {
    double last = s->traced[PART_LAST] > 0,
           middle = s->traced[PART_MIDDLE] > 0 ? blocks - 1 - last : 0;
    weights[PART_FIRST] = (blocks - middle - last) / s->traced[PART_FIRST];
    weights[PART_MIDDLE] = wl_relative(middle, s->traced[PART_MIDDLE]);
    weights[PART_LAST] = wl_relative(last, s->traced[PART_LAST]);
}

static void add_to_total(tally *t, const double weights[GRID_PARTS]) {
    for (grid_part part = PART_FIRST; part < GRID_PARTS; part++) {
        request_cost_add(&t->total, &t->parts[part], weights[part]);
        t->parts[part] = (request_cost){0};
    }
}

// Reading the clock costs more than a skipped launch.
static bool takes_too_long(const solve_trace *s) {
    return (s->launches < 256 || s->launches % 64 == 0) &&
           thread_time_ns() - s->start_ns > SOLVE_NS;
}

static bool launch(device *d, module *loaded, size_t kernel, const wl_shape *shape,
                   const wl_argument *arguments, failure *why) {
    tracer *t = (tracer *)d;
    solve_trace *solve = &t->solve;
    const host_module *compiled = (const host_module *)loaded;
    argument_pack pack;
    if (!host_module_pack(compiled, kernel, arguments, &pack, why))
        return false;
    traced_kernel *k = find_kernel(solve, compiled, kernel);
    int64_t blocks = extent_volume(shape->grid);
    double threads = (double)blocks * (double)extent_volume(shape->block);
    sample s = {solve, allowance(t, k, threads), .why = why, .observer = t->observer,
                .neighbours = t->steps > 0};
    bool stale = solve->cut || solve->stopped || solve->traced_blocks < solve->blocks;
    if (s.effort == 0 && takes_too_long(solve)) {
        solve->abandoned = true;
        return failure_set(why, WL_CANCELLED, "the trace is long enough");
    }
    if (solve->launches++ == 0)
        solve->start_ns = thread_time_ns();
    solve->blocks += blocks;
    k->threads += threads;
    k->launches++;
    if (t->observer)
        t->observer->begin_launch(t->observer, compiled, kernel, shape, s.effort > 0);
    if (s.effort == 0)
        return true;

    watch_begin(&(watch_plan){&t->machine,
                              {&compiled->kernels[kernel], pack.pointers, shape},
                              &k->flow,
                              &compiled->variables,
                              t->observer ? NULL : &solve->faults,
                              stale,
                              k->name,
                              (int)solve->launches,
                              t->observer ? &t->observer->steps : NULL,
                              t->steps > 0});
    if (shape->cooperative && t->steps > 0) {
        note_outcome(&s, watch_grid(1.5 * s.effort, &solve->traced_blocks, why));
        s.traced[PART_FIRST] = 1;
    } else {
        trace_blocks(&s, blocks);
    }
    k->latest_effort = watch_effort() + LAUNCH_EFFORT;
    watch_end();
    double weights[GRID_PARTS];
    weigh_parts(&s, (double)blocks, weights);
    for (size_t i = 0; i < k->flow.count; i++) {
        add_to_total(&k->flow.sites[i]->apart, weights);
        add_to_total(&k->flow.sites[i]->joined, weights);
    }
    k->latest_block_effort =
        k->latest_effort / ceil(s.traced[PART_FIRST] + s.traced[PART_MIDDLE] + s.traced[PART_LAST]);
    k->next_traced = 1.3 * k->launches + 1;
    k->traced_launches++;
    k->traced_threads += k->latest_threads = threads;
    solve->traced_launches++;
    solve->effort += k->latest_effort;
    bool found =
        (t->without_lines && !solve->faults.count) || lines_look_up(&k->flow, compiled, why);
    if (t->observer)
        t->observer->end_launch(t->observer, weights);
    return found && !why->status;
}

static bool is_sampled(const solve_trace *s) {
    return s->traced_blocks < s->blocks || s->abandoned;
}

static char *write_note(const solve_trace *s) {
    char *note;
    size_t size;
    FILE *out = open_memstream(&note, &size);
    bool sampled = is_sampled(s);
    if (sampled)
        fprintf(out, "sampled %ld of %ld blocks", (long)s->traced_blocks, (long)s->blocks);
    if (s->traced_launches < s->launches)
        fprintf(out, ", in %ld of %ld launches", (long)s->traced_launches, (long)s->launches);
    const char *counts = s->cut       ? "a block was too long to finish, so the totals are too low"
                         : s->stopped ? "a block ends at its fault, so the totals are too low"
                         : s->abandoned
                             ? "the later launches were left out, so the totals are too low"
                         : sampled ? "counts are scaled to the whole solve"
                                   : "";
    fprintf(out, "%s%s", sampled ? "; " : "", counts);
    fclose(out);
    return note;
}

static void add_summary(finding_list *findings, const solve_trace *s) {
    trace_summary summary = {(double)s->launches, (double)s->traced_launches,
                             (double)s->blocks,   (double)s->traced_blocks,
                             is_sampled(s),       s->crashed};
    char *note = write_note(s);
    summary.stopped = s->stopped;
    COPY_TEXT(summary.note, note);
    findings_add(findings, (finding){FINDING_SUMMARY, .summary = summary});
    free(note);
}

static void forget_solve(solve_trace *s) {
    for (size_t i = 0; i < s->kernel_count; i++) {
        flow_free(&s->kernels[i]->flow);
        free(s->kernels[i]);
    }
    free(s->kernels);
    fault_list_clear(&s->faults);
    *s = (solve_trace){0};
}

void tracer_skip_lines(device *d) { ((tracer *)d)->without_lines = true; }

bool tracer_had_enough(const device *d) { return ((const tracer *)d)->solve.abandoned; }

void tracer_findings(device *d, finding_list *findings) {
    solve_trace *s = &((tracer *)d)->solve;
    add_summary(findings, s);
    for (size_t i = 0; i < s->kernel_count; i++) {
        const traced_kernel *k = s->kernels[i];
        findings_add_accesses(findings, &k->flow, k->name, k->threads / k->traced_threads);
    }
    findings_add_faults(findings, &s->faults);
    if (s->kernel_count && s->kernels[0]->module)
        host_module_findings(s->kernels[0]->module, findings);
    forget_solve(s);
}

static module *compile(device *d, const kernel_source *source, failure *why) {
    (void)d;
    return (module *)host_module_build(source, true, why);
}

static void unload(device *d, module *loaded) {
    solve_trace *s = &((tracer *)d)->solve;
    for (size_t i = 0; i < s->kernel_count; i++)
        if (s->kernels[i]->module == (host_module *)loaded)
            s->kernels[i]->module = NULL;
    host_module_free((host_module *)loaded);
}

static void close_tracer(device *d) {
    forget_solve(&((tracer *)d)->solve);
    machine_close(d);
}

void tracer_observe(device *d, trace_observer *observer) { ((tracer *)d)->observer = observer; }
trace_observer *tracer_observer(device *d) { return ((tracer *)d)->observer; }

device *tracer_open(bool whole) {
    tracer *t = allocate(1, sizeof *t);
    machine_init(&t->machine);
    t->machine.ops.compile = compile;
    t->machine.ops.unload = unload;
    t->machine.ops.launch = launch;
    t->machine.ops.close = close_tracer;
    t->whole = whole;
    return &t->machine.device;
}

device *tracer_open_for_steps(double steps) {
    tracer *t = (tracer *)tracer_open(false);
    t->steps = steps;
    return &t->machine.device;
}

double tracer_steps(const device *d) { return ((const tracer *)d)->solve.effort; }
