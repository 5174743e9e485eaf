// The settings of the experiment on show: a form, or one line of it over an enlarged view.
#pragma once
#include "tui/console.h"

void form_draw(console *c, const canvas *area);
void form_draw_strip(console *c, const canvas *line);
char *form_help(const console *c); // for the selected parameter; the caller frees it

const wl_parameter *form_selected(const tab *t);
// A parameter's value or, for `auto`, the one that was last used; "" if that is not known.
const char *form_used(const console *c, const wl_parameter *p);
void form_move(tab *t, long lines);
// Takes all settings from a row's request.
bool form_restore(tab *t, const record *row, failure *why);

action form_step, form_type, form_reset, form_toggle_zero_copy;
