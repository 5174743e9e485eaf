// The parts of `warplab bench`: its cases, and the table that it makes from their result rows.
#pragma once
#include "lab/base/record.h"
#include <stdint.h>
#include <stdio.h>

typedef struct {
    const char *experiment;
    char settings[96];    // "rows=11948 cols=100"
    const char *original; // the original program's variant, or NULL to leave it out
    enum { PEER_CUBLAS, PEER_CUSPARSE, PEER_CUB, PEER_NONE } peer;
    // For an H100, hot: the peer's time over tuned's or, with no peer, tuned's time in µs.
    double floor, goal;
    const char *per; // a parameter that times are divided by, or NULL
} bench_case;

// The variant that is a case's peer, or NULL.
const char *bench_vendor(const bench_case *c);

// Each returns an array that the caller frees.
bench_case *bench_standard_cases(size_t *count);
// Sizes of gemv, zdot and jacobi in turn, from tiny to 1 GiB, that depend only on the seed.
bench_case *bench_random_cases(size_t count, uint64_t seed);

typedef enum { BENCH_STANDARD, BENCH_MARKDOWN, BENCH_SIZES } bench_layout;

// Starts as zeros but for the first two.
typedef struct {
    FILE *stream;
    bench_layout layout;
    int measured, floors, goals; // cases that could be judged, and those that met each target
    bool failed;                 // a run was neither `ok` nor skipped
} bench_table;

// `card` has `device` and, if they were measured, the row of the ceilings.
void bench_table_start(const bench_table *t, const record *card);
// Prints a case from the latest of `rows` that belong to it.
void bench_table_add(bench_table *t, const bench_case *c, const record_list *rows);
void bench_table_end(const bench_table *t);
