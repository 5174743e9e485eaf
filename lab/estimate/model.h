// A launch's time on a card, as a function of what its trace counted. docs/estimates.md explains
// it.
#pragma once
#include "lab/device/occupancy.h"
#include "lab/estimate/counts.h"

typedef struct {
    double us;
    double limit_us[LIMIT_CPU]; // the time if that limit were the only one
} launch_time;

// The share of each array's bytes that the L2 does not hold when the launch starts.
typedef struct {
    double absent[MOST_ARRAYS_TOUCHED];
    bool dirty; // the L2 is full of data that has to be written back
} l2_state;

occupancy model_occupancy(const card_model *card, const launch_counts *counts,
                          const wl_shape *shape);
// The bytes of an array that a launch touches.
double model_footprint(const launch_counts *counts, const wl_shape *shape, int array);
// What starting a graph costs. A hot time has a share of it, since a graph holds several solves.
enum { GRAPH_BATCH = 20 };
double model_graph_us(const card_model *card);
// The share of data that is no longer in the L2 after so many bytes have passed through it, for
// a launch of so many blocks.
double model_l2_loss(const card_model *card, double bytes, double blocks);
launch_time model_launch(const card_model *card, const launch_counts *counts, const wl_shape *shape,
                         const l2_state *l2);
