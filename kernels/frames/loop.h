// frames' problem, and the host's loops that feed the GPU. Each .cu file draws its loop.
#pragma once
#include "kernels/frames/values.h"
#include "lab/warplab.h"

typedef struct {
    int64_t n, frames;
    int rounds;
    uint64_t seed;
    double answers[LARGEST_INPUT + 1]; // the reference, by input
    double tolerance;
    double error, error_max_abs; // the worst so far in the solve that is judged
} frame_problem;

// Compares a frame's outputs with the reference for the inputs that the frame should have had.
void frame_judge(frame_problem *p, int64_t frame, const double *output);

// Solves, for a wl_state that is a frame_problem.
void loop_serial(wl_run *run, const wl_plan *plan);
void loop_overlap(wl_run *run, const wl_plan *plan);
void loop_simd_refill(wl_run *run, const wl_plan *plan);
void loop_tuned(wl_run *run, const wl_plan *plan);
