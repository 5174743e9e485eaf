#include "lab/base/host_memory.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <math.h>
#include <sched.h>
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

// Slurm and containers set their limits on some ancestor of the process's control group.
static double least_in_groups(double least, double (*limit)(const char *folder)) {
    char *group = read_line_after("/proc/self/cgroup", "0::");
    char *folder = text_format("/sys/fs/cgroup%s/", group ? group : "");
    for (char *slash; (slash = strrchr(folder, '/')) >= folder + strlen("/sys/fs/cgroup");) {
        *slash = '\0';
        least = fmin(least, limit(folder));
    }
    free(folder);
    free(group);
    return least;
}

static double bytes_left(const char *folder) {
    return number_after(folder, "memory.max", "") - number_after(folder, "memory.stat", "anon ");
}

double host_memory_available(void) {
    return least_in_groups(fmin(INFINITY, 1024 * number_after("/proc", "meminfo", "MemAvailable:")),
                           bytes_left);
}

// The file has the time allowed in a period, or "max", and then that period.
static double cores_allowed(const char *folder) {
    char *path = text_format("%s/cpu.max", folder), *text = read_line_after(path, ""), *end = text;
    double allowed = text ? strtod(text, &end) : 0;
    double cores = end && allowed > 0 ? ceil(allowed / strtod(end, NULL)) : NAN;
    free(text);
    free(path);
    return cores;
}

int host_cores(void) {
    cpu_set_t own;
    return (int)least_in_groups(sched_getaffinity(0, sizeof own, &own) == 0 ? CPU_COUNT(&own) : 1,
                                cores_allowed);
}

bool host_memory_admit(double bytes, failure *why) {
    if (bytes < 0x1p24)
        return true;
    double available = host_memory_available();
    return bytes <= available ||
           failure_set(
               why, WL_INVALID,
               "this size does not fit: it needs %.3g GiB of host memory, and %.3g GiB is free",
               bytes / 0x1p30, available / 0x1p30);
}
