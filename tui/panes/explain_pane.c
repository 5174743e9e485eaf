#include "tui/panes/explain_pane.h"

#include "lab/model/course.h"
#include "tui/model/lesson.h"
#include <stdlib.h>

static bool update_explanation(explain_pane *p, const runner *r, failure *why) {
    const finished_trace *trace = &r->trace;
    const record *row = workspace_current_row(r->work);
    row = row == &r->work->tab->provisional ? NULL : row; // it changes in place
    bool same_trace = p->explanation && p->trace_serial == trace->serial;
    if (same_trace && p->row == row && !p->line_wanted)
        return true;
    const variant_info *v = tab_variant(r->work->tab);
    const char *source = findings_file(&trace->findings, source_that_ran(v, &trace->row));
    char *text = source_text(v, source, why);
    if (!text)
        return false;
    // The selection stays on its line across traces of one file, unless there is a fault to show.
    int line = p->line_wanted ? lesson_find_line(text, p->line_wanted) : 0;
    if (!line && (same_trace || (p->explanation && text_equal(p->source, source) &&
                                 !findings_first_fault(&trace->findings))))
        line = explanation_line(p->explanation);
    explain_pane_free(p);
    *p = (explain_pane){NULL, explanation_of_trace(text, &trace->findings, &trace->row, row), NULL,
                        trace->serial, row};
    p->source = text_copy(source);
    if (line)
        explanation_select(p->explanation, line);
    free(text);
    return true;
}

char *explain_pane_draw(explain_pane *p, const runner *r, hotspots *spots, const canvas *area) {
    const finished_trace *trace = &r->trace;
    failure why = {0};
    if (!runner_has_trace(r))
        failure_set(&why, WL_UNAVAILABLE, "%s",
                    r->series ? "The trace starts when this series ends."
                              : "Tracing these settings on the emulator…");
    else if (!trace->row.size)
        failure_set(&why, WL_CANCELLED, "The trace was cancelled; r starts it again.");
    else if (!trace->findings.count ||
             (!row_ok(&trace->row) && row_status(&trace->row) != WL_WRONG &&
              !findings_first_fault(&trace->findings)))
        failure_set(&why, WL_UNAVAILABLE, "There is no trace: %s",
                    record_get(&trace->row, "message"));
    if (why.status || !update_explanation(p, r, &why)) {
        canvas_wrap(area, 0, ROLE_PLAIN, why.text);
        return text_copy("");
    }
    explanation_draw(p->explanation, area);
    hotspot_cover(spots, area, CLICK_EXPLANATION);
    return text_format("%s, traced on the emulator%s", shown_path(p->source),
                       p->row && row_recorded(p->row) ? "; the card's figures are recorded" : "");
}

void explain_pane_free(explain_pane *p) {
    explanation_free(p->explanation);
    free(p->line_wanted);
    free(p->source);
}
