#include "lab/base/includes.h"

#include "lab/base/files.h"
#include "lab/base/tokens.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LIBRARY_HEADER_LIMIT = 64 << 20 };

text_list header_search_path(void) {
    const char *const variables[] = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"};
    text_list folders = {0};
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        text_list_split(&folders, getenv(variables[i]) ?: "", ":");
    return folders;
}

// A header's name with its quotes or angle brackets, if `t` begins one; or else TOKEN_END.
static token name_at(token t) {
    if (*t.start != '"' && *t.start != '<')
        return (token){0};
    const char *last = t.start + 1 + strcspn(t.start + 1, *t.start == '"' ? "\"\n" : ">\n");
    return *last && *last != '\n' ? (token){TOKEN_QUOTED, t.start, last + 1} : (token){0};
}

// The name in `#include NAME`, in `__has_include(NAME)`, or in a `#define MACRO NAME` that an
// #include may use.
static token name_after(token t) {
    if (token_is(t, "__has_include"))
        return name_at(token_after(token_after(t)));
    if (!token_among(t, "#"))
        return (token){0};
    token directive = token_after(t);
    if (token_is(directive, "include"))
        return name_at(token_after(directive));
    token name =
        token_is(directive, "define") ? name_at(token_after(token_after(directive))) : (token){0};
    const char *dot = name.kind ? memrchr(name.start, '.', (size_t)token_length(name)) : NULL;
    bool header = dot && (dot[1] == 'h' || text_starts(dot, ".cu") || text_starts(dot, ".inc"));
    return header ? name : (token){0};
}

// Takes the path, and gives it back only if it is that of a plain file.
static char *if_file(char *path) {
    struct stat file;
    if (stat(path, &file) == 0 && S_ISREG(file.st_mode))
        return path;
    free(path);
    return NULL;
}

static char *find_in(const text_list *folders, const char *name) {
    char *path = NULL;
    for (size_t i = 0; !path && i < folders->count; i++)
        path = if_file(text_format("%s/%s", folders->items[i], name));
    return path;
}

static char *find(const header_set *set, const char *includer, const char *name, bool quoted,
                  bool *of_library) {
    if (*name == '/')
        return if_file(text_copy(name));
    char *path = NULL;
    if (quoted)
        path = if_file(text_format("%.*s%s", (int)(basename(includer) - includer), includer, name));
    if (!path && (quoted || !set->built_in || !set->built_in(name)))
        path = find_in(&set->folders, name);
    if (path || !set->built_in || set->built_in(name))
        return path;
    text_list search = header_search_path();
    path = find_in(&search, name);
    text_list_free(&search);
    *of_library |= path && !quoted && *path == '/';
    return path;
}

// Whether the file is the one that its bare name finds in the caller's folders.
static bool keeps_name(const header_set *set, const char *path, const char *real) {
    char *bare = find_in(&set->folders, basename(path)), *same = bare ? realpath(bare, NULL) : NULL;
    bool kept = same && text_equal(same, real);
    free(same);
    free(bare);
    return kept;
}

char *text_with_file_name(const char *path, const char *text) {
    char *named;
    size_t size;
    FILE *out = open_memstream(&named, &size);
    fputs("#line 1 \"", out);
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        fprintf(out, *c < ' ' || *c == '"' || *c == '\\' ? "\\%03o" : "%c", *c);
    fprintf(out, "\"\n%s\n", text);
    fclose(out);
    return named;
}

static void add_copy(header_set *set, const char *name, const char *path, const char *text) {
    char *copy =
        text_equal(name, basename(path)) ? text_copy(text) : text_with_file_name(path, text);
    text_list_add(&set->names, name);
    text_list_add(&set->texts, copy);
    free(copy);
}

static char *gather(header_set *set, const char *path, const char *text, bool of_library,
                    failure *why);

static bool add_header(header_set *set, const char *path, const char *real, bool of_library,
                       failure *why) {
    char *name = of_library                    ? text_copy("")
                 : keeps_name(set, path, real) ? text_copy(basename(path))
                                               : text_format("warplab_%zu.h", set->files.count);
    text_list_add(&set->files, real);
    text_list_add(&set->file_names, name);
    char *text = set->files.count > HEADER_LIMIT ? NULL
                 : set->replaced && record_has(set->replaced, real)
                     ? text_copy(record_get(set->replaced, real))
                     : read_text_file(path, of_library ? LIBRARY_HEADER_LIMIT : SOURCE_LIMIT, why);
    if (text)
        set->hash = text_hash_string(set->hash, text);
    else
        failure_set(why, WL_BAD_INPUT, "with %s, more than %d headers are included", path,
                    HEADER_LIMIT);
    char *renamed = text ? gather(set, path, text, of_library, why) : NULL;
    bool good = renamed != NULL;
    if (good && !of_library)
        add_copy(set, name, path, renamed);
    free(renamed);
    free(text);
    free(name);
    return good;
}

// The name of the header's copy; "" if it has none, and NULL on failure.
static const char *follow(header_set *set, const char *includer, token spelled, bool of_library,
                          failure *why) {
    char *name = text_format("%.*s", token_length(spelled) - 2, spelled.start + 1);
    char *path = find(set, includer, name, *spelled.start == '"', &of_library);
    // A copy of the experiments' header, kept for an editor's sake, may be of another release.
    char *real = path && !text_equal(basename(name), "warplab.h") ? realpath(path, NULL) : NULL;
    const char *copy = "";
    if (real) {
        size_t at = text_list_find(&set->files, real);
        bool added = at < set->files.count || add_header(set, path, real, of_library, why);
        copy = added ? set->file_names.items[at] : NULL;
    }
    free(real);
    free(path);
    free(name);
    return copy;
}

static char *gather(header_set *set, const char *path, const char *text, bool of_library,
                    failure *why) {
    char *renamed;
    size_t size;
    FILE *out = open_memstream(&renamed, &size);
    const char *copy = "", *rest = text;
    for (token t = token_code_at(text); copy && t.kind; t = token_after(t)) {
        token name = name_after(t);
        if (!name.kind)
            continue;
        copy = follow(set, path, name, of_library, why);
        if (copy && *copy) {
            fprintf(out, "%.*s\"%s\"", (int)(name.start - rest), rest, copy);
            rest = name.end;
        }
        t = name;
    }
    fputs(rest, out);
    fclose(out);
    if (copy)
        return renamed;
    free(renamed);
    return NULL;
}

char *headers_gather(header_set *set, const char *path, const char *text, failure *why) {
    return gather(set, path, text, false, why);
}

void headers_seal(header_set *set) {
    if (text_list_find(&set->file_names, "") == set->file_names.count)
        return;
    char *text = text_format("// %" PRIx64 "\n", set->hash);
    add_copy(set, "warplab_hash.h", "warplab_hash.h", text);
    free(text);
}

void headers_free(header_set *set) {
    text_list *lists[] = {&set->folders, &set->names, &set->texts, &set->files, &set->file_names};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        text_list_free(lists[i]);
}
