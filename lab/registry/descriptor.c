#include "lab/registry/descriptor.h"

#include "lab/model/columns.h"
#include "lab/model/settings.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define LETTERS LOWER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define UNENDED " (or does its list not end with {0}?)"
#define refuse(why, ...) failure_set(why, WL_BAD_INPUT, __VA_ARGS__)

static bool spelled_with(const char *name, const char *first, const char *rest) {
    return *name && strchr(first, *name) && !name[strspn(name, rest)] && strlen(name) <= NAME_LIMIT;
}

bool descriptor_title_name(const char *name) {
    return spelled_with(name, LETTERS, LETTERS DIGITS "-_");
}

static bool listed(const text_list *list, const char *word) {
    return text_list_find(list, word) < list->count;
}

static bool empty(const char *text) { return !text || !*text; }

// A list without its empty entry runs on into other data, which seldom points at a constant.
static bool check_entry(const char *text, const char *list, failure *why) {
    Dl_info place;
    return dladdr(text, &place) || refuse(why, "the list `%s` must end with {0}", list);
}

// Parameters and columns share the header of a CSV, whose reader ignores letter case.
static bool check_heading(const char *kind, const char *name, text_list *taken, failure *why) {
    if (!spelled_with(name, LOWER, LOWER DIGITS "_"))
        return refuse(why,
                      "the %s name '%.40s' must be up to %d small letters, digits and _, the first "
                      "a letter" UNENDED,
                      kind, name, NAME_LIMIT);
    if (common_find(name))
        return refuse(why, "the %s '%s' needs another name: every experiment has that parameter",
                      kind, name);
    if (column_is_reserved(name) || text_equal(name, "experiment"))
        return refuse(why, "the %s '%s' needs another name: every result has that column", kind,
                      name);
    if (listed(taken, name))
        return refuse(why, "two parameters or columns are named '%s'", name);
    text_list_add(taken, name);
    return true;
}

// An entry with just a common parameter's name and .initial changes that one's default.
static bool only_sets_default(const wl_parameter *p) {
    return common_find(p->name) && role_of(p) != PARAMETER_VARIANT && !p->help &&
           !empty(p->initial);
}

static const wl_parameter *parameter_named(const wl_experiment *e, const char *name) {
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (text_equal(p->name, name) && !only_sets_default(p))
            return p;
    return NULL;
}

// Whether a user could type `value`, and it would be within the limits.
static bool check_value(const wl_parameter *p, const char *value, const char *role, failure *why) {
    wl_parameter filled = *p;
    filled.initial = p->initial ? p->initial : "";
    filled.choices = p->choices ? p->choices : "";
    filled.set_by = p->set_by ? p->set_by : "";
    filled.help = filled.only = "";
    failure reason = {0};
    char *parsed = value_parse(&filled, value, &reason);
    if (!parsed)
        return refuse(why, "%s cannot be read: %s", role, reason.text);
    bool limited = (p->kind == WL_INTEGER || p->kind == WL_REAL) && (p->min != 0 || p->max != 0) &&
                   !text_equal(parsed, "auto");
    double number = strtod(parsed, NULL);
    free(parsed);
    if (limited && (number < p->min || number > p->max))
        return refuse(why, "%s has %s=%s, outside its .min and .max (%.17g to %.17g)", role,
                      p->name, value, p->min, p->max);
    return true;
}

static bool check_parameter(const wl_experiment *e, const wl_parameter *p,
                            const text_list *variants, failure *why) {
    if ((unsigned)p->kind > WL_PATH)
        return refuse(why, "the parameter '%s' has no .kind that warplab.h knows", p->name);
    if (p->kind == WL_CHOICE && empty(p->choices))
        return refuse(why, "the parameter '%s' needs .choices, such as \"off,on\"", p->name);
    if (p->min > p->max)
        return refuse(why, "the parameter '%s' needs a .max of at least its .min", p->name);
    const wl_parameter *setter = empty(p->set_by) ? NULL : parameter_named(e, p->set_by);
    if (!empty(p->set_by) && (!setter || setter->kind != WL_PATH))
        return refuse(why, "the .set_by of '%s' must name a WL_PATH parameter", p->name);

    text_list only = {0};
    text_list_split(&only, p->only ? p->only : "", ",");
    for (size_t i = 0; i < only.count; i++)
        if (!listed(variants, only.items[i]))
            refuse(why, "the .only of '%s' names '%s', which is no variant", p->name,
                   only.items[i]);
    text_list_free(&only);

    bool optional = p->kind == WL_REAL && p->initial && p->min > 0; // unset, it reads as 0
    if (!empty(p->initial))
        check_value(p, p->initial, "a default", why);
    else if (p->kind != WL_TEXT && p->kind != WL_PATH && !optional)
        refuse(why, "the parameter '%s' needs a default in .initial", p->name);
    return why->status == WL_OK;
}

static bool check_variant(const wl_variant *v, const text_list *files, text_list *taken,
                          failure *why) {
    if (!descriptor_title_name(v->name))
        return refuse(why,
                      "the variant name '%.40s' must be up to %d letters, digits, - and _, the "
                      "first a letter" UNENDED,
                      v->name, NAME_LIMIT);
    if (text_equal(v->name, "all") || text_equal(v->name, "auto"))
        return refuse(why, "a variant cannot be named '%s', which has a meaning already", v->name);
    if (listed(taken, v->name))
        return refuse(why, "two variants are named '%s'", v->name);
    text_list_add(taken, v->name);
    if (!v->plan || !v->solve)
        return refuse(why, "the variant '%s' needs a .%s function" UNENDED, v->name,
                      v->plan ? "solve" : "plan");
    if (empty(v->source))
        return empty(v->kernels) ||
               refuse(why, "the variant '%s' needs .source: the file of its kernels", v->name);
    if (!listed(files, v->source))
        return refuse(why, "the .source of the variant '%s', %s, is not in the folder", v->name,
                      v->source);
    return !empty(v->kernels) ||
           refuse(why, "the variant '%s' needs .kernels: the __global__ functions in %s", v->name,
                  v->source);
}

static bool check_problem(const wl_experiment *e, const char *problem, failure *why) {
    char *request = text_format("%s %s", e->name, problem);
    char *role = text_format("the check \"%.80s\"", problem);
    record settings = {0};
    failure reason = {0};
    if (!request_parse(request, &settings, &reason))
        refuse(why, "%s cannot be read: %s (or does its list not end with NULL?)", role,
               reason.text);
    for (field f = {0}; record_next(&settings, &f);) {
        const wl_parameter *p = parameter_named(e, f.name);
        if (p)
            check_value(p, f.value, role, why);
        else if (!text_equal(f.name, "experiment") && !common_find(f.name))
            refuse(why, "%s sets '%s', which is no parameter", role, f.name);
    }
    record_free(&settings);
    free(role);
    free(request);
    return why->status == WL_OK;
}

static bool check_outline(const wl_experiment *e, failure *why) {
    if (e->api > WARPLAB_API)
        return refuse(why, "it is written for API %d, and this warplab has API %d: update warplab",
                      e->api, WARPLAB_API);
    if (e->api < 1)
        return refuse(why, "the experiment needs .api = WARPLAB_API");
    if (empty(e->name))
        return refuse(why, "the experiment needs a .name");
    if (!descriptor_title_name(e->name))
        return refuse(why,
                      "the experiment's name '%.40s' must be up to %d letters, digits, - and _, "
                      "the first a letter",
                      e->name, NAME_LIMIT);
    const char *missing = !e->size        ? "size"
                          : !e->generate  ? "generate"
                          : !e->reference ? "reference"
                          : !e->compare   ? "compare"
                                          : NULL;
    if (missing)
        return refuse(why, "the experiment needs a .%s function", missing);
    return (e->variants && e->variants->name) ||
           refuse(why, "the experiment needs at least one of .variants");
}

static bool check_lists(const wl_experiment *e, const text_list *files, text_list *variants,
                        text_list *headings, failure *why) {
    for (const wl_variant *v = e->variants; v->name; v++)
        if (!check_entry(v->name, "variants", why) || !check_variant(v, files, variants, why))
            return false;
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (!check_entry(p->name, "parameters", why) ||
            (!only_sets_default(p) && !check_heading("parameter", p->name, headings, why)))
            return false;
    for (const wl_column *c = e->columns; c && c->name; c++)
        if (!check_entry(c->name, "columns", why) ||
            !check_heading("column", c->name, headings, why))
            return false;
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (!only_sets_default(p) && !check_parameter(e, p, variants, why))
            return false;
    for (const char *const *problem = e->checks; problem && *problem; problem++)
        if (!check_entry(*problem, "checks", why) || !check_problem(e, *problem, why))
            return false;
    return true;
}

bool descriptor_check(const wl_experiment *e, const text_list *files, failure *why) {
    text_list variants = {0}, headings = {0};
    bool sound = check_outline(e, why) && check_lists(e, files, &variants, &headings, why);
    text_list_free(&variants);
    text_list_free(&headings);
    return sound;
}
