// The rows that a plot may show, with their parameters laid out for comparing.
#pragma once
#include "lab/base/index.h"
#include "views/plot/model.h"

enum { NO_PARAMETER = -1, MOST_PARAMETERS = 64 };

typedef struct {
    const char *used, *asked; // "" if the row has no value
} setting;

typedef struct {
    const record *row;
    size_t position; // among the rows
    row_facts facts;
    double value, spread;
    bool estimate;     // the value is one
    setting *settings; // by parameter
    uint64_t key;      // of all settings as asked, and the origin
} sample;

typedef struct {
    const record *rows;
    size_t from, to; // the positions of those that count
    const catalogue *catalogue;
    const plot_choice *choice;
    const char *column;

    const char *names[MOST_PARAMETERS];
    const char *neutral[MOST_PARAMETERS]; // a value that counts as none in a key, or ""
    bool varies[MOST_PARAMETERS], text[MOST_PARAMETERS];
    int parameter_count, variant; // `variant` is a parameter's position too
    sample *items;                // the `ok` rows of the focus's experiment that have a value
    size_t count;
    size_t failed;      // rows of it that are not `ok`
    size_t unestimated; // `ok` rows of it that have no value, being emulated with no estimate
    sample focus;       // perhaps not one of the items
} sample_set;

// Fills in all below `column`. False if there is no row to focus on.
bool samples_gather(sample_set *s);
bool samples_include(const sample_set *s, size_t row); // the choice does not leave it out
void samples_focus_on(sample_set *s, const sample *a);
// Forgets the parameters that a condition such as rows == cols ties to `x`, and notes them.
void samples_join_steps(sample_set *s, int x, plot *p);
void samples_free(sample_set *s);

plot_point *series_add_sample(plot_series *series, double x, const sample *a);

int samples_parameter(const sample_set *s, const char *name); // or NO_PARAMETER
// A sample's key as if it lacked two parameters, either of which may be NO_PARAMETER.
uint64_t sample_key_without(const sample_set *s, const sample *a, int first, int second);
// In how many settings, the origin among them, two samples differ, apart from two.
int sample_distance(const sample_set *s, const sample *a, const sample *b, int first, int second);
// The values that a parameter has in `chosen`, in the order of numbers or of its choices.
void samples_categories(const sample_set *s, const sample *const *chosen, size_t count,
                        int parameter, text_list *categories);
hash_index categories_index(const text_list *categories);
size_t sample_category(const hash_index *categories, const sample *a, int parameter);
bool sample_is_auto(const sample *a, int parameter);
// The latest sample nearest the focus that has both parameters, and had them given if any did.
const sample *samples_anchor(const sample_set *s, int x, int y);
// For each of `chosen`, the best value among those of its own problem; NaN if none of them is
// better than another.
void samples_find_best(const plot *p, const sample *const *chosen, size_t count, double *best);

// Sets the plot's title, settings and origin from what `chosen` share apart from its axes.
void samples_describe(const sample_set *s, const sample *const *chosen, size_t count, int first,
                      int second, const char *subject, plot *p);
// What sets `a` apart from the others of `chosen`, apart from one parameter. The caller frees it.
char *sample_name(const sample_set *s, const sample *a, const sample *const *chosen, size_t count,
                  int apart_from);
// The parameters in which `chosen` differ, apart from two; and a row's values of them.
text_list samples_differences(const sample_set *s, const sample *const *chosen, size_t count,
                              int first, int second);
figure settings_detail(const record *row, const text_list *names);
// The threads, blocks and tile of a row, apart from `first` and any that `second` mentions.
// Either may be NULL.
figure launch_detail(const record *row, const char *first, const char *second);

// Each of these fills the plot, or sets its problem.
void build_lines(plot *p, const sample_set *s, int x);
void build_heat(plot *p, const sample_set *s, int x, int y);
void build_ladder(plot *p, const sample_set *s, int x);
void build_roofline(plot *p, const sample_set *s);
void build_timeline(plot *p, const sample_set *s);
