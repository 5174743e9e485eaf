// Looks for the fastest point of a small grid while measuring few of its points.
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { SEARCH_AXES = 12 };

typedef struct search search;
typedef size_t search_point[SEARCH_AXES];

// `sizes` are the axes' lengths, each at least 1. Neighbouring positions should behave alike.
// `allowed` is asked once for each point, and the search keeps to those for which it is true.
search *search_new(const size_t sizes[SEARCH_AXES],
                   bool (*allowed)(void *context, const size_t *point), void *context);
void search_free(search *s);
// Where to start looking, such as at the automatic choice.
void search_start_at(search *s, const size_t point[SEARCH_AXES]);

// False when the search has ended. Each point that it gives must be told its time, or NaN.
bool search_next(search *s, size_t point[SEARCH_AXES]);
void search_tell(search *s, const size_t point[SEARCH_AXES], double time);
size_t search_most_points(const search *s);
bool search_is_exhaustive(const search *s); // it will give every allowed point
// The points that may come after `current`, which is not told yet; the likeliest first. Returns how
// many.
size_t search_foresee(const search *s, const size_t *current, search_point *points, size_t most);
