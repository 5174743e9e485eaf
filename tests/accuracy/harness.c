// Makes an experiment from a list of kernels: its arrays, its check and its launches.
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char *const input_names[MOST_INPUTS] = {"a", "b", "c", "d"};

// ---- The problem ----

static const problem *problem_of(wl_run *run) {
    for (const kernel *k = kernels; k->name; k++)
        if (strcmp(k->problem->name, wl_text(run, "problem")) == 0)
            return k->problem;
    return kernels[0].problem; // the plan then refuses the name
}

static int64_t count_of(wl_run *run, const operand *o) {
    return (int64_t)(o->times * pow((double)wl_integer(run, "n"), o->power)) + o->plus;
}

static void declare(wl_run *run, const char *name, wl_role role, const operand *o) {
    static const wl_type types[] = {WL_FLOAT, WL_DOUBLE, WL_INT32, WL_INT32, WL_HALF, WL_BFLOAT16};
    int64_t count = count_of(run, o);
    if (count > INT32_MAX)
        wl_fail(run, WL_INVALID, "n is too large: the kernels index %s with an int", name);
    int64_t rows = o->type == BYTES ? wl_ceil_div(count, 4) : count;
    wl_declare(run, (wl_array){name, role, types[o->type], rows});
}

static void size(wl_run *run) {
    const problem *p = problem_of(run);
    for (int k = 0; k < MOST_INPUTS && p->in[k].times > 0; k++)
        declare(run, input_names[k], WL_INPUT, &p->in[k]);
    declare(run, "out", WL_OUTPUT, &p->out);
    wl_declare(run, (wl_array){"expected", WL_HOST_ONLY, WL_DOUBLE, count_of(run, &p->out)});
}

static inputs inputs_of(wl_run *run) {
    const problem *p = problem_of(run);
    inputs d = {wl_integer(run, "n"), (uint64_t)wl_integer(run, "seed")};
    for (int k = 0; k < MOST_INPUTS && p->in[k].times > 0; k++)
        d.in[k] = wl_host(run, input_names[k]);
    return d;
}

static void generate(wl_run *run) {
    const problem *p = problem_of(run);
    inputs d = inputs_of(run);
    for (int k = 0; k < MOST_INPUTS && d.in[k]; k++) {
        const operand *o = &p->in[k];
        bool bytes = o->type == BYTES;
        wl_fill_uniform(run, input_names[k], bytes ? -0x1p31 : o->low, bytes ? 0x1p31 : o->high);
        float *values = d.in[k];
        for (int64_t i = o->whole ? count_of(run, o) : 0; i-- > 0;)
            values[i] = floorf(values[i]);
    }
    if (p->arrange)
        p->arrange(&d);
}

static void reference(wl_run *run) {
    const problem *p = problem_of(run);
    inputs d = inputs_of(run);
    double *expected = wl_host(run, "expected");
    if (p->expect_all)
        p->expect_all(&d, expected);
    int64_t count = p->expect ? count_of(run, &p->out) : 0;
#pragma omp parallel for schedule(static, 1024)
    for (int64_t i = 0; i < count; i++)
        expected[i] = p->expect(&d, i);
}

double value_at(const void *array, element type, int64_t i) {
    return type == FLOATS    ? (double)((const float *)array)[i]
           : type == DOUBLES ? ((const double *)array)[i]
           : type == HALVES  ? wl_from_half(((const uint16_t *)array)[i])
           : type == BFLOATS ? wl_from_bfloat16(((const uint16_t *)array)[i])
           : type == INTS    ? (double)((const int *)array)[i]
                             : (double)((const uint8_t *)array)[i];
}

static wl_verdict compare(wl_run *run) {
    const problem *p = problem_of(run);
    const void *answer = wl_answer(run, "out");
    wl_verdict verdict = {.result = value_at(answer, p->out.type, 0), .tolerance = p->tolerance};
    if (p->judge) {
        inputs d = inputs_of(run);
        verdict.error = verdict.error_max_abs = p->judge(&d, answer);
        return verdict;
    }
    const double *expected = wl_host(run, "expected");
    int64_t count = count_of(run, &p->out);
    double worst = 0, largest = 0, differences = 0, sum = 0;
#pragma omp parallel for reduction(max : worst, largest) reduction(+ : differences, sum)
    for (int64_t i = 0; i < count; i++) {
        double difference = fabs(value_at(answer, p->out.type, i) - expected[i]);
        worst = wl_worst(worst, difference);
        largest = wl_worst(largest, fabs(expected[i]));
        differences += difference;
        sum += fabs(expected[i]);
    }
    // OpenMP's maximum may drop a NaN, which the sum keeps.
    verdict.error_max_abs = isnan(differences) ? NAN : worst;
    verdict.error =
        p->on_average ? wl_relative(differences, sum) : wl_relative(verdict.error_max_abs, largest);
    return verdict;
}

// ---- The launch ----

static const kernel *kernel_of(const wl_plan *plan) {
    const kernel *k = kernels;
    while (k[1].name && strcmp(k->source, plan->source) != 0)
        k++;
    return k;
}

static wl_shape shape_of(const kernel *k, const wl_plan *plan, int64_t n) {
    int64_t threads = plan->threads;
    wl_shape s = {.grid = {1, 1, k->layout == SLABS ? n : 1},
                  .block = {threads, 1, 1},
                  .shared_bytes = k->shared_a_thread * threads + k->shared_a_block};
    if (k->layout >= TILES) {
        s.block[0] = k->layout == TILES ? plan->tile : threads < 32 ? threads : 32;
        s.block[1] = threads / s.block[0];
        s.grid[1] = wl_ceil_div(n, s.block[1] * wl_or(k->covers[1], 1));
    }
    s.grid[0] = k->layout == GRID_STRIDE  ? plan->blocks
                : k->layout == BLOCK_EACH ? n
                : k->layout == WARP_EACH  ? wl_ceil_div(32 * n, threads)
                                          : wl_ceil_div(n, s.block[0] * wl_or(k->covers[0], 1));
    return s;
}

static void plan(wl_run *run, wl_plan *plan) {
    const kernel *k = kernel_of(plan);
    if (k->layout == TILES)
        plan->tile = wl_or(plan->tile, 16);
    int64_t threads = plan->tile ? plan->tile * plan->tile : wl_or(plan->threads, 256);
    bool strips = k->layout >= STRIPS && threads > 32;
    if (strcmp(k->problem->name, wl_text(run, "problem")) != 0)
        wl_fail(run, WL_INVALID, "%s needs problem=%s", k->name, k->problem->name);
    else if (threads > 1024)
        wl_fail(run, WL_INVALID, "tile must be at most 32: each of its elements is a thread");
    else if (k->rule == POWER_OF_TWO && (threads < 2 || threads & (threads - 1)))
        wl_fail(run, WL_INVALID, "threads must be a power of two, and at least 2");
    else if ((k->rule == WHOLE_WARPS || strips) && threads % 32 != 0)
        wl_fail(run, WL_INVALID, "threads must be a multiple of 32");
    plan->threads = threads;
    plan->blocks = wl_or(plan->blocks, 1024);
    wl_shape s = shape_of(k, plan, wl_integer(run, "n"));
    plan->blocks = s.grid[0] * s.grid[1] * s.grid[2];
}

static void *pointer_for(wl_run *run, char letter) {
    if (letter != 'k')
        return wl_device(run, letter == 'o' ? "out" : input_names[letter - 'a']);
    void *counter = wl_scratch(run, "counter", sizeof(int));
    wl_clear(run, counter, sizeof(int));
    return counter;
}

static void solve(wl_run *run, const wl_plan *plan) {
    const kernel *k = kernel_of(plan);
    int n = (int)wl_integer(run, "n");
    wl_shape shape = shape_of(k, plan, n);
    if (k->solve) {
        k->solve(run, shape, n);
        return;
    }
    if (k->clear) // all such outputs have elements of 4 bytes
        wl_clear(run, wl_device(run, "out"), 4 * count_of(run, &k->problem->out));
    size_t wide_n = n;
    float factor = 2;
    void *pointers[8];
    wl_argument arguments[9] = {0};
    for (int i = 0; k->arguments[i]; i++) {
        char letter = k->arguments[i];
        pointers[i] = strchr("nNf", letter) ? NULL : pointer_for(run, letter);
        arguments[i] = letter == 'n'   ? (wl_argument){&n, sizeof n}
                       : letter == 'N' ? (wl_argument){&wide_n, sizeof wide_n}
                       : letter == 'f' ? (wl_argument){&factor, sizeof factor}
                                       : (wl_argument){&pointers[i], sizeof(void *)};
    }
    wl_launch_list(run, &shape, arguments);
}

// ---- The experiment ----

static wl_variant variants[MOST_KERNELS + 1];
static char ideas[MOST_KERNELS][64];

__attribute__((constructor)) static void list_variants(void) {
    for (int i = 0; i < MOST_KERNELS && kernels[i].name; i++) {
        const kernel *k = &kernels[i];
        bool tiles = k->layout == TILES, strides = k->layout == GRID_STRIDE;
        snprintf(ideas[i], sizeof ideas[i], "needs problem=%s", k->problem->name);
        variants[i] = (wl_variant){k->name,
                                   ideas[i],
                                   k->source,
                                   k->functions,
                                   tiles ? WL_TILE : WL_THREADS | (strides ? WL_BLOCKS : 0),
                                   tiles ? "tile by tile" : "threads per block",
                                   strides ? "blocks that stride over n" : "enough to cover n",
                                   tiles ? "the side of a block" : NULL,
                                   plan,
                                   solve};
    }
}

const wl_experiment experiment = {
    .api = WARPLAB_API,
    .name = half,
    .title = "textbook kernels to judge estimates by",
    .formula = "out = kernel(a, b, ...)",
    .parameters =
        (const wl_parameter[]){
            {"problem", "the one that the variant solves", WL_TEXT, "none"},
            {"n", "items, or the side of a square or cube", WL_INTEGER, "37", .min = 1,
             .max = 1 << 30},
            {0},
        },
    .variants = variants,
    .size = size,
    .generate = generate,
    .reference = reference,
    .compare = compare,
};
