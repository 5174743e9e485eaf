// The part of canvas.h that turns cells into the bytes of a stream.
#include "views/canvas.h"

#include "lab/base/text.h"

#include <langinfo.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int size_from(const char *variable, int otherwise) {
    const char *text = getenv(variable);
    long size = text ? strtol(text, NULL, 10) : 0;
    return size > 0 && size <= 1000 ? (int)size : otherwise;
}

display display_of(FILE *stream) {
    display d = {.width = size_from("COLUMNS", 100), .height = size_from("LINES", 30)};
    d.terminal = isatty(fileno(stream));
    struct winsize size;
    if (d.terminal && ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col && size.ws_row) {
        d.width = size.ws_col;
        d.height = size.ws_row;
    }
    const char *term = getenv("TERM"), *no_colour = getenv("NO_COLOR");
    d.unicode = text_equal(nl_langinfo(CODESET), "UTF-8");
    if (d.terminal && term && !text_equal(term, "dumb") && !(no_colour && *no_colour))
        d.colour = text_ends(term, "256color") || getenv("COLORTERM") ? COLOUR_256 : COLOUR_BASIC;
    return d;
}

static void print_code(uint32_t code, FILE *stream) {
    int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    static const uint32_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    putc_unlocked((int)(leads[more] | code >> 6 * more), stream);
    while (more--)
        putc_unlocked((int)(0x80 | (code >> 6 * more & 0x3f)), stream);
}

static void print_style(style s, FILE *stream, colour_depth colour) {
    fprintf(stream, "\033[0%s%s%s%s", s & STYLE_BOLD ? ";1" : "",
            (s & ROLE_MASK) == ROLE_FAINT ? ";2" : "", s & STYLE_UNDERLINE ? ";4" : "",
            s & STYLE_REVERSE ? ";7" : "");
    int foreground, background;
    if (colour == COLOUR_256 && role_shade(s, &foreground, &background))
        fprintf(stream, ";38;5;%d;48;5;%d", foreground, background);
    else if (role_colour(s) >= 0)
        fprintf(stream, ";3%d", role_colour(s));
    fputc('m', stream);
}

static int used_width(const canvas *c, int y, bool colour) {
    int width = c->width;
    for (; width > 0; width--) {
        const cell *last = canvas_at(c, width - 1, y);
        if (last->code != ' ' || (colour && (last->style & STYLE_REVERSE)))
            break;
    }
    return width;
}

static void print_line(const canvas *c, int y, FILE *stream, colour_depth colour) {
    style current = ROLE_PLAIN;
    for (int x = 0, width = used_width(c, y, colour); x < width; x++) {
        const cell *at = canvas_at(c, x, y);
        if (at->code == 0)
            continue;
        if (colour && at->style != current)
            print_style(current = at->style, stream, colour);
        print_code(colour == COLOUR_256 && at->style & STYLE_PATTERN ? ' ' : at->code, stream);
    }
    if (current != ROLE_PLAIN)
        print_style(ROLE_PLAIN, stream, colour);
    fputc('\n', stream);
}

void canvas_print(const canvas *c, FILE *stream, colour_depth colour) {
    int height = c->height;
    while (height > 0 && used_width(c, height - 1, colour) == 0)
        height--;
    for (int y = 0; y < height; y++)
        print_line(c, y, stream, colour);
}

char *canvas_string(const canvas *c) {
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        abort();
    canvas_print(c, stream, COLOUR_NONE);
    fclose(stream);
    return text;
}

void display_line(const display *d, FILE *stream, style s, const char *text) {
    canvas line = canvas_new(text_width(text), 1, d->unicode);
    canvas_text(&line, 0, 0, s, text);
    print_line(&line, 0, stream, d->colour);
    canvas_free(&line);
}
