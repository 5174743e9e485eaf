#include "tui/panes/dialog.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_WIDTH = 84 };

void dialog_close(dialog *d) {
    d->kind = DIALOG_NONE;
    text_replace(&d->title, NULL);
    text_replace(&d->text, NULL);
    menu_free(&d->menu);
}

void dialog_ask(dialog *d, dialog_kind kind, const char *title, const char *text, const char *offer,
                dialog_answer *answer) {
    dialog_close(d);
    *d = (dialog){.kind = kind,
                  .title = text_copy(title),
                  .text = text_copy(text),
                  .hint = kind == DIALOG_PATH ? "Enter accept  Tab complete  Esc cancel"
                                              : "Enter accept  Esc cancel",
                  .answer = answer};
    line_set(&d->line, offer, true);
}

void dialog_choose(dialog *d, const char *title, const char *text, const char *letters,
                   const char *hint, dialog_answer *answer) {
    dialog_ask(d, DIALOG_CHOICE, title, text, "", answer);
    d->letters = letters;
    d->hint = hint;
}

void dialog_pick(dialog *d, const char *title, const record *items, const char *ticked,
                 dialog_answer *answer) {
    dialog_ask(d, DIALOG_MENU, title, "", "", answer);
    menu_open(&d->menu, items, ticked);
}

void dialog_show(dialog *d, const char *title, const char *text) {
    dialog_choose(d, title, text, "", "any key closes", NULL);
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
static void give_answer(dialog *d, console *c, const char *answer) {
    dialog_kind kind = d->kind;
    failure why = {0};
    d->kind = DIALOG_NONE;
    if (!d->answer(c, answer, &why)) {
        d->kind = kind;
        d->problem = why;
        d->line.offered = false;
    }
}

static void help_input(dialog *d, uint32_t code) {
    if (code == INPUT_DOWN || code == 'j' || code == INPUT_WHEEL_DOWN)
        d->scroll++;
    else if (code == INPUT_UP || code == 'k' || code == INPUT_WHEEL_UP)
        d->scroll--;
    else if (code == INPUT_PAGE_DOWN || code == INPUT_PAGE_UP)
        d->scroll += code == INPUT_PAGE_UP ? -d->page : d->page;
    else
        dialog_close(d);
}

void dialog_input(dialog *d, input in, console *c) {
    if (d->kind == DIALOG_HELP) {
        help_input(d, in.code);
    } else if (in.code == INPUT_ESCAPE || in.code == CONTROL('c') ||
               (!d->answer && in.code < INPUT_CLICK)) {
        dialog_close(d);
    } else if (d->kind == DIALOG_MENU) {
        char *answer = menu_input(&d->menu, in) ? menu_answer(&d->menu) : NULL;
        if (answer)
            give_answer(d, c, answer);
        free(answer);
    } else if (d->kind == DIALOG_CHOICE) {
        char letter[2] = {in.code < 0x80 ? (char)tolower((int)in.code) : 0};
        if (*letter && strchr(d->letters, *letter))
            give_answer(d, c, letter);
    } else if (in.code == INPUT_ENTER) {
        char *answer = typed_text(d);
        give_answer(d, c, answer);
        free(answer);
    } else if (in.code == INPUT_TAB && d->kind == DIALOG_PATH) {
        complete_path(d);
    } else if (in.code < INPUT_CLICK) {
        line_input(&d->line, in.code);
    }
}

void dialog_draw_help(dialog *d, const canvas *screen, help_text *draw, const console *c) {
    d->page = screen->height - 3;
    int width = clamp(HELP_WIDTH, 0, screen->width);
    canvas nowhere = canvas_part(screen, 0, 0, width - 2, 0);
    int lines = draw(c, &nowhere, 0);
    int height = screen->width > HELP_WIDTH ? clamp(lines + 2, 0, screen->height) : screen->height;
    canvas frame = canvas_part(screen, (screen->width - width) / 2, (screen->height - height) / 2,
                               width, height);
    canvas_fill(&frame, ' ', ROLE_PLAIN);
    canvas inside = pane_frame(&frame, true, d->title);
    d->scroll = clamp(d->scroll, 0, lines - inside.height);
    draw(c, &inside, -d->scroll);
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

void dialog_draw(dialog *d, const canvas *screen) {
    if (d->kind == DIALOG_MENU) {
        menu_draw(&d->menu, screen, d->title, d->problem.text);
        return;
    }
    int width = screen->width;
    int text_lines = wrapped_lines(d->text, width - 4);
    int problem_lines = d->problem.status ? wrapped_lines(d->problem.text, width - 4) : 0;
    int field_lines = d->kind == DIALOG_CHOICE ? 0 : 2;
    int height = clamp(2 + text_lines + field_lines + problem_lines, 0, screen->height);
    // At the bottom, so that it hides the key bar and not the results.
    canvas frame = canvas_part(screen, 0, screen->height - height, width, height);
    canvas_fill(&frame, ' ', ROLE_PLAIN);
    pane_frame(&frame, true, d->title);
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
