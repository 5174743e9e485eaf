#include "tui/panes/cost_pane.h"

#include <stdlib.h>
#include <string.h>

static void update_explanation(cost_pane *p, const tracer *t, const variant_info *v) {
    const char *source = findings_file(&t->findings, source_that_ran(v, &t->row));
    char *text = source_text(v, source, &(failure){0});
    explanation_free(p->explanation);
    p->explanation = text ? explanation_of_trace(text, &t->findings, &t->row, NULL) : NULL;
    p->scroll = p->source && text_equal(p->source, source) ? p->scroll : 0;
    text_replace(&p->source, text_copy(source));
    p->trace_serial = t->serial;
    free(text);
}

char *cost_pane_draw(cost_pane *p, const tracer *t, const workspace *w, const canvas *area) {
    const record *row = tab_shown(w->tab);
    const variant_info *v =
        row ? catalogue_variant(w->tab->experiment, record_get(row, "variant"), NULL) : NULL;
    if (!v || !tracer_explains(t, w->tab->experiment, row))
        return NULL;
    if (p->trace_serial != t->serial)
        update_explanation(p, t, v);
    if (!p->explanation)
        return NULL;
    explanation_draw_costs(p->explanation, area, &p->scroll);
    return text_copy(*p->source == '/' ? basename(p->source) : p->source);
}

void cost_pane_free(cost_pane *p) {
    explanation_free(p->explanation);
    free(p->source);
}
