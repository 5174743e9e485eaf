#include "lab/program/runtime/interrupt.h"

#include "lab/program/runtime/report.h"
#include "lab/program/runtime/tracing.h"
#include <execinfo.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { SAMPLE_US = 1000, SAMPLES = 100, INTERRUPTED_FRAME = 2 };

static const char *_Atomic running;
static volatile sig_atomic_t ending; // the signal
static atomic_flag told = ATOMIC_FLAG_INIT;

void interrupt_note_kernel(const char *name) { running = name; }

// The program is about to end, so these may call what is unsafe in a handler. If that crashes or
// hangs, only the message is lost: the alarm, or a second Ctrl-C, still ends it.
// NOLINTBEGIN(bugprone-signal-handler)
static void end_at(uintptr_t code) {
    const char *kernel = running;
    signal(SIGSEGV, SIG_DFL);
    place at = place_of(code);
    char line[sizeof at.file + 32] = "";
    if (at.line)
        snprintf(line, sizeof line, ", at %s:%d", at.file, at.line);
    char *text =
        text_format("in %s%s%s%s", kernel ? "the kernel " : "the host's code", kernel ?: "", line,
                    !kernel && feof_unlocked(stdin) ? ", and stdin was at its end" : "");
    tracing_finish();
    record event = event_of("stopped");
    record_append(&event, "where", text);
    event_send(&event);
    if (runtime.watch == WATCH_NOTHING)
        dprintf(STDERR_FILENO, "%swarplab: %s %s\n", ending == SIGINT ? "\n" : "",
                ending == SIGINT ? "interrupted" : "the time of --timeout is up", text);
    free(text);
    kill(getpid(), ending);
}

// This signal comes to a thread that is computing, which may be in the emulator's own code.
static void on_sample(int number) {
    (void)number;
    static atomic_int samples;
    void *frames[INTERRUPTED_FRAME + 1] = {0}; // a kernel's stack has no frame that ends it
    backtrace(frames, COUNT_OF(frames));
    char *code = frames[INTERRUPTED_FRAME];
    bool users = symbol_holding(program_symbols(), code);
    if ((users || ++samples > SAMPLES) && !atomic_flag_test_and_set(&told))
        end_at((uintptr_t)code + 1);
}

static void on_signal(int number) {
    ending = number;
    signal(SIGALRM, SIG_DFL);
    signal(number, SIG_DFL);
    alarm(2);
    if (running) {
        signal(SIGVTALRM, on_sample);
        setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, SAMPLE_US}, {0, SAMPLE_US}}, NULL);
        return;
    }
    void *frames[32];
    end_at(users_code(frames, backtrace(frames, COUNT_OF(frames))));
}
// NOLINTEND(bugprone-signal-handler)

void interrupt_install(void) {
    signal(SIGALRM, on_signal);
    if (signal(SIGINT, on_signal) == SIG_IGN)
        signal(SIGINT, SIG_IGN);
}
