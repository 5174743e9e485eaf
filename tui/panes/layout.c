#include "tui/panes/layout.h"

#include "tui/model/basics.h"

enum {
    NARROW_FORM = 27,
    WIDE_FORM = 30,
    WIDE_SCREEN = 120,
    SIDE_SCREEN = 150, // from this width, the view can have a pane beside it
    NARROW_VIEW = 53,
    WIDE_SIDE = 92,
    WIDE_VIEW = 88,
    SHORT_RUNS = 8,
    TALL_LESSON = 38,       // lines under a lesson's text, from which the runs get some
    LEAST_SPLIT_WIDTH = 64, // below these two, only one pane is shown
    LEAST_SPLIT_HEIGHT = 13,
};

bool rect_holds(rect r, int x, int y) {
    return x >= r.x && x < r.x + r.width && y >= r.y && y < r.y + r.height;
}

canvas rect_canvas(const canvas *screen, rect r) {
    return canvas_part(screen, r.x, r.y, r.width, r.height);
}

static rect cut_top(rect *room, int lines) {
    rect cut = {room->x, room->y, room->width, clamp(lines, 0, room->height)};
    room->y += cut.height;
    room->height -= cut.height;
    return cut;
}

static rect cut_bottom(rect *room, int lines) {
    lines = clamp(lines, 0, room->height);
    room->height -= lines;
    return (rect){room->x, room->y + room->height, room->width, lines};
}

static rect cut_left(rect *room, int columns) {
    rect cut = {room->x, room->y, clamp(columns, 0, room->width), room->height};
    room->x += cut.width;
    room->width -= cut.width;
    return cut;
}

static layout plan_without_side(const layout_options *o) {
    layout l = {0};
    rect room = {0, 0, o->width, o->height};
    l.header = cut_top(&room, 1);
    l.keys = cut_bottom(&room, 1);
    rect kept = room; // sizes come from this, so a long status shrinks only the bottom pane
    l.status = cut_bottom(&room, clamp(o->status_lines, 1, room.height / 4));
    if (o->lesson_lines)
        l.lesson = cut_top(&room, 2 + clamp(o->lesson_lines, 1, (o->height - 12) / 2));

    bool wide = room.width >= WIDE_SCREEN;
    bool needs_width = !wide && (o->wide_view || (o->lesson_lines && o->runs_in_front));
    if (o->enlarged || (needs_width && o->lesson_lines) || room.width < LEAST_SPLIT_WIDTH ||
        kept.height <= LEAST_SPLIT_HEIGHT) {
        l.strip = cut_top(&room, 1);
    } else if (o->lesson_lines) {
        if (room.height >= TALL_LESSON)
            l.runs = cut_bottom(&room, o->runs_in_front ? room.height / 2 : SHORT_RUNS);
        l.form = cut_left(&room, wide ? WIDE_FORM : NARROW_FORM);
        if (l.runs.height) {
            l.view = room;
            return l;
        }
    } else if (needs_width) {
        l.strip = cut_top(&room, 1);
        l.view = cut_top(&room, kept.height - 2 -
                                    clamp(kept.height / 4, 5, o->few_runs ? SHORT_RUNS : 20));
        l.runs = room;
        return l;
    } else {
        int runs = clamp(kept.height * 3 / 10 + 2, 6, o->few_runs ? SHORT_RUNS : 20);
        l.view = cut_top(&room, kept.height - 1 - runs);
        l.form = cut_left(&l.view, wide ? WIDE_FORM : NARROW_FORM);
        l.runs = room;
        return l;
    }
    *(o->runs_in_front ? &l.runs : &l.view) = room;
    return l;
}

// The source gets its width first, and what is left over at last.
layout layout_plan(const layout_options *o) {
    layout l = plan_without_side(o);
    if (o->side && o->width >= SIDE_SCREEN && l.view.height && !o->enlarged) {
        l.side = l.view;
        l.view = cut_left(&l.side, clamp(l.side.width - WIDE_SIDE, NARROW_VIEW, WIDE_VIEW));
    }
    return l;
}
