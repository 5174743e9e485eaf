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

static void count_request(site *s, const request *r, grid_part part) {
    request_cost cost = request_measure(r, s->space, s->access);
    request_cost_add(&s->parts[part], &cost, 1);
    double score = request_waste(&cost) * (WARP_LANES + 1) + cost.lanes;
    if (score > s->example_score) {
        s->example_score = score;
        s->example = *r;
    }
}

uint32_t lockstep_replay(lane_log logs[WARP_LANES], uint32_t paused, flow *f, grid_part part) {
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
        if (s->space != SPACE_NONE)
            count_request(s, &r, part);
    }
    return paused & ~pending;
}
