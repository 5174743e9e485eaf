#include "lab/series/series.h"

#include "lab/base/index.h"
#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "lab/series/tuner.h"
#include <math.h>
#include <stdlib.h>

enum { MOST_FORESEEN = 1000 };

struct series {
    const experiment_info *experiment;
    tuner *tuner; // NULL for a sweep
    double budget_s;
    text_list requests;
    size_t next, done;
    double start_us, first_done_us;
};

series *series_sweep(const experiment_info *e, const record *given, const text_list *ranges,
                     const record *device, failure *why) {
    sweep combinations;
    text_list requests = {0};
    bool good = sweep_parse(&combinations, e, given, ranges, device, why) &&
                sweep_requests(&combinations, &requests, why);
    sweep_free(&combinations);
    if (!good)
        return NULL;
    series *s = allocate(1, sizeof *s);
    *s = (series){e, .requests = requests, .start_us = wl_now_us()};
    return s;
}

// Parts take turns, so that each gets its share of the large problems.
void series_shard(series *s, size_t k, size_t n) {
    text_list kept = {0};
    for (size_t i = k - 1; i < s->requests.count; i += n)
        text_list_add(&kept, s->requests.items[i]);
    text_list_free(&s->requests);
    s->requests = kept;
}

// Spelled afresh, a request matches even if a later release has added a parameter. NULL if the
// row is not of this experiment as it is now.
static char *request_now(const experiment_info *e, const record *row) {
    record typed = {0}, given = {0};
    bool known = request_parse(record_get(row, "request"), &typed, NULL) &&
                 record_is(&typed, "experiment", e->name) && settings_read(e, &typed, &given, NULL);
    char *request = known ? request_format(e, &given) : NULL;
    record_free(&typed);
    record_free(&given);
    return request;
}

static bool from_device(const experiment_info *e, const record *row, const record *device) {
    bool estimated = row_emulated(row) && record_has(row, "estimated_for") &&
                     !experiment_takes_name(e, "estimated_for");
    return record_is(row, "device", record_get(device, "device")) &&
           (!estimated || record_is(row, "estimated_for", record_get(device, "card")));
}

size_t series_skip(series *s, const record_list *rows, const record *device, size_t *not_ok) {
    hash_index finished = {0};
    bool *ok = allocate(rows->count, sizeof *ok); // by place in the index
    for (const record *row = rows->items; row < rows->items + rows->count; row++) {
        char *request =
            from_device(s->experiment, row, device) ? request_now(s->experiment, row) : NULL;
        if (request)
            ok[index_add(&finished, text_hash_string(TEXT_HASH_START, request))] = row_ok(row);
        free(request);
    }
    text_list kept = {0};
    *not_ok = 0;
    for (size_t i = 0; i < s->requests.count; i++) {
        size_t at = index_find(&finished, text_hash_string(TEXT_HASH_START, s->requests.items[i]));
        if (at < finished.count)
            *not_ok += !ok[at];
        else
            text_list_add(&kept, s->requests.items[i]);
    }
    size_t skipped = s->requests.count - kept.count;
    text_list_free(&s->requests);
    s->requests = kept;
    index_free(&finished);
    free(ok);
    return skipped;
}

series *series_tune(const experiment_info *e, const record *given, const text_list *ranges,
                    const record *device, double budget_s, failure *why) {
    // Launch settings in `given` are only where the last run happened to be; `ranges` can fix one.
    record open = given ? record_copy(given) : (record){0};
    for (const common_parameter *c = FIRST_LAUNCH;
         c->role == PARAMETER_LAUNCH && !is_program_name(e->name); c++)
        record_remove(&open, c->parameter.name);
    sweep candidates;
    bool parsed = sweep_parse(&candidates, e, &open, ranges, device, why);
    record_free(&open);
    if (!parsed)
        sweep_free(&candidates);
    tuner *t =
        parsed ? tuner_new(&candidates, (int)record_number(device, "sms"), budget_s, why) : NULL;
    if (!t)
        return NULL;
    series *s = allocate(1, sizeof *s);
    *s = (series){e, t, budget_s, .start_us = wl_now_us()};
    return s;
}

const record *series_winner(const series *s) { return s->tuner ? tuner_winner(s->tuner) : NULL; }

static bool foresee(const void *context, text_list *requests) {
    const series *s = context;
    if (s->tuner)
        return tuner_foresee(s->tuner, MOST_FORESEEN, requests);
    for (size_t i = s->next; i < s->requests.count && i < s->next + MOST_FORESEEN; i++)
        text_list_add(requests, s->requests.items[i]);
    return true;
}

bool series_next(series *s, job *j) {
    if (s->tuner ? !tuner_next(s->tuner, j) : s->next == s->requests.count)
        return false;
    if (!s->tuner) {
        *j = (job){JOB_MEASURE, s->requests.items[s->next], .brief = s->next > 0};
        s->next++;
    }
    j->foresee = foresee;
    j->series = s;
    return true;
}

void series_tell(series *s, const record *row) {
    if (s->done++ == 0)
        s->first_done_us = wl_now_us();
    if (s->tuner)
        tuner_tell(s->tuner, row);
}

series_progress series_measure(const series *s) {
    series_progress p = {s->done, s->tuner ? tuner_most_runs(s->tuner) : s->requests.count, NAN};
    // The first run also pays for the inputs and the reference, so it says little about the rest.
    double now = wl_now_us();
    if (p.done > 1)
        p.seconds_left =
            (now - s->first_done_us) / 1e6 / (double)(p.done - 1) * (double)(p.total - p.done);
    if (s->tuner)
        p.seconds_left = fmax(0, fmin(p.seconds_left, s->budget_s - (now - s->start_us) / 1e6));
    return p;
}

void series_free(series *s) {
    if (!s)
        return;
    tuner_free(s->tuner);
    text_list_free(&s->requests);
    free(s);
}
