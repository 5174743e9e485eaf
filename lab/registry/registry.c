#include "lab/registry/registry.h"

#include "lab/registry/loader.h"
#include <stdlib.h>
#include <string.h>

static const wl_parameter leading[] = {
    {"variant", "the rung of the ladder", WL_CHOICE},
    {"threads", "threads per block", WL_INTEGER, "auto", 1, 1024},
    {"blocks", "blocks in the grid", WL_INTEGER, "auto", 1, INT32_MAX},
    {"tile", "the unit of reuse, or of work per thread", WL_INTEGER, "auto", 1, 1 << 20},
    {"memory", "where inputs and outputs live", WL_CHOICE, "device",
     .choices = "device,pinned,zero-copy,managed,prefetched"},
};
static const wl_parameter trailing[] = {
    {"cache", "cold overwrites the L2 before each solve", WL_CHOICE, "hot", .choices = "hot,cold"},
    {"seed", "of the generated inputs", WL_INTEGER, "1", 0, 0x1p53, 1},
    {"cpu_threads", "OpenMP threads for the CPU's work", WL_INTEGER, "auto", 1, 1024},
};

// A --source file, and the rung whose host code it keeps.
typedef struct {
    const char *path, *name;
    char *experiment, *variant;
} user_rung;

typedef struct {
    record_list records;
    user_rung *rungs;
    size_t rung_count;
} description;

static void put(record *r, const char *name, const char *value) {
    record_append(r, name, value ? value : "");
}

static record *add_entry(description *d, const char *entry, const char *name) {
    record r = {0};
    put(&r, "entry", entry);
    put(&r, "name", name);
    record_list_take(&d->records, &r);
    return &d->records.items[d->records.count - 1];
}

static void add_parameter(description *d, const wl_parameter *p) {
    record *r = add_entry(d, "parameter", p->name);
    put(r, "help", p->help);
    record_setf(r, "kind", "%d", p->kind);
    put(r, "initial", p->initial);
    record_setf(r, "min", "%.17g", p->min);
    record_setf(r, "max", "%.17g", p->max);
    record_setf(r, "step", "%.17g", p->step);
    put(r, "choices", p->choices);
    put(r, "only", p->only);
    put(r, "set_by", p->set_by);
}

// An experiment changes a common parameter's default by listing one of the same name.
static void add_common(description *d, const wl_experiment *e, wl_parameter common) {
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (text_equal(p->name, common.name))
            common.initial = p->initial;
    add_parameter(d, &common);
}

static bool is_common(const char *name) {
    bool common = false;
    for (size_t i = 0; i < COUNT_OF(leading); i++)
        common |= text_equal(leading[i].name, name);
    for (size_t i = 0; i < COUNT_OF(trailing); i++)
        common |= text_equal(trailing[i].name, name);
    return common;
}

static record *add_variant(description *d, const char *folder, const wl_variant *v) {
    record *r = add_entry(d, "variant", v->name);
    put(r, "idea", v->idea);
    if (v->source)
        record_setf(r, "source", "%s/%s", folder, v->source);
    put(r, "kernels", v->kernels);
    put(r, "threads", v->threads);
    put(r, "blocks", v->blocks);
    put(r, "tile", v->tile);
    record_setf(r, "flags", "%u", v->flags);
    return r;
}

const wl_variant *registry_variant(const wl_experiment *e, const char *name, failure *why) {
    text_list names = {0};
    const wl_variant *v = e->variants;
    for (; v->name && !text_equal(v->name, name); v++)
        text_list_add(&names, v->name);
    if (!v->name)
        unknown_name(why, "variant", name, &names);
    text_list_free(&names);
    return v->name ? v : NULL;
}

static bool add_user_rung(description *d, const wl_experiment *e, const user_rung *rung,
                          text_list *names, failure *why) {
    failure unknown = {0};
    const wl_variant *base = registry_variant(e, rung->variant, &unknown);
    if (!base)
        return failure_set(why, WL_BAD_INPUT, "%s: %s", rung->path, unknown.text);
    if (!base->source)
        return failure_set(why, WL_BAD_INPUT, "%s: %s has no kernel file to replace", rung->path,
                           base->name);
    if (text_list_find(names, rung->name) < names->count)
        return failure_set(why, WL_BAD_INPUT, "two --source files are named %s", rung->name);
    wl_variant own = *base;
    own.name = rung->name;
    own.flags &= ~(unsigned)WL_BASELINE;
    record *r = add_variant(d, "", &own);
    record_setf(r, "idea", "your kernel, launched as %s is", base->name);
    record_set(r, "source", rung->path);
    put(r, "forked_from", base->name);
    text_list_add(names, rung->name);
    return true;
}

static bool add_experiment(description *d, const wl_experiment *e, const char *folder,
                           failure *why) {
    record *r = add_entry(d, "experiment", e->name);
    put(r, "title", e->title);
    put(r, "formula", e->formula);
    put(r, "folder", folder);

    text_list names = {0};
    for (const wl_variant *v = e->variants; v->name; v++) {
        add_variant(d, folder ? folder : e->name, v);
        text_list_add(&names, v->name);
    }
    size_t built_in = names.count, tuned = text_list_find(&names, "tuned");
    bool good = true;
    for (size_t i = 0; good && i < d->rung_count; i++)
        if (text_equal(d->rungs[i].experiment, e->name))
            good = add_user_rung(d, e, &d->rungs[i], &names, why);
    wl_parameter variant = leading[0];
    char *choices = text_list_join(&names, ",");
    variant.choices = choices;
    const char *last = strrchr(choices, ',') ? strrchr(choices, ',') + 1 : choices;
    variant.initial = tuned < built_in && names.count == built_in ? "tuned" : last;
    add_parameter(d, &variant);
    free(choices);
    text_list_free(&names);

    for (size_t i = 1; i < COUNT_OF(leading); i++)
        add_common(d, e, leading[i]);
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (!is_common(p->name))
            add_parameter(d, p);
    for (size_t i = 0; i < COUNT_OF(trailing); i++)
        add_common(d, e, trailing[i]);
    for (const wl_column *c = e->columns; c && c->name; c++)
        put(add_entry(d, "column", c->name), "help", c->help);
    for (const char *const *check = e->checks; check && *check; check++)
        add_entry(d, "check", *check);
    return good;
}

static bool read_rung(user_rung *rung, const char *path, failure *why) {
    const char *slash = strrchr(path, '/');
    *rung = (user_rung){.path = path, .name = slash ? slash + 1 : path};
    char *text = text_read_file(path, SOURCE_LIMIT, why);
    bool good = text && loader_fork_line(path, text, &rung->experiment, &rung->variant, why);
    free(text);
    if (good && (!text_ends(path, ".cu") || strchr(rung->name, ',')))
        return failure_set(why, WL_BAD_INPUT,
                           "%s: a kernel file's name ends in .cu and has no comma", path);
    return good;
}

static bool add_loaded(registry *r, description *d, size_t count, const char *path, failure *why) {
    char *folder = text_copy(path);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        folder[end - 1] = '\0';
    const wl_experiment *e = r->experiments[count] = loader_open(folder, why);
    bool good = e != NULL;
    for (size_t i = 0; good && i < count; i++)
        if (text_equal(r->experiments[i]->name, e->name))
            good = failure_set(why, WL_BAD_INPUT, "%s: there is already an experiment named %s",
                               folder, e->name);
    good = good && add_experiment(d, e, folder, why);
    free(folder);
    return good;
}

bool registry_open(registry *r, const wl_experiment *const *built_in, const text_list *loads,
                   const text_list *sources, failure *why) {
    size_t count = 0, load_count = loads ? loads->count : 0;
    while (built_in[count])
        count++;
    *r = (registry){.experiments = allocate(count + load_count, sizeof(wl_experiment *))};
    description d = {.rung_count = sources ? sources->count : 0};
    d.rungs = allocate(d.rung_count, sizeof *d.rungs);
    bool good = true;
    for (size_t i = 0; good && i < d.rung_count; i++)
        good = read_rung(&d.rungs[i], sources->items[i], why);
    for (size_t i = 0; good && i < count; i++)
        good = add_experiment(&d, r->experiments[i] = built_in[i], NULL, why);
    for (size_t i = 0; good && i < load_count; i++)
        good = add_loaded(r, &d, count + i, loads->items[i], why);
    catalogue_build(&r->catalogue, &d.records);
    for (size_t i = 0; i < d.rung_count; i++) {
        failure unknown = {0};
        if (good && !catalogue_experiment(&r->catalogue, d.rungs[i].experiment, &unknown))
            good = failure_set(why, WL_BAD_INPUT, "%s: %s (one of your own needs --load)",
                               d.rungs[i].path, unknown.text);
        free(d.rungs[i].experiment);
        free(d.rungs[i].variant);
    }
    free(d.rungs);
    if (!good)
        registry_close(r);
    return good;
}

void registry_close(registry *r) {
    catalogue_free(&r->catalogue);
    free(r->experiments);
    r->experiments = NULL;
}
