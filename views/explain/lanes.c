#include "views/explain/lanes.h"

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

// The turns that the mean request takes for lanes that must wait for each other.
static figure turns_of(const access_finding *access) {
    return mean_of(access, access->total.repeats + access->total.requests);
}

// True if waiting for one address, or for constant memory, is what costs the access most.
static bool is_serial(const access_finding *access) {
    double repeats = access->total.repeats;
    return access->space == SPACE_CONSTANT || (repeats >= 0.05 * access->total.requests &&
                                               2 * repeats >= request_waste(&access->total));
}

figure access_cost(const access_finding *access) {
    figure f = {"no conflict"}, conflicts = mean_of(access, access->total.bank_conflicts);
    if (access->space == SPACE_CONSTANT && text_equal(turns_of(access).text, "1"))
        COPY_TEXT(f.text, "broadcast");
    else if (is_serial(access))
        snprintf(f.text, sizeof f.text, "%.20s %s", turns_of(access).text,
                 access->space == SPACE_CONSTANT ? "serial reads" : "in a queue");
    else if (!is_shared(access))
        snprintf(f.text, sizeof f.text, "%s/%s sectors",
                 mean_of(access, access->total.sectors).text,
                 mean_of(access, access->total.ideal_sectors).text);
    else if (access->total.bank_conflicts > 0)
        snprintf(f.text, sizeof f.text, "%s conflict%s", conflicts.text,
                 text_equal(conflicts.text, "1") ? "" : "s");
    return f;
}

double access_excess(const access_finding *access) {
    const request_cost *total = &access->total;
    double needed = access->space == SPACE_GLOBAL ? total->ideal_sectors : total->requests;
    return needed > 0 ? request_waste(total) / needed : 0;
}

style access_style(const access_finding *access) {
    double excess = access_excess(access);
    return excess >= 1 ? ROLE_BAD : excess >= 0.1 ? ROLE_WARNING : ROLE_GOOD;
}

static char *serial_clause(const access_finding *access) {
    figure turns = turns_of(access);
    if (access->space != SPACE_CONSTANT)
        return text_format("has contention: %s atomics queue on one address", turns.text);
    if (text_equal(turns.text, "1"))
        return text_copy("is one read, which all lanes share");
    return text_format("takes %s serial reads, one for each address", turns.text);
}

static char *cost_clause(const access_finding *access) {
    figure taken = mean_of(access, access->total.sectors),
           ideal = mean_of(access, access->total.ideal_sectors);
    figure conflicts = mean_of(access, access->total.bank_conflicts);
    const char *plural = text_equal(taken.text, "1") ? "" : "s";
    if (is_serial(access))
        return serial_clause(access);
    if (is_shared(access) && access->total.bank_conflicts > 0)
        return text_format("has %s bank conflict%s", conflicts.text,
                           text_equal(conflicts.text, "1") ? "" : "s");
    if (is_shared(access))
        return text_copy("has no bank conflict");
    if (text_equal(taken.text, ideal.text) && access->kind == ACCESS_ATOMIC)
        return text_format("takes %s sector%s, but may queue behind other warps", taken.text,
                           plural);
    if (text_equal(taken.text, ideal.text))
        return text_format("takes %s sector%s, the ideal", taken.text, plural);
    return text_format("takes %s sector%s; %s would do", taken.text, plural, ideal.text);
}

// The words, sectors and addresses that one request touches, each in rising order.
typedef struct {
    long long offsets[WARP_LANES]; // in bytes, or IDLE_LANE
    long long words[WARP_LANES * (WIDEST / WORD + 1)], sectors[WARP_LANES * 2];
    int word_count, sector_count, width;
    bool shared, serial;
    long long targets[WARP_LANES];
    int target_count;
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
    request r = {.width = access->width ? access->width : WORD,
                 .shared = is_shared(access),
                 .serial = is_serial(access)};
    for (size_t lane = 0; lane < WARP_LANES; lane++) {
        long long at = r.offsets[lane] = (long long)access->offsets[lane];
        bool active = at != IDLE_LANE;
        if (active)
            include(r.targets, &r.target_count, at);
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
    bool mixed = !drawn.shared && !drawn.serial &&
                 fabs(drawn.sector_count - access->total.sectors / access->total.requests) >= 0.5;
    double requests = round(access->total.requests);
    char *cost = cost_clause(access);
    char *counts = text_format(" %s request%s of %d bytes a lane, with %s of the lanes active.%s",
                               format_number(requests).text, requests == 1 ? "" : "s", drawn.width,
                               format_percent(active_lanes_pct(&access->total)).text,
                               mixed ? " One of them:" : "");
    char *sentence = text_format("%s %s%s %s.%s", mixed ? "The mean" : "A warp's",
                                 drawn.shared                      ? "shared "
                                 : access->space == SPACE_CONSTANT ? "constant "
                                                                   : "",
                                 access_names[access->kind], cost, room ? counts : "");
    free(counts);
    free(cost);
    return sentence;
}

// A lane's bank; or its address or sector, counted among those that the request touches.
static int target_of(const request *r, int lane) {
    long long at = r->offsets[lane];
    if (at == IDLE_LANE)
        return IDLE_LANE;
    if (r->serial)
        return place_in(r->targets, r->target_count, at);
    return r->shared ? (int)(at / WORD % BANKS)
                     : place_in(r->sectors, r->sector_count, at / SECTOR);
}

static const char *target_name(const request *r) {
    return r->serial ? "target" : r->shared ? "bank" : "sector";
}

static style target_style(int target) {
    return target == IDLE_LANE ? ROLE_FAINT : ROLE_SERIES + target % SERIES_ROLES;
}

// A cell for each lane, so the digits go on with letters.
static int draw_narrow(const request *r, const canvas *c) {
    static const char digits[] = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz#@";
    canvas_text(c, 0, 0, ROLE_FAINT, "lane    0       8       16      24    31");
    int left = canvas_textf(c, 0, 1, ROLE_FAINT, "%-8s", target_name(r));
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
    int used = draw_numbers(c, 0, "of lanes", target_name(&r), targets, styles);
    if (r.serial)
        return used;
    if (r.shared && most >= 2 * used)
        return used + draw_banks(&r, c, used);
    if (!r.shared && most > used)
        return used + draw_sectors(&r, c, used, most - used);
    return used;
}
