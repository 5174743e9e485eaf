// What gimple.c, which reads a listing's outline, shares with statement.c, which reads its lines.
#pragma once
#include "lab/base/index.h"
#include "lab/estimate/gimple.h"

typedef struct {
    gimple *code;
    const char *file;
    hash_index names;
    int *numbers; // GCC's, of each block
} parser;

int parser_name(parser *p, const char *text, size_t length); // in the current function
value_type type_named(const char *text);
void parse_statement(parser *p, char *text, statement *s);
