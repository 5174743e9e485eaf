#include "lab/emulator/trace/fault_list.h"

#include "lab/emulator/trace/leftovers.h"
#include <stdlib.h>

static const char *const access_verbs[] = {"reads", "writes", "updates"};

// How far apart the two sides of a race are. The further, the likelier it is to do harm.
typedef enum { WITHIN_WARP, BETWEEN_WARPS, BETWEEN_BLOCKS } reach;

static reach reach_of(fault_kind kind, actor who, actor other) {
    if (who.block_offset != other.block_offset)
        return BETWEEN_BLOCKS;
    bool one_warp = kind == FAULT_RACE && who.thread / WARP_LANES == other.thread / WARP_LANES;
    return one_warp ? WITHIN_WARP : BETWEEN_WARPS;
}

static reach fault_reach(const fault *f) { return reach_of(f->kind, f->who, f->other); }

fault *fault_list_add(fault_list *list, fault_kind kind, actor who, actor other, int64_t block,
                      const wl_shape *shape) {
    for (const fault *f = list->items; f < list->items + list->count; f++)
        if (f->kind == kind && f->who.site == who.site && f->other.site == other.site &&
            fault_reach(f) >= reach_of(kind, who, other))
            return NULL;
    if (list->count == FAULT_LIMIT)
        return NULL;
    list->items[list->count] = (fault){kind, who, other, block, block + other.block_offset, *shape};
    return &list->items[list->count++];
}

static bool is_excused(const fault_list *list, const site *load) {
    for (size_t i = 0; i < list->excused_count; i++)
        if (list->excused[i] == load)
            return true;
    return false;
}

void fault_list_excuse(fault_list *list, const site *load) {
    if (list->excused_count < FAULT_LIMIT && !is_excused(list, load))
        list->excused[list->excused_count++] = load;
}

static bool is_harmless(const fault_list *list, const fault *f) {
    return f->kind == FAULT_RACE &&
           ((f->who.site->access == ACCESS_ATOMIC && is_excused(list, f->other.site)) ||
            (f->other.site->access == ACCESS_ATOMIC && is_excused(list, f->who.site)));
}

void fault_list_clear(fault_list *list) {
    while (list->count)
        free(list->items[--list->count].subject);
    leftovers_free(list->leftovers);
    list->leftovers = NULL;
    list->excused_count = 0;
    list->cut_short = false;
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
        return text_format("reached by only %u of %d threads; thread %s has ended, so the barrier "
                           "does not wait for it",
                           f->waiting, threads, other);
    return text_format("reached by only %u of %d threads; thread %s waits on line %d", f->waiting,
                       threads, other, site_line(f->other.site));
}

static char *describe_race(const fault *f, const char *other) {
    const char *verb = access_verbs[f->who.site->access];
    const char *other_verb = access_verbs[f->other.site->access];
    int line = site_line(f->other.site);
    const char *fence = "; a ticket or flag orders them only if a __threadfence() comes before it";
    if (fault_reach(f) == BETWEEN_BLOCKS)
        return text_format("%s %s, which block %s %s on line %d; blocks run in any order%s", verb,
                           f->subject, name_index(f->other_block, f->shape.grid).text, other_verb,
                           line, f->lacks_fence ? fence : "");
    const char *hint = f->lacks_fence ? fence
                       : fault_reach(f) == WITHIN_WARP
                           ? "; even the lanes of one warp need a __syncwarp()"
                           : "";
    return text_format("%s %s, which thread %s %s on line %d, with no barrier between%s", verb,
                       f->subject, other, other_verb, line, hint);
}

static char *describe(const fault *f) {
    index_name other = name_index(f->other.thread, f->shape.block);
    const char *verb = access_verbs[f->who.site->access];
    unsigned width = f->who.site->width;
    switch (f->kind) {
    case FAULT_OUT_OF_BOUNDS:
        return text_format("%s %s", verb, f->subject);
    case FAULT_MISALIGNED:
        if (!width) // of a matrix
            return text_copy(f->subject);
        return text_format("%s %u bytes at %s, whose address is no multiple of %u", verb, width,
                           f->subject, width);
    case FAULT_UNINITIALISED:
        return text_format("%s %s, which nothing has written", verb, f->subject);
    case FAULT_INPUT_CHANGED:
        return text_format("%s %s, which is an input", verb, f->subject);
    case FAULT_LEFTOVER:
        return text_format(
            "%s %s before anything in the solve sets it, and the solve leaves another "
            "value there for the next one",
            verb, f->subject);
    case FAULT_RACE:
        return describe_race(f, other.text);
    case FAULT_BARRIER:
        return describe_barrier(f, other.text);
    default:
        return text_copy(f->subject);
    }
}

static int compare_places(const fault *a, const fault *b) {
    return site_line(a->who.site) - site_line(b->who.site) ?: (int)a->kind - (int)b->kind;
}

static int gravity(const fault *f) {
    return f->warning ? 0 : fault_reach(f) == WITHIN_WARP ? 1 : 2;
}

static int compare_faults(const void *left, const void *right) {
    return gravity(right) - gravity(left) ?: compare_places(left, right);
}

static void add_fault(finding_list *findings, const fault *f) {
    finding *told =
        findings_add(findings, (finding){FINDING_FAULT, site_line(f->who.site), .launch = f->launch,
                                         .fault = {f->kind, f->warning}});
    char *detail = describe(f);
    COPY_TEXT(told->kernel, f->kernel);
    COPY_TEXT(told->fault.block, name_index(f->block, f->shape.grid).text);
    COPY_TEXT(told->fault.thread, name_index(f->who.thread, f->shape.block).text);
    COPY_TEXT(told->fault.detail, detail);
    free(detail);
}

// Only then is it known what the solve leaves behind.
static bool ran_whole(const finding_list *findings, const fault_list *list) {
    FOR_FINDINGS(f, findings) {
        if (f->type == FINDING_SUMMARY && f->summary.sampled)
            return false;
    }
    return !list->cut_short;
}

// Of the faults of one line and kind, keeps the gravest. Returns the new count.
static size_t keep_gravest(fault *told, size_t count, const fault_list *list) {
    for (const fault *f = list->items; f < list->items + list->count; f++) {
        if (is_harmless(list, f))
            continue;
        told[count] = as_told(*f);
        size_t same = 0;
        while (compare_places(&told[same], &told[count]) != 0)
            same++;
        if (gravity(f) > gravity(&told[same]))
            told[same] = told[count];
        count += same == count;
    }
    return count;
}

void findings_add_faults(finding_list *findings, const fault_list *list) {
    fault_list *left_behind = allocate(1, sizeof *left_behind);
    if (ran_whole(findings, list))
        leftovers_report(list->leftovers, left_behind);
    fault *told = allocate(list->count + left_behind->count + 1, sizeof *told);
    size_t count = keep_gravest(told, keep_gravest(told, 0, list), left_behind);
    qsort(told, count, sizeof *told, compare_faults);
    for (size_t i = 0; i < count; i++)
        add_fault(findings, &told[i]);
    free(told);
    fault_list_clear(left_behind);
    free(left_behind);
}
