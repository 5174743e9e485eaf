// The kinds of fault that a trace finds.
#pragma once

typedef enum {
    FAULT_OUT_OF_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_RACE,
    FAULT_UNINITIALISED,
    FAULT_BARRIER,
    FAULT_BAD_MASK,
    FAULT_BAD_WIDTH,
    FAULT_ABSENT_LANE,
    FAULT_DIVERGENT, // the lanes of a warp do not agree on a call of the tensor cores
    FAULT_INPUT_CHANGED,
    FAULT_LEFTOVER,
    FAULT_PORTABILITY, // the code may act differently on a GPU; always a warning
    // Those of a whole program's host code:
    FAULT_HOST_POINTER,   // a kernel uses one
    FAULT_DEVICE_POINTER, // the host uses one
    FAULT_BAD_COPY,
    FAULT_USE_AFTER_FREE,
    FAULT_UNCHECKED_ERROR,
    FAULT_NOT_WAITED,
    FAULT_CRASH, // of the host or of a kernel, where nothing tells more
    FAULT_KINDS,
} fault_kind;

extern const char *const fault_names[FAULT_KINDS];
