// Joins a console to the terminal: waits for keys, the worker, saved files and signals together.
#pragma once
#include "tui/console.h"

// Returns when the user quits, the terminal closes or a signal says so; `interrupted` tells the
// last two from the first. False if the terminal cannot be opened.
bool loop_run(console *c, bool *interrupted, failure *why);
