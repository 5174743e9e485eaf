// For the tests of plots. A text that is returned lasts until the next call.
#pragma once
#include "export/markup.h"
#include "tests/support/rows.h"
#include "views/plot/model.h"

#include <stdlib.h>

static inline plot *plot_of(const record_list *rows, plot_choice choice) {
    return plot_build(rows->items, rows->count, built_in_catalogue(), &choice);
}

static inline const char *drawn(plot *p, int width, int height, bool unicode, bool cursor) {
    static char screen[1 << 17];
    canvas c = canvas_new(width, height, unicode);
    plot_draw(p, &c, cursor);
    char *text = canvas_string(&c);
    snprintf(screen, sizeof screen, "%s", text);
    free(text);
    canvas_free(&c);
    return screen;
}

static inline const char *svg_of(const plot *p) {
    static char *svg;
    size_t size;
    free(svg);
    FILE *stream = open_memstream(&svg, &size);
    svg_write(stream, p, true);
    fclose(stream);
    return svg;
}

static inline void finish(plot *p, record_list *rows) {
    plot_free(p);
    record_list_free(rows);
}
