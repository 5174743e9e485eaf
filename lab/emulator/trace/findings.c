#include "lab/emulator/trace/findings.h"

#include <stdlib.h>

static const char *const fault_names[] = {"out-of-bounds", "misaligned", "race", "uninitialised",
                                          "barrier"};
static const char *const access_names[] = {"load", "store", "atomic"};
static const char *const access_verbs[] = {"reads", "writes", "updates"};

fault *fault_list_add(fault_list *list, fault_kind kind, actor who, actor other, int64_t block,
                      const wl_shape *shape) {
    for (const fault *f = list->items; f < list->items + list->count; f++)
        if (f->kind == kind && f->who.site == who.site && f->other.site == other.site)
            return NULL;
    if (list->count == FAULT_LIMIT)
        return NULL;
    list->items[list->count] = (fault){kind, who, other, block, block, *shape};
    return &list->items[list->count++];
}

void fault_list_clear(fault_list *list) {
    while (list->count)
        free(list->items[--list->count].subject);
}

static int line_of(const site *s) { return s->line > 0 ? s->line : 1; }

// Which of two threads the emulator ran first must not decide the line. A race belongs to the later
// line, and on one line to the read: a barrier is usually missing before that. Of two barriers the
// earlier is at fault, since the threads at the other have passed it by.
static fault as_told(fault f) {
    if (!f.other.site)
        return f;
    int later = line_of(f.other.site) - line_of(f.who.site);
    if (f.kind == FAULT_RACE ? later > 0 || (later == 0 && f.other.site->access == ACCESS_LOAD)
                             : later < 0 && f.waiting) {
        fault found = f;
        f.who = found.other;
        f.other = found.who;
        f.block = found.other_block;
        f.other_block = found.block;
        f.waiting = f.waiting_with_other;
    }
    return f;
}

static char *describe_barrier(const fault *f, const char *other) {
    int threads = (int)extent_volume(f->shape.block);
    if (!f->waiting)
        return text_format("thread %s is in this warp operation's mask, but waits on line %d",
                           other, line_of(f->other.site));
    if (!f->other.site)
        return text_format("reached by only %u of %d threads; thread %s has ended", f->waiting,
                           threads, other);
    return text_format("reached by only %u of %d threads; thread %s waits on line %d", f->waiting,
                       threads, other, line_of(f->other.site));
}

static char *describe(const fault *f) {
    index_name other = name_index(f->other.thread, f->shape.block);
    const char *verb = access_verbs[f->who.site->access];
    unsigned width = f->who.site->width;
    switch (f->kind) {
    case FAULT_OUT_OF_BOUNDS:
        return text_format("%s %s", verb, f->subject);
    case FAULT_MISALIGNED:
        return text_format("%s %u bytes at %s, whose address is no multiple of %u", verb, width,
                           f->subject, width);
    case FAULT_UNINITIALISED:
        return text_format("%s %s, which nothing has written", verb, f->subject);
    case FAULT_RACE:
        if (f->other_block != f->block)
            return text_format("%s %s, which block %s %s on line %d; blocks run in any order", verb,
                               f->subject, name_index(f->other_block, f->shape.grid).text,
                               access_verbs[f->other.site->access], line_of(f->other.site));
        return text_format("%s %s, which thread %s %s on line %d, with no barrier between", verb,
                           f->subject, other.text, access_verbs[f->other.site->access],
                           line_of(f->other.site));
    default:
        return describe_barrier(f, other.text);
    }
}

static int compare_faults(const void *left, const void *right) {
    const fault *a = left, *b = right;
    return line_of(a->who.site) - line_of(b->who.site) ?: (int)a->kind - (int)b->kind;
}

static void add_fault(record_list *findings, const fault *f) {
    record r = {0};
    char *detail = describe(f);
    record_set(&r, "finding", "fault");
    record_setf(&r, "line", "%d", line_of(f->who.site));
    record_set(&r, "kind", fault_names[f->kind]);
    record_set(&r, "block", name_index(f->block, f->shape.grid).text);
    record_set(&r, "thread", name_index(f->who.thread, f->shape.block).text);
    record_set(&r, "detail", detail);
    record_list_take(findings, &r);
    free(detail);
}

void findings_add_faults(record_list *findings, const fault_list *list) {
    fault *told = allocate(list->count + 1, sizeof *told);
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        told[count] = as_told(list->items[i]);
        size_t same = 0;
        while (compare_faults(&told[same], &told[count]) != 0)
            same++;
        count += same == count;
    }
    qsort(told, count, sizeof *told, compare_faults);
    for (size_t i = 0; i < count; i++)
        add_fault(findings, &told[i]);
    free(told);
}

static int compare_sites(const void *left, const void *right) {
    const site *a = *(site *const *)left, *b = *(site *const *)right;
    return line_of(a) - line_of(b) ?: (int)a->space - (int)b->space ?: (int)a->access - (int)b->access;
}

static void add_access(record_list *findings, site *shown, const request_cost *sum) {
    record r = {0};
    record_set(&r, "finding", "access");
    record_setf(&r, "line", "%d", line_of(shown));
    record_set(&r, "space", shown->space == SPACE_SHARED ? "shared" : "global");
    record_set(&r, "access", access_names[shown->access]);
    record_setf(&r, "requests", "%.0f", sum->requests);
    if (shown->space == SPACE_SHARED) {
        record_setf(&r, "bank_conflicts", "%.0f", sum->bank_conflicts);
    } else {
        record_setf(&r, "sectors", "%.0f", sum->sectors);
        record_setf(&r, "ideal_sectors", "%.0f", sum->ideal_sectors);
    }
    record_setf(&r, "active_lanes_pct", "%.4g", 100 * sum->lanes / sum->requests / WARP_LANES);
    record_setf(&r, "width", "%u", site_tally(shown)->example.width);
    char *offsets = request_offsets(&site_tally(shown)->example);
    record_set(&r, "lanes", offsets);
    free(offsets);
    record_list_take(findings, &r);
}

void findings_add_accesses(record_list *findings, site **sites, size_t count) {
    qsort(sites, count, sizeof(site *), compare_sites);
    for (size_t first = 0, end; first < count; first = end) {
        request_cost sum = {0};
        site *shown = sites[first];
        for (end = first; end < count && compare_sites(&sites[first], &sites[end]) == 0; end++) {
            request_cost_add(&sum, &site_tally(sites[end])->total, 1);
            if (site_tally(sites[end])->example_score > site_tally(shown)->example_score)
                shown = sites[end];
        }
        if (sum.requests > 0)
            add_access(findings, shown, &sum);
    }
}
