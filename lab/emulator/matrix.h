// The calls of mma.h, which all lanes of a warp make together.
#pragma once
#include "lab/emulator/block_state.h"
#include "lab/emulator/fragment.h"

typedef enum { MATRIX_LOAD, MATRIX_STORE, MATRIX_MULTIPLY } matrix_operation;
typedef enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_C, FRAGMENT_D, FRAGMENTS } fragment_role;

// One lane's. A load or a store has only the first form and the first fragment.
typedef struct {
    matrix_operation operation;
    bool saturates;
    bool only_checks; // the lanes meet and are compared, and nothing is moved
    unsigned forms[FRAGMENTS];
    char *fragments[FRAGMENTS];
    matrix_place place;
    uintptr_t code; // that it returns to; 0 in an optimised build, where a call may have copies
} matrix_call;

#define MATRIX_MOVE(operation, address, ldm, form, by_rows, x)                                     \
    (matrix_call) {                                                                                \
        operation, false, false, {form, 0, 0, 0}, {(char *)(x), NULL, NULL, NULL},                 \
            {(char *)(address), ldm, by_rows}, 0                                                   \
    }
#define MATRIX_PRODUCT(a_form, c_form, d_form, saturate, a, b, c, d)                               \
    (matrix_call) {                                                                                \
        MATRIX_MULTIPLY, saturate, false, {a_form, (a_form) + EMULATOR_MATRIX_B, c_form, d_form},  \
            {(char *)(a), (char *)(b), (char *)(c), d}, {NULL, 0, false}, 0                        \
    }

typedef struct {
    fault_kind kind;
    char sentence[160];
} matrix_fault;
// Waits for the warp. False if the call is a bad one, which has then done nothing.
bool matrix_meet(const matrix_call *call, matrix_fault *found);
// Does the work for the lanes of `group`, whose values point to their calls, and sets their
// results.
void matrix_complete(lane_call *lanes, uint32_t group);
