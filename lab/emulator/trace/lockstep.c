#include "lab/emulator/trace/lockstep.h"

static site *next_site(const lane_log *log) { return log->steps[log->replayed].site; }

// Lanes that are behind go first, so that the others wait for them where their paths join. One that
// is going round a loop again waits at the loop's end, and an inner loop's end comes first.
static uint64_t progress(const lane_log *log) {
    const site *s = next_site(log);
    if (s->rank > log->before->rank)
        return (uint64_t)s->rank << 32;
    return (uint64_t)s->loop_end << 32 | ~s->rank;
}

static uint32_t lanes_that_go_next(const lane_log *logs, uint32_t pending, flow *f) {
    const site *first = next_site(&logs[__builtin_ctz(pending)]);
    bool together = true;
    FOR_LANES(lane, pending) { together &= next_site(&logs[lane]) == first; }
    if (together)
        return pending;
    flow_order(f);
    uint64_t least = UINT64_MAX;
    uint32_t group = 0;
    FOR_LANES(lane, pending) {
        uint64_t reached = progress(&logs[lane]);
        if (reached < least) {
            least = reached;
            group = 0;
        }
        group |= (uint32_t)(reached == least) << lane;
    }
    return group;
}

static void count_request(tally *t, const request *r, request_cost cost, grid_part part) {
    request_cost_add(&t->parts[part], &cost, 1);
    double score = request_waste(&cost) * (WARP_LANES + 1) + cost.lanes;
    if (score > t->example_score) {
        t->example_score = score;
        t->example = *r;
    }
}

// The held request that takes the same lanes `offset` bytes further than `first` does, or NULL.
static held_request *find_neighbour(lockstep *warp, const held_request *first, size_t offset) {
    const request *r = &first->request;
    for (held_request *h = warp->held; h < warp->held + warp->held_count; h++) {
        bool fits = h->site && h->site->access == first->site->access &&
                    h->request.lanes == r->lanes && h->request.width == r->width;
        FOR_LANES(lane, fits ? r->lanes : 0) {
            if (!(fits = h->request.addresses[lane] == r->addresses[lane] + offset))
                break;
        }
        if (fits)
            return h;
    }
    return NULL;
}

// Widens a request to `width` if it starts a piece so aligned, and held ones take all the rest.
static void widen(lockstep *warp, held_request *first, unsigned width) {
    request *r = &first->request;
    if (r->width >= width || first->site->region->alignment < width)
        return;
    FOR_LANES(lane, r->lanes) {
        if (r->addresses[lane] % width)
            return;
    }
    held_request *rest[WIDEST];
    for (unsigned i = 1; i < width / r->width; i++)
        if (!(rest[i] = find_neighbour(warp, first, (size_t)i * r->width)))
            return;
    for (unsigned i = 1; i < width / r->width; i++)
        rest[i]->site = NULL;
    r->width = width;
}

static void count_held(lockstep *warp, grid_part part) {
    held_request *end = warp->held + warp->held_count;
    for (unsigned width = WIDEST; width > 1 && warp->held_count > 1; width /= 2)
        for (held_request *h = warp->held; h < end; h++)
            if (h->site)
                widen(warp, h, width);
    for (const held_request *h = warp->held; h < end; h++)
        if (h->site && h->request.width > h->site->width)
            count_request(&h->site->joined, &h->request,
                          request_measure(&h->request, h->site->space, h->site->access), part);
        else if (h->site)
            h->site->alone = true;
    warp->held_count = 0;
}

// The host's compiler reads `a[t].x * a[t].y` in two loads, where a GPU's makes one. Nothing is
// joined across a branch or a wait, and no load across a store to the same space, nor the reverse.
static void take_request(lockstep *warp, site *s, const request *r, request_cost cost,
                         grid_part part) {
    bool parted = s->space == SPACE_NONE || warp->held_count == HELD_REQUESTS;
    for (size_t i = 0; i < warp->held_count; i++)
        parted |= warp->held[i].site->space == s->space && warp->held[i].site->access != s->access;
    if (parted)
        count_held(warp, part);
    if (s->space == SPACE_NONE)
        return;
    count_request(&s->apart, r, cost, part);
    s->alone |= s->access == ACCESS_ATOMIC || s->region->alignment <= r->width;
    if (!s->alone)
        warp->held[warp->held_count++] = (held_request){s, *r};
}

void lockstep_clear(lockstep *warp) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        warp->logs[lane].replayed = warp->logs[lane].written = 0;
    warp->held_count = 0;
}

uint32_t lockstep_replay(lockstep *warp, unsigned number, uint32_t paused, flow *f,
                         grid_part part) {
    lane_log *logs = warp->logs;
    uint32_t pending = 0;
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        pending |= (uint32_t)(logs[lane].written > 0) << lane;
    request r = {0};
    while (pending && !(paused & ~pending)) {
        r.lanes = lanes_that_go_next(logs, pending, f);
        site *s = next_site(&logs[__builtin_ctz(r.lanes)]);
        FOR_LANES(lane, r.lanes) {
            lane_log *log = &logs[lane];
            r.addresses[lane] = log->steps[log->replayed++].address;
            log->before = s;
            if (log->replayed == log->written) {
                log->replayed = log->written = 0;
                pending &= ~(1U << lane);
            }
        }
        r.width = s->width;
        request_cost cost = s->space ? request_measure(&r, s->space, s->access) : (request_cost){0};
        take_request(warp, s, &r, cost, part);
        if (warp->listener)
            warp->listener->step(warp->listener, number, s, &r, s->space ? &cost : NULL);
    }
    if (!paused)
        count_held(warp, part);
    return paused & ~pending;
}
