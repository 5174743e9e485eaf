#include "tui/model/lesson.h"

#include "lab/model/columns.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "tui/model/basics.h"
#include <ctype.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum { SETTING_LIMIT = 100, LINE_LIMIT = 4000 };

typedef struct {
    lesson *lesson;
    int line;
    lesson_step preface; // takes the directives that come before the first step
    bool paragraph_ended;
    failure *why;
} reader;

__attribute__((format(printf, 2, 3))) static bool refuse(reader *r, const char *format, ...) {
    char text[sizeof r->why->text];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return failure_set(r->why, WL_BAD_INPUT, "%s:%d: %s", r->lesson->name, r->line, text);
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    size_t size = strlen(text);
    while (size > 0 && strchr(" \t\r", text[size - 1]))
        text[--size] = 0;
    return text;
}

static lesson_step step_new(int line, const char *title, const char *experiment) {
    return (lesson_step){.line = line,
                         .title = text_copy(title),
                         .text = text_copy(""),
                         .question = text_copy(""),
                         .answer = text_copy(""),
                         .experiment = text_copy(experiment),
                         .view = text_copy("")};
}

static void step_free(lesson_step *s) {
    char *texts[] = {s->title, s->text, s->question, s->answer, s->experiment, s->view};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    record_free(&s->settings);
    record_free(&s->options);
    text_list_free(&s->sweep);
}

static lesson_step *open_step(reader *r) {
    return r->lesson->count ? &r->lesson->steps[r->lesson->count - 1] : &r->preface;
}

static bool begin_step(reader *r, const char *title) {
    lesson *l = r->lesson;
    if (l->count == LESSON_STEP_LIMIT)
        return refuse(r, "a lesson has at most %d steps", LESSON_STEP_LIMIT);
    lesson_step next = step_new(r->line, title, open_step(r)->experiment);
    next.settings = record_copy(&open_step(r)->settings);
    l->steps = reallocate(l->steps, l->count + 1, sizeof *l->steps);
    l->steps[l->count++] = next;
    return true;
}

static bool read_title(reader *r, const char *title) {
    if (r->lesson->title || r->lesson->count)
        return refuse(r, "a lesson has one title, at the top; a step starts with ## and a "
                         "comment with //");
    r->lesson->title = text_copy(title);
    return true;
}

// Lines join into a paragraph, but an item of a list keeps its own.
static bool read_prose(reader *r, const char *line) {
    if (!r->lesson->count)
        return refuse(r, "this text is in no step; start one with a line such as '## First run'");
    lesson_step *s = open_step(r);
    char **text = *s->question ? &s->answer : &s->text;
    const char *joint = r->paragraph_ended || text_starts(line, "- ") ? "\n" : " ";
    text_replace(text, text_format("%s%s%s", *text, **text ? joint : "", line));
    return true;
}

// Reads name=value words, quoted as for a shell, on top of those in `into`.
static bool read_pairs(reader *r, const char *words, record *into) {
    failure why = {0};
    record pairs = {0};
    char *request = text_format("lesson %s", words);
    bool ok = request_parse(request, &pairs, &why) || refuse(r, "%s", why.text);
    free(request);
    if (ok && !record_is(&pairs, "experiment", "lesson"))
        ok = refuse(r, "the experiment has a line of its own, such as '> experiment gemv'");
    record_remove(&pairs, "experiment");
    for (field f = {0}; ok && record_next(&pairs, &f);)
        record_set(into, f.name, f.value);
    record_free(&pairs);
    int count = 0;
    for (field f = {0}; record_next(into, &f);)
        count++;
    return ok && (count <= SETTING_LIMIT || refuse(r, "over %d settings", SETTING_LIMIT));
}

static bool read_experiment(reader *r, char *rest) {
    if (strpbrk(rest, " \t"))
        return refuse(r, "'> experiment' takes one name; settings go on a '> set' line");
    text_replace(&open_step(r)->experiment, text_copy(rest));
    record_free(&open_step(r)->settings);
    return true;
}

static bool read_set(reader *r, char *rest) {
    if (!*open_step(r)->experiment)
        return refuse(r, "name the experiment first, with a line such as '> experiment gemv'");
    return read_pairs(r, rest, &open_step(r)->settings);
}

static bool read_sweep(reader *r, char *rest) {
    if (open_step(r)->sweep.count)
        return refuse(r, "a step has one sweep; put both ranges on one line");
    record ranges = {0};
    bool ok = read_pairs(r, rest, &ranges);
    for (field f = {0}; ok && record_next(&ranges, &f);) {
        char *range = text_format("%s=%s", f.name, f.value);
        text_list_add(&open_step(r)->sweep, range);
        free(range);
    }
    record_free(&ranges);
    return ok;
}

// Ends the first word of `text`, in lower case, and returns what follows it.
static char *cut_word(char *text) {
    for (; *text && !strchr(" \t:", *text); text++)
        *text = (char)tolower((unsigned char)*text);
    if (*text)
        *text++ = 0;
    return trim(text);
}

static bool check_option(reader *r, field f) {
    if (text_position("column,x,y,x_scale,y_scale,line", f.name) < 0)
        return refuse(r, "a view takes column, x, y, x_scale, y_scale and line, not '%s'", f.name);
    if (text_ends(f.name, "_scale") && text_position("linear,log", f.value) < 0)
        return refuse(r, "%s is linear or log, not '%s'", f.name, f.value);
    return true;
}

static bool read_view(reader *r, char *rest) {
    lesson_step *s = open_step(r);
    if (*s->view)
        return refuse(r, "a step has one view");
    char *options = cut_word(rest);
    if (text_position(LESSON_VIEW_NAMES, rest) < 0)
        return refuse(r, "there is no view '%s'; the views are %s", rest, LESSON_VIEW_NAMES);
    text_replace(&s->view, text_copy(rest));
    bool ok = read_pairs(r, options, &s->options);
    for (field f = {0}; ok && record_next(&s->options, &f);)
        ok = check_option(r, f);
    return ok;
}

static bool read_ask(reader *r, char *rest) {
    if (*open_step(r)->question)
        return refuse(r, "a step asks one question");
    text_replace(&open_step(r)->question, text_copy(rest));
    return true;
}

static const struct {
    const char *name;
    bool (*read)(reader *r, char *rest);
    bool in_step;
} directives[] = {
    {"experiment", read_experiment, false},
    {"set", read_set, false},
    {"sweep", read_sweep, true},
    {"view", read_view, true},
    {"ask", read_ask, true},
};

static bool read_directive(reader *r, char *name) {
    char *rest = cut_word(name);
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (!text_equal(directives[i].name, name))
            continue;
        if (!*rest)
            return refuse(r, "nothing follows '> %s'", name);
        if (directives[i].in_step && !r->lesson->count)
            return refuse(r, "'> %s' belongs in a step, after a ## line", name);
        return directives[i].read(r, rest);
    }
    return refuse(r, "after > comes experiment, set, sweep, view or ask, not '%s'", name);
}

static bool read_line(reader *r, char *line) {
    if (strlen(line) > LINE_LIMIT)
        return refuse(r, "a line has at most %d bytes", LINE_LIMIT);
    if (text_starts(line, "//"))
        return true;
    bool ok = true;
    if (text_starts(line, "##"))
        ok = begin_step(r, trim(line + strspn(line, "#")));
    else if (*line == '#')
        ok = read_title(r, trim(line + 1));
    else if (*line == '>')
        ok = read_directive(r, trim(line + 1));
    else if (*line)
        ok = read_prose(r, line);
    r->paragraph_ended = !*line;
    return ok;
}

static bool check_whole(reader *r) {
    const lesson *l = r->lesson;
    r->line = 1;
    if (!l->title || !*l->title)
        return refuse(r, "a lesson starts with its title, on a line such as '# Reductions'");
    if (!l->count)
        return refuse(r, "the lesson has no step; each starts with a line such as '## First run'");
    r->line = l->steps[0].line;
    return *l->steps[0].experiment ||
           refuse(r, "the step has no experiment; add a line such as '> experiment gemv'");
}

bool lesson_parse(const char *name, const char *text, lesson *l, failure *why) {
    *l = (lesson){0};
    if (strlen(text) > LESSON_BYTE_LIMIT)
        return failure_set(why, WL_BAD_INPUT, "%s is over %d KiB, the limit for a lesson", name,
                           LESSON_BYTE_LIMIT >> 10);
    l->name = text_copy(name);
    reader r = {.lesson = l, .preface = step_new(0, "", ""), .why = why};
    char *copy = text_copy(text);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        r.line++;
        bool two_bytes = text_starts(rest + strcspn(rest, "\r\n"), "\r\n");
        ok = read_line(&r, trim(strsep(&rest, two_bytes ? "\n" : "\r\n")));
    }
    ok = ok && check_whole(&r);
    free(copy);
    step_free(&r.preface);
    if (!ok)
        lesson_free(l);
    return ok;
}

static bool check_range(const experiment_info *e, const char *range, failure *why) {
    char *name = text_copy(range), *typed = name;
    strsep(&typed, "=");
    const wl_parameter *p = catalogue_parameter(e, name, why);
    text_list values = {0};
    bool ok = p && (text_equal(range, "variant=all") || values_parse(p, typed, &values, why));
    text_list_free(&values);
    free(name);
    return ok;
}

static bool check_column(const experiment_info *e, const char *name, failure *why) {
    for (size_t i = 0; i < e->column_count; i++)
        if (text_equal(e->columns[i].name, name))
            return true;
    return column_find(name) || catalogue_parameter(e, name, NULL) ||
           failure_set(why, WL_BAD_INPUT, "%s has no result column '%s'", e->name, name);
}

static bool check_step(const lesson_step *s, const catalogue *c, failure *why) {
    // Playing a lesson runs no code that the command line does not name.
    if (is_program_name(s->experiment) && !catalogue_experiment(c, s->experiment, NULL))
        return failure_set(why, WL_BAD_INPUT,
                           "the program %s is needed: give its file after the lesson's",
                           s->experiment);
    const experiment_info *e = catalogue_experiment(c, s->experiment, why);
    record given = {0};
    bool ok = e && settings_read(e, &s->settings, &given, why);
    record_free(&given);
    for (size_t i = 0; ok && i < s->sweep.count; i++)
        ok = check_range(e, s->sweep.items[i], why);
    for (field f = {0}; ok && record_next(&s->options, &f);) {
        if (text_equal(f.name, "column"))
            ok = check_column(e, f.value, why);
        else if (text_position("x,y", f.name) >= 0)
            ok = catalogue_parameter(e, f.value, why) != NULL;
    }
    return ok;
}

bool lesson_check(const lesson *l, const catalogue *c, failure *why) {
    for (size_t i = 0; i < l->count; i++) {
        failure cause = {0};
        if (!check_step(&l->steps[i], c, &cause))
            return failure_set(why, WL_BAD_INPUT, "%s:%d: in this step, %s", l->name,
                               l->steps[i].line, cause.text);
    }
    return true;
}

void lesson_free(lesson *l) {
    for (size_t i = 0; i < l->count; i++)
        step_free(&l->steps[i]);
    free(l->steps);
    free(l->name);
    free(l->title);
    *l = (lesson){0};
}

int lesson_find_line(const char *text, const char *wanted) {
    if (!wanted[strspn(wanted, "0123456789")])
        return (int)strtol(wanted, NULL, 10);
    for (int line = 1; *text; line++) {
        size_t size = strcspn(text, "\n");
        if (!text_starts(text + strspn(text, " "), "//") &&
            memmem(text, size, wanted, strlen(wanted)))
            return line;
        text += size + (text[size] != 0);
    }
    return 0;
}
