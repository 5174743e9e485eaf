// Repeated timings of one thing: when there are enough, and what they say.
#pragma once
#include <stdbool.h>

enum { MOST_SAMPLES = 101 };

// Starts as zeros.
typedef struct {
    double us[MOST_SAMPLES]; // in order of size
    int count;
    double taken_us[MOST_SAMPLES]; // in the order of their arrival
} samples;

void samples_add(samples *s, double us);
double samples_quantile(const samples *s, double share); // of one sample or more
double samples_median(const samples *s);                 // NaN if there are none
double samples_noise_pct(const samples *s);              // NaN under three samples
// True once the spread is small, or the time spent on them is over the budget.
bool samples_enough(const samples *s, double spent_us);
bool samples_agree(const samples *s); // there are five or more, and the middle half is within 1%
