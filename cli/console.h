// What `warplab` and `warplab lesson` share.
#pragma once
#include "cli/command.h"
#include "tui/console.h"

extern const option_info console_options[];

// Checks the terminal, then starts the worker. Complains and returns NULL on failure.
console *console_begin(const arguments *a);
// Runs the console until it ends, closes it, and returns the exit status.
int console_play(console *c);
