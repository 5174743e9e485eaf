#include "tests/support/desk.h"

#include <ftw.h>
#include <locale.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int desk_setup(void **state) {
    desk *d = *state = allocate(1, sizeof *d);
    *d = (desk){.width = 80, .height = 24, .folder = "/tmp/warplab-desk-XXXXXX"};
    setlocale(LC_CTYPE, "C.UTF-8");
    d->home = getcwd(NULL, 0);
    assert_non_null(mkdtemp(d->folder));
    assert_int_equal(chdir(d->folder), 0);
    setenv("XDG_STATE_HOME", d->folder, 1);
    failure why = {0};
    d->console = console_open(&(client_options){getenv("WARPLAB"), "cpu"}, &why);
    assert_string_equal(why.text, "");
    record small = {0};
    record_set(&small, "rows", "200");
    record_set(&small, "cols", "8");
    assert_true(workspace_choose(d->console->work, "gemv", &small, &why));
    record_free(&small);
    desk_settle(d);
    return 0;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *walk) {
    (void)file, (void)kind, (void)walk;
    return remove(path);
}

int desk_teardown(void **state) {
    desk *d = *state;
    console_close(d->console);
    int problem = chdir(d->home) || nftw(d->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(d->screen);
    free(d->home);
    free(d);
    return problem;
}

const char *desk_draw(desk *d) {
    canvas screen = canvas_new(d->width, d->height, true);
    console_draw(d->console, &screen);
    text_replace(&d->screen, canvas_string(&screen));
    canvas_free(&screen);
    return d->screen;
}

void desk_press(desk *d, uint32_t code) {
    console_input(d->console, (input){code});
    desk_draw(d);
}

void desk_type(desk *d, const char *keys) {
    for (uint32_t code; (code = text_next_code(&keys));)
        desk_press(d, code);
    console_update(d->console);
}

void desk_settle(desk *d) {
    console *c = d->console;
    for (console_update(c); c->runner.task != TASK_NONE || c->tracer.busy; console_update(c)) {
        client *busy = c->runner.task != TASK_NONE ? c->work->client : c->work->trace_client;
        assert_int_not_equal(poll(&(struct pollfd){client_fd(busy), POLLIN}, 1, HANG_MS), 0);
    }
    desk_draw(d);
}

void desk_do(desk *d, const char *keys) {
    desk_type(d, keys);
    desk_settle(d);
}

void desk_set(desk *d, const char *name, const char *typed) {
    tab *t = d->console->work->tab;
    d->console->focus = PANE_FORM;
    t->selected = (int)(catalogue_parameter(t->experiment, name, NULL) - t->experiment->parameters);
    desk_press(d, INPUT_ENTER);
    desk_type(d, typed);
    desk_do(d, "\r");
}

void desk_click(desk *d, const char *text) {
    assert_shows(d, text);
    char *before = text_format("%.*s", (int)(strstr(d->screen, text) - d->screen), d->screen);
    input in = {INPUT_CLICK};
    const char *line = before;
    for (; strchr(line, '\n'); line = strchr(line, '\n') + 1)
        in.y++;
    in.x = text_width(line);
    free(before);
    console_input(d->console, in);
    desk_settle(d);
}

void assert_shows(desk *d, const char *text) {
    if (!strstr(desk_draw(d), text)) {
        fputs(d->screen, stderr);
        fail_msg("'%s' is not on the screen", text);
    }
}

void assert_hides(desk *d, const char *text) {
    if (strstr(desk_draw(d), text)) {
        fputs(d->screen, stderr);
        fail_msg("'%s' is on the screen", text);
    }
}

size_t desk_runs(const desk *d) { return d->console->work->tab->own->rows.count; }

const record *desk_shown(const desk *d) { return run_table_shown(tab_runs(d->console->work->tab)); }

void desk_write(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}
