#include "lab/worker/death.h"

#include "lab/base/text.h"
#include "lab/device/compile_limits.h"
#include <signal.h>
#include <string.h>
#include <sys/wait.h>

void death_explain(const death *d, failure *why) {
    int status = d->status, number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    const char *who = d->solving ? "the kernel" : "the worker";
    bool bad_address = number == SIGSEGV || number == SIGBUS;
    bool from_outside = number == SIGKILL || number == SIGTERM || number == SIGHUP;
    bool starved = text_starts(d->last_line, "warplab: out of memory") ||
                   text_starts(d->last_line, "libgomp: ");
    if (WIFEXITED(status) && WEXITSTATUS(status) == EXIT_OVER_COMPILE_LIMIT && !d->solving)
        failure_set(why, WL_COMPILE_ERROR, "%s", d->last_line);
    else if (from_outside)
        failure_set(why, WL_UNAVAILABLE, "the worker was killed, perhaps for want of memory");
    else if (starved)
        failure_set(why, WL_UNAVAILABLE, "the worker ended: %s", d->last_line);
    else if (*d->message)
        failure_set(why, WL_FAULT, "%s", d->message);
    else if (bad_address && d->solving)
        failure_set(why, WL_FAULT, "the solve crashed on a bad address");
    else if (bad_address)
        failure_set(why, WL_FAULT, "the host code crashed on a bad address, at the stage '%s'",
                    *d->stage ? d->stage : "starting");
    else
        failure_set(why, WL_FAULT, "%s ended with %s%s%s", who,
                    number ? strsignal(number) : "an exit", *d->last_line ? ": " : "",
                    d->last_line);
}
