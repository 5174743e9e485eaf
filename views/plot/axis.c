#include "views/plot/model.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void axis_name(plot_axis *a, const char *name, const char *label) {
    a->name = text_copy(name);
    a->label = text_copy(label);
}

typedef struct {
    double low, high, least_positive;
    size_t count, below_middle, binary, whole;
} extent;

static bool is_power_of_two(double value) { return frexp(value, &(int){0}) == 0.5; }

static extent measure(const plot *p, bool of_x, double middle) {
    extent e = {INFINITY, -INFINITY, INFINITY};
    for (const plot_series *s = p->series; s < p->series + p->count; s++) {
        for (size_t i = 0; i < s->count && !(of_x && s->look == SERIES_LEVEL); i++, e.count++) {
            double value = of_x ? s->points[i].x : s->points[i].y;
            double spread = of_x ? 0 : fabs(value) * s->points[i].spread, low = value - spread;
            e.low = fmin(e.low, low);
            e.high = fmax(e.high, value + spread);
            e.least_positive = low > 0 ? fmin(e.least_positive, low) : e.least_positive;
            e.below_middle += value < middle;
            e.binary += is_power_of_two(value) || fmod(value, 32) == 0;
            e.whole += value == floor(value);
        }
    }
    return e.count ? e : (extent){0, 1, 1};
}

static void set_range(plot_axis *a, extent e, bool log) {
    a->log = log && isfinite(e.least_positive);
    a->low = a->log ? e.least_positive : e.low;
    a->high = e.high;
    if (a->high - a->low > 1e-9 * fabs(a->high))
        return;
    double half = a->low ? fabs(a->low) / 2 : 1;
    a->high += a->log ? 2 * half : half;
    a->low -= a->low ? half : 0;
}

static void find_stops(const plot *p, plot_axis *a) {
    for (const plot_series *s = p->series; s < p->series + p->count; s++) {
        for (size_t i = 0; i < s->count && s->look == SERIES_LINE; i++) {
            size_t at = 0;
            while (at < a->stop_count && a->stops[at] < s->points[i].x)
                at++;
            if (at < a->stop_count && a->stops[at] == s->points[i].x)
                continue;
            if (a->stop_count == MOST_TICKS) {
                a->stop_count = 0;
                return;
            }
            memmove(a->stops + at + 1, a->stops + at, (a->stop_count++ - at) * sizeof *a->stops);
            a->stops[at] = s->points[i].x;
        }
    }
}

void axis_fit_x(plot *p, plot_scale scale) {
    plot_axis *a = &p->x;
    if (a->categories.count) {
        a->low = -0.5;
        a->high = (double)a->categories.count - 0.5;
        return;
    }
    // Values that grow by a factor crowd into the low end of a linear axis.
    extent e = measure(p, true, 0);
    size_t crowd = measure(p, true, e.low + (e.high - e.low) / 3).below_middle;
    bool grows = e.low > 0 && e.high >= 8 * e.low && crowd * 2 >= e.count;
    set_range(a, e, scale == SCALE_AUTO ? grows : scale == SCALE_LOG);
    a->whole = e.whole == e.count;
    a->binary = a->whole && e.binary * 4 > e.count * 3 && e.high >= 8 && fmod(e.high, 10) != 0;
    find_stops(p, a);
}

void axis_fit_y(plot *p, plot_scale scale) {
    plot_axis *a = &p->y;
    extent e = measure(p, false, 0);
    bool wide = e.low >= 0 && e.high > 20 * e.least_positive;
    set_range(a, e, scale == SCALE_AUTO ? wide : scale == SCALE_LOG);
    a->whole = e.whole == e.count && !*format_unit(a->name);
    if (a->log && e.low <= 0)
        plot_note(p, "values of 0 or less are drawn at the bottom edge");
    if (a->log) {
        double margin = pow(a->high / a->low, 0.04);
        a->low /= e.low <= 0 ? 3 * margin : margin;
        a->high *= margin;
        return;
    }
    // An axis from 0 keeps differences in proportion, unless it would hide them.
    double margin = (a->high - a->low) * 0.08;
    a->low = a->low >= 0 && a->low < 0.7 * a->high ? 0 : a->low - margin;
    a->high += margin;
}

double axis_share(const plot_axis *a, double value) {
    double share = a->log ? log(value / a->low) / log(a->high / a->low)
                          : (value - a->low) / (a->high - a->low);
    return share > 0 ? fmin(share, 1) : 0;
}

static size_t linear_ticks(const plot_axis *a, size_t most, double *ticks) {
    double range = a->high - a->low, base = a->binary ? 2 : 10;
    double step = pow(base, floor(log(range / (double)most) / log(base)));
    if (a->whole || a->categories.count)
        step = fmax(step, 1);
    if (!(step > 0 && isfinite(step)))
        return 0;
    for (int i = 0; floor(a->high / step) - ceil(a->low / step) >= (double)most && i < 12; i++)
        step *= !a->binary && i % 3 == 1 ? 2.5 : 2;
    size_t count = 0;
    for (; count < most && (ceil(a->low / step) + (double)count) * step <= a->high; count++)
        ticks[count] = (ceil(a->low / step) + (double)count) * step + 0.0;
    return count;
}

// Each of `digits` times every `stride`-th power. Returns how many there are, even above `most`.
static size_t power_ticks(const plot_axis *a, const char *digits, int stride, size_t most,
                          double *ticks) {
    double base = a->binary ? 2 : 10;
    size_t count = 0;
    int last = (int)ceil(log(a->high) / log(base));
    for (int power = (int)floor(log(a->low) / log(base)); power <= last; power++) {
        for (const char *digit = digits; *digit && power % stride == 0; digit++) {
            double value = (*digit - '0') * pow(base, power);
            if (value >= a->low * (1 - 1e-9) && value <= a->high * (1 + 1e-9) && count++ < most)
                ticks[count - 1] = value;
        }
    }
    return count;
}

static bool stops_fit(const plot_axis *a, size_t most) {
    bool fit = a->stop_count > 0 && a->stop_count <= most;
    for (size_t i = 1; fit && i < a->stop_count; i++)
        fit = (axis_share(a, a->stops[i]) - axis_share(a, a->stops[i - 1])) * (double)most >= 0.9;
    return fit;
}

size_t axis_ticks(const plot_axis *a, size_t most, double ticks[MOST_TICKS]) {
    most = most < 2 ? 2 : most > MOST_TICKS ? MOST_TICKS : most;
    if (!isfinite(a->high - a->low))
        return 0;
    if (stops_fit(a, most)) {
        memcpy(ticks, a->stops, a->stop_count * sizeof *ticks);
        return a->stop_count;
    }
    if (!a->log)
        return linear_ticks(a, most, ticks);
    size_t count = a->binary ? most + 1 : power_ticks(a, "125", 1, most, ticks);
    if (count > most && !a->binary)
        count = power_ticks(a, "13", 1, most, ticks);
    for (int stride = 1; count > most; stride++)
        count = power_ticks(a, "1", stride, most, ticks);
    return count >= 2 || a->high > 10 * a->low ? count : linear_ticks(a, most, ticks);
}

figure axis_value_text(const plot_axis *a, double value) {
    figure f = format_column(a->name, value);
    if (value >= 0 && value < (double)a->categories.count)
        snprintf(f.text, sizeof f.text, "%s", a->categories.items[(size_t)value]);
    return f;
}

// All of a tick's digits and no more, with millions as they can be typed: 2e6.
figure axis_tick_text(const plot_axis *a, double value) {
    const char *unit = format_unit(a->name), *suffix = "";
    double size = fabs(value);
    if (a->categories.count)
        return axis_value_text(a, value);
    if (text_equal(unit, "us") && size > 0) {
        value *= size >= 1e6 ? 1e-6 : size >= 1e3 ? 1e-3 : size >= 1 ? 1 : 1e3;
        suffix = size >= 1e6 ? " s" : size >= 1e3 ? " ms" : size >= 1 ? " µs" : " ns";
    } else if (a->binary && a->high > 8192 && size >= 1024 && fmod(size, 1024) == 0) {
        int steps = fmod(size, 0x1p30) == 0 ? 3 : fmod(size, 0x1p20) == 0 ? 2 : 1;
        value /= pow(1024, steps);
        suffix = steps == 3 ? "G" : steps == 2 ? "M" : "k";
    } else if (text_equal(unit, "%") || text_equal(unit, "x")) {
        suffix = *unit == 'x' ? "×" : "%";
    }
    figure f;
    if (fabs(value) >= 1e6 && fabs(value) < 1e12 && fmod(value, 1e5) == 0) {
        int power = fabs(value) < 1e9 ? 6 : 9;
        snprintf(f.text, sizeof f.text, "%.12ge%d%s", value / pow(10, power), power, suffix);
    } else {
        snprintf(f.text, sizeof f.text, "%.12g%s", value, suffix);
    }
    return f;
}

char *axis_caption(const plot_axis *a) {
    const char *unit = format_unit(a->name);
    if (text_position("us,%,x", unit) >= 0)
        unit = ""; // the ticks have it
    if (!*unit && !a->log)
        return text_copy(a->label);
    return text_format("%s (%s%s%s)", a->label, unit, *unit && a->log ? ", " : "",
                       a->log ? "log" : "");
}
