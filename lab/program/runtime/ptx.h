// Turns the simpler instructions of inline PTX into C++.
#pragma once
#include "lab/base/failure.h"

// Statements that do what `ptx` does, with emulator_0 for %0 and so on. NULL if it has something
// that the emulator cannot run, which `lack` then names. The caller frees it.
char *ptx_translate(const char *ptx, failure *lack);
