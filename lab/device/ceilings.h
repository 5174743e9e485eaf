// What a card can do at most, measured by simple kernels and cached for each card and driver.
#pragma once
#include "lab/device/device.h"

typedef struct {
    bool known;
    double read_gb_per_s, fp32_gflop_per_s, fp64_gflop_per_s, link_gb_per_s, launch_us;
} ceilings;

// From the cache, unless it has none or `afresh` is set. Needs a GPU.
bool ceilings_get(device *d, bool afresh, ceilings *c, failure *why);
