#include "views/explain/model.h"

#include "lab/base/text.h"
#include "lab/base/tokens.h"
#include "lab/model/program_rows.h"
#include "views/explain/lanes.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A line with no access can be selected from this share of the time, or from the second if it
// leaves lanes idle.
static const double NOTABLE_PCT = 10, NOTABLE_IDLE_PCT = 2;

// What the tracer could not place goes to the first line.
static int line_of(const explanation *x, const finding *f) {
    return f->line >= 1 && f->line <= x->code.count ? f->line : 1;
}

static int by_place(const void *left, const void *right, void *context) {
    const finding *a = left, *b = right;
    int order = line_of(context, a) - line_of(context, b) ?: (int)a->type - (int)b->type;
    if (order || a->type == FINDING_FAULT)
        return order ?: (int)a->fault.kind - (int)b->fault.kind;
    return (int)a->access.kind - (int)b->access.kind ?: (int)a->access.space - (int)b->access.space;
}

static void lay_out(explanation *x) {
    const finding *findings = x->findings.items;
    int next = 0, count = (int)x->findings.count;
    if (count > 0)
        qsort_r(x->findings.items, count, sizeof(finding), by_place, x);
    x->entries = allocate((size_t)x->code.count + count, sizeof(entry));
    for (int line = 1; line <= x->code.count; line++) {
        bool busy = next < count && line_of(x, &findings[next]) == line;
        bool beside = busy && findings[next].type != FINDING_FAULT;
        bool opening = x->count == 0 && !busy && !code_does_something(&x->code.lines[line - 1]);
        if (!opening)
            x->entries[x->count++] = (entry){line, beside ? next++ : NONE, true, busy};
        while (next < count && line_of(x, &findings[next]) == line)
            x->entries[x->count++] = (entry){line, next++, false, true};
    }
}

// A program's file has much else, so only its functions with findings stay, each with a blank line.
static void keep_busy_functions(explanation *x, const char *text) {
    int *function =
        allocate((size_t)x->code.count + 2, sizeof *function); // by line: its first line
    int line = 1, first = 0, depth = 0;
    const char *counted = text;
    for (token t = token_code_at(text); t.kind; t = token_after(t)) {
        for (; counted < t.start; counted++)
            if (*counted == '\n' && line < x->code.count)
                function[++line] = first;
        bool directive = token_among(t, "#");
        first = first || directive ? first : line;
        function[line] = function[line] ?: first;
        depth += token_among(t, "{") - token_among(t, "}");
        if (depth <= 0 && token_among(t, "};"))
            first = 0;
        t.end = directive ? strchrnul(t.end, '\n') : t.end;
    }
    bool *wanted = allocate((size_t)x->code.count + 2, sizeof *wanted);
    for (int i = 0; i < x->count; i++)
        wanted[function[x->entries[i].line]] |= x->entries[i].busy;
    wanted[0] = false;
    int kept = 0;
    for (const entry *e = x->entries; e < x->entries + x->count; e++)
        if (e->busy || wanted[function[e->line]] ||
            (!function[e->line] && wanted[function[e->line - 1]]))
            x->entries[kept++] = *e;
    x->count = kept;
    free(wanted);
    free(function);
}

// Kernels may share a line.
static void add_cost(explanation *x, const finding *f) {
    if (!x->costs)
        x->costs = allocate((size_t)x->code.count + 2, sizeof *x->costs);
    cost_finding *sum = &x->costs[line_of(x, f)];
    double instructions = sum->instructions + f->cost.instructions;
    if (instructions > 0)
        sum->active_lanes_pct += (f->cost.active_lanes_pct - sum->active_lanes_pct) *
                                 f->cost.instructions / instructions;
    sum->instructions = instructions;
    sum->share_pct += f->cost.share_pct;
}

static void add_notable_lines(explanation *x) {
    bool *accessed = allocate((size_t)x->code.count + 2, sizeof *accessed);
    FOR_FINDINGS(f, &x->findings) { accessed[line_of(x, f)] |= f->type == FINDING_ACCESS; }
    for (int line = 1; x->costs && line <= x->code.count; line++) {
        const cost_finding *cost = &x->costs[line];
        if (!accessed[line] &&
            cost->share_pct >= (has_idle_lanes(cost) ? NOTABLE_IDLE_PCT : NOTABLE_PCT))
            findings_add(&x->findings, (finding){FINDING_COST, line, .cost = *cost});
    }
    free(accessed);
}

// Faults come first, then warnings, then what wastes most: of the time, where that is known. Of
// lines that waste nothing, the busiest is of most interest.
static double interest(const explanation *x, const finding *f) {
    if (f->type == FINDING_FAULT)
        return f->fault.warning ? 1e300 : INFINITY;
    if (!x->costs)
        return request_waste(&f->access.total) + 1e-9 * f->access.total.requests;
    double excess = f->type == FINDING_ACCESS ? access_excess(&f->access) : 0;
    double wasted = f->type == FINDING_ACCESS  ? excess / (1 + excess)
                    : has_idle_lanes(&f->cost) ? 1 - f->cost.active_lanes_pct / 100
                                               : 0;
    return (x->costs[line_of(x, f)].share_pct + 1) * (wasted + 1e-3);
}

static void select_worst(explanation *x) {
    double worst = -1;
    for (int i = 0; i < x->count; i++) {
        const finding *f = finding_at(x, i);
        if (f && interest(x, f) > worst) {
            worst = interest(x, f);
            x->selected = i;
        }
    }
}

explanation *explanation_of_trace(const char *text, const finding_list *findings,
                                  const record *trace, const record *row) {
    explanation *x = allocate(1, sizeof *x);
    x->code = code_split(text);
    x->selected = NONE;
    x->cost_width = 11; // that of its heading
    if (trace)
        x->trace = record_copy(trace);
    if (row)
        x->row = record_copy(row);
    const char *file = findings_file(findings, "");
    FOR_FINDINGS(f, findings) {
        if (f->type == FINDING_SUMMARY) // a program also has one for each kernel
            x->summary = *f->kernel ? x->summary : f->summary;
        else if (*f->file && !text_equal(f->file, file))
            continue;
        else if (f->type == FINDING_COST)
            add_cost(x, f);
        else
            findings_add(&x->findings, *f);
        if (f->type == FINDING_ACCESS)
            x->cost_width = (int)fmax(x->cost_width, text_width(access_cost(&f->access).text));
        x->faults += is_fault(f);
        x->warnings += f->type == FINDING_FAULT && f->fault.warning;
    }
    add_notable_lines(x);
    lay_out(x);
    if (trace && row_of_program(trace))
        keep_busy_functions(x, text);
    select_worst(x);
    return x;
}

void explanation_free(explanation *x) {
    if (!x)
        return;
    code_free(&x->code);
    findings_free(&x->findings);
    record_free(&x->trace);
    record_free(&x->row);
    free(x->costs);
    free(x->entries);
    free(x);
}

// ---- The selection ----

void explanation_move(explanation *x, long steps) {
    int way = steps > 0 ? 1 : -1;
    for (int i = x->selected + way; steps != 0 && i >= 0 && i < x->count; i += way)
        if (finding_at(x, i)) {
            x->selected = i;
            steps -= way;
        }
}

int explanation_line(const explanation *x) {
    return x->selected == NONE ? 0 : x->entries[x->selected].line;
}

void explanation_select(explanation *x, int line) {
    for (int i = 0; i < x->count; i++)
        if (finding_at(x, i) &&
            labs((long)x->entries[i].line - line) < labs((long)explanation_line(x) - line))
            x->selected = i;
}

int entry_step(const explanation *x, int from, int lines) {
    int way = lines > 0 ? 1 : -1;
    for (int i = from + way; lines != 0 && i >= 0 && i < x->count; i += way)
        if (!x->brief || x->entries[i].busy) {
            from = i;
            lines -= way;
        }
    return from;
}

void explanation_click(explanation *x, int y) {
    if (y < x->heading || y >= x->heading + x->shown || x->count == 0)
        return;
    int index = entry_step(x, x->top, y - x->heading);
    if (finding_at(x, index))
        x->selected = index;
    else
        explanation_select(x, x->entries[index].line);
}
