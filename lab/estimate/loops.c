// Finds the loops of a listing, from which blocks every path to another has to pass.
#include "lab/estimate/gimple.h"
#include <stdlib.h>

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
                       (code_loop){header, l->blocks[header].loop, .test = NONE});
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

static bool tests_counter(const gimple *l, const statement *test, int loop) {
    int header = l->loops[loop].header;
    for (int i = 0; i < test->count; i++) {
        int phi = counter_behind(l, test->operands[i].name, header, 0);
        const statement *counter = phi == NONE ? NULL : &l->statements[phi];
        for (int k = 0; counter && k < counter->count; k++)
            if (loop_holds(l, loop, counter->operands[k].block) &&
                counter_behind(l, counter->operands[k].name, header, 0) == phi)
                return true;
    }
    return false;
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
            if (exits && s->op == OP_COMPARE_HOOK && tests_counter(l, s, at))
                loop->test = i;
        }
        loop->counted = loop->exits == 1 && loop->test != NONE;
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
        b->selects = b->successor_count == 2 &&
                     past_short_arm(l, b->successors[0]) == past_short_arm(l, b->successors[1]);
    }
    free(numbers);
    free(order);
}
