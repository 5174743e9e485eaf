// An explanation at a glance, for beside a result.
#include "views/explain/model.h"

#include "lab/base/text.h"
#include "views/explain/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHARE_WIDTH = 6, WIDE_CODE = 88, HANGING = 4, MOST_PIECES = 3 };

// A line of the source, a further piece of a long one, or a remark below it.
typedef struct {
    int line;
    const finding *remark; // or NULL
    double weight;         // how much it matters that this is in sight
    int from, to, x; // the piece's cells in its line, and where it starts; `to` is 0 for the rest
} cost_line;

static bool is_remarkable(const finding *f) {
    if (f->type == FINDING_ACCESS)
        return access_style(&f->access) != ROLE_GOOD;
    return f->type == FINDING_FAULT || has_idle_lanes(&f->cost);
}

// Indentation is the first thing to give way.
static int skipped_indent(const code_line *code, int width) {
    return width < WIDE_CODE ? code_indent(code) / 2 : 0;
}

// The space at which to break between `least` and `most`: after a comma if there is one in the
// later half, and never so late that only a bracket is left. 0 if there is none.
static int break_place(const char *text, int least, int most) {
    int space = 0, length = (int)strlen(text);
    for (int at = most; at > least && (!space || 2 * at > least + most); at--) {
        if (text[at] != ' ' || length - at <= HANGING)
            continue;
        if (text[at - 1] == ',' || text[at - 1] == ';')
            return at;
        space = space ? space : at;
    }
    return space;
}

// Breaks a line to fit `width`. Returns the number of pieces.
static int add_pieces(const code_line *code, cost_line piece, int width, cost_line *lines) {
    int length = text_width(code->text), count = 0, indent = code_indent(code);
    bool plain = length == (int)strlen(code->text); // a byte is a cell
    piece.from = skipped_indent(code, width);
    int hanging = (int)fmin(indent - piece.from + HANGING, width / 3.0);
    for (;; piece = (cost_line){piece.line, .from = piece.to + 1, .x = hanging}) {
        int end = piece.from + width - piece.x;
        if (plain && length > end && count + 1 < MOST_PIECES)
            piece.to = break_place(code->text, (int)fmax(piece.from, indent), end - 1);
        lines[count++] = piece;
        if (!piece.to)
            return count;
    }
}

static char *fault_text(const finding *f) {
    return text_format("↑ %s: %s", fault_names[f->fault.kind], f->fault.detail);
}

// A fault is wrapped, and `from` counts its lines.
static int add_fault(const finding *f, int line, int width, cost_line *lines) {
    char *text = fault_text(f);
    int count = (int)fmin(MOST_PIECES, canvas_wrap(&(canvas){.width = width}, 0, ROLE_PLAIN, text));
    for (int i = 0; i < count; i++)
        lines[i] = (cost_line){line, f, is_fault(f) ? 1e6 : 100, .from = i};
    free(text);
    return count;
}

// Returns how many there are.
static int list_lines(const explanation *x, int width, cost_line *lines) {
    int count = 0;
    for (int i = 0; i < x->count; i++) {
        const entry *e = &x->entries[i];
        const finding *f = finding_at(x, i);
        double share = x->costs ? x->costs[e->line].share_pct : e->busy;
        if (e->source)
            count += add_pieces(&x->code.lines[e->line - 1], (cost_line){e->line, NULL, share},
                                width, lines + count);
        if (f && f->type == FINDING_FAULT)
            count += add_fault(f, e->line, width, lines + count);
        else if (f && is_remarkable(f) && share >= 1)
            lines[count++] = (cost_line){e->line, f, share};
    }
    return count;
}

static bool starts_line(const cost_line *l) { return !l->remark && !l->x; }

static bool starts_function(const explanation *x, const cost_line *l) {
    const char *text = x->code.lines[l->line - 1].text;
    return starts_line(l) && (strstr(text, "__global__") || text_starts(text, "__device__"));
}

// The whole line from which most of the costs are in sight: the start of a function if that loses
// little, and else the middle one of those that show equally much.
static int best_top(const explanation *x, const cost_line *lines, int count, int height) {
    int first = 0, last = 0, function = 0;
    double most = -1, most_from_function = -1;
    for (int top = 0; top < count && count > height; top++) {
        double sum = 0;
        for (int i = top; i < top + height && i < count; i++)
            sum += lines[i].weight >= 1 ? round(lines[i].weight) : 0;
        first = sum > most ? top : first;
        last = sum > most || (sum == most && last == top - 1 && top + height <= count) ? top : last;
        most = fmax(most, sum);
        if (starts_function(x, &lines[top]) && sum > most_from_function) {
            function = top;
            most_from_function = sum;
        }
    }
    return most_from_function >= 0.8 * most ? function : (first + last) / 2;
}

static void draw_share(double share_pct, const canvas *c) {
    static const uint32_t levels[] = U"▁▂▃▄▅▆▇█";
    if (!(share_pct >= 0.5))
        return;
    char text[16];
    snprintf(text, sizeof text, "≈%.0f%%", fmin(share_pct, 100));
    style s = share_pct >= 20  ? ROLE_WARNING | STYLE_BOLD
              : share_pct >= 5 ? ROLE_PLAIN
                               : ROLE_FAINT;
    canvas_text(c, (int)fmax(0, SHARE_WIDTH - 2 - text_width(text)), 0, s, text);
    canvas_put(c, SHARE_WIDTH - 1, 0, levels[(int)fmin(7, share_pct / 6)],
               share_pct >= 20 ? ROLE_WARNING : ROLE_ACCENT);
}

static void draw_remark(const cost_line *l, const canvas *c, int indent) {
    const finding *f = l->remark;
    char *text;
    style s = ROLE_WARNING;
    if (f->type == FINDING_FAULT) {
        text = fault_text(f);
        canvas_wrap(c, -l->from, is_fault(f) ? ROLE_BAD | STYLE_BOLD : s, text);
        free(text);
        return;
    }
    if (f->type == FINDING_ACCESS) {
        figure cost = access_cost(&f->access);
        text =
            text_format("↑ %s %s: %s%s", space_names[f->access.space], access_names[f->access.kind],
                        cost.text, text_ends(cost.text, "sectors") ? " (taken/ideal)" : "");
        s = access_style(&f->access);
    } else {
        text = text_format("↑ %.0f%% of the lanes are idle", 100 - f->cost.active_lanes_pct);
    }
    canvas_field(c, indent, 0, c->width - indent, ALIGN_LEFT, s, text);
    free(text);
}

static void draw_piece(const code_line *code, const cost_line *l, const canvas *c) {
    canvas part = canvas_part(c, l->x, 0, l->to ? l->to - l->from + 1 : c->width, 1);
    code_draw(code, &part, l->from);
    if (l->to)
        canvas_put(&part, part.width - 1, 0, ' ', ROLE_PLAIN); // where it would say that it is cut
}

void explanation_draw_costs(const explanation *x, const canvas *c, int *scroll) {
    int digits = snprintf(NULL, 0, "%d", x->code.count), left = SHARE_WIDTH + digits + 2;
    cost_line *lines = allocate((size_t)x->count * 2 * MOST_PIECES + 1, sizeof *lines);
    int count = list_lines(x, c->width - left, lines), best = best_top(x, lines, count, c->height);
    int top = (int)fmax(0, fmin((double)best + *scroll, fmax(best, count - c->height)));
    *scroll = top - best;
    while (c->height > 2 * MOST_PIECES && top + 1 < count && !starts_line(&lines[top]))
        top++;
    for (int y = 0; y < c->height && top + y < count; y++) {
        const cost_line *l = &lines[top + y];
        const code_line *code = &x->code.lines[l->line - 1];
        canvas line = canvas_part(c, 0, y, c->width, 1),
               source = canvas_part(c, left, y, c->width - left, 1);
        if (l->remark) {
            draw_remark(l, &source, code_indent(code) - skipped_indent(code, source.width));
            continue;
        }
        if (x->costs && !l->x)
            draw_share(x->costs[l->line].share_pct, &line);
        if (!l->x)
            canvas_textf(&line, SHARE_WIDTH + 1, 0, ROLE_FAINT, "%*d", digits, l->line);
        draw_piece(code, l, &source);
    }
    free(lines);
}
