#include "lab/model/parameters.h"

#include "lab/base/text.h"

const common_parameter common_parameters[COMMON_COUNT] = {
    {{"variant", "the rung of the ladder", WL_CHOICE}, PARAMETER_VARIANT},
    {{"threads", "threads per block", WL_INTEGER, "auto", 1, 1024}, PARAMETER_LAUNCH, WL_THREADS},
    {{"blocks", "blocks in the grid", WL_INTEGER, "auto", 1, INT32_MAX},
     PARAMETER_LAUNCH,
     WL_BLOCKS},
    {{"tile", "the unit of reuse, or of work per thread", WL_INTEGER, "auto", 1, 1 << 20},
     PARAMETER_LAUNCH,
     WL_TILE},
    {{"memory", "where inputs and outputs live", WL_CHOICE, "device",
      .choices = "device,pinned,zero-copy,managed,prefetched"},
     PARAMETER_TUNING},
    {{"cache", "cold overwrites the L2 before each solve", WL_CHOICE, "hot", .choices = "hot,cold"},
     PARAMETER_MEASURING},
    {{"seed", "of the generated inputs", WL_INTEGER, "1", 0, 0x1p53, 1}, PARAMETER_PROBLEM},
    {{"cpu_threads", "OpenMP threads for the CPU's work", WL_INTEGER, "auto", 1, 1024},
     PARAMETER_MEASURING},
    {{NVCC_FLAGS, "for the GPU's compiler, as in -use_fast_math", WL_TEXT, ""}, PARAMETER_TUNING},
};

// Tables ask this for every field of every row, hence the test of the first letter.
const common_parameter *common_find(const char *name) {
    for (const common_parameter *c = common_parameters; c < common_parameters + COMMON_COUNT; c++)
        if (*name == *c->parameter.name && text_equal(name, c->parameter.name))
            return c;
    return NULL;
}

parameter_role role_of(const wl_parameter *p) {
    const common_parameter *common = common_find(p->name);
    return common ? common->role : p->only && *p->only ? PARAMETER_TUNING : PARAMETER_PROBLEM;
}

bool is_launch_parameter(const char *name) {
    return role_of(&(wl_parameter){.name = name}) == PARAMETER_LAUNCH;
}

bool is_fork_constant(const wl_parameter *p) { return p->only && text_ends(p->only, ".cu"); }
