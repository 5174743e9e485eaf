#include "lab/base/host_memory.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double number_after(const char *folder, const char *name, const char *start) {
    char *path = text_format("%s/%s", folder, name), *text = read_line_after(path, start),
         *end = text;
    double value = text ? strtod(text, &end) : NAN;
    if (end == text)
        value = NAN;
    free(text);
    free(path);
    return value;
}

// Slurm and containers set their limit on some ancestor of the process's control group.
static double available_bytes(void) {
    double available = fmin(INFINITY, 1024 * number_after("/proc", "meminfo", "MemAvailable:"));
    char *group = read_line_after("/proc/self/cgroup", "0::");
    char *folder = text_format("/sys/fs/cgroup%s/", group ? group : "");
    for (char *slash; (slash = strrchr(folder, '/')) >= folder + strlen("/sys/fs/cgroup");) {
        *slash = '\0';
        available = fmin(available, number_after(folder, "memory.max", "") -
                                        number_after(folder, "memory.stat", "anon "));
    }
    free(folder);
    free(group);
    return available;
}

bool host_memory_admit(double bytes, failure *why) {
    if (bytes < 0x1p24)
        return true;
    double available = available_bytes();
    return bytes <= available ||
           failure_set(
               why, WL_INVALID,
               "this size does not fit: it needs %.3g GiB of host memory, and %.3g GiB is free",
               bytes / 0x1p30, available / 0x1p30);
}
