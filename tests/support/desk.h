// A console with no terminal, on the emulator, working in a scratch folder.
#pragma once
#include "tests/support/lab.h"
#include "tui/console.h"

typedef struct {
    console *console;
    int width, height;
    char *screen; // the latest drawing
    char folder[32], *home;
} desk;

// For cmocka. The console has settled on a small gemv, with its baseline: runs 1 and 2.
int desk_setup(void **state);
int desk_teardown(void **state);
#define desk_test(test) cmocka_unit_test_setup_teardown(test, desk_setup, desk_teardown)

void desk_press(desk *d, uint32_t code);
void desk_type(desk *d, const char *keys); // "\r" is Enter and "\033" is Esc
// Waits until nothing is running.
void desk_settle(desk *d);
void desk_do(desk *d, const char *keys);                     // types, then settles
void desk_set(desk *d, const char *name, const char *typed); // as through the form; then settles
void desk_click(desk *d, const char *text); // on the first place where the screen has it

const char *desk_draw(desk *d);
void assert_shows(desk *d, const char *text);
void assert_hides(desk *d, const char *text);
size_t desk_runs(const desk *d); // of the experiment on show
const record *desk_shown(const desk *d);
void desk_write(const char *path, const char *text);
