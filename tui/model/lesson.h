// A lesson file (docs/lessons.md), read into steps that each stand alone. Reading one runs nothing.
#pragma once
#include "lab/base/text.h"
#include "lab/model/catalogue.h"

enum { LESSON_BYTE_LIMIT = 256 << 10, LESSON_STEP_LIMIT = 200 };

#define LESSON_VIEW_NAMES "result,runs,source,diff,explain,log,lines,heat,ladder,roofline,timeline"

typedef struct {
    int line; // of its heading
    char *title, *text;
    char *question, *answer; // both "" unless it asks for a prediction
    char *experiment;
    record settings; // as typed, with those of the earlier steps
    text_list sweep; // "threads=32:1024:32"; empty for a single run
    char *view;      // one of LESSON_VIEW_NAMES; "" for the one that suits the step
    record options;  // of the view: column, x, y, x_scale, y_scale, line
} lesson_step;

typedef struct {
    char *name, *title;
    lesson_step *steps;
    size_t count; // at least 1
} lesson;

// `name` is what messages call the text. On failure `l` is left empty.
bool lesson_parse(const char *name, const char *text, lesson *l, failure *why);
// Checks the experiments, parameters, values and columns that the steps name.
bool lesson_check(const lesson *l, const catalogue *c, failure *why);
void lesson_free(lesson *l);
// The line of a kernel that a view's `line` option names: a number, or text to look for outside the
// comments. 0 if it is not there.
int lesson_find_line(const char *text, const char *wanted);
