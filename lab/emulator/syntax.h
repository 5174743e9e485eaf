// The little of C++'s grammar that the emulator needs to read a kernel's text.
#pragma once
#include "lab/base/tokens.h"

bool syntax_same(token a, token b);
bool syntax_selects_member(token t);           // it is a ".", or the end of a "->"
bool syntax_among(token t, const char *words); // it is one of a list such as "if,else"
// A word of a number's or a vector's type, such as unsigned, size_t or float4.
bool syntax_is_built_in_type(token t);
token syntax_after_group(token open);        // the token after the bracket that closes this one
const char *syntax_line_end(const char *at); // a backslash continues the line
int syntax_line_number(const char *text, token t);
