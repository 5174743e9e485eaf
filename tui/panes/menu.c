#include "tui/panes/menu.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_MENU = 110, TICK_WIDTH = 4 };

void menu_open(menu *m, const record *items, const char *ticked) {
    *m = (menu){.several = ticked != NULL};
    for (field f = {0}; record_next(items, &f);) {
        text_list_add(&m->names, f.name);
        text_list_add(&m->descriptions, f.value);
    }
    text_list_split(&m->ticked, ticked ? ticked : "", ",");
}

void menu_free(menu *m) {
    text_list_free(&m->names);
    text_list_free(&m->descriptions);
    text_list_free(&m->ticked);
    *m = (menu){0};
}

static void toggle(menu *m) {
    text_list *t = &m->ticked;
    size_t at = text_list_find(t, m->names.items[m->selected]);
    if (at == t->count) {
        text_list_add(t, m->names.items[m->selected]);
        return;
    }
    free(t->items[at]);
    memmove(t->items + at, t->items + at + 1, (--t->count - at) * sizeof *t->items);
}

static int lines_moved(const menu *m, uint32_t code) {
    switch (code) {
    case INPUT_UP:
    case INPUT_WHEEL_UP:
    case 'k':
        return -1;
    case INPUT_DOWN:
    case INPUT_WHEEL_DOWN:
    case 'j':
        return 1;
    case INPUT_PAGE_UP:
        return -m->list.height;
    case INPUT_PAGE_DOWN:
        return m->list.height;
    case INPUT_HOME:
        return -(int)m->names.count;
    case INPUT_END:
        return (int)m->names.count;
    default:
        return 0;
    }
}

bool menu_input(menu *m, input in) {
    if (m->names.count == 0)
        return false;
    bool clicked = in.code == INPUT_CLICK && rect_holds(m->list, in.x, in.y);
    int place = clicked ? m->top + in.y - m->list.y : m->selected + lines_moved(m, in.code);
    m->selected = clamp(place, 0, (int)m->names.count - 1);
    if (m->several && (clicked || in.code == ' '))
        toggle(m);
    if (m->several && (in.code == 'u' || in.code == INPUT_DELETE)) {
        text_list_free(&m->ticked);
        return true;
    }
    return in.code == INPUT_ENTER || (clicked && !m->several);
}

char *menu_answer(const menu *m) {
    return m->several ? text_list_join(&m->ticked, ",") : text_copy(m->names.items[m->selected]);
}

static int widest(const text_list *texts) {
    int width = 0;
    for (size_t i = 0; i < texts->count; i++)
        width = clamp(text_width(texts->items[i]), width, WIDEST_MENU);
    return width;
}

static void draw_item(const menu *m, const canvas *line, int item, int names) {
    int x = 1;
    if (m->several) {
        bool ticked = text_list_find(&m->ticked, m->names.items[item]) < m->ticked.count;
        x = canvas_text(line, x, 0, ticked ? ROLE_GOOD | STYLE_BOLD : ROLE_FAINT,
                        ticked ? "[x] " : "[ ] ");
    }
    x = canvas_field(line, x, 0, names, ALIGN_LEFT, ROLE_PLAIN, m->names.items[item]) + 2;
    canvas_field(line, x, 0, line->width - x - 1, ALIGN_LEFT, ROLE_FAINT,
                 m->descriptions.items[item]);
    for (int i = 0; item == m->selected && i < line->width; i++)
        canvas_at(line, i, 0)->style = STYLE_REVERSE;
}

void menu_draw(menu *m, const canvas *screen, const char *title, const char *problem) {
    const char *hint = m->several ? " Space tick  Enter accept  u the usual ones  Esc cancel "
                                  : " ↑↓ select  Enter open  Esc cancel ";
    int count = (int)m->names.count, names = widest(&m->names);
    int wanted = m->several * TICK_WIDTH + names + widest(&m->descriptions) + 6;
    int width = clamp(clamp(wanted, text_width(hint) + 4, WIDEST_MENU), 0, screen->width);
    width = width + 8 > screen->width ? screen->width : width; // a narrow rim only distracts
    int below = wrapped_lines(problem, width - 4);
    int height = clamp(count + below + 2, 0, screen->height - (screen->height > 8 ? 2 : 0));
    rect place = {(screen->width - width) / 2, (screen->height - height) / 2, width, height};
    canvas frame = rect_canvas(screen, place);
    canvas_fill(&frame, ' ', ROLE_PLAIN);
    canvas inside = pane_frame(&frame, true, title);
    m->list =
        (rect){place.x + 1, place.y + 1, inside.width, clamp(inside.height - below, 0, count)};
    m->top = clamp(clamp(m->top, m->selected - m->list.height + 1, m->selected), 0,
                   count - m->list.height);
    for (int y = 0; y < m->list.height; y++) {
        canvas line = canvas_part(&inside, 0, y, inside.width, 1);
        draw_item(m, &line, m->top + y, names);
    }
    canvas text = canvas_part(&inside, 1, m->list.height, inside.width - 2, below);
    canvas_wrap(&text, 0, ROLE_BAD | STYLE_BOLD, problem);
    char *position = text_format("%d of %d", m->selected + 1, count);
    if (count > m->list.height)
        pane_caption(&frame, ROLE_FAINT, position);
    free(position);
    canvas_text(&frame, 2, height - 1, ROLE_ACCENT, hint);
}
