#include "lab/program/observer.h"

#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/device/build_folder.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    EVENT_LIMIT = 1 << 20,
    LOOK_MS = 10,
    READ_BYTES = 64 << 10,
    LAST_READS = 64,
    ANSWER_MS = 2000
};
enum {
    MOST_DELAY = 10, // times the limit, for a program that waits for a core
    HOPELESS = 3,    // times the limit, for what one launch is still to take
};

typedef struct {
    const observer *how;
    observation *seen;
    int output, events; // -1 after their ends
    char *pending;      // bytes of events that are not yet whole
    size_t pending_size, output_size;
    record progress;
    char where[700];
    char line[sizeof((observation *)0)->last_line];
    size_t line_size;
} channels;

static void keep_last_line(channels *c, const char *bytes, size_t size) {
    for (const char *at = bytes; at < bytes + size; at++) {
        bool ended = *at == '\n' || *at == '\r';
        if (ended && c->line_size > 0)
            snprintf(c->seen->last_line, sizeof c->line, "%.*s", (int)c->line_size, c->line);
        if (ended)
            c->line_size = 0;
        else if (c->line_size + 1 < sizeof c->line && (c->line_size > 0 || *at > ' '))
            c->line[c->line_size++] = (char)((unsigned char)*at < ' ' ? ' ' : *at);
    }
}

// Returns the bytes read, and closes the descriptor at its end.
static size_t read_some(int *fd, char *bytes) {
    ssize_t count = *fd < 0 ? 0 : read(*fd, bytes, READ_BYTES);
    if (*fd >= 0 && (count == 0 || (count < 0 && errno != EAGAIN && errno != EINTR))) {
        close(*fd);
        *fd = -1;
    }
    return count > 0 ? (size_t)count : 0;
}

static bool take_output(channels *c) {
    char bytes[READ_BYTES];
    size_t size = read_some(&c->output, bytes);
    keep_last_line(c, bytes, size);
    if (!c->how->quiet && c->output_size < OUTPUT_LIMIT) {
        fwrite(bytes, 1, size, stdout);
        if (c->output_size + size >= OUTPUT_LIMIT)
            puts("\n(the rest of this run's output is left out)");
    }
    c->output_size += size;
    return size > 0;
}

// The program can write anything to the descriptor.
static bool is_record(const char *bytes, size_t size) {
    size_t ends = 0;
    for (size_t i = 0; i < size; i++)
        ends += bytes[i] == '\0';
    return size > 0 && size <= EVENT_LIMIT && bytes[size - 1] == '\0' && ends % 2 == 0;
}

static void take_event(channels *c, char *bytes, size_t size) {
    record event = is_record(bytes, size) ? record_copy(&(record){bytes, size}) : (record){0};
    record_free(&c->progress);
    if (record_is(&event, "event", "progress")) {
        c->progress = event;
        return;
    }
    if (record_is(&event, "event", "stopped"))
        COPY_TEXT(c->where, record_get(&event, "where"));
    observation_add(c->seen, &event);
    record_free(&event);
}

static bool take_events(channels *c) {
    size_t added = read_some(&c->events, c->pending + c->pending_size), used = 0;
    c->pending_size += added;
    for (uint32_t size; c->pending_size - used >= sizeof size; used += sizeof size + size) {
        memcpy(&size, c->pending + used, sizeof size);
        if (size > EVENT_LIMIT)
            used = c->pending_size;
        if (size > EVENT_LIMIT || c->pending_size - used - sizeof size < size)
            break;
        take_event(c, c->pending + used + sizeof size, size);
    }
    c->pending_size -= used;
    memmove(c->pending, c->pending + used, c->pending_size);
    return added > 0;
}

// A variable with no `=` is removed. `before` gets what undoes the changes.
static void change_environment(const text_list *changes, text_list *before) {
    for (size_t i = 0; i < changes->count; i++) {
        char *name = text_copy(changes->items[i]), *value = name;
        strsep(&value, "=");
        char *old = getenv(name) ? text_format("%s=%s", name, getenv(name)) : text_copy(name);
        if (before)
            text_list_add(before, old);
        if (value)
            setenv(name, value, true);
        else
            unsetenv(name);
        free(old);
        free(name);
    }
}

// Its output is a terminal, so that the C library holds no lines back that a crash would lose.
static int start_program(const program_start *start, pid_t group, channels *c, pid_t *pid) {
    int terminal = -1, events[2] = {-1, -1};
    struct termios raw = {.c_cflag = CREAD};
    cfmakeraw(&raw);
    int error =
        openpty(&c->output, &terminal, NULL, &raw, NULL) || pipe2(events, O_CLOEXEC) ? errno : 0;
    c->events = events[0];
    fcntl(c->output, F_SETFD, FD_CLOEXEC);
    fcntl(terminal, F_SETFD, FD_CLOEXEC);
    fcntl(c->output, F_SETFL, O_NONBLOCK);
    fcntl(c->events, F_SETFL, O_NONBLOCK);
    const char **words = allocate(start->words.count + 1, sizeof(char *));
    memcpy(words, start->words.items, start->words.count * sizeof(char *));
    text_list before = {0};
    change_environment(&start->environment, &before);
    process child = {words, .files = {NO_FILE, terminal, terminal, [PROGRAM_EVENTS] = events[1]},
                     .own_group = true, .group = group};
    error = error ?: process_start(&child, pid);
    change_environment(&before, NULL);
    text_list_free(&before);
    free(words);
    close(terminal);
    close(events[1]);
    return error;
}

// How long it has been ready to run, but without a core; 0 where the system does not tell.
static double queued_s(pid_t pid) {
    char *path = text_format("/proc/%d/schedstat", (int)pid);
    char *text = read_text_file(path, READ_BYTES, NULL), *space = text ? strchr(text, ' ') : NULL;
    double ns = space ? strtod(space, NULL) : 0;
    free(text);
    free(path);
    return ns / 1e9;
}

// On a busy host a program is late without being slow. One that computes goes on until it has had
// its time on a core, and one that mostly sleeps does not.
static bool is_late(pid_t pid, double wall_s, double traced_s, double timeout_s) {
    clockid_t clock;
    struct timespec used = {0};
    if (wall_s > timeout_s && clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &used);
    double cpu_s = (double)used.tv_sec + (double)used.tv_nsec / 1e9;
    return wall_s > timeout_s && (cpu_s > timeout_s || wall_s > MOST_DELAY * timeout_s ||
                                  cpu_s + traced_s + queued_s(pid) < wall_s / 4);
}

static void take_both(channels *c) {
    poll((struct pollfd[]){{c->output, POLLIN}, {c->events, POLLIN}}, 2,
         c->output < 0 && c->events < 0 ? 1 : LOOK_MS);
    take_output(c);
    take_events(c);
}

static void ask_where(channels *c, pid_t pid) {
    kill(pid, SIGALRM);
    double end_us = wl_now_us() + 1e3 * ANSWER_MS;
    while (c->events >= 0 && !*c->where && wl_now_us() < end_us)
        take_both(c);
}

static bool give_up(channels *c, pid_t pid, bool wanted, failure *why) {
    double timeout_s = c->how->timeout_s, left_s = record_number(&c->progress, "left_s");
    const char *estimate = record_get(&c->progress, "estimate");
    if (wanted && left_s > HOPELESS * timeout_s)
        failure_set(why, WL_TIMEOUT,
                    "the kernel %s is too big for the emulator: it would take about %.0f s, and "
                    "--timeout allows %g; make the problem smaller%s%s",
                    record_get(&c->progress, "kernel"), left_s, timeout_s,
                    *estimate ? ". On a card it takes " : "", estimate);
    if (record_has(&c->progress, "tracing"))
        snprintf(c->where, sizeof c->where, "being traced, in the kernel %s",
                 record_get(&c->progress, "kernel"));
    else if (wanted)
        ask_where(c, pid);
    kill(pid, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
    return wanted ? failure_set(why, WL_TIMEOUT,
                                "the program ran for over %g s, the limit that --timeout sets%s%s",
                                timeout_s, *c->where ? "; it was " : "", c->where)
                  : failure_set(why, WL_CANCELLED, "cancelled");
}

static bool follow(channels *c, pid_t pid, failure *why) {
    const observer *how = c->how;
    double began_us = wl_now_us(), traced_s = 0;
    while (waitpid(pid, &c->seen->ending, WNOHANG) == 0) {
        double wall_s = (wl_now_us() - began_us) / 1e6;
        traced_s += record_has(&c->progress, "tracing") ? wall_s - c->seen->wall_s : 0;
        c->seen->wall_s = wall_s;
        bool wanted = how->keep_going(how->context, &c->progress);
        if (!wanted || is_late(pid, wall_s, traced_s, how->timeout_s) ||
            record_number(&c->progress, "left_s") > HOPELESS * how->timeout_s)
            return give_up(c, pid, wanted, why);
        take_both(c);
    }
    return true;
}

// A build folder's keeper ends its whole group, however this process ends.
bool program_observe(const program_start *start, const observer *how, observation *o,
                     failure *why) {
    channels c = {how, o, -1, -1, allocate(EVENT_LIMIT + 2 * READ_BYTES, 1)};
    build_folder keeper;
    pid_t pid = 0;
    bool ended = build_folder_open(&keeper, why);
    int error = ended ? start_program(start, keeper.keeper, &c, &pid) : 0;
    if (error)
        ended = failure_set(why, WL_UNAVAILABLE, "cannot start the program: %s", strerror(error));
    ended = ended && follow(&c, pid, why);
    build_folder_close(&keeper);
    for (int i = 0; i < LAST_READS && take_output(&c) + take_events(&c) > 0; i++)
        continue;
    if (c.line_size > 0 && !how->quiet && c.output_size < OUTPUT_LIMIT)
        putchar('\n');
    keep_last_line(&c, "\n", 1);
    fflush(stdout);
    close(c.output);
    close(c.events);
    record_free(&c.progress);
    free(c.pending);
    return ended;
}

void program_start_free(program_start *start) {
    text_list_free(&start->words);
    text_list_free(&start->environment);
}
