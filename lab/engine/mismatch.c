// Where a solve went wrong: the array, how many of its elements, and the first with both values.
#include "lab/engine/run.h"
#include <complex.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { VALUE_TEXT = 64, INPUT_PIECE = 1 << 20 };

void wl_differs(wl_run *run, const char *name, int64_t index, double _Complex is,
                double _Complex should) {
    wl_differs_long(run, name, index, is, should);
    run->mismatch.in_doubles = true;
}

void wl_differs_long(wl_run *run, const char *name, int64_t index, element_value is,
                     element_value should) {
    mismatch *m = &run->mismatch;
    if (m->count == 0)
        snprintf(m->name, sizeof m->name, "%s", name);
    if (strncmp(m->name, name, sizeof m->name - 1) != 0) {
        if (!*m->next_name)
            snprintf(m->next_name, sizeof m->next_name, "%s", name);
    } else if (m->count++ == 0 || index < m->index) {
        m->index = index;
        m->is = is;
        m->should = should;
    }
}

// ---- Putting it in words ----

// NULL for a name that is only a label.
static const array *declared(const wl_run *run, const mismatch *m) {
    const problem *p = run->problem;
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++)
        if (text_equal(a->info.name, m->name) && m->index >= 0 && m->index < array_length(a))
            return a;
    return NULL;
}

static void format_value(char *text, element_value value, int digits) {
    if (isnan(creall(value)) || isnan(cimagl(value)))
        snprintf(text, VALUE_TEXT, "NaN");
    else if (cimagl(value) != 0)
        snprintf(text, VALUE_TEXT, "%.*Lg%+.*Lgi", digits, creall(value), digits, cimagl(value));
    else
        snprintf(text, VALUE_TEXT, "%.*Lg", digits, creall(value));
}

// With enough digits to tell the two apart.
static void format_values(const array *a, const mismatch *m, char *is, char *should) {
    int digits = !a || !element_type_of(a->info.type)->integer ? 6
                 : a->info.type == WL_INT32                    ? 10
                                                               : 20;
    do {
        format_value(is, m->is, digits);
        format_value(should, m->should, digits);
    } while (text_equal(is, should) && ++digits <= 17);
}

// Outputs start with all bits set. A float keeps the first 35 of them when it becomes a double.
static bool is_poison(const array *a, const mismatch *m) {
    static const any_element ones = {.int64 = -1};
    if (a && element_type_of(a->info.type)->integer)
        return m->is == array_element(a, &ones, 0);
    if (a && (a->info.type == WL_HALF || a->info.type == WL_BFLOAT16))
        return ((const uint16_t *)a->answer)[m->index] == UINT16_MAX;
    double value = (double)creall(m->is);
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ~bits >> 29 == 0;
}

static const char *remark(const array *a, const mismatch *m) {
    if (a && a->info.role == WL_IN_PLACE)
        return m->is == array_element(a, a->host, m->index) ||
                       (a->info.type == WL_LONG_DOUBLE &&
                        m->is == (double)array_element(a, a->host, m->index))
                   ? ", as before the solve,"
                   : "";
    return is_poison(a, m) ? ", as if never written," : "";
}

// "3 of 100 elements: the first, y[7],"
static char *extent_text(const array *a, const mismatch *m) {
    char *element = !a ? text_format("number %" PRId64, m->index)
                    : a->info.row_major && a->info.cols > 1
                        ? text_format("%s[%" PRId64 "][%" PRId64 "]", m->name,
                                      m->index / a->info.cols, m->index % a->info.cols)
                        : text_format("%s[%" PRId64 "]", m->name, m->index);
    char *share = !a ? text_format("%" PRId64 " element%s", m->count, m->count > 1 ? "s" : "")
                  : array_length(a) == 1 ? text_copy("its only element")
                                         : text_format("%" PRId64 " of %" PRId64 " elements",
                                                       m->count, array_length(a));
    char *text = text_format(m->count > 1 ? "%s: the first, %s," : "%s: %s", share, element);
    free(share);
    free(element);
    return text;
}

// wl_differs rounds a 64-bit integer to a double. The answer still has its digits, and gives them
// back. Returns whether the right value may have lost some.
static bool restore_digits(const array *a, mismatch *m) {
    if (!a || !element_type_of(a->info.type)->integer)
        return false;
    element_value exact = array_element(a, a->answer, m->index);
    if (m->is == (double)exact)
        m->is = exact;
    return cabsl(m->should) >= 0x1p53;
}

static void describe_answer(wl_run *run, bool should_is_known, failure *why) {
    mismatch *m = &run->mismatch;
    const array *a = declared(run, m);
    const char *about = m->in_doubles && restore_digits(a, m) ? "about " : "";
    char is[VALUE_TEXT], should[VALUE_TEXT], *extent = extent_text(a, m);
    format_values(a, m, is, should);
    const char *aside = remark(a, m);
    char *values = should_is_known
                       ? text_format("%s%s and should be %s%s", is, aside, about, should)
                       : text_format("%s%.*s", is, (int)strlen(aside) - (*aside != 0), aside);
    failure_set(why, WL_WRONG, "%s is wrong in %s is %s%s%s%s", m->name, extent, values,
                *m->next_name ? "; " : "", m->next_name, *m->next_name ? " is wrong too" : "");
    free(values);
    free(extent);
}

// ---- Answers ----

static void note_what_is_not_finite(wl_run *run) {
    const problem *p = run->problem;
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++)
        for (int64_t i = 0; array_is_answer(a) && i < array_length(a); i++) {
            element_value value = array_element(a, a->answer, i);
            if (!isfinite(creall(value)) || !isfinite(cimagl(value)))
                wl_differs_long(run, a->info.name, i, value, NAN);
        }
}

// The answer, if it is one number.
static const array *only_number(const problem *p) {
    const array *found = NULL;
    for (const array *a = p->arrays; a < p->arrays + p->array_count; a++) {
        if (array_is_answer(a) && (found || array_length(a) != 1))
            return NULL;
        found = array_is_answer(a) ? a : found;
    }
    return found;
}

void mismatch_in_answer(wl_run *run, wl_verdict verdict, failure *why) {
    if (run->mismatch.count == 0)
        locate_differences(run);
    bool should_is_known = run->mismatch.count > 0;
    if (!should_is_known && !isfinite(verdict.error))
        note_what_is_not_finite(run);
    const array *number = only_number(run->problem);
    char is[VALUE_TEXT];
    if (run->mismatch.count > 0) {
        describe_answer(run, should_is_known, why);
    } else if (number) {
        format_value(is, array_element(number, number->answer, 0),
                     element_type_of(number->info.type)->integer ? 20 : 9);
        failure_set(why, WL_WRONG, "%s[0] is %s, with an error of %.3g over the tolerance of %.3g",
                    number->info.name, is, verdict.error, verdict.tolerance);
    } else {
        failure_set(why, WL_WRONG, "the error of %.3g is over the tolerance of %.3g", verdict.error,
                    verdict.tolerance);
    }
}

// ---- Inputs ----

// `values` are the device's, from `offset` bytes into the array.
static void note_changes(wl_run *run, const array *a, const char *values, size_t offset,
                         size_t bytes) {
    const char *original = (const char *)a->host + offset;
    size_t size = a->bytes / (size_t)array_length(a);
    if (memcmp(values, original, bytes) == 0)
        return;
    for (size_t i = 0; i < bytes / size; i++)
        if (memcmp(values + i * size, original + i * size, size) != 0)
            wl_differs_long(run, a->info.name, (int64_t)(offset / size + i),
                            array_element(a, values, (int64_t)i),
                            array_element(a, original, (int64_t)i));
}

static char *spare_piece(wl_run *run) {
    buffer *spare = &run->engine->spare;
    buffer made = {.mode = MEMORY_ZERO_COPY, .bytes = INPUT_PIECE, .name = "checking the inputs"};
    if (!spare->name && run->device->ops->allocate(run->device, &made, &run->failure))
        *spare = made;
    return spare->sides.host;
}

// In MEMORY_DEVICE the host's side is the original, so the device's comes back to a spare piece.
static void compare_input(wl_run *run, const array *a, const buffer *b) {
    char *spare = b->mode == MEMORY_DEVICE ? spare_piece(run) : NULL;
    for (size_t offset = 0; offset < a->bytes && run_keep_going(run); offset += INPUT_PIECE) {
        buffer piece = *b;
        piece.bytes = a->bytes - offset < INPUT_PIECE ? a->bytes - offset : INPUT_PIECE;
        piece.sides = (wl_buffer){spare ? spare : (char *)b->sides.host + offset,
                                  (char *)b->sides.device + offset};
        solve_transfer(run, &piece, TO_HOST, 0, piece.bytes, 0);
        solve_wait(run);
        if (!wl_failed(run))
            note_changes(run, a, piece.sides.host, offset, piece.bytes);
        if (b->mode == MEMORY_PREFETCHED) // the next solve expects its pages on the device
            solve_transfer(run, &piece, TO_DEVICE, 0, piece.bytes, 0);
    }
}

void mismatch_in_inputs(wl_run *run, failure *why) {
    mismatch of_the_answer = run->mismatch; // a hosted solve may have noted it already
    mismatch *m = &run->mismatch;
    *m = (mismatch){0};
    for (size_t i = 0; i < run->problem->array_count && m->count == 0; i++)
        if (run->problem->arrays[i].info.role == WL_INPUT)
            compare_input(run, &run->problem->arrays[i], &run->placement->buffers[i]);
    if (m->count > 0) {
        const array *a = declared(run, m);
        char is[VALUE_TEXT], was[VALUE_TEXT], *extent = extent_text(a, m);
        format_values(a, m, is, was);
        failure_set(why, WL_WRONG, "the input %s was changed in %s was %s and is now %s%s", m->name,
                    extent, was, is,
                    run->variant_info->origin == ORIGIN_LOADED
                        ? "; an array that a solve may change is WL_IN_PLACE"
                        : "");
        free(extent);
    }
    *m = of_the_answer;
}
