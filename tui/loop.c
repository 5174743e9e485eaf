#include "tui/loop.h"

#include "lab/base/process.h"
#include "tui/actions/actions.h"
#include "tui/terminal.h"
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

// A fast sweep is drawn no more often than this, and for at most a quarter of the time. A key is
// drawn at once.
enum { FRAME_US = 20000 };
enum { TICK_MS = 500 }; // for the clock of a long run

static int signal_pipe[2];

typedef struct {
    console *console;
    terminal *terminal;
    pid_t editor; // while it has the terminal; else 0

    bool interrupted, dirty;
    double next_frame_us;
} loop;

static void pass_signal(int number) {
    int saved = errno;
    unsigned char byte = (unsigned char)number;
    ssize_t written = write(signal_pipe[1], &byte, 1); // a full pipe wakes the loop all the same
    (void)written;
    errno = saved;
}

static void handle_signals(void (*handler)(int)) {
    static const int numbers[] = {SIGWINCH, SIGCONT, SIGCHLD, SIGHUP,
                                  SIGTERM,  SIGINT,  SIGQUIT, SIGTSTP};
    struct sigaction handling = {.sa_handler = handler, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &handling, NULL);
}

// While another program has the terminal, Ctrl-Z stops this one too, with nothing to restore.
static void release_terminal(loop *l) {
    terminal_release(l->terminal);
    signal(SIGTSTP, SIG_DFL);
}

static void reclaim_terminal(loop *l) {
    l->editor = 0;
    handle_signals(pass_signal);
    terminal_reclaim(l->terminal);
}

// Stops a process, or this one's group for 0, and returns when the shell continues it.
static void suspend(loop *l, pid_t whom) {
    release_terminal(l);
    kill(whom, SIGTSTP);
    reclaim_terminal(l);
}

// The loop goes on meanwhile, so each save is run and journalled.
static void start_editor(loop *l, const char *path) {
    // The variables may hold options too, and the file's name stays one word whatever it has.
    const char *script = "eval \"exec ${VISUAL:-${EDITOR:-$(command -v editor || echo vi)}}\" "
                         "'\"$1\"'";
    const char *words[] = {"sh", "-c", script, "sh", path, NULL};
    release_terminal(l);
    int error = process_start(&(process){words, "/bin/sh"}, &l->editor);
    if (error) {
        reclaim_terminal(l);
        notify_problem(l->console->work, "the editor cannot be started: %s", strerror(error));
    }
}

static void notice_editor_end(loop *l) {
    int status;
    if (!l->editor || waitpid(l->editor, &status, WNOHANG) != l->editor)
        return;
    reclaim_terminal(l);
    if (WIFEXITED(status) && WEXITSTATUS(status) >= 126)
        notify_problem(l->console->work,
                       "the editor cannot be started: set $EDITOR, or edit the file in "
                       "another window; each save runs it");
}

static void read_signals(loop *l) {
    for (unsigned char number; read(signal_pipe[0], &number, 1) == 1;) {
        bool from_keys = number == SIGINT || number == SIGQUIT;
        if (number == SIGHUP || number == SIGTERM || (from_keys && !l->editor))
            l->interrupted = true;
        else if (number == SIGTSTP && !l->editor)
            suspend(l, getpid());
        else if (number == SIGCONT || number == SIGWINCH)
            terminal_repaint(l->terminal);
    }
    notice_editor_end(l);
}

static void serve_request(loop *l) {
    console *c = l->console;
    if (c->request == REQUEST_REPAINT) {
        terminal_repaint(l->terminal);
    } else if (c->request == REQUEST_SUSPEND) {
        suspend(l, 0);
    } else if (c->request == REQUEST_EDITOR) {
        char *path = editing_path(c);
        start_editor(l, path);
        free(path);
    }
    if (c->request != REQUEST_QUIT)
        c->request = REQUEST_NONE;
}

static void draw(loop *l) {
    double start_us = wl_now_us();
    terminal_set_mouse(l->terminal, l->console->mouse);
    console_draw(l->console, terminal_canvas(l->terminal));
    terminal_show(l->terminal);
    l->dirty = false;
    l->next_frame_us = start_us + fmax(FRAME_US, 4 * (wl_now_us() - start_us));
}

// A closed terminal is always readable and never has a byte.
static bool terminal_gone(short events) {
    int waiting = 0;
    return events & (POLLHUP | POLLERR | POLLNVAL) ||
           (events & POLLIN && (ioctl(STDIN_FILENO, FIONREAD, &waiting) < 0 || !waiting));
}

static void read_keys(loop *l) {
    input in;
    while (!l->editor && l->console->request != REQUEST_QUIT && terminal_read(l->terminal, &in)) {
        console_input(l->console, in);
        serve_request(l);
        l->next_frame_us = 0;
    }
}

static void turn(loop *l) {
    int wait_ms = l->console->runner.task == TASK_NONE ? -1 : TICK_MS;
    if (l->dirty && !l->editor) {
        double early_us = l->next_frame_us - wl_now_us();
        if (early_us > 0)
            wait_ms = 1 + (int)(early_us / 1000);
        else
            draw(l);
    }
    if (console_wants_update(l->console))
        wait_ms = 0;
    const workspace *w = l->console->work;
    struct pollfd sources[] = {
        {l->editor ? -1 : STDIN_FILENO, POLLIN},
        {signal_pipe[0], POLLIN},
        {client_fd(w->client), POLLIN},
        {w->trace_client ? client_fd(w->trace_client) : -1, POLLIN},
        {l->console->watch_fd, POLLIN},
    };
    poll(sources, COUNT_OF(sources), wait_ms);
    l->interrupted |= terminal_gone(sources[0].revents);
    read_signals(l);
    if (l->interrupted)
        return;
    read_keys(l);
    console_update(l->console);
    l->dirty = true;
}

bool loop_run(console *c, bool *interrupted, failure *why) {
    if (pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK) < 0)
        return failure_set(why, WL_FAULT, "a pipe cannot be made: %s", strerror(errno));
    handle_signals(pass_signal); // first, so that curses installs none of these
    loop l = {.console = c, .terminal = terminal_open(why), .dirty = true};
    bool opened = l.terminal != NULL;
    if (opened) {
        console_update(c);
        while (!l.interrupted && c->request != REQUEST_QUIT)
            turn(&l);
        terminal_close(l.terminal);
    }
    handle_signals(SIG_DFL);
    close(signal_pipe[0]);
    close(signal_pipe[1]);
    *interrupted = l.interrupted;
    return opened;
}
