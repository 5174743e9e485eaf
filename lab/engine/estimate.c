// A run's estimate: one solve on the estimator, and the columns that follow from it.
#include "lab/emulator/emulator.h"
#include "lab/engine/trace.h"
#include "lab/estimate/estimator.h"
#include <math.h>
#include <stdlib.h>

enum {
    QUICK_INPUT_BYTES = 4 << 20, // larger inputs are made only for a kernel that follows its data
    HOST_SHARE_BYTES = 64 << 10, // a host that is sent more than this has real work to do
    HOST_SHARE_US = 500,         // and so has one that reports spans of this long
};

typedef struct {
    solve_estimate solve;
    double graph_us, plain_us, limit_us[LIMIT_CPU];
    double copy_us[2]; // by direction
    finding_list findings;
    bool has_host_share;
} outcome;

// More digits would only be noise. Two are shown, and the third keeps close rows in order.
static double rounded(double us) {
    double unit = pow(10, floor(log10(us)) - 2);
    return us > 0 ? round(us / unit) * unit : 0;
}

static double copies_us(const wl_run *run, direction way) {
    const problem *p = run->problem;
    schedule clocks = {engine_card(run->engine)};
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (way == TO_HOST ? array_is_answer(a) && !run_hosted(run)
                           : a->info.role == WL_INPUT || a->info.role == WL_IN_PLACE)
            schedule_transfer(&clocks, run->mode, way, a->bytes, 0);
    schedule_wait(&clocks, 0);
    return rounded(clocks.host_us);
}

static bool solve_on_estimator(const wl_run *real, bool real_inputs, outcome *o, failure *why) {
    record row = {0};
    wl_run *run = run_branch(real, &row);
    placement place = {0};
    device *d = trace_attach(run, estimator_open(engine_card(run->engine)), &place);
    int output = output_mute();
    if (run_plan(run) && trace_prepare(run, real_inputs)) {
        estimator_start(d, text_equal(wl_text(run, "cache"), "cold"));
        if (!real_inputs)
            estimator_lack_inputs(d);
        run_begin_solve(run, "estimating");
        run->timeline.recording = run_hosted(run);
        solve_once(run);
        solve_wait(run);
        run_stage(run, "estimating");
    }
    output_restore(output);
    findings_free(&o->findings);
    bool abandoned = tracer_had_enough(d);
    o->solve = estimator_finish(d, &o->findings);
    o->graph_us = o->solve.clocks->graph_us;
    o->plain_us = o->solve.clocks->host_us;
    for (limit_kind limit = 0; limit < LIMIT_CPU; limit++)
        o->limit_us[limit] = o->solve.clocks->limit_us[limit];
    for (direction way = TO_DEVICE; way <= TO_HOST; way++)
        o->copy_us[way] = copies_us(run, way);
    double host_us = 0;
    for (const span *s = run->timeline.spans; s < run->timeline.spans + run->timeline.count; s++)
        host_us += s->stream < 0 ? s->end_us - s->start_us : 0;
    o->has_host_share = run->streams_data || o->solve.downloaded_bytes > HOST_SHARE_BYTES ||
                        host_us > fmax(HOST_SHARE_US, o->plain_us);
    if (abandoned)
        o->solve.obstacle = "the solve has too many launches to follow";
    else
        *why = run->failure;
    trace_detach(run);
    run_free(run);
    record_free(&row);
    return why->status == WL_OK;
}

static void report_counts(wl_run *run, const outcome *o) {
    trace_report_totals(run, &o->findings);
    trace_set(run, "instructions", rounded(o->solve.instructions));
    trace_set(run, "active_lanes_pct",
              round(100 * o->solve.lanes / o->solve.instructions / WARP_LANES));
}

static void report_copies(wl_run *run, const outcome *o) {
    const double *us = o->copy_us;
    trace_set(run, "estimated_copy_in_us", us[TO_DEVICE] > 0 ? us[TO_DEVICE] : NAN);
    trace_set(run, "estimated_copy_out_us", us[TO_HOST] > 0 ? us[TO_HOST] : NAN);
    trace_set(run, "estimated_total_us", us[TO_DEVICE] + rounded(o->plain_us) + us[TO_HOST]);
}

// On the emulator, the columns that a GPU's driver would give are the estimator's.
static void report_card(wl_run *run, const outcome *o, double us) {
    const card_model *card = engine_card(run->engine);
    const problem *p = run->problem;
    trace_set(run, "estimated_us", us);
    trace_set(run, "estimated_gb_per_s", p->bytes > 0 ? rounded(p->bytes / us / 1e3) : NAN);
    trace_set(run, "estimated_gflop_per_s", p->flops > 0 ? rounded(p->flops / us / 1e3) : NAN);
    run_set(run, "peak_gb_per_s",
            run->mode == MEMORY_ZERO_COPY ? card->link_read_gb_per_s : card->memory_gb_per_s);
    run_set(run, "peak_gflop_per_s",
            p->precision == WL_FLOAT || p->precision == WL_INT32 ? card->fp32_gflop_per_s
                                                                 : card->fp64_gflop_per_s);
    if (o->solve.instructions > 0)
        hardware_report_launch(run, &o->solve.shape,
                               &(kernel_usage){o->solve.registers, 0, (int)o->solve.shared_bytes,
                                               o->solve.occupancy.blocks});
    report_copies(run, o);
}

static void report_time(wl_run *run, outcome *o) {
    static const char *const columns[LIMIT_CPU] = {"limit_memory_us",  "limit_l2_us",
                                                   "limit_shared_us",  "limit_arithmetic_us",
                                                   "limit_latency_us", "limit_launch_us"};
    const card_model *card = engine_card(run->engine);
    bool cold = text_equal(wl_text(run, "cache"), "cold");
    double us = run_hosted(run) ? o->plain_us
                                : o->graph_us + model_graph_us(card) / (cold ? 1 : GRAPH_BATCH);
    o->limit_us[LIMIT_LAUNCH] += us - o->graph_us;
    // Where the length of a loop is unknown, the solve still has to ask for all of its data.
    double scale =
        o->solve.unsure ? fmax(1, run->problem->bytes / fmax(o->solve.asked_bytes, 1)) : 1;
    limit_figures figures = {
        .sms = card->limits.sms,
        .over_link = run->mode == MEMORY_ZERO_COPY,
        .launches = o->findings.items[0].summary.launches,
        .blocks = (double)extent_volume(o->solve.shape.grid),
        .warps = ceil((double)extent_volume(o->solve.shape.block) / WARP_LANES),
        .resident_blocks = o->solve.occupancy.blocks,
        .active_lanes_pct = 100 * o->solve.lanes / o->solve.instructions / WARP_LANES,
        .block_start_us = card->block_ns / 1e3};
    for (limit_kind limit = 0; limit < LIMIT_CPU; limit++)
        trace_set(run, columns[limit],
                  figures.us[limit] =
                      rounded(o->limit_us[limit] * (limit == LIMIT_LAUNCH ? 1 : scale)));
    trace_set_text(run, "estimated_for", card->name);
    if (record_is(run->row, "backend", "emulated"))
        report_card(run, o, rounded(us * scale));
    record said = {0};
    diagnose_limits(&said, &figures, &o->findings);
    trace_set_text(run, "limited_by", record_get(&said, "limited_by"));
    record_set(run->row, "diagnosis", record_get(&said, "diagnosis"));
    record_free(&said);
    if (o->solve.unsure && (scale > 1.1 || run->problem->bytes == 0))
        trace_set_text(run, "estimate_note",
                       "a loop was too long to follow to its end, so this may be too low");
    else if (run_hosted(run))
        trace_set_text(run, "estimate_note", "the host's own work is left out");
}

static const char *obstacle_before(wl_run *run) {
    if (run->variant->flags & WL_CUBLAS)
        return "the vendor's library has no source to trace";
    if (!*engine_card(run->engine)->name)
        return "this GPU has no card: make one with `warplab calibrate`, and give it with --card";
    return NULL;
}

static const char *obstacle_after(wl_run *run, const outcome *o) {
    const trace_summary *summary = &o->findings.items[0].summary;
    if (run->mode == MEMORY_MANAGED || run->mode == MEMORY_PREFETCHED)
        return "managed memory is not yet measured on a card";
    if (plan_differs_on(run, &engine_card(run->engine)->limits))
        return "on a card this variant takes a path that the emulator cannot";
    if (run_hosted(run) && o->has_host_share)
        return "the host does a share of the work, and its speed is not the card's";
    return summary->stopped ? "the kernel has a fault; warplab explain finds it"
                            : o->solve.obstacle;
}

void estimate_run(wl_run *run, finding_list *costs) {
    const char *obstacle = obstacle_before(run);
    outcome o = {0};
    failure why = {0};
    if (!obstacle) {
        // A user's solve may need what its `generate` has left in the state.
        bool real_inputs = problem_device_bytes(run->problem) <= QUICK_INPUT_BYTES ||
                           run->variant->attach ||
                           (*run->info->folder && run->experiment->state_size > 0);
        bool solved = solve_on_estimator(run, real_inputs, &o, &why);
        if (!real_inputs && (solved ? o.solve.follows_data || o.findings.items[0].summary.stopped
                                    : why.status == WL_FAULT)) {
            why = (failure){0};
            solved = solve_on_estimator(run, true, &o, &why);
        }
        obstacle = solved ? obstacle_after(run, &o) : why.text;
        if (solved && !o.solve.obstacle)
            report_counts(run, &o);
    }
    // A compile that fails here would fail again, and so would inputs that cannot be made.
    if (why.status == WL_CANCELLED || (run->engine->device->limits.emulated &&
                                       (why.status == WL_COMPILE_ERROR ||
                                        why.status == WL_BAD_INPUT || why.status == WL_DIVERGED)))
        run->failure = why;
    if (obstacle && !wl_failed(run)) {
        trace_set_text(run, "estimate_note", obstacle);
        trace_set_text(run, "estimated_for",
                       record_is(run->row, "backend", "emulated") ? engine_card(run->engine)->name
                                                                  : "");
    } else if (!obstacle) {
        report_time(run, &o);
    }
    FOR_FINDINGS(f, &o.findings) {
        if (costs && f->type == FINDING_COST)
            findings_add(costs, *f);
    }
    findings_free(&o.findings);
}
