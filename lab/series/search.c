// Best-first search: it measures the neighbour that promises most, judged by the measured points
// around it. Neighbours include diagonals, because good launches lie along valleys, such as fewer
// blocks of more threads. A few far points keep it from settling in the first valley.
#include "lab/series/search.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

enum { WHOLE_GRID = 16, MOST_POINTS = 400, FAR_EVERY = 6 };

typedef struct {
    size_t point[SEARCH_AXES];
    double log_time; // NaN for a point that failed
} visit;

struct search {
    size_t sizes[SEARCH_AXES], start[SEARCH_AXES];
    int axes;     // those after these have one position
    size_t *open; // the allowed points, by number
    size_t total, most;
    visit visits[MOST_POINTS];
    size_t count;
};

static void point_at(const search *s, size_t number, size_t *point) {
    for (int axis = 0; axis < SEARCH_AXES; number /= s->sizes[axis++])
        point[axis] = number % s->sizes[axis];
}

search *search_new(const size_t sizes[SEARCH_AXES],
                   bool (*allowed)(void *context, const size_t *point), void *context) {
    search *s = allocate(1, sizeof *s);
    size_t points = 1, point[SEARCH_AXES];
    for (int axis = 0; axis < SEARCH_AXES; axis++) {
        s->sizes[axis] = sizes[axis];
        s->start[axis] = sizes[axis] / 2;
        s->axes = sizes[axis] > 1 ? axis + 1 : s->axes;
        points *= sizes[axis];
    }
    s->open = allocate(points, sizeof *s->open);
    for (size_t number = 0; number < points; number++) {
        point_at(s, number, point);
        if (allowed(context, point))
            s->open[s->total++] = number;
    }
    // The caller adds a first run and a few last ones, and all stay within a quarter of the grid.
    s->most = s->total <= WHOLE_GRID
                  ? s->total
                  : (size_t)fmin(MOST_POINTS, fmax(12, (double)s->total / 4 - 5));
    return s;
}

void search_free(search *s) {
    if (s)
        free(s->open);
    free(s);
}

void search_start_at(search *s, const size_t point[SEARCH_AXES]) {
    for (int axis = 0; axis < SEARCH_AXES; axis++)
        s->start[axis] = point[axis];
}

size_t search_most_points(const search *s) { return s->most; }

static double distance_squared(const search *s, const size_t *a, const size_t *b) {
    double sum = 0;
    for (int axis = 0; axis < s->axes; axis++)
        sum += pow((double)a[axis] - (double)b[axis], 2);
    return sum;
}

// Lower is better; infinite for a point that is measured already.
static double promise(const search *s, const size_t *point, double best, bool far) {
    double weighted = 0, weights = 0, nearest = INFINITY, lowest = INFINITY;
    for (const visit *v = s->visits; v < s->visits + s->count; v++) {
        double squared = distance_squared(s, point, v->point);
        if (squared == 0)
            return INFINITY;
        // Very slow and failed points count alike, so that one of them does not hide a neighbour.
        double excess = isnan(v->log_time) ? 0.7 : fmin(v->log_time - best, 0.7);
        double weight = 1 / (squared * squared * squared);
        weighted += weight * excess;
        weights += weight;
        nearest = fmin(nearest, squared);
        lowest = fmin(lowest, excess + 0.04 * squared);
    }
    double expected = weighted / weights;
    return far ? expected - 0.25 * sqrt(nearest) : lowest + 0.3 * expected;
}

static double best_so_far(const search *s) {
    double best = NAN;
    for (size_t i = 0; i < s->count; i++)
        best = fmin(best, s->visits[i].log_time);
    return best;
}

bool search_next(search *s, size_t point[SEARCH_AXES]) {
    if (s->count == s->most)
        return false;
    double best = best_so_far(s), lowest = INFINITY;
    bool far = isnan(best) || s->count % FAR_EVERY == FAR_EVERY - 1;
    for (size_t number = 0; number < s->total; number++) {
        size_t candidate[SEARCH_AXES];
        point_at(s, s->open[number], candidate);
        double score = s->count == 0 ? distance_squared(s, candidate, s->start)
                                     : promise(s, candidate, best, far);
        for (int axis = 0; score < lowest && axis < SEARCH_AXES; axis++)
            point[axis] = candidate[axis];
        lowest = fmin(lowest, score);
    }
    return true;
}

void search_tell(search *s, const size_t point[SEARCH_AXES], double time) {
    visit *v = &s->visits[s->count++];
    for (int axis = 0; axis < SEARCH_AXES; axis++)
        v->point[axis] = point[axis];
    v->log_time = log(time);
}

bool search_is_exhaustive(const search *s) { return s->most == s->total; }

typedef struct {
    size_t number;
    double score;
} guess;

static int by_score(const void *left, const void *right) {
    const guess *a = left, *b = right;
    return (a->score > b->score) - (a->score < b->score);
}

// The current point may turn out to be the best, and then its neighbours are next.
size_t search_foresee(const search *s, const size_t *current, search_point *points, size_t most) {
    guess *guesses = allocate(s->total, sizeof *guesses);
    size_t count = 0;
    double best = best_so_far(s);
    for (size_t i = 0; i < s->total && s->count + 1 < s->most; i++) {
        search_point point;
        point_at(s, s->open[i], point);
        double squared = distance_squared(s, point, current);
        double score = s->count > 0 ? promise(s, point, best, false) : NAN;
        if (squared > 0 && score != INFINITY)
            guesses[count++] = (guess){s->open[i], fmin(score, 0.1 + 0.04 * squared)};
    }
    qsort(guesses, count, sizeof *guesses, by_score);
    count = count < most ? count : most;
    for (size_t i = 0; i < count; i++)
        point_at(s, guesses[i].number, points[i]);
    free(guesses);
    return count;
}
