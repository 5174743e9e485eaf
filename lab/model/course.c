#include "lab/model/course.h"

#include "lab/base/embedded.h"
#include "lab/base/files.h"
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *const course_topics[] = {"vector-add", "blur",          "transpose", "stencil",
                                     "matmul",     "histogram",     "reduction", "scan",
                                     "streams",    "matmul-tensor", NULL};

static const char *embedded_as(const char *format, const char *name) {
    char *path = text_format(format, name, name);
    const char *text = embedded_text(path);
    free(path);
    return text;
}

static const char *topic_before(const char *name, const char *ending) {
    const char *const *topic = course_topics;
    while (*topic && !(text_starts(name, *topic) && text_equal(name + strlen(*topic), ending)))
        topic++;
    return *topic;
}

const char *course_topic_named(const char *name) { return topic_before(name, ""); }

const char *course_topic_of_program(const char *experiment) {
    return topic_before(experiment, ".cu");
}

static bool check_topic(const char *topic, failure *why) {
    text_list names = {0};
    for (const char *const *known = course_topics; *known; known++)
        text_list_add(&names, *known);
    bool found =
        course_topic_named(topic) || unknown_name(why, "topic of the course", topic, &names);
    text_list_free(&names);
    return found;
}

const char *course_program(const char *topic, failure *why) {
    return check_topic(topic, why) ? embedded_as("examples/course/%s.cu", topic) : NULL;
}

char *course_exercise(const char *topic, const char *path, failure *why) {
    if (!check_topic(topic, why))
        return NULL;
    const char *text = embedded_as("examples/course/exercises/%s.cu", topic);
    const char *name = strstr(text, "\nwarplab check ") + strlen("\nwarplab check ");
    char *word = text_shell_word(basename(path)); // has no slash, so it cannot end the comment
    char *named = text_format("%.*s%s%s", (int)(name - text), text, word, strchr(name, ' '));
    free(word);
    return named;
}

static char *copy_path(const char *topic) {
    char *cache = user_folder("XDG_CACHE_HOME", ".cache");
    char *path = cache ? text_format("%s/course/%s.cu", cache, topic) : NULL;
    free(cache);
    return path;
}

static void write_text(FILE *stream, const void *text) { fputs(text, stream); }

static bool refresh_copy(char *path, const char *text, failure *why) {
    char *old = read_text_file(path, SOURCE_LIMIT, NULL), *slash = strrchr(path, '/');
    bool current = old && text_equal(old, text);
    free(old);
    if (current)
        return true;
    *slash = '\0';
    make_folders(path);
    *slash = '/';
    chmod(path, 0600);
    bool written = replace_file(path, write_text, text, why);
    chmod(path, 0400);
    return written;
}

char *course_program_file(const char *topic, failure *why) {
    const char *text = course_program(topic, why);
    char *path = text ? copy_path(topic) : NULL;
    if (text && !path)
        failure_set(
            why, WL_UNAVAILABLE,
            "the course needs a cache folder: set XDG_CACHE_HOME to one that you can write");
    if (path && refresh_copy(path, text, why))
        return path;
    free(path);
    return NULL;
}

bool is_course_file(const char *path) {
    const char *topic = course_topic_of_program(basename(path));
    char *copy = topic ? copy_path(topic) : NULL;
    bool same = copy && text_equal(copy, path);
    free(copy);
    return same;
}

const char *shown_path(const char *path) { return is_course_file(path) ? basename(path) : path; }

void lesson_names(text_list *names) {
    for (const char *const *topic = course_topics; *topic; topic++)
        text_list_add(names, *topic);
    for (const embedded_file *file = embedded_files; file->path; file++) {
        if (!text_starts(file->path, "kernels/") || !text_ends(file->path, ".lesson"))
            continue;
        char *name = strndup(basename(file->path), strcspn(basename(file->path), "."));
        text_list_add(names, name);
        free(name);
    }
}

const char *lesson_named(const char *name) {
    return embedded_as(
        course_topic_named(name) ? "examples/course/%s.lesson" : "kernels/%s/%s.lesson", name);
}

char *lesson_title(const char *name) {
    const char *title = lesson_named(name) + strlen("# ");
    return strndup(title, strcspn(title, "\n"));
}
