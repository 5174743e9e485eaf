#include "lab/program/source.h"

#include "lab/base/files.h"
#include "lab/base/includes.h"
#include "lab/base/tokens.h"
#include "lab/device/nvcc_flags.h"
#include "lab/model/columns.h"
#include "lab/model/parameters.h"
#include "lab/model/program_rows.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALL_COUNT = 8,    // below it, an arrow key adds 1 and does not double
    FEW_CONSTANTS = 16, // a header with more is taken for a library's
};

bool is_toolkit_folder(const char *folder) {
    char *cuda = text_format("%s/cuda_runtime.h", folder);
    char *thrust = text_format("%s/thrust/version.h", folder);
    bool found = access(cuda, R_OK) == 0 || access(thrust, R_OK) == 0;
    free(cuda);
    free(thrust);
    return found;
}

text_list program_header_folders(const program *p) {
    text_list folders = {0};
    for (size_t i = 0; i < p->flags.count; i++)
        if (text_starts(p->flags.items[i], "-I") && !is_toolkit_folder(p->flags.items[i] + 2))
            text_list_add(&folders, p->flags.items[i] + 2);
    return folders;
}

char *program_flag_as_define(const char *flag) {
    const char *value = strchr(flag, '=');
    return text_format("#define %.*s %s\n", (int)strcspn(flag + 2, "="), flag + 2,
                       value ? value + 1 : "1");
}

static program_parameter *parameter_for(const program_source *s, const char *name) {
    for (size_t i = 0; i < s->parameter_count; i++)
        if (text_equal(s->parameters[i].constant.name, name))
            return &s->parameters[i];
    return NULL;
}

// Conditions are not evaluated, so a name with two values may have either. The first `settled`
// parameters keep theirs in any case.
static void add_constant(program_source *s, const char *file, const constant *c, size_t settled) {
    program_parameter *p = parameter_for(s, c->name);
    if (p && p->file && p >= s->parameters + settled && !text_equal(p->constant.value, c->value))
        *p->constant.value = '\0';
    if (p)
        return;
    s->parameters = reallocate(s->parameters, s->parameter_count + 1, sizeof *p);
    p = &s->parameters[s->parameter_count++];
    *p = (program_parameter){*c, .file = file};
    bool taken = column_find(c->name) || program_rows_take_name(c->name);
    snprintf(p->name, sizeof p->name, "%s%s", c->name, taken ? "_" : "");
}

static void add_constants(program_source *s, const char *file, const char *text) {
    constant_list found = {0};
    outline_constants(text, &found);
    for (size_t i = 0; i < found.count; i++)
        add_constant(s, file, &found.items[i], 0);
    free(found.items);
}

// ---- Headers ----

// Whether the name is there other than to be defined, or to guard a header.
static bool uses(const char *text, const char *name) {
    token before = {0};
    for (token t = token_code_at(strstr(text, name) ? text : ""); t.kind;
         before = t, t = token_after(t)) {
        if (!token_is(t, name) || token_is(before, "define") || token_is(before, "ifndef"))
            continue;
        const char *next = token_after(t).start;
        if (next[0] != '=' || next[1] == '=')
            return true;
    }
    return false;
}

static bool is_in_own_folder(const program *p, const char *real) {
    bool inside = false;
    for (size_t i = 0; i < p->files.count && !inside; i++) {
        char *file = realpath(p->files.items[i], NULL);
        inside = file && strncmp(real, file, (size_t)(basename(file) - file)) == 0;
        free(file);
    }
    return inside;
}

// A constant counts if the files or the kernels use it, or a header with few constants does.
static void add_header_constants(program_source *s, size_t header, size_t settled) {
    constant_list found = {0};
    outline_constants(s->texts.items[header], &found);
    for (const constant *c = found.items; c < found.items + found.count; c++) {
        bool used = false;
        for (size_t i = 0; i < s->texts.count && !used; i++)
            used = (i < s->program->files.count || (i == header && found.count <= FEW_CONSTANTS) ||
                    strstr(s->texts.items[i], "__global__")) &&
                   uses(s->texts.items[i], c->name);
        if (used)
            add_constant(s, s->paths.items[header], c, settled);
    }
    free(found.items);
}

// The program's own headers are those in the folder of one of its files, or below it.
static void read_own_headers(program_source *s, const text_list *headers) {
    for (size_t i = 0; i < headers->count; i++) {
        char *text = is_in_own_folder(s->program, headers->items[i])
                         ? read_text_file(headers->items[i], SOURCE_LIMIT, NULL)
                         : NULL;
        if (text) {
            text_list_add(&s->paths, headers->items[i]);
            text_list_add(&s->texts, text);
        }
        free(text);
    }
    size_t settled = s->parameter_count;
    for (size_t i = s->program->files.count;
         i < s->texts.count && s->parameter_count < CONSTANT_LIMIT; i++)
        add_header_constants(s, i, settled);
}

// ---- The whole ----

static void drop_unknown(program_source *s) {
    if (!s->parameters)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < s->parameter_count; i++) {
        program_parameter *p = &s->parameters[i];
        if (!text_equal(p->name, p->constant.name) && parameter_for(s, p->name))
            *p->constant.value = '\0';
    }
    for (size_t i = 0; i < s->parameter_count; i++)
        if (*s->parameters[i].constant.value)
            s->parameters[kept++] = s->parameters[i];
    s->parameter_count = kept;
}

static void read_flags(program_source *s, header_set *headers) {
    for (size_t i = 0; i < s->program->flags.count; i++) {
        const char *flag = s->program->flags.items[i];
        if (text_starts(flag, "-I"))
            continue;
        headers->hash = text_hash_string(headers->hash, flag);
        char *line = program_flag_as_define(flag);
        add_constants(s, NULL, line);
        free(line);
    }
}

bool program_source_read(program_source *s, const program *p, failure *why) {
    *s = (program_source){p};
    header_set headers = {program_header_folders(p), .hash = TEXT_HASH_START};
    read_flags(s, &headers);
    bool good = true;
    for (size_t i = 0; good && i < p->files.count; i++) {
        char *text = read_text_file(p->files.items[i], SOURCE_LIMIT, why);
        char *gathered = text ? headers_gather(&headers, p->files.items[i], text, why) : NULL;
        good = gathered != NULL;
        if (good) {
            headers.hash = text_hash_string(headers.hash, text);
            text_list_add(&s->paths, p->files.items[i]);
            text_list_add(&s->texts, text);
            add_constants(s, p->files.items[i], text);
            outline_kernels(text, &s->kernels);
        }
        free(gathered);
        free(text);
    }
    for (size_t i = 0; i < headers.texts.count; i++)
        outline_kernels(headers.texts.items[i], &s->kernels);
    if (good)
        read_own_headers(s, &headers.files);
    drop_unknown(s);
    snprintf(s->hash, sizeof s->hash, "h%012" PRIx64, headers.hash >> 16);
    headers_free(&headers);
    if (!good)
        program_source_free(s);
    return good;
}

void program_source_free(program_source *s) {
    text_list_free(&s->paths);
    text_list_free(&s->texts);
    text_list_free(&s->kernels);
    free(s->parameters);
    *s = (program_source){0};
}

char *program_parameter_help(const program_source *s, const program_parameter *p) {
    if (!p->file)
        return text_copy("a constant that -D gives");
    size_t file = text_list_find(&s->paths, p->file);
    const char *rest = file < s->paths.count ? s->texts.items[file] + p->constant.end : "";
    rest += strspn(rest, "; \t");
    const char *comment = text_starts(rest, "//") ? rest + strspn(rest, "/ \t") : "";
    int length = 0;
    while ((unsigned char)comment[length] >= ' ')
        length++;
    if (length == 0)
        return text_format("a constant at %s:%d", basename(p->file), p->constant.line);
    return text_format("%.*s (%s:%d)", length, comment, basename(p->file), p->constant.line);
}

static void change_texts(const program_source *s, const char *name, const char *value,
                         program *changed) {
    for (size_t i = 0; i < s->texts.count; i++) {
        const char *path = s->paths.items[i];
        const char *before = record_has(&changed->texts, path) ? record_get(&changed->texts, path)
                                                               : s->texts.items[i];
        char *text = outline_change(before, name, value);
        if (!text_equal(text, before))
            record_set(&changed->texts, path, text);
        free(text);
    }
}

static void change_flags(const char *name, const char *value, text_list *flags) {
    for (size_t i = 0; i < flags->count; i++) {
        char *line = program_flag_as_define(flags->items[i]);
        char *now = outline_change(line, name, value);
        if (text_starts(flags->items[i], "-D") && !text_equal(line, now)) {
            const char *spelled = now + strlen("#define  ") + strlen(name);
            free(flags->items[i]);
            flags->items[i] = text_format("-D%s=%.*s", name, (int)strcspn(spelled, "\n"), spelled);
        }
        free(now);
        free(line);
    }
}

static text_list list_copy(const text_list *list) {
    text_list copy = {0};
    for (size_t i = 0; i < list->count; i++)
        text_list_add(&copy, list->items[i]);
    return copy;
}

bool program_with_values(const program_source *s, const record *settings, program *changed) {
    const program *own = s->program;
    *changed =
        (program){list_copy(&own->files), list_copy(&own->flags), list_copy(&own->arguments)};
    bool differs = false;
    for (const program_parameter *p = s->parameters; p < s->parameters + s->parameter_count; p++) {
        const char *value = record_get(settings, p->name);
        if (!*value || text_equal(value, p->constant.value))
            continue;
        differs = true;
        change_texts(s, p->constant.name, value, changed);
        change_flags(p->constant.name, value, &changed->flags);
    }
    text_list given = {0};
    nvcc_flags_read(record_get(settings, NVCC_FLAGS), &given, NULL);
    for (size_t i = 0; i < given.count; i++)
        text_list_add(text_starts(given.items[i], "-D") ? &changed->flags : &changed->nvcc_flags,
                      given.items[i]);
    differs |= given.count > 0;
    text_list_free(&given);
    return differs;
}

wl_parameter program_parameter_described(const program_parameter *p) {
    const constant *c = &p->constant;
    bool small = !c->real && fabs(strtod(c->value, NULL)) < SMALL_COUNT;
    // `unsigned all = -1` is outside of its type's range, and still has to run.
    bool inside = strtod(c->value, NULL) >= c->min && strtod(c->value, NULL) <= c->max;
    return (wl_parameter){p->name,
                          "",
                          c->real ? WL_REAL : WL_INTEGER,
                          c->value,
                          inside ? c->min : 0,
                          inside ? c->max : 0,
                          small};
}

void program_free(program *p) {
    text_list_free(&p->files);
    text_list_free(&p->flags);
    text_list_free(&p->arguments);
    text_list_free(&p->nvcc_flags);
    record_free(&p->texts);
}
