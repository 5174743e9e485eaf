#include "tui/dialog.h"

#include "tui/keys.h"
#include "tui/screen.h"
#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_WIDTH = 84 };

void dialog_close(console *c) {
    dialog *d = &c->dialog;
    d->kind = DIALOG_NONE;
    text_replace(&d->title, NULL);
    text_replace(&d->text, NULL);
}

void dialog_ask(console *c, dialog_kind kind, const char *title, const char *text,
                const char *offer, dialog_answer *answer) {
    dialog_close(c);
    c->dialog = (dialog){.kind = kind,
                         .title = text_copy(title),
                         .text = text_copy(text),
                         .hint = kind == DIALOG_PATH ? "Enter accept  Tab complete  Esc cancel"
                                                     : "Enter accept  Esc cancel",
                         .answer = answer};
    line_set(&c->dialog.line, offer, true);
}

void dialog_choose(console *c, const char *title, const char *text, const char *letters,
                   const char *hint, dialog_answer *answer) {
    dialog_ask(c, DIALOG_CHOICE, title, text, "", answer);
    c->dialog.letters = letters;
    c->dialog.hint = hint;
}

void dialog_show(console *c, const char *title, const char *text) {
    dialog_choose(c, title, text, "", "any key closes", NULL);
}

void dialog_help(console *c, int which) {
    (void)which;
    dialog_ask(c, DIALOG_HELP, "Keys", "", "", NULL);
}

static char *typed_text(const dialog *d) {
    char *text = line_text(&d->line);
    const char *home = getenv("HOME");
    if (d->kind != DIALOG_PATH || !home || !text_starts(text, "~/"))
        return text;
    char *path = text_format("%s%s", home, text + 1);
    free(text);
    return path;
}

// Cuts `text` to what it has in common with the start of `other`, in whole characters.
static void keep_common(char *text, const char *other) {
    size_t same = 0;
    while (text[same] && text[same] == other[same])
        same++;
    while (same && (text[same] & 0xc0) == 0x80)
        same--;
    text[same] = 0;
}

static void complete_path(dialog *d) {
    char *typed = typed_text(d), *common = NULL;
    const char *start = strrchr(typed, '/') ? strrchr(typed, '/') + 1 : typed;
    char *folder = text_format("%.*s", (int)(start - typed), typed);
    DIR *entries = opendir(*folder ? folder : ".");
    for (struct dirent *e; entries && (e = readdir(entries));) {
        if (!text_starts(e->d_name, start) || (*e->d_name == '.' && *start != '.'))
            continue;
        char *path = text_format("%s%s%s", folder, e->d_name, e->d_type == DT_DIR ? "/" : "");
        if (!common)
            common = text_copy(path);
        keep_common(common, path);
        free(path);
    }
    line_set(&d->line, common ? common : typed, false);
    if (entries)
        closedir(entries);
    free(common);
    free(folder);
    free(typed);
}

// The answer may open the next dialog.
static void give_answer(console *c, const char *answer) {
    dialog *d = &c->dialog;
    dialog_kind kind = d->kind;
    failure why = {0};
    d->kind = DIALOG_NONE;
    if (!d->answer(c, answer, &why)) {
        d->kind = kind;
        d->problem = why;
        d->line.offered = false;
    }
}

static void help_input(console *c, uint32_t code) {
    int page = c->layout.keys.y - 2;
    if (code == INPUT_DOWN || code == 'j' || code == INPUT_WHEEL_DOWN)
        c->dialog.scroll++;
    else if (code == INPUT_UP || code == 'k' || code == INPUT_WHEEL_UP)
        c->dialog.scroll--;
    else if (code == INPUT_PAGE_DOWN || code == INPUT_PAGE_UP)
        c->dialog.scroll += code == INPUT_PAGE_UP ? -page : page;
    else
        dialog_close(c);
}

void dialog_input(console *c, input in) {
    dialog *d = &c->dialog;
    if (d->kind == DIALOG_HELP) {
        help_input(c, in.code);
    } else if (in.code == INPUT_ESCAPE || in.code == CONTROL('c') ||
               (!d->answer && in.code < INPUT_CLICK)) {
        dialog_close(c);
    } else if (d->kind == DIALOG_CHOICE) {
        char letter[2] = {in.code < 0x80 ? (char)tolower((int)in.code) : 0};
        if (*letter && strchr(d->letters, *letter))
            give_answer(c, letter);
    } else if (in.code == INPUT_ENTER) {
        char *answer = typed_text(d);
        give_answer(c, answer);
        free(answer);
    } else if (in.code == INPUT_TAB && d->kind == DIALOG_PATH) {
        complete_path(d);
    } else if (in.code < INPUT_CLICK) {
        line_input(&d->line, in.code);
    }
}

static void draw_help(console *c, const canvas *screen) {
    int width = clamp(HELP_WIDTH, 0, screen->width);
    canvas nowhere = canvas_part(screen, 0, 0, width - 2, 0);
    int lines = keys_draw_help(c, &nowhere, 0);
    int height = screen->width > HELP_WIDTH ? clamp(lines + 2, 0, screen->height) : screen->height;
    canvas frame = canvas_part(screen, (screen->width - width) / 2, (screen->height - height) / 2,
                               width, height);
    canvas_fill(&frame, ' ', ROLE_PLAIN);
    canvas inside = screen_box(&frame, true, c->dialog.title);
    c->dialog.scroll = clamp(c->dialog.scroll, 0, lines - inside.height);
    keys_draw_help(c, &inside, -c->dialog.scroll);
    canvas_textf(&frame, 2, height - 1, ROLE_ACCENT, " %s closes ",
                 lines > inside.height ? "↑↓ scroll  any other key" : "any key");
}

static void draw_sides(const canvas *frame, uint32_t top, uint32_t side) {
    for (int y = 0; y < frame->height; y++) {
        uint32_t code = y == 0 || y == frame->height - 1 ? top : side;
        canvas_put(frame, 0, y, code, ROLE_ACCENT);
        canvas_put(frame, frame->width - 1, y, code, ROLE_ACCENT);
    }
}

void dialog_draw(console *c, const canvas *screen) {
    dialog *d = &c->dialog;
    if (d->kind == DIALOG_HELP)
        draw_help(c, screen);
    if (d->kind == DIALOG_HELP || d->kind == DIALOG_NONE)
        return;
    int width = screen->width;
    canvas ruler = canvas_part(screen, 0, 0, width - 4, 0);
    int text_lines = canvas_wrap(&ruler, 0, ROLE_PLAIN, d->text);
    int problem_lines = d->problem.status ? canvas_wrap(&ruler, 0, ROLE_PLAIN, d->problem.text) : 0;
    int field_lines = d->kind == DIALOG_CHOICE ? 0 : 2;
    int height = clamp(2 + text_lines + field_lines + problem_lines, 0, screen->height);
    // Over the key bar, whose keys do not work now; the figures stay in sight.
    canvas frame = canvas_part(screen, 0, screen->height - height, width, height);
    canvas_fill(&frame, ' ', ROLE_PLAIN);
    screen_box(&frame, true, d->title);
    if (!d->answer)
        draw_sides(&frame, 0x2500, ' ');
    canvas_textf(&frame, 2, height - 1, ROLE_ACCENT, " %s ", d->hint);

    canvas inside = canvas_part(&frame, 2, 1, width - 4, height - 2);
    int y = clamp(text_lines, 0, inside.height - field_lines - problem_lines);
    canvas above = canvas_part(&inside, 0, 0, inside.width, y);
    canvas_wrap(&above, 0, ROLE_PLAIN, d->text);
    if (field_lines) {
        y += y > 0;
        int x = canvas_text(&inside, 0, y, ROLE_ACCENT | STYLE_BOLD, "> ");
        canvas line = canvas_part(&inside, x, y++, inside.width - x, 1);
        line_draw(&d->line, &line);
    }
    if (problem_lines)
        canvas_wrap(&inside, y, ROLE_BAD | STYLE_BOLD, d->problem.text);
}
