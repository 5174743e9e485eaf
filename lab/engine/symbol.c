// Filling a kernel file's __constant__ variables.
#include "lab/engine/run.h"
#include <inttypes.h>
#include <stdlib.h>

// Only checked solves compare the bytes, so a timed one pays for nothing.
void wl_fill_constant(wl_run *run, const char *name, const void *host, size_t bytes) {
    const char *before = record_get(&run->constants, name);
    bool filled = *before && strtol(before, NULL, 10) == run->way;
    if (wl_failed(run) || (filled && !run->checking))
        return;
    char *now = text_format("%d %" PRIx64, run->way, text_hash(TEXT_HASH_START, host, bytes));
    size_t room = 0;
    device *d = run->device;
    void *address = run->module ? d->ops->find_variable(d, run->module, name, &room) : NULL;
    if (filled && !text_equal(before, now))
        wl_fail(run, WL_INVALID, "%s was filled with other values before: it has one set for a run",
                name);
    else if (!address)
        wl_fail(
            run, WL_INVALID,
            "%s has no variable %s to fill: declare it __constant__ at file scope, and not const",
            record_get(run->row, "source"), name);
    else if (bytes > room)
        wl_fail(run, WL_INVALID, "wl_fill_constant writes %zu bytes of %s, which has %zu", bytes,
                name, room);
    else if (!filled && d->ops->fill_variable(d, address, host, bytes, &run->failure))
        record_set(&run->constants, name, now);
    free(now);
}
