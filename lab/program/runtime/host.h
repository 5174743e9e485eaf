// warplab as the host of an emulated program. program_build_emulated gives words that start this
// binary with PROGRAM_HOST_WORD as its first argument, and main() then has to call program_main.
#pragma once

#define PROGRAM_HOST_WORD "--program"

// Takes main's own arguments. It ends the process with the program's status, and returns only if
// it could not start the program.
int program_main(int argc, char **argv);
