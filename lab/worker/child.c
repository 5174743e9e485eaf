#include "lab/worker/child.h"

#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/base/text.h"
#include "lab/worker/wire.h"
#include "lab/worker/worker.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CLEAN_UP_MS = 1000 };

static int spawn(pid_t *pid, const char *program, int socket, int log) {
    // An idle OpenMP thread spins for milliseconds by default. Where two share a core, as on a busy
    // machine, every parallel region would then take that long, and so would every CPU time.
    if (!getenv("OMP_WAIT_POLICY"))
        setenv("GOMP_SPINCOUNT", "3000", false);
    process worker = {(const char *[]){"warplab", WORKER_WORD, NULL}, program,
                      .files = {NO_FILE, log, log, [WORKER_SOCKET] = socket}, .own_group = true};
    return process_start(&worker, pid);
}

bool child_start(child *c, const char *program, failure *why) {
    int sockets[2] = {-1, -1}, log[2] = {-1, -1};
    *c = (child){0};
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) || pipe2(log, O_CLOEXEC)
                    ? errno
                    : spawn(&c->pid, program ? program : "/proc/self/exe", sockets[1], log[1]);
    close(sockets[1]);
    close(log[1]);
    c->socket = sockets[0];
    c->log = log[0];
    fcntl(c->log, F_SETFL, O_NONBLOCK);
    if (!error)
        return true;
    child_close(c);
    return failure_set(why, WL_UNAVAILABLE, "cannot start the worker: %s", strerror(error));
}

char *child_log_line(child *c, bool rest) {
    char *end = memchr(c->pending, '\n', c->pending_size);
    if (!end) {
        ssize_t count =
            read(c->log, c->pending + c->pending_size, sizeof c->pending - c->pending_size);
        c->pending_size += count > 0 ? (size_t)count : 0;
        end = memchr(c->pending, '\n', c->pending_size);
    }
    if (!end && (c->pending_size == 0 || (!rest && c->pending_size < sizeof c->pending)))
        return NULL;
    size_t length = end ? (size_t)(end - c->pending) : c->pending_size,
           used = length + (end != NULL);
    char *line = text_format("%.*s", (int)length, c->pending);
    c->pending_size -= used;
    memmove(c->pending, c->pending + used, c->pending_size);
    return line;
}

void child_kill(const child *c) { kill(-c->pid, SIGKILL); }

int child_end(child *c, int grace_ms) {
    shutdown(c->socket, SHUT_WR);
    siginfo_t ended = {0};
    for (int waited = 0; waited < grace_ms && !ended.si_pid; waited++) {
        usleep(1000);
        waitid(P_PID, (id_t)c->pid, &ended, WEXITED | WNOHANG | WNOWAIT);
    }
    child_kill(c);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(c->pid, &status, 0));
    // What cleans up after a compile has the log open until it is done: see build_folder.h.
    poll(&(struct pollfd){.fd = c->log}, 1, CLEAN_UP_MS);
    return status;
}

void child_close(child *c) {
    close(c->socket);
    close(c->log);
    *c = (child){.socket = -1, .log = -1};
}

child_activity child_look(const child *c) {
    char path[40];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)c->pid);
    char *line = read_line_after(path, "");
    text_list fields = {0}; // from the third, which follows the program's name
    text_list_split(&fields, line && strrchr(line, ')') ? strrchr(line, ')') + 1 : "", " ");
    child_activity now = {.asleep = true};
    if (fields.count > 12) {
        double ticks = strtod(fields.items[11], NULL) + strtod(fields.items[12], NULL);
        now = (child_activity){ticks / (double)sysconf(_SC_CLK_TCK), !strchr("RT", **fields.items)};
    }
    text_list_free(&fields);
    free(line);
    return now;
}
