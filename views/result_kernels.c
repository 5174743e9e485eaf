#include "views/result_kernels.h"

#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "views/format.h"

#include <math.h>
#include <stdlib.h>

enum { GAP = 2, LEAST_NAME = 10, LEAST_BAR = 4, LONGEST_BAR = 40 };

typedef struct {
    kernel_entry entry;
    char launch[128];
    figure time;
    size_t rank; // how many are slower
} line;

static size_t read_lines(const record *row, line **lines) {
    size_t count = 0;
    kernel_entry k;
    for (const char *at = record_get(row, "kernels"); kernel_entry_read(&at, &k);) {
        *lines = reallocate(*lines, count + 1, sizeof **lines);
        line *l = &(*lines)[count++];
        *l = (line){k, .time = row_emulated(row) && !isnan(k.us) ? format_estimate("time_us", k.us)
                                                                 : format_time(k.us)};
        snprintf(l->launch, sizeof l->launch, "%.0f× <<<%s, %s>>>", k.launches, k.grid, k.block);
    }
    for (line *a = *lines; a < *lines + count; a++)
        for (const line *b = *lines; b < *lines + count; b++)
            a->rank += b->entry.us > a->entry.us || (!(b->entry.us < a->entry.us) && b < a);
    return count;
}

int result_kernels_draw(const record *row, const canvas *c, int top, int most) {
    line *lines = NULL;
    size_t count = row_of_program(row) && most > 0 ? read_lines(row, &lines) : 0;
    size_t shown = count <= (size_t)most ? count : most > 1 ? (size_t)most - 1 : 1;
    double names = 0, launches = 0, times = 0, longest_us = 0;
    for (const line *l = lines; l < lines + count; l++) {
        names = fmax(names, l->rank < shown ? text_width(l->entry.name) : 0);
        launches = fmax(launches, l->rank < shown ? text_width(l->launch) : 0);
        times = fmax(times, text_width(l->time.text));
        longest_us = fmax(longest_us, l->entry.us);
    }
    // The bar gives way first, and then the name.
    names = fmin(names, fmax(LEAST_NAME, c->width - launches - times - 2));
    double spare = c->width - names - launches - times;
    bool tight = spare >= 3 + LEAST_BAR && spare < 3 * GAP + LEAST_BAR;
    int gap = spare >= 2 * GAP && !tight ? GAP : 1;
    double bar = spare - 3 * gap >= LEAST_BAR ? fmin(spare - 3 * gap, LONGEST_BAR) : 0;
    launches = fmax(0, fmin(launches, c->width - names - times - 2 * gap));
    int y = top, bar_x = (int)(names + launches) + 2 * gap;
    for (const line *l = lines; l < lines + count; l++) {
        if (l->rank >= shown || y - top >= most)
            continue;
        canvas_field(c, 0, y, (int)names, ALIGN_LEFT, ROLE_PLAIN, l->entry.name);
        canvas_field(c, (int)names + gap, y, (int)launches, ALIGN_LEFT, ROLE_FAINT, l->launch);
        if (bar > 0 && l->entry.us > 0)
            canvas_bar(c, bar_x, y, bar * fmin(1, l->entry.us / longest_us), ROLE_ACCENT);
        canvas_field(c, bar_x + (bar > 0 ? (int)bar + gap : 0), y++, (int)times, ALIGN_RIGHT,
                     ROLE_PLAIN, l->time.text);
    }
    if (shown < count && y - top < most)
        canvas_textf(c, 0, y++, ROLE_FAINT, "and %zu quicker kernels", count - shown);
    free(lines);
    return y - top;
}
