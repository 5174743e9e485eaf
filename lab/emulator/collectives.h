// Warp collectives: shuffles, votes, matches and __syncwarp, once their lanes have all called them.
#pragma once
#include "lab/emulator/block_state.h"

// Completes the collectives that all their lanes have reached. __activemask waits for nobody, but
// is answered only when nothing else can happen, so that it sees every lane that may still come.
void complete_warp_collectives(block_runner *r, unsigned number, bool stalled);
// Ends the block, since lanes of this warp wait in a collective for one that never comes.
void report_deadlock(block_runner *r, unsigned number);
