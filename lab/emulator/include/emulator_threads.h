// How compiled code goes from one thread to the next without the help of lab/emulator/block.c.
#pragma once

// The program changes these only between threads, so to any one thread they are constants.
#define EMULATOR_CONSTANT_PLACE(type, name, symbol)                                                \
    extern EMULATOR_THREAD_LOCAL const type name __asm(#symbol)
EMULATOR_CONSTANT_PLACE(emulator_size, blockDim, emulator_block_size);
EMULATOR_CONSTANT_PLACE(emulator_size, gridDim, emulator_grid_size);

#ifdef EMULATOR_TRACING
EMULATOR_CONSTANT_PLACE(uint3, threadIdx, emulator_thread_index);
EMULATOR_CONSTANT_PLACE(uint3, blockIdx, emulator_block_index);

#define EMULATOR_LOOPS false
#define EMULATOR_EACH_THREAD(call) call
#else
// The loop below changes these. To the compiler they are static, so it knows that no store through
// a pointer does, and keeps them in registers. To the linker they are weak, so the program's
// variables take their place.
#define EMULATOR_PLACE(type, name, symbol)                                                         \
    static EMULATOR_THREAD_LOCAL type name __asm(#symbol);                                         \
    __asm(".weak " #symbol)
EMULATOR_PLACE(uint3, threadIdx, emulator_thread_index);
EMULATOR_PLACE(uint3, blockIdx, emulator_block_index);
EMULATOR_PLACE(unsigned, emulator_row_end, emulator_row_end);
EMULATOR_PLACE(struct emulator_rounds, emulator_round, emulator_round);
// Without a store to each, the compiler would take it for 0.
__attribute__((used)) static void emulator_change_places() {
    threadIdx.x++, blockIdx.x++, emulator_row_end++, emulator_round.number++;
}

#include "emulator_strides.h"

#ifdef __x86_64__
#define EMULATOR_RELAYS
// Switches to the next thread of the relay, or returns false if there is none. This is a
// fiber_switch that saves only what the compiler cannot. The stacks do not all fit in the L1, so no
// address here comes from one, and one that is soon needed is fetched. It needs -mno-red-zone.
EMULATOR_INLINE bool emulator_pass_on() {
    emulator_thread *self = emulator_relay.current;
    if (__builtin_expect(self == emulator_relay.last, 0))
        return false;
    emulator_relay.current = self + 1;
    __asm volatile("push %%rbp; lea 1f(%%rip), %%rax; push %%rax;"
                   "mov %%rsp, (%0); mov %c1(%0), %%rsp;"
                   "mov 7 * %c1(%0), %%rax; prefetcht0 16(%%rax);"
                   "mov emulator_thread_index@gottpoff(%%rip), %%rdx;"
                   "mov %c1 + 8(%0), %%rax; mov %%rax, %%fs:(%%rdx);"
                   "mov %c1 + 16(%0), %%eax; mov %%eax, %%fs:8(%%rdx);"
                   "pop %%rcx; jmp *%%rcx; 1: pop %%rbp"
                   : "+D"(self)
                   : "i"(sizeof *self)
                   : "rax", "rbx", "rcx", "rdx", "rsi", "r8", "r9", "r10", "r11", "r12", "r13",
                     "r14", "r15", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7",
                     "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15", "cc",
                     "memory");
    return true;
}
#endif

// Goes on to the next row of the strip's first block.
EMULATOR_INLINE bool emulator_next_row() {
    blockIdx.x = emulator_strip.first;
    emulator_strip.row = emulator_strip.row + blockDim.x;
    if (++threadIdx.y < blockDim.y)
        return true;
    threadIdx.y = 0;
    return ++threadIdx.z < blockDim.z;
}

#define EMULATOR_LOOPS true
// Makes the call for a thread, and then for as many more as it can. The empty statement keeps the
// loops apart, so that what is the same for a row is worked out once.
#define EMULATOR_EACH_THREAD(call)                                                                 \
    do {                                                                                           \
        __asm volatile("");                                                                        \
        do {                                                                                       \
            emulator_strip.block = blockIdx.x;                                                     \
            unsigned x = threadIdx.x;                                                              \
            do {                                                                                   \
                emulator_strip.x = threadIdx.x = x;                                                \
                call;                                                                              \
            } while ((x = threadIdx.x + 1) < emulator_row_end);                                    \
            threadIdx.x = 0;                                                                       \
        } while (emulator_row_end && ++blockIdx.x < emulator_strip.end);                           \
    } while (emulator_row_end ? emulator_next_row() : emulator_next_thread())
#endif
