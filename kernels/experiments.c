#include "kernels/experiments.h"

extern const wl_experiment romberg_experiment, jacobi_experiment, frames_experiment,
    gemv_experiment, zdot_experiment, sparse_experiment;

const wl_experiment *const *built_in_experiments(void) {
    static const wl_experiment *const all[] = {
        &romberg_experiment,
        &jacobi_experiment,
        &frames_experiment,
        &gemv_experiment,
        &zdot_experiment,
        &sparse_experiment,
        NULL,
    };
    return all;
}
