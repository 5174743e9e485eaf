#include "lab/program/runtime/spaces.h"

#include "lab/program/runtime/declaration.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum { UNSURE, HOST, DEVICE, KERNEL } space;

// A function or a variable that is declared in a namespace.
typedef struct {
    size_t start;
    declaration d;
    space space;
} entity;

typedef struct {
    source *s;
    entity *entities;
    size_t count;
    failure *why;
} checker;

// Of the C and C++ libraries, what is most often tried in a kernel.
static const char HOST_CALLS[] = "rand,srand,drand48,time,exit,fprintf,sprintf,scanf,fopen,puts,"
                                 "fflush,calloc,realloc,strlen,strcmp,strcpy,qsort,sleep,usleep";
static const char HOST_CLASSES[] = "cout,cerr,cin,vector,string";

// ---- Declarations ----

static bool has_word(const source *s, size_t first, size_t end, const char *words) {
    while (first < end && !word_among(s, first, words))
        first++;
    return first < end;
}

static space space_of(const source *s, size_t start, const declaration *d) {
    bool function = d->parameters;
    if (d->also_host || d->name <= start || among(s, d->name - 1, ":") ||
        (!function && among(s, d->body, "(")) ||
        has_word(s, start, d->name + 1,
                 "constexpr,operator,typedef,using,__managed__,__shared__") ||
        (!function &&
         has_word(s, start, d->name, "const,struct,class,enum,union,template,texture,surface")))
        return UNSURE;
    return d->kernel                                                ? KERNEL
           : has_word(s, start, d->name, "__device__,__constant__") ? DEVICE
                                                                    : HOST;
}

static void add_entity(checker *c, entity e) {
    c->entities = reallocate(c->entities, c->count + 1, sizeof e);
    c->entities[c->count++] = e;
}

// The others of a list such as `int a, *b = 0, c`. Returns its end.
static size_t add_variables(checker *c, entity e) {
    const source *s = c->s;
    size_t i = e.start;
    for (bool angles = false, value = false; i < s->count && !among(s, i, ";"); i++) {
        angles |= among(s, i, "<");
        value = among(s, i, "=") || (value && !among(s, i, ","));
        e.d.name = i;
        if (!angles && !value && is_word(s, i) && among(s, i + 1, ",=[;"))
            add_entity(c, e);
        i = among(s, i, "([{") ? source_partner(s, i) : i;
    }
    return i;
}

static void find_entities(checker *c) {
    const source *s = c->s;
    for (size_t i = 0; i < s->count; i++) {
        if (among(s, i, ";}"))
            continue;
        i += source_is(s, i, "extern") && source_at(s, i + 1).kind == TOKEN_QUOTED ? 2 : 0;
        if (has_word(s, i, i + 2, "namespace"))
            while (i < s->count && !among(s, i, "{;"))
                i++;
        if (among(s, i, "{;"))
            continue;
        while (among(s, i, "[")) // an attribute
            i = source_partner(s, i) + 1;
        declaration d = read_declaration(s, i);
        entity e = {i, d, space_of(s, i, &d)};
        add_entity(c, e);
        i = d.parameters && d.end > i ? d.end : add_variables(c, e);
    }
}

// The first with the name, if all agree on their space and on being functions; or NULL.
static const entity *entity_named(const checker *c, token name, bool *declared) {
    const entity *found = NULL;
    for (const entity *e = c->entities; e < c->entities + c->count; e++) {
        if (!syntax_same(source_at(c->s, e->d.name), name))
            continue;
        *declared = true;
        if (!e->space ||
            (found && (found->space != e->space || !found->d.parameters != !e->d.parameters)))
            return NULL;
        found = found ?: e;
    }
    return found;
}

// ---- Names that may mean something else ----

// Whether the function may declare the name at `i`, as in `int n`, `T *n` or `int m, n`.
static bool may_declare(const source *s, size_t i) {
    size_t type = i - 1;
    while (among(s, type, "*&"))
        type--;
    if (among(s, type, ",")) // unless it is an argument
        return !among(s, i + 1, ")");
    if (!is_word(s, type) || word_among(s, type, "return,else,do,case"))
        return among(s, type, ">") && !among(s, type - 1, "-");
    return type == i - 1 || among(s, type - 1, "(,;{}:") || is_word(s, type - 1);
}

static bool is_hidden(const source *s, const entity *function, token name) {
    for (size_t i = function->start; i < function->d.end; i++)
        if (syntax_same(source_at(s, i), name) && may_declare(s, i) &&
            !(among(s, i + 1, "(") && !is_word(s, i - 1)))
            return true;
    return false;
}

// Whether a library's header has the name too, and so perhaps an overload for the other side.
static bool is_in_a_library(const source *s, token name) {
    size_t length = (size_t)token_length(name);
    long uses = 0;
    const char *end = strchr(s->text, '\0');
    for (const char *at = s->text; (at = memmem(at, (size_t)(end - at), name.start, length)); at++)
        uses += at > s->text && !isalnum((unsigned char)at[-1]) && at[-1] != '_' &&
                at[length + strspn(at + length, " ")] == '(';
    for (size_t i = 0; i < s->count; i++)
        uses -= syntax_same(source_at(s, i), name) && among(s, i + 1, "(");
    return uses > 0;
}

// ---- Uses ----

static void refuse(const checker *c, size_t i, const char *sentence) {
    char *file = source_file(c->s, i);
    token name = source_at(c->s, i);
    failure_set(c->why, WL_COMPILE_ERROR, "%s:%d: %.*s %s", file, c->s->tokens[i].line,
                token_length(name), name.start, sentence);
    free(file);
}

// Whether the value is read or written, and not passed on as a symbol.
static bool is_accessed(const source *s, size_t i) {
    size_t open = i;
    while (open < s->count && !among(s, open, "(;{}"))
        open = (among(s, open, ")]") ? source_partner(s, open) : open) - 1;
    if (among(s, i - 1, "&*") || word_among(s, open - 1, "sizeof,decltype,alignof"))
        return false;
    return !among(s, i + 1, ",)") || !among(s, i - 1, "(,)") || source_is(s, open - 1, "printf");
}

// `from` is the space of the code, which is DEVICE in a kernel.
static void check_use(checker *c, const entity *function, size_t i, space from) {
    source *s = c->s;
    token name = source_at(s, i);
    bool declared = false, call = among(s, i + 1, "("), in_std = source_is(s, i - 3, "std");
    bool launch = among(s, i + 1, "<") && among(s, i + 2, "<") && among(s, i + 3, "<");
    const entity *e = in_std ? NULL : entity_named(c, name, &declared);
    bool of_library =
        from == DEVICE && !declared &&
        ((call && syntax_among(name, HOST_CALLS)) || (in_std && syntax_among(name, HOST_CLASSES)) ||
         (token_is(name, "cout") && text_starts(source_at(s, i + 1).start, "<<")));
    bool crosses = e && (e->space != from || launch);
    if ((!of_library && !crosses) || is_hidden(s, function, name) ||
        word_among(s, i - 2, "sizeof,decltype"))
        return;
    if (of_library)
        refuse(c, i,
               "is only for the host; of the C and C++ libraries, a kernel has little but printf "
               "and maths");
    else if (e->d.parameters && launch && e->space != KERNEL)
        refuse(c, i, "is launched, so it must be a __global__ function");
    else if (e->d.parameters && (!call || is_in_a_library(s, name)))
        return;
    else if (e->space == KERNEL)
        refuse(c, i, "is a kernel, so its call needs <<<blocks, threads>>>");
    else if (e->d.parameters)
        refuse(c, i,
               from == HOST
                   ? "is a __device__ function, and the host calls it; add __host__"
                   : "is a function of the host, and device code calls it; add __device__");
    else if (from == DEVICE)
        refuse(c, i,
               "is a variable of the host, and device code uses it; pass it as an argument, or "
               "make it const or __device__");
    else if (is_accessed(s, i))
        source_replace(s, name.start, name.end,
                       text_format("(emulator_device_variable(\"%.*s\"), %.*s)", token_length(name),
                                   name.start, token_length(name), name.start));
}

static void check_function(checker *c, const entity *f) {
    const source *s = c->s;
    if (f->space == KERNEL && syntax_is_built_in_type(source_at(s, f->d.name - 1)) &&
        !source_is(s, f->d.name - 1, "void"))
        refuse(c, f->d.name, "is a kernel, so it must return void; pass a pointer for its result");
    for (size_t i = f->d.body; i < f->d.end && !c->why->status; i++) {
        bool member = among(s, i - 1, ".") || (among(s, i - 1, ">") && among(s, i - 2, "-")) ||
                      (among(s, i - 1, ":") && among(s, i - 2, ":") && !source_is(s, i - 3, "std"));
        // A lambda or a local class is passed over, since it has a space and names of its own.
        if (marks_device(s, i) || source_is(s, i, "__host__"))
            i = source_partner(s, find_body(s, i));
        else if (is_word(s, i) && !member)
            check_use(c, f, i, f->space == HOST ? HOST : DEVICE);
    }
}

bool spaces_check(source *s, failure *why) {
    checker c = {s, .why = why};
    find_entities(&c);
    for (const entity *e = c.entities; e < c.entities + c.count; e++)
        if (e->d.parameters && e->d.end > e->d.body && e->d.end < s->count &&
            entity_named(&c, source_at(s, e->d.name), &(bool){0}))
            check_function(&c, e);
    free(c.entities);
    return !why->status;
}
