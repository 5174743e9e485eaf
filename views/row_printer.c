// The part of table.h that prints rows as they finish. The columns are fixed before the rows are
// known, so their widths come from what was asked for.
#include "views/table.h"

#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "views/column_set.h"
#include "views/convergence.h"

#include <stdlib.h>
#include <string.h>

struct row_printer {
    FILE *stream;
    display display;
    table_layout layout;
    column_set chosen, convergence;
    size_t count;
    bool refined, card_named;
};

// The width of the widest value that the user gave a parameter; 0 unless there are several.
static int swept_width(const wl_parameter *p, const text_list *swept) {
    text_list values = {0};
    size_t length = strlen(p->name);
    for (size_t i = 0; swept && i < swept->count; i++)
        if (text_starts(swept->items[i], p->name) && swept->items[i][length] == '=')
            values_parse(p, swept->items[i] + length + 1, &values, &(failure){0});
    int width = 0;
    for (size_t i = 0; values.count > 1 && i < values.count; i++)
        width = text_width(values.items[i]) > width ? text_width(values.items[i]) : width;
    text_list_free(&values);
    return width;
}

row_printer *row_printer_new(const experiment_info *e, const text_list *swept, const char *columns,
                             FILE *stream) {
    row_printer *p = allocate(1, sizeof *p);
    p->stream = stream;
    p->display = display_of(stream);
    column_set_read(&p->chosen, columns);
    int longest = 0;
    for (size_t i = 0; i < e->variant_count; i++)
        if (text_width(e->variants[i].name) > longest)
            longest = text_width(e->variants[i].name);
    layout_add_parameter(&p->layout, "variant", longest, false, RANK_ALWAYS);
    for (const wl_parameter *q = e->parameters; q < e->parameters + e->parameter_count; q++) {
        if (text_equal(q->name, "variant"))
            continue;
        int width = swept_width(q, swept);
        p->refined |= width && parameter_refines(q->name);
        if (width || (role_of(q) == PARAMETER_LAUNCH && !p->chosen.replaces))
            layout_add_parameter(&p->layout, q->name, width, q->kind <= WL_REAL,
                                 width ? RANK_ALWAYS : RANK_LAUNCH);
    }
    return p;
}

static void name_card(row_printer *p, const record *row) {
    char *line =
        text_format("Figures with ≈ are estimated for %s.", record_get(row, "estimated_for"));
    display_line(&p->display, p->stream, ROLE_FAINT, line);
    free(line);
    p->card_named = true;
}

static void add_usual_columns(row_printer *p, const record *row) {
    bool emulated = row_emulated(row), counted = record_has(row, "limit_launch_us");
    const char *wanted = emulated  ? "speedup,gb_per_s,sectors,bank_conflicts,limited_by,error"
                         : counted ? "speedup,sectors,bank_conflicts,limited_by,error"
                                   : "noise_pct,speedup,gb_per_s,peak_pct,error";
    if (row_of_program(row))
        wanted = emulated || record_has(row, "sectors")
                     ? "total_us,sectors,bank_conflicts,limited_by,error"
                     : "total_us,registers,occupancy_pct,error";
    for (size_t i = 0; i < LAYOUT_EXTRAS; i++)
        if (text_position(wanted, layout_extras[i].name) >= 0)
            layout_add_extra(&p->layout, i, emulated);
    // In a sweep, what limits each run says more than the CPU's time does.
    for (table_column *c = p->layout.columns; c < p->layout.columns + p->layout.count; c++) {
        if (c->rank == RANK_ALWAYS)
            continue;
        if (text_equal(c->name, "limited_by") && !p->refined)
            c->rank = RANK_OUTCOME;
        else if (text_equal(c->name, "speedup") && (emulated || counted))
            c->rank = RANK_EXTRA + 5;
    }
}

static void start(row_printer *p, const record *row) {
    layout_add_time(&p->layout, row_time_origin(row), row_emulated(row));
    if (p->refined && !p->chosen.replaces)
        column_set_of_convergence(&p->convergence, row);
    column_set_widen(&p->convergence, row, true);
    column_set_add_to(&p->convergence, &p->layout, RANK_VARIES);
    column_set_widen(&p->chosen, row, true);
    column_set_add_to(&p->chosen, &p->layout, RANK_ALWAYS);
    if (!p->chosen.replaces)
        add_usual_columns(p, row);
    layout_add(&p->layout, (table_column){"status", "status", (int)strlen("compile-error")});
    layout_fit(&p->layout, p->chosen.replaces ? INT16_MAX : p->display.width);
    if (row_estimated(row))
        name_card(p, row);
    layout_print_heading(&p->layout, &p->display, p->stream);
}

void row_printer_add(row_printer *p, const record *row) {
    if (p->count++ == 0)
        start(p, row);
    if (!p->card_named && row_estimated(row))
        name_card(p, row);
    layout_print_row(&p->layout, &p->display, p->stream, row, p->count, "");
    fflush(p->stream);
}

void row_printer_free(row_printer *p) {
    column_set_free(&p->chosen);
    column_set_free(&p->convergence);
    free(p);
}
