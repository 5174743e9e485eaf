#include "lab/model/faults.h"

const char *const fault_names[FAULT_KINDS] = {
    "out-of-bounds",  "misaligned",      "race",         "uninitialised",  "barrier",
    "bad-mask",       "bad-width",       "absent-lane",  "divergent",      "input-changed",
    "leftover",       "portability",     "host-pointer", "device-pointer", "bad-copy",
    "use-after-free", "unchecked-error", "not-waited",   "crash"};
