// A second opinion on a kernel that the emulator runs: would a card's compiler take it?
#pragma once
#include "lab/engine/engine.h"

// Plans the request and gives its source to cuda_try_compile. Nothing runs.
void engine_compile_for_card(engine *e, const char *request, failure *why);
