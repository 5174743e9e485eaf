// Tells what the emulator lacks from what is wrong with a program.
#pragma once
#include "lab/base/failure.h"

// Sets `why` from the log of a compiler that failed. If the cause is something that the emulator
// lacks, that one sentence is all. Otherwise the log goes to stderr.
void missing_explain(const char *log, failure *why);
// The log is that of a linker that only warns of undefined names. False if one is not the
// runtime's.
bool missing_none_undefined(const char *log, failure *why);
