#include "cli/cases.h"

#include "lab/model/fork.h"
#include "lab/model/settings.h"

#include <stdlib.h>
#include <string.h>

// What the variant would choose; one warp; a warp and a lane; three warps; a single thread; more
// blocks than there is work for; and the largest block. Each further tile costs a compilation.
static const char *const usual_shapes[][3] = {
    {"auto", "auto", "auto"}, {"32", "1", "1"},      {"33", "5", "3"},   {"96", "3", "2"},
    {"1", "2", "1"},          {"256", "67", "auto"}, {"1024", "2", "8"},
};

static void add_once(record_list *list, record *r) {
    for (size_t i = 0; i < list->count; i++) {
        const record *other = &list->items[i];
        if (other->size == r->size && (r->size == 0 || !memcmp(other->bytes, r->bytes, r->size))) {
            record_free(r);
            return;
        }
    }
    record_list_take(list, r);
}

// Replaces each shape by one for every value in `typed`.
static bool vary_shapes(record_list *shapes, const wl_parameter *p, const char *typed,
                        failure *why) {
    text_list values = {0};
    record_list varied = {0};
    bool good = values_parse(p, typed, &values, why);
    for (size_t k = 0; good && k < values.count; k++) {
        for (size_t i = 0; i < shapes->count; i++) {
            record shape = record_copy(&shapes->items[i]);
            if (record_has(&shape, p->name))
                record_set(&shape, p->name, values.items[k]);
            add_once(&varied, &shape);
        }
        if (varied.count > SHAPE_LIMIT)
            good =
                failure_set(why, WL_BAD_INPUT, "check takes at most %d launch shapes", SHAPE_LIMIT);
    }
    text_list_free(&values);
    record_list_free(shapes);
    *shapes = varied;
    return good;
}

static bool build_shapes(record_list *shapes, const experiment_info *e, const variant_info *v,
                         const record *words, failure *why) {
    const wl_parameter *launch = &e->parameters[COMMON_THREADS]; // then blocks and tile
    for (size_t i = 0; i < COUNT_OF(usual_shapes); i++) {
        record shape = {0};
        for (size_t k = 0; k < COUNT_OF(usual_shapes[i]); k++)
            if (variant_obeys(v, &launch[k]))
                record_set(&shape, launch[k].name, usual_shapes[i][k]);
        add_once(shapes, &shape);
    }
    for (size_t k = 0; k < COUNT_OF(usual_shapes[0]); k++)
        if (record_has(words, launch[k].name) &&
            !vary_shapes(shapes, &launch[k], record_get(words, launch[k].name), why))
            return false;
    return true;
}

static bool add_problem(record_list *problems, const experiment_info *e, const char *check,
                        const record *words, failure *why) {
    record typed = {0}, problem = {0};
    bool good = request_parse(check, &typed, why);
    for (field f = {0}; record_next(words, &f);)
        if (role_by_name(e, f.name) != PARAMETER_VARIANT && !is_launch_parameter(f.name))
            record_set(&typed, f.name, f.value);
    good = good && settings_read(e, &typed, &problem, why);
    add_once(problems, &problem);
    record_free(&typed);
    return good;
}

bool cases_build(case_grid *grid, const experiment_info *e, const variant_info *v,
                 const record *words, failure *why) {
    *grid = (case_grid){0};
    bool good = build_shapes(&grid->shapes, e, v, words, why);
    for (size_t i = 0; good && i < e->check_count; i++)
        good = add_problem(&grid->problems, e, e->checks[i], words, why);
    if (good && e->check_count == 0) // then the default problem must do
        good = add_problem(&grid->problems, e, "", words, why);
    if (!good)
        cases_free(grid);
    return good;
}

void cases_free(case_grid *grid) {
    record_list_free(&grid->problems);
    record_list_free(&grid->shapes);
}

char *case_request(const experiment_info *e, const char *variant, const record *problem,
                   const record *shape) {
    record given = record_copy(shape);
    for (field f = {0}; record_next(problem, &f);)
        record_set(&given, f.name, f.value);
    record_set(&given, "variant", variant);
    char *request = request_format(e, &given);
    record_free(&given);
    return request;
}

char *case_words(const record *settings) {
    char *words = text_copy("");
    for (field f = {0}; record_next(settings, &f);) {
        if (text_equal(f.value, "auto"))
            continue;
        char *value = text_shell_word(f.value);
        char *longer = text_format("%s %s=%s", words, f.name, value);
        free(value);
        free(words);
        words = longer;
    }
    return words;
}

char *case_command(const char *verb, const experiment_info *e, const variant_info *v,
                   const record *problem, const record *shape) {
    bool own = v->origin == ORIGIN_FORK;
    char *start = fork_arguments(e, own ? v->source : NULL);
    char *sizes = case_words(problem), *launch = case_words(shape);
    char *line = text_format("warplab %s %s%s%s%s%s", verb, start,
                             own ? "" : " variant=", own ? "" : v->name, sizes, launch);
    free(start);
    free(sizes);
    free(launch);
    return line;
}
