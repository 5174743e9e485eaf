// What each statement costs a warp, and what is known of its result.
#include "lab/estimate/warp.h"
#include <math.h>

// Of the shorter of a stretch's two bounds, its chain and its count of instructions, this much
// cannot hide behind the longer.
static const float EXPOSED = 0.5F;

value operand_value(const warp_state *w, operand o) {
    return o.name == NONE ? (value){0, (uint64_t)o.literal} : w->values[o.name];
}

moment issue(replay *r, warp_state *w, const statement *s, pipe_kind pipe, double count,
             moment ready) {
    line_counts *line = &r->costs[s - r->code->statements];
    moment start = later(ready, after(w->floor, w->issued));
    r->sites[s - r->code->statements] = w->site;
    r->block.instructions += count;
    w->instructions += count;
    r->block.lanes += count * w->lanes;
    line->instructions += count;
    line->lanes += count * w->lanes;
    if (pipe != PIPE_MEMORY) {
        r->block.cycles[pipe] += count * r->card->issue_cycles[pipe];
        line->load[LIMIT_ARITHMETIC] += count * r->card->issue_cycles[pipe];
    }
    line->load[LIMIT_LATENCY] += fmaxf(0, start.cycles - w->latest.cycles);
    w->latest = later(w->latest, start);
    w->issued += (float)count;
    return start;
}

void end_stretch(replay *r, warp_state *w, double cycles) {
    float chain = w->latest.cycles - w->floor.cycles;
    w->latest = w->floor =
        after(w->latest, fmaxf(w->issued - chain, 0) + EXPOSED * fminf(w->issued, chain) + cycles);
    w->issued = 0;
    w->missing_lines = 0;
    r->stretch_loads = 0;
}

memo *memo_for(warp_state *w, uint64_t key) { return &w->memos[(key >> 8) % MEMOS]; }

static pipe_kind pipe_for(value_type type) {
    return type == TYPE_FLOAT    ? PIPE_FP32
           : type == TYPE_DOUBLE ? PIPE_FP64
           : type == TYPE_HALF   ? PIPE_HALF
                                 : PIPE_INT;
}

// The result of `cost` on the inputs, unless the warp has it already. About half of a function's
// instructions wait for the one before.
static value compute(replay *r, warp_state *w, const statement *s, uint64_t key, value inputs,
                     price cost) {
    memo *known = memo_for(w, key);
    if (known->key == key + w->salt)
        return known->value;
    const double *wait = r->card->result_cycles;
    pipe_kind real = s->type >= TYPE_FLOAT ? pipe_for(s->type) : PIPE_FP32;
    moment start = inputs.ready;
    if (cost.plain > 0)
        start = issue(r, w, s, PIPE_INT, cost.plain, inputs.ready);
    if (cost.real > 0)
        start = issue(r, w, s, real, cost.real, inputs.ready);
    if (cost.special > 0)
        start = issue(r, w, s, PIPE_SPECIAL, cost.special, inputs.ready);
    double share = cost.plain + cost.real > 4 ? 0.5 : 1;
    double chain = share * (cost.plain * wait[PIPE_INT] + cost.real * wait[real]) +
                   cost.special * wait[PIPE_SPECIAL];
    if (real == PIPE_FP64 && share < 1) // long polynomials are one chain
        chain += share * cost.real * wait[real];
    value result = {key, 0, after(start, chain), inputs.from_data};
    if (cost.branches) {
        r->costs[s - r->code->statements].load[LIMIT_LATENCY] += chain;
        w->latest = later(w->latest, result.ready);
        end_stretch(r, w, r->card->branch_cycles / 2);
    }
    *known = (memo){key + w->salt, w->loads, result};
    return result;
}

// All operands as one value: a constant if they all are.
static value gather(const warp_state *w, const statement *s) {
    value all = {0, s->shape};
    for (int i = 0; i < s->count; i++) {
        value v = operand_value(w, s->operands[i]);
        all.symbol = v.symbol ? mix(all.symbol, v.symbol) : all.symbol;
        all.offset = mix(all.offset, v.offset + (v.symbol != 0));
        all.ready = later(all.ready, v.ready);
        all.from_data |= v.from_data;
    }
    return all;
}

static value apply(replay *r, warp_state *w, const statement *s, price cost) {
    value all = gather(w, s);
    return all.symbol ? compute(r, w, s, mix(all.symbol, all.offset), all, cost) : all;
}

// Integer multiply-adds run on the unit for floats.
static price one_step(const statement *s, bool multiplies) {
    if (s->type >= TYPE_FLOAT)
        return (price){0, 1};
    return multiplies ? (price){0, s->type == TYPE_LONG ? 3 : 1}
                      : (price){s->type == TYPE_LONG ? 2 : 1};
}

// The instruction is counted with its product. Only the other operand has to wait for it.
static value fuse(replay *r, warp_state *w, const statement *s, value a, value b) {
    value all = gather(w, s);
    bool first_is_product = a.is_product;
    if (!a.is_product && s->operands[0].name != NONE) {
        int definition = r->code->names[s->operands[0].name].definition;
        first_is_product = definition != NONE && r->code->statements[definition].op == OP_MULTIPLY;
    }
    moment other =
        after((first_is_product ? b : a).ready, r->card->result_cycles[pipe_for(s->type)]);
    w->latest = later(w->latest, all.ready);
    return (value){mix(a.symbol, b.symbol + s->op), 0, later(all.ready, other), all.from_data};
}

// Constants ride along as offsets, which loads and stores take for nothing.
static value add(replay *r, warp_state *w, const statement *s) {
    value a = operand_value(w, s->operands[0]), b = operand_value(w, s->operands[1]), sum;
    if (s->type >= TYPE_FLOAT) {
        if (!(s->fused || a.is_product || b.is_product) || (!a.symbol && !b.symbol))
            return apply(r, w, s, one_step(s, false));
        sum = fuse(r, w, s, a, b);
        sum.symbol = mix(sum.symbol, a.offset + b.offset);
        return sum;
    }
    if (!b.symbol || (!a.symbol && s->op == OP_ADD))
        sum = b.symbol ? b : a;
    else if (s->fused)
        sum = fuse(r, w, s, a, b);
    else
        sum = compute(r, w, s, mix(a.symbol, b.symbol + s->op), gather(w, s), one_step(s, false));
    sum.offset = s->op == OP_ADD ? a.offset + b.offset : a.offset - b.offset;
    return sum;
}

static value multiply(replay *r, warp_state *w, const statement *s) {
    value a = operand_value(w, s->operands[0]), b = operand_value(w, s->operands[1]);
    if (s->type >= TYPE_FLOAT || (a.symbol && b.symbol)) {
        value product = apply(r, w, s, one_step(s, true));
        product.is_product = s->type == TYPE_HALF;
        return product;
    }
    value scaled = a.symbol ? a : b;
    uint64_t factor = a.symbol ? b.offset : a.offset;
    if (!factor)
        return (value){0};
    if (scaled.symbol && factor != 1)
        scaled = compute(r, w, s, mix(scaled.symbol, factor + OP_MULTIPLY), scaled, (price){0, 1});
    scaled.offset = a.offset * b.offset;
    return scaled;
}

// A division by a constant becomes a multiplication and shifts. One by a value that stays the same
// keeps that value's reciprocal.
static value divide(replay *r, warp_state *w, const statement *s) {
    value divisor = operand_value(w, s->operands[1]);
    price cost = price_of_division(s->type, s->built_in);
    bool exact = s->operands[1].name == NONE && s->operands[1].literal % 2 == 0;
    if (s->type >= TYPE_FLOAT)
        return apply(r, w, s, exact ? (price){0, 1} : cost);
    if (!divisor.symbol)
        return apply(r, w, s, (price){divisor.offset & (divisor.offset - 1) ? 2 : 1, 1});
    compute(r, w, s, mix(divisor.symbol, divisor.offset + OP_DIVIDE), divisor,
            (price){cost.plain - 11, 0, cost.special});
    return apply(r, w, s, (price){8, 3});
}

value address_of(replay *r, warp_state *w, const statement *s) {
    if (s->variable == NONE && s->op >= OP_HOOK)
        return s->count ? operand_value(w, s->operands[s->callee[6] == 't' && s->count > 1])
                        : (value){0};
    value all = gather(w, s);
    int unknowns = 0;
    for (int i = 0; i < s->count; i++)
        unknowns += operand_value(w, s->operands[i]).symbol != 0;
    uint64_t offset = mix(all.offset, (uint64_t)s->variable);
    if (unknowns > (s->variable == NONE))
        all = compute(r, w, s, mix(all.symbol, (uint64_t)s->variable), all,
                      (price){0, (float)(unknowns - (s->variable == NONE))});
    all.offset = offset;
    return all;
}

static value wait_for_lanes(replay *r, warp_state *w, const statement *s) {
    value all = gather(w, s);
    // A shuffle moves 4 bytes, so a value of 8 takes two. Its width shows in what is made of it.
    double count = 1;
    for (const statement *next = s;
         next < s + 8 && next < r->code->statements + r->code->statement_count; next++)
        count = next->built_in && next->type == TYPE_DOUBLE ? 2 : count;
    moment start = issue(r, w, s, PIPE_MEMORY, count, all.ready);
    r->block.cycles[PIPE_MEMORY] += count * r->card->issue_cycles[PIPE_MEMORY];
    r->costs[s - r->code->statements].load[LIMIT_SHARED] += count;
    if (s->result == NONE)
        access_forget(w);
    return (value){new_symbol(r), 0, after(start, r->card->shuffle_cycles), all.from_data};
}

static value evaluate(replay *r, warp_state *w, const statement *s) {
    value all;
    switch (s->op) {
    case OP_COPY:
        return s->count ? operand_value(w, s->operands[0]) : (value){mix(s->shape, 0)};
    case OP_ADD:
    case OP_SUBTRACT:
        return add(r, w, s);
    case OP_MULTIPLY:
        return multiply(r, w, s);
    case OP_DIVIDE:
        return divide(r, w, s);
    case OP_CONVERT:
        return apply(r, w, s, s->type == TYPE_FLOAT ? (price){1} : (price){0, 0, 1});
    case OP_CALL:
        r->most_calls = 1 + (s->type == TYPE_DOUBLE) > r->most_calls ? 1 + (s->type == TYPE_DOUBLE)
                                                                     : r->most_calls;
        return apply(r, w, s, price_of_call(s->callee, s->type));
    case OP_ADDRESS:
        return address_of(r, w, s);
    case OP_COLLECTIVE:
        return wait_for_lanes(r, w, s);
    case OP_OTHER:
        return apply(r, w, s, one_step(s, false));
    default:
        all = gather(w, s);
        return (value){new_symbol(r), 0, all.ready, all.from_data};
    }
}

void execute(replay *r, warp_state *w, const statement *s) {
    if (s->op == OP_LOAD) {
        access_load(r, w, s);
    } else if (s->op == OP_STORE) {
        access_store(r, w, s);
    } else if (s->op == OP_FENCE) {
        bool across_blocks = s->count && s->operands[0].literal;
        double cycles = across_blocks ? r->card->fence_cycles : r->card->l1_cycles;
        end_stretch(r, w, cycles);
        r->costs[s - r->code->statements].load[LIMIT_LATENCY] += cycles;
        access_forget(w);
    } else if (s->op == OP_OPAQUE && s->variable != NONE) { // an atomic's old value is fetched
        w->values[s->variable] = w->loaded;
    } else if (s->plumbing && s->op >= OP_ADD && s->op <= OP_OTHER) {
        value all = gather(w, s);
        w->values[s->result] = (value){all.symbol ? mix(all.symbol, all.offset) : 0, all.offset,
                                       all.ready, all.from_data};
    } else if (s->result != NONE || s->op == OP_COLLECTIVE) {
        value result = evaluate(r, w, s);
        if (s->result != NONE)
            w->values[s->result] = result;
    }
}
