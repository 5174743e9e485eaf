// The experiments as plain data. The worker describes them, so the console never loads their code.
#pragma once
#include "lab/base/failure.h"
#include "lab/base/record.h"
#include "lab/model/parameters.h"

typedef enum {
    ORIGIN_BUILT_IN,
    ORIGIN_LOADED,  // part of a folder that --load added
    ORIGIN_FORK,    // a --source file, whose name it has
    ORIGIN_PROGRAM, // a whole program, or one of its kernels: see program_rows.h
} code_origin;

// No string here or in a wl_parameter of the catalogue is NULL; what is missing is "".
typedef struct {
    const char *name, *idea;
    const char *source; // as the `source` column names it: "gemv/tree.cu", or a user's path
    const char *kernels;
    const char *threads, *blocks, *tile; // see wl_variant
    code_origin origin;
    const char *host_variant; // the variant whose host code launches it: itself, but for a fork
    unsigned flags;
} variant_info;

typedef struct {
    const char *name, *title, *formula;
    const char *folder; // that of --load; "" if built in
    // In the order of common_id. `variant` is a WL_CHOICE of the variants' names.
    wl_parameter *parameters;
    wl_column *columns;
    variant_info *variants;
    const char **checks;
    size_t parameter_count, column_count, variant_count, check_count;
    const char *host_hash; // of the folder's C code and its headers, or a program's; "" if built in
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

bool experiment_takes_name(const experiment_info *e, const char *name); // for a parameter or column

// False for a parameter that the variant derives or has no use for.
bool variant_obeys(const variant_info *v, const wl_parameter *p);
// What a launch parameter means to the variant or, if it is not obeyed, how it is derived. "" for
// any other parameter.
const char *variant_meaning(const variant_info *v, const char *parameter);
// For a parameter of a row, whose experiment may be unknown (NULL).
parameter_role role_by_name(const experiment_info *e, const char *name);

// The text of a kernel file, named as in the `source` column. The caller frees it.
char *source_text(const variant_info *v, const char *source, failure *why);
