// What the rows of one experiment have in common, and in what they differ.
#pragma once
#include "lab/model/rows.h"

// The strings belong to the rows.
typedef struct {
    const char *name;
    const char *first; // the first value that is not empty, or ""
    int width;         // of the widest value
    bool varies, text; // text: some value is not a number
    bool lacked;       // by a row whose problem it would have changed
} parameter_survey;

// Starts as zeros.
typedef struct {
    size_t rows;
    row_facts first;
    // An emulated row with no estimate counts as of one origin with any estimated row.
    bool origins_vary, any_estimated;
    time_origin origin; // that of all rows, unless it varies
    size_t origin_row;  // the position of a row that has it
    uint64_t origin_key, latest_key;
    int origin_width, status_width;
    parameter_survey *parameters;
    size_t parameter_count;
} survey;

void survey_add(survey *s, const record *row, const row_facts *facts);
void survey_free(survey *s);
// The problem's settings that do not vary, as "gemv rows=11948 cols=100". The caller frees it.
char *survey_shared(const survey *s);
// True for a setting that nobody needs to be told: seed, cpu_threads, or cache when it is hot.
bool setting_is_quiet(const char *name, const char *value);
