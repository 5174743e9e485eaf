#include "kernels/frames/loop.h"

#include "kernels/common.h"
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { PIECE = 4096, PIECES_PER_THREAD = 2 };

// Frame k uses buffer pair and stream k % depth.
typedef struct {
    wl_run *run;
    const wl_plan *plan;
    frame_problem *problem;
    int depth;
    bool checking;
    const wl_buffer *inputs[WL_STREAMS], *outputs[WL_STREAMS];
} pipeline;

// The bits of magnitudes are in the same order as they are, with NaN above all. So the maximum of
// the bits vectorises, and keeps a NaN.
typedef union {
    double value;
    int64_t bits;
} magnitude;

VECTORISED static void judge_piece(frame_problem *p, const int32_t *input, const double *output,
                                   int count) {
    int64_t most = 0, most_relative = 0;
    const double *answers = p->answers;
#pragma omp simd reduction(max : most, most_relative)
    for (int i = 0; i < count; i++) {
        double answer = answers[input[i]], difference = output[i] - answer;
        most = larger(most, (magnitude){fabs(difference)}.bits);
        most_relative = larger(most_relative, (magnitude){fabs(difference / answer)}.bits);
    }
    p->error_max_abs = wl_worst(p->error_max_abs, (magnitude){.bits = most}.value);
    p->error = wl_worst(p->error, (magnitude){.bits = most_relative}.value);
}

// The inputs are made again, in case the loop overwrote them too soon.
void frame_judge(frame_problem *p, int64_t frame, const double *output) {
    int32_t input[PIECE];
    for (int64_t first = 0; first < p->n; first += PIECE) {
        int count = (int)smaller(PIECE, p->n - first);
        frame_fill(input, wl_random(p->seed, frame), first, count);
        judge_piece(p, input, output + first, count);
    }
}

static void name_wrong_elements(wl_run *run, int64_t frame, const double *output) {
    const frame_problem *p = wl_state(run);
    char label[32];
    snprintf(label, sizeof label, "frame %lld's output", (long long)frame);
    uint64_t key = wl_random(p->seed, frame);
    for (int64_t i = 0; i < p->n; i++) {
        double answer = p->answers[frame_input(key, i)];
        if (!(fabs((output[i] - answer) / answer) <= p->tolerance))
            wl_differs(run, label, i, output[i], answer);
    }
}

static bool open_pipeline(pipeline *line, wl_run *run, const wl_plan *plan, int depth) {
    frame_problem *p = wl_state(run);
    *line = (pipeline){run, plan, p, depth, wl_checking(run)};
    if (line->checking)
        p->error = p->error_max_abs = 0;
    for (int slot = 0; slot < depth && slot < p->frames; slot++) {
        char name[24];
        snprintf(name, sizeof name, "input%d", slot);
        line->inputs[slot] = wl_modal_buffer(run, name, p->n * sizeof(int32_t));
        snprintf(name, sizeof name, "output%d", slot);
        line->outputs[slot] = wl_modal_buffer(run, name, p->n * sizeof(double));
    }
    return !wl_failed(run);
}

// A call for every value, as a loop around rand() makes.
static void refill_one_by_one(const pipeline *line, int64_t frame) {
    double start = wl_now_us();
    int32_t *input = line->inputs[frame % line->depth]->host;
    uint64_t key = wl_random(line->problem->seed, frame);
    for (int64_t i = 0; i < line->problem->n; i++)
        input[i] = frame_input(key, i);
    wl_span(line->run, "refill", start);
}

static void refill_part(const pipeline *line, int64_t frame, int64_t first, int64_t end) {
    int32_t *input = line->inputs[frame % line->depth]->host;
    frame_fill(input + first, wl_random(line->problem->seed, frame), first,
               (int)(smaller(end, line->problem->n) - first));
}

static void refill_with_simd(const pipeline *line, int64_t frame) {
    double start = wl_now_us();
    refill_part(line, frame, 0, line->problem->n);
    wl_span(line->run, "refill", start);
}

// Queues a filled frame: what its memory mode needs, the kernel, and the way back.
static void send_frame(const pipeline *line, int64_t frame) {
    wl_run *run = line->run;
    const frame_problem *p = line->problem;
    int slot = (int)(frame % line->depth);
    const wl_buffer *input = line->inputs[slot], *output = line->outputs[slot];
    if (line->checking)
        wl_poison(run, output, slot);
    wl_upload(run, input, 0, p->n * sizeof(int32_t), slot);
    wl_shape shape = {.grid = {line->plan->blocks}, .block = {line->plan->threads}, .stream = slot};
    wl_launch(run, &shape, WL_ARG((int)p->n), WL_ARG(p->rounds), WL_ARG(input->device),
              WL_ARG(output->device));
    wl_download(run, output, 0, p->n * sizeof(double), slot);
}

// Waits until a frame's outputs are on the host, which frees its buffers.
static void receive_frame(const pipeline *line, int64_t frame) {
    frame_problem *p = line->problem;
    if (frame < 0 || frame >= p->frames)
        return;
    int slot = (int)(frame % line->depth);
    wl_wait(line->run, slot);
    if (!line->checking || wl_failed(line->run))
        return;
    frame_judge(p, frame, line->outputs[slot]->host);
    if (!(p->error <= p->tolerance))
        name_wrong_elements(line->run, frame, line->outputs[slot]->host);
    if (frame == p->frames - 1)
        memcpy(wl_answer(line->run, "output"), line->outputs[slot]->host, p->n * sizeof(double));
}

// With one pair of buffers this is fill, launch, wait. With two, the wait is for the frame before.
static void loop_on_one_thread(wl_run *run, const wl_plan *plan, int depth,
                               void (*refill)(const pipeline *line, int64_t frame)) {
    pipeline line;
    if (!open_pipeline(&line, run, plan, depth))
        return;
    for (int64_t frame = 0; frame < line.problem->frames + depth && !wl_failed(run); frame++) {
        receive_frame(&line, frame - depth);
        if (frame < line.problem->frames) {
            refill(&line, frame);
            send_frame(&line, frame);
        }
    }
}

void loop_serial(wl_run *run, const wl_plan *plan) {
    loop_on_one_thread(run, plan, 1, refill_one_by_one);
}

void loop_overlap(wl_run *run, const wl_plan *plan) {
    loop_on_one_thread(run, plan, 2, refill_one_by_one);
}

void loop_simd_refill(wl_run *run, const wl_plan *plan) {
    loop_on_one_thread(run, plan, 2, refill_with_simd);
}

// The emulator's kernels need the threads themselves.
static int refill_threads(wl_run *run, int64_t n) {
    int64_t useful = wl_device_limits(run)->emulated ? 1 : 1 + n / PIECE / PIECES_PER_THREAD;
    return (int)smaller(useful, omp_get_max_threads());
}

// While the team fills frame k, its first thread sends frame k - 1 and frees the buffers for frame
// k + 1, then takes what pieces are left. The barrier that ends the `for` keeps them in step.
void loop_tuned(wl_run *run, const wl_plan *plan) {
    pipeline line;
    if (!open_pipeline(&line, run, plan, (int)wl_integer(run, "buffers")))
        return;
    const frame_problem *p = line.problem;
    // When each refill began and ended. Frames take turns, so that the team can run ahead.
    double began_us[2] = {0}, ended_us[2] = {0};
    _Atomic int64_t end = p->frames; // a failure brings it forward, for the whole team
#pragma omp parallel num_threads(refill_threads(run, p->n))
    for (int64_t frame = 0; frame < end; frame++) {
#pragma omp master
        {
            if (frame > 0)
                send_frame(&line, frame - 1);
            receive_frame(&line, frame + 1 - line.depth);
            if (wl_failed(run))
                end = frame + 1;
        }
#pragma omp for schedule(dynamic)
        for (int64_t first = 0; first < p->n; first += PIECE) {
            if (first == 0)
                began_us[frame % 2] = wl_now_us();
            refill_part(&line, frame, first, first + PIECE);
            if (first + PIECE >= p->n)
                ended_us[frame % 2] = wl_now_us();
        }
#pragma omp master
        wl_span_between(run, "refill", began_us[frame % 2],
                        fmax(began_us[frame % 2], ended_us[frame % 2]));
    }
    send_frame(&line, p->frames - 1);
    for (int64_t frame = p->frames + 1 - line.depth; frame < p->frames; frame++)
        receive_frame(&line, frame);
}
