#include "tui/code_pane.h"

#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include "tui/log_pane.h"
#include "tui/panes.h"
#include "tui/screen.h"
#include <stdlib.h>
#include <string.h>

// A plan may pick another file of the experiment's folder. A row can come from anybody's CSV, so it
// is believed no further than that.
static const char *source_of(const variant_info *v, const record *row) {
    const char *ran = row && record_is(row, "variant", v->name) ? record_get(row, "source") : "";
    const char *slash = strrchr(v->source, '/');
    size_t folder = slash ? (size_t)(slash - v->source) + 1 : 0;
    bool beside = slash && strncmp(ran, v->source, folder) == 0 && !strchr(ran + folder, '/');
    return beside && v->origin != ORIGIN_FORK && text_ends(ran, ".cu") ? ran : v->source;
}

const char *code_source(const console *c) {
    const record *row = console_current_row(c);
    return source_of(tab_variant(c->tab), row ? row : ledger_shown(tab_ledger(c->tab)));
}

// For a fork, the rung that it was copied from.
static const variant_info *rung_before(const experiment_info *e, const variant_info *v) {
    if (v->origin == ORIGIN_FORK)
        return catalogue_variant(e, v->host_variant, NULL);
    while (v-- > e->variants)
        if (*v->source)
            return v;
    return NULL;
}

// `wanted` is a number, or text to look for outside the comments. 0 if it is not there.
static int find_line(const char *text, const char *wanted) {
    if (!wanted[strspn(wanted, "0123456789")])
        return (int)strtol(wanted, NULL, 10);
    for (int line = 1; *text; line++) {
        size_t size = strcspn(text, "\n");
        if (!text_starts(text + strspn(text, " "), "//") &&
            memmem(text, size, wanted, strlen(wanted)))
            return line;
        text += size + (text[size] != 0);
    }
    return 0;
}

static int take_wanted_line(code_pane *code, const char *text) {
    int line = code->line_wanted ? find_line(text, code->line_wanted) : 0;
    text_replace(&code->line_wanted, NULL);
    return line;
}

// Every rung opens with a comment of its own, so a difference is read from under it.
static int first_code_line(const char *text) {
    int line = 1;
    for (; (*text == '\n' || text_starts(text, "//")) && strchr(text, '\n'); line++)
        text = strchr(text, '\n') + 1;
    return line;
}

static void make_listing(code_pane *code, const char *text, const char *before, bool same_file) {
    int top = same_file && code->listing ? listing_top_line(code->listing) : 0;
    listing_free(code->listing);
    code->listing = listing_new(text, before);
    int wanted = take_wanted_line(code, text);
    code->marked_line = before || code->errors ? 0 : wanted;
    if (wanted || top)
        listing_go_to(code->listing, wanted ? clamp(wanted - 2, 1, wanted) : top);
    else if (!before)
        listing_go_to(code->listing, listing_kernel_line(code->listing));
    else
        listing_go_to(code->listing, first_code_line(text));
    if (code->errors && text_equal(code->failed_source, code->source))
        listing_add_messages(code->listing, code->source, code->errors);
    code->outdated = false;
}

static bool update_listing(console *c, const variant_info *v, const char *source,
                           const variant_info *earlier, failure *why) {
    code_pane *code = &c->code;
    const char *before = earlier ? earlier->source : "";
    bool same =
        code->listing && text_equal(code->source, source) && text_equal(code->before, before);
    if (same && !code->outdated && !code->line_wanted)
        return true;
    char *text = source_text(v, source, why);
    char *old = text && earlier ? source_text(earlier, before, why) : NULL;
    if (!why->status) {
        text_replace(&code->source, text_copy(source));
        text_replace(&code->before, text_copy(before));
        make_listing(code, text, old, same);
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

char *code_draw_source(console *c, const canvas *area) {
    const experiment_info *e = c->tab->experiment;
    const variant_info *v = tab_variant(c->tab);
    const char *source = code_source(c);
    const record *row = c->focus == PANE_RUNS ? ledger_shown(tab_ledger(c->tab)) : NULL;
    const variant_info *browsed = row ? catalogue_variant(e, record_get(row, "variant"), NULL) : 0;
    if (browsed) {
        v = browsed;
        source = source_of(v, row);
    }
    const variant_info *earlier = c->code.difference ? rung_before(e, v) : NULL;
    failure why = {0};
    if (!update_listing(c, v, source, earlier, &why)) {
        canvas_wrap(area, 0, ROLE_PLAIN, why.text);
        return text_copy("");
    }
    listing_draw(c->code.listing, area);
    int marked = c->code.marked_line - listing_top_line(c->code.listing);
    if (c->code.marked_line && marked >= 0)
        mark_line(area, marked);
    if (earlier)
        return text_format("what changed from %s to %s", earlier->name, v->name);
    return text_format("%s%s", source, c->code.difference ? ", the first rung" : "");
}

void code_toggle_difference(console *c, int which) {
    (void)which;
    c->code.difference = c->view != VIEW_SOURCE || !c->code.difference;
    panes_show(c, VIEW_SOURCE);
}

void code_outdate(code_pane *code) {
    code->outdated = true;
    text_replace(&code->traced, NULL);
}

void code_note_errors(console *c, const record *row) {
    code_pane *code = &c->code;
    if (row_status(row) == WL_COMPILE_ERROR) {
        char *log = log_of_job(&c->log);
        text_replace(&code->errors, text_format("%s%s", log, record_get(row, "message")));
        text_replace(&code->failed_source, text_copy(record_get(row, "source")));
        free(log);
        code->outdated = true;
    } else if (code->errors && record_is(row, "source", code->failed_source)) {
        text_replace(&code->errors, NULL);
        code->outdated = true;
    }
}

bool code_traced(const code_pane *code, const char *request) {
    return code->traced && text_equal(code->traced, request);
}

static void forget_explanation(code_pane *code) {
    explanation_free(code->explanation);
    code->explanation = NULL;
}

void code_take_trace(code_pane *code, const char *request, const record *row,
                     finding_list *findings) {
    bool keeps_place = code->explanation && !findings_first_fault(findings) &&
                       record_is(row, "source", record_get(&code->trace_row, "source"));
    code->explained_line = keeps_place ? explanation_line(code->explanation) : 0;
    forget_explanation(code);
    text_replace(&code->traced, text_copy(request));
    record_free(&code->trace_row);
    code->trace_row = record_copy(row);
    findings_free(&code->findings);
    code->findings = *findings;
    *findings = (finding_list){0};
}

static void update_explanation(console *c, failure *why) {
    code_pane *code = &c->code;
    const record *row = console_current_row(c);
    row = row == &c->runner.provisional ? NULL : row;
    if (code->explanation && code->figures == row && !code->line_wanted)
        return;
    const variant_info *v = tab_variant(c->tab);
    char *text = source_text(v, source_of(v, &code->trace_row), why);
    if (!text)
        return;
    int line = take_wanted_line(code, text);
    if (!line)
        line = code->explanation ? explanation_line(code->explanation) : code->explained_line;
    forget_explanation(code);
    code->explanation = explanation_new(text, &code->findings, row);
    code->figures = row;
    if (line)
        explanation_select(code->explanation, line);
    free(text);
}

static void click_explanation(console *c, int which) {
    (void)which;
    panes_focus(c, PANE_VIEW);
    if (c->code.explanation)
        explanation_click(c->code.explanation, c->click_y);
}

char *code_draw_explain(console *c, const canvas *area) {
    code_pane *code = &c->code;
    char *request = request_format(c->tab->experiment, &c->tab->given);
    bool fresh = code_traced(code, request);
    free(request);
    failure why = {0};
    if (!fresh)
        failure_set(&why, WL_UNAVAILABLE, "%s",
                    c->runner.series ? "The trace starts when this series ends."
                                     : "Tracing these settings on the emulator…");
    else if (!code->trace_row.size)
        failure_set(&why, WL_CANCELLED, "The trace was cancelled; r starts it again.");
    else if (!code->findings.count ||
             (!row_ok(&code->trace_row) && !findings_first_fault(&code->findings)))
        failure_set(&why, WL_UNAVAILABLE, "There is no trace: %s",
                    record_get(&code->trace_row, "message"));
    else
        update_explanation(c, &why);
    if (why.status) {
        canvas_wrap(area, 0, ROLE_PLAIN, why.text);
        return text_copy("");
    }
    explanation_draw(code->explanation, area);
    screen_hotspot(c, area, (rect){0, 0, area->width, area->height}, click_explanation, 0);
    const record *row = console_current_row(c);
    return text_format("%s, traced on the emulator%s", record_get(&code->trace_row, "source"),
                       row && row_recorded(row) ? "; the card's figures are recorded" : "");
}

void code_move(console *c, int right, int down) {
    if (c->view == VIEW_SOURCE && c->code.listing)
        listing_move(c->code.listing, down, 8L * right);
    else if (c->view == VIEW_EXPLAIN && c->code.explanation)
        explanation_move(c->code.explanation, down + right);
}

void code_pane_free(code_pane *code) {
    listing_free(code->listing);
    forget_explanation(code);
    findings_free(&code->findings);
    record_free(&code->trace_row);
    char *texts[] = {code->source, code->before,      code->failed_source,
                     code->errors, code->line_wanted, code->traced};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
}
