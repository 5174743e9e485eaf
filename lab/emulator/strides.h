// Grid-stride loops. A thread that ran one to its end would use one element of each cache line, and
// the next thread would fetch every line again. So the threads are made to stay side by side.
#pragma once

// Puts the calls of emulator_strides.h into the kernels of a text, or into a text that is the body
// of one. Every line stays where it was. The caller frees the result.
char *rewrite_strides(const char *text);
