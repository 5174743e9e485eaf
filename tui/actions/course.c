#include "tui/actions/actions.h"

#include "lab/base/files.h"
#include "lab/model/course.h"
#include "lab/model/program_rows.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The worker is made for one program, so a new console takes this one's place.
static bool move_on(console *c, const char *lesson_name, const char *path, failure *why) {
    if (c->runner.journal.unsaved)
        return failure_set(why, WL_BAD_INPUT, "some runs are not saved: export them with e first");
    c->next.lesson = lesson_name ? text_copy(lesson_name) : NULL;
    c->next.program = path ? text_copy(path) : NULL;
    c->request = REQUEST_QUIT;
    return true;
}

// A file that is there already is taken as it is, so that earlier work can go on.
static bool open_own_file(console *c, const char *path, const char *text, failure *why) {
    if (!is_program_name(path))
        return failure_set(why, WL_BAD_INPUT, "the name of a program ends in .cu");
    if (access(path, F_OK) != 0 && !write_new_file(path, text, why))
        return false;
    char *checked = read_text_file(path, SOURCE_LIMIT, why);
    bool readable = checked != NULL;
    free(checked);
    return readable && move_on(c, NULL, path, why);
}

static bool take_exercise_name(console *c, const char *path, failure *why) {
    char *text = course_exercise(c->topic, path, why);
    bool opened = open_own_file(c, path, text, why);
    free(text);
    return opened;
}

static bool take_copy_name(console *c, const char *path, failure *why) {
    return open_own_file(c, path, course_program(c->topic, why), why);
}

static void ask_for_file(console *c, bool exercise) {
    char *offer = text_format("%s%s.cu", exercise ? "" : "my-", c->topic);
    char *text = text_format("Write %s to a file of your own, and open that. A file that is there "
                             "already is opened as it is.",
                             exercise ? "the exercise" : "the course's program");
    dialog_ask(&c->dialog, DIALOG_PATH, exercise ? "Exercise" : "Copy", text, offer,
               exercise ? take_exercise_name : take_copy_name);
    free(text);
    free(offer);
}

static void list_topics(console *c);

static bool take_part(console *c, const char *part, failure *why) {
    if (text_equal(part, "lesson"))
        return move_on(c, c->topic, NULL, why);
    if (text_equal(part, "program")) {
        char *path = course_program_file(c->topic, why);
        bool opened = path && move_on(c, NULL, path, why);
        free(path);
        return opened;
    }
    if (text_equal(part, "exercise"))
        ask_for_file(c, true);
    else
        list_topics(c);
    return true;
}

static void list_parts(console *c) {
    record parts = {0};
    record_set(&parts, "lesson", "a few steps over live runs, with questions");
    record_set(&parts, "program", "change its constants, and see the new times");
    record_set(&parts, "exercise", "write the kernel yourself, in a file of your own");
    record_set(&parts, "topics", "the whole course");
    dialog_pick(&c->dialog, c->topic, &parts, NULL, take_part);
    record_free(&parts);
}

static bool take_topic(console *c, const char *name, failure *why) {
    if (!(c->topic = course_topic_named(name)))
        return move_on(c, name, NULL, why);
    list_parts(c);
    return true;
}

static void list_topics(console *c) {
    text_list names = {0};
    lesson_names(&names);
    record topics = {0};
    for (size_t i = 0; i < names.count; i++) {
        char *title = lesson_title(names.items[i]);
        record_set(&topics, names.items[i], title);
        free(title);
    }
    dialog_pick(&c->dialog, "The course: start at the top", &topics, NULL, take_topic);
    record_free(&topics);
    text_list_free(&names);
}

void course_ask(console *c) {
    c->topic = course_topic_of_program(c->work->tab->name);
    (c->topic ? list_parts : list_topics)(c);
}

bool course_offer_copy(console *c) {
    const char *topic = course_topic_of_program(c->work->tab->name);
    if (!topic || !is_course_file(workspace_source(c->work)))
        return false;
    c->topic = topic;
    ask_for_file(c, false);
    return true;
}
