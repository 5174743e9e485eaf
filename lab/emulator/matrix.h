// The calls of mma.h, which all lanes of a warp make together.
#pragma once
#include "lab/emulator/block_state.h"
#include "lab/emulator/fragment.h"

typedef enum { MATRIX_LOAD, MATRIX_STORE, MATRIX_MULTIPLY } matrix_operation;
typedef enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_C, FRAGMENT_D, FRAGMENTS } fragment_role;

// One lane's. A load or a store has only the first form and the first fragment.
typedef struct {
    matrix_operation operation;
    unsigned forms[FRAGMENTS];
    char *fragments[FRAGMENTS];
    matrix_place place;
    bool saturates;
    bool only_checks; // the lanes meet and are compared, and nothing is moved
    uintptr_t code;   // that it returns to; 0 in an optimised build, where a call may have copies
} matrix_call;

matrix_call matrix_move_call(matrix_operation operation, const void *address, unsigned ldm,
                             unsigned form, int by_rows, const void *x);
matrix_call matrix_multiply_call(unsigned a_form, unsigned c_form, unsigned d_form, int saturate,
                                 const void *const fragments[FRAGMENTS]);
typedef struct {
    fault_kind kind;
    char sentence[160];
} matrix_fault;
// Waits for the warp. False if the call is a bad one, which has then done nothing.
bool matrix_meet(const matrix_call *call, matrix_fault *found);
// Does the work for the lanes of `group`, whose values point to their calls, and sets their
// results.
void matrix_complete(lane_call *lanes, uint32_t group);
