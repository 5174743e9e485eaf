// A key, a mouse event or a paste, in no terminal's terms.
#pragma once
#include <stdint.h>

#define CONTROL(letter) ((letter)&0x1f)

// A character is its code point. The other keys lie beyond Unicode.
enum {
    INPUT_TAB = '\t',
    INPUT_ENTER = '\r',
    INPUT_ESCAPE = 27,
    INPUT_BACKSPACE = 127,
    INPUT_UP = 0x110000,
    INPUT_DOWN,
    INPUT_RIGHT,
    INPUT_LEFT,
    INPUT_PAGE_UP,
    INPUT_PAGE_DOWN,
    INPUT_HOME,
    INPUT_END,
    INPUT_DELETE,
    INPUT_BACK_TAB,
    INPUT_CLICK,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_NONE,
    INPUT_PASTE,
};

enum { PASTE_LIMIT = 4000 }; // bytes

typedef struct {
    uint32_t code;
    int x, y;           // of the mouse
    const char *pasted; // in UTF-8, until the next input; cut one byte after PASTE_LIMIT
} input;
