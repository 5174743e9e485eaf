// The one device that an emulated program sees. It has the limits of the card that is estimated
// for.
#pragma once
#include "lab/estimate/card.h"
#include "lab/program/include/driver_types.h"

// 90 for 9.0. A card's file does not say, so this is the first that has such limits.
int card_capability(const card_model *card);
size_t device_memory_bytes(void); // the host's, since that is where it lies
cudaError_t check_device(int number);
