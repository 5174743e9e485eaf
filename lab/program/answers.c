#include "lab/program/answers.h"

#include "lab/base/text.h"
#include "lab/program/events.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// Another order of a long sum moves it by about so much.
static const double FLOAT_TOLERANCE = 1e-3, DOUBLE_TOLERANCE = 1e-8;

typedef struct {
    uint32_t halves[2 * ANSWER_SAMPLES];
    size_t count;
} sample;

static void read_sample(const record *answer, sample *s) {
    char *at = (char *)record_get(answer, "words"), *end;
    for (s->count = 0; s->count < COUNT_OF(s->halves); s->count += 2, at = end) {
        uint64_t word = strtoull(at, &end, 16);
        if (end == at)
            break;
        memcpy(s->halves + s->count, &word, sizeof word);
    }
}

static double element(const sample *s, size_t half, bool wide) {
    float narrow;
    double value;
    memcpy(wide ? (void *)&value : &narrow, s->halves + half, wide ? sizeof value : sizeof narrow);
    return wide ? value : narrow;
}

// The bits of small integers read as tiny numbers, and half a double as a number of any size. So
// nearly all of a type's own values are moderate, and those of a wrong guess are not.
static bool reads_as(const sample *s, bool wide) {
    size_t odd = 0, nonzero = 0;
    for (size_t i = 0; i < s->count; i += 1 + wide) {
        double size = fabs(element(s, i, wide));
        nonzero += size != 0;
        odd += size != 0 && !(size > (wide ? 1e-100 : 1e-20) && size < (wide ? 1e100 : 1e20));
    }
    return odd * 10 <= nonzero && (nonzero > 0 || !wide);
}

static double relative_error(const sample *is, const sample *should, bool wide) {
    double most = 0, largest = 0;
    for (size_t i = 0; i < should->count; i += 1 + wide) {
        double a = element(is, i, wide), b = element(should, i, wide);
        if (a != b && !(isnan(a) && isnan(b)))
            most = fmax(most, isfinite(a - b) ? fabs(a - b) : INFINITY);
        largest = isfinite(b) ? fmax(largest, fabs(b)) : largest;
    }
    return most > 0 ? most / (largest > 0 ? largest : most) : 0;
}

static answer_difference compare(const record *is, const record *should) {
    answer_difference d = {.number = record_number(is, "number")};
    if (record_is(is, "hash", record_get(should, "hash")))
        return d;
    sample *both = allocate(2, sizeof *both);
    read_sample(is, &both[0]);
    read_sample(should, &both[1]);
    size_t differing = 0;
    for (size_t i = 0; i < both[1].count; i++)
        differing += both[0].halves[i] != both[1].halves[i];
    bool narrow = reads_as(&both[1], false);
    if (differing == 0) {
        d.error = fmin(1, sizeof(uint32_t) / record_number(is, "bytes"));
    } else if (narrow || reads_as(&both[1], true)) {
        d.error = relative_error(&both[0], &both[1], !narrow);
        d.tolerance = narrow ? FLOAT_TOLERANCE : DOUBLE_TOLERANCE;
    } else {
        d.error = (double)differing / (double)both[1].count;
    }
    free(both);
    return d;
}

static double badness(const answer_difference *d) {
    return d->error > d->tolerance ? 1 + d->error : d->error;
}

bool answers_compare(const record_list *is, const record_list *should, answer_difference *worst) {
    bool any = false;
    for (const record *a = is->items; a < is->items + is->count; a++) {
        for (const record *b = should->items; b < should->items + should->count; b++) {
            if (!record_is(a, "number", record_get(b, "number")) ||
                !record_is(a, "bytes", record_get(b, "bytes")))
                continue;
            answer_difference d = compare(a, b);
            if (!any || badness(&d) > badness(worst))
                *worst = d;
            any = true;
        }
    }
    return any;
}
