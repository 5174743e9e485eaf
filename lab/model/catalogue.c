#include "lab/model/catalogue.h"

#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include "lab/base/text.h"
#include "lab/model/program_rows.h"
#include <stdlib.h>
#include <string.h>

#define ADD(items, count, value)                                                                   \
    do {                                                                                           \
        (items) = reallocate(items, (count) + 1, sizeof *(items));                                 \
        (items)[(count)++] = (value);                                                              \
    } while (0)

static wl_parameter read_parameter(const record *r) {
    return (wl_parameter){
        .name = record_get(r, "name"),
        .help = record_get(r, "help"),
        .kind = (wl_kind)record_number(r, "kind"),
        .initial = record_get(r, "initial"),
        .min = record_number(r, "min"),
        .max = record_number(r, "max"),
        .step = record_number(r, "step"),
        .choices = record_get(r, "choices"),
        .only = record_get(r, "only"),
        .set_by = record_get(r, "set_by"),
    };
}

static variant_info read_variant(const record *r) {
    return (variant_info){
        .name = record_get(r, "name"),
        .idea = record_get(r, "idea"),
        .source = record_get(r, "source"),
        .kernels = record_get(r, "kernels"),
        .threads = record_get(r, "threads"),
        .blocks = record_get(r, "blocks"),
        .tile = record_get(r, "tile"),
        .origin = (code_origin)record_number(r, "origin"),
        .host_variant = record_get(r, "host_variant"),
        .flags = (unsigned)record_number(r, "flags"),
    };
}

// Each experiment's record comes before those of its parts.
void catalogue_build(catalogue *c, record_list *records) {
    *c = (catalogue){.records = *records};
    *records = (record_list){0};
    for (size_t i = 0; i < c->records.count; i++) {
        const record *r = &c->records.items[i];
        const char *name = record_get(r, "name");
        if (record_is(r, "entry", "experiment") || c->count == 0)
            ADD(c->experiments, c->count,
                ((experiment_info){name, record_get(r, "title"), record_get(r, "formula"),
                                   record_get(r, "folder"),
                                   .host_hash = record_get(r, "host_hash")}));
        experiment_info *e = &c->experiments[c->count - 1];
        if (record_is(r, "entry", "parameter"))
            ADD(e->parameters, e->parameter_count, read_parameter(r));
        else if (record_is(r, "entry", "variant"))
            ADD(e->variants, e->variant_count, read_variant(r));
        else if (record_is(r, "entry", "column"))
            ADD(e->columns, e->column_count, ((wl_column){name, record_get(r, "help")}));
        else if (record_is(r, "entry", "check"))
            ADD(e->checks, e->check_count, name);
    }
}

void catalogue_free(catalogue *c) {
    for (size_t i = 0; i < c->count; i++) {
        free(c->experiments[i].parameters);
        free(c->experiments[i].variants);
        free(c->experiments[i].columns);
        free(c->experiments[i].checks);
    }
    free(c->experiments);
    record_list_free(&c->records);
    *c = (catalogue){0};
}

// Searches an array of structs that each begin with their name.
static const void *find(const void *items, size_t count, size_t size, const char *what,
                        const char *name, failure *why) {
    for (size_t i = 0; i < count; i++)
        if (text_equal(*(const char *const *)((const char *)items + i * size), name))
            return (const char *)items + i * size;
    text_list names = {0};
    for (size_t i = 0; i < count; i++)
        text_list_add(&names, *(const char *const *)((const char *)items + i * size));
    unknown_name(why, what, name, &names);
    text_list_free(&names);
    return NULL;
}

const experiment_info *catalogue_experiment(const catalogue *c, const char *name, failure *why) {
    return find(c->experiments, c->count, sizeof *c->experiments, "experiment", name, why);
}

const wl_parameter *catalogue_parameter(const experiment_info *e, const char *name, failure *why) {
    return find(e->parameters, e->parameter_count, sizeof *e->parameters, "parameter", name, why);
}

const variant_info *catalogue_variant(const experiment_info *e, const char *name, failure *why) {
    return find(e->variants, e->variant_count, sizeof *e->variants, "variant", name, why);
}

bool experiment_takes_name(const experiment_info *e, const char *name) {
    bool taken = false;
    for (size_t i = 0; i < e->parameter_count; i++)
        taken |= text_equal(e->parameters[i].name, name);
    for (size_t i = 0; i < e->column_count; i++)
        taken |= text_equal(e->columns[i].name, name);
    return taken;
}

bool variant_obeys(const variant_info *v, const wl_parameter *p) {
    if (role_of(p) == PARAMETER_LAUNCH)
        return v->flags & common_find(p->name)->flag;
    return !*p->only ||
           text_position(p->only, is_fork_constant(p) ? v->name : v->host_variant) >= 0;
}

const char *variant_meaning(const variant_info *v, const char *parameter) {
    const common_parameter *c = common_find(parameter);
    unsigned flag = c ? c->flag : 0;
    return flag == WL_THREADS ? v->threads : flag == WL_BLOCKS ? v->blocks : flag ? v->tile : "";
}

parameter_role role_by_name(const experiment_info *e, const char *name) {
    for (size_t i = 0; e && i < e->parameter_count; i++)
        if (*name == *e->parameters[i].name && text_equal(e->parameters[i].name, name))
            return role_of(&e->parameters[i]);
    // Saved rows are read without their forks, whose constants have capitals.
    if (e && !is_program_name(e->name) && strpbrk(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
        return PARAMETER_TUNING;
    return role_of(&(wl_parameter){.name = name});
}

char *source_text(const variant_info *v, const char *source, failure *why) {
    if (!*source) {
        failure_set(why, WL_UNAVAILABLE, "%s calls a library, and has no source to show", v->name);
        return NULL;
    }
    if (v->origin != ORIGIN_BUILT_IN)
        return read_text_file(source, SOURCE_LIMIT, why);
    char *path = text_format("kernels/%s", source);
    const char *text = embedded_text(path);
    free(path);
    if (!text)
        failure_set(why, WL_UNAVAILABLE, "this version has no kernel file %s", source);
    return text ? text_copy(text) : NULL;
}
