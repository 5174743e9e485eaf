#include "lab/emulator/matrix.h"

#include "lab/emulator/tensor_core.h"
#include <stdio.h>

enum { MATRIX_ALIGNMENT = 16 };
// A lane's result is one of these, times WARP_LANES, plus the lane that is at fault.
enum { AGREED, LANE_ABSENT, OTHER_CALL, OTHER_ARGUMENTS };

static const char *const names[] = {"load_matrix_sync", "store_matrix_sync", "mma_sync"};

static const matrix_call *call_of(const lane_call *lane) {
    return (const matrix_call *)(uintptr_t)lane->value;
}

static unsigned find_dissent(const lane_call *lanes, uint32_t group) {
    if (~group)
        return LANE_ABSENT * WARP_LANES + (unsigned)__builtin_ctz(~group);
    const matrix_call *first = call_of(lanes);
    for (unsigned lane = 1; lane < WARP_LANES; lane++) {
        const matrix_call *own = call_of(&lanes[lane]);
        if (own->operation != first->operation || own->forms[0] != first->forms[0] ||
            own->forms[FRAGMENT_C] != first->forms[FRAGMENT_C] ||
            own->forms[FRAGMENT_D] != first->forms[FRAGMENT_D] || own->code != first->code)
            return OTHER_CALL * WARP_LANES + lane;
        if (own->place.start != first->place.start || own->place.stride != first->place.stride ||
            own->place.by_rows != first->place.by_rows)
            return OTHER_ARGUMENTS * WARP_LANES + lane;
    }
    return AGREED;
}

static void gather(const lane_call *lanes, fragment_role role, char *x[WARP_LANES]) {
    for (unsigned lane = 0; lane < WARP_LANES; lane++)
        x[lane] = call_of(&lanes[lane])->fragments[role];
}

static void multiply(const lane_call *lanes) {
    const matrix_call *call = call_of(lanes);
    tensor_matrix matrices[FRAGMENTS];
    fragment_layout layouts[FRAGMENTS];
    char *x[WARP_LANES];
    for (fragment_role role = FRAGMENT_A; role < FRAGMENTS; role++) {
        const fragment_layout *f = &layouts[role];
        layouts[role] = fragment_layout_of(call->forms[role]);
        matrices[role].type = f->type;
        matrix_place rows = {matrices[role].bytes, role == FRAGMENT_A ? f->k : f->n, true};
        gather(lanes, role, x);
        if (role != FRAGMENT_D) {
            fragment_store(f, rows, x);
            continue;
        }
        tensor_core_multiply((tensor_shape){f->m, f->n, f->k}, &matrices[FRAGMENT_A],
                             &matrices[FRAGMENT_B], &matrices[FRAGMENT_C], call->saturates,
                             &matrices[FRAGMENT_D]);
        fragment_load(f, rows, x);
    }
}

static bool is_misaligned(const matrix_call *call) {
    size_t stride = call->place.stride * fragment_element_size(call->forms[0]);
    return ((uintptr_t)call->place.start | stride) % MATRIX_ALIGNMENT;
}

void matrix_complete(lane_call *lanes, uint32_t group) {
    unsigned dissent = find_dissent(lanes, group);
    FOR_LANES(lane, group) { lanes[lane].result = dissent; }
    if (dissent || call_of(lanes)->only_checks || is_misaligned(call_of(lanes)))
        return;
    const matrix_call *call = call_of(lanes);
    if (call->operation == MATRIX_MULTIPLY) {
        multiply(lanes);
        return;
    }
    fragment_layout f = fragment_layout_of(call->forms[0]);
    char *x[WARP_LANES];
    gather(lanes, 0, x);
    (call->operation == MATRIX_LOAD ? fragment_load : fragment_store)(&f, call->place, x);
}

#define REFUSE(found, as, ...)                                                                     \
    ((found)->kind = (as), snprintf((found)->sentence, sizeof(found)->sentence, __VA_ARGS__), false)

static bool refuse_misaligned(const matrix_call *call, matrix_fault *found) {
    const char *name = names[call->operation];
    unsigned multiple = MATRIX_ALIGNMENT / fragment_element_size(call->forms[0]);
    if (call->place.stride % multiple)
        return REFUSE(found, FAULT_MISALIGNED,
                      "gives %s the leading dimension %zu, which must be a multiple of %u", name,
                      call->place.stride, multiple);
    return REFUSE(found, FAULT_MISALIGNED,
                  "gives %s a pointer that is %u bytes past a multiple of %d", name,
                  (unsigned)((uintptr_t)call->place.start % MATRIX_ALIGNMENT), MATRIX_ALIGNMENT);
}

// A pointer that differs from lane to lane is mostly misaligned too, but that is not the cause. So
// the lanes are compared first.
bool matrix_meet(const matrix_call *call, matrix_fault *found) {
    static const char *const complaints[] = {
        [LANE_ABSENT] = "has ended or does not exist; all 32 must make the call",
        [OTHER_CALL] = "is at another call; all 32 must make the same one",
        [OTHER_ARGUMENTS] = "gives another pointer, leading dimension or layout than lane 0"};
    uint64_t dissent = emulator_meet(EMULATOR_MATRIX, ~0U, (uintptr_t)call, 0);
    if (dissent)
        return REFUSE(found, FAULT_DIVERGENT, "calls %s, but lane %u of its warp %s",
                      names[call->operation], (unsigned)(dissent % WARP_LANES),
                      complaints[dissent / WARP_LANES]);
    return !is_misaligned(call) || refuse_misaligned(call, found);
}

static inline void run(const matrix_call *call) {
    matrix_fault found;
    if (!matrix_meet(call, &found))
        block_stop("%s; warplab explain finds the line", found.sentence);
}

void emulator_load_matrix(const void *from, unsigned ldm, unsigned form, int by_rows, void *x) {
    run(&MATRIX_MOVE(MATRIX_LOAD, from, ldm, form, by_rows, x));
}

void emulator_store_matrix(void *to, unsigned ldm, unsigned form, int by_rows, const void *x) {
    run(&MATRIX_MOVE(MATRIX_STORE, to, ldm, form, by_rows, x));
}

void emulator_mma(unsigned a_form, unsigned c_form, unsigned d_form, int saturate, const void *a,
                  const void *b, const void *c, void *d) {
    run(&MATRIX_PRODUCT(a_form, c_form, d_form, saturate, a, b, c, d));
}
