// A block's share of a matrix in by-column.cu. The host's code includes
// this too.
#pragma once

// A warp loads a group of entries at once, four for each lane.
enum { GROUP_ENTRIES = 128, NO_SUM = 0xffff };

// `rows` rows from `row` on. Their entries are `rounds` rounds from
// `first_round` on, and are added into `sums` partial sums.
typedef struct {
    int row, rows, first_round, rounds, sums;
} Panel;
