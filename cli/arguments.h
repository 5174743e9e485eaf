// The command line's options, and the help that is made from the same tables.
#pragma once
#include "cli/command.h"

// The position of the first word that is not a common option or its value; `argc` if none is.
int arguments_first_word(int argc, char **argv);
// `a` starts as zeros, and is to be freed even on failure. `help` and `version` join its options.
bool arguments_parse(arguments *a, const command *c, const text_list *words, failure *why);
void arguments_free(arguments *a);

// Of one command or, for NULL, of the program.
void print_help(const command *c, const command *const *all, size_t count);
