// What the calls of mma.h cost a warp. lab/emulator/trace/hooks.c says which steps they make.
#include "lab/emulator/matrix.h"
#include "lab/estimate/warp.h"

enum { TENSOR_CORES = 4 }; // of an SM; a warp uses one of them

static fragment_state *fragment_of(warp_state *w, const request *q) {
    uintptr_t address = q->addresses[__builtin_ctz(q->lanes)];
    for (fragment_state *f = w->fragments; f < w->fragments + w->fragment_count; f++)
        if (f->address == address)
            return f;
    w->fragment_count += w->fragment_count < MOST_FRAGMENTS;
    w->fragments[w->fragment_count - 1] = (fragment_state){address};
    return &w->fragments[w->fragment_count - 1];
}

static void count_registers(replay *r, warp_state *w, fragment_state *f, unsigned form) {
    if (f->counted)
        return;
    fragment_layout layout = fragment_layout_of(form);
    f->counted = true;
    w->fragment_words += (int)(layout.tiles * layout.run * layout.size / WORD_BYTES);
    if (w->fragment_words > r->fragment_words)
        r->fragment_words = w->fragment_words;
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
    if (cost) {
        w->matrix = later(w->matrix, access_matrix(r, w, hook, q, cost));
        return;
    }
    fragment_role role = w->site->piece;
    fragment_state *f = fragment_of(w, q);
    if (text_equal(hook->callee, "trace_mma")) {
        unsigned a = (unsigned)hook->operands[0].literal, d = (unsigned)hook->operands[2].literal;
        unsigned forms[] = {a, a + EMULATOR_MATRIX_B, (unsigned)hook->operands[1].literal, d};
        count_registers(r, w, f, forms[role]);
        if (role == FRAGMENT_D)
            f->ready = multiply(r, w, hook, type_of_product(a, d));
        else
            w->matrix = role == FRAGMENT_A ? f->ready : later(w->matrix, f->ready);
    } else if (role == FRAGMENT_D) {
        f->ready = w->matrix;
    } else {
        w->matrix = text_equal(hook->callee, "trace_store_matrix") ? f->ready : (moment){0};
    }
}
