// The parts of drawing a plot on a canvas.
#pragma once
#include "views/plot/model.h"

// Each draws between the heading and the read-out, and notes where its points went.
void draw_chart(plot *p, const canvas *c, bool cursor); // lines and the roofline
void draw_heat(plot *p, const canvas *c, bool cursor);
void draw_ladder(plot *p, const canvas *c, bool cursor);
void draw_timeline(plot *p, const canvas *c, bool cursor);

typedef struct {
    uint32_t mark;
    style style;
    const char *name;
} legend_entry;
// Flows the entries over the lines of `c`, from the one that `current` needs (or from the first, if
// that is `count`), which is bold. Returns the lines that all of them need; height 0 only counts.
int draw_legend(const canvas *c, const legend_entry *entries, size_t count, size_t current);
// An axis along the top of `c`, from column `left`. In one line, its ticks are written into it.
void draw_x_axis(const plot_axis *a, const canvas *c, int left, int width, bool named);

static inline int at_most(int value, int most) { return value < most ? value : most; }
static inline int at_least(int value, int least) { return value > least ? value : least; }
