// The submissions in a folder: each .cu file, and each folder with the source files at any depth
// in it. Hidden files and what archives leave behind do not count.
#pragma once
#include "lab/base/text.h"

typedef struct {
    char *name;      // "ada.cu", or "ada/" for a folder
    text_list files; // the first is a .cu file
    char *problem;   // why it cannot be checked, or NULL
    bool unreadable; // that is no fault of its author's
} submission;

typedef struct {
    submission *items; // by name
    size_t count;
    text_list others; // the names of files that are no submission
} submission_list;

// A kernel file stands alone, and a program may have further files. Fails if there is none.
bool submissions_find(submission_list *all, const char *folder, bool kernel_files, failure *why);
void submissions_free(submission_list *all);

bool is_folder(const char *path);
