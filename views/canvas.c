#include "views/canvas.h"

#include "lab/base/text.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <wchar.h>

enum { REPLACEMENT = 0xfffd };

int role_colour(style s) {
    enum { RED = 1, GREEN, YELLOW, BLUE, MAGENTA, CYAN };
    // No text is yellow, which cannot be read on white.
    // clang-format off
    static const int colours[ROLE_SHADE] = {
        [ROLE_PLAIN] = -1, [ROLE_FAINT] = -1, [ROLE_ACCENT] = CYAN,
        [ROLE_GOOD] = GREEN, [ROLE_WARNING] = MAGENTA, [ROLE_BAD] = RED,
        [ROLE_KEYWORD] = MAGENTA, [ROLE_LITERAL] = GREEN, [ROLE_COMMENT] = CYAN,
        [ROLE_SERIES] = CYAN, MAGENTA, GREEN, YELLOW, BLUE, RED};
    // clang-format on
    style role = s & ROLE_MASK;
    return role < ROLE_SHADE ? colours[role] : s & STYLE_PATTERN ? CYAN : -1;
}

// The nearest to the scale in export/svg.c.
bool role_shade(style s, int *foreground, int *background) {
    enum { BLACK = 16, WHITE = 231, BRIGHT_SHADES = 5 };
    static const int backgrounds[SHADE_ROLES] = {227, 191, 149, 113, 72, 30, 24, 54};
    style shade = (s & ROLE_MASK) - ROLE_SHADE;
    if (shade >= SHADE_ROLES)
        return false;
    *foreground = shade < BRIGHT_SHADES ? BLACK : WHITE;
    *background = backgrounds[shade];
    return true;
}

// The program's own text is UTF-8 in any locale, which rules out mbrtowc.
uint32_t text_next_code(const char **text) {
    const unsigned char *at = (const unsigned char *)*text;
    if (at[0] == 0)
        return 0;
    ++*text;
    if (at[0] < 0x80)
        return at[0];
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return REPLACEMENT;
    int more = at[0] < 0xe0 ? 1 : at[0] < 0xf0 ? 2 : 3;
    uint32_t code = at[0] & (0x3fU >> more);
    for (int i = 1; i <= more; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return REPLACEMENT;
        code = code << 6 | (at[i] & 0x3fU);
    }
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
        return REPLACEMENT;
    *text += more;
    return code;
}

static uint32_t harmless(uint32_t code) {
    if (code == '\t' || code == '\n' || code == '\r')
        return ' ';
    bool control = code < 0x20 || (code >= 0x7f && code < 0xa0);
    // In a UTF-8 locale, a character of unknown width would shift all that follows it.
    bool unknown = code >= 0xa0 && MB_CUR_MAX > 1 && wcwidth((wchar_t)code) < 0;
    return control || unknown ? '?' : code;
}

static int code_width(uint32_t code) {
    int width = code < 0xa0 ? 1 : wcwidth((wchar_t)code);
    return width < 0 ? 1 : width;
}

static uint32_t ascii_for(uint32_t code) {
    static const char *const likes[] = {"uµμ",
                                        "x×✗✘",
                                        "~±≈",
                                        "-─━═┄╌–—−",
                                        "|│┃║┆╎┊▏▎",
                                        "+┌┐└┘├┤┬┴┼╭╮╰╯✓✔",
                                        ">▸▶►›→≥»",
                                        "<◂◀◄‹←≤«",
                                        "^↑▲▴△",
                                        "v↓▼▾▽",
                                        "#█▉▊▋▌▍▐▀▄■▇▆▅",
                                        "%▓",
                                        "=▚",
                                        ".…·░⋯",
                                        ":▒",
                                        "*•●◆★",
                                        "o○◇□◉",
                                        "_▁▂▃",
                                        "'‘’′",
                                        "\"“”",
                                        "2²",
                                        "3³",
                                        "/÷╱",
                                        " \u00a0"};
    for (size_t i = 0; i < COUNT_OF(likes); i++)
        for (const char *at = likes[i] + 1; *at;)
            if (text_next_code(&at) == code)
                return (uint32_t)likes[i][0];
    return '?';
}

int text_width(const char *text) {
    int width = 0;
    for (uint32_t code; (code = text_next_code(&text));)
        width += code_width(code);
    return width;
}

canvas canvas_new(int width, int height, bool unicode) {
    canvas c = {.width = width > 0 ? width : 0, .height = height > 0 ? height : 0};
    c.stride = c.width;
    c.unicode = unicode;
    size_t count = (size_t)c.width * (size_t)c.height;
    c.cells = allocate(count + 1, sizeof(cell));
    for (size_t i = 0; i < count; i++)
        c.cells[i].code = ' ';
    return c;
}

void canvas_free(canvas *c) {
    free(c->cells);
    *c = (canvas){0};
}

canvas canvas_part(const canvas *c, int x, int y, int width, int height) {
    int left = x < 0 ? 0 : x, top = y < 0 ? 0 : y;
    int right = width > c->width - x ? c->width : x + width;
    int bottom = height > c->height - y ? c->height : y + height;
    canvas part = *c;
    part.width = right > left ? right - left : 0;
    part.height = bottom > top ? bottom - top : 0;
    if (part.width && part.height)
        part.cells = canvas_at(c, left, top);
    return part;
}

cell *canvas_at(const canvas *c, int x, int y) {
    if (x < 0 || y < 0 || x >= c->width || y >= c->height)
        return NULL;
    return &c->cells[(size_t)y * (size_t)c->stride + (size_t)x];
}

// Half a wide character cannot be shown, so its other half goes too, even outside a part. That half
// is always in the same line, and canvas_new leaves a spare cell after the last.
static void overwrite(cell *at, uint32_t code, style s) {
    if (at->code == 0)
        at[-1].code = ' ';
    else if (code_width(at->code) == 2)
        at[1].code = ' ';
    *at = (cell){code, s};
}

void canvas_put(const canvas *c, int x, int y, uint32_t code, style s) {
    int width = code_width(code);
    cell *at = canvas_at(c, x, y), *next = width == 2 ? canvas_at(c, x + 1, y) : NULL;
    if (!at || width == 0)
        return;
    code = harmless(code);
    if (code >= 0x80 && !c->unicode)
        code = ascii_for(code);
    if (next)
        overwrite(next, code < 0x80 ? code : ' ', s);
    overwrite(at, width == 2 && !next ? ' ' : code, s);
    if (next && code >= 0x80)
        next->code = 0;
}

void canvas_fill(const canvas *c, uint32_t code, style s) {
    for (int y = 0; y < c->height; y++)
        for (int x = 0; x < c->width; x++)
            canvas_put(c, x, y, code, s);
}

void canvas_highlight(const canvas *c, int x, int y, int width, style attributes) {
    canvas line = canvas_part(c, x, y, width, 1);
    for (int i = 0; line.cells && line.height && i < line.width; i++)
        line.cells[i].style |= attributes;
}

// Draws as much of the text before `end` as fits in `room` cells.
static int draw_span(const canvas *c, int x, int y, style s, const char *text, const char *end,
                     int room) {
    for (uint32_t code; text != end && (code = text_next_code(&text));) {
        int width = code_width(code);
        if ((room -= width) < 0)
            break;
        canvas_put(c, x, y, code, s);
        x += width;
    }
    return x;
}

int canvas_text(const canvas *c, int x, int y, style s, const char *text) {
    return draw_span(c, x, y, s, text, NULL, INT32_MAX);
}

int canvas_textf(const canvas *c, int x, int y, style s, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    x = canvas_text(c, x, y, s, text);
    free(text);
    return x;
}

int canvas_field(const canvas *c, int x, int y, int width, alignment a, style s, const char *text) {
    int spare = width - text_width(text);
    if (spare >= 0)
        canvas_text(c,
                    x + (a == ALIGN_RIGHT    ? spare
                         : a == ALIGN_CENTRE ? spare / 2
                                             : 0),
                    y, s, text);
    else if (width > 0)
        canvas_put(c, draw_span(c, x, y, s, text, NULL, width - 1), y, U'…', s);
    return x + width;
}

// Where the first line of `text` ends. It has at least one character, unless it is a blank line.
static const char *line_end(const char *text, int room) {
    const char *last_space = NULL;
    uint32_t code = 0;
    for (const char *at = text;;) {
        const char *before = at;
        uint32_t previous = code;
        code = text_next_code(&at);
        if (code == 0 || code == '\n')
            return before;
        if (code == ' ' && previous && previous != ' ' &&
            previous != U'≈') // it stays with its figure
            last_space = before;
        if ((room -= code_width(code)) < 0 && before > text)
            return last_space ? last_space : before;
    }
}

int canvas_wrap(const canvas *c, int y, style s, const char *text) {
    int lines = 0;
    for (; *text; lines++) {
        const char *end = line_end(text, c->width);
        if (y + lines >= 0 && y + lines < c->height)
            draw_span(c, 0, y + lines, s, text, end, c->width);
        text = end;
        while (*text == ' ')
            text++;
        text += *text == '\n';
    }
    return lines;
}

void canvas_bar(const canvas *c, int x, int y, double cells, style s) {
    if (!(cells > 0))
        return;
    long eighths = lround(fmax(1, fmin(cells, c->width) * 8));
    for (; eighths >= 8; eighths -= 8)
        canvas_put(c, x++, y, U'█', s);
    if (eighths)
        canvas_put(c, x, y, U'█' + 8 - (uint32_t)eighths, s);
}

void canvas_cut_bar(const canvas *c, int x, int y, int cells, style s) {
    enum { END = 2 };
    if (cells < 1)
        return;
    canvas_bar(c, x, y, cells - 1, s);
    canvas_put(c, x + cells - 1, y, U'▶', s);
    const char *words = cells >= 24 ? " off the scale " : cells >= 10 ? " ⋯ " : "";
    canvas_text(c, x + cells - END - text_width(words), y, s, words);
}

canvas canvas_box(const canvas *c, style s, const char *title, style title_style) {
    int right = c->width - 1, bottom = c->height - 1;
    for (int x = 1; x < right; x++) {
        canvas_put(c, x, 0, U'─', s);
        canvas_put(c, x, bottom, U'─', s);
    }
    for (int y = 1; y < bottom; y++) {
        canvas_put(c, 0, y, U'│', s);
        canvas_put(c, right, y, U'│', s);
    }
    canvas_put(c, 0, bottom, U'└', s);
    canvas_put(c, right, bottom, U'┘', s);
    canvas_put(c, 0, 0, U'┌', s);
    canvas_put(c, right, 0, U'┐', s);
    if (title && *title && c->width > 4) {
        int width = text_width(title) < c->width - 4 ? text_width(title) : c->width - 4;
        canvas label = canvas_part(c, 1, 0, width + 2, 1);
        canvas_fill(&label, ' ', title_style);
        canvas_field(&label, 1, 0, width, ALIGN_LEFT, title_style, title);
    }
    return canvas_part(c, 1, 1, c->width - 2, c->height - 2);
}
