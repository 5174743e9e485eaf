// The kinds of fault that a trace finds.
#pragma once

typedef enum {
    FAULT_OUT_OF_BOUNDS,
    FAULT_MISALIGNED,
    FAULT_RACE,
    FAULT_UNINITIALISED,
    FAULT_BARRIER,
    FAULT_KINDS,
} fault_kind;

extern const char *const fault_names[FAULT_KINDS];
