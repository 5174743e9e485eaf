// Turns a preprocessed CUDA file into C++, with every line where it was. As under nvcc, a kernel's
// function becomes a stub that hands its arguments to the runtime, so templates, overloads and
// pointers to kernels need no help.
#pragma once
#include "lab/program/runtime/declaration.h"

typedef struct {
    bool traced;
    int unit;  // the file's number in the program
    bool sole; // no other file has device code
} translation;

// `host` is the same file preprocessed without __CUDA_ARCH__, or NULL if that makes no difference.
// The caller frees the result. It is NULL, with `why`, for some of what nvcc would refuse.
char *translate(const char *text, const char *host, translation how, failure *why);

// Its parts, in bodies.c and stubs.c.
char *rewrite_bodies(const char *text, const char *host_text, bool traced);
void wrap_kernel(source *s, const declaration *d, int unit);
bool thrice(const source *s, size_t i, const char *mark);
size_t rewrite_launch(source *s, size_t open); // returns the last `>`
