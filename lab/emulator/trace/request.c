#include "lab/emulator/trace/request.h"

#include "lab/base/text.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, BANKS = 32 };

// Lanes mostly come in order, which an insertion sort passes in one go.
static unsigned sort_addresses(const request *r, uint32_t lanes, uintptr_t *sorted) {
    unsigned count = 0;
    FOR_LANES(lane, lanes) {
        unsigned at = count++;
        for (; at > 0 && sorted[at - 1] > r->addresses[lane]; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = r->addresses[lane];
    }
    return count;
}

// The most lanes that want one address.
static unsigned longest_queue(const uintptr_t *sorted, unsigned count) {
    unsigned most = 1;
    for (unsigned i = 1, queue = 1; i < count; i++) {
        queue = sorted[i] == sorted[i - 1] ? queue + 1 : 1;
        most = queue > most ? queue : most;
    }
    return most;
}

static unsigned count_distinct(const uintptr_t *sorted, unsigned count) {
    unsigned values = 1;
    for (unsigned i = 1; i < count; i++)
        values += sorted[i] != sorted[i - 1];
    return values;
}

static void count_sectors(const request *r, access_kind access, request_cost *cost) {
    uintptr_t sorted[WARP_LANES];
    unsigned count = sort_addresses(r, r->lanes, sorted), sectors = 1;
    for (unsigned i = 1; i < count; i++)
        sectors += sorted[i] / SECTOR_BYTES != sorted[i - 1] / SECTOR_BYTES;
    cost->sectors = sectors;
    cost->repeats = access == ACCESS_ATOMIC ? longest_queue(sorted, count) - 1 : 0;
    cost->ideal_sectors =
        (double)wl_ceil_div(count_distinct(sorted, count) * r->width, SECTOR_BYTES);
}

// The most words that these lanes want from one bank. Values are aligned, so wide ones that share a
// bank share their first.
static unsigned count_passes(const request *r, uint32_t lanes) {
    uintptr_t sorted[WARP_LANES];
    unsigned char wanted[BANKS] = {0};
    unsigned count = sort_addresses(r, lanes, sorted), most = 0;
    for (unsigned i = 0; i < count; i++) {
        uintptr_t word = sorted[i] / WORD_BYTES;
        bool repeated = i > 0 && word == sorted[i - 1] / WORD_BYTES;
        if (!repeated && ++wanted[word % BANKS] > most)
            most = wanted[word % BANKS];
    }
    return most;
}

static bool pairs_agree(const request *r, unsigned distance) {
    FOR_LANES(lane, r->lanes) {
        unsigned partner = lane ^ distance;
        if (r->lanes >> partner & 1 && r->addresses[lane] != r->addresses[partner])
            return false;
    }
    return true;
}

// A pass moves 128 bytes, so 8-byte values go by halves of the warp and 16-byte ones by quarters.
// A load serves twice as many lanes at once if they all want their values in pairs.
static unsigned count_conflicts(const request *r, access_kind access) {
    unsigned together = LINE_BYTES / r->width, conflicts = 0;
    if (together < WARP_LANES && access == ACCESS_LOAD && (pairs_agree(r, 1) || pairs_agree(r, 2)))
        together *= 2;
    uint32_t part = together < WARP_LANES ? (1U << together) - 1 : ~0U;
    for (unsigned first = 0; first < WARP_LANES; first += together)
        if (r->lanes & part << first)
            conflicts += count_passes(r, r->lanes & part << first) - 1;
    return conflicts;
}

request_cost request_measure(const request *r, memory_space space, access_kind access) {
    request_cost cost = {.requests = 1, .lanes = __builtin_popcount(r->lanes)};
    uintptr_t sorted[WARP_LANES];
    if (space == SPACE_GLOBAL)
        count_sectors(r, access, &cost);
    else if (space == SPACE_CONSTANT) // it serves one address at a time
        cost.repeats = count_distinct(sorted, sort_addresses(r, r->lanes, sorted)) - 1;
    else
        cost.bank_conflicts = count_conflicts(r, access);
    if (space == SPACE_SHARED && access == ACCESS_ATOMIC)
        cost.repeats = longest_queue(sorted, sort_addresses(r, r->lanes, sorted)) - 1;
    return cost;
}

void request_cost_add(request_cost *sum, const request_cost *more, double weight) {
    sum->requests += weight * more->requests;
    sum->lanes += weight * more->lanes;
    sum->sectors += weight * more->sectors;
    sum->ideal_sectors += weight * more->ideal_sectors;
    sum->repeats += weight * more->repeats;
    sum->bank_conflicts += weight * more->bank_conflicts;
}

void request_offsets(const request *r, double offsets[WARP_LANES]) {
    uintptr_t sorted[WARP_LANES] = {0};
    sort_addresses(r, r->lanes, sorted);
    uintptr_t line = sorted[0] / LINE_BYTES * LINE_BYTES;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        offsets[lane] = r->lanes >> lane & 1 ? (double)(r->addresses[lane] - line) : IDLE_LANE;
}
