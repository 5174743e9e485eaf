// The course of examples/course, which is built in. Each topic has a program, a lesson and an
// exercise, and goes by the name of its program without the ending: "transpose".
#pragma once
#include "lab/base/text.h"

extern const char *const course_topics[]; // in the order of teaching; ends with NULL

// These give an entry of course_topics, or NULL.
const char *course_topic_named(const char *name);
const char *course_topic_of_program(const char *experiment); // such as "scan.cu"
// These give NULL for a wrong name, and a message with the nearest right one.
const char *course_program(const char *topic, failure *why);
// Its command for grading names the file at `path`. The caller frees it.
char *course_exercise(const char *topic, const char *path, failure *why);
// The path of a read-only copy of the program, in the cache. The caller frees it.
char *course_program_file(const char *topic, failure *why);
bool is_course_file(const char *path);    // one of those copies
const char *shown_path(const char *path); // without the cache's folder, if it is such a copy

// Every built-in lesson: those of the course in its order, and then the experiments'.
void lesson_names(text_list *names);
const char *lesson_named(const char *name); // its text, or NULL
char *lesson_title(const char *name);       // the caller frees it
