// How zdot's `tuned` picks its launch from the size of the problem and the device's limits.
#include "kernels/zdot/zdot.h"

void zdot_plan_tuned(wl_run *run, wl_plan *plan) {
    plan->tile = wl_or(plan->tile, 2);
    zdot_variants[3].plan(run, plan);
}

void zdot_solve_tuned(wl_run *run, const wl_plan *plan) { zdot_variants[3].solve(run, plan); }
