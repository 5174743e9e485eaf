// The worker as a process: starting it, reading its log, and ending it.
#pragma once
#include "lab/base/failure.h"
#include <sys/types.h>

typedef struct {
    pid_t pid; // 0 while there is none
    int socket, log;
    char pending[1024]; // of the log's unfinished line
    size_t pending_size;
} child;

// It gets a process group of its own, so that the terminal's Ctrl-C and Ctrl-Z pass it by.
bool child_start(child *c, const char *program, failure *why);
// The log's next line, which the caller frees; NULL if none is ready. With `rest`, an unfinished
// line counts too.
char *child_log_line(child *c, bool rest);
// Gives it `grace_ms` to end by itself, then kills it and any compiler that it runs. Returns its
// wait status. The log stays readable until child_close.
int child_end(child *c, int grace_ms);
void child_kill(const child *c); // does not wait; child_end still has to follow
void child_close(child *c);

typedef struct {
    double cpu_s; // that all its threads have used so far
    bool asleep;  // it is neither running, nor waiting for a core, nor stopped
} child_activity;
child_activity child_look(const child *c);
