// Starting other programs.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

typedef struct {
    const char *const *words; // the program's name and its arguments; ends with NULL
    const char *program;      // its file; NULL to look for words[0] on the PATH
    const char *folder;       // where it starts; NULL for here
    // What it gets as descriptors 0 to 3. A 0 leaves one as it is, and NO_FILE makes it /dev/null.
    int files[4];
    bool own_group; // a process group of its own, with every signal as a new program has it
    pid_t group;    // with own_group: the leader of a group to join instead, or 0
} process;
enum { NO_FILE = -1 };

// Returns 0, or the number of the error.
int process_start(const process *p, pid_t *pid);

enum { NOT_STARTED = 127 }; // the exit status, as in a shell
// Runs it to its end with `input` (NULL for none) on its stdin. Returns all that it wrote to
// stdout, which the caller frees. `status` is 0 for success.
char *process_output(process p, const char *input, int *status);
