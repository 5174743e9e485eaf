#include "views/result_figures.h"

#include "lab/model/columns.h"
#include "lab/model/program_rows.h"
#include "lab/model/rows.h"
#include "views/format.h"

#include <math.h>

// Two of the usual labels would not leave their values room in a narrow column.
static const char *brief_label(const char *name) {
    return text_equal(name, "gflop_per_s")       ? "compute"
           : text_equal(name, "occupancy_limit") ? "capped by"
                                                 : format_label(name);
}

static void list_figures(const record *row, record *figures) {
    static const char *const shown =
        "result,gb_per_s,gflop_per_s,peak_pct,registers,spill_bytes,shared_bytes,occupancy_pct,"
        "occupancy_limit,waves,idle_sms,sectors,bank_conflicts,instructions,active_lanes_pct";
    field f = {0};
    while (row_next_parameter(row, &f))
        continue;
    for (bool late = false; f.name && record_next(row, &f); late |= text_equal(f.name, "format")) {
        bool ours = late ? column_find(f.name) != NULL : column_is_reserved(f.name);
        if (ours ? text_position(shown, f.name) < 0 : text_equal(f.name, "recorded"))
            continue;
        if (!ours && row_of_program(row)) // those are drawn with its kernels
            continue;
        const char *label = ours ? brief_label(f.name) : f.name;
        if (!isnan(row_figure(row, f.name)))
            record_set(figures, label, format_row_figure(row, f.name).text);
        else if (*f.value && isnan(record_number(row, f.name)))
            record_set(figures, label, f.value);
    }
}

// A long one takes more than one column.
int result_figures_draw(const record *row, const record *told, const canvas *c, int top) {
    enum { GUTTER = 3, NARROWEST = 23 + GUTTER, WIDEST = 26 + GUTTER };
    record figures = {0};
    list_figures(row, &figures);
    record repeats = {0};
    if (told)
        list_figures(told, &repeats);
    for (field f = {0}; record_next(&repeats, &f);)
        record_remove(&figures, f.name);
    record_free(&repeats);
    int page = c->width + GUTTER, columns = (int)fmax(1, fmin(4, floor(1.0 * page / NARROWEST)));
    int pitch = (int)fmin(WIDEST, floor(1.0 * page / columns)), column = 0, y = top;
    for (field f = {0}; record_next(&figures, &f);) {
        int width = text_width(f.name) + 1 + text_width(f.value) + GUTTER;
        int span = (int)fmin(columns, ceil(1.0 * width / pitch));
        if (column + span > columns) {
            column = 0;
            y++;
        }
        int x = canvas_text(c, column * pitch, y, ROLE_FAINT, f.name) + 1;
        column += span;
        int end = (int)fmin(page, fmax(column * pitch, span == columns ? width : 0)) - GUTTER;
        canvas_field(c, x, y, end - x, ALIGN_RIGHT, ROLE_PLAIN, f.value);
    }
    record_free(&figures);
    return y - top + (column > 0);
}
