// Finds the loops of a listing, from which blocks every path to another has to pass.
#include "lab/base/tokens.h"
#include "lab/estimate/gimple.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PREDICATED_WORK = 16 }; // statements that a compiler would rather predicate than jump over

static bool leads_to(const basic_block *from, int to) {
    return (from->successor_count > 0 && from->successors[0] == to) ||
           (from->successor_count > 1 && from->successors[1] == to);
}

// Numbers the blocks in the order in which a depth-first search finishes them.
static void number_from(const gimple *l, int block, int *numbers, int *order, int *count) {
    numbers[block] = NONE;
    for (int i = 0; i < l->blocks[block].successor_count; i++)
        if (!numbers[l->blocks[block].successors[i]])
            number_from(l, l->blocks[block].successors[i], numbers, order, count);
    order[*count] = block;
    numbers[block] = ++*count;
}

static int common_dominator(const gimple *l, const int *numbers, int a, int b) {
    while (a != b) {
        if (numbers[a] < numbers[b])
            a = l->blocks[a].dominator;
        else
            b = l->blocks[b].dominator;
    }
    return a;
}

static void find_dominators(gimple *l, const int *numbers, const int *order, int count) {
    int entry = order[count - 1];
    l->blocks[entry].dominator = entry;
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = count - 1; i >= 0; i--) {
            const basic_block *from = &l->blocks[order[i]];
            for (int k = 0; k < from->successor_count; k++) {
                int *dominator = &l->blocks[from->successors[k]].dominator;
                int common = *dominator == NONE
                                 ? order[i]
                                 : common_dominator(l, numbers, *dominator, order[i]);
                changed |= common != *dominator;
                *dominator = common;
            }
        }
    }
}

bool loop_holds(const gimple *l, int loop, int block) {
    int at = l->blocks[block].loop;
    while (at != NONE && at != loop)
        at = l->loops[at].parent;
    return at == loop;
}

// A loop is its header, and what leads back to that without passing it. Outer loops are found
// first.
static void find_loop(gimple *l, const int *numbers, const int *order, int place) {
    int header = order[place], loop = NONE;
    for (bool grown = true; grown;) {
        grown = false;
        for (int i = 0; i <= place; i++) {
            basic_block *b = &l->blocks[order[i]];
            bool inside = leads_to(b, header);
            for (int k = 0; loop != NONE && k < b->successor_count; k++)
                inside |= l->blocks[b->successors[k]].loop == loop;
            if (!inside || (loop != NONE && b->loop == loop) ||
                common_dominator(l, numbers, header, order[i]) != header)
                continue;
            if (loop == NONE) {
                loop = l->loop_count;
                APPEND(l->loops, l->loop_count,
                       (code_loop){header, l->blocks[header].loop, .test = NONE, .step = {NONE},
                                   .unrolling = 1});
            }
            b->loop = l->blocks[header].loop = loop;
            grown = true;
        }
    }
}

// The phi of `header` to which a value is only added, or NONE.
static int counter_behind(const gimple *l, int name, int header, int depth) {
    int definition = name == NONE ? NONE : l->names[name].definition;
    const statement *s = definition == NONE || depth > 5 ? NULL : &l->statements[definition];
    if (s && s->op == OP_PHI)
        return s->block == header && s->type <= TYPE_LONG ? definition : NONE;
    int found = NONE;
    for (int i = 0; s && s->op >= OP_COPY && s->op <= OP_SUBTRACT && i < s->count && found == NONE;
         i++)
        found = counter_behind(l, s->operands[i].name, header, depth + 1);
    return found;
}

static const statement *definition_of(const gimple *l, operand o) {
    return o.name == NONE || l->names[o.name].definition == NONE
               ? NULL
               : &l->statements[l->names[o.name].definition];
}

bool is_sunk_load(const gimple *l, const statement *phi) {
    const code_loop *loop = &l->loops[l->blocks[phi->block].loop];
    bool sunk = !loop->has_store && !loop->has_wait;
    for (int i = 0; sunk && i < phi->count; i++) {
        const statement *load = definition_of(l, phi->operands[i]);
        sunk = load && load->op == OP_LOAD && load->variable == NONE &&
               l->names[phi->operands[i].name].uses == 1;
    }
    return sunk;
}

// As nvcc 13 does it: a loop is unrolled if its length can be worked out before it starts. With a
// step that is no constant, that needs a signed counter, which cannot wrap round.
static void read_step(const gimple *l, code_loop *loop, const statement *counter, operand next) {
    const statement *sum = definition_of(l, next);
    bool direct = sum && sum->op != OP_COPY, is_signed = !l->names[counter->result].is_unsigned;
    while (sum && sum->op == OP_COPY && sum->count)
        sum = definition_of(l, sum->operands[0]);
    if (!sum || sum->count != 2)
        return;
    loop->step = sum->operands[counter_behind(l, sum->operands[0].name, loop->header, 0) != NONE];
    if (loop->step.name == NONE) {
        loop->unrolling = is_signed ? 16 : 4;
        return;
    }
    for (int i = 0; i < 2; i++) { // nor does it for a 64-bit counter that takes blockDim as it is
        const statement *cast = definition_of(l, sum->operands[i]);
        const statement *source =
            cast && cast->op == OP_COPY && cast->count ? definition_of(l, cast->operands[0]) : NULL;
        direct &= !(counter->type == TYPE_LONG && source && source->op == OP_LOAD);
    }
    loop->unrolling = direct && is_signed ? 4 : 1;
}

// Of an expression in constants, blockDim and gridDim; NaN for any other.
static double value_of(const gimple *l, operand o, const wl_shape *shape, int depth) {
    const statement *s = definition_of(l, o);
    if (!s || depth > 8)
        return o.name == NONE ? (int32_t)o.literal : NAN;
    const char *axis = strchr(s->callee, '.');
    if (s->op == OP_LOAD && axis && axis[1] >= 'x' && axis[1] <= 'z')
        return text_starts(s->callee, "blockDim.")  ? (double)shape->block[axis[1] - 'x']
               : text_starts(s->callee, "gridDim.") ? (double)shape->grid[axis[1] - 'x']
                                                    : NAN;
    double a = s->count > 0 ? value_of(l, s->operands[0], shape, depth + 1) : NAN;
    double b = s->count > 1 ? value_of(l, s->operands[1], shape, depth + 1) : NAN;
    return s->op == OP_COPY       ? a
           : s->op == OP_MULTIPLY ? a * b
           : s->op == OP_DIVIDE   ? floor(a / b)
                                  : NAN;
}

double loop_step(const gimple *l, int loop, const wl_shape *shape) {
    return value_of(l, l->loops[loop].step, shape, 0);
}

static void read_test(gimple *l, int test, int loop) {
    int header = l->loops[loop].header;
    for (int i = 0; i < l->statements[test].count; i++) {
        int phi = counter_behind(l, l->statements[test].operands[i].name, header, 0);
        const statement *counter = phi == NONE ? NULL : &l->statements[phi];
        for (int k = 0; counter && k < counter->count; k++) {
            operand next = counter->operands[k];
            if (loop_holds(l, loop, next.block) && counter_behind(l, next.name, header, 0) == phi) {
                l->loops[loop].test = test;
                read_step(l, &l->loops[loop], counter, next);
            }
        }
    }
}

static void describe_loops_around(gimple *l, int block) {
    const basic_block *b = &l->blocks[block];
    for (int at = b->loop; at != NONE; at = l->loops[at].parent) {
        code_loop *loop = &l->loops[at];
        bool exits = b->successor_count == 2 &&
                     (!loop_holds(l, at, b->successors[0]) || !loop_holds(l, at, b->successors[1]));
        loop->exits += exits;
        for (int i = b->first; i < b->end; i++) {
            const statement *s = &l->statements[i];
            loop->has_barrier |= s->op == OP_BARRIER;
            loop->has_wait |= s->op >= OP_ATOMIC;
            loop->has_store |= strstr(s->callee, "_write") != NULL;
            if (exits && s->op == OP_COMPARE_HOOK)
                read_test(l, i, at);
        }
    }
}

// The block after a branch's arm if that only works out a value or two, and else the arm itself.
static int past_short_arm(const gimple *l, int arm) {
    const basic_block *b = &l->blocks[arm];
    int work = 0;
    for (const statement *s = l->statements + b->first; s < l->statements + b->end; s++)
        work += s->op == OP_HOOK || s->op == OP_COPY      ? 0
                : s->op <= OP_OTHER && s->op != OP_DIVIDE ? 1
                                                          : 4;
    return work < 4 && b->successor_count == 1 ? b->successors[0] : arm;
}

// The weight of what only runs after an arm of a branch, where a slow operation counts for much.
static int work_under(const gimple *l, int arm, int branch) {
    const code_function *f = &l->functions[l->blocks[arm].function];
    int work = 0, entries = 0;
    for (int block = f->first_block; block < f->end_block; block++) {
        int above = block;
        while (above != NONE && above != arm && above != f->first_block)
            above = l->blocks[above].dominator;
        entries += above != arm && leads_to(&l->blocks[block], arm);
        for (int i = l->blocks[block].first; above == arm && i < l->blocks[block].end; i++) {
            operation op = l->statements[i].op;
            bool slow = op == OP_DIVIDE || op == OP_CALL || op >= OP_ATOMIC ||
                        l->blocks[block].loop != l->blocks[branch].loop;
            work += slow ? 8 : op > OP_COPY && op < OP_HOOK;
        }
    }
    return entries == 1 ? work : 0; // else it is where the paths meet again
}

void gimple_take_pragmas(gimple *l, const char *source) {
    int line = 1;
    for (const char *at = source; at; at = strchr(at, '\n') ? strchr(at, '\n') + 1 : NULL, line++) {
        token t = token_code_at(at), unroll = token_after(token_after(t)),
              count = token_after(unroll);
        if (!token_is(t, "#") || !token_is(unroll, "unroll") || count.kind != TOKEN_NUMBER)
            continue;
        for (code_loop *loop = l->loops; loop < l->loops + l->loop_count; loop++)
            if (loop->test != NONE && l->statements[loop->test].line == line + 1) {
                loop->unrolling = (int)fmax(1, fmin(strtod(count.start, NULL), 1024));
                loop->asked = true;
            }
    }
}

void gimple_find_loops(gimple *l) {
    int *numbers = allocate((size_t)l->block_count, sizeof(int));
    int *order = allocate((size_t)l->block_count, sizeof(int));
    for (const code_function *f = l->functions; f < l->functions + l->function_count; f++) {
        int count = 0;
        if (f->first_block == f->end_block)
            continue;
        number_from(l, f->first_block, numbers, order, &count);
        find_dominators(l, numbers, order, count);
        for (int place = count - 1; place >= 0; place--)
            find_loop(l, numbers, order, place);
    }
    for (int block = 0; block < l->block_count; block++) {
        basic_block *b = &l->blocks[block];
        describe_loops_around(l, block);
        b->jumps = b->successor_count == 2 &&
                   work_under(l, b->successors[0], block) + work_under(l, b->successors[1], block) >
                       PREDICATED_WORK;
        b->selects = b->successor_count == 2 &&
                     past_short_arm(l, b->successors[0]) == past_short_arm(l, b->successors[1]);
    }
    free(numbers);
    free(order);
}
