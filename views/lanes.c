#include "views/lanes.h"

#include "lab/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BANKS = 32, WORD = 4, SECTOR = 32, WIDEST = 16 };
enum { LABEL_WIDTH = 21, NUMBER_WIDTH = 3, BOX_WIDTH = SECTOR / WORD + 1 };

static bool is_shared(const access_finding *access) { return access->space == SPACE_SHARED; }

// A decimal only where it tells something.
static figure mean_of(const access_finding *access, double total) {
    double mean = access->total.requests > 0 ? total / access->total.requests : 0;
    bool whole = mean >= 9.95 || fabs(mean - round(mean)) < 0.05;
    figure f;
    snprintf(f.text, sizeof f.text, "%.*f", whole ? 0 : 1, mean);
    return mean > 0 && mean < 0.05 ? (figure){"<0.1"} : f;
}

figure access_cost(const access_finding *access) {
    figure f = {"no conflict"}, conflicts = mean_of(access, access->total.bank_conflicts);
    if (!is_shared(access))
        snprintf(f.text, sizeof f.text, "%s/%s sectors",
                 mean_of(access, access->total.sectors).text,
                 mean_of(access, access->total.ideal_sectors).text);
    else if (request_waste(&access->total) > 0)
        snprintf(f.text, sizeof f.text, "%s conflict%s", conflicts.text,
                 text_equal(conflicts.text, "1") ? "" : "s");
    return f;
}

style access_style(const access_finding *access) {
    double excess = request_waste(&access->total) /
                    (is_shared(access) ? access->total.requests : access->total.ideal_sectors);
    return excess >= 1 ? ROLE_BAD : excess >= 0.1 ? ROLE_WARNING : ROLE_GOOD;
}

static char *cost_clause(const access_finding *access) {
    figure taken = mean_of(access, access->total.sectors),
           ideal = mean_of(access, access->total.ideal_sectors);
    figure conflicts = mean_of(access, access->total.bank_conflicts);
    const char *plural = text_equal(taken.text, "1") ? "" : "s";
    if (is_shared(access) && request_waste(&access->total) > 0)
        return text_format("has %s bank conflict%s", conflicts.text,
                           text_equal(conflicts.text, "1") ? "" : "s");
    if (is_shared(access))
        return text_copy("has no bank conflict");
    if (text_equal(taken.text, ideal.text))
        return text_format("takes %s sector%s, the ideal", taken.text, plural);
    return text_format("takes %s sector%s; %s would do", taken.text, plural, ideal.text);
}

// The words and sectors that one request touches, each in rising order.
typedef struct {
    long long offsets[WARP_LANES]; // in bytes, or IDLE_LANE
    long long words[WARP_LANES * (WIDEST / WORD + 1)], sectors[WARP_LANES * 2];
    int word_count, sector_count, width;
    bool shared;
} request;

static int place_in(const long long *set, int count, long long value) {
    int place = 0;
    while (place < count && set[place] < value)
        place++;
    return place;
}

static void include(long long *set, int *count, long long value) {
    int place = place_in(set, *count, value);
    if (place < *count && set[place] == value)
        return;
    memmove(set + place + 1, set + place, (*count - place) * sizeof *set);
    set[place] = value;
    ++*count;
}

static request request_of(const access_finding *access) {
    request r = {.width = access->width ? access->width : WORD, .shared = is_shared(access)};
    for (size_t lane = 0; lane < WARP_LANES; lane++) {
        long long at = r.offsets[lane] = (long long)access->offsets[lane];
        bool active = at != IDLE_LANE;
        for (int byte = 0; active && byte < r.width; byte++) {
            long long word = at / WORD + (at % WORD + byte) / WORD;
            include(r.words, &r.word_count, word);
            include(r.sectors, &r.sector_count, word / (SECTOR / WORD));
        }
    }
    return r;
}

// The requests of a line may differ, as when it loads from two arrays. The figures are their mean,
// and the drawing is of one.
char *access_sentence(const access_finding *access, bool room) {
    request drawn = request_of(access);
    bool mixed = !drawn.shared &&
                 fabs(drawn.sector_count - access->total.sectors / access->total.requests) >= 0.5;
    double requests = round(access->total.requests);
    char *cost = cost_clause(access);
    char *counts = text_format(" %s request%s of %d bytes a lane, with %s of the lanes active.%s",
                               format_number(requests).text, requests == 1 ? "" : "s", drawn.width,
                               format_percent(active_lanes_pct(&access->total)).text,
                               mixed ? " One of them:" : "");
    char *sentence =
        text_format("%s %s%s %s.%s", mixed ? "The mean" : "A warp's", drawn.shared ? "shared " : "",
                    access_names[access->kind], cost, room ? counts : "");
    free(counts);
    free(cost);
    return sentence;
}

// A lane's bank, or its sector counted among those that the request touches.
static int target_of(const request *r, int lane) {
    long long at = r->offsets[lane];
    if (at == IDLE_LANE)
        return IDLE_LANE;
    return r->shared ? (int)(at / WORD % BANKS)
                     : place_in(r->sectors, r->sector_count, at / SECTOR);
}

static style target_style(int target) {
    return target == IDLE_LANE ? ROLE_FAINT : ROLE_SERIES + target % SERIES_ROLES;
}

// A cell for each lane, so the digits go on with letters.
static int draw_narrow(const request *r, const canvas *c) {
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz#@";
    canvas_text(c, 0, 0, ROLE_FAINT, "lane    0       8       16      24    31");
    int left = canvas_text(c, 0, 1, ROLE_FAINT, r->shared ? "bank    " : "sector  ");
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int target = target_of(r, lane);
        canvas_put(c, left + lane, 1, target == IDLE_LANE ? '.' : digits[target],
                   target_style(target));
    }
    return 2;
}

// 32 numbers, on one line if they fit and else on two. Returns the lines.
static int draw_numbers(const canvas *c, int y, const char *of, const char *what,
                        const int *numbers, const style *styles) {
    int across = c->width >= LABEL_WIDTH + WARP_LANES * NUMBER_WIDTH ? WARP_LANES : WARP_LANES / 2;
    for (int i = 0; i < WARP_LANES; i++) {
        int x = LABEL_WIDTH + i % across * NUMBER_WIDTH, line = y + i / across;
        if (i % across == 0)
            canvas_textf(c, 0, line, ROLE_FAINT, "%-6s %s %2d-%d", what, of, i, i + across - 1);
        if (numbers[i] == IDLE_LANE)
            canvas_text(c, x + 2, line, ROLE_FAINT, ".");
        else
            canvas_textf(c, x, line, styles[i], "%*d", NUMBER_WIDTH, numbers[i]);
    }
    return WARP_LANES / across;
}

// A bank serves one word at a time, so the fullest one sets the time of the request.
static int draw_banks(const request *r, const canvas *c, int y) {
    int words[BANKS] = {0}, even = (r->word_count + BANKS - 1) / BANKS;
    style styles[BANKS];
    for (int i = 0; i < r->word_count; i++)
        words[r->words[i] % BANKS]++;
    for (int bank = 0; bank < BANKS; bank++) {
        styles[bank] = words[bank] > even ? ROLE_BAD | STYLE_BOLD : ROLE_PLAIN;
        words[bank] = words[bank] > 0 ? words[bank] : IDLE_LANE;
    }
    return draw_numbers(c, y, "in banks", "words", words, styles);
}

// A box for each sector, filled where a lane uses the word.
static int draw_sectors(const request *r, const canvas *c, int y, int most) {
    int left = LABEL_WIDTH + 2, across = (c->width - left + 1) / BOX_WIDTH;
    int shown = r->sector_count <= across * most ? r->sector_count : across * most - 1;
    canvas_text(c, 0, y, ROLE_FAINT, "words used in each");
    for (int i = 0; i < shown; i++)
        for (int k = 0; k < SECTOR / WORD; k++) {
            long long word = r->sectors[i] * (SECTOR / WORD) + k;
            int place = place_in(r->words, r->word_count, word);
            bool used = place < r->word_count && r->words[place] == word;
            canvas_text(c, left + i % across * BOX_WIDTH + k, y + i / across,
                        used ? target_style(i) : ROLE_FAINT, used ? "█" : "·");
        }
    if (shown == r->sector_count)
        return shown > 0 ? (shown + across - 1) / across : 1;
    canvas_textf(c, left + shown % across * BOX_WIDTH, y + most - 1, ROLE_FAINT, "%d more",
                 r->sector_count - shown);
    return most;
}

int lanes_draw(const access_finding *access, const canvas *c, int most) {
    request r = request_of(access);
    if (c->width < LABEL_WIDTH + WARP_LANES / 2 * NUMBER_WIDTH)
        return draw_narrow(&r, c);
    int targets[WARP_LANES];
    style styles[WARP_LANES];
    for (int lane = 0; lane < WARP_LANES; lane++) {
        targets[lane] = target_of(&r, lane);
        styles[lane] = target_style(targets[lane]);
    }
    int used = draw_numbers(c, 0, "of lanes", r.shared ? "bank" : "sector", targets, styles);
    if (r.shared && most >= 2 * used)
        return used + draw_banks(&r, c, used);
    if (!r.shared && most > used)
        return used + draw_sectors(&r, c, used, most - used);
    return used;
}
