// warplab check for a whole program.
#pragma once
#include "cli/command.h"

int check_program(const arguments *a); // returns the exit status
