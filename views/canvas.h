// A grid of character cells that every view draws on; the console copies it to curses and the
// commands print it. Drawing is clipped, so any position and size is safe.
//
// Text is always given in UTF-8. Control characters and broken bytes become a harmless mark, and on
// an ASCII canvas each symbol (µ × ± ─ │ ┌ ▸ ‹ ↑ █ …) becomes one ASCII look-alike of the same
// width.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

// A style is one role plus any attributes: ROLE_GOOD | STYLE_BOLD.
typedef unsigned style;
enum {
    ROLE_PLAIN,
    ROLE_FAINT,  // frames, axes and secondary text
    ROLE_ACCENT, // what has the focus
    ROLE_GOOD,
    ROLE_WARNING,
    ROLE_BAD,
    ROLE_KEYWORD, // these three are for source text
    ROLE_LITERAL,
    ROLE_COMMENT,
    ROLE_SERIES, // plus 0 to SERIES_ROLES - 1
    SERIES_ROLES = 6,
    ROLE_SHADE = ROLE_SERIES + SERIES_ROLES, // plus 0 to SHADE_ROLES - 1, from bright to dark
    SHADE_ROLES = 8,
    ROLE_COUNT = ROLE_SHADE + SHADE_ROLES,
    ROLE_MASK = 0xff,
    STYLE_BOLD = 0x100,
    STYLE_REVERSE = 0x200,
    STYLE_UNDERLINE = 0x400,
    STYLE_PATTERN = 0x800, // the character stands in for a shade, where that cannot be shown
};
// A role's ANSI colour, 1 to 6, on the terminal's own background; -1 for the terminal's own
// foreground. ROLE_FAINT is -1, and is shown with the dim attribute.
int role_colour(style s);
// With 256 colours, a shade is a background with black or white text on it. False for other roles.
bool role_shade(style s, int *foreground, int *background);

typedef struct {
    uint32_t code; // a code point; 0 in the right half of a wide character
    style style;
} cell;

typedef struct {
    cell *cells; // row y starts at cells[y * stride]
    int stride, width, height;
    bool unicode;
} canvas;

canvas canvas_new(int width, int height, bool unicode); // blank
void canvas_free(canvas *c);                            // not for a part
// The rectangle of `c` as a canvas that shares its cells, cut to fit; perhaps 0 by 0.
canvas canvas_part(const canvas *c, int x, int y, int width, int height);
cell *canvas_at(const canvas *c, int x, int y); // NULL outside

void canvas_put(const canvas *c, int x, int y, uint32_t code, style s);
void canvas_fill(const canvas *c, uint32_t code, style s);
// Adds attributes to `width` cells, as for a selected line.
void canvas_highlight(const canvas *c, int x, int y, int width, style attributes);

// These three return the x after the text.
int canvas_text(const canvas *c, int x, int y, style s, const char *text);
int canvas_textf(const canvas *c, int x, int y, style s, const char *format, ...)
    __attribute__((format(printf, 5, 6)));
// In a field of `width` cells, ending in … if it is too long. Returns x + width.
typedef enum { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_CENTRE } alignment;
int canvas_field(const canvas *c, int x, int y, int width, alignment a, style s, const char *text);
// Wraps at spaces and newlines to the canvas's width, from line `y` (which may be negative, to
// scroll). Returns the lines that the whole text needs; a canvas of height 0 only counts.
int canvas_wrap(const canvas *c, int y, style s, const char *text);
// A bar `cells` long, to an eighth of a cell.
void canvas_bar(const canvas *c, int x, int y, double cells, style s);
// A bar that would be longer than `cells`, and says so.
void canvas_cut_bar(const canvas *c, int x, int y, int cells, style s);
// A frame around the edge with `title` (or NULL) in its top line. Returns the inside.
canvas canvas_box(const canvas *c, style s, const char *title, style title_style);

int text_width(const char *text); // in cells
// The next code point of `*text`, which it advances; 0 at the end, U+FFFD for a broken byte.
uint32_t text_next_code(const char **text);

typedef enum { COLOUR_NONE, COLOUR_BASIC, COLOUR_256 } colour_depth;

// What a stream can show.
typedef struct {
    int width, height; // of the terminal; COLUMNS and LINES or 100 by 30 if it is not one
    bool terminal;
    bool unicode;        // LC_CTYPE is UTF-8
    colour_depth colour; // none unless it is a terminal that is not dumb, with no NO_COLOR
} display;
display display_of(FILE *stream);

// Prints each line without its trailing blanks, and no blank lines at the end.
void canvas_print(const canvas *c, FILE *stream, colour_depth colour);
char *canvas_string(const canvas *c); // the same without colour; the caller frees it
// Prints one line of any length, made as harmless as on a canvas, and a newline.
void display_line(const display *d, FILE *stream, style s, const char *text);
