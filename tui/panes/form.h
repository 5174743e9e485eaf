// The settings of the experiment on show: a form, or a strip of one line over a wide view.
#pragma once
#include "tui/panes/pane.h"

typedef struct {
    const workspace *work;
    hotspots *spots;
    bool focused, strip;
} form_view;

void form_draw(const form_view *f, const canvas *area);
char *form_help(const tab *t); // for the selected parameter; the caller frees it
// True if the arrow keys change the parameter.
bool form_can_step(const tab *t, const wl_parameter *p);
