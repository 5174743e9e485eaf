// Cells, text and figures: what every view is made of.
#include "lab/base/text.h"
#include "tests/support/rows.h"
#include "views/canvas.h"
#include "views/format.h"

#include <locale.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void assert_shows(canvas *c, const char *expected) {
    char *text = canvas_string(c);
    assert_string_equal(text, expected);
    free(text);
    canvas_free(c);
}

static void parts_clip_what_is_drawn(void **state) {
    (void)state;
    canvas c = canvas_new(8, 2, true);
    canvas part = canvas_part(&c, 2, 1, 3, 5), outside = canvas_part(&c, 9, -4, 3, 3);
    assert_int_equal(canvas_text(&part, -1, 0, ROLE_PLAIN, "abcdef"), 5);
    canvas_text(&part, 0, -1, ROLE_PLAIN, "above");
    canvas_fill(&outside, '#', ROLE_PLAIN);
    assert_shows(&c, "\n  bcd\n");
}

static void control_characters_are_harmless(void **state) {
    (void)state;
    canvas c = canvas_new(20, 1, true);
    canvas_text(&c, 0, 0, ROLE_PLAIN, "a\033[2J\tb\xc2\x9b\u202e\xff\xe2\x82");
    assert_shows(&c, "a?[2J b?\ufffd\ufffd\ufffd\n");
}

static void wide_characters_keep_the_columns(void **state) {
    (void)state;
    canvas c = canvas_new(8, 3, true);
    canvas_text(&c, canvas_field(&c, 0, 0, 6, ALIGN_LEFT, 0, "行列式.mtx"), 0, 0, "|");
    canvas_text(&c, 0, 1, ROLE_PLAIN, "行列");
    canvas_put(&c, 1, 1, 'x', ROLE_PLAIN);
    canvas_text(&c, 5, 2, ROLE_PLAIN, "行列");
    assert_shows(&c, "行列… |\n x列\n     行\n");
}

static void ascii_has_a_look_alike_for_each_symbol(void **state) {
    (void)state;
    canvas c = canvas_new(16, 3, false);
    canvas inside = canvas_box(&c, ROLE_FAINT, "行", ROLE_PLAIN);
    canvas_bar(&inside, canvas_text(&inside, 0, 0, ROLE_PLAIN, "2 µs 3× "), 0, 2.5, ROLE_PLAIN);
    assert_shows(&c, "+ ?? ----------+\n|2 us 3x ###   |\n+--------------+\n");
}

static void text_wraps_at_spaces_and_scrolls(void **state) {
    (void)state;
    canvas c = canvas_new(7, 4, true);
    assert_int_equal(canvas_wrap(&c, -1, ROLE_PLAIN, "one two three\n\nunbreakable"), 5);
    assert_shows(&c, "three\n\nunbreak\nable\n");
    assert_int_equal(canvas_wrap(&(canvas){0}, 0, ROLE_PLAIN, "abc"), 3);
}

static void colour_is_switched_off_at_the_end_of_a_line(void **state) {
    (void)state;
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    display_line(&(display){.colour = true}, stream, ROLE_BAD | STYLE_BOLD, "no");
    display_line(&(display){.colour = false}, stream, ROLE_BAD, "no");
    fclose(stream);
    assert_string_equal(text, "\033[0;1;31mno\033[0m\nno\n");
    free(text);
}

static void figures_have_three_digits_and_a_unit(void **state) {
    (void)state;
    const struct {
        figure got;
        const char *expected;
    } cases[] = {
        {format_time(0.85), "850 ns"},
        {format_time(2.661), "2.66 µs"},
        {format_time(9.996), "10.0 µs"},
        {format_time(999.7), "1.00 ms"},
        {format_time(1.2e6), "1.20 s"},
        {format_time(NAN), "-"},
        {format_ratio(0.003), "<0.01×"},
        {format_ratio(0.43), "0.43×"},
        {format_ratio(22.9), "23×"},
        {format_error(0), "0"},
        {format_error(5.31e-8), "5.3e-08"},
        {format_bytes(49152), "48 KiB"},
        {format_duration(125), "2 min 05 s"},
        {format_against(3.92, 2.66), "1.5× slower"},
        {format_against(1, 1.02), "1.02× faster"},
        {format_column("gb_per_s", 1812.4), "1812 GB/s"},
        {format_column("frame_us", 32.5), "32.5 µs"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(cases[i].got.text, cases[i].expected);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_clip_what_is_drawn),
        cmocka_unit_test(control_characters_are_harmless),
        cmocka_unit_test(wide_characters_keep_the_columns),
        cmocka_unit_test(ascii_has_a_look_alike_for_each_symbol),
        cmocka_unit_test(text_wraps_at_spaces_and_scrolls),
        cmocka_unit_test(colour_is_switched_off_at_the_end_of_a_line),
        cmocka_unit_test(figures_have_three_digits_and_a_unit),
    };
    setlocale(LC_CTYPE, "C.UTF-8");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
