// What Explain says of the whole solve. The estimate, the totals and the limits are the trace's. A
// run on a card adds its time, and its hardware figures and diagnosis replace the estimated ones.
#include "views/explain/model.h"

#include "lab/model/rows.h"
#include "views/format.h"
#include "views/limits.h"

#include <math.h>
#include <stdlib.h>

static const record *row_with(const record *first, const record *second, const char *column) {
    return record_has(first, column) ? first : second;
}

static void add_and_free(text_list *parts, char *text) {
    text_list_add(parts, text);
    free(text);
}

static void add_times(text_list *parts, const record *card, const record *estimate) {
    if (!row_emulated(card) && !isnan(row_time(card))) {
        char *origin = row_brief_origin(card);
        add_and_free(parts, text_format("%s %s%s", format_row_time(card).text,
                                        row_recorded(card) ? "" : "on ", origin));
        free(origin);
    }
    if (row_estimated(estimate))
        add_and_free(parts, text_format("%s, estimated for %s", format_row_time(estimate).text,
                                        record_get(estimate, "estimated_for")));
}

static void add_totals(text_list *parts, const record *row) {
    double sectors = round(record_number(row, "sectors"));
    double ideal = round(record_number(row, "ideal_sectors"));
    double conflicts = round(record_number(row, "bank_conflicts"));
    if (sectors >= 0 && ideal >= 0)
        add_and_free(parts, text_format("%s/%s sectors", format_column("sectors", sectors).text,
                                        format_column("sectors", ideal).text));
    if (conflicts > 0)
        add_and_free(parts, text_format("%s bank conflict%s",
                                        format_column("bank_conflicts", conflicts).text,
                                        conflicts == 1 ? "" : "s"));
    if (record_has(row, "instructions") && figure_is_estimate(row, "instructions"))
        add_and_free(parts,
                     text_format("%s instructions", format_row_figure(row, "instructions").text));
}

// The parts that fit in `width` cells; always the first.
static char *summary_text(const explanation *x, int width) {
    text_list parts = {0};
    add_times(&parts, &x->row, row_with(&x->trace, &x->row, "estimated_us"));
    add_totals(&parts, row_with(&x->trace, &x->row, "ideal_sectors"));
    text_list kept = {parts.items, 0};
    for (int used = 0; kept.count < parts.count; kept.count++) {
        used += text_width(parts.items[kept.count]) + (kept.count ? 2 : 0);
        if (kept.count && used > width)
            break;
    }
    char *text = text_list_join(&kept, "; ");
    text_list_free(&parts);
    return text;
}

static char *hardware_text(const record *row, bool room) {
    if (!record_has(row, "registers"))
        return text_copy("");
    figure registers = format_row_figure(row, "registers");
    figure occupancy = format_row_figure(row, "occupancy_pct");
    double spills = record_number(row, "spill_bytes"), idle = record_number(row, "idle_sms");
    if (!room)
        return text_format("%s registers, occupancy %s, %s idle SMs", registers.text,
                           occupancy.text, format_number(idle).text);
    char local[80] = "";
    if (spills > 0)
        snprintf(local, sizeof local, "%s of local memory, ", format_bytes(spills).text);
    else if (spills == 0)
        COPY_TEXT(local, "no spills, ");
    return text_format("%s registers, %s%s of shared memory. Occupancy %s, limited by %s. "
                       "%s waves, %s idle SMs.",
                       registers.text, local, format_bytes(record_number(row, "shared_bytes")).text,
                       occupancy.text, record_get(row, "occupancy_limit"),
                       format_row_figure(row, "waves").text, format_number(idle).text);
}

// Takes the text's lines from `spare` if they are there, and otherwise leaves the text out.
static const char *fitting(const char *text, int width, int *spare) {
    int lines = canvas_wrap(&(canvas){.width = width}, 0, ROLE_PLAIN, text);
    if (lines > *spare)
        return "";
    *spare -= lines;
    return text;
}

int draw_solve_figures(const explanation *x, const canvas *c, int most) {
    const record *limited = row_with(&x->trace, &x->row, "limit_launch_us");
    const record *hardware = row_with(&x->row, &x->trace, "registers");
    char *brief = summary_text(x, c->width), *whole = summary_text(x, INT32_MAX);
    char *few = hardware_text(hardware, false), *many = hardware_text(hardware, true);

    // Lines are handed out in the order of importance.
    canvas none = {.width = c->width};
    int spare = most - 1; // the first is the summary's or, failing that, the hardware's
    int bars = limits_draw(limited, &none, 0, spare < 2 ? spare : 2);
    spare -= bars;
    const char *diagnosis = record_get(row_with(&x->row, &x->trace, "diagnosis"), "diagnosis");
    diagnosis = fitting(diagnosis, c->width, &spare);
    spare++;
    const char *summary = fitting(whole, c->width, &spare);
    spare -= !*summary && *brief;
    const char *figures = fitting(many, c->width, &spare);
    figures = *figures ? figures : fitting(few, c->width, &spare);
    const char *note = fitting(x->summary.note, c->width, &spare);
    const char *caveat =
        fitting(record_get(row_with(&x->trace, &x->row, "estimate_note"), "estimate_note"),
                c->width, &spare);
    bars = (int)fmin(bars + spare, spare >= 2 * LIMITS_LINES ? LIMITS_LINES : LIMITS_HALF_LINES);

    int y = canvas_wrap(c, 0, ROLE_PLAIN, summary);
    if (!*summary && *brief)
        canvas_field(c, 0, y++, c->width, ALIGN_LEFT, ROLE_PLAIN, brief);
    y += limits_draw(limited, c, y, bars);
    y += canvas_wrap(c, y, STYLE_BOLD, diagnosis);
    y += canvas_wrap(c, y, ROLE_PLAIN, figures);
    y += canvas_wrap(c, y, ROLE_FAINT, caveat);
    y += canvas_wrap(c, y, ROLE_FAINT, note);
    free(brief);
    free(whole);
    free(few);
    free(many);
    return y;
}
