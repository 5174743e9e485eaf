// Finds out whether a block uses a value that CUDA does not guarantee: one shuffled from an absent
// lane, or one from a volatile load or atomic that nothing orders after its write. Receiving such a
// value is legal. So the block is taken back and run again with other values in its place, and it
// is at fault if it then leaves something else in global memory.
#pragma once
#include "lab/emulator/trace/hazards.h"

typedef struct {
    actor who;
    // Of a shuffle.
    unsigned lane;
    const char *reason; // why the lane is absent; NULL for a load
    // Of a load.
    actor writer;
    const region *array;
    char *address;
    char seen[8], stale[8];
} unsafe_value;

// `element` names what depends on the value, and is NULL if the block then does not finish.
typedef void probe_report(const unsafe_value *value, const char *element);

typedef struct probe probe;

// For one launch.
probe *probe_make(probe_report *report);
void probe_free(probe *p);

void probe_begin_block(probe *p);
// Comes before each write to global memory.
void probe_note_write(probe *p, const region *array, const char *address, unsigned width);
void probe_add(probe *p, const unsafe_value *value);
// After a block that finished. `rerun` runs it again, and returns whether it finishes. Of the
// blocks of a launch that get such values at the same places, only the first few and the `last` are
// tried. Memory ends as the block first left it.
void probe_judge(probe *p, bool last, bool (*rerun)(void));

// During a rerun, these come before each access, and for each shuffle from an absent lane.
void probe_access(probe *p, actor who, const char *address, bool is_volatile);
uint64_t probe_shuffle(const probe *p, const site *s);
