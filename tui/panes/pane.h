// What all panes draw with. A pane calls no other pane, and reports a click only as a hotspot.
#pragma once
#include "tui/model/workspace.h"
#include "tui/panes/layout.h"

typedef enum {
    CLICK_TAB, // for these six, `which` tells which one
    CLICK_VIEW,
    CLICK_KEY,
    CLICK_PARAMETER,
    CLICK_VARIANT,
    CLICK_ARROW,
    CLICK_LIVE,
    CLICK_LESSON,
    CLICK_PLOT,
    CLICK_EXPLANATION,
    CLICK_COSTS,
    CLICK_TABLE,
} click_target;

typedef struct {
    rect area;
    click_target target;
    int which;
} hotspot;

// The places of the latest drawing that can be clicked. Of two that overlap, the later wins.
typedef struct {
    const canvas *screen; // only while drawing
    hotspot items[256];
    size_t count;
} hotspots;

// `r` is within `area`, which is a part of the screen.
void hotspot_add(hotspots *spots, const canvas *area, rect r, click_target target, int which);
void hotspot_cover(hotspots *spots, const canvas *area, click_target target);

// A pane's frame, which shows the focus by weight as well as colour. Returns the inside.
canvas pane_frame(const canvas *area, bool focused, const char *title);
// Text at the right of a frame's bottom line.
void pane_caption(const canvas *area, style s, const char *text);
// The lines that a text takes when it is wrapped.
int wrapped_lines(const char *text, int width);
