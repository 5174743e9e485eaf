#include "tui/panes/lesson_pane.h"

#include <stdlib.h>
#include <string.h>

// Drops the backquotes from the lines of `page`, and marks what they enclose.
static void mark_code(const canvas *page) {
    bool inside = false;
    for (int y = 0; y < page->height; y++) {
        cell *line = canvas_at(page, 0, y);
        int kept = 0;
        for (int x = 0; x < page->width; x++) {
            inside ^= line[x].code == '`';
            if (line[x].code != '`')
                line[kept++] =
                    (cell){line[x].code, inside ? ROLE_KEYWORD | STYLE_BOLD : line[x].style};
        }
        while (kept < page->width)
            line[kept++] = (cell){' '};
    }
}

// Returns the lines that it needs.
static int draw_text(const lesson_step *s, bool asking, const canvas *area) {
    int y = 0;
    if (*s->text && (asking || !*s->answer))
        y += canvas_wrap(area, y, ROLE_PLAIN, s->text);
    if (*s->question)
        y += canvas_wrap(area, y, STYLE_BOLD | (asking ? ROLE_ACCENT : 0), s->question);
    if (*s->answer && !asking)
        y += canvas_wrap(area, y, ROLE_PLAIN, s->answer);
    return y;
}

// Returns how many lines do not fit.
static int draw_scrolled(lesson_pane *p, const lesson_step *s, const canvas *area) {
    canvas ruler = canvas_part(area, 0, 0, area->width, 0);
    int hidden = draw_text(s, p->asking, &ruler) - area->height;
    p->scroll = clamp(p->scroll, 0, hidden);
    canvas page = canvas_new(area->width, p->scroll + area->height, area->unicode);
    draw_text(s, p->asking, &page);
    mark_code(&page);
    for (int y = 0; area->width && y < area->height; y++)
        memcpy(canvas_at(area, 0, y), canvas_at(&page, 0, p->scroll + y),
               (size_t)area->width * sizeof(cell));
    canvas_free(&page);
    return hidden;
}

int lesson_pane_lines(const lesson_pane *p, const canvas *screen) {
    canvas ruler = canvas_part(screen, 0, 0, screen->width - 4, 0);
    int before = draw_text(&p->lesson->steps[p->step], true, &ruler);
    int after = draw_text(&p->lesson->steps[p->step], false, &ruler);
    return clamp(before > after ? before : after, 1, screen->height);
}

void lesson_pane_draw(lesson_pane *p, hotspots *spots, const canvas *area) {
    const lesson_step *s = &p->lesson->steps[p->step];
    char *title = text_format("%zu/%zu  %s", p->step + 1, p->lesson->count, s->title);
    canvas_box(area, ROLE_FAINT, title, STYLE_BOLD);
    free(title);
    canvas inside = canvas_part(area, 2, 1, area->width - 4, area->height - 2);
    int hidden = draw_scrolled(p, s, &inside);
    char *caption =
        text_format("%s%s%s", hidden > 0 ? "< > scroll this text" : "",
                    hidden > 0 && p->asking ? ", " : "", p->asking ? "Space reveals" : "");
    pane_caption(area, *caption ? ROLE_ACCENT : ROLE_FAINT, *caption ? caption : p->lesson->title);
    free(caption);
    hotspot_cover(spots, area, CLICK_LESSON);
}

void lesson_pane_draw_prompt(const canvas *inside) {
    canvas_field(inside, 0, (inside->height - 1) / 2, inside->width, ALIGN_CENTRE, STYLE_BOLD,
                 "Make a prediction, then press Space.");
}
