#include "lab/series/tuner.h"

#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "lab/series/search.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 3 };

typedef enum { FIRST_RUN, SEARCHING, FINALS, WINNER, ENDED } stage;

struct tuner {
    sweep sweep;
    record given;
    int sms;
    double deadline_us;
    stage stage;
    size_t axes[SEARCH_AXES]; // the parameters, by their places in the experiment's list
    bool searched[SEARCH_AXES];
    search *search;
    size_t point[SEARCH_AXES];
    record_list rows; // those that have a time; from the finals on, fastest first
    size_t finalists, finals_run;
    double first_error; // of a program whose first answer differs from its own; or NaN
    record winner;
    char *request;
};

static text_list *axis_values(const tuner *t, int axis) { return &t->sweep.values[t->axes[axis]]; }

static const char *axis_name(const tuner *t, int axis) {
    return t->sweep.experiment->parameters[t->axes[axis]].name;
}

static void choose_launch_axes(tuner *t, failure *why) {
    const experiment_info *e = t->sweep.experiment;
    for (size_t i = 0, axis = 0; i < e->parameter_count; i++) {
        if (role_of(&e->parameters[i]) == PARAMETER_LAUNCH)
            t->axes[axis++] = i;
        else if (t->sweep.values[i].count > 1)
            failure_set(why, WL_BAD_INPUT,
                        "tune searches threads, blocks and tile, so give %s one value",
                        e->parameters[i].name);
    }
    const variant_info *v =
        catalogue_variant(e, settings_value(e, &t->given, &e->parameters[COMMON_VARIANT]), why);
    bool any = false;
    for (int axis = 0; v && axis < SEARCH_AXES; axis++) {
        const wl_parameter *p = &e->parameters[t->axes[axis]];
        t->searched[axis] = variant_obeys(v, p) && axis_values(t, axis)->count != 1;
        any |= t->searched[axis];
    }
    if (v && !any)
        failure_set(why, WL_BAD_INPUT,
                    "there is nothing to tune: %s leaves none of threads, blocks and tile open",
                    v->name);
}

// Nothing tells which of a program's constants only tune it, so they are those with candidates.
static void choose_program_axes(tuner *t, failure *why) {
    const experiment_info *e = t->sweep.experiment;
    size_t axis = 0;
    for (size_t i = 0; i < e->parameter_count; i++) {
        if (t->sweep.values[i].count <= 1)
            continue;
        if (e->parameters[i].kind > WL_REAL || axis == SEARCH_AXES) {
            failure_set(why, WL_BAD_INPUT, "tune searches up to %d constants, so give %s one value",
                        SEARCH_AXES, e->parameters[i].name);
            return;
        }
        t->axes[axis] = i;
        t->searched[axis++] = true;
    }
    if (axis == 0 && e->parameters[1].kind > WL_REAL)
        failure_set(why, WL_BAD_INPUT, "there is nothing to tune: %s has no constants", e->name);
    else if (axis == 0)
        failure_set(why, WL_BAD_INPUT, "tune needs candidates for a constant, such as %s=8,16,32",
                    e->parameters[1].name);
}

tuner *tuner_new(sweep *s, int sms, double budget_s, failure *why) {
    tuner *t = allocate(1, sizeof *t);
    *t = (tuner){*s, .sms = sms, .deadline_us = wl_now_us() + 1e6 * budget_s};
    const experiment_info *e = s->experiment;
    for (size_t i = 0; i < e->parameter_count; i++)
        if (s->values[i].count == 1)
            record_set(&t->given, e->parameters[i].name, s->values[i].items[0]);
    (is_program_name(e->name) ? choose_program_axes : choose_launch_axes)(t, why);
    double points = 1;
    for (int axis = 0; axis < SEARCH_AXES; axis++)
        points *= fmax(1, (double)axis_values(t, axis)->count);
    if (points > SWEEP_LIMIT)
        failure_set(why, WL_BAD_INPUT, "that search has %.15g points, and the limit is %d", points,
                    SWEEP_LIMIT);
    if (why->status == WL_OK)
        return t;
    tuner_free(t);
    return NULL;
}

void tuner_free(tuner *t) {
    if (!t)
        return;
    sweep_free(&t->sweep);
    search_free(t->search);
    record_free(&t->given);
    record_free(&t->winner);
    record_list_free(&t->rows);
    free(t->request);
    free(t);
}

static int compare_numbers(const void *a, const void *b) {
    double x = strtod(*(char *const *)a, NULL), y = strtod(*(char *const *)b, NULL);
    return (x > y) - (x < y);
}

static void add_number(text_list *values, double number) {
    char text[32];
    snprintf(text, sizeof text, "%.0f", number);
    if (number >= 1 && text_list_find(values, text) == values->count)
        text_list_add(values, text);
}

// Grids that fill the card evenly, and the automatic one with its halves and doubles.
static void add_candidates(const tuner *t, int axis, double automatic) {
    text_list *values = axis_values(t, axis);
    unsigned flag = common_find(axis_name(t, axis))->flag;
    if (flag != WL_BLOCKS)
        text_list_split(values, flag == WL_THREADS ? "32 64 128 256 512 768 1024" : "1 2 4 8 16",
                        " ");
    add_number(values, automatic);
    for (int power = -2; flag == WL_BLOCKS && power <= 3; power++) {
        add_number(values, floor(ldexp(t->sms, power)));
        if (abs(power) <= 2)
            add_number(values, floor(ldexp(automatic, power)));
    }
}

static void begin_search(tuner *t, const record *first) {
    size_t sizes[SEARCH_AXES], start[SEARCH_AXES];
    for (int axis = 0; axis < SEARCH_AXES; axis++) {
        text_list *values = axis_values(t, axis);
        double automatic = record_number(first, axis_name(t, axis));
        if (t->searched[axis] && values->count == 0)
            add_candidates(t, axis, automatic);
        sizes[axis] = t->searched[axis] ? values->count : 1;
        if (sizes[axis] > 1)
            qsort(values->items, values->count, sizeof(char *), compare_numbers);
        start[axis] = isnan(automatic) ? sizes[axis] / 2 : 0;
        while (start[axis] + 1 < sizes[axis] &&
               strtod(values->items[start[axis]], NULL) < automatic)
            start[axis]++;
    }
    t->search = search_new(sizes);
    search_start_at(t->search, start);
}

static int compare_times(const void *a, const void *b) {
    double x = fmin(row_time(a), INFINITY), y = fmin(row_time(b), INFINITY); // NaN comes last
    // Estimates tie. Digits sort before letters, so a launch in numbers then wins over `auto`.
    return x != y ? (x > y) - (x < y) : strcmp(record_get(a, "request"), record_get(b, "request"));
}

static void rank(tuner *t, size_t count) {
    if (count > 0)
        qsort(t->rows.items, count, sizeof(record), compare_times);
}

// The fastest of many noisy times is partly luck, so the best few are measured again. An estimate
// would only come out the same.
static void begin_finals(tuner *t) {
    rank(t, t->rows.count);
    t->finalists = t->rows.count < FINALISTS ? t->rows.count : FINALISTS;
    if (t->finalists == 0)
        t->stage = ENDED;
    else
        t->stage = row_estimated(t->rows.items) || wl_now_us() > t->deadline_us ? WINNER : FINALS;
}

bool tuner_next(tuner *t, job *j) {
    if (t->stage == SEARCHING &&
        (wl_now_us() > t->deadline_us || !search_next(t->search, t->point)))
        begin_finals(t);
    if (t->stage == ENDED)
        return false;
    free(t->request);
    if (t->stage == FINALS || t->stage == WINNER) {
        t->request = text_copy(
            record_get(&t->rows.items[t->stage == FINALS ? t->finals_run : 0], "request"));
    } else {
        for (int axis = 0; t->stage == SEARCHING && axis < SEARCH_AXES; axis++)
            if (t->searched[axis])
                record_set(&t->given, axis_name(t, axis),
                           axis_values(t, axis)->items[t->point[axis]]);
        t->request = request_format(t->sweep.experiment, &t->given);
    }
    *j = (job){.kind = t->stage == WINNER ? JOB_MEASURE : JOB_TIME, .request = t->request};
    return true;
}

// The automatic launch competes only if it is among the candidates that the user gave.
static bool is_candidate(const tuner *t, const record *row) {
    for (int axis = 0; axis < SEARCH_AXES; axis++) {
        const text_list *values = axis_values(t, axis);
        if (t->searched[axis] && values->count > 0 &&
            text_list_find(values, record_get(row, axis_name(t, axis))) == values->count)
            return false;
    }
    return true;
}

// A constant that is not searched may change a program's answer, and then does so in every row.
static bool is_passed_over(tuner *t, const record *row) {
    double error = record_number(row, "error");
    if (t->stage == FIRST_RUN)
        t->first_error = row_answer_differs(row) ? error : NAN;
    if (isnan(t->first_error))
        return row_answer_differs(row);
    return fabs(error - t->first_error) > record_number(row, "tolerance");
}

void tuner_tell(tuner *t, const record *row) {
    double time = is_passed_over(t, row) ? NAN : row_time(row);
    bool ok = !isnan(time);
    if (ok && t->stage <= SEARCHING && is_candidate(t, row)) {
        record copy = record_copy(row);
        record_list_take(&t->rows, &copy);
    }
    if (t->stage == FIRST_RUN) {
        begin_search(t, row);
        // What has no estimate, such as managed memory, has none for any launch.
        t->stage = row_ok(row) && row_time_origin(row) == TIME_EMULATED ? ENDED : SEARCHING;
    } else if (t->stage == SEARCHING) {
        search_tell(t->search, t->point, time);
    } else if (t->stage == FINALS) {
        record *finalist = &t->rows.items[t->finals_run++];
        record_setf(finalist, "time_us", "%g",
                    ok ? (time + record_number(finalist, "time_us")) / 2 : INFINITY);
        if (t->finals_run == t->finalists) {
            rank(t, t->finalists);
            t->stage = WINNER;
        }
    } else if (t->stage == WINNER) {
        if (ok)
            t->winner = record_copy(row);
        t->stage = ENDED;
    }
}

const record *tuner_winner(const tuner *t) { return t->winner.size ? &t->winner : NULL; }

size_t tuner_most_runs(const tuner *t) {
    return (t->search ? search_most_points(t->search) : 40) + FINALISTS + 2;
}
