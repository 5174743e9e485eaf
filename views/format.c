#include "views/format.h"

#include "lab/base/text.h"
#include "lab/model/columns.h"
#include "lab/model/rows.h"

#include <ctype.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

__attribute__((format(printf, 1, 2))) static figure written(const char *format, ...) {
    figure f;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(f.text, sizeof f.text, format, arguments);
    va_end(arguments);
    return f;
}

// The limits are where rounding would bring a fourth digit.
static figure three_digits(double value, const char *unit) {
    double size = fabs(value);
    if (isnan(value))
        return written("-");
    if (size >= 1e6 || (size < 0.9995 && size > 0))
        return written("%.3g%s", value, unit);
    return written("%.*f%s", size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : 2, value, unit);
}

static figure two_digits(double value, const char *unit) {
    double size = fabs(value);
    if (isnan(value))
        return written("-");
    if (size >= 1e6 || size < 0.995)
        return written("%.2g%s", value, unit);
    return written("%.*f%s", size >= 9.95 ? 0 : 1, value, unit);
}

figure format_time(double us) {
    double size = fabs(us);
    if (size >= 999500)
        return three_digits(us / 1e6, " s");
    if (size >= 999.5)
        return three_digits(us / 1e3, " ms");
    return size >= 0.9995 || size == 0 ? three_digits(us, " µs") : three_digits(us * 1e3, " ns");
}

figure format_ratio(double ratio) {
    if (ratio > 0 && ratio < 0.995)
        return ratio < 0.0095 ? written("<0.01×") : written("%.2f×", ratio);
    return two_digits(ratio, "×");
}

figure format_error(double error) {
    return isnan(error) ? written("-") : error == 0 ? written("0") : written("%.1e", error);
}

figure format_percent(double pct) {
    return pct >= 0 && pct < 0.995 ? written("%.1f%%", pct) : two_digits(pct, "%");
}

figure format_bytes(double bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return bytes == floor(bytes) ? written("%.0f%s", bytes, units[unit])
                                 : two_digits(bytes, units[unit]);
}

figure format_number(double value) {
    bool whole = value == floor(value) && fabs(value) < 1e12;
    return whole ? written("%.0f", value) : three_digits(value, "");
}

figure format_brief(double value, int digits) {
    double size = fabs(value);
    if (size >= 1e4 || (size > 0 && size < 0.01)) {
        figure f = written("%.1e", value);
        const char *power = strchr(f.text, 'e');
        return power
                   ? written("%.*se%ld", (int)(power - f.text), f.text, strtol(power + 1, NULL, 10))
                   : f;
    }
    return value == 0 ? written("0") : digits > 2 ? three_digits(value, "") : two_digits(value, "");
}

figure format_duration(double seconds) {
    if (!(seconds >= 0 && seconds < 1e9))
        return written("-");
    long whole = lround(ceil(seconds));
    if (whole < 60)
        return written("%ld s", whole);
    if (whole < 3600)
        return written("%ld min %02ld s", whole / 60, whole % 60);
    return written("%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

figure format_against(double us, double other_us) {
    if (!(us > 0 && other_us > 0))
        return written("-");
    double ratio = fmax(us, other_us) / fmin(us, other_us);
    const char *way = us > other_us ? "slower" : "faster";
    if (ratio < 1.005)
        return written("the same");
    return ratio < 1.25 ? written("%.2f× %s", ratio, way)
                        : written("%s %s", format_ratio(ratio).text, way);
}

const char *format_unit(const char *name) {
    const column_info *column = column_find(name);
    return column                    ? column->unit
           : text_ends(name, "_us")  ? "us"
           : text_ends(name, "_pct") ? "%"
                                     : "";
}

figure format_column(const char *name, double value) {
    const char *unit = format_unit(name);
    if (isnan(value))
        return written("-");
    if (text_equal(unit, "us"))
        return format_time(value);
    if (text_equal(unit, "x"))
        return format_ratio(value);
    if (text_equal(unit, "%"))
        return format_percent(value);
    if (text_equal(unit, "B"))
        return format_bytes(value);
    if (text_starts(name, "error") || text_ends(name, "error") || text_equal(name, "tolerance"))
        return format_error(value);
    if (text_position("sectors,ideal_sectors,bank_conflicts", name) >= 0 && value >= 1e6 &&
        value < 1e12)
        return value < 999.5e6 ? three_digits(value / 1e6, "e6") : three_digits(value / 1e9, "e9");
    if (text_starts(name, "result"))
        return written("%.10g", value);
    return written("%s%s%s", format_number(value).text, *unit ? " " : "", unit);
}

double to_two_digits(double value) { return strtod(written("%.1e", value).text, NULL); }

figure format_estimate(const char *name, double value) {
    const char *unit = format_unit(name);
    if (isnan(value))
        return written("-");
    value = to_two_digits(value);
    figure f = format_column(name, value);
    if (text_equal(unit, "us") && value != 0)
        f = value >= 1e6   ? two_digits(value / 1e6, " s")
            : value >= 1e3 ? two_digits(value / 1e3, " ms")
            : value >= 1   ? two_digits(value, " µs")
                           : two_digits(value * 1e3, " ns");
    else if (!*unit && value >= 1e6 && value < 1e12)
        f = value < 1e9 ? two_digits(value / 1e6, "e6") : two_digits(value / 1e9, "e9");
    else if ((!*unit || text_ends(unit, "/s")) && value != floor(value))
        f = written("%.30s%s%s", two_digits(value, "").text, *unit ? " " : "", unit);
    return written("≈ %.40s", f.text);
}

figure format_estimate_against(double us, double other_us) {
    if (!(us > 0 && other_us > 0))
        return written("-");
    double ratio = to_two_digits(fmax(us, other_us) / fmin(us, other_us));
    return ratio == 1 ? written("about the same")
                      : written("≈ %.30s %s", format_ratio(ratio).text,
                                us > other_us ? "slower" : "faster");
}

figure format_row_figure(const record *row, const char *name) {
    double value = row_figure(row, name);
    return figure_is_estimate(row, name) ? format_estimate(name, value)
                                         : format_column(name, value);
}

figure format_row_time(const record *row) { return format_row_figure(row, "time_us"); }

char *format_sentence(const char *clause) {
    char *text = text_format("%s%s", clause, !*clause || text_ends(clause, ".") ? "" : ".");
    text[0] = (char)toupper((unsigned char)text[0]);
    return text;
}

const char *format_label(const char *name) {
    const column_info *column = column_find(name);
    return column ? column->label : name;
}
