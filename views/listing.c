#include "views/listing.h"

#include "lab/base/text.h"
#include "views/diff.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { CONTEXT_LINES = 3, MESSAGE_LIMIT = 200 };

typedef enum { SAME, ADDED, REMOVED, FOLD, WARNING, ERROR } entry_kind;

typedef struct {
    entry_kind kind;
    int line; // in the text; for a removed line, the one that follows
    const code_line *code;
    char *words; // of a fold or a message
} entry;

struct listing {
    code_text text, before;
    entry *entries;
    int count, top, left;
    int messages, errors;
    int width, height; // of the latest drawing
};

static void add_steps(listing *l, const diff_step *steps, int count) {
    for (int i = 0; i < count; i++) {
        diff_step s = steps[i];
        const entry *next = &l->entries[l->count];
        int next_line = l->count == 0 ? 1 : next[-1].line + (next[-1].kind != REMOVED);
        l->entries[l->count++] =
            s.after < 0
                ? (entry){REMOVED, next_line, &l->before.lines[s.before]}
                : (entry){s.before < 0 ? ADDED : SAME, s.after + 1, &l->text.lines[s.after]};
    }
}

static void add_difference(listing *l) {
    int count = 0;
    diff_step *steps = diff_lines(&l->before, &l->text, &count);
    for (int at = 0; at < count;) {
        int end = at;
        while (end < count && steps[end].before >= 0 && steps[end].after >= 0)
            end++;
        int head = at > 0 ? CONTEXT_LINES : 0, tail = end < count ? CONTEXT_LINES : 0;
        int hidden = end - at - head - tail;
        if (hidden > 1) {
            add_steps(l, steps + at, head);
            char *words = hidden == count ? text_copy("the two files are the same")
                                          : text_format("%d lines are the same", hidden);
            l->entries[l->count++] = (entry){FOLD, steps[at + head].after + 1, .words = words};
            at = end - tail;
        }
        end += end < count;
        add_steps(l, steps + at, end - at);
        at = end;
    }
    free(steps);
}

listing *listing_new(const char *text, const char *before) {
    listing *l = allocate(1, sizeof *l);
    l->text = code_split(text);
    if (before)
        l->before = code_split(before);
    l->entries = allocate((size_t)l->text.count + l->before.count + MESSAGE_LIMIT, sizeof(entry));
    if (before)
        add_difference(l);
    for (int i = 0; !before && i < l->text.count; i++)
        l->entries[l->count++] = (entry){SAME, i + 1, &l->text.lines[i]};
    return l;
}

void listing_free(listing *l) {
    if (!l)
        return;
    for (int i = 0; i < l->count; i++)
        free(l->entries[i].words);
    free(l->entries);
    code_free(&l->text);
    code_free(&l->before);
    free(l);
}

// The entry that shows a line, or the fold that hides it.
static int entry_of(const listing *l, long line) {
    int found = 0;
    for (int i = 0; i < l->count && l->entries[i].line <= line; i++)
        if (l->entries[i].kind != REMOVED && l->entries[i].kind < WARNING)
            found = i;
    return found;
}

static bool add_message(listing *l, long line, entry_kind kind, const char *words) {
    int owner = entry_of(l, line), place = owner + 1;
    for (; place < l->count && l->entries[place].kind >= WARNING; place++)
        if (text_starts(l->entries[place].words, words))
            return false;
    if (l->messages == MESSAGE_LIMIT)
        return false;
    memmove(&l->entries[place + 1], &l->entries[place], (l->count - place) * sizeof(entry));
    l->entries[place] = (entry){kind, l->entries[owner].line, .words = text_copy(words)};
    l->count++;
    l->messages++;
    if (kind == ERROR && l->errors++ == 0)
        l->top = owner > 1 ? owner - 2 : 0;
    else if (place <= l->top)
        l->top++;
    return true;
}

// gcc writes "FILE:12:5: error: ...", and NVRTC "FILE(12): error: ...".
static bool read_message(listing *l, const char *name, const char *text) {
    for (const char *at = text; (at = strstr(at, name)); at++) {
        const char *place = at + strlen(name);
        if ((at > text && !strchr(" /", at[-1])) || (*place != ':' && *place != '(') ||
            !isdigit((unsigned char)place[1]))
            continue;
        const char *words = place + strspn(place, "():0123456789 ");
        long line = strtol(place + 1, NULL, 10);
        if (text_starts(words, "warning"))
            return add_message(l, line, WARNING, words);
        const char *error = strstr(words, "error");
        if (error && error < words + strcspn(words, ":"))
            return add_message(l, line, ERROR, words);
    }
    return false;
}

int listing_add_messages(listing *l, const char *path, const char *log) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    text_list lines = {0};
    text_list_split(&lines, log, "\r\n");
    int added = 0;
    for (size_t i = 0; *name && i < lines.count; i++)
        added += read_message(l, name, lines.items[i]);
    text_list_free(&lines);
    return added;
}

// The digits of a line number, a mark, and a space in a difference.
static int margin_width(const listing *l) {
    return snprintf(NULL, 0, "%d", l->text.count) + 1 + (l->before.count > 0);
}

// `body` is the room to the right of the margin.
static int entry_height(const entry *e, const canvas *body) {
    canvas none = {.width = body->width, .unicode = body->unicode};
    int lines = e->kind >= WARNING && body->width > 0 ? canvas_wrap(&none, 0, 0, e->words) : 1;
    return lines > 1 ? lines : 1;
}

// The top entry when the last one is at the bottom.
static int last_top(const listing *l) {
    canvas body = {.width = l->width - margin_width(l) - 1, .unicode = true};
    int top = l->count - 1;
    for (int used = entry_height(&l->entries[top], &body); top > 0; top--) {
        used += entry_height(&l->entries[top - 1], &body);
        if (used > l->height)
            break;
    }
    return top;
}

static int moved(int from, long by, int most) {
    return by >= most - from ? most : by <= -from ? 0 : (int)(from + by);
}

void listing_move(listing *l, long down, long right) {
    l->top = moved(l->top, down, last_top(l));
    int widest = 0;
    for (int i = 0; right != 0 && i < l->count; i++) {
        int width = l->entries[i].code ? text_width(l->entries[i].code->text) : 0;
        widest = width > widest ? width : widest;
    }
    int overhang = widest - (l->width - margin_width(l) - 1);
    if (right != 0)
        l->left = moved(l->left, right, overhang > 0 ? overhang : 0);
}

int listing_top_line(const listing *l) { return l->entries[l->top].line; }

void listing_go_to(listing *l, int line) { l->top = line > 1 ? entry_of(l, line) : 0; }

int listing_kernel_line(const listing *l) {
    for (int i = 0; i < l->text.count; i++) {
        const code_line *line = &l->text.lines[i];
        const char *word = strstr(line->text, "__global__");
        if (word && line->roles[word - line->text] == ROLE_KEYWORD)
            return i + 1;
    }
    return 1;
}

static void paint(const canvas *line, style s) {
    for (int x = 0; x < line->width; x++)
        canvas_at(line, x, 0)->style = s;
}

static void draw_entry(const listing *l, int index, const canvas *c, const canvas *body, int y) {
    const entry *e = &l->entries[index];
    int digits = snprintf(NULL, 0, "%d", l->text.count);
    canvas line = canvas_part(body, 0, y, body->width, 1);
    if (e->kind == FOLD) {
        canvas_textf(&line, 0, 0, ROLE_FAINT, "… %s", e->words);
    } else if (e->kind >= WARNING) {
        style s = e->kind == ERROR ? ROLE_BAD : ROLE_WARNING;
        canvas_text(c, digits - 1, y, s | STYLE_BOLD, "↑");
        canvas_wrap(body, y, s, e->words);
    } else if (e->kind == REMOVED) {
        canvas_text(c, digits, y, ROLE_BAD | STYLE_BOLD, "-");
        code_draw(e->code, &line, l->left);
        if (line.height > 0)
            paint(&line, ROLE_BAD);
    } else {
        bool blamed = index + 1 < l->count && e[1].kind == ERROR;
        canvas_textf(c, 0, y, blamed ? ROLE_BAD | STYLE_BOLD : ROLE_FAINT, "%*d", digits, e->line);
        code_draw(e->code, &line, l->left);
        if (e->kind == ADDED)
            canvas_text(c, digits, y, ROLE_GOOD | STYLE_BOLD, "+");
        if (e->kind == ADDED && line.height > 0)
            paint(&line, ROLE_GOOD);
    }
}

void listing_draw(listing *l, const canvas *c) {
    l->width = c->width;
    l->height = c->height;
    int last = last_top(l), margin = margin_width(l);
    l->top = l->top < last ? l->top : last;
    canvas body = canvas_part(c, margin, 0, c->width - margin - 1, c->height);
    for (int i = l->top, y = 0; i < l->count && y < c->height; i++) {
        draw_entry(l, i, c, &body, y);
        y += entry_height(&l->entries[i], &body);
    }
    if (last > 0)
        canvas_text(c, c->width - 1, (int)((long)(c->height - 1) * l->top / last), ROLE_FAINT, "█");
}
