// Files of the source tree that are built into the program: kernels, lessons, recorded results.
#pragma once

typedef struct {
    const char *path; // from the top of the tree: "kernels/gemv/tree.cu"
    const char *text;
} embedded_file;

// Sorted by path, and ended by an empty entry. scripts/embed writes it.
extern const embedded_file embedded_files[];

const char *embedded_text(const char *path); // NULL if there is no such file
