// Every check of a launch that is traced for faults. The hooks tell it what the threads do, and it
// adds what it finds to the plan's fault list.
#pragma once
#include "lab/emulator/trace/watch.h"

typedef struct checks checks;

// One launch at a time is checked. The plan has a fault list, and outlives the result.
checks *checks_begin(const watch_plan *plan);
void checks_end(checks *c);

// A block is `resumed` after a barrier across the grid.
void checks_begin_block(checks *c, int64_t block, bool resumed);
// `rerun` runs the block again, unseen by all but the two functions for that, and returns whether
// it finishes. It is NULL if the block did not finish.
void checks_end_block(checks *c, bool last, bool (*rerun)(void));
// Whether the block has read what skipped work should have written. Its faults are then left out.
bool checks_inputs_stale(const checks *c);
// The new fault, which the caller completes; or NULL if it is known or left out.
fault *checks_add_fault(checks *c, fault_kind kind, actor who, actor other);

typedef enum { WHOLE_VALUE, FIRST_PIECE, LATER_PIECE } access_part;
// Comes just before an access to global or shared memory.
void checks_access(checks *c, actor who, const char *address, access_part part, bool is_volatile);
// See emulator_abi.h for these two.
void checks_result_used(checks *c);
void checks_recheck(checks *c, unsigned thread, const char *address);
void checks_fence(checks *c, unsigned thread, bool device_wide);
// The thread that made the last access has stopped running.
void checks_settle(checks *c);
void checks_collective(checks *c, unsigned warp, uint32_t lanes, enum emulator_collective what);
void checks_absent_source(checks *c, actor who, unsigned lane, const char *reason);
// `waits_at` has each thread's barrier, or NULL for one that has ended.
void checks_barrier(checks *c, const site *const *waits_at);

void checks_rerun_access(checks *c, actor who, const char *address, bool is_volatile);
uint64_t checks_rerun_shuffle(const checks *c, const site *s);
