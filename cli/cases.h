// The cases on which `warplab check` tries a variant: each of the experiment's awkward problems at
// each of some awkward launch shapes.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

enum { SHAPE_LIMIT = 256 };

typedef struct {
    record_list problems, shapes; // settings; a shape has only what the variant obeys
} case_grid;

// `words` are the user's settings. Lists for threads, blocks and tile replace the usual values,
// and any other setting holds for every problem.
bool cases_build(case_grid *grid, const experiment_info *e, const variant_info *v,
                 const record *words, failure *why);
void cases_free(case_grid *grid);

// The caller frees what these return.
char *case_request(const experiment_info *e, const char *variant, const record *problem,
                   const record *shape);
// " name=value" for each setting that is not auto, quoted for a shell.
char *case_words(const record *settings);
// The command line that does one case: "warplab explain gemv --source mine.cu rows=1 threads=33".
char *case_command(const char *verb, const experiment_info *e, const variant_info *v,
                   const record *problem, const record *shape);
