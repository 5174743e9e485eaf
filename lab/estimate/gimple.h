// A traced module's code as GCC lists it after optimising, in GIMPLE: statements on values that are
// assigned once, in basic blocks and loops. A statement that is not understood counts as one
// operation.
#pragma once
#include "lab/emulator/module.h"

enum { NONE = -1, MOST_OPERANDS = 4 };

typedef enum {
    TYPE_INT,
    TYPE_LONG,
    TYPE_FLOAT,
    TYPE_DOUBLE,
    TYPE_HALF
} value_type; // only a statement can be of TYPE_HALF

typedef enum {
    OP_NOTHING,
    OP_COPY, // or a cast between integers, a sign or the like, which costs no instruction
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_CONVERT,
    OP_OTHER,
    OP_CALL, // of a function of the maths library
    OP_ADDRESS,
    OP_LOAD,
    OP_STORE,
    OP_PHI, // takes the operand that belongs to the block from which the warp comes
    OP_BRANCH,
    OP_OPAQUE, // a value that the compiler may not know anything about
    // Calls of the emulator:
    OP_HOOK, // of a kind that is not listed here
    OP_COMPARE_HOOK,
    OP_ACCESS_HOOK,
    OP_MATRIX_HOOK, // a call of mma.h
    OP_RESULT_HOOK, // hands an atomic's result through
    OP_ATOMIC,
    OP_BARRIER,
    OP_COLLECTIVE,
    OP_FENCE,
} operation;

typedef struct {
    int name;        // or NONE for a literal
    int64_t literal; // its value or, for a number that is no integer, a hash of it: even for a
                     // power of two
    int block;       // of a phi's operand
} operand;

typedef struct {
    operation op;
    value_type type;
    int result;   // a name, or NONE
    int variable; // the array or structure that an address is in; NONE behind a pointer
    int stored;   // the name that an OP_STORE writes, or NONE
    int count;
    operand *operands;
    uint64_t shape;  // a hash of the text between the operands
    char callee[24]; // or the start of the place that an OP_LOAD reads
    bool is_volatile;
    bool fused;    // an addition that takes a product which nothing else uses
    bool built_in; // it comes from the emulator's headers
    bool plumbing; // and is their way of doing what a GPU does in one instruction
    bool in_half_header;
    int line; // in the kernel's file, or 0
    int block;
    uintptr_t code; // the address to which a hook returns
} statement;

typedef struct {
    int first, end; // its statements
    int function;
    int successors[2], successor_count;
    int dominator;
    int loop;       // the innermost one that holds it, or NONE
    bool jumps;     // its branch skips too much to be done by predicates
    bool selects;   // its branch only chooses between values
    bool announced; // it calls a hook, so the trace tells when a warp comes here
} basic_block;

typedef struct {
    int header, parent;
    int exits;
    int test;         // the statement that compares its counter, or NONE
    operand step;     // of that counter; the literal 0 if it has none
    int unrolling;    // the rounds that the compiler puts into one, if they are short
    bool asked;       // the source has #pragma unroll with that number
    bool has_barrier; // a block's threads wait for each other in it
    bool has_wait;    // or a warp's, or it has an atomic
    bool has_store;
} code_loop;

typedef struct {
    char *text;
    value_type type;
    int definition; // a statement, or NONE
    int uses;
    bool is_unsigned;
    int words; // of a local array; 0 for anything else
} code_name;

typedef struct {
    char *symbol;
    int first_block, end_block;
    int array_words;   // of all its local arrays
    int pointers;      // among its parameters
    bool plumbing;     // it is the emulator's, and only calls a kernel
    bool has_restrict; // one of them is __restrict__
} code_function;

typedef struct {
    statement *statements;
    basic_block *blocks;
    code_loop *loops;
    code_name *names;
    code_function *functions;
    int statement_count, block_count, loop_count, name_count, function_count;
    int *hooks; // the statements that call one, in the order of their addresses
    int hook_count;
} gimple;

// `file` is what the listing calls the kernel's file.
void gimple_parse(gimple *l, const char *text, const char *file);
void gimple_free(gimple *l);

// loops.c
void gimple_find_loops(gimple *l);
void gimple_take_pragmas(gimple *l, const char *source);
double loop_step(const gimple *l, int loop, const wl_shape *shape); // NaN or 0 if it is not known
// Whether a loop's phi only hands a load on to the next round. The compiler then makes the load in
// that round, and so undoes a prefetch.
bool is_sunk_load(const gimple *l, const statement *phi);
bool loop_holds(const gimple *l, int loop, int block);

// hooks.c
bool is_hook(const char *symbol);
// Gives each hook its address. False if the machine code does not call what the listing does.
bool gimple_place_hooks(gimple *l, const host_module *m);
int gimple_hook_at(const gimple *l, uintptr_t code); // its statement, or NONE

#define APPEND(items, count, ...)                                                                  \
    ((items) = ((count) & ((count)-1))                                                             \
                   ? (items)                                                                       \
                   : reallocate(items, 2 * (size_t)(count) + 1, sizeof *(items)),                  \
     (items)[count] = (__VA_ARGS__), &(items)[(count)++])
