// The common part of CUB, written with shuffles and barriers.
#pragma once
#pragma GCC system_header
#include "emulator_block.h"
#include "emulator_device.h"
