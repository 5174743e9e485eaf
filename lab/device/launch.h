// The checks that a launch passes before any device gets it. A refusal is WL_INVALID, or
// WL_UNAVAILABLE for a feature that the device lacks.
#pragma once
#include "lab/base/failure.h"

static inline int64_t extent_volume(const int64_t extent[3]) {
    return extent[0] * extent[1] * extent[2];
}

// The shape has no 0 in it.
bool launch_check_shape(const wl_limits *limits, const wl_shape *shape, failure *why);
// `sizes` are those of the kernel's parameters, and end with 0.
bool launch_check_arguments(const char *kernel, const size_t *sizes, const wl_argument *arguments,
                            failure *why);
