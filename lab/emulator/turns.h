// Whose turn it is, among the threads of a block.
#pragma once
#include "lab/emulator/block_state.h"

// Makes another thread the current one, or returns NULL at the end of the block. Where it can, it
// begins a relay of that thread and those after it.
thread *next_thread(block_runner *r);

// Compiled code has gone from thread to thread by itself, in a strip or a relay. These end that,
// and bring the runner up to date.
void leave_strip(block_runner *r);
void leave_relay(block_runner *r);
