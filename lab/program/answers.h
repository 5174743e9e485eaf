// Compares what two runs of a program copied to the host. The type of a copy's elements is not
// known, so it is inferred from their bits: float, double, or else integers.
#pragma once
#include "lab/base/record.h"

typedef struct {
    // For floating point, the largest difference over the largest value. For integers, the share
    // of words that differ. Only the words that were sampled count, unless they are all equal.
    double error, tolerance;
    double number; // of the copy
} answer_difference;

// The worst of the copies that have the same number and size in both lists of `answer` events.
// False if there is no such copy.
bool answers_compare(const record_list *is, const record_list *should, answer_difference *worst);
