// A program's files as they are now, read for its parameters and kernels.
#pragma once
#include "lab/program/outline.h"
#include "lab/program/program.h"

// A constant that has one value wherever it is defined, or a numeric -D, which goes before it.
typedef struct {
    constant constant;
    // The constant's name, and an underscore if a result column has that name already.
    char name[CONSTANT_NAME_LIMIT + 2];
    const char *file; // NULL for a -D
} program_parameter;

typedef struct {
    const program *program;
    text_list paths, texts; // of its files, and then of its own headers
    text_list kernels;      // in them and in the headers that they include
    program_parameter *parameters;
    size_t parameter_count;
    char hash[16]; // of the files, headers and flags, for the `source_hash` column
} program_source;

// Leaves nothing to free on failure.
bool program_source_read(program_source *s, const program *p, failure *why);
void program_source_free(program_source *s);

// The program with the canonical values in `settings`, which may have other names too. Returns
// whether any differs from the program's own.
bool program_with_values(const program_source *s, const record *settings, program *changed);
wl_parameter program_parameter_described(const program_parameter *p); // without its help
// Its place, and the comment at the end of its line. The caller frees it.
char *program_parameter_help(const program_source *s, const program_parameter *p);

// The folders of its -I, but for those with CUDA's or Thrust's own headers.
text_list program_header_folders(const program *p);
bool is_toolkit_folder(const char *folder);
char *program_flag_as_define(const char *flag); // "#define N 4\n" for -DN=4; the caller frees it
void program_free(program *p);
