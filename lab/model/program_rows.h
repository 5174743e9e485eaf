// What is special about a whole program's experiment and its rows. The experiment is named after
// the program's first .cu file. Its variants are WHOLE_PROGRAM, and then each kernel by itself.
#pragma once
#include "lab/base/record.h"
#include "lab/base/text.h"

#define WHOLE_PROGRAM "program"
#define PROGRAM_ARGUMENTS "arguments" // the parameter that holds the words for `main`
// This variable limits the steps in which JOB_TRACE_ALL looks for a program's faults. The counts
// are then those of the estimates.
#define CHECK_STEPS_VARIABLE "WARPLAB_CHECK_STEPS"

bool is_program_name(const char *experiment);
bool row_of_program(const record *row);
bool is_program_file(const char *path); // by its ending

// The columns of its own; the list ends with an empty entry.
extern const wl_column program_columns[];
bool program_rows_take_name(const char *name); // for one of those, or a parameter that all have

// An entry of the `kernels` column.
typedef struct {
    char name[96];
    double launches, us;      // `us` is their sum, or NaN
    char grid[40], block[40]; // of the longest launch: "256" or "16x16"
} kernel_entry;

void kernel_entry_write(FILE *stream, const kernel_entry *k);
// for (const char *at = record_get(row, "kernels"); kernel_entry_read(&at, &k);)
bool kernel_entry_read(const char **at, kernel_entry *k);
bool kernel_names_equal(const char *a, const char *b); // but for spaces, which an entry has none of
// Whether a launch's kernel, such as "ns::sum<256>", counts for a variant.
bool variant_has_kernel(const char *variant, const char *kernel);

// Its answer is not the one that the program gives with its own values.
bool row_answer_differs(const record *row);
