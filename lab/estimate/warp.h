// One warp, replayed on the listing as a GPU's compiler would have arranged the code: what is
// constant or known already costs nothing, and within a stretch of straight code an instruction
// starts as soon as its operands are there.
#pragma once
#include "lab/emulator/trace/flow.h"
#include "lab/estimate/counts.h"
#include "lab/estimate/gimple.h"

enum { MEMOS = 1024, LOADS_IN_FLIGHT = 32, ARRAY_SLOTS = 16, MOST_FRAGMENTS = 64 };
enum { MOST_REGIONS = 64 };

// A time in the life of a warp, and how many trips to the L2 lie on the way to it.
typedef struct {
    float cycles, trips;
} moment;

static inline moment later(moment a, moment b) { return a.cycles >= b.cycles ? a : b; }
static inline moment after(moment m, double cycles) {
    return (moment){m.cycles + (float)cycles, m.trips};
}

// What a compiler knows of a value: it is an unknown, named by a hash, plus a constant.
typedef struct {
    uint64_t symbol; // 0 for a constant
    uint64_t offset;
    moment ready;
    bool from_data;  // it depends on the values in global memory, tickets and flags aside
    bool is_product; // of halves. Their structures hide from find_fused what is added to it.
} value;

typedef struct {
    uint64_t key;
    uint32_t age; // the warp's count of loads when it was made
    value value;
} memo;

typedef struct {
    uintptr_t address;
    moment ready;
    bool counted; // among the warp's registers
} fragment_state;

typedef struct {
    value *values;               // by name
    uint32_t *entered;           // by block: the stamp of the latest visit
    int *rounds;                 // by loop
    double *instructions_before; // by loop: the warp's, when the latest round began
    int block, position;
    uint32_t stamp, unknown_branch; // the second is that of the latest branch on an unknown
    uint64_t salt;                  // tells this block's memos from older ones
    int lanes;
    const site *site;

    // The current stretch: its start, its last start of an instruction, and how many it has.
    moment floor, latest;
    float issued;
    unsigned missing_lines; // that its loads have asked of the L2
    moment choice;          // when the condition of a pending select is known

    moment in_flight[LOADS_IN_FLIGHT], latest_load; // when they are done, and when it started
    uint32_t loads;
    // A store ends what is known of its array, and of any other that it might be to.
    struct {
        uint32_t changes;
        moment stored;
    } arrays[ARRAY_SLOTS + 1];
    double instructions, lines_touched, steps_in_phase;

    // What the hook before a load or a store found, for that statement.
    bool has_loaded, has_store;
    value loaded;
    uint64_t store_key;
    int store_slot;

    moment matrix;      // when all that the current call of mma.h needs, or loads, is there
    moment tensor_free; // when its tensor core can take the next product
    int fragment_count, fragment_words;

    memo memos[MEMOS], loaded_memos[MEMOS]; // of what it has worked out, and of memory
    fragment_state fragments[MOST_FRAGMENTS];
} warp_state;

typedef struct reuse_table reuse_table;

typedef enum { LOOP_UNSEEN, LOOP_CONSTANT, LOOP_ROLLED } loop_kind;
typedef struct {
    loop_kind kind;
    bool constant_test;
    int latest_rounds;
    float round_instructions;
} loop_state;

// The replay of one kernel's launches.
typedef struct {
    const gimple *code;
    const card_model *card;
    const code_function *kernel;
    wl_shape shape;
    warp_state *warps;
    unsigned warp_count, running;
    loop_state *loops;
    line_counts *costs; // by statement
    const site **sites; // by statement: one that gives its line
    reuse_table *reuse;
    const region_list *remote;
    block_counts block; // the current one's
    launch_counts launch;
    uint64_t symbols;
    double steps, steps_before_phase; // of the block
    int most_loads, most_calls;       // in a stretch
    int stretch_loads;
    bool holds_data[ARRAY_SLOTS + 1]; // of a shared array: something that is from_data went into it
    float trips_before_phase;
    int fragment_words;                // the most of any warp
    const char *regions[MOST_REGIONS]; // the starts of its arrays, in the order of their first use
    int region_count, region;          // the second is that of the current step
} replay;

static inline uint64_t mix(uint64_t a, uint64_t b) { return wl_random(a, b) | 1; }
static inline uint64_t new_symbol(replay *r) { return mix(0, ++r->symbols); }

// execute.c
value operand_value(const warp_state *w, operand o);
// Counts instructions, and returns when the first starts.
moment issue(replay *r, warp_state *w, const statement *s, pipe_kind pipe, double count,
             moment ready);
void end_stretch(replay *r, warp_state *w, double cycles);
memo *memo_for(warp_state *w, uint64_t key); // it holds that key's value if its key is key + salt
value address_of(replay *r, warp_state *w, const statement *s);
void execute(replay *r, warp_state *w, const statement *s); // all but phis, branches and accesses

// access.c
void access_memory(replay *r, warp_state *w, const statement *hook, const request *q,
                   const request_cost *cost);
moment access_matrix(replay *r, warp_state *w, const statement *hook, const request *q,
                     const request_cost *cost); // returns when it is done
void access_load(replay *r, warp_state *w, const statement *s);
void access_store(replay *r, warp_state *w, const statement *s);
void access_forget(warp_state *w); // other threads may have changed memory

// tensor.c
void tensor_step(replay *r, warp_state *w, const statement *hook, const request *q,
                 const request_cost *cost);

// prices.c
typedef struct {
    float plain, real,
        special;   // instructions: of any kind, in the function's precision, and slow ones
    bool branches; // for rare operands, which keeps other work from overlapping it
} price;
price price_of_call(const char *callee, value_type type);
price price_of_division(value_type type, bool approximate);
