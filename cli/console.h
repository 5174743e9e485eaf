// What `warplab` and `warplab lesson` share.
#pragma once
#include "cli/command.h"
#include "tui/console.h"

extern const option_info console_options[];

// Checks the terminal, then starts the worker. Complains and returns NULL on failure.
console *console_begin(const arguments *a);
// Runs the console until it ends, closes it, and goes on with the part of the course that was
// chosen in it, if any. Returns the exit status.
int console_play(console *c, const arguments *a);
