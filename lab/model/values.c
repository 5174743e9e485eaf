// Values as people type them: see settings.h.
#include "lab/model/settings.h"

#include "lab/base/arithmetic.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { TEXT_LIMIT = 4096 };

static char *trimmed(const char *text) {
    text += strspn(text, " \t\r\n");
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    return text_format("%.*s", (int)length, text);
}

// 4096, 1e6, 2^20, 64k or 2pi. Long double holds every 64-bit integer, but a fraction is rounded
// once, to double.
static bool read_number(const char *text, wl_kind kind, long double *value) {
    static const struct {
        const char *suffix;
        double factor;
    } suffixes[] = {{"", 1}, {"k", 0x1p10}, {"m", 0x1p20}, {"g", 0x1p30}, {"pi", M_PI}};
    double sign = *text == '-' ? -1 : 1;
    text += *text == '-' || *text == '+';
    char *end = (char *)text;
    if (isdigit((unsigned char)*text) || *text == '.')
        *value = kind == WL_REAL ? strtod(text, &end) : strtold(text, &end);
    else if (strcasecmp(text, "pi") == 0)
        *value = 1;
    else
        return false;
    if (*end == '^' && end > text) {
        const char *exponent = end + 1;
        *value = powl(*value, strtol(exponent, &end, 10));
        if (end == exponent)
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        if (strcasecmp(end, suffixes[i].suffix) == 0) {
            *value *= sign * suffixes[i].factor;
            return isfinite((double)*value);
        }
    }
    return false;
}

static bool look_up_pi(void *context, token name, number *value) {
    (void)context;
    *value = (number){M_PI, true};
    return token_is(name, "pi");
}

// pi/2 or 1/3. A comparison is no real.
static bool read_formula(const char *text, long double *value) {
    arithmetic a = {look_up_pi, .all_real = true};
    token t = token_at(text);
    bool whole = arithmetic_read(&t, text + strlen(text), &a) && !t.kind;
    *value = (double)a.result.value;
    return whole && !a.logical && !isnan(a.result.value) && strpbrk(text, "+-*/(");
}

static bool parse_number(const wl_parameter *p, const char *typed, long double *value,
                         failure *why) {
    char *text = trimmed(typed);
    bool good =
        read_number(text, p->kind, value) || (p->kind == WL_REAL && read_formula(text, value));
    if (!good)
        failure_set(why, WL_BAD_INPUT, "%s: '%.60s' is not a number such as %s", p->name, text,
                    p->kind == WL_REAL ? "0.5, -2, 1e-3, 2pi or pi/2" : "4096, 1e6, 2^20 or 64k");
    else if (p->kind == WL_INTEGER && fabsl(*value) >= 0x1p63L)
        good = failure_set(why, WL_BAD_INPUT, "%s: %.60s does not fit 64 bits", p->name, text);
    else if (p->kind == WL_INTEGER && *value != floorl(*value))
        good = failure_set(why, WL_BAD_INPUT, "%s: %.60s is not a whole number", p->name, text);
    free(text);
    return good;
}

static char *spell_number(const wl_parameter *p, long double value) {
    return number_text((number){value, p->kind != WL_INTEGER});
}

static char *parse_choice(const wl_parameter *p, const char *text, failure *why) {
    text_list choices = {0};
    text_list_split(&choices, p->choices, ",");
    size_t found = text_list_find(&choices, text);
    for (size_t i = 0; found == choices.count && i < choices.count; i++)
        if (strcasecmp(choices.items[i], text) == 0)
            found = i;
    char *value = found < choices.count ? text_copy(choices.items[found]) : NULL;
    if (!value)
        unknown_name(why, p->name, text, &choices);
    text_list_free(&choices);
    return value;
}

char *value_parse(const wl_parameter *p, const char *typed, failure *why) {
    if (strlen(typed) > TEXT_LIMIT) {
        failure_set(why, WL_BAD_INPUT, "%s: a value has at most %d bytes", p->name, TEXT_LIMIT);
        return NULL;
    }
    if (p->kind == WL_PATH)
        return text_copy(typed);
    char *text = trimmed(typed), *value = NULL;
    long double amount;
    if (p->kind == WL_TEXT)
        return text;
    if (strcasecmp(text, "auto") == 0 &&
        ((p->kind != WL_CHOICE && text_equal(p->initial, "auto")) || (p->set_by && *p->set_by)))
        value = text_copy("auto");
    else if (p->kind == WL_CHOICE)
        value = parse_choice(p, text, why);
    else if (parse_number(p, text, &amount, why))
        value = spell_number(p, amount);
    free(text);
    return value;
}

bool value_check_limits(const wl_parameter *p, const char *value, failure *why) {
    bool numeric = p->kind == WL_INTEGER || p->kind == WL_REAL;
    if (!numeric || !*value || text_equal(value, "auto") || (p->min == 0 && p->max == 0))
        return true;
    long double asked = p->kind == WL_REAL ? strtod(value, NULL) : strtold(value, NULL);
    if (asked < p->min)
        return failure_set(why, WL_INVALID, "%s=%s is too small: the least is %.15g", p->name,
                           value, p->min);
    if (asked > p->max)
        return failure_set(why, WL_INVALID, "%s=%s is too large: the most is %.15g", p->name, value,
                           p->max);
    return true;
}

static bool add_value(const wl_parameter *p, text_list *values, char *value, failure *why) {
    bool room = values->count < SWEEP_LIMIT;
    if (value && room)
        text_list_add(values, value);
    else if (value)
        failure_set(why, WL_BAD_INPUT, "%s: a sweep has at most %d runs", p->name, SWEEP_LIMIT);
    free(value);
    return value && room;
}

// Rounding to 14 digits keeps 0.1 + 0.2 from showing as 0.30000000000000004.
static long double tidy(const wl_parameter *p, long double value, long double scale) {
    if (p->kind == WL_INTEGER)
        return roundl(value);
    char text[32];
    snprintf(text, sizeof text, "%.14Lg", fabsl(value) < 1e-13L * fabsl(scale) ? 0 : value);
    return strtod(text, NULL);
}

static bool add_range(const wl_parameter *p, const text_list *parts, text_list *values,
                      failure *why) {
    static const wl_parameter real = {.name = "the factor", .kind = WL_REAL};
    const char *by = parts->count == 3 ? parts->items[2] : "1";
    bool factor = *by == 'x' || *by == 'X' || *by == '*';
    long double first, last, step;
    if (!parse_number(p, parts->items[0], &first, why) ||
        !parse_number(p, parts->items[1], &last, why) ||
        !parse_number(factor ? &real : p, by + factor, &step, why))
        return false;
    if (factor && (first <= 0 || last <= 0 || step <= 0))
        return failure_set(why, WL_BAD_INPUT, "%s: a range with a factor needs numbers above 0",
                           p->name);
    long double steps = factor ? logl(last / first) / logl(step) : (last - first) / step;
    if (!(steps >= 0) || isinf(steps))
        return failure_set(why, WL_BAD_INPUT, "%s: a step of %.30s never leads from %.30s to %.30s",
                           p->name, by, parts->items[0], parts->items[1]);
    if (steps >= SWEEP_LIMIT)
        return failure_set(why, WL_BAD_INPUT, "%s: a sweep has at most %d runs", p->name,
                           SWEEP_LIMIT);
    for (int i = 0; i <= steps + 1e-9L; i++) {
        long double value = factor ? first * powl(step, i) : first + i * step;
        value =
            fminl(fmaxl(tidy(p, value, factor ? 0 : step), fminl(first, last)), fmaxl(first, last));
        if (!add_value(p, values, spell_number(p, value), why))
            return false;
    }
    return true;
}

static bool add_item(const wl_parameter *p, const char *item, text_list *values, failure *why) {
    size_t colons = 0;
    for (const char *c = item; *c; c++)
        colons += *c == ':';
    if (colons == 0 || p->kind == WL_CHOICE)
        return add_value(p, values, value_parse(p, item, why), why);
    text_list parts = {0};
    text_list_split(&parts, item, ": ");
    bool good = colons <= 2 && parts.count == colons + 1
                    ? add_range(p, &parts, values, why)
                    : failure_set(why, WL_BAD_INPUT,
                                  "%s: '%.60s' is not a range such as 32:1024:32 or 2^10:2^20:x4",
                                  p->name, item);
    text_list_free(&parts);
    return good;
}

// 1,000,000 would be the list 1, 0, 0.
static bool has_thousands_commas(const text_list *items) {
    for (size_t i = 1; i < items->count; i++)
        if (items->items[i][0] == '0' && strspn(items->items[i], "0123456789") == 3)
            return true;
    return false;
}

bool values_parse(const wl_parameter *p, const char *typed, text_list *values, failure *why) {
    if (p->kind == WL_TEXT || p->kind == WL_PATH)
        return add_value(p, values, value_parse(p, typed, why), why);
    text_list items = {0};
    bool all = p->kind == WL_CHOICE && strcasecmp(typed, "all") == 0;
    text_list_split(&items, all ? p->choices : typed, ",");
    bool good = items.count > 0 || failure_set(why, WL_BAD_INPUT, "%s needs a value", p->name);
    if (has_thousands_commas(&items))
        good = failure_set(why, WL_BAD_INPUT,
                           "%s: commas separate values, so write '%.60s' without them", p->name,
                           typed);
    for (size_t i = 0; good && i < items.count; i++)
        good = add_item(p, items.items[i], values, why);
    text_list_free(&items);
    return good;
}

static char *step_choice(const wl_parameter *p, const char *value, int direction) {
    text_list choices = {0};
    text_list_split(&choices, p->choices, ",");
    size_t next = text_list_find(&choices, value) + choices.count + direction;
    char *stepped = text_copy(choices.count ? choices.items[next % choices.count] : value);
    text_list_free(&choices);
    return stepped;
}

// Doubles and halves, by way of 0 and without shrinking for ever.
static long double step_by_factor(const wl_parameter *p, long double value, int direction) {
    long double smallest = p->kind == WL_INTEGER ? 1 : 0.125;
    if (value == 0)
        return direction;
    if ((value > 0) == (direction > 0))
        return 2 * value;
    if (fabsl(value) <= smallest)
        return 0;
    return p->kind == WL_INTEGER ? truncl(value / 2) : value / 2;
}

// By powers of ten, from the middle of its range. Beyond either end it is unset, which `now` gives
// as 0.
static char *step_tolerance(const wl_parameter *p, long double now, int direction) {
    double power = round(now > 0 ? log10((double)now) + direction : log10(p->min * p->max) / 2);
    bool within = power >= round(log10(p->min)) && power <= round(log10(p->max));
    return within ? spell_number(p, pow(10, power)) : text_copy("");
}

char *value_step(const wl_parameter *p, const char *value, const char *used, int direction) {
    if (p->kind == WL_CHOICE)
        return step_choice(p, value, direction);
    if (p->kind == WL_TEXT || p->kind == WL_PATH)
        return text_copy(value);
    bool limited = p->min != 0 || p->max != 0;
    long double now = 0;
    bool is_set = read_number(value, p->kind, &now) || read_number(used, p->kind, &now);
    if (p->kind == WL_REAL && !*p->initial && p->min > 0)
        return step_tolerance(p, is_set ? now : 0, direction);
    if (!is_set)
        return spell_number(p, p->min);
    long double next = p->step > 0 ? tidy(p, now + direction * p->step, p->step)
                                   : step_by_factor(p, now, direction);
    // Below the least value lies `auto`, so the arrow keys alone can get back to it.
    if (limited && next < p->min && now <= p->min && text_equal(p->initial, "auto"))
        return text_copy("auto");
    if (limited)
        next = fminl(fmaxl(next, p->min), p->max);
    return spell_number(p, fabsl(next) < (p->kind == WL_INTEGER ? 0x1p63L : 1e300L) ? next : now);
}
