#include "tui/panes/pane.h"

void hotspot_add(hotspots *spots, const canvas *area, rect r, click_target target, int which) {
    if (r.x < 0 || !canvas_at(area, r.x, r.y) || spots->count == COUNT_OF(spots->items))
        return;
    int offset = (int)(canvas_at(area, r.x, r.y) - spots->screen->cells);
    rect on_screen = {offset % spots->screen->stride, offset / spots->screen->stride,
                      clamp(r.width, 0, area->width - r.x), r.height};
    spots->items[spots->count++] = (hotspot){on_screen, target, which};
}

void hotspot_cover(hotspots *spots, const canvas *area, click_target target) {
    hotspot_add(spots, area, (rect){0, 0, area->width, area->height}, target, 0);
}

canvas pane_frame(const canvas *area, bool focused, const char *title) {
    return canvas_box(area, focused ? ROLE_ACCENT : ROLE_FAINT, title,
                      focused ? ROLE_ACCENT | STYLE_BOLD : ROLE_PLAIN);
}

void pane_caption(const canvas *area, style s, const char *text) {
    int width = clamp(text_width(text), 0, area->width - 6), y = area->height - 1;
    if (!width || y < 1)
        return;
    int x = canvas_text(area, area->width - width - 4, y, s, " ");
    canvas_text(area, canvas_field(area, x, y, width, ALIGN_LEFT, s, text), y, s, " ");
}

int wrapped_lines(const char *text, int width) {
    return canvas_wrap(&(canvas){.width = width > 0 ? width : 0}, 0, ROLE_PLAIN, text);
}
