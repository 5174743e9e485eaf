#include "cli/command.h"
#include "kernels/experiments.h"
#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include "lab/model/course.h"
#include "lab/model/fork.h"
#include "lab/model/program_rows.h"
#include "lab/registry/descriptor.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEMPLATE "examples/vector-add/"
#define TEMPLATE_NAME "\"vector-add\""

// The folder's own name, with a dash for each run of what a name cannot have.
static char *name_after(const char *folder) {
    char *whole = realpath(folder, NULL); // so that "." has a name
    text_list parts = {0};
    text_list_split(&parts, whole ? whole : folder, "/");
    char *name = text_copy(parts.count ? parts.items[parts.count - 1] : ""), *end = name;
    for (const char *at = name; *at; at++)
        if (isascii(*at) && (isalnum(*at) || *at == '_'))
            *end++ = *at;
        else if (end > name && end[-1] != '-')
            *end++ = '-';
    *end = '\0';
    text_list_free(&parts);
    free(whole);
    return name;
}

static bool check_name(const char *folder, const char *name, failure *why) {
    if (!descriptor_title_name(name))
        return failure_set(why, WL_BAD_INPUT,
                           "an experiment is named after its folder, so the last part of '%s' must "
                           "begin with a letter from a to z and have at most %d characters",
                           folder, NAME_LIMIT);
    for (const wl_experiment *const *e = built_in_experiments(); *e; e++)
        if (text_equal((*e)->name, name))
            return failure_set(why, WL_BAD_INPUT,
                               "%s is a built-in experiment; give the folder another name", name);
    return true;
}

static char *renamed(const char *text, const char *name) {
    const char *old = strstr(text, TEMPLATE_NAME);
    return old ? text_format("%.*s\"%s\"%s", (int)(old - text), text, name,
                             old + strlen(TEMPLATE_NAME))
               : text_copy(text);
}

// Writes every file or none.
static bool write_folder(const char *folder, const char *name, failure *why) {
    if (!make_folders(folder))
        return failure_set(why, WL_BAD_INPUT, "cannot make the folder %s: %s", folder,
                           strerror(errno));
    text_list written = {0};
    for (const embedded_file *file = embedded_files; file->path && why->status == WL_OK; file++) {
        if (!text_starts(file->path, TEMPLATE))
            continue;
        char *path = text_format("%s/%s", folder, file->path + strlen(TEMPLATE));
        char *text = renamed(file->text, name);
        if (write_new_file(path, text, why))
            text_list_add(&written, path);
        free(text);
        free(path);
    }
    for (size_t i = 0; why->status != WL_OK && i < written.count; i++)
        unlink(written.items[i]);
    text_list_free(&written);
    return why->status == WL_OK;
}

static int write_program(const char *path) {
    failure why = {0};
    if (!write_new_file(path, course_program("blur", &why), &why))
        return complain("%s", why.text);
    char *word = text_shell_word(path);
    printf("Wrote %s, a whole CUDA program to change into your own.\n\n"
           "  warplab %s\n"
           "  warplab exec %s\n"
           "  warplab run %s TILE=8,16,32\n",
           path, word, word, word);
    free(word);
    return EXIT_ALL_OK;
}

static int write_from_course(const arguments *a, bool exercise) {
    const char *topic = record_get(&a->options, exercise ? "exercise" : "copy");
    if ((exercise && record_has(&a->options, "copy")) || a->words.count > 1 ||
        (a->words.count && !is_program_name(a->words.items[0])))
        return complain("new writes one .cu file: warplab new --exercise scan [FILE.cu]");
    failure why = {0};
    char *path = a->words.count ? text_copy(a->words.items[0]) : text_format("%s.cu", topic);
    char *blanked = exercise ? course_exercise(topic, path, &why) : NULL;
    const char *text = exercise ? blanked : course_program(topic, &why);
    char *word = text_shell_word(path);
    if (text && write_new_file(path, text, &why))
        printf("Wrote %s.%s\nTo see it run at every save:\n\n  warplab %s\n", path,
               exercise ? " Its opening comment has the task, and the command that grades it." : "",
               word);
    free(word);
    free(blanked);
    free(path);
    return why.status ? complain("%s", why.text) : EXIT_ALL_OK;
}

static int run(const arguments *a) {
    if (record_has(&a->options, "exercise") || record_has(&a->options, "copy"))
        return write_from_course(a, record_has(&a->options, "exercise"));
    if (a->words.count != 1)
        return complain("new takes the name of one folder or .cu file: warplab new my-lab");
    if (is_program_name(a->words.items[0]))
        return write_program(a->words.items[0]);
    const char *folder = a->words.items[0];
    char *name = name_after(folder), *word = text_shell_word(folder);
    failure why = {0};
    bool made = check_name(folder, name, &why) && write_folder(folder, name, &why);
    if (made)
        printf("Wrote the experiment %s, a vector add to change into your own.\n"
               "Its host code is experiment.c, and its kernels are the .cu files.\n\n"
               "  warplab %s --load %s\n"
               "  warplab run %s --load %s variant=all\n"
               "  warplab check %s --load %s\n",
               name, name, word, name, word, name, word);
    free(word);
    free(name);
    return made ? EXIT_ALL_OK : complain("%s", why.text);
}

const command new_command = {
    .name = "new",
    .usage = "FILE.cu | DIR",
    .summary = "start a program, an exercise or an experiment of your own",
    .details = "Writes a short CUDA program to FILE.cu. Or writes a working vector add into DIR, "
               "and names it after DIR. Any command that is "
               "given --load DIR compiles the folder and adds its experiment. No file is "
               "overwritten.",
    .options =
        (const option_info[]){
            {"exercise", 0, "NAME", "write that exercise of the course, to NAME.cu or FILE.cu"},
            {"copy", 0, "NAME", "likewise for the whole program; warplab list has the names"},
            {0},
        },
    .run = run,
};
