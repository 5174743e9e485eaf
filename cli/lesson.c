#include "cli/console.h"

#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include "tui/actions/actions.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ENDING ".lesson"

// "jacobi" for kernels/jacobi/jacobi.lesson, which the caller frees; NULL for another kind of file.
static char *lesson_name(const embedded_file *file) {
    if (!text_ends(file->path, ENDING))
        return NULL;
    const char *name = strrchr(file->path, '/') + 1;
    return text_format("%.*s", (int)(strlen(name) - strlen(ENDING)), name);
}

static int list_lessons(void) {
    failure why = {0};
    for (const embedded_file *file = embedded_files; file->path && !why.status; file++) {
        char *name = lesson_name(file);
        lesson l;
        if (name && lesson_parse(file->path, file->text, &l, &why)) {
            printf("%-10s %2zu steps  %s\n", name, l.count, l.title);
            lesson_free(&l);
        }
        free(name);
    }
    if (why.status)
        return complain("%s", why.text);
    puts("\nPlay one with `warplab lesson NAME`, or your own with `warplab lesson FILE`.");
    return EXIT_ALL_OK;
}

// A built-in lesson goes before a file of the same name, which ./NAME reaches.
static char *lesson_text(const char *wanted, failure *why) {
    text_list names = {0};
    char *text = NULL;
    for (const embedded_file *file = embedded_files; file->path && !text; file++) {
        char *name = lesson_name(file);
        if (name && text_equal(name, wanted))
            text = text_copy(file->text);
        if (name)
            text_list_add(&names, name);
        free(name);
    }
    if (!text && (strpbrk(wanted, "./") || access(wanted, F_OK) == 0))
        text = read_text_file(wanted, LESSON_BYTE_LIMIT, why);
    else if (!text)
        unknown_name(why, "lesson", wanted, &names);
    text_list_free(&names);
    return text;
}

static int play(const arguments *a, const lesson *l) {
    console *c = console_begin(a);
    if (!c)
        return EXIT_USAGE;
    failure why = {0};
    if (!lesson_check(l, workspace_catalogue(c->work), &why)) {
        console_close(c);
        return complain("%s", why.text);
    }
    player_start(c, l);
    return console_play(c);
}

static int run(const arguments *a) {
    if (!a->words.count)
        return list_lessons();
    if (a->words.count > 1)
        return complain("lesson takes one name or file, and '%s' is a second", a->words.items[1]);
    failure why = {0};
    lesson l;
    char *text = lesson_text(a->words.items[0], &why);
    bool read = text && lesson_parse(a->words.items[0], text, &l, &why);
    free(text);
    if (!read)
        return complain("%s", why.text);
    int status = play(a, &l);
    lesson_free(&l);
    return status;
}

const command lesson_command = {
    .name = "lesson",
    .usage = "[NAME | FILE [PROGRAM.cu]]",
    .summary = "a guided demo in the console; alone, the list",
    .details =
        "Space goes on and Backspace goes back, and the console's other keys stay live. With "
        "no GPU a lesson shows estimates, or results recorded on a real card, and names them so.",
    .options = console_options,
    .uses_worker = true,
    .run = run,
};
