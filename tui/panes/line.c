#include "tui/panes/line.h"

#include "lab/base/text.h"
#include <string.h>

static void insert(line_editor *l, uint32_t code) {
    if (l->length == LINE_CAPACITY)
        return;
    uint32_t *at = l->codes + l->cursor;
    memmove(at + 1, at, (size_t)(l->length - l->cursor) * sizeof *at);
    *at = code;
    l->cursor++;
    l->length++;
}

static void erase(line_editor *l, int from, int to) {
    if (from < 0 || to > l->length)
        return;
    memmove(l->codes + from, l->codes + to, (size_t)(l->length - to) * sizeof *l->codes);
    l->length -= to - from;
    l->cursor = from;
}

void line_set(line_editor *l, const char *text, bool offered) {
    l->length = l->cursor = 0;
    for (uint32_t code; (code = text_next_code(&text));)
        insert(l, code);
    l->offered = offered;
}

static int word_start(const line_editor *l) {
    int at = l->cursor > 0 ? l->cursor - 1 : 0;
    while (at > 0 && l->codes[at - 1] != ' ' && l->codes[at - 1] != '/')
        at--;
    return at;
}

void line_input(line_editor *l, uint32_t code) {
    if (code == INPUT_BACKSPACE)
        erase(l, l->cursor - 1, l->cursor);
    else if (code == INPUT_DELETE || code == CONTROL('d'))
        erase(l, l->cursor, l->cursor + 1);
    else if (code == CONTROL('u'))
        erase(l, 0, l->cursor);
    else if (code == CONTROL('k'))
        erase(l, l->cursor, l->length);
    else if (code == CONTROL('w'))
        erase(l, word_start(l), l->cursor);
    else if (code == INPUT_LEFT)
        l->cursor -= l->cursor > 0;
    else if (code == INPUT_RIGHT)
        l->cursor += l->cursor < l->length;
    else if (code == INPUT_HOME || code == CONTROL('a'))
        l->cursor = 0;
    else if (code == INPUT_END || code == CONTROL('e'))
        l->cursor = l->length;
    else if (code >= ' ' && code < INPUT_UP) {
        if (l->offered && code != ' ')
            erase(l, 0, l->length);
        insert(l, code);
    }
    l->offered = false;
}

void line_paste(line_editor *l, const char *text) {
    for (uint32_t code; (code = text_next_code(&text));)
        line_input(l, code);
}

// Writes UTF-8 whatever the locale, as the canvas reads it. Returns the end.
static char *encode(uint32_t code, char *out) {
    static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    *out++ = (char)(leads[more] | code >> 6 * more);
    while (more--)
        *out++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    *out = 0;
    return out;
}

char *line_text(const line_editor *l) {
    int from = 0, to = l->length;
    while (from < to && l->codes[from] == ' ')
        from++;
    while (to > from && l->codes[to - 1] == ' ')
        to--;
    char *text = allocate((size_t)(to - from) + 1, 4), *end = text;
    for (int i = from; i < to; i++)
        end = encode(l->codes[i], end);
    return text;
}

void line_draw(const line_editor *l, const canvas *c) {
    char character[5];
    int first = l->cursor;
    for (int width = 2; first > 0; first--) {
        encode(l->codes[first - 1], character);
        width += text_width(character);
        if (width > c->width)
            break;
    }
    for (int i = first, x = 0; i <= l->length && x < c->width; i++) {
        encode(i < l->length ? l->codes[i] : ' ', character);
        bool marked = i == l->cursor || l->offered;
        x = canvas_text(c, x, 0, marked ? STYLE_REVERSE : STYLE_BOLD, character);
    }
}
