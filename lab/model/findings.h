// What a trace found. Lines are those of the kernel's file: work in a header's helper counts for
// the line that calls it.
#pragma once
#include "lab/base/record.h"
#include "lab/model/faults.h"
#include <stdint.h>

enum { WARP_LANES = 32, IDLE_LANE = -1 };

typedef enum { SPACE_NONE, SPACE_GLOBAL, SPACE_SHARED, SPACE_CONSTANT, SPACES } memory_space;
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_KINDS } access_kind;
extern const char *const space_names[SPACES], *const access_names[ACCESS_KINDS];

// Of one request of a warp, or the sum for many. `lanes` counts the active ones.
typedef struct {
    double requests, lanes, sectors, ideal_sectors, bank_conflicts;
    double repeats; // turns after the first: of atomics on one address, or of constant reads
} request_cost;

// Comes once, first. Counts in the other findings are scaled to the whole solve.
typedef struct {
    double launches, traced_launches, blocks, traced_blocks;
    bool sampled;
    bool crashed;   // a launch failed at something that is no finding, such as an assert
    bool stopped;   // some block ended at a fault
    char note[256]; // what was left out; empty if nothing was
} trace_summary;

// One kind of access on one line.
typedef struct {
    memory_space space;
    access_kind kind;
    request_cost total;
    // The most wasteful request: the bytes that a lane takes, and each lane's offset from the
    // 128-byte line that holds the lowest address, or IDLE_LANE.
    int width;
    double offsets[WARP_LANES];
} access_finding;

typedef struct {
    fault_kind kind;
    bool warning;               // CUDA allows it, so it fails nothing
    char block[48], thread[48]; // "7" or "(7,2)"; empty if no one thread is at fault
    char detail[400];
} fault_finding;

// What one line costs the solve, by the estimate.
typedef struct {
    double share_pct; // of the time that is not launch overhead
    double instructions, active_lanes_pct;
} cost_finding;

typedef enum {
    FINDING_SUMMARY,
    FINDING_ACCESS,
    FINDING_COST,
    FINDING_FAULT,
    FINDING_TYPES
} finding_type;

typedef struct {
    finding_type type;
    int line;
    char file[256]; // in a whole program, that of the line; otherwise empty
    char kernel[96];
    int launch; // counts the solve's launches from 1; 0 for a sum over all of the kernel's
    union {
        trace_summary summary;
        access_finding access;
        cost_finding cost;
        fault_finding fault;
    };
} finding;

// Starts as zeros.
typedef struct {
    finding *items;
    size_t count;
} finding_list;

#define FOR_FINDINGS(f, list)                                                                      \
    for (const finding *(f) = (list)->items; (f) < (list)->items + (list)->count; (f)++)

finding *findings_add(finding_list *list, finding f); // valid until the next is added
void findings_free(finding_list *list);

static inline bool is_fault(const finding *f) {
    return f->type == FINDING_FAULT && !f->fault.warning;
}
const finding *findings_first_fault(const finding_list *list); // or NULL
// Of a program's files, that of the first fault, or else of the costliest line; or `otherwise`.
const char *findings_file(const finding_list *list, const char *otherwise);
// "FILE:LINE: kind: detail (block 0, thread 3)", as a compiler would put it. `file` is for
// a finding that names none. The caller frees it.
char *fault_message(const char *file, const finding *f);

double active_lanes_pct(const request_cost *cost);
// The sectors or passes that a better layout would save.
double request_waste(const request_cost *cost);

// For the way from the worker. Any record decodes to a finding that is safe to show.
record finding_encode(const finding *f);
finding finding_decode(const record *r);
