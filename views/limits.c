#include "views/limits.h"

#include "views/format.h"

#include <math.h>

#define BRIEF_HEADING "Limits" // beside the bars, where there is no line for it above them

enum { GUTTER = 2, TIME_WIDTH = 9, SHORTEST_BAR = 3, READABLE_BAR = 10, LONGEST_BAR = 60 };

bool limits_of(const record *row, run_limits *limits) {
    static const char *const columns[LIMIT_BARS] = {"limit_memory_us",  "limit_l2_us",
                                                    "limit_shared_us",  "limit_arithmetic_us",
                                                    "limit_latency_us", "limit_launch_us"};
    limits->longest = 0;
    for (int i = 0; i < LIMIT_BARS; i++) {
        limits->us[i] = record_number(row, columns[i]);
        if (!(limits->us[i] >= 0 && isfinite(limits->us[i])))
            return false;
        if (limits->us[i] > limits->us[limits->longest])
            limits->longest = i;
    }
    return limits->us[limits->longest] > 0;
}

// Of the column that has `count` limits from `first`, with a space after it.
static int names_width(int first, int count) {
    int width = 0;
    for (int i = first; i < first + count; i++)
        width = (int)fmax(width, text_width(limit_names[i]) + 1);
    return width;
}

static void draw_column(const run_limits *limits, const canvas *c, int first, int bar, bool times) {
    int left = names_width(first, c->height);
    for (int y = 0; y < c->height; y++) {
        double us = limits->us[first + y];
        bool longest = first + y == (int)limits->longest;
        canvas_text(c, 0, y, longest ? STYLE_BOLD : ROLE_PLAIN, limit_names[first + y]);
        canvas_bar(c, left, y, bar * us / limits->us[limits->longest],
                   longest ? ROLE_WARNING : ROLE_ACCENT);
        if (times)
            canvas_field(c, left + bar, y, TIME_WIDTH, ALIGN_RIGHT,
                         longest ? STYLE_BOLD : ROLE_FAINT,
                         us > 0 ? format_estimate("time_us", us).text : "0");
    }
}

int limits_draw(const record *row, const canvas *c, int y, int most) {
    run_limits limits;
    if (most < 2 || !limits_of(row, &limits))
        return 0;
    int columns = most >= LIMITS_LINES ? 1 : most >= LIMIT_BARS / 2 ? 2 : 3;
    int lines = LIMIT_BARS / columns;
    bool heading = most > lines;
    int margin = heading ? 0 : text_width(BRIEF_HEADING) + GUTTER;
    int room = c->width - margin - GUTTER * (columns - 1);
    for (int first = 0; first < LIMIT_BARS; first += lines)
        room -= names_width(first, lines);
    bool times = room / columns >= READABLE_BAR + TIME_WIDTH;
    int bar = (int)fmin(LONGEST_BAR, floor(1.0 * room / columns) - times * TIME_WIDTH);
    if (bar < SHORTEST_BAR)
        return 0;
    if (heading && times)
        canvas_text(c, 0, y, ROLE_FAINT, "Limits: the time if only this held it up");
    else if (!heading)
        canvas_text(c, 0, y, ROLE_FAINT, BRIEF_HEADING);
    else
        canvas_textf(c, 0, y, ROLE_FAINT, "Limits, of which the longest is %s",
                     format_estimate("time_us", limits.us[limits.longest]).text);
    for (int first = 0, x = margin; first < LIMIT_BARS; first += lines) {
        int width = names_width(first, lines) + bar + times * TIME_WIDTH;
        canvas column = canvas_part(c, x, y + heading, width, lines);
        if (column.height == lines)
            draw_column(&limits, &column, first, bar, times);
        x += width + GUTTER;
    }
    return heading + lines;
}
