// Writing HTML and SVG.
#pragma once
#include "views/plot.h"

// Text from anywhere as element content or a quoted attribute; it stays text.
void markup_text(FILE *stream, const char *text);

// The style element of a picture, or of a page with pictures; for light and dark.
void markup_style(FILE *stream, bool page);
// A plot that is not empty. One that stands alone brings its style with it.
void svg_write(FILE *stream, const plot *p, bool alone);
