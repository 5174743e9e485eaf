// The words of a command that name a whole program, as for nvcc and a shell:
//   blur.cu more.cpp -I inc -DX=1 --kernel NAME -- its arguments
#pragma once
#include "cli/command.h"

bool words_name_program(const text_list *words);
// As arguments_parse. If the words name a program, those parts go into a->client. Its experiment's
// name then comes first in a->words, except for a lesson, and --kernel becomes variant=NAME.
bool program_words_parse(arguments *a, const command *c, const text_list *words, failure *why);
// Where an experiment's name is that of a program of the course, puts its file there instead.
bool program_words_name_course(const command *c, text_list *words, failure *why);
