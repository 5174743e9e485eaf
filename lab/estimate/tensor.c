// What the calls of mma.h cost a warp. lab/emulator/trace/hooks.c says which steps they make.
#include "lab/emulator/matrix.h"
#include "lab/estimate/warp.h"

enum { TENSOR_CORES = 4 }; // of an SM; a warp uses one of them

static uintptr_t fragment_of(const request *q) { return q->addresses[__builtin_ctz(q->lanes)]; }

static moment fragment_ready(warp_state *w, const request *q) {
    uint64_t key = mix(OP_MATRIX_HOOK, fragment_of(q));
    const memo *known = memo_for(w, key);
    return known->key == key + w->salt ? known->value.ready : (moment){0};
}

static void set_fragment(warp_state *w, const request *q, moment ready) {
    uint64_t key = mix(OP_MATRIX_HOOK, fragment_of(q));
    *memo_for(w, key) = (memo){key + w->salt, w->loads, {.ready = ready}};
}

static void count_registers(replay *r, const request *q, unsigned form) {
    for (int i = 0; i < r->fragment_count; i++)
        if (r->fragments[i] == fragment_of(q))
            return;
    if (r->fragment_count == MOST_FRAGMENTS)
        return;
    fragment_layout f = fragment_layout_of(form);
    r->fragments[r->fragment_count++] = fragment_of(q);
    r->block_fragment_words += (int)(f.tiles * f.run * f.size / WORD_BYTES);
    if (r->block_fragment_words > r->fragment_words)
        r->fragment_words = r->block_fragment_words;
}

static tensor_type type_of_product(unsigned a_form, unsigned d_form) {
    switch (fragment_layout_of(d_form).type) {
    case EMULATOR_OF_HALF:
        return TENSOR_HALF_SUM;
    case EMULATOR_OF_INT:
        return TENSOR_INT8;
    case EMULATOR_OF_DOUBLE:
        return TENSOR_DOUBLE;
    default:
        return fragment_layout_of(a_form).type == EMULATOR_OF_TF32 ? TENSOR_TF32 : TENSOR_HALF;
    }
}

static moment multiply(replay *r, warp_state *w, const statement *hook, tensor_type type) {
    static const int instructions[TENSOR_TYPES] = {2, 2, 4, 2, 1};
    double busy = r->card->tensor_issue_cycles[type];
    r->launch.lacks_rate |= busy == 0;
    moment start =
        issue(r, w, hook, PIPE_TENSOR, instructions[type], later(w->matrix, w->tensor_free));
    r->block.cycles[PIPE_TENSOR] += busy;
    r->costs[hook - r->code->statements].load[LIMIT_ARITHMETIC] += busy;
    w->tensor_free = after(start, TENSOR_CORES * busy);
    return after(start, r->card->tensor_cycles[type]);
}

void tensor_step(replay *r, warp_state *w, const statement *hook, const request *q,
                 const request_cost *cost) {
    fragment_role role = w->site->piece;
    if (cost) {
        w->matrix = later(w->matrix, access_matrix(r, w, hook, q, cost));
    } else if (text_equal(hook->callee, "trace_mma")) {
        unsigned a = (unsigned)hook->operands[0].literal, d = (unsigned)hook->operands[2].literal;
        unsigned forms[] = {a, a + EMULATOR_MATRIX_B, (unsigned)hook->operands[1].literal, d};
        if (w == r->warps)
            count_registers(r, q, forms[role]);
        if (role == FRAGMENT_D)
            set_fragment(w, q, multiply(r, w, hook, type_of_product(a, d)));
        else
            w->matrix = later(role == FRAGMENT_A ? (moment){0} : w->matrix, fragment_ready(w, q));
    } else if (role == FRAGMENT_D) {
        set_fragment(w, q, w->matrix);
    } else {
        bool stores = text_equal(hook->callee, "trace_store_matrix");
        w->matrix = stores ? fragment_ready(w, q) : (moment){0};
    }
}
