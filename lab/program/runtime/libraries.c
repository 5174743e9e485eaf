// The runtime's part of cuBLAS, cuRAND and CUB: see emulator_libraries.h.
#include "lab/program/include/emulator_libraries.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/streams.h"
#include <pthread.h>
#include <string.h>

unsigned emulator_sm_count(void) { return (unsigned)runtime.card.limits.sms; }

// ---- Calls ----

#define BAD_OPERAND(kind, ...)                                                                     \
    (report_mistake((mistake){kind, runtime.caller}, __VA_ARGS__),                                 \
     refuse(cudaErrorIllegalAddress, __VA_ARGS__))

static cudaError_t check_operand(const char *library, const emulator_operand *o) {
    const allocation *a = allocation_at(o->start);
    const symbol *s = a ? NULL : symbol_holding(program_symbols(), o->start);
    if (!o->bytes || (s && (s->on_device || symbol_is_managed(s))))
        return cudaSuccess;
    if (!a)
        return BAD_OPERAND(FAULT_HOST_POINTER,
                           "%s is given the host's memory; it needs a pointer from cudaMalloc",
                           library);
    if (a->freed)
        return BAD_OPERAND(FAULT_USE_AFTER_FREE, "%s is given %s, which line %d has freed", library,
                           a->region.name, place_of(a->freed_at).line);
    size_t end = (size_t)((const char *)o->start - a->region.start) + o->bytes;
    if (end > a->region.bytes || end < o->bytes)
        return BAD_OPERAND(FAULT_OUT_OF_BOUNDS, "%s %s %s up to byte %zu, and it has %zu", library,
                           o->written ? "writes" : "reads", a->region.name, end, a->region.bytes);
    return cudaSuccess;
}

static cudaError_t do_on_host(const char *library, cudaStream_t stream,
                              const emulator_operand *operands, size_t count, void (*work)(void *),
                              void *data) {
    cudaError_t error = stream_check(stream);
    if (!error && stream_captures(stream)) {
        report_note("the emulator cannot capture a call of %s in a graph", library);
        return cudaErrorStreamCaptureUnsupported;
    }
    for (size_t i = 0; !error && i < count; i++)
        error = check_operand(library, &operands[i]);
    if (error || context_failed())
        return error;
    report_note("the calls of %s run on the CPU, and are not in the times", library);
    guard_open();
    work(data);
    for (const emulator_operand *o = operands; o < operands + count; o++) {
        allocation *a = o->written && o->bytes ? allocation_at(o->start) : NULL;
        if (a)
            region_note_write(&a->region, o->start, o->bytes);
    }
    return cudaSuccess;
}

cudaError_t emulator_library_call(const char *library, cudaStream_t stream,
                                  const emulator_operand *operands, size_t count,
                                  void (*work)(void *data), void *data) {
    return CALL(do_on_host(library, stream, operands, count, work, data));
}

// ---- XORWOW ----

// A step is linear in the bits of the state. So 2^n steps are a matrix, which is kept as what
// becomes of each value of each group of four bits.
enum { WORDS = 5, GROUPS = 8 * WORDS, SEQUENCE_POWER = 67, POWERS = SEQUENCE_POWER + 64 };
typedef uint32_t jump[GROUPS][16][WORDS];
static jump *jumps;

static void take_step(uint32_t *v) {
    uint32_t first = v[0] ^ v[0] >> 2, last = v[WORDS - 1];
    memmove(v, v + 1, (WORDS - 1) * sizeof *v);
    v[WORDS - 1] = last ^ last << 4 ^ first ^ first << 1;
}

static void take_jump(int power, uint32_t *v) {
    uint32_t sum[WORDS] = {0};
    for (int group = 0; group < GROUPS; group++)
        for (int i = 0; i < WORDS; i++)
            sum[i] ^= jumps[power][group][v[group / 8] >> group % 8 * 4 & 15][i];
    memcpy(v, sum, sizeof sum);
}

static void make_jumps(void) {
    jumps = allocate(POWERS, sizeof *jumps);
    for (int power = 0; power < POWERS; power++)
        for (int entry = 0; entry < GROUPS * 16; entry++) {
            int group = entry / 16;
            uint32_t *v = jumps[power][group][entry % 16];
            v[group / 8] = (uint32_t)(entry % 16) << group % 8 * 4;
            if (power == 0)
                take_step(v);
            for (int twice = 0; power > 0 && twice < 2; twice++)
                take_jump(power - 1, v);
        }
}

void emulator_xorwow_skip(unsigned *words, unsigned long long sequences, unsigned long long steps) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (sequences || steps)
        pthread_once(&once, make_jumps);
    for (; sequences; sequences &= sequences - 1)
        take_jump(SEQUENCE_POWER + __builtin_ctzll(sequences), words);
    for (; steps; steps &= steps - 1)
        take_jump(__builtin_ctzll(steps), words);
}
