#include "lab/emulator/trace/fault_list.h"

#include <stdlib.h>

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

// Which of two threads the emulator ran first must not decide the line. A race belongs to the later
// line, and on one line to the read: a barrier is usually missing before that. Of two barriers the
// earlier is at fault, since the threads at the other have passed it by.
static fault as_told(fault f) {
    if (!f.other.site)
        return f;
    int later = site_line(f.other.site) - site_line(f.who.site);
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
                           other, site_line(f->other.site));
    if (!f->other.site)
        return text_format("reached by only %u of %d threads; thread %s has ended", f->waiting,
                           threads, other);
    return text_format("reached by only %u of %d threads; thread %s waits on line %d", f->waiting,
                       threads, other, site_line(f->other.site));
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
                               access_verbs[f->other.site->access], site_line(f->other.site));
        return text_format("%s %s, which thread %s %s on line %d, with no barrier between", verb,
                           f->subject, other.text, access_verbs[f->other.site->access],
                           site_line(f->other.site));
    default:
        return describe_barrier(f, other.text);
    }
}

static int compare_faults(const void *left, const void *right) {
    const fault *a = left, *b = right;
    return site_line(a->who.site) - site_line(b->who.site) ?: (int)a->kind - (int)b->kind;
}

static void add_fault(finding_list *findings, const fault *f) {
    finding *told = findings_add(findings, (finding){FINDING_FAULT, site_line(f->who.site),
                                                     .launch = f->launch, .fault = {f->kind}});
    char *detail = describe(f);
    COPY_TEXT(told->kernel, f->kernel);
    COPY_TEXT(told->fault.block, name_index(f->block, f->shape.grid).text);
    COPY_TEXT(told->fault.thread, name_index(f->who.thread, f->shape.block).text);
    COPY_TEXT(told->fault.detail, detail);
    free(detail);
}

void findings_add_faults(finding_list *findings, const fault_list *list) {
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
