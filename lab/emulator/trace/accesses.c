#include "lab/emulator/trace/accesses.h"

#include <stdlib.h>

static int compare(const finding *a, const finding *b) {
    return a->line - b->line ?: (int)a->access.space - (int)b->access.space ?: (int)a->access.kind - (int)b->access.kind;
}

// The findings stay in order. Kernels that call one helper share its lines.
static access_finding *finding_of(finding_list *findings, const site *s, const char *kernel) {
    for (finding *f = findings->items; f < findings->items + findings->count; f++)
        if (f->type == FINDING_ACCESS && f->line == site_line(s) && f->access.space == s->space &&
            f->access.kind == s->access)
            return &f->access;
    size_t place = findings->count;
    findings_add(findings, (finding){0});
    finding added = {FINDING_ACCESS, site_line(s), .access = {s->space, s->access}};
    COPY_TEXT(added.kernel, kernel);
    for (; place > 0 && compare(&findings->items[place - 1], &added) > 0; place--)
        findings->items[place] = findings->items[place - 1];
    findings->items[place] = added;
    return &findings->items[place].access;
}

static int by_example(const void *left, const void *right) {
    double a = site_tally(*(site *const *)left)->example_score,
           b = site_tally(*(site *const *)right)->example_score;
    return (a < b) - (a > b);
}

void findings_add_accesses(finding_list *findings, const flow *f, const char *kernel,
                           double scale) {
    site **sites = allocate(f->count, sizeof(site *));
    for (size_t i = 0; i < f->count; i++)
        sites[i] = f->sites[i];
    qsort(sites, f->count, sizeof(site *), by_example);
    for (size_t i = 0; i < f->count; i++) {
        const tally *t = site_tally(sites[i]);
        if (t->total.requests == 0)
            continue;
        access_finding *access = finding_of(findings, sites[i], kernel);
        request_cost_add(&access->total, &t->total, scale);
        if (!access->width) {
            access->width = (int)t->example.width;
            request_offsets(&t->example, access->offsets);
        }
    }
    free(sites);
}
