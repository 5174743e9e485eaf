// Compiles after which nothing runs.
#pragma once
#include "lab/engine/engine.h"

// A second opinion on a kernel that the emulator runs: plans the request, and gives its source to
// cuda_try_compile.
void engine_compile_for_card(engine *e, const char *request, failure *why);

// Has an engine on the emulator plan and compile as the one whose engine_device this is, which may
// be a GPU. It can run nothing afterwards.
void engine_compile_for(engine *e, const record *description);
// Puts what a run of the request compiles into the cache, if `claim` agrees to the hash of it.
void engine_compile_ahead(engine *e, const char *request, bool (*claim)(uint64_t kernel));
