#include "lab/emulator/collectives.h"

#include "lab/emulator/matrix.h"

static uint32_t lanes_with_value(const lane_call *lanes, uint32_t group, uint64_t value) {
    uint32_t found = 0;
    FOR_LANES(lane, group) { found |= (uint32_t)(lanes[lane].value == value) << lane; }
    return found;
}

// What a shuffle reads from an absent lane is undefined. NVIDIA's cards give 0.
static uint64_t read_absent_lane(const block_runner *r, const lane_call *reader) {
    if (reader->source >= EMULATOR_CONSTANT_VALUE)
        return reader->value;
    if (!r->launch.observer)
        return 0;
    unsigned number = (unsigned)(reader - r->calls), lane = reader->source;
    const char *reason = number - number % WARP_LANES + lane >= r->thread_count ? "does not exist"
                         : reader->mask >> lane & 1                             ? "has ended"
                                                    : "is outside the mask";
    return r->launch.observer->absent_source(number, lane, reason);
}

static void set_results(const block_runner *r, lane_call *lanes, uint32_t group,
                        enum emulator_collective what) {
    if (what == EMULATOR_SHUFFLE) {
        FOR_LANES(lane, group) {
            unsigned source = lanes[lane].source % WARP_LANES;
            lanes[lane].result =
                group >> source & 1 ? lanes[source].value : read_absent_lane(r, &lanes[lane]);
        }
    } else if (what == EMULATOR_BALLOT) {
        uint32_t ballot = group & ~lanes_with_value(lanes, group, 0);
        FOR_LANES(lane, group) { lanes[lane].result = ballot; }
    } else if (what == EMULATOR_MATRIX) {
        matrix_complete(lanes, group);
    } else if (what != EMULATOR_SYNC) {
        for (uint32_t left = group, same; left; left &= ~same) {
            same = lanes_with_value(lanes, left, lanes[__builtin_ctz(left)].value);
            FOR_LANES(lane, same) { lanes[lane].result = same; }
        }
    }
}

// The waiting lanes that called the same collective as `leader`.
static uint32_t participants(const lane_call *lanes, const warp *w, const lane_call *leader) {
    uint32_t group = 0;
    FOR_LANES(lane, w->in_collective) {
        bool same =
            lanes[lane].mask == leader->mask && lanes[lane].collective == leader->collective;
        group |= (uint32_t)same << lane;
    }
    return group;
}

// The usual case, in one pass: all lanes are in a shuffle with the full mask. False if they are
// not.
static bool complete_full_shuffle(lane_call *lanes) {
    uint32_t differences = 0;
    for (lane_call *call = lanes; call < lanes + WARP_LANES; call++) {
        differences |= ~call->mask | (call->collective ^ EMULATOR_SHUFFLE);
        call->result = lanes[call->source % WARP_LANES].value;
    }
    return !differences;
}

void complete_warp_collectives(block_runner *r, unsigned number, bool stalled) {
    warp *w = &r->warps[number];
    lane_call *lanes = &r->calls[number * WARP_LANES];
    for (uint32_t left = w->in_collective, group = ~0U; left; left &= ~group) {
        const lane_call *leader = &lanes[__builtin_ctz(left)];
        if (left != ~0U || !complete_full_shuffle(lanes)) {
            group = participants(lanes, w, leader);
            if (leader->collective == EMULATOR_ACTIVE ? !stalled : leader->mask & w->live & ~group)
                continue;
            set_results(r, lanes, group, leader->collective);
        }
        w->in_collective &= ~group;
        w->ready |= group;
        if (r->launch.observer)
            r->launch.observer->collective(number, group, leader->collective);
    }
}

void report_deadlock(block_runner *r, unsigned number) {
    const warp *w = &r->warps[number];
    const lane_call *lanes = &r->calls[number * WARP_LANES];
    unsigned lane = (unsigned)__builtin_ctz(w->in_collective);
    uint32_t missing = lanes[lane].mask & w->live & ~participants(lanes, w, &lanes[lane]);
    unsigned absent = number * WARP_LANES + (unsigned)__builtin_ctz(missing);
    r->current = number * WARP_LANES + lane;
    if (r->launch.observer)
        r->launch.observer->deadlock(r->current, absent);
    block_stop("waits for ever: its warp operation has the mask 0x%08x, but thread %s is waiting "
               "somewhere else",
               lanes[lane].mask, name_index(absent, r->launch.shape->block).text);
}
