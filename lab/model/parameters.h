// The parameters that every experiment has, and what any parameter is for.
#pragma once
#include "lab/warplab.h"

typedef enum {
    PARAMETER_VARIANT,
    PARAMETER_LAUNCH,    // threads, blocks and tile
    PARAMETER_TUNING,    // memory, nvcc_flags, and those with .only: how the problem is solved
    PARAMETER_PROBLEM,   // a change of it needs new inputs and a new reference
    PARAMETER_MEASURING, // cache and cpu_threads
} parameter_role;

// In an experiment's list, its own parameters come between COMMON_MEMORY and COMMON_CACHE.
typedef enum {
    COMMON_VARIANT,
    COMMON_THREADS,
    COMMON_BLOCKS,
    COMMON_TILE,
    COMMON_MEMORY,
    COMMON_CACHE,
    COMMON_SEED,
    COMMON_CPU_THREADS,
    COMMON_NVCC_FLAGS,
    COMMON_COUNT,
} common_id;

#define NVCC_FLAGS "nvcc_flags" // a whole program has it too

typedef struct {
    wl_parameter parameter;
    parameter_role role;
    unsigned flag; // of a launch parameter: the one in wl_variant.flags that says it is obeyed
} common_parameter;

extern const common_parameter common_parameters[COMMON_COUNT];

// for (const common_parameter *c = FIRST_LAUNCH; c->role == PARAMETER_LAUNCH; c++)
#define FIRST_LAUNCH (&common_parameters[COMMON_THREADS])

const common_parameter *common_find(const char *name); // NULL for an experiment's own
parameter_role role_of(const wl_parameter *p);
bool is_launch_parameter(const char *name);
// A constant of --source files, which its `only` names. At `auto` it has the file's own value.
bool is_fork_constant(const wl_parameter *p);
