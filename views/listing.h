// The source view: a kernel's text with line numbers and light colour, the compiler's errors under
// their lines, or the difference from the variant before. Lines count from 1.
#pragma once
#include "views/canvas.h"

typedef struct listing listing;

// With `before` (else NULL) it shows the difference from that text: lines marked + and -, and long
// stretches that are the same folded away. It keeps no pointer to its arguments.
listing *listing_new(const char *text, const char *before);
void listing_free(listing *l); // takes NULL

// Reads any number of lines of a compiler's log, or a row's message. Each error or warning about
// the file `path` goes under its line, once; it scrolls to the first error. Returns how many it
// added.
int listing_add_messages(listing *l, const char *path, const char *log);

// Stops at the ends, so LONG_MAX is End.
void listing_move(listing *l, long down, long right);
// The line at the top, and its setter, keep the place when the file has changed.
int listing_top_line(const listing *l);
void listing_go_to(listing *l, int line);
// The first line of the first kernel, past the opening comment and the helpers; else 1.
int listing_kernel_line(const listing *l);

// Fits any size. The last column shows the position when there is more than fits.
void listing_draw(listing *l, const canvas *c);
