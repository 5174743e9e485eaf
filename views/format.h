// Figures as people read them: three digits and a unit, in UTF-8. NaN gives "-".
// They come back by value, so printf("%s", format_time(t).text) needs no buffer.
#pragma once
#include "lab/base/record.h"

typedef struct {
    char text[48];
} figure;

figure format_time(double us);          // 850 ns, 2.66 µs, 61.0 ms, 1.20 s
figure format_ratio(double ratio);      // 0.43×, 1.5×, 23×
figure format_error(double error);      // 0, 5.3e-08
figure format_percent(double pct);      // 0.4%, 87%
figure format_bytes(double bytes);      // 512 B, 48 KiB, 1.5 MiB
figure format_number(double value);     // integers in full; else 0.0123, 1812, 4.5e+09
figure format_duration(double seconds); // time left: 8 s, 2 min 05 s, 1 h 12 min
// With 2 or 3 digits, for where room is short: 2.7, 1812, 4.5e9.
figure format_brief(double value, int digits);
// "1.5× slower", "2.0× faster" or "the same", said of `us` against `other_us`.
figure format_against(double us, double other_us);
// A value of a result column or parameter, with the column's unit.
figure format_column(const char *name, double value);

// An estimate has two digits and a mark, which an ASCII canvas shows as ~: "≈ 4.2 µs", "≈ 310
// GB/s".
figure format_estimate(const char *name, double value);
double to_two_digits(double value);
figure format_estimate_against(double us, double other_us); // "≈ 1.5× slower"
// What a row shows for a column (see row_figure), marked if it is an estimate.
figure format_row_figure(const record *row, const char *name);
// "2.66 µs", "≈ 4.2 µs", or "-" for an emulated row with no estimate. The row need not be `ok`.
figure format_row_time(const record *row);

// A clause such as a row's note, with a capital and a full stop; "" stays "". The caller frees it.
char *format_sentence(const char *clause);

// A column's unit as lab/model/columns.h spells it, and its label. An experiment's own column has
// the unit that its name ends in, and its name for a label.
const char *format_unit(const char *name);
const char *format_label(const char *name);
