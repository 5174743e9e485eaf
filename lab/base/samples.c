#include "lab/base/samples.h"

#include <math.h>

void samples_add(samples *s, double us) {
    if (s->count == MOST_SAMPLES)
        return;
    s->taken_us[s->count] = us;
    int i = s->count++;
    for (; i > 0 && s->us[i - 1] > us; i--)
        s->us[i] = s->us[i - 1];
    s->us[i] = us;
}

double samples_quantile(const samples *s, double share) {
    double position = share * (s->count - 1);
    int below = (int)position, above = (int)ceil(position);
    return s->us[below] + (position - below) * (s->us[above] - s->us[below]);
}

double samples_median(const samples *s) { return s->count ? samples_quantile(s, 0.5) : NAN; }

double samples_noise_pct(const samples *s) {
    return s->count < 3
               ? NAN
               : 50 * (samples_quantile(s, 0.75) - samples_quantile(s, 0.25)) / samples_median(s);
}

bool samples_enough(const samples *s, double spent_us) {
    bool quiet = samples_noise_pct(s) < 1;
    return s->count == MOST_SAMPLES || (s->count >= 15 && (quiet || spent_us > 30e3)) ||
           (s->count >= 5 && quiet && spent_us > 20e3) || (s->count >= 3 && spent_us > 150e3) ||
           (s->count >= 1 && spent_us > 700e3);
}

bool samples_agree(const samples *s) { return s->count >= 5 && samples_noise_pct(s) < 0.5; }
