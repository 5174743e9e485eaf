// Runs the blocks of one launch under the hooks that the compiler put into a traced module.
#pragma once
#include "lab/emulator/machine.h"
#include "lab/emulator/trace/fault_list.h"
#include "lab/emulator/trace/lockstep.h"

typedef struct {
    machine *machine;
    grid_launch launch;
    flow *flow;
    const module_variables *variables;
    fault_list *faults; // NULL to look for none, which is quicker
    // Earlier work was skipped. A block that reads what kernels wrote may then go astray by no
    // fault of its own, and its faults are left out.
    bool stale;
    const char *kernel;
    int number;              // of the launch in its solve
    warp_listener *listener; // or NULL
    bool by_steps;           // the effort leaves time out
} watch_plan;

typedef enum { BLOCK_FINISHED, BLOCK_FAULTED, BLOCK_CUT, BLOCK_FAILED } block_outcome;

// One launch at a time is watched.
void watch_begin(const watch_plan *plan);
// Cuts the block short once the launch's effort has passed `limit`. Only BLOCK_FAILED sets `why`.
block_outcome watch_block(int64_t block, grid_part part, double limit, failure *why);
// The same for all blocks of a cooperative launch, from one barrier across the grid to the next. It
// ends at the first block that does not finish, and counts those that have started.
block_outcome watch_grid(double limit, int64_t *started, failure *why);
// The steps taken since watch_begin or, where that is more, the CPU time in units of a usual step.
double watch_effort(void);
void watch_end(void);
