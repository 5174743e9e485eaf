// One build of a program as a shared object: the one that does the work, or the one that is traced.
#pragma once
#include "lab/program/program.h"

typedef struct {
    const program *program;
    int architecture;  // for __CUDA_ARCH__
    uint64_t compiler; // by identify_compiler
    bool traced;
    bool only_if_timed; // leave `object` NULL unless the program asks its events for a time

    char *object; // the caller frees it and `log`
    size_t size;
    char *log; // of the compiler, if it found errors in the code; `why` is then left alone
    failure why;
} program_build;

// It prints nothing, so two can run side by side.
void program_compile(program_build *build);
