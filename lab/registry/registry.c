#include "lab/registry/registry.h"

#include "lab/base/files.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "lab/program/source.h"
#include "lab/registry/loader.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// A --source file, and the variant whose host code it keeps.
typedef struct {
    const char *path;
    char *name, *experiment, *variant;
} fork_file;

typedef struct {
    record_list records;
    fork_file *forks;
    size_t fork_count;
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

static record *add_variant(description *d, const char *folder, const wl_variant *v,
                           code_origin origin) {
    record *r = add_entry(d, "variant", v->name);
    put(r, "idea", v->idea);
    if (v->source)
        record_setf(r, "source", "%s/%s", folder, v->source);
    put(r, "kernels", v->kernels);
    put(r, "threads", v->threads);
    put(r, "blocks", v->blocks);
    put(r, "tile", v->tile);
    record_setf(r, "flags", "%u", v->flags);
    record_setf(r, "origin", "%d", origin);
    put(r, "host_variant", v->name);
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

static bool add_fork(description *d, const wl_experiment *e, const fork_file *file,
                     text_list *names, failure *why) {
    failure unknown = {0};
    const wl_variant *base = registry_variant(e, file->variant, &unknown);
    if (!base)
        return failure_set(why, WL_BAD_INPUT, "%s: %s", file->path, unknown.text);
    if (!base->source)
        return failure_set(why, WL_BAD_INPUT, "%s: %s has no kernel file to replace", file->path,
                           base->name);
    if (text_list_find(names, file->name) < names->count)
        return failure_set(why, WL_BAD_INPUT, "two --source files are named %s", file->name);
    wl_variant own = *base;
    own.name = file->name;
    own.flags &= ~(unsigned)WL_BASELINE;
    record *r = add_variant(d, "", &own, ORIGIN_FORK);
    record_setf(r, "idea", "your kernel, launched as %s is", base->name);
    record_set(r, "source", file->path);
    record_set(r, "host_variant", base->name);
    text_list_add(names, file->name);
    return true;
}

static bool takes_name(const wl_experiment *e, const char *name) {
    bool taken = common_find(name) != NULL;
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        taken |= text_equal(p->name, name);
    for (const wl_column *c = e->columns; c && c->name; c++)
        taken |= text_equal(c->name, name);
    return taken;
}

static void describe_constant(description *d, const program_parameter *found, const char *fork,
                              size_t first_record) {
    wl_parameter p = program_parameter_described(found);
    for (record *r = d->records.items + first_record; r < d->records.items + d->records.count;
         r++) {
        if (record_is(r, "name", p.name)) {
            record_setf(r, "only", "%s,%s", record_get(r, "only"), fork);
            record_set(r, "help", "a constant of the kernel files");
            if (p.kind == WL_REAL)
                record_setf(r, "kind", "%d", p.kind);
            return;
        }
    }
    char *help = text_format("a constant of %s", fork);
    p.help = help;
    p.initial = "auto";
    p.only = fork;
    add_parameter(d, &p);
    free(help);
}

// A file that cannot be read now has no constants, and its runs say why.
static void add_fork_constants(description *d, const wl_experiment *e) {
    size_t first_record = d->records.count;
    for (const fork_file *file = d->forks; file < d->forks + d->fork_count; file++) {
        program one_file = {.files = {(char *[]){(char *)file->path}, 1}};
        program_source s;
        if (!text_equal(file->experiment, e->name) ||
            !program_source_read(&s, &one_file, &(failure){0}))
            continue;
        for (size_t i = 0; i < s.parameter_count; i++)
            if (!takes_name(e, s.parameters[i].name))
                describe_constant(d, &s.parameters[i], file->name, first_record);
        program_source_free(&s);
    }
}

static bool add_experiment(description *d, const wl_experiment *e, const char *folder,
                           uint64_t host_hash, failure *why) {
    record *r = add_entry(d, "experiment", e->name);
    put(r, "title", e->title);
    put(r, "formula", e->formula);
    put(r, "folder", folder);
    if (folder)
        record_setf(r, "host_hash", "h%012" PRIx64, host_hash >> 16);

    text_list names = {0};
    for (const wl_variant *v = e->variants; v->name; v++) {
        add_variant(d, folder ? folder : e->name, v, folder ? ORIGIN_LOADED : ORIGIN_BUILT_IN);
        text_list_add(&names, v->name);
    }
    size_t built_in = names.count, tuned = text_list_find(&names, "tuned");
    bool good = true;
    for (size_t i = 0; good && i < d->fork_count; i++)
        if (text_equal(d->forks[i].experiment, e->name))
            good = add_fork(d, e, &d->forks[i], &names, why);
    wl_parameter variant = common_parameters[COMMON_VARIANT].parameter;
    char *choices = text_list_join(&names, ",");
    variant.choices = choices;
    const char *last = strrchr(choices, ',') ? strrchr(choices, ',') + 1 : choices;
    variant.initial = tuned < built_in && names.count == built_in ? "tuned" : last;
    add_parameter(d, &variant);
    free(choices);
    text_list_free(&names);

    for (common_id i = COMMON_THREADS; i < COMMON_CACHE; i++)
        add_common(d, e, common_parameters[i].parameter);
    add_fork_constants(d, e);
    for (const wl_parameter *p = e->parameters; p && p->name; p++)
        if (!common_find(p->name))
            add_parameter(d, p);
    for (common_id i = COMMON_CACHE; i < COMMON_COUNT; i++)
        add_common(d, e, common_parameters[i].parameter);
    for (const wl_column *c = e->columns; c && c->name; c++)
        put(add_entry(d, "column", c->name), "help", c->help);
    for (const char *const *check = e->checks; check && *check; check++)
        add_entry(d, "check", *check);
    return good;
}

static bool read_fork(fork_file *file, const char *path, failure *why) {
    const char *slash = strrchr(path, '/');
    *file = (fork_file){.path = path, .name = text_copy(slash ? slash + 1 : path)};
    for (char *comma; (comma = strchr(file->name, ','));) // which parts the variants in a list
        *comma = '_';
    char *text = read_text_file(path, SOURCE_LIMIT, why);
    bool good = text && loader_fork_line(path, text, &file->experiment, &file->variant, why);
    free(text);
    if (good && !text_ends(path, ".cu"))
        return failure_set(why, WL_BAD_INPUT, "%s: a kernel file's name ends in .cu", path);
    return good;
}

static bool add_loaded(registry *r, description *d, size_t count, const char *path, failure *why) {
    char *folder = text_copy(path);
    for (size_t end = strlen(folder); end > 1 && folder[end - 1] == '/'; end--)
        folder[end - 1] = '\0';
    uint64_t hash = 0;
    const wl_experiment *e = r->experiments[count] = loader_open(folder, &hash, why);
    bool good = e != NULL;
    for (size_t i = 0; good && i < count; i++)
        if (text_equal(r->experiments[i]->name, e->name))
            good = failure_set(why, WL_BAD_INPUT, "%s: there is already an experiment named %s",
                               folder, e->name);
    good = good && add_experiment(d, e, folder, hash, why);
    free(folder);
    return good;
}

bool registry_open(registry *r, const wl_experiment *const *built_in, const text_list *loads,
                   const text_list *sources, failure *why) {
    size_t count = 0, load_count = loads ? loads->count : 0;
    while (built_in[count])
        count++;
    *r = (registry){.experiments = allocate(count + load_count, sizeof(wl_experiment *))};
    description d = {.fork_count = sources ? sources->count : 0};
    d.forks = allocate(d.fork_count, sizeof *d.forks);
    bool good = true;
    for (size_t i = 0; good && i < d.fork_count; i++)
        good = read_fork(&d.forks[i], sources->items[i], why);
    for (size_t i = 0; good && i < count; i++)
        good = add_experiment(&d, r->experiments[i] = built_in[i], NULL, 0, why);
    for (size_t i = 0; good && i < load_count; i++)
        good = add_loaded(r, &d, count + i, loads->items[i], why);
    catalogue_build(&r->catalogue, &d.records);
    for (size_t i = 0; i < d.fork_count; i++) {
        failure unknown = {0};
        if (good && !catalogue_experiment(&r->catalogue, d.forks[i].experiment, &unknown))
            good = failure_set(why, WL_BAD_INPUT, "%s: %s (one of your own needs --load)",
                               d.forks[i].path, unknown.text);
        free(d.forks[i].name);
        free(d.forks[i].experiment);
        free(d.forks[i].variant);
    }
    free(d.forks);
    if (!good)
        registry_close(r);
    return good;
}

// A constant may have the name of a launch parameter, so all of those are obeyed.
static void add_program_variants(description *d, const program_source *s) {
    text_list names = {0};
    text_list_add(&names, WHOLE_PROGRAM);
    for (size_t i = 0; i < s->kernels.count; i++)
        if (text_position(WHOLE_PROGRAM ",all", s->kernels.items[i]) < 0)
            text_list_add(&names, s->kernels.items[i]);
    for (size_t i = 0; i < names.count; i++) {
        wl_variant v = {names.items[i],
                        i ? "only this kernel's launches count"
                          : "the launches of all kernels count",
                        .flags = WL_THREADS | WL_BLOCKS | WL_TILE};
        record_set(add_variant(d, "", &v, ORIGIN_PROGRAM), "source", s->program->files.items[0]);
    }
    char *choices = text_list_join(&names, ",");
    add_parameter(d, &(wl_parameter){"variant", "the whole program, or one of its kernels",
                                     WL_CHOICE, WHOLE_PROGRAM, .choices = choices});
    free(choices);
    text_list_free(&names);
}

static void add_program(description *d, const program_source *s) {
    record *r = add_entry(d, "experiment", basename(s->program->files.items[0]));
    put(r, "title", "a whole program");
    put(r, "host_hash", s->hash);
    add_program_variants(d, s);
    for (const program_parameter *p = s->parameters; p < s->parameters + s->parameter_count; p++) {
        wl_parameter described = program_parameter_described(p);
        char *help = program_parameter_help(s, p);
        described.help = help;
        add_parameter(d, &described);
        free(help);
    }
    char *arguments = words_format(&s->program->arguments, 0);
    add_parameter(d, &(wl_parameter){PROGRAM_ARGUMENTS, "the words for main, quoted as for a shell",
                                     WL_TEXT, arguments});
    free(arguments);
    add_parameter(d, &common_parameters[COMMON_NVCC_FLAGS].parameter);
    for (const wl_column *c = program_columns; c->name; c++)
        put(add_entry(d, "column", c->name), "help", c->help);
}

bool registry_add_program(registry *r, program *p, failure *why) {
    r->program = *p;
    *p = (program){0};
    program_source source;
    if (!program_source_read(&source, &r->program, why))
        return false;
    description d = {r->catalogue.records};
    r->catalogue.records = (record_list){0};
    catalogue_free(&r->catalogue);
    add_program(&d, &source);
    catalogue_build(&r->catalogue, &d.records);
    program_source_free(&source);
    return true;
}

void registry_close(registry *r) {
    program_free(&r->program);
    catalogue_free(&r->catalogue);
    free(r->experiments);
    r->experiments = NULL;
}
