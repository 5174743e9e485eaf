#include "lab/model/findings.h"

#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const space_names[SPACES] = {"", "global", "shared", "constant"};
const char *const access_names[ACCESS_KINDS] = {"load", "store", "atomic"};

finding *findings_add(finding_list *list, finding f) {
    list->items = reallocate(list->items, list->count + 1, sizeof f);
    list->items[list->count] = f;
    return &list->items[list->count++];
}

void findings_free(finding_list *list) {
    free(list->items);
    *list = (finding_list){0};
}

const finding *findings_first_fault(const finding_list *list) {
    FOR_FINDINGS(f, list) {
        if (is_fault(f))
            return f;
    }
    return NULL;
}

const char *findings_file(const finding_list *list, const char *otherwise) {
    double most = 0;
    FOR_FINDINGS(f, list) {
        double weight = is_fault(f)               ? INFINITY
                        : f->type == FINDING_COST ? 1 + f->cost.share_pct
                                                  : f->type != FINDING_SUMMARY;
        if (*f->file && weight > most) {
            most = weight;
            otherwise = f->file;
        }
    }
    return otherwise;
}

char *fault_message(const char *file, const finding *f) {
    const fault_finding *fault = &f->fault;
    file = *f->file ? f->file : file;
    return text_format(*fault->thread ? "%s:%d: %s%s: %s (block %s, thread %s)" : "%s:%d: %s%s: %s",
                       file, f->line, fault->warning ? "warning: " : "", fault_names[fault->kind],
                       fault->detail, fault->block, fault->thread);
}

double active_lanes_pct(const request_cost *cost) {
    return cost->requests > 0 ? 100 * cost->lanes / cost->requests / WARP_LANES : 0;
}

double request_waste(const request_cost *cost) {
    return fmax(0, cost->sectors - cost->ideal_sectors + cost->bank_conflicts + cost->repeats);
}

// ---- As a record ----

typedef struct {
    const char *name;
    size_t offset, size;
    finding_type of; // FINDING_TYPES for all
    enum { AS_INT, AS_BOOL, AS_REALS, AS_TEXT } form;
    int limit; // an int is at least 0, and below this
} member;

#define MEMBER(of, name, ...)                                                                      \
    { #name, offsetof(finding, name), sizeof((finding *)0)->name, of, __VA_ARGS__ }

static const member members[] = {
    MEMBER(FINDING_TYPES, type, AS_INT, FINDING_TYPES),
    MEMBER(FINDING_TYPES, line, AS_INT, INT32_MAX),
    MEMBER(FINDING_TYPES, file, AS_TEXT),
    MEMBER(FINDING_TYPES, kernel, AS_TEXT),
    MEMBER(FINDING_TYPES, launch, AS_INT, INT32_MAX),
    MEMBER(FINDING_SUMMARY, summary.launches, AS_REALS),
    MEMBER(FINDING_SUMMARY, summary.traced_launches, AS_REALS),
    MEMBER(FINDING_SUMMARY, summary.blocks, AS_REALS),
    MEMBER(FINDING_SUMMARY, summary.traced_blocks, AS_REALS),
    MEMBER(FINDING_SUMMARY, summary.sampled, AS_BOOL),
    MEMBER(FINDING_SUMMARY, summary.crashed, AS_BOOL),
    MEMBER(FINDING_SUMMARY, summary.stopped, AS_BOOL),
    MEMBER(FINDING_SUMMARY, summary.note, AS_TEXT),
    MEMBER(FINDING_ACCESS, access.space, AS_INT, SPACES),
    MEMBER(FINDING_ACCESS, access.kind, AS_INT, ACCESS_KINDS),
    MEMBER(FINDING_ACCESS, access.total, AS_REALS),
    MEMBER(FINDING_ACCESS, access.width, AS_INT, 17),
    MEMBER(FINDING_ACCESS, access.offsets, AS_REALS),
    MEMBER(FINDING_COST, cost, AS_REALS),
    MEMBER(FINDING_FAULT, fault.kind, AS_INT, FAULT_KINDS),
    MEMBER(FINDING_FAULT, fault.warning, AS_BOOL),
    MEMBER(FINDING_FAULT, fault.block, AS_TEXT),
    MEMBER(FINDING_FAULT, fault.thread, AS_TEXT),
    MEMBER(FINDING_FAULT, fault.detail, AS_TEXT),
};

static bool has(const finding *f, const member *m) {
    return m->of == FINDING_TYPES || m->of == f->type;
}

record finding_encode(const finding *f) {
    record r = {0};
    for (const member *m = members; m < members + COUNT_OF(members); m++) {
        const void *place = (const char *)f + m->offset;
        if (!has(f, m))
            continue;
        if (m->form == AS_TEXT && *(const char *)place)
            record_set(&r, m->name, place);
        else if (m->form < AS_REALS)
            record_setf(&r, m->name, "%d",
                        m->form == AS_INT ? *(const int *)place : *(const bool *)place);
        for (size_t i = 0; m->form == AS_REALS && i < m->size / sizeof(double); i++)
            record_setf(&r, m->name, "%s %.17g", record_get(&r, m->name),
                        ((const double *)place)[i]);
    }
    return r;
}

finding finding_decode(const record *r) {
    finding f;
    memset(&f, 0, sizeof f);
    for (const member *m = members; m < members + COUNT_OF(members); m++) {
        void *place = (char *)&f + m->offset;
        char *text = (char *)record_get(r, m->name);
        long number = strtol(text, NULL, 10);
        if (!has(&f, m))
            continue;
        if (m->form == AS_TEXT)
            snprintf(place, m->size, "%s", text);
        else if (m->form == AS_BOOL)
            *(bool *)place = number;
        else if (m->form == AS_INT)
            *(int *)place = number >= 0 && number < m->limit ? (int)number : 0;
        for (size_t i = 0; m->form == AS_REALS && i < m->size / sizeof(double); i++)
            ((double *)place)[i] = fmin(fmax(strtod(text, &text), IDLE_LANE), 0x1p62);
    }
    return f;
}
