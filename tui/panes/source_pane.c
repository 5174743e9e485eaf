#include "tui/panes/source_pane.h"

#include "lab/model/course.h"
#include "tui/model/lesson.h"
#include <stdlib.h>
#include <string.h>

// For a fork, the variant that it was copied from.
static const variant_info *variant_before(const experiment_info *e, const variant_info *v) {
    if (v->origin == ORIGIN_FORK)
        return catalogue_variant(e, v->host_variant, NULL);
    while (v->origin != ORIGIN_PROGRAM && v-- > e->variants)
        if (*v->source)
            return v;
    return NULL;
}

// Every variant opens with a comment of its own, so a difference is shown from below that.
static int first_code_line(const char *text) {
    int line = 1;
    for (; (*text == '\n' || text_starts(text, "//")) && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    return line;
}

static void make_listing(source_pane *p, const runner *r, const char *text, const char *before,
                         bool same_file) {
    int top = same_file && p->listing ? listing_top_line(p->listing) : 0;
    listing_free(p->listing);
    p->listing = listing_new(text, before);
    int wanted = p->line_wanted ? lesson_find_line(text, p->line_wanted) : 0;
    text_replace(&p->line_wanted, NULL);
    p->marked_line = before || r->errors ? 0 : wanted;
    if (wanted || top)
        listing_go_to(p->listing, wanted ? clamp(wanted - 2, 1, wanted) : top);
    else if (!before)
        listing_go_to(p->listing, listing_kernel_line(p->listing));
    else
        listing_go_to(p->listing, first_code_line(text));
    if (r->errors && text_equal(r->failed_source, p->source))
        listing_add_messages(p->listing, p->source, r->errors);
    p->revision = r->revision;
}

static bool update_listing(source_pane *p, const runner *r, const variant_info *v,
                           const char *source, const variant_info *earlier, failure *why) {
    const char *before = earlier ? earlier->source : "";
    bool same = p->listing && text_equal(p->source, source) && text_equal(p->before, before);
    if (same && p->revision == r->revision && !p->line_wanted)
        return true;
    char *text = source_text(v, source, why);
    char *old = text && earlier ? source_text(earlier, before, why) : NULL;
    if (!why->status) {
        text_replace(&p->source, text_copy(source));
        text_replace(&p->before, text_copy(before));
        make_listing(p, r, text, old, same);
    }
    free(old);
    free(text);
    return !why->status;
}

// Its number is shown in reverse, and its text in bold.
static void mark_line(const canvas *area, int y) {
    int x = 0;
    while (canvas_at(area, x, y) && canvas_at(area, x, y)->code == ' ')
        x++;
    for (cell *at; (at = canvas_at(area, x, y)) && at->code != ' '; x++)
        at->style = ROLE_ACCENT | STYLE_REVERSE;
    canvas_highlight(area, 0, y, area->width - 1, STYLE_BOLD);
}

char *source_pane_draw(source_pane *p, const runner *r, const record *row, const canvas *area) {
    const experiment_info *e = r->work->tab->experiment;
    const variant_info *v = tab_variant(r->work->tab);
    const char *source = workspace_source(r->work);
    const variant_info *browsed = row ? catalogue_variant(e, record_get(row, "variant"), NULL) : 0;
    if (browsed) {
        v = browsed;
        source = source_that_ran(v, row);
    }
    const variant_info *earlier = p->difference ? variant_before(e, v) : NULL;
    failure why = {0};
    if (!update_listing(p, r, v, source, earlier, &why)) {
        canvas_wrap(area, 0, ROLE_PLAIN, why.text);
        return text_copy("");
    }
    listing_draw(p->listing, area);
    int marked = p->marked_line - listing_top_line(p->listing);
    if (p->marked_line && marked >= 0)
        mark_line(area, marked);
    if (earlier)
        return text_format("what changed from %s to %s", earlier->name, v->name);
    return text_format("%s%s", shown_path(source),
                       p->difference && v->origin != ORIGIN_PROGRAM ? ", the first variant" : "");
}

void source_pane_free(source_pane *p) {
    listing_free(p->listing);
    free(p->line_wanted);
    free(p->source);
    free(p->before);
}
