// The C++ for each word of PTX that the emulator knows. Any other gives NULL.
#pragma once
#include <stdbool.h>

const char *ptx_type(const char *name);
const char *ptx_register(const char *name); // a special one, without its %
// `name` is an opcode without its types and hints, such as "mul.hi". In the result:
// `T` is the instruction's last type and `D` its first. $1 is an operand as a T, #1 as an unsigned
// and @1 as an address. A leading = gives the result to operand 0.
const char *ptx_instruction(const char *name);
bool ptx_is_hint(const char *word); // a part of an opcode that changes no result here
