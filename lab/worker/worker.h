// The worker's main loop: it answers the messages of wire.h until its parent goes.
#pragma once
#include "lab/warplab.h"

#define WORKER_WORD "--worker" // the program's only argument when it is started as one

int worker_main(const wl_experiment *const *built_in);
