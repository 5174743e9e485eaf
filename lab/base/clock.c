#include "lab/base/clock.h"

#include <time.h>

static double read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double wl_now_us(void) { return read_ns(CLOCK_MONOTONIC) / 1e3; }
double thread_time_ns(void) { return read_ns(CLOCK_THREAD_CPUTIME_ID); }
