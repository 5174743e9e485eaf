// romberg: its parameters, its variants and their launches. integral.c has the CPU's side.
#include "kernels/common.h"
#include "kernels/romberg/expression.h"
#include "kernels/romberg/integral.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void size(wl_run *run) {
    integral *p = wl_state(run);
    p->a = wl_real(run, "a");
    p->b = wl_real(run, "b");
    p->panels = wl_integer(run, "panels");
    p->tol = wl_real(run, "tol");
    int levels = p->tol > 0 ? 1 : (int)wl_integer(run, "levels");
    if (levels == WL_AUTO) {
        wl_fail(run, WL_INVALID, "levels can be auto only when tol chooses it");
        return;
    }
    integral_set_levels(p, levels);

    failure why = {0};
    char *f = expression_translate(wl_text(run, "f"), &why);
    if (!f)
        wl_fail(run, WL_BAD_INPUT, "%s", why.text);
    else if (snprintf(p->f, sizeof p->f, "%s", f) >= (int)sizeof p->f)
        wl_fail(run, WL_BAD_INPUT, "f is too long once its constants are spelled out");
    else if (p->intervals > MOST_INTERVALS)
        wl_fail(run, WL_INVALID, "panels * 2^(levels - 1) is %.3g intervals; the limit is 2^36",
                (double)p->intervals);
    else if (!isfinite(p->h))
        wl_fail(run, WL_INVALID, "b - a is too large for a double");
    free(f);
    if (p->tol > 0)
        integral_choose_levels(run);
    wl_declare(run, (wl_array){"output", WL_OUTPUT, WL_DOUBLE, 1});
    wl_work(run, 0, 0, WL_DOUBLE); // the operations depend on f
}

static void generate(wl_run *run) { (void)run; } // f is the only input

static void start_plan(wl_run *run, wl_plan *plan, int64_t threads) {
    const integral *p = wl_state(run);
    wl_define(run, "F", "(%s)", p->f);
    plan->threads = wl_or(plan->threads, threads);
}

// ---- A block per panel ----

#define PANEL_ARGUMENTS(p)                                                                         \
    WL_ARG((p)->intervals), WL_ARG((p)->levels), WL_ARG((p)->a), WL_ARG((p)->b), WL_ARG((p)->h)

static void plan_per_panel(wl_run *run, wl_plan *plan) {
    start_plan(run, plan, 64);
    plan->blocks = wl_integer(run, "panels");
}

static void plan_shuffle(wl_run *run, wl_plan *plan) {
    start_plan(run, plan, 256);
    require_whole_warps(run, plan);
    plan->blocks = wl_integer(run, "panels");
}

static void solve_per_panel(wl_run *run, const wl_plan *plan) {
    const integral *p = wl_state(run);
    double *parts = wl_scratch(run, "parts", p->panels * sizeof(double));
    wl_shape each = {"integrate_panels", {p->panels}, {plan->threads}};
    wl_launch(run, &each, PANEL_ARGUMENTS(p), WL_ARG(parts));
    wl_shape one = {"add_panels", {1}, {plan->threads}};
    wl_launch(run, &one, WL_ARG((int)p->panels), WL_ARG(parts), WL_ARG(wl_device(run, "output")));
}

// Room for doubles that a kernel hands to the host. They start as NaN in the solve that is judged.
static const wl_buffer *result_buffer(wl_run *run, const char *name, int64_t count, int stream) {
    size_t bytes = larger(count, 1) * sizeof(double);
    const wl_buffer *buffer = wl_modal_buffer(run, name, bytes);
    if (buffer && wl_checking(run)) {
        memset(buffer->host, 0xff, bytes);
        wl_upload(run, buffer, 0, bytes, stream);
    }
    return buffer;
}

static double extrapolate_on_cpu(wl_run *run, const double *level_sums, int64_t panels) {
    const integral *p = wl_state(run);
    double start = wl_now_us(), sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int64_t panel = 0; panel < panels; panel++)
        sum += integral_extrapolate(level_sums + panel * p->levels, p->levels);
    wl_span(run, "extrapolate", start);
    return p->h * sum;
}

static void solve_hybrid(wl_run *run, const wl_plan *plan) {
    const integral *p = wl_state(run);
    int64_t cpu_panels = (p->panels * wl_integer(run, "cpu_share") + 50) / 100;
    int64_t gpu_panels = p->panels - cpu_panels;
    const wl_buffer *level_sums = result_buffer(run, "level_sums", cpu_panels * p->levels, 0);
    const wl_buffer *parts = result_buffer(run, "parts", gpu_panels, 1);
    if (!level_sums || !parts)
        return;
    // Both launches come first, since a copy to pageable memory holds the host until it is done.
    wl_shape first = {"sum_levels", {cpu_panels}, {plan->threads}, .stream = 0};
    wl_shape rest = {"integrate_panels", {gpu_panels}, {plan->threads}, .stream = 1};
    if (cpu_panels)
        wl_launch(run, &first, PANEL_ARGUMENTS(p), WL_ARG(level_sums->device));
    if (gpu_panels)
        wl_launch(run, &rest, PANEL_ARGUMENTS(p), WL_ARG(parts->device), WL_ARG((int)cpu_panels));

    double sum = 0;
    if (cpu_panels) {
        wl_download(run, level_sums, 0, cpu_panels * p->levels * sizeof(double), 0);
        wl_wait(run, 0);
        sum = extrapolate_on_cpu(run, level_sums->host, cpu_panels);
    }
    if (gpu_panels) {
        wl_download(run, parts, 0, gpu_panels * sizeof(double), 1);
        wl_wait(run, 1);
    }
    for (int64_t panel = 0; panel < gpu_panels; panel++)
        sum += ((const double *)parts->host)[panel];
    *(double *)wl_answer(run, "output") = sum;
}

// ---- A weighted sum, on any grid ----

// By the position of the lowest set bit of a point's low 32 bits, from 1; 0 if there is none.
typedef struct {
    double of[33];
} point_weights;

// A level's weight is what the table makes of a sum of 1 on that level and 0 on the others.
static point_weights weights_for(int levels) {
    point_weights weights;
    for (int bit = 0; bit <= 32; bit++) {
        double sums[MOST_LEVELS] = {0};
        sums[bit > 0 && bit < levels ? levels - bit : 0] = 1;
        weights.of[bit] = integral_extrapolate(sums, levels);
    }
    return weights;
}

// Blocks for `pieces` of work, but few: their sums are added at the end. Large blocks get an SM
// each.
static void plan_grid(wl_run *run, wl_plan *plan, int64_t pieces, int64_t threads) {
    const wl_limits *limits = wl_device_limits(run);
    start_plan(run, plan, threads);
    require_whole_warps(run, plan);
    int64_t most = limits->sms * wl_ceil_div(threads, plan->threads);
    plan->blocks = wl_or(plan->blocks, smaller(wl_ceil_div(pieces, plan->threads), most));
}

static void plan_weights(wl_run *run, wl_plan *plan) {
    const integral *p = wl_state(run);
    plan_grid(run, plan, p->intervals + 1, 1024);
}

// The tile grows once 512 threads on every SM have work, and the block once the tile is full. A
// long f keeps a tile of 1, or its copies would crowd the instruction cache.
static void plan_tuned(wl_run *run, wl_plan *plan) {
    const integral *p = wl_state(run);
    int64_t per_thread = wl_ceil_div(p->intervals, wl_device_limits(run)->sms * 512);
    int64_t full_tile = strlen(p->f) < 200 ? 8 : 1;
    plan->tile = wl_or(plan->tile, smaller(power_of_two_from(per_thread), full_tile));
    if (plan->tile > 64)
        wl_fail(run, WL_INVALID, "tile must be at most 64");
    plan_grid(run, plan, p->intervals / plan->tile + 1, per_thread > plan->tile ? 1024 : 512);
}

static void launch_weighted(wl_run *run, const wl_plan *plan, bool early) {
    const integral *p = wl_state(run);
    point_weights weights = weights_for(p->levels);
    wl_shape shape = {.grid = {plan->blocks}, .block = {plan->threads}, .early = early};
    wl_launch(run, &shape, WL_ARG(p->intervals), WL_ARG(p->a), WL_ARG(p->b), WL_ARG(p->h),
              WL_ARG(weights), WL_ARG(wl_scratch(run, "parts", plan->blocks * sizeof(double))),
              WL_ARG(wl_scratch(run, "ticket", sizeof(unsigned))),
              WL_ARG(wl_device(run, "output")));
}

static void solve_weighted(wl_run *run, const wl_plan *plan) { launch_weighted(run, plan, false); }

static void solve_tuned(wl_run *run, const wl_plan *plan) {
    launch_weighted(run, plan, wl_device_limits(run)->dependent_launch);
}

static const wl_variant variants[] = {
    {
        .name = "per-panel",
        .idea = "A block per panel: threads keep a sum per level, and one thread extrapolates.",
        .source = "per-panel.cu",
        .kernels = "integrate_panels add_panels",
        .flags = WL_THREADS | WL_BASELINE,
        .threads = "threads that share a panel's points",
        .blocks = "one per panel",
        .plan = plan_per_panel,
        .solve = solve_per_panel,
    },
    {
        .name = "hybrid",
        .idea = "The CPU extrapolates some of the panels while a second stream does the rest.",
        .source = "hybrid.cu",
        .kernels = "integrate_panels sum_levels",
        .flags = WL_THREADS | WL_HOSTED,
        .threads = "threads that share a panel's points",
        .blocks = "one per panel, over two launches",
        .plan = plan_per_panel,
        .solve = solve_hybrid,
    },
    {
        .name = "shuffle",
        .idea = "Level sums stay in registers and add up by shuffles; a whole warp extrapolates.",
        .source = "shuffle.cu",
        .kernels = "integrate_panels add_panels",
        .flags = WL_THREADS,
        .threads = "threads that share a panel's points; whole warps",
        .blocks = "one per panel",
        .plan = plan_shuffle,
        .solve = solve_per_panel,
    },
    {
        .name = "weights",
        .idea = "The table folds into a weight per level, so any grid can do it in one launch.",
        .source = "weights.cu",
        .kernels = "integrate",
        .flags = WL_THREADS | WL_BLOCKS,
        .threads = "threads per block; whole warps",
        .blocks = "blocks that stride over all the points",
        .plan = plan_weights,
        .solve = solve_weighted,
    },
    {
        .name = "early-ticket",
        .idea = "Blocks draw their tickets as they start, so the final sum needs no fence.",
        .source = "early-ticket.cu",
        .kernels = "integrate",
        .flags = WL_THREADS | WL_BLOCKS,
        .threads = "threads per block; whole warps",
        .blocks = "blocks that stride over all the points",
        .plan = plan_weights,
        .solve = solve_weighted,
    },
    {
        .name = "tuned",
        .idea = "A tile of points and math with no branches, so the points share the overhead.",
        .source = "tuned.cu",
        .kernels = "integrate",
        .flags = WL_THREADS | WL_BLOCKS | WL_TILE,
        .threads = "threads per block; whole warps",
        .blocks = "blocks that stride over all the points",
        .tile = "neighbouring points that a thread takes a turn",
        .plan = plan_tuned,
        .solve = solve_tuned,
    },
    {0},
};

static const wl_parameter parameters[] = {
    {"f", "the integrand: a C expression of x", WL_TEXT, "exp(x)*sin(x)"},
    {"a", "where the integral starts", WL_REAL, "0", .step = 1},
    {"b", "where it ends", WL_REAL, "15", .step = 1},
    {"panels", "equal parts, each with its own table", WL_INTEGER, "128", 1, 1 << 24},
    {"levels", "rows of a panel's Romberg table", WL_INTEGER, "13", 1, MOST_LEVELS, 1,
     .set_by = "tol"},
    {"tol", "a relative error to reach; `levels` is then the most", WL_REAL, "", 1e-16, 1},
    {"cpu_share", "percent of panels that the CPU extrapolates", WL_INTEGER, "25", 0, 100, 5,
     .only = "hybrid"},
    {0},
};

static const wl_column columns[] = {
    {"truth_error", "relative, against the closed form where one is known"},
    {"method_error", "the same for any f, estimated from points off the grid"},
    {0},
};

// f=1 makes every point count; the default's first panels hardly do.
static const char *const checks[] = {
    "f=1 panels=1 levels=1",
    "f=1 panels=7 levels=2",
    "f=1 panels=33 levels=8",
    "panels=5 levels=11",
    "panels=131 levels=3 a=2 b=-1",
    "f=cos(x)+exp(-x*x) a=-40 b=9 panels=9 levels=9",
    "f=sqrt(1-x*x) a=-0.3 b=1 panels=9 levels=5",
    NULL,
};

const wl_experiment romberg_experiment = {
    .api = WARPLAB_API,
    .name = "romberg",
    .title = "an integral, shared between GPU and CPU",
    .formula = "integral of f on [a, b]",
    .parameters = parameters,
    .columns = columns,
    .variants = variants,
    .checks = checks,
    .state_size = sizeof(integral),
    .size = size,
    .generate = generate,
    .reference = integral_reference,
    .compare = integral_compare,
    .cpu = integral_cpu,
};
