// Checks a user's wl_experiment for what a newcomer may leave out or get wrong, so that the rest
// of the program can trust it as it trusts a built-in one.
#pragma once
#include "lab/base/text.h"

enum { NAME_LIMIT = 32 }; // characters in the name of an experiment, variant, parameter or column

// `files` are the names of the files in the experiment's folder.
bool descriptor_check(const wl_experiment *e, const text_list *files, failure *why);

// True for a name that an experiment or a variant can have.
bool descriptor_title_name(const char *name);
