// Stacks, and a switch between them that makes no system call. For x86-64 and AArch64.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FIBER_STACK_BYTES = 256 * 1024 };

// For a function that may be left by a switch and never return. On the stack of signal handlers,
// AddressSanitizer would take what it left behind for a live frame.
#define FIBER_ABANDONS __attribute__((no_sanitize_address))

// The top of a new stack that has a guard page below it, or NULL.
char *fiber_stack_make(size_t number);
void fiber_stack_free(char *top);
// Forgets the frames that a fiber which never finished left on a stack.
void fiber_stack_abandon(char *top);

// A place to switch to, which calls `start`. That function never returns.
void *fiber_prepare(char *top, void (*start)(void));
// Goes on at `to`, and returns when somebody switches to the place that it stored in `from`.
void fiber_switch(void **from, void *to);
// The same, and then returns what `result` holds. A function that ends with this call is left by a
// jump: after a switch, the CPU would expect a return to the wrong place.
uint64_t fiber_wait(void **from, void *to, const uint64_t *result);
