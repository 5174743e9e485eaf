#include "lab/model/fork.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include "lab/base/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { COMMENT_WIDTH = 76 };

// Writes `lead`, then the words of `text` as comment lines that hang under its end. Words are split
// at every kind of line break, so no text from a descriptor can get out of the comment.
static void comment(FILE *out, const char *lead, const char *text) {
    text_list words = {0};
    text_list_split(&words, text, " \t\r\n\f\v");
    int indent = fprintf(out, "//%s", lead), column = indent;
    for (size_t i = 0; i < words.count; i++) {
        if (column > indent && column + 1 + strlen(words.items[i]) > COMMENT_WIDTH)
            column = fprintf(out, "\n//%*s", indent - 2, "") - 1;
        column += fprintf(out, " %s", words.items[i]);
    }
    fputc('\n', out);
    text_list_free(&words);
}

static void comment_command(FILE *out, const char *verb, const char *words) {
    if (!strpbrk(words, "\r\n"))
        fprintf(out, "//   warplab %s %s\n", verb, words);
}

// A kernel's name and parameters as its definition has them, without comments; or NULL.
static char *kernel_arguments(const char *source, const char *kernel) {
    char *code = tokens_without_comments(source), *name = strndup(kernel, strcspn(kernel, "<"));
    const char *start = NULL, *end = NULL;
    bool global = false;
    for (token t = token_at(code); t.kind && !(end && !global); t = token_after(t)) {
        global = token_is(t, "__global__") || (global && !token_among(t, "{;"));
        if (global && !start && token_is(t, name) && token_is(token_after(t), "("))
            start = t.start;
        if (start && token_is(t, ")"))
            end = t.end;
    }
    char *call = end ? strndup(start, (size_t)(end - start)) : NULL;
    free(name);
    free(code);
    return call;
}

static void describe_kernels(FILE *out, const variant_info *v, const char *source) {
    text_list kernels = {0};
    text_list_split(&kernels, v->kernels, " ");
    for (size_t i = 0; i < kernels.count; i++) {
        char *call = kernel_arguments(source, kernels.items[i]);
        comment(out, "   kernel  ", call ? call : kernels.items[i]);
        free(call);
    }
    text_list_free(&kernels);
}

static void describe_launch(FILE *out, const variant_info *v) {
    for (const common_parameter *c = FIRST_LAUNCH; c->role == PARAMETER_LAUNCH; c++) {
        const char *meaning = variant_meaning(v, c->parameter.name);
        bool obeyed = v->flags & c->flag;
        if (!obeyed && !*meaning)
            continue;
        char *lead = text_format("   %-8s", c->parameter.name);
        char *text = text_format("%s%s%s", *meaning ? meaning : c->parameter.help,
                                 obeyed ? " (a setting)" : "",
                                 obeyed && c->flag == WL_TILE ? "; defined as TILE" : "");
        comment(out, lead, text);
        free(text);
        free(lead);
    }
}

char *fork_arguments(const experiment_info *e, const char *path) {
    char *folder = *e->folder ? text_shell_word(e->folder) : NULL;
    char *file = path ? text_shell_word(path) : NULL;
    char *words = text_format("%s%s%s%s%s", e->name, folder ? " --load " : "", folder ? folder : "",
                              file ? " --source " : "", file ? file : "");
    free(folder);
    free(file);
    return words;
}

static void write_opening(FILE *out, const experiment_info *e, const variant_info *v,
                          const char *path, const char *source) {
    fprintf(out, "// warplab: %s/%s\n//\n", e->name, v->name);
    comment(out, "",
            "Your copy to edit. The line above names the host code that launches it, so keep that "
            "line, and each kernel's name and arguments:");
    describe_kernels(out, v, source);
    describe_launch(out, v);
    fputs("//\n// To time it, to see its memory accesses, and to test it:\n", out);
    char *words = fork_arguments(e, path);
    comment_command(out, "run", words);
    comment_command(out, "explain", words);
    comment_command(out, "check", words);
    free(words);
    fputs("//\n", out);
}

// The variant's source under an opening comment that has the line "// warplab: gemv/tree" and tells
// what the host code expects of the file. NULL if the variant has no source.
static char *fork_text(const experiment_info *e, const variant_info *v, const char *path,
                       failure *why) {
    if (!*v->source) {
        failure_set(why, WL_INVALID, "%s/%s has no kernel source to copy", e->name, v->name);
        return NULL;
    }
    char *source = source_text(v, v->source, why);
    if (!source || v->origin == ORIGIN_FORK) // a user's file has its opening already
        return source;
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        abort();
    write_opening(out, e, v, path, source);
    fputs(source, out);
    fclose(out);
    free(source);
    return text;
}

bool fork_write(const experiment_info *e, const variant_info *v, const char *path, failure *why) {
    const char *slash = strrchr(path, '/');
    if (!text_ends(path, ".cu") || strchr(slash ? slash : path, ','))
        return failure_set(why, WL_BAD_INPUT,
                           "%s: a kernel file's name ends in .cu and has no comma", path);
    char *text = fork_text(e, v, path, why);
    bool written = text && write_new_file(path, text, why);
    free(text);
    return written;
}
