#include "kernels/experiments.h"

#include <stddef.h>

extern const wl_experiment romberg_experiment __attribute__((weak)),
    jacobi_experiment __attribute__((weak)), frames_experiment __attribute__((weak)),
    gemv_experiment __attribute__((weak)), zdot_experiment __attribute__((weak));

const wl_experiment *const *built_in_experiments(void) {
    const wl_experiment *all[] = {&romberg_experiment, &jacobi_experiment, &frames_experiment,
                                  &gemv_experiment, &zdot_experiment};
    static const wl_experiment *present[6];
    for (size_t i = 0, count = 0; i < 5; i++)
        if (all[i])
            present[count++] = all[i];
    return present;
}
