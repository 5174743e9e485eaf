// The experiments as plain data. The worker describes them, so the console never loads their code.
#pragma once
#include "lab/base/failure.h"
#include "lab/base/record.h"

// No string here or in a wl_parameter of the catalogue is NULL; what is missing is "".
typedef struct {
    const char *name, *idea;
    const char *source; // as the `source` column names it: "gemv/tree.cu", or a user's path
    const char *kernels;
    const char *threads, *blocks, *tile; // see wl_variant
    const char *forked_from; // for a --source rung, which has its file's name: the host code's rung
    unsigned flags;
} variant_info;

typedef struct {
    const char *name, *title, *formula;
    const char *folder; // that of --load; "" if built in
    // The common ones first (variant, threads, blocks, tile, memory), then the experiment's own,
    // then cache, seed and cpu_threads. `variant` is a WL_CHOICE of the rungs' names.
    wl_parameter *parameters;
    wl_column *columns;
    variant_info *variants;
    const char **checks;
    size_t parameter_count, column_count, variant_count, check_count;
} experiment_info;

typedef struct {
    experiment_info *experiments;
    size_t count;
    record_list records; // own the strings
} catalogue;

// Takes the records of a registry's catalogue.
void catalogue_build(catalogue *c, record_list *records);
void catalogue_free(catalogue *c);

// A wrong name gives NULL and a message with the nearest right one. `why` may be NULL.
const experiment_info *catalogue_experiment(const catalogue *c, const char *name, failure *why);
const wl_parameter *catalogue_parameter(const experiment_info *e, const char *name, failure *why);
const variant_info *catalogue_variant(const experiment_info *e, const char *name, failure *why);

// False for a parameter that the variant derives or has no use for.
bool variant_obeys(const variant_info *v, const wl_parameter *p);
// True if a change of it needs new inputs and a new reference.
bool parameter_shapes_problem(const wl_parameter *p);

// The text of a kernel file, named as in the `source` column. The caller frees it.
char *source_text(const experiment_info *e, const variant_info *v, const char *source,
                  failure *why);
