// A warp's share of a sparse matrix. The host's code includes this too.
#pragma once

// `rows` rows from `row` on, with 2^shift lanes for each. A lane has
// `width` entries, padding included: its k-th is at 32 * (start + k) +
// lane.
typedef struct {
    alignas(16) int start;
    int row;
    short width;
    unsigned char shift, rows;
    int split; // -1, or the SplitRow that this slice is a piece of
} Slice;

// A row that is too long for one warp has `count` slices from `first` on.
typedef struct {
    alignas(8) int first;
    int count;
} SplitRow;
