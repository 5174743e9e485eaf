// Measures a GPU with the microbenchmarks of calibrate.cu. It takes a few seconds.
#pragma once
#include "lab/device/device.h"
#include "lab/estimate/card.h"

// Fills all but the card's name.
bool calibrate(device *d, card_model *card, failure *why);
