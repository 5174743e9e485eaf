#include "lab/series/sweep.h"

#include "lab/model/settings.h"
#include "lab/series/condition.h"
#include "lab/series/series.h"
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

// `all` means those that the device can run.
static void drop_unavailable(const sweep *s, const wl_parameter *p, text_list *values,
                             const record *device) {
    text_list kept = {0};
    for (size_t i = 0; i < values->count; i++) {
        const char *value = values->items[i];
        bool runs = true;
        if (text_equal(p->name, "variant"))
            runs = !(catalogue_variant(s->experiment, value, NULL)->flags & WL_CUBLAS) ||
                   !record_is(device, "cublas", "no");
        else if (text_equal(p->name, "memory"))
            runs = text_position("managed,prefetched", value) < 0 ||
                   !record_is(device, "managed", "no");
        if (runs)
            text_list_add(&kept, value);
    }
    text_list_free(values);
    *values = kept;
}

static bool parse_range(sweep *s, const char *range, const record *device, failure *why) {
    if (text_starts(range, WHERE_PREFIX)) {
        text_list_add(&s->conditions, range + strlen(WHERE_PREFIX));
        return true;
    }
    const char *equals = strchr(range, '=');
    if (!equals)
        return failure_set(why, WL_BAD_INPUT, "'%.60s' is not of the form name=value", range);
    char *name = text_format("%.*s", (int)(equals - range), range);
    const wl_parameter *p = catalogue_parameter(s->experiment, name, why);
    free(name);
    if (!p)
        return false;
    // Text is never split, so naming it again is the way to sweep it.
    text_list *values = &s->values[p - s->experiment->parameters];
    if (values->count > 0 && p->kind != WL_TEXT && p->kind != WL_PATH)
        return failure_set(why, WL_BAD_INPUT, "%s is given twice; for a sweep, write %s=A,B",
                           p->name, p->name);
    if (!values_parse(p, equals + 1, values, why))
        return false;
    if (strcasecmp(equals + 1, "all") == 0 && device)
        drop_unavailable(s, p, values, device);
    return true;
}

bool sweep_parse(sweep *s, const experiment_info *e, const record *given, const text_list *ranges,
                 const record *device, failure *why) {
    *s = (sweep){e, allocate(e->parameter_count, sizeof(text_list))};
    for (size_t i = 0; ranges && i < ranges->count; i++)
        if (!parse_range(s, ranges->items[i], device, why))
            return false;
    for (size_t i = 0; given && i < e->parameter_count; i++)
        if (s->values[i].count == 0 && record_has(given, e->parameters[i].name))
            text_list_add(&s->values[i], record_get(given, e->parameters[i].name));
    return true;
}

void sweep_free(sweep *s) {
    for (size_t i = 0; s->values && i < s->experiment->parameter_count; i++)
        text_list_free(&s->values[i]);
    free(s->values);
    s->values = NULL;
    text_list_free(&s->conditions);
}

bool sweep_allows(const sweep *s, const record *settings, failure *why) {
    for (size_t i = 0; i < s->conditions.count; i++)
        if (!condition_holds(s->conditions.items[i], s->experiment, settings, why))
            return false;
    return true;
}

// What a change costs: a new reference, new buffers, another kernel, or only launches.
enum { COSTS = 5 };
static int cost_of_change(const wl_parameter *p) {
    return role_of(p) == PARAMETER_PROBLEM ? COSTS - 1
                                           : text_position("tile,variant,memory", p->name) + 1;
}

// Reads `number` as an odometer whose quickest wheels are the cheapest parameters. NULL if the
// conditions rule that run out.
static char *request_at(const sweep *s, const size_t *wheels, size_t wheel_count, size_t number,
                        failure *why) {
    record given = {0};
    for (size_t w = 0; w < wheel_count; w++) {
        const text_list *values = &s->values[wheels[w]];
        record_append(&given, s->experiment->parameters[wheels[w]].name,
                      values->items[number % values->count]);
        number /= values->count;
    }
    char *request = sweep_allows(s, &given, why) ? request_format(s->experiment, &given) : NULL;
    record_free(&given);
    return request;
}

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

static void keep_text(void *text) { (void)text; }

static void drop_repeats(text_list *requests) {
    void *seen = NULL;
    text_list kept = {0};
    for (size_t i = 0; i < requests->count; i++) {
        if (!tfind(requests->items[i], &seen, compare_texts)) {
            tsearch(requests->items[i], &seen, compare_texts);
            text_list_add(&kept, requests->items[i]);
        }
    }
    tdestroy(seen, keep_text);
    text_list_free(requests);
    *requests = kept;
}

bool sweep_requests(const sweep *s, text_list *requests, failure *why) {
    const experiment_info *e = s->experiment;
    size_t *wheels = allocate(e->parameter_count, sizeof *wheels), wheel_count = 0;
    double total = 1;
    for (int cost = 0; cost < COSTS; cost++) {
        for (size_t i = e->parameter_count; i-- > 0;) {
            if (s->values[i].count > 0 && cost_of_change(&e->parameters[i]) == cost) {
                wheels[wheel_count++] = i;
                total *= (double)s->values[i].count;
            }
        }
    }
    failure unreadable = {0};
    for (size_t number = 0; total <= SWEEP_LIMIT && number < (size_t)total && !unreadable.status;
         number++) {
        char *request = request_at(s, wheels, wheel_count, number, &unreadable);
        if (request)
            text_list_add(requests, request);
        free(request);
    }
    free(wheels);
    if (unreadable.status) {
        text_list_free(requests);
        return failure_set(why, unreadable.status, "%s", unreadable.text);
    }
    if (total <= SWEEP_LIMIT && requests->count == 0)
        return failure_set(why, WL_BAD_INPUT, "no combination meets the condition");
    drop_repeats(requests);
    return total <= SWEEP_LIMIT ||
           failure_set(why, WL_BAD_INPUT, "that sweep has %.15g runs, and the limit is %d", total,
                       SWEEP_LIMIT);
}
