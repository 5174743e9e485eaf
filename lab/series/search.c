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
    size_t total, most;
    visit visits[MOST_POINTS];
    size_t count;
};

search *search_new(const size_t sizes[SEARCH_AXES]) {
    search *s = allocate(1, sizeof *s);
    s->total = 1;
    for (int axis = 0; axis < SEARCH_AXES; axis++) {
        s->sizes[axis] = sizes[axis];
        s->start[axis] = sizes[axis] / 2;
        s->total *= sizes[axis];
    }
    // The caller adds a first run and a few last ones, and all stay within a quarter of the grid.
    s->most = s->total <= WHOLE_GRID
                  ? s->total
                  : (size_t)fmin(MOST_POINTS, fmax(12, (double)s->total / 4 - 5));
    return s;
}

void search_free(search *s) { free(s); }

void search_start_at(search *s, const size_t point[SEARCH_AXES]) {
    for (int axis = 0; axis < SEARCH_AXES; axis++)
        s->start[axis] = point[axis];
}

size_t search_most_points(const search *s) { return s->most; }

static double distance_squared(const size_t *a, const size_t *b) {
    double sum = 0;
    for (int axis = 0; axis < SEARCH_AXES; axis++)
        sum += pow((double)a[axis] - (double)b[axis], 2);
    return sum;
}

// Lower is better; infinite for a point that is measured already.
static double promise(const search *s, const size_t *point, double best, bool far) {
    double weighted = 0, weights = 0, nearest = INFINITY, lowest = INFINITY;
    for (const visit *v = s->visits; v < s->visits + s->count; v++) {
        double squared = distance_squared(point, v->point);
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

bool search_next(search *s, size_t point[SEARCH_AXES]) {
    if (s->count == s->most)
        return false;
    double best = NAN, lowest = INFINITY;
    for (size_t i = 0; i < s->count; i++)
        best = fmin(best, s->visits[i].log_time);
    bool far = isnan(best) || s->count % FAR_EVERY == FAR_EVERY - 1;
    for (size_t number = 0; number < s->total; number++) {
        size_t candidate[SEARCH_AXES];
        for (size_t axis = 0, rest = number; axis < SEARCH_AXES; rest /= s->sizes[axis++])
            candidate[axis] = rest % s->sizes[axis];
        double score = s->count == 0 ? distance_squared(candidate, s->start)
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
