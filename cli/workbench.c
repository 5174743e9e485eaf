#include "cli/command.h"
#include "cli/output.h"
#include "views/format.h"
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 20, BAR_AFTER_US = 300000, REDRAW_MS = 100 };

static volatile sig_atomic_t interrupted;

static void on_interrupt(int number) {
    (void)number;
    interrupted = 1;
}

bool workbench_start(workbench *w, const arguments *a, bool named, failure *why) {
    *w = (workbench){.counts = record_has(&a->options, "counts"),
                     .samples = record_has(&a->options, "samples")};
    if (named && a->words.count == 0)
        failure_set(why, WL_BAD_INPUT, "name an experiment; warplab list shows them");
    else
        w->client = client_open(&a->client, why);
    if (w->client && named)
        w->experiment = catalogue_experiment(client_catalogue(w->client), a->words.items[0], why);
    // A kernel file that is not used must not pass for having run.
    size_t forks = 0;
    for (size_t i = 0; w->experiment && i < w->experiment->variant_count; i++)
        forks += w->experiment->variants[i].origin == ORIGIN_FORK;
    if (w->experiment && forks < a->client.sources.count)
        failure_set(why, WL_BAD_INPUT,
                    "a --source file is not for %s: see its line // warplab:", w->experiment->name);
    if (why->status == WL_OK)
        w->device = client_device(w->client, why);
    if (!w->device) {
        workbench_close(w);
        return false;
    }
    for (size_t i = named; i < a->words.count; i++)
        text_list_add(&w->settings, a->words.items[i]);
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART},
              NULL);
    return true;
}

bool workbench_open(workbench *w, const arguments *a, bool named) {
    failure why = {0};
    if (!workbench_start(w, a, named, &why)) {
        complain("%s", why.text);
        return false;
    }
    if (record_has(w->device, "notice"))
        complain("running on the emulator: %s", record_get(w->device, "notice"));
    return true;
}

void workbench_close(workbench *w) {
    client_close(w->client);
    text_list_free(&w->settings);
    text_list_free(&w->program_output);
    signal(SIGINT, SIG_DFL);
    *w = (workbench){0};
}

static void draw_progress(const series *of, const record *progress) {
    series_progress whole = of ? series_measure(of) : (series_progress){0, 1, NAN};
    double share = whole.total > 1 ? (double)whole.done / (double)whole.total
                                   : record_number(progress, "share");
    char bar[BAR_WIDTH + 1] = "", line[160];
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < share * BAR_WIDTH ? '#' : '.';
    int length = snprintf(line, sizeof line, "[%s] ", bar);
    if (whole.total > 1)
        length += snprintf(line + length, sizeof line - (size_t)length, "%zu/%zu  ", whole.done,
                           whole.total);
    if (!isnan(whole.seconds_left))
        length += snprintf(line + length, sizeof line - (size_t)length, "%s left  ",
                           format_duration(whole.seconds_left).text);
    snprintf(line + length, sizeof line - (size_t)length, "%s", record_get(progress, "stage"));
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    fprintf(stderr, "\r%.*s\033[K", size.ws_col ? size.ws_col - 1 : 79, line);
}

// A run's output. Its lines are held back while they repeat those of the run before.
typedef struct {
    text_list lines;
    size_t printed;
} held_output;

static void print_held(held_output *o, bool over_bar) {
    while (o->printed < o->lines.count)
        print_harmless(over_bar ? "\r\033[K" : "", o->lines.items[o->printed++]);
}

static void hold_line(held_output *o, const text_list *before, const char *line, bool over_bar) {
    size_t at = o->lines.count;
    text_list_add(&o->lines, line);
    if (o->printed > 0 || at >= before->count || !text_equal(line, before->items[at]))
        print_held(o, over_bar);
}

bool workbench_run(workbench *w, const job *j, const series *of, record *row,
                   finding_list *findings) {
    bool terminal = isatty(STDERR_FILENO) && !text_equal(getenv("TERM") ?: "dumb", "dumb");
    double bar_from_us = wl_now_us() + (of && series_measure(of).total > 1 ? 0 : BAR_AFTER_US);
    record progress = {0};
    bool finished = false, drawn = false;
    bool may_repeat = of && w->experiment->variants[0].origin == ORIGIN_PROGRAM;
    held_output output = {0};
    job asked = *j;
    asked.counts |= w->counts;
    asked.samples |= w->samples;
    client_submit(w->client, &asked);
    while (!finished && !interrupted) {
        event e;
        if (!client_next(w->client, &e)) {
            if (terminal && wl_now_us() >= bar_from_us) {
                draw_progress(of, &progress);
                bar_from_us = wl_now_us() + 1e3 * REDRAW_MS;
                drawn = true;
            }
            poll(&(struct pollfd){.fd = client_fd(w->client), .events = POLLIN}, 1, REDRAW_MS);
            continue;
        }
        if (e.kind == EVENT_LOG && may_repeat) {
            hold_line(&output, &w->program_output, record_get(&e.body, "line"), drawn);
        } else if (e.kind == EVENT_LOG) {
            print_harmless(drawn ? "\r\033[K" : "", record_get(&e.body, "line"));
        } else if (e.kind == EVENT_FINDING && findings) {
            findings_add(findings, finding_decode(&e.body));
        } else if (e.kind == EVENT_PROGRESS) {
            record_free(&progress);
            progress = record_copy(&e.body);
        } else if (e.kind == EVENT_ROW) {
            *row = record_copy(&e.body);
            w->bad_input |= e.bad_input;
            finished = true;
        }
        record_free(&e.body);
    }
    if (output.lines.count < w->program_output.count)
        print_held(&output, drawn);
    text_list_free(&w->program_output);
    w->program_output = output.lines;
    if (drawn)
        fputs("\r\033[K", stderr);
    record_free(&progress);
    return finished;
}
