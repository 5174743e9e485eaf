#include "lab/device/build_folder.h"

#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/base/text.h"
#include "lab/device/compile_limits.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOG_LIMIT = 1 << 20,
    PATIENCE = 12, // a compiler that does not compute may wait so many times the limit of time
};

// Signals go to the keeper's whole group. The second is for a compiler that ignores the first.
static const char KEEPER[] = "trap '' TERM HUP INT; read -r line; kill -TERM 0; "
                             "command -p rm -rf -- \"$1\"; kill -KILL 0";

bool build_folder_open(build_folder *folder, failure *why) {
    const char *base = getenv("TMPDIR");
    base = base && *base ? base : "/tmp";
    *folder = (build_folder){text_format("%s/warplab-build-%d-XXXXXX", base, (int)getpid()), 0, -1};
    if (!mkdtemp(folder->path))
        return failure_set(why, WL_UNAVAILABLE,
                           "cannot create a build folder in %s: %s; set TMPDIR to another place",
                           base, strerror(errno));
    int ends[2] = {-1, -1};
    int error = pipe2(ends, O_CLOEXEC) ? errno : 0;
    process keeper = {(const char *[]){"sh", "-c", KEEPER, "sh", folder->path, NULL}, "/bin/sh",
                      .files = {ends[0], NO_FILE}, .own_group = true};
    error = error ?: process_start(&keeper, &folder->keeper);
    close(ends[0]);
    folder->lifeline = ends[1];
    if (!error)
        return true;
    folder->keeper = 0;
    rmdir(folder->path);
    return failure_set(why, WL_UNAVAILABLE, "cannot start /bin/sh: %s", strerror(error));
}

void build_folder_close(build_folder *folder) {
    close(folder->lifeline);
    if (folder->keeper)
        TEMP_FAILURE_RETRY(waitpid(folder->keeper, NULL, 0));
    free(folder->path);
}

bool build_folder_write(const build_folder *folder, const embedded_file *file, failure *why) {
    char *path = text_format("%s/%s", folder->path, file->path), *slash = strrchr(path, '/');
    *slash = '\0';
    bool placed = !strchr(file->path, '/') || make_folders(path);
    *slash = '/';
    FILE *stream = placed ? fopen(path, "we") : NULL;
    bool written = stream && fputs(file->text, stream) >= 0;
    if ((stream && fclose(stream) != 0) || !written)
        written = failure_set(why, WL_UNAVAILABLE, "cannot write %s: %s", path, write_error(errno));
    free(path);
    return written;
}

// Keeps the start of what comes, until the writers have gone. False if that takes too long.
static bool read_log(int fd, double seconds, char **log) {
    size_t size;
    FILE *stream = open_memstream(log, &size);
    double end_us = wl_now_us() + 1e6 * seconds;
    ssize_t count = 1;
    while (count != 0 && wl_now_us() < end_us) {
        char bytes[4096];
        count =
            poll(&(struct pollfd){fd, POLLIN}, 1, 1000) > 0 ? read(fd, bytes, sizeof bytes) : -1;
        if (count > 0 && ftell(stream) < LOG_LIMIT)
            fwrite(bytes, 1, (size_t)count, stream);
    }
    fclose(stream);
    return count == 0;
}

// The first line in which the tools themselves say one of the `phrases`, or NULL. Lines that quote
// the user's code, or its #error, do not count.
static char *line_that_says(const char *log, const char *phrases) {
    text_list lines = {0}, wanted = {0};
    text_list_split(&lines, log, "\n");
    text_list_split(&wanted, phrases, ",");
    char *found = NULL;
    for (size_t i = 0; !found && i < lines.count; i++) {
        const char *line = lines.items[i];
        bool quotes = *line == ' ' || strstr(line, "#error") || strstr(line, "static assertion") ||
                      strstr(line, "warning: ") || strstr(line, "note: ");
        for (size_t k = 0; !quotes && !found && k < wanted.count; k++)
            found = strcasestr(line, wanted.items[k]) ? text_copy(line) : NULL;
    }
    text_list_free(&lines);
    text_list_free(&wanted);
    return found;
}

#define NO_TIME "cpu time limit exceeded"
#define NO_MEMORY "out of memory,memory exhausted,cannot allocate memory"
#define MACHINE_FAULTS                                                                             \
    NO_MEMORY ",no space left,quota exceeded,file too large,limit exceeded,"                       \
              "read-only file system,input/output error,too many open files,"                      \
              "temporarily unavailable,signal terminated,terminated with signal,due to signal,"    \
              "internal compiler error,cannot execute,ld: cannot find,error while loading"

// False if this process has a limit that is lower than ours would be.
static bool allows(int resource, rlim_t value) {
    struct rlimit inherited;
    return getrlimit(resource, &inherited) == 0 && inherited.rlim_cur > value;
}

static void find_blame(const char *log, int ending, const struct rusage *used, failure *why) {
    compile_limits limits = compile_limits_get();
    char *late = line_that_says(log, NO_TIME), *starved = line_that_says(log, NO_MEMORY);
    char *fault = line_that_says(log, MACHINE_FAULTS);
    bool over_time = (late || (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXCPU)) &&
                     allows(RLIMIT_CPU, (rlim_t)limits.seconds);
    // An array that doubles is refused when as little as a third of the limit is in use.
    bool over_memory = starved && used->ru_maxrss / 1024 > limits.mebibytes / 4 &&
                       allows(RLIMIT_AS, (rlim_t)limits.mebibytes << 20);
    if (over_time || over_memory)
        compile_over_limit(why, over_time);
    else if (fault)
        failure_set(why, WL_UNAVAILABLE, "the compiler could not do its work: %s", fault);
    else if (WIFSIGNALED(ending))
        failure_set(why, WL_UNAVAILABLE, "the compiler was ended by a signal: %s",
                    strsignal(WTERMSIG(ending)));
    else if (WEXITSTATUS(ending) != 1 || !strcasestr(log, "error:"))
        failure_set(why, WL_UNAVAILABLE, "the compiler failed with status %d%s%.*s",
                    WEXITSTATUS(ending), *log ? ": " : "", (int)strcspn(log, "\n"), log);
    free(late);
    free(starved);
    free(fault);
}

static char *lower_limit(int resource, char flag, rlim_t value, rlim_t unit) {
    return allows(resource, value * unit)
               ? text_format("ulimit -S -%c %ju;", flag, (uintmax_t)value)
               : text_copy("");
}

static int start_compiler(const build_folder *folder, const char *command, const char *flags,
                          const char *const *arguments, int log, pid_t *pid) {
    compile_limits limits = compile_limits_get();
    char *time = lower_limit(RLIMIT_CPU, 't', (rlim_t)limits.seconds, 1);
    char *memory = lower_limit(RLIMIT_AS, 'v', (rlim_t)limits.mebibytes << 10, 1024);
    char *script = text_format("%s%s export TMPDIR=\"$PWD\" LC_ALL=C; exec %s %s \"$@\"", time,
                               memory, command, flags);
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **words = allocate(count + 5, sizeof(char *));
    memcpy(words, (const char *[]){"sh", "-c", script, "sh"}, 4 * sizeof(char *));
    memcpy(words + 4, arguments, count * sizeof(char *));
    process compiler = {words, "/bin/sh", folder->path, {NO_FILE, log, log}, true, folder->keeper};
    int error = process_start(&compiler, pid);
    free(words);
    free(script);
    free(memory);
    free(time);
    return error;
}

bool build_folder_compile(const build_folder *folder, const char *command, const char *flags,
                          const char *const *arguments, char **log, failure *why) {
    int ends[2] = {-1, -1}, ending = 0;
    pid_t pid = 0;
    int error = pipe2(ends, O_CLOEXEC)
                    ? errno
                    : start_compiler(folder, command, flags, arguments, ends[1], &pid);
    close(ends[1]);
    long patience = PATIENCE * compile_limits_get().seconds;
    bool ended = read_log(ends[0], error ? 0 : (double)patience, log);
    close(ends[0]);
    if (error)
        return failure_set(why, WL_UNAVAILABLE, "cannot start the compiler: %s", strerror(error));
    if (!ended)
        kill(pid, SIGKILL);
    struct rusage used = {0};
    TEMP_FAILURE_RETRY(wait4(pid, &ending, 0, &used));
    if (!ended)
        return failure_set(why, WL_UNAVAILABLE, "the compiler had not finished after %ld s",
                           patience);
    if (ending != 0)
        find_blame(*log, ending, &used, why);
    return ending == 0;
}
