// Reads from a kernel's text that a piece of it has no effect, or none on the thread. In doubt the
// answer is no.
#pragma once
#include "lab/emulator/syntax.h"

// The tokens from `first` up to `end`.
typedef struct {
    token first, end;
} span;
#define FOR_TOKENS(t, part)                                                                        \
    for (token t = (part).first; (t).kind && (t).start < (part).end.start; (t) = token_after(t))

// The first of these marks from `t` on that is in no brackets, or else the bracket that closes.
token find_mark(token t, const char *marks);

// An expression that reads no memory and changes nothing, so that it can be worked out again.
bool is_pure(span expression);
// Declarations with such values, and tests of such values that end the thread.
bool is_pure_start(span statements);
// They never wait or jump, and change only memory and the variables that they declare.
bool keeps_to_itself(span statements);
