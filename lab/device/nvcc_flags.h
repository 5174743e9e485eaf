// The flags that a user may give the GPU's compiler. They can come from anybody's lesson or result
// file, so only those that shape the code pass, and none that names a file or a program.
#pragma once
#include "lab/base/text.h"

// Adds each as one word that nvcc and NVRTC both take: "-DN=4", "-fmad=false", "-Xptxas=-O1".
// Refuses any other with WL_INVALID.
bool nvcc_flags_read(const char *typed, text_list *flags, failure *why);
bool nvcc_flags_have(const text_list *flags, const char *start);

// Code is built for one card, so it may use what only that generation has: sm_90a has wgmma.
static inline const char *architecture_suffix(int architecture) {
    return architecture >= 90 ? "a" : "";
}
