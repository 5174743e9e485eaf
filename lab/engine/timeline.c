// Spans of CPU work, copies and kernels in one solve, on one clock. A long solve keeps its start.
#include "lab/engine/run.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

_Static_assert(2 * MOST_SPANS + 1 <= DEVICE_MARKS, "each span takes two marks, after mark 0");

// Mark 0 ties the device's clock to the host's, to within half the time that it takes to make and
// wait for. So it is made until that is as quick as it has been: the first, at least, is slow.
void timeline_start(wl_run *run) {
    solve_wait(run);
    double before = 0, trip_us = 0, quickest_us = INFINITY;
    for (int trial = 0; trial < 3 || (trial < 20 && trip_us > 1.5 * quickest_us); trial++) {
        before = wl_now_us();
        run->device->ops->mark(run->device, 0, 0);
        solve_wait(run);
        trip_us = wl_now_us() - before;
        quickest_us = fmin(quickest_us, trip_us);
    }
    run->timeline = (timeline){.recording = true, .origin_us = before + trip_us / 2};
}

static span *add_span(timeline *t, const char *name, int stream) {
    if (!t->recording || t->count == MOST_SPANS)
        return NULL;
    span *s = &t->spans[t->count];
    *s = (span){.stream = stream, .mark = 1 + 2 * t->count++};
    for (size_t i = 0; name[i] && i + 1 < sizeof s->name; i++)
        s->name[i] = isalnum((unsigned char)name[i]) ? name[i] : '-';
    return s;
}

int timeline_open_span(wl_run *run, const char *name, int stream) {
    span *s = add_span(&run->timeline, name, stream);
    if (!s)
        return -1;
    s->queued_us = wl_now_us() - run->timeline.origin_us;
    run->device->ops->mark(run->device, s->mark, stream);
    return (int)(s - run->timeline.spans);
}

void timeline_close_span(wl_run *run, int index) {
    if (index >= 0)
        run->device->ops->mark(run->device, run->timeline.spans[index].mark + 1,
                               run->timeline.spans[index].stream);
}

void wl_span(wl_run *run, const char *name, double start_us) {
    if (run->timeline.recording)
        wl_span_between(run, name, start_us, wl_now_us());
}

void wl_span_between(wl_run *run, const char *name, double start_us, double end_us) {
    span *s = add_span(&run->timeline, name, -1);
    if (s) {
        s->start_us = start_us - run->timeline.origin_us;
        s->end_us = end_us - run->timeline.origin_us;
    }
}

void timeline_stop(wl_run *run) {
    timeline *t = &run->timeline;
    device *d = run->device;
    t->recording = false;
    if (wl_failed(run))
        t->count = 0;
    // On a card that other programs share, mark 0 can be late. Nothing starts before it is queued.
    double late_us = 0, first_us = INFINITY;
    for (const span *s = t->spans; s < t->spans + t->count; s++)
        if (s->stream >= 0)
            late_us = fmax(late_us, s->queued_us - d->ops->between_us(d, 0, s->mark));
    for (span *s = t->spans; s < t->spans + t->count; s++) {
        if (s->stream >= 0) {
            s->start_us = late_us + d->ops->between_us(d, 0, s->mark);
            s->end_us = late_us + d->ops->between_us(d, 0, s->mark + 1);
        }
        first_us = fmin(first_us, s->start_us);
    }
    if (!run->job->timeline)
        return;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    for (const span *s = t->spans; s < t->spans + t->count; s++) {
        fputs(s == t->spans ? "" : " ", stream);
        fprintf(stream, s->stream < 0 ? "cpu" : "stream%d", s->stream);
        fprintf(stream, ":%s:%.1f:%.1f", s->name, s->start_us - first_us, s->end_us - first_us);
    }
    fclose(stream);
    record_set(run->row, "timeline", text);
    free(text);
}

double wl_span_mean_us(const wl_run *run, const char *name) {
    double sum = 0;
    int count = 0;
    for (const span *s = run->timeline.spans; s < run->timeline.spans + run->timeline.count; s++) {
        if (text_equal(s->name, name)) {
            sum += s->end_us - s->start_us;
            count++;
        }
    }
    return count ? sum / count : NAN;
}
