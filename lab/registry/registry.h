// The experiments that a worker can run: built in, loaded from folders, and with users' forks.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

typedef struct {
    catalogue catalogue;
    const wl_experiment **experiments; // in the catalogue's order
} registry;

// `built_in` ends with NULL. `loads` and `sources` are those of --load and --source, or NULL.
// A fork becomes its experiment's default variant.
bool registry_open(registry *r, const wl_experiment *const *built_in, const text_list *loads,
                   const text_list *sources, failure *why);
void registry_close(registry *r);

const wl_variant *registry_variant(const wl_experiment *e, const char *name, failure *why);
