// No size and no sequence of keys breaks the console. WARPLAB_EVERY_SIZE=1 draws all 30,000 sizes
// of each scene, which takes minutes; without it, every width and every height is drawn.
#include "tests/support/desk.h"

#include "tui/actions/actions.h"
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

enum { WIDEST = 300, TALLEST = 100, RANDOM_KEYS = 10000 };

static void assert_tiles_the_screen(const layout_options *wanted) {
    layout l = layout_plan(wanted);
    rect parts[] = {l.header, l.lesson, l.form, l.strip, l.view, l.side, l.runs, l.status, l.keys};
    int cells = 0;
    bool good = true;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        rect a = parts[i];
        good &= a.x >= 0 && a.y >= 0 && a.width >= 0 && a.height >= 0 &&
                a.x + a.width <= wanted->width && a.y + a.height <= wanted->height;
        cells += a.width * a.height;
        for (const rect *b = parts; a.height && b < parts + i; b++)
            good &= !b->height || a.x >= b->x + b->width || b->x >= a.x + a.width ||
                    a.y >= b->y + b->height || b->y >= a.y + a.height;
    }
    if (!good || cells != wanted->width * wanted->height)
        fail_msg("the panes do not tile %d x %d", wanted->width, wanted->height);
}

static void panes_tile_every_size(void **state) {
    (void)state;
    for (int width = 1; width <= WIDEST; width++)
        for (int height = 1; height <= TALLEST; height++)
            for (int way = 0; way < 32; way++)
                assert_tiles_the_screen(&(layout_options){width, height, 1 + way % 3 * 4,
                                                          way & 1 ? 6 : 0, way & 2, way & 4,
                                                          way & 8, way & 16, way % 5 == 0});
}

static void draw_at(desk *d, int width, int height) {
    canvas screen = canvas_new(width, height, (width + height) % 4);
    console_draw(d->console, &screen);
    canvas_free(&screen);
}

static void draw_at_sizes(desk *d, const char *expected) {
    assert_shows(d, expected);
    bool every = getenv("WARPLAB_EVERY_SIZE");
    for (int width = 1; width <= WIDEST; width++)
        for (int height = 1; height <= TALLEST; height++)
            if (every || (width <= 8 && height <= 8) || height == 1 + width * 7 % 24 ||
                width == 1 + height * 37 % 130 || width * height == WIDEST * TALLEST)
                draw_at(d, width, height);
}

static const char lesson_text[] = "# T\n> experiment gemv\n> set rows=200 cols=8\n## Step\n"
                                  "Some words.\n> ask Well?\nThe answer.\n"
                                  "## Last\n> sweep blocks=1,2\n> view runs\n";

static void every_view_draws_at_every_size(void **state) {
    desk *d = *state;
    static const char *const scenes[][2] = {
        {"", "[Result]"},
        {"sthreads=32,64 blocks=1,2,4\r\t", "blocks=4"},
        {"P", "by threads"},
        {"pp", "time by"},
        {"p", "roofline"},
        {"p", "timeline"},
        {"v", "tuned.cu"},
        {"d", "what changed"},
        {"v", "sectors"},
        {"vf", "gemv run 1"},
        {"\t", "Runs"},
        {"f?", "this help"},
        {"\033C", "[x]"},
        {"\033c", "To repeat"},
        {"\033o結果.csv\r", "結果.csv"},
    };
    for (size_t i = 0; i < COUNT_OF(scenes); i++) {
        desk_do(d, scenes[i][0]);
        draw_at_sizes(d, scenes[i][1]);
    }
    lesson l;
    assert_true(lesson_parse("t", lesson_text, &l, NULL));
    desk_do(d, "\033");
    player_start(d->console, &l);
    desk_settle(d);
    draw_at_sizes(d, "Well?");
    lesson_free(&l);
}

static size_t run_table_bytes(const run_table *s) {
    size_t bytes = 0;
    for (size_t i = 0; s && i < s->rows.count; i++)
        bytes += s->rows.items[i].capacity + 512; // and its places in the table and the plot
    return bytes;
}

static size_t bytes_beyond_rows(const console *c) {
    struct mallinfo2 heap = mallinfo2();
    size_t bytes = heap.uordblks + heap.hblkhd, rows = 0;
    for (size_t i = 0; i < c->work->tab_count; i++)
        rows +=
            run_table_bytes(c->work->tabs[i]->own) + run_table_bytes(c->work->tabs[i]->temporary);
    return bytes > rows ? bytes - rows : 0;
}

// With no slash or tilde among them, whatever the keys write stays in the scratch folder.
static input random_input(const desk *d, uint64_t bits) {
    static const char keys[] = "1234590[]hjkliurLzastbcvVfwdEpPmxygReoM?q<>,:=. "
                               "\r\r\r\t\t\033\033\033\033\033\177\003\025\027";
    uint32_t code = bits % 3        ? (uint32_t)keys[(bits >> 8) % (sizeof keys - 1)]
                    : bits % 99 > 0 ? INPUT_UP + (bits >> 8) % (INPUT_NONE - INPUT_UP)
                                    : 0x8a08;
    return (input){code, (int)((bits >> 24) % (unsigned)d->width),
                   (int)((bits >> 40) % (unsigned)d->height)};
}

static void press_random_keys(desk *d, uint64_t seed, int count) {
    for (int i = 0; i < count; i++) {
        uint64_t bits = wl_random(seed, (uint64_t)i);
        if (bits >> 58 == 0) {
            d->width = 1 + (int)(bits % 140);
            d->height = 1 + (int)((bits >> 16) % 45);
        }
        console_input(d->console, random_input(d, bits));
        d->console->request = REQUEST_NONE;
        console_update(d->console);
        draw_at(d, d->width, d->height);
    }
}

static void random_keys_neither_crash_nor_leak(void **state) {
    desk *d = *state;
    desk_do(d, "sthreads=32,64 blocks=1,2,4\r");
    press_random_keys(d, 1, RANDOM_KEYS / 5);
    size_t before = bytes_beyond_rows(d->console);
    press_random_keys(d, 2, RANDOM_KEYS * 3 / 5);
    lesson l;
    assert_true(lesson_parse("t", lesson_text, &l, NULL));
    player_start(d->console, &l);
    press_random_keys(d, 3, RANDOM_KEYS / 5);
    // The log, a listing and a trace come and go within this margin.
    assert_in_range(bytes_beyond_rows(d->console), 0, before + (256 << 10));

    d->width = 80;
    d->height = 24;
    desk_type(d, "\033\033");
    player_start(d->console, &l);
    desk_do(d, " ");
    assert_shows(d, "The answer.");
    assert_row(desk_shown(d), "ok", "");
    lesson_free(&l);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(panes_tile_every_size),
        desk_test(every_view_draws_at_every_size),
        desk_test(random_keys_neither_crash_nor_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
