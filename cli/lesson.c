#include "cli/console.h"

#include "lab/base/files.h"
#include "lab/model/course.h"
#include "lab/model/program_rows.h"
#include "tui/actions/actions.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int list_lessons(void) {
    text_list names = {0};
    lesson_names(&names);
    failure why = {0};
    lesson l;
    for (size_t i = 0; i < names.count; i++) {
        if (!lesson_parse(names.items[i], lesson_named(names.items[i]), &l, &why))
            break;
        if (i == 0 ||
            !course_topic_named(names.items[i]) != !course_topic_named(names.items[i - 1]))
            puts(i == 0 ? "The course, in order:" : "\nOn the built-in experiments:");
        printf("%-13s %2zu steps  %s\n", names.items[i], l.count, l.title);
        lesson_free(&l);
    }
    text_list_free(&names);
    if (why.status)
        return complain("%s", why.text);
    puts("\nPlay one with `warplab lesson NAME`, or your own with `warplab lesson FILE`.");
    return EXIT_ALL_OK;
}

// A built-in lesson goes before a file of the same name, which ./NAME reaches.
static char *lesson_text(const char *wanted, failure *why) {
    if (lesson_named(wanted))
        return text_copy(lesson_named(wanted));
    if (strpbrk(wanted, "./") || access(wanted, F_OK) == 0)
        return read_text_file(wanted, LESSON_BYTE_LIMIT, why);
    text_list names = {0};
    lesson_names(&names);
    unknown_name(why, "lesson", wanted, &names);
    text_list_free(&names);
    return NULL;
}

// A lesson on a program of the course gets that, unless the command names a file. In a user's
// lesson, a file of that name here is more likely what is meant.
static bool add_program(arguments *a, const lesson *l, failure *why) {
    for (size_t i = 0; i < l->count && a->client.files.count == 0 && !why->status; i++) {
        const char *name = l->steps[i].experiment, *topic = course_topic_of_program(name);
        bool meant = topic && (lesson_named(l->name) || access(name, F_OK) != 0);
        char *path = meant ? course_program_file(topic, why) : NULL;
        if (path)
            text_list_add(&a->client.files, path);
        free(path);
    }
    return why->status == WL_OK;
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
    return console_play(c, a);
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
    arguments with_program = *a;
    int status =
        add_program(&with_program, &l, &why) ? play(&with_program, &l) : complain("%s", why.text);
    if (a->client.files.count == 0)
        text_list_free(&with_program.client.files);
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
