// The experiments that a worker can run: built in, loaded from folders, and with users' forks.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"
#include "lab/program/program.h"

typedef struct {
    catalogue catalogue;
    const wl_experiment **experiments; // in the catalogue's order; there is none for a program
    program program;                   // with no files if there is none
} registry;

// `built_in` ends with NULL. `loads` and `sources` are those of --load and --source, or NULL.
// A fork becomes its experiment's default variant.
bool registry_open(registry *r, const wl_experiment *const *built_in, const text_list *loads,
                   const text_list *sources, failure *why);
// Adds a whole program as the last experiment, and takes `p` over. A registry has at most one.
bool registry_add_program(registry *r, program *p, failure *why);
void registry_close(registry *r);

const wl_variant *registry_variant(const wl_experiment *e, const char *name, failure *why);
