// What a result row means. A catalogue adds what a row does not say: the order of the ladder, the
// baseline, and which parameters only tune a variant. It may be NULL or lack the experiment.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

wl_status row_status(const record *row);
bool row_ok(const record *row);

// Where the time that a row shows comes from.
typedef enum {
    TIME_MEASURED,  // on a GPU
    TIME_RECORDED,  // on a GPU, and built in: see export/recorded.h
    TIME_ESTIMATED, // it ran on the emulator, and has an estimate for a card
    TIME_EMULATED,  // it ran on the emulator and has no estimate, so it shows no time
} time_origin;
time_origin row_time_origin(const record *row);
bool row_emulated(const record *row); // with an estimate or without
bool row_estimated(const record *row);
bool row_recorded(const record *row);

// The number that a row shows for a column, or NaN. In an emulated row a time or rate is the
// estimate's, and never the emulator's own.
double row_figure(const record *row, const char *column);
bool figure_is_estimate(const record *row, const char *column);
// True for a column that a GPU's row has only if its job set `counts`.
bool column_is_counted(const char *column);
// The figure for time_us of a row that may rank: `ok`, with a finite time above 0. Otherwise NaN.
double row_time(const record *row);

// "NVIDIA H100", "recorded on NVIDIA H100", "estimated for H100" or "emulated". The caller frees
// it.
char *row_origin(const record *row);
// The same without the card's maker and memory size: "recorded on H100". The caller frees it.
char *origin_brief(const char *origin);
char *row_brief_origin(const record *row);

// Equal for rows whose times can be ranked together: one experiment, problem, `cache` and origin.
// Estimates rank only with those for the same card, on whatever machine they were made.
uint64_t row_comparison_key(const record *row, const catalogue *c);

// The rows of each experiment, in the order of their first rows. The lists share the rows' bytes.
typedef struct {
    record_list *items;
    size_t count;
} row_groups;
row_groups rows_by_experiment(const record_list *rows);
void row_groups_free(row_groups *groups);

// ---- For code that goes through many rows ----

// for (field f = {0}; row_next_parameter(row, &f);) gives the parameters with the values used. They
// lie between `experiment` and `status`, in rows from the engine and from export/csv.h alike.
bool row_next_parameter(const record *row, field *f);
// A parameter as it was asked for: "auto", or else the value used. `request` is the row's.
const char *parameter_asked(const char *request, field parameter);
// Adds a name and value to a hash in which their order does not count, and "" counts as absent.
uint64_t settings_hash(uint64_t hash, const char *name, const char *value);

// What the functions above tell, from one pass over the row. The strings are the row's.
typedef struct {
    const char *experiment, *variant, *request;
    const experiment_info *info; // or NULL
    bool ok;
    bool baseline; // of the baseline variant
    double time;
    time_origin origin;
    uint64_t origin_key; // of the origin and the card
    uint64_t comparison_key;
} row_facts;
row_facts row_study(const record *row, const catalogue *c);
