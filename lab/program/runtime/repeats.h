// Programs time a kernel by launching it many times over. A launch that has been seen to change
// nothing need not run again while all that it can read is still the same.
#pragma once
#include "lab/program/runtime/kernels.h"

// False if the launch may be left out. Otherwise repeats_note follows once it has ended well.
bool repeats_must_run(const task *t);
void repeats_note(double ns); // of the calling thread's CPU time
// Something has happened that memory does not show, such as a kernel's printf.
void repeats_note_effect(void);
