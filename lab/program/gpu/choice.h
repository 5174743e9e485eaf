// The GPU that a program is built for and started on.
#pragma once
#include "lab/program/program.h"

typedef struct {
    int ordinal, architecture;
} program_gpu;

// `device_name` is as for --device, but not `cpu`. The choice is that of cuda_open.
bool program_gpu_choose(const char *device_name, program_gpu *gpu, failure *why);
// Builds the program for that GPU, which becomes its device 0.
bool program_build_on(const program_gpu *gpu, const program *p, watch_level watch,
                      program_start *start, failure *why);
