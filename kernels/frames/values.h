// frames' numbers on the host: the random inputs, and the function that the GPU computes.
#pragma once
#include <stdint.h>

enum { LARGEST_INPUT = 100 };

// Element i of a frame, from 1 to LARGEST_INPUT. `key` is the frame's 64 random bits.
int32_t frame_input(uint64_t key, int64_t i);
// The same values for `count` elements from `first` on, several per instruction.
void frame_fill(int32_t *values, uint64_t key, int64_t first, int count);

double frame_function(double x, int rounds);
long double frame_function_precisely(long double x, int rounds);
