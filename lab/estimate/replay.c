#include "lab/estimate/replay.h"

#include "lab/emulator/trace/trips.h"
#include "lab/estimate/model.h"
#include "lab/estimate/reuse.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A compiler unrolls a loop of constant length wholly, and others by as much as their rounds are
// short. Rounds that are left over run one by one.
enum { MOST_UNROLLED = 128, USUAL_UNROLLING = 4, TINY_ROUND = 6, LONG_ROUND = 48 };

replay *replay_make(const gimple *code, const card_model *card, reuse_table *reuse,
                    const region_list *remote) {
    replay *r = allocate(1, sizeof *r);
    *r = (replay){code, card, .warps = allocate(BLOCK_WARPS, sizeof(warp_state)), .reuse = reuse,
                  .remote = remote};
    r->loops = allocate((size_t)code->loop_count, sizeof *r->loops);
    r->costs = allocate((size_t)code->statement_count, sizeof *r->costs);
    r->sites = allocate((size_t)code->statement_count, sizeof(site *));
    for (warp_state *w = r->warps; w < r->warps + BLOCK_WARPS; w++) {
        w->values = allocate((size_t)code->name_count, sizeof(value));
        w->entered = allocate((size_t)code->block_count, sizeof(uint32_t));
        w->instructions_before = allocate((size_t)code->loop_count, sizeof(double));
        w->rounds = allocate((size_t)code->loop_count, sizeof(int));
    }
    return r;
}

void replay_free(replay *r) {
    for (warp_state *w = r->warps; w < r->warps + BLOCK_WARPS; w++) {
        free(w->values);
        free(w->entered);
        free(w->rounds);
        free(w->instructions_before);
    }
    free(r->warps);
    free(r->loops);
    free(r->costs);
    free(r->sites);
    free(r);
}

void replay_begin_launch(replay *r, const wl_shape *shape, size_t static_shared_bytes) {
    r->shape = *shape;
    r->warp_count = (unsigned)wl_ceil_div(extent_volume(shape->block), WARP_LANES);
    r->launch = (launch_counts){.static_shared_bytes = static_shared_bytes};
    // The L1 has what shared memory leaves of their common store.
    const wl_limits *limits = &r->card->limits;
    double each_sm = ceil((double)extent_volume(shape->grid) / limits->sms);
    double resident = fmax(1, fmin(each_sm, model_occupancy(r->card, &r->launch, shape).blocks));
    double shared = resident * (double)(static_shared_bytes + shape->shared_bytes);
    reuse_begin_launch(r->reuse, r->card, resident * r->warp_count,
                       fmax(16 << 10, (double)limits->shared_per_sm - shared), each_sm / resident);
    memset(r->costs, 0, (size_t)r->code->statement_count * sizeof *r->costs);
}

void replay_begin_block(replay *r) {
    r->block = (block_counts){0};
    reuse_begin_block(r->reuse);
    r->steps = r->steps_before_phase = r->trips_before_phase = 0;
    for (warp_state *w = r->warps; w < r->warps + r->warp_count; w++) {
        // All but the memos, which a new salt puts out of use.
        warp_state fresh = {
            w->values,         w->entered,           w->rounds, w->instructions_before, NONE,
            .stamp = w->stamp, .salt = new_symbol(r)};
        memcpy(w, &fresh, offsetof(warp_state, memos));
    }
}

// Before its first instruction, a warp has to learn its place and read the kernel's arguments.
static void start_warp(replay *r, warp_state *w, const statement *s) {
    r->kernel = &r->code->functions[r->code->blocks[s->block].function];
    for (int name = 0; name < r->code->name_count; name++)
        w->values[name] = (value){mix(1, (uint64_t)name)};
    issue(r, w, s, PIPE_MEMORY, 5 + r->kernel->pointers, w->floor);
    end_stretch(r, w, r->card->constant_cycles);
}

// ---- Loops and branches ----

static int unrolling(const replay *r, int loop, int round) {
    const code_loop *l = &r->code->loops[loop];
    const loop_state *state = &r->loops[loop];
    if (state->kind != LOOP_ROLLED)
        return l->asked ? l->unrolling : MOST_UNROLLED;
    int count = l->unrolling;
    if (!l->asked && (l->exits > 1 || l->has_wait || state->round_instructions > LONG_ROUND))
        return 1;
    if (!l->asked && count > USUAL_UNROLLING &&
        (state->round_instructions > TINY_ROUND || state->latest_rounds / count * count <= round))
        count = state->latest_rounds == 0 && state->round_instructions <= TINY_ROUND
                    ? count
                    : USUAL_UNROLLING;
    return state->latest_rounds > 0 && state->latest_rounds / count * count <= round &&
                   round <= state->latest_rounds
               ? 1
               : count;
}

// True if the round that starts is the first of a copy of the unrolled loop.
static bool begin_round(replay *r, warp_state *w, int loop, bool again) {
    loop_state *state = &r->loops[loop];
    int round = w->rounds[loop] = again ? w->rounds[loop] + 1 : 0;
    if (again && state->kind == LOOP_UNSEEN)
        state->kind = state->constant_test ? LOOP_CONSTANT : LOOP_ROLLED;
    // The first round also works out what the compiler would take out of the loop.
    if (again && round <= 2)
        state->round_instructions = (float)(w->instructions - w->instructions_before[loop]);
    w->instructions_before[loop] = w->instructions;
    return (again || state->kind == LOOP_ROLLED) && round % unrolling(r, loop, round) == 0;
}

static void branch(replay *r, warp_state *w, const statement *s) {
    const basic_block *b = &r->code->blocks[s->block];
    value test = {0};
    for (int i = 0; i < s->count; i++) {
        value v = operand_value(w, s->operands[i]);
        test = (value){test.symbol | v.symbol, mix(test.offset, v.symbol + v.offset),
                       later(test.ready, v.ready), test.from_data || v.from_data};
    }
    int loop = b->loop;
    bool exit = loop != NONE && b->successor_count == 2 &&
                (!loop_holds(r->code, loop, b->successors[0]) ||
                 !loop_holds(r->code, loop, b->successors[1]));
    if (!test.symbol) {
        if (exit)
            r->loops[loop].constant_test = true;
        return;
    }
    w->unknown_branch = w->stamp;
    r->launch.follows_data |= test.from_data && !s->plumbing && !b->selects;
    memo *known = memo_for(w, test.offset);
    bool unrolled_away = exit && r->loops[loop].kind == LOOP_ROLLED &&
                         w->rounds[loop] % unrolling(r, loop, w->rounds[loop]);
    if (s->plumbing || unrolled_away || known->key == test.offset + w->salt)
        return;
    known->key = test.offset + w->salt;
    pipe_kind pipe = s->type == TYPE_DOUBLE ? PIPE_FP64 : PIPE_INT;
    moment decided = after(issue(r, w, s, pipe, 1 + (s->type == TYPE_LONG), test.ready),
                           r->card->result_cycles[pipe]);
    // A short choice between values becomes a select, which holds nothing else up.
    if (!exit && b->selects) {
        w->choice = decided;
        return;
    }
    // A loop that can end early has a real counter, even if its length is a constant.
    bool ends_early = exit && r->loops[loop].kind == LOOP_CONSTANT;
    issue(r, w, s, PIPE_MEMORY, ends_early ? 3 : exit ? 1 : 0.5, decided);
    if ((b->jumps && !exit) || ends_early ||
        decided.cycles > w->floor.cycles + w->issued + 2 * (float)r->card->branch_cycles)
        end_stretch(r, w, r->card->branch_cycles / 2);
}

static void run_to(replay *r, warp_state *w, int end) {
    for (; w->position < end; w->position++) {
        const statement *s = &r->code->statements[w->position];
        if (s->op == OP_BRANCH)
            branch(r, w, s);
        else if (s->op != OP_PHI &&
                 (s->op < OP_HOOK || s->op > OP_BARRIER || s->op == OP_RESULT_HOOK))
            execute(r, w, s);
    }
}

// The operand of the block that the warp visited last. Where its lanes took different paths, that
// need not be the block that it was just in.
static operand incoming(const warp_state *w, const statement *phi) {
    operand latest = phi->count ? phi->operands[0] : (operand){NONE};
    for (int i = 1; i < phi->count; i++)
        if (w->entered[phi->operands[i].block] > w->entered[latest.block])
            latest = phi->operands[i];
    return latest;
}

static void sink_loads(replay *r, warp_state *w, const statement *phis, int count) {
    for (const statement *s = phis; s < phis + count; s++) {
        moment *ready = &w->values[s->result].ready;
        if (!is_sunk_load(r->code, s))
            continue;
        ready->cycles += w->floor.cycles - w->latest_load.cycles;
        ready->trips += w->floor.trips - w->latest_load.trips;
    }
}

static void enter(replay *r, warp_state *w, int block) {
    const gimple *code = r->code;
    const basic_block *b = &code->blocks[block];
    for (int left = w->block == NONE ? NONE : code->blocks[w->block].loop;
         left != NONE && !loop_holds(code, left, block); left = code->loops[left].parent)
        r->loops[left].latest_rounds = w->rounds[left] > 1 ? w->rounds[left] : 1;
    bool header = b->loop != NONE && code->loops[b->loop].header == block;
    bool again = header && w->block != NONE && loop_holds(code, b->loop, w->block);
    // The compiler does not know which path led here, or which round this is.
    bool unknown = header ? begin_round(r, w, b->loop, again)
                          : b->dominator != NONE && w->unknown_branch >= w->entered[b->dominator];
    value taken[64];
    int count = 0;
    for (const statement *s = code->statements + b->first;
         b->first + count < b->end && s->op == OP_PHI && count < (int)COUNT_OF(taken); s++) {
        value v = taken[count++] = operand_value(w, incoming(w, s));
        if (!unknown)
            continue;
        taken[count - 1] =
            (value){new_symbol(r), 0, header ? v.ready : later(v.ready, w->choice), v.from_data};
        if (!s->plumbing &&
            (header ? again && v.offset && s->type <= TYPE_LONG : w->choice.cycles > 0))
            taken[count - 1].ready = after(issue(r, w, s, PIPE_INT, 1, taken[count - 1].ready),
                                           r->card->result_cycles[PIPE_INT]);
    }
    for (int i = 0; i < count; i++)
        w->values[code->statements[b->first + i].result] = taken[i];
    if (count)
        w->choice = (moment){0};
    if (unknown && again) {
        end_stretch(r, w, r->card->branch_cycles / 2);
        sink_loads(r, w, code->statements + b->first, count);
    }
    w->block = block;
    w->position = b->first + count;
    w->entered[block] = ++w->stamp;
}

// The next block on a way from `from` to `to` that passes no hook, or NONE.
static int silent_way(const gimple *code, int from, int to, int depth) {
    const basic_block *b = &code->blocks[from];
    for (int i = 0; i < b->successor_count; i++)
        if (b->successors[i] == to)
            return to;
    for (int i = 0; i < b->successor_count && depth < 6; i++)
        if (!code->blocks[b->successors[i]].announced &&
            silent_way(code, b->successors[i], to, depth + 1) != NONE)
            return b->successors[i];
    return NONE;
}

static void go_to(replay *r, warp_state *w, int target) {
    const statement *s = &r->code->statements[target];
    if (w->block == NONE) {
        start_warp(r, w, s);
        enter(r, w, s->block);
    }
    // The pieces of a structure stay at their hook.
    bool ahead = w->block == s->block &&
                 (target >= w->position || (target == w->position - 1 &&
                                            (s->op == OP_ACCESS_HOOK || s->op == OP_MATRIX_HOOK)));
    for (int next = NONE; !ahead && next != s->block;) {
        run_to(r, w, r->code->blocks[w->block].end);
        next = silent_way(r->code, w->block, s->block, 0);
        if (next == NONE) // the warp turns to the lanes that went another way
            end_stretch(r, w, r->card->branch_cycles);
        enter(r, w, next = next == NONE ? s->block : next);
    }
    run_to(r, w, target);
    w->position = target + (s->op != OP_FENCE);
}

// The tables here and in reuse.c are hashed by address, and an estimate must not depend on where
// the host has put an array. So each is moved to a place that follows from the order of their first
// use.
static const request *relocate(replay *r, const region *array, const request *q, request *moved) {
    enum { ALIGNMENT = 256, REGION_BITS = 40 };
    for (r->region = 0; r->region < r->region_count && r->regions[r->region] != array->start;)
        r->region++;
    r->region %= MOST_REGIONS;
    r->region_count += r->region == r->region_count;
    r->regions[r->region] = array->start;
    uintptr_t shift = ((uintptr_t)(r->region + 1) << REGION_BITS) -
                      (uintptr_t)array->start / ALIGNMENT * ALIGNMENT;
    moved->lanes = q->lanes;
    moved->width = q->width;
    for (int lane = 0; lane < WARP_LANES; lane++)
        moved->addresses[lane] = q->addresses[lane] + shift;
    return moved;
}

void replay_step(replay *r, unsigned warp, const site *s, const request *q,
                 const request_cost *cost) {
    warp_state *w = &r->warps[r->running = warp];
    int hook = gimple_hook_at(r->code, s->code);
    if (hook == NONE ||
        r->code->functions[r->code->blocks[r->code->statements[hook].block].function].plumbing)
        return;
    r->steps++;
    w->steps_in_phase++;
    if (w->block == NONE) {
        w->site = s;
        w->lanes = __builtin_popcount(q->lanes);
    }
    go_to(r, w, hook);
    w->site = s;
    w->lanes = __builtin_popcount(q->lanes);
    request moved;
    q = cost ? relocate(r, s->region, q, &moved) : q;
    if (r->code->statements[hook].op == OP_MATRIX_HOOK)
        tensor_step(r, w, &r->code->statements[hook], q, cost);
    else if (cost)
        access_memory(r, w, &r->code->statements[hook], q, cost);
}

// ---- The block ----

#define FOR_STARTED_WARPS(w, r)                                                                    \
    for (warp_state * (w) = (r)->warps; (w) < (r)->warps + (r)->warp_count; (w)++)                 \
        if ((w)->block != NONE)

static moment slowest_warp(replay *r) {
    moment slowest = {0};
    FOR_STARTED_WARPS(w, r) {
        end_stretch(r, w, 0);
        slowest = later(slowest, w->floor);
    }
    return slowest;
}

void replay_barrier(replay *r) {
    const card_model *card = r->card;
    moment all = after(slowest_warp(r), card->barrier_cycles);
    FOR_STARTED_WARPS(w, r) {
        const statement *wait = &r->code->statements[w->position - 1];
        if (w->steps_in_phase > 0) {
            issue(r, w, wait, PIPE_MEMORY, 1, after(w->floor, card->barrier_cycles));
            r->block.barrier_cycles += card->barrier_issue_cycles;
        }
        w->floor = w->latest = all;
        w->issued = 0;
        w->steps_in_phase = 0;
        access_forget(w);
    }
    r->block.phases += all.trips > r->trips_before_phase || r->block.phases == 0;
    r->trips_before_phase = all.trips;
    r->steps_before_phase = r->steps;
}

// How far the running warp is through the loops that it is in: those with a barrier, or the others.
static double share_of_loops(replay *r, bool with_barrier) {
    const warp_state *w = &r->warps[r->running];
    double share = with_barrier ? 1 : 0.5;
    bool any = false;
    for (int at = r->code->blocks[w->block].loop; at != NONE; at = r->code->loops[at].parent) {
        const code_loop *loop = &r->code->loops[at];
        if (loop->has_barrier != with_barrier)
            continue;
        double left = loop->test == NONE
                          ? NAN
                          : trips_left(r->running, r->code->statements[loop->test].code,
                                       loop_step(r->code, at, &r->shape));
        r->launch.unsure |= isnan(left);
        share = (w->rounds[at] + share) / (w->rounds[at] + fmax(left, 1));
        any = true;
    }
    return any ? share : 1;
}

// Between two barriers the warps run one after another, so those after the running one have all
// of that phase before them.
double replay_end_block(replay *r, bool cut) {
    FOR_STARTED_WARPS(w, r) { run_to(r, w, cut ? w->position : r->code->blocks[w->block].end); }
    moment slowest = slowest_warp(r);
    double done = 1, chain_done = 1;
    if (cut && r->steps > 0) {
        double in_phase = 1 - r->steps_before_phase / r->steps, warp = share_of_loops(r, false);
        double phase = (r->running + warp) / r->warp_count, outer = share_of_loops(r, true);
        done = outer / (1 - in_phase + in_phase / phase);
        chain_done = r->running > 0 ? outer : outer / (1 - in_phase + in_phase / warp);
    }
    r->block.chain_cycles = slowest.cycles / chain_done * done;
    r->block.chain_trips = slowest.trips / chain_done * done;
    if (slowest.cycles / chain_done > r->launch.longest_cycles) {
        r->launch.longest_cycles = slowest.cycles / chain_done;
        r->launch.longest_trips = slowest.trips / chain_done;
    }
    return done;
}

// The compiler keeps to 32 registers where it can, since that lets an SM hold the most threads.
static int count_registers(const replay *r) {
    int arrays = r->kernel ? r->kernel->array_words : 0, loads = r->most_loads;
    int usual = (int)fmin(32, 10 + 1.5 * loads + 8 * r->most_calls);
    arrays = (arrays > 200 ? 0 : arrays) + r->fragment_words;
    return (int)fmin(255, fmax(usual, arrays > 8 ? 24 + 1.2 * arrays : 0));
}

launch_counts replay_end_launch(replay *r, double blocks) {
    reuse_end_launch(r->reuse, &r->launch, blocks);
    r->launch.registers = count_registers(r);
    return r->launch;
}
