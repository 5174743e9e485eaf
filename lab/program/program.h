// A whole CUDA program: a user's files with `main`, built and started as nvcc and a shell would.
// Its files are never changed.
#pragma once
#include "lab/base/record.h"
#include "lab/base/text.h"

// Starts as zeros.
typedef struct {
    text_list files;      // the first names the program
    text_list flags;      // -I and -D, each as one word
    text_list arguments;  // for its `main`
    record texts;         // by a file's path, or a header's real path: what to compile in its place
    text_list nvcc_flags; // of nvcc_flags_read, but for any -D, which is among the flags
} program;

typedef enum {
    WATCH_NOTHING,
    WATCH_TIMES,  // an event for each launch and copy
    WATCH_SAMPLE, // also the findings of a sampled trace; only on the emulator
    WATCH_ALL,    // the same with no block left out
} watch_level;

// How to start a built program: with these words, and these "NAME=value" added to the environment.
// If it is watched, it writes the events of events.h to the descriptor PROGRAM_EVENTS.
typedef struct {
    text_list words, environment;
} program_start;
enum { PROGRAM_EVENTS = 3 };

// Both build through the cache. The compiler's messages go to stderr, and the sentence that names
// the cause into `why`. `card` is as for --card, or NULL.
bool program_build_emulated(const program *p, const char *card, watch_level watch,
                            program_start *start, failure *why);
// For the GPU of this compute capability (90 for sm_90), with nvcc.
bool program_build_for_gpu(const program *p, int architecture, watch_level watch,
                           program_start *start, failure *why);
// The PTX or else the cubin of one of its .cu files, which the caller frees; or NULL.
char *program_compile_kernels(const program *p, size_t file, int architecture, bool ptx,
                              size_t *size, failure *why);
