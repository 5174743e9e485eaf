// What a result row means. A catalogue adds what a row does not say: the order of the ladder, the
// baseline, and which parameters only tune a variant. It may be NULL or lack the experiment.
#pragma once
#include "lab/catalogue.h"
#include "lab/text.h"

bool row_ok(const record *row);
bool row_emulated(const record *row);
bool row_recorded(const record *row); // it came from export/recorded.h
// time_us of a row that may rank: `ok`, with a finite time above 0. Otherwise NaN.
double row_time(const record *row);

// "NVIDIA H100", "emulated" or "recorded on NVIDIA H100". The caller frees it.
char *row_origin(const record *row);

// Equal for rows whose times can be ranked together: one experiment, problem, `cache` and origin.
uint64_t row_contest(const record *row, const catalogue *c);
// The latest row that may rank, in the contest of `row`, of the experiment's baseline variant; one
// in the same memory mode if there is one. NULL if there is none.
const record *rows_baseline(const record_list *rows, const record *row, const catalogue *c);
