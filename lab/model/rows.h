// What a result row means. A catalogue adds what a row does not say: the order of the ladder, the
// baseline, and which parameters only tune a variant. It may be NULL or lack the experiment.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

wl_status row_status(const record *row);
bool row_ok(const record *row);
bool row_emulated(const record *row);
bool row_recorded(const record *row); // it came from export/recorded.h
// time_us of a row that may rank: `ok`, with a finite time above 0. Otherwise NaN.
double row_time(const record *row);

// "NVIDIA H100", "emulated" or "recorded on NVIDIA H100". The caller frees it.
char *row_origin(const record *row);
// The same without the card's maker and memory size: "recorded on H100". The caller frees it.
char *origin_brief(const char *origin);
char *row_brief_origin(const record *row);

// Equal for rows whose times can be ranked together: one experiment, problem, `cache` and origin.
uint64_t row_contest(const record *row, const catalogue *c);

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
    const char *experiment, *variant, *request, *device;
    const experiment_info *info; // or NULL
    bool ok, emulated, recorded;
    bool baseline; // of the baseline variant
    double time;
    uint64_t origin, contest;
} row_facts;
row_facts row_study(const record *row, const catalogue *c);
