// All that one run of a program told in its events (events.h), summed by kernel.
#pragma once
#include "lab/base/text.h"
#include "lab/model/diagnosis.h"

enum { KERNEL_LIMIT = 500, KEPT_ANSWERS = 256, KEPT_SPANS = 500, KEPT_FINDINGS = 20000 };

// The numbers of a launch that add up. The first are by limit_kind.
enum {
    SUM_US = LIMIT_CPU,
    SUM_SECTORS,
    SUM_IDEAL_SECTORS,
    SUM_BANK_CONFLICTS,
    SUM_INSTRUCTIONS,
    SUMS
};
extern const char *const sum_names[SUMS]; // of their fields

typedef struct {
    record longest; // the event of its longest launch
    double launches;
    double lanes_pct;  // active, times the instructions
    double sums[SUMS]; // NaN if a launch lacks that number
    char note[256];    // the first that a launch had
} kernel_total;

typedef enum { COPY_IN, COPY_OUT, COPY_WITHIN, COPY_FILL, COPY_WAYS } copy_way;

typedef struct {
    double start_us, end_us;
} interval;

// Starts as zeros.
typedef struct {
    kernel_total *kernels; // in the order of their first launches
    size_t kernel_count;
    double copy_us[COPY_WAYS], copy_bytes[COPY_WAYS];
    interval *busy; // of every launch and copy
    size_t busy_count;
    record_list spans;   // the first launches and copies
    record_list answers; // the first
    finding_list findings;
    text_list notes;
    record error;        // the first that the program left unseen, or that ended its context
    record seen_error;   // the first of all
    int ending;          // as waitpid gives it
    char last_line[200]; // of its output
    double wall_s;
} observation;

void observation_add(observation *o, record *event); // may take the record, and leave it empty
// The time for which launches and copies ran beside each other.
double observation_overlap_us(const observation *o);
void observation_free(observation *o);
