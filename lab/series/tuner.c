#include "lab/series/tuner.h"

#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "lab/series/condition.h"
#include "lab/series/search.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FINALISTS = 3, USUAL_CANDIDATES = 8 };

typedef enum { FIRST_RUN, SEARCHING, FINALS, WINNER, ENDED } stage;

struct tuner {
    sweep sweep;
    record given;
    int sms;
    double deadline_us;
    stage stage;
    size_t axes[SEARCH_AXES]; // the parameters, by their places in the experiment's list
    int axis_count;
    bool only_launch; // no other parameter is searched
    search *search;
    size_t point[SEARCH_AXES];
    record_list rows; // those that have a time; from the finals on, fastest first
    size_t finalists, finals_run;
    double first_error; // of a program whose first answer differs from its own; or NaN
    double first_bytes; // that a program's first run copied to the device
    record winner;
    char *request;
};

static text_list *axis_values(const tuner *t, int axis) { return &t->sweep.values[t->axes[axis]]; }

static const wl_parameter *axis_parameter(const tuner *t, int axis) {
    return &t->sweep.experiment->parameters[t->axes[axis]];
}

static const char *axis_name(const tuner *t, int axis) { return axis_parameter(t, axis)->name; }

static bool any_variant_obeys(const tuner *t, const wl_parameter *p) {
    const experiment_info *e = t->sweep.experiment;
    const text_list *named = &t->sweep.values[COMMON_VARIANT];
    for (size_t i = 0; i == 0 || i < named->count; i++) {
        const char *name = named->count ? named->items[i] : e->parameters[COMMON_VARIANT].initial;
        const variant_info *v = catalogue_variant(e, name, NULL);
        if (v && variant_obeys(v, p))
            return true;
    }
    return false;
}

static void choose_axes(tuner *t, failure *why) {
    const experiment_info *e = t->sweep.experiment;
    bool program = is_program_name(e->name);
    t->only_launch = true;
    for (size_t i = 0; i < e->parameter_count; i++) {
        const wl_parameter *p = &e->parameters[i];
        bool launch = !program && role_of(p) == PARAMETER_LAUNCH;
        size_t given = t->sweep.values[i].count;
        if ((launch ? given == 1 : given <= 1) || !any_variant_obeys(t, p))
            continue;
        if (t->axis_count == SEARCH_AXES) {
            failure_set(why, WL_BAD_INPUT,
                        "tune searches up to %d parameters, so give %s one value", SEARCH_AXES,
                        p->name);
            return;
        }
        t->axes[t->axis_count++] = i;
        t->only_launch &= launch;
    }
    if (t->axis_count > 0)
        return;
    if (!program)
        failure_set(why, WL_BAD_INPUT,
                    "there is nothing to tune: %s leaves none of threads, blocks and tile open, "
                    "and no other parameter has candidates",
                    settings_value(e, &t->given, &e->parameters[COMMON_VARIANT]));
    else if (e->parameters[1].kind > WL_REAL)
        failure_set(why, WL_BAD_INPUT, "there is nothing to tune: %s has no constants", e->name);
    else
        failure_set(why, WL_BAD_INPUT, "tune needs candidates for a constant, such as %s=8,16,32",
                    e->parameters[1].name);
}

// Finds a fault in the conditions before anything runs.
static void try_conditions(const tuner *t, failure *why) {
    record sample = record_copy(&t->given);
    for (int axis = 0; axis < t->axis_count; axis++)
        record_set(&sample, axis_name(t, axis),
                   axis_values(t, axis)->count ? axis_values(t, axis)->items[0] : "32");
    for (size_t i = 0; i < t->sweep.conditions.count && why->status == WL_OK; i++)
        condition_holds(t->sweep.conditions.items[i], t->sweep.experiment, &sample, why);
    record_free(&sample);
}

tuner *tuner_new(sweep *s, int sms, double budget_s, failure *why) {
    tuner *t = allocate(1, sizeof *t);
    *t = (tuner){*s, .sms = sms, .deadline_us = wl_now_us() + 1e6 * budget_s};
    const experiment_info *e = s->experiment;
    for (size_t i = 0; i < e->parameter_count; i++)
        if (s->values[i].count == 1)
            record_set(&t->given, e->parameters[i].name, s->values[i].items[0]);
    choose_axes(t, why);
    try_conditions(t, why);
    double points = 1;
    for (int axis = 0; axis < t->axis_count; axis++)
        points *= axis_values(t, axis)->count ? (double)axis_values(t, axis)->count
                  : t->only_launch            ? 1
                                              : USUAL_CANDIDATES;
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

static void move_to(tuner *t, const size_t *point) {
    for (int axis = 0; axis < t->axis_count; axis++)
        record_set(&t->given, axis_name(t, axis), axis_values(t, axis)->items[point[axis]]);
}

static bool is_allowed(void *context, const size_t *point) {
    tuner *t = context;
    move_to(t, point);
    return sweep_allows(&t->sweep, &t->given, &(failure){0});
}

// Orders an axis's candidates, and gives the place of the one that is like the first run's.
static size_t arrange_axis(const tuner *t, int axis, const record *first) {
    text_list *values = axis_values(t, axis);
    if (axis_parameter(t, axis)->kind > WL_REAL)
        return text_list_find(values, record_get(first, axis_name(t, axis))) % values->count;
    double automatic = record_number(first, axis_name(t, axis));
    if (values->count == 0)
        add_candidates(t, axis, automatic);
    if (values->count == 0)
        text_list_add(values, "auto");
    qsort(values->items, values->count, sizeof(char *), compare_numbers);
    size_t start = isnan(automatic) ? values->count / 2 : 0;
    while (start + 1 < values->count && strtod(values->items[start], NULL) < automatic)
        start++;
    return start;
}

static void begin_search(tuner *t, const record *first) {
    size_t sizes[SEARCH_AXES], start[SEARCH_AXES];
    for (int axis = 0; axis < SEARCH_AXES; axis++) {
        start[axis] = axis < t->axis_count ? arrange_axis(t, axis, first) : 0;
        sizes[axis] = axis < t->axis_count ? axis_values(t, axis)->count : 1;
    }
    t->search = search_new(sizes, is_allowed, t);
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
        if (t->stage == SEARCHING)
            move_to(t, t->point);
        t->request = request_format(t->sweep.experiment, &t->given);
    }
    *j = (job){.kind = t->stage == WINNER ? JOB_MEASURE : JOB_TIME,
               .request = t->request,
               .brief = t->stage == SEARCHING};
    return true;
}

bool tuner_foresee(tuner *t, size_t most, text_list *requests) {
    if (t->stage != SEARCHING)
        return true;
    search_point *points = allocate(most, sizeof *points);
    size_t count = search_foresee(t->search, t->point, points, most);
    for (size_t i = 0; i < count; i++) {
        move_to(t, points[i]);
        char *request = request_format(t->sweep.experiment, &t->given);
        text_list_add(requests, request);
        free(request);
    }
    free(points);
    return search_is_exhaustive(t->search);
}

// The first run competes only if it is among the candidates that the user gave.
static bool is_candidate(const tuner *t, const record *row) {
    if (t->stage != FIRST_RUN)
        return true;
    for (int axis = 0; axis < t->axis_count; axis++) {
        const text_list *values = axis_values(t, axis);
        const char *used = record_get(row, axis_name(t, axis));
        if (*used && values->count > 0 && text_list_find(values, used) == values->count)
            return false;
    }
    return sweep_allows(&t->sweep, row, &(failure){0});
}

// A constant that is not searched may change a program's answer, and then does so in every row.
static bool is_passed_over(tuner *t, const record *row) {
    double error = record_number(row, "error");
    if (t->stage == FIRST_RUN)
        t->first_error = row_answer_differs(row) ? error : NAN;
    if (t->stage == FIRST_RUN)
        t->first_bytes = record_number(row, "bytes_in");
    // Another size has no answer to compare, and would win by being smaller.
    if (row_of_program(row) && isnan(error) &&
        fabs(record_number(row, "bytes_in") - t->first_bytes) > 0)
        return true;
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
        t->stage = t->only_launch && row_ok(row) && row_time_origin(row) == TIME_EMULATED
                       ? ENDED
                       : SEARCHING;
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
