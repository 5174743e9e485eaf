// The hardware columns of a row measured on a GPU, and the sentence that is drawn from them.
#include "lab/device/occupancy.h"
#include "lab/engine/run.h"
#include "lab/engine/trace.h"
#include "lab/model/diagnosis.h"
#include <math.h>
#include <stdlib.h>

void hardware_report_launch(wl_run *run, const wl_shape *shape, const kernel_usage *usage) {
    const wl_limits *limits = &run->limits;
    int64_t threads = extent_volume(shape->block);
    double blocks = (double)extent_volume(shape->grid);
    run_set(run, "registers", usage->registers);
    run_set(run, "shared_bytes", usage->shared_bytes);
    run_set(run, "occupancy_pct",
            100.0 * usage->blocks_per_sm * (double)wl_ceil_div(threads, 32) * 32 /
                limits->threads_per_sm);
    record_set(run->row, "occupancy_limit",
               occupancy_of(limits, threads, usage->registers, usage->shared_bytes).limit);
    run_set(run, "waves", blocks / (usage->blocks_per_sm * limits->sms));
    run_set(run, "idle_sms", fmax(0, limits->sms - blocks));
}

static void report_launch(wl_run *run, run_figures *figures) {
    const wl_shape *s = &run->largest_shape;
    const wl_limits *limits = &run->limits;
    kernel_usage usage;
    if (!run->launched_kernel || (run->variant->flags & WL_CUBLAS) ||
        !run->device->ops->usage(run->device, run->module, run->largest_kernel, s, &usage))
        return;
    int warps = (int)wl_ceil_div(s->block[0] * s->block[1] * s->block[2], 32);
    figures->blocks = (double)s->grid[0] * (double)s->grid[1] * (double)s->grid[2];
    figures->in_step = s->cluster > 1 || s->cooperative;
    figures->warps_per_sm = fmin(usage.blocks_per_sm, ceil(figures->blocks / limits->sms)) * warps;
    run_set(run, "spill_bytes", usage.spill_bytes);
    hardware_report_launch(run, s, &usage);
}

static bool crosses_link(const wl_run *run) {
    return run->mode == MEMORY_ZERO_COPY && !run->device->integrated;
}

static void report_rates(wl_run *run, double time_us) {
    const problem *p = run->problem;
    const ceilings *c = &run->engine->ceilings;
    double bandwidth = p->bytes > 0 ? p->bytes / time_us / 1e3 : NAN;
    double arithmetic = p->flops > 0 ? p->flops / time_us / 1e3 : NAN;
    run_set(run, "gb_per_s", bandwidth);
    run_set(run, "gflop_per_s", arithmetic);
    if (!c->known || run->streams_data)
        return;
    bool over_link = crosses_link(run);
    double most_bandwidth = over_link ? c->link_gb_per_s : c->read_gb_per_s;
    bool single = p->precision == WL_FLOAT || p->precision == WL_INT32;
    double most_arithmetic = single ? c->fp32_gflop_per_s : c->fp64_gflop_per_s;
    run_set(run, "peak_gb_per_s", most_bandwidth);
    run_set(run, "peak_gflop_per_s", most_arithmetic);
    run_set(run, "peak_pct", 100 * fmax(bandwidth / most_bandwidth, arithmetic / most_arithmetic));
    if (bandwidth > 1.03 * most_bandwidth)
        run_warn(run, "served from cache: the bandwidth is above that of %s",
                 over_link                 ? "the host link"
                 : run->device->integrated ? "the system's memory"
                                           : "the card's memory");
}

// The share of the timeline in which the CPU was at work.
static double cpu_share(const timeline *t) {
    double busy = 0, first = INFINITY, last = -INFINITY;
    for (const span *s = t->spans; s < t->spans + t->count; s++) {
        busy += s->stream < 0 ? s->end_us - s->start_us : 0;
        first = fmin(first, s->start_us);
        last = fmax(last, s->end_us);
    }
    return busy / (last - first);
}

void hardware_report(wl_run *run, double time_us) {
    ceilings *c = &run->engine->ceilings;
    if (!c->known) {
        run_stage(run, "measuring the card");
        failure why = {0};
        if (!wl_failed(run) && !ceilings_get(run->device, false, c, &why))
            run_warn(run, "no share of peak: %s", why.text);
    }
    double footprint = (double)problem_device_bytes(run->problem);
    bool reread = text_equal(wl_text(run, "cache"), "hot") || run->problem->bytes > 2 * footprint;
    run_figures figures = {.fits_cache = reread && footprint < (double)run->limits.l2_bytes,
                           .sms = run->limits.sms,
                           .launches = (double)run->launches,
                           .launch_us = c->known ? c->launch_us : NAN,
                           .cpu_share = cpu_share(&run->timeline),
                           .over_link = crosses_link(run),
                           .streams_data = run->streams_data};
    report_launch(run, &figures);
    report_rates(run, time_us);
    diagnose_run(run->row, &figures);
}
