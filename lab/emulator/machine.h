// What the emulator and the tracer have in common: all of a device but compiling and launching.
#pragma once
#include "lab/emulator/block.h"
#include "lab/emulator/memory.h"
#include "lab/emulator/module.h"

// Each runner may map two areas for each of its 1024 stacks, and Linux allows a process 65530.
enum { RUNNER_LIMIT = 16 };

typedef struct {
    device device; // first, so that a device's address is its machine's
    device_ops ops;
    region_list regions;
    block_runner *runners[RUNNER_LIMIT];
    double marks_us[DEVICE_MARKS];
} machine;

// Leaves `compile` and `launch` of m->ops to the caller. `close` frees `m`.
void machine_init(machine *m);
void machine_close(device *d);
block_runner *machine_runner(machine *m, int number);
// False, with WL_CANCELLED, when the engine wants the launch given up.
bool machine_keep_going(const machine *m, failure *why);

// While these are in force, a crash in a kernel's thread is a fault of its block.
void machine_catch_crashes(const machine *m);
void machine_release_crashes(void);
