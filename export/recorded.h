// Results recorded on a real card and built into the program (examples/recorded/*.csv).
// Each row gets a field `recorded`, the name of its set, by which every view names it as recorded.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

// Adds the names of the sets: "gemv-ladder" for gemv-ladder.csv.
void recorded_names(text_list *names);
// Adds the rows of the set `name`; or, if there is no such set, of the experiment `name`; or, for
// NULL or "all", of every set. A wrong name gets the nearest right one.
bool recorded_load(const char *name, record_list *rows, failure *why);

// The first `ok` row of `recorded` with the settings of `row`, one with a timeline before others;
// or NULL. Launch parameters match as asked (auto with auto), or a number with the number used.
// Problem parameters match by the value used, since `auto` differs between devices. A row with only
// a `request` will do. `c` may be NULL.
const record *recorded_find(const record_list *recorded, const record *row, const catalogue *c);
// The same for a request, whose missing parameters have their defaults.
const record *recorded_find_request(const record_list *recorded, const char *request,
                                    const catalogue *c);
