// The source view: colour, scrolling, compilers' messages and differences.
#include "lab/base/text.h"
#include "views/diff.h"
#include "views/listing.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const char KERNEL[] = "// a __global__ function\r\n"
                             "/* two\r\n"
                             "   lines */\r\n"
                             "__global__ void k(float *y) {\r\n"
                             "\ty[0] = 1.5f; // \"one\"\r\n"
                             "}\r\n";

static void assert_shows(listing *l, int width, int height, const char *expected) {
    canvas c = canvas_new(width, height, true);
    listing_draw(l, &c);
    char *text = canvas_string(&c);
    assert_string_equal(text, expected);
    free(text);
    canvas_free(&c);
}

static void colours_words_by_their_kind(void **state) {
    (void)state;
    listing *l = listing_new(KERNEL, NULL);
    canvas c = canvas_new(40, 6, true);
    listing_draw(l, &c);
    assert_int_equal(canvas_at(&c, 8, 0)->style, ROLE_COMMENT);
    assert_int_equal(canvas_at(&c, 6, 2)->style, ROLE_COMMENT);
    assert_int_equal(canvas_at(&c, 2, 3)->style, ROLE_KEYWORD);
    assert_int_equal(canvas_at(&c, 6, 4)->code, 'y');
    assert_int_equal(canvas_at(&c, 6, 4)->style, ROLE_PLAIN);
    assert_int_equal(canvas_at(&c, 16, 4)->style, ROLE_LITERAL);
    assert_int_equal(canvas_at(&c, 23, 4)->style, ROLE_COMMENT);
    assert_int_equal(listing_kernel_line(l), 4);
    canvas_free(&c);
    listing_free(l);
}

static void scrolling_stops_at_the_ends(void **state) {
    (void)state;
    listing *l = listing_new("one\ntwo\nthree and more\n", NULL);
    assert_shows(l, 10, 2, "1 one    █\n2 two\n");
    listing_move(l, LONG_MAX, 0);
    assert_shows(l, 10, 2, "2 two\n3 three …█\n");
    listing_move(l, 0, LONG_MAX);
    assert_shows(l, 10, 2, "2\n3 nd more█\n");
    listing_move(l, LONG_MIN, LONG_MIN);
    assert_int_equal(listing_top_line(l), 1);
    listing_go_to(l, 2);
    assert_shows(l, 10, 2, "2 two\n3 three …█\n");
    listing_free(l);
}

static void messages_of_both_compilers_stand_under_their_lines(void **state) {
    (void)state;
    listing *l = listing_new("a\nb\nc\n", NULL);
    const char *log = "work/mine.cu: In function 'k':\n"
                      "work/mine.cu:2:7: error: 'z' was not declared\n"
                      "work/mine.cu:2:9: note: an error lies near\n"
                      "notmine.cu:1:1: error: elsewhere\n"
                      "mine.cu(3): warning #177-D: unused\n";
    assert_int_equal(listing_add_messages(l, "work/mine.cu", log), 2);
    assert_int_equal(listing_add_messages(l, "work/mine.cu", log), 0);
    assert_shows(l, 25, 6,
                 "1 a\n2 b\n↑ error: 'z' was not\n  declared\n3 c\n"
                 "↑ warning #177-D: unused\n");
    listing_free(l);
}

static void a_difference_folds_what_is_the_same(void **state) {
    (void)state;
    listing *l = listing_new("a\nb\nc\nd\ne\nnew\nf\n", "a\nb\nc\nd\ne\nold\nf\n");
    assert_shows(l, 30, 9, "   … 2 lines are the same\n3  c\n4  d\n5  e\n - old\n6+ new\n7  f\n");
    listing_free(l);
    l = listing_new("a\nb\n", "a\r\nb  \r\n");
    assert_shows(l, 40, 2, "   … the two files are the same\n");
    listing_free(l);
}

static char *random_lines(uint64_t seed) {
    char text[64] = "";
    for (size_t i = 0; i < 2 * (seed % 23); i += 2)
        snprintf(text + i, 3, "%c\n", (int)('a' + wl_random(seed, i) % 4));
    return text_copy(text);
}

static void a_difference_has_every_line_of_both_in_order(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 300; seed++) {
        char *first = random_lines(seed), *second = random_lines(wl_random(1, seed));
        code_text before = code_split(first), after = code_split(second);
        int count = 0, i = 0, j = 0;
        diff_step *steps = diff_lines(&before, &after, &count);
        for (const diff_step *s = steps; s < steps + count; s++) {
            if (s->before >= 0)
                assert_int_equal(s->before, i++);
            if (s->after >= 0)
                assert_int_equal(s->after, j++);
            if (s->before >= 0 && s->after >= 0)
                assert_string_equal(before.lines[s->before].text, after.lines[s->after].text);
        }
        assert_int_equal(i, before.count);
        assert_int_equal(j, after.count);
        free(steps);
        code_free(&before);
        code_free(&after);
        free(first);
        free(second);
    }
}

static void any_text_fits_any_size_and_stays_text(void **state) {
    (void)state;
    const char *texts[] = {"", "\n\n", KERNEL, "\x1b[2J \xff 行列 \"open \\"};
    for (size_t i = 0; i < 2 * COUNT_OF(texts); i++) {
        listing *l = listing_new(texts[i / 2], i % 2 ? KERNEL : NULL);
        listing_add_messages(l, "k.cu", "k.cu:99999999999:1: error: far \x1b\nk.cu(0): error: 0");
        for (int size = 0; size < 12 * 40; size++) {
            canvas c = canvas_new(size % 40, size / 40, size % 3);
            listing_move(l, size % 5 - 2, size % 7 - 3);
            listing_draw(l, &c);
            char *text = canvas_string(&c);
            assert_null(strchr(text, '\x1b'));
            free(text);
            canvas_free(&c);
        }
        listing_free(l);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(colours_words_by_their_kind),
        cmocka_unit_test(scrolling_stops_at_the_ends),
        cmocka_unit_test(messages_of_both_compilers_stand_under_their_lines),
        cmocka_unit_test(a_difference_folds_what_is_the_same),
        cmocka_unit_test(a_difference_has_every_line_of_both_in_order),
        cmocka_unit_test(any_text_fits_any_size_and_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
