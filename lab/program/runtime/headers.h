// The headers that a program finds in place of the toolkit's.
#pragma once
#include "lab/base/text.h"
#include "lab/device/build_folder.h"

#define HEADER_FOLDER "emulator_include" // within the build's

bool headers_write(const build_folder *folder, failure *why);
// The compiler's flag for a folder of the user's. One that holds the toolkit's own headers comes
// after ours. The caller frees it.
char *headers_folder_flag(const char *folder);

// Thrust is the real library, with its algorithms on the CPU. Returns its folder, which the caller
// frees; or NULL if it is neither installed nor in a folder among the user's `flags`.
char *headers_write_thrust(const build_folder *folder, const text_list *flags, failure *why);
