// What nvcc refuses and the host's compiler would take: code that uses a function or a variable of
// the other side. It goes by names, and passes over any whose meaning it cannot be sure of.
#pragma once
#include "lab/program/runtime/source.h"

// False if nvcc would refuse the program. Where the host uses a __device__ variable, which nvcc
// only warns of, it adds a call of emulator_device_variable.
bool spaces_check(source *s, failure *why);
