#include "tui/terminal.h"

#include "lab/base/text.h"
#include "lab/warplab.h"
#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <term.h>
#include <unistd.h>

// In bracketed paste mode, a terminal sends pasted text between two marks.
#define PASTE_MODE_ON "\033[?2004h"
#define PASTE_MODE_OFF "\033[?2004l"
#define PASTE_START "200~" // after ESC [
#define PASTE_END "\033[201~"
enum { PASTE_SILENCE_US = 3000000 }; // after this, its end mark counts as lost

struct terminal {
    SCREEN *screen;
    canvas canvas;
    colour_depth colour;
    bool unicode, mouse, paste_mode;
    struct {
        bool open;
        char text[PASTE_LIMIT + sizeof PASTE_END + 1];
        size_t size, end_matched; // bytes that have come: in all, and of PASTE_END
        double latest_us;
    } paste;
};

#define INSTEAD "; `warplab run` works without one"

bool terminal_usable(failure *why) {
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return failure_set(why, WL_BAD_INPUT, "the console needs a terminal, and its %s" INSTEAD,
                           isatty(STDIN_FILENO) ? "output is not one" : "input is not one");
    const char *name = getenv("TERM");
    int problem;
    bool known = name && *name && setupterm(name, STDOUT_FILENO, &problem) == OK;
    bool moves = known && tigetstr("cup");
    if (known)
        del_curterm(cur_term);
    return moves ||
           failure_set(why, WL_BAD_INPUT,
                       "the console needs a full-screen terminal, and TERM='%s' is %s" INSTEAD,
                       name ? name : "", known ? "not one" : "unknown here (try TERM=xterm)");
}

terminal *terminal_open(failure *why) {
    SCREEN *screen = newterm(NULL, stdout, stdin);
    if (!screen) {
        failure_set(why, WL_BAD_INPUT, "the terminal cannot be set up" INSTEAD);
        return NULL;
    }
    terminal *t = allocate(1, sizeof *t);
    display d = display_of(stdout);
    *t = (terminal){.screen = screen, .unicode = d.unicode};
    raw(); // Ctrl-C is then a key, and never reaches the worker
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    nodelay(stdscr, TRUE);
    curs_set(0);
    mouseinterval(0);
    if (!getenv("ESCDELAY"))
        set_escdelay(25);
    if (d.colour && has_colors() && start_color() == OK && use_default_colors() == OK)
        t->colour = COLORS == 256 ? COLOUR_256 : COLOUR_BASIC;
    for (int role = 0, foreground, background; t->colour && role < ROLE_COUNT; role++) {
        bool shaded = t->colour == COLOUR_256 && role_shade(role, &foreground, &background);
        init_pair((short)(1 + role),
                  (short)(shaded ? foreground : role_colour(role | STYLE_PATTERN)),
                  (short)(shaded ? background : -1));
    }
    return t;
}

static void set_paste_mode(terminal *t, bool on) {
    fputs(on ? PASTE_MODE_ON : PASTE_MODE_OFF, stdout);
    fflush(stdout);
    t->paste_mode = on;
}

void terminal_close(terminal *t) {
    terminal_release(t);
    delscreen(t->screen);
    canvas_free(&t->canvas);
    free(t);
}

const canvas *terminal_canvas(terminal *t) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row && size.ws_col &&
        is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        terminal_repaint(t);
    }
    canvas_free(&t->canvas);
    t->canvas = canvas_new(COLS, LINES, t->unicode);
    return &t->canvas;
}

static attr_t attributes_of(style s) {
    bool faint = (s & ROLE_MASK) == ROLE_FAINT && !(s & STYLE_REVERSE);
    return (faint ? A_DIM : 0) | (s & STYLE_BOLD ? A_BOLD : 0) |
           (s & STYLE_REVERSE ? A_REVERSE : 0) | (s & STYLE_UNDERLINE ? A_UNDERLINE : 0);
}

void terminal_show(terminal *t) {
    if (!t->paste_mode)
        set_paste_mode(t, true);
    erase();
    for (int y = 0; y < t->canvas.height; y++) {
        for (int x = 0; x < t->canvas.width; x++) {
            const cell *c = canvas_at(&t->canvas, x, y);
            if (!c->code || (c->code == ' ' && !c->style))
                continue;
            bool shaded = t->colour == COLOUR_256 && (c->style & ROLE_MASK) >= ROLE_SHADE;
            bool coloured = shaded || (t->colour && role_colour(c->style) > 0);
            wchar_t code = shaded && c->style & STYLE_PATTERN ? ' ' : (wchar_t)c->code;
            cchar_t character;
            setcchar(&character, (wchar_t[]){code, 0}, attributes_of(c->style),
                     (short)(coloured ? 1 + (c->style & ROLE_MASK) : 0), NULL);
            mvadd_wch(y, x, &character);
        }
    }
    refresh();
}

void terminal_repaint(terminal *t) {
    t->paste_mode = false; // a shell may have had the terminal
    clearok(curscr, TRUE);
}

void terminal_set_mouse(terminal *t, bool on) {
    if (on != t->mouse)
        mousemask(on ? BUTTON1_PRESSED | BUTTON4_PRESSED | BUTTON5_PRESSED : 0, NULL);
    t->mouse = on;
}

static input read_mouse(void) {
    MEVENT mouse;
    if (getmouse(&mouse) != OK)
        return (input){INPUT_NONE};
    uint32_t code = mouse.bstate & BUTTON1_PRESSED   ? INPUT_CLICK
                    : mouse.bstate & BUTTON4_PRESSED ? INPUT_WHEEL_UP
                    : mouse.bstate & BUTTON5_PRESSED ? INPUT_WHEEL_DOWN
                                                     : INPUT_NONE;
    return (input){code, mouse.x, mouse.y};
}

// A sequence that terminfo does not list must not be taken for Esc and then a few commands.
static uint32_t read_after_escape(void) {
    int next = getch();
    if (next != '[' && next != 'O') {
        if (next != ERR)
            ungetch(next);
        return INPUT_ESCAPE;
    }
    char sequence[8] = "";
    size_t size = 0;
    do {
        next = getch();
        if (size + 1 < sizeof sequence)
            sequence[size++] = (char)next;
    } while (next >= ' ' && next < '@');
    if (text_equal(sequence, PASTE_START))
        return INPUT_PASTE;
    return next >= 'A' && next <= 'D' ? INPUT_UP + (uint32_t)(next - 'A') : INPUT_NONE;
}

static uint32_t special_key(wint_t key) {
    static const struct {
        wint_t key;
        uint32_t code;
    } keys[] = {
        {KEY_UP, INPUT_UP},          {KEY_DOWN, INPUT_DOWN},
        {KEY_LEFT, INPUT_LEFT},      {KEY_RIGHT, INPUT_RIGHT},
        {KEY_PPAGE, INPUT_PAGE_UP},  {KEY_NPAGE, INPUT_PAGE_DOWN},
        {KEY_HOME, INPUT_HOME},      {KEY_END, INPUT_END},
        {KEY_DC, INPUT_DELETE},      {KEY_BTAB, INPUT_BACK_TAB},
        {KEY_ENTER, INPUT_ENTER},    {KEY_BACKSPACE, INPUT_BACKSPACE},
        {KEY_SUSPEND, CONTROL('z')}, {KEY_F(1), '?'},
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i].key == key)
            return keys[i].code;
    return INPUT_NONE;
}

static uint32_t plain_key(wint_t key) {
    switch (key) {
    case INPUT_ESCAPE:
        return read_after_escape();
    case '\n':
        return INPUT_ENTER;
    case '\b':
        return INPUT_BACKSPACE;
    default:
        return key;
    }
}

// Takes what has come of a paste. True once it is whole.
static bool read_paste(terminal *t, input *in) {
    for (int byte; PASTE_END[t->paste.end_matched] && (byte = getch()) != ERR;) {
        t->paste.latest_us = wl_now_us();
        t->paste.end_matched =
            byte == PASTE_END[t->paste.end_matched] ? t->paste.end_matched + 1 : byte == *PASTE_END;
        if (t->paste.size < sizeof t->paste.text)
            t->paste.text[t->paste.size] = (char)(byte > 0 && byte <= 0xff ? byte : ' ');
        t->paste.size++;
    }
    if (PASTE_END[t->paste.end_matched])
        return false;
    size_t size = t->paste.size - strlen(PASTE_END);
    t->paste.text[size > PASTE_LIMIT ? PASTE_LIMIT + 1 : size] = 0;
    t->paste.open = false;
    *in = (input){INPUT_PASTE, .pasted = t->paste.text};
    return true;
}

bool terminal_read(terminal *t, input *in) {
    if (t->paste.open && wl_now_us() - t->paste.latest_us < PASTE_SILENCE_US)
        return read_paste(t, in);
    do {
        wint_t key;
        int kind = get_wch(&key);
        if (kind == ERR)
            return false;
        if (kind != KEY_CODE_YES)
            *in = (input){plain_key(key)};
        else
            *in = key == KEY_MOUSE ? read_mouse() : (input){special_key(key)};
    } while (in->code == INPUT_NONE);
    if (in->code != INPUT_PASTE)
        return true;
    t->paste.open = true;
    t->paste.size = t->paste.end_matched = 0;
    t->paste.latest_us = wl_now_us();
    return read_paste(t, in);
}

void terminal_release(terminal *t) {
    set_paste_mode(t, false);
    endwin();
}

void terminal_reclaim(terminal *t) {
    terminal_repaint(t);
    set_paste_mode(t, true);
    refresh();
}
