// Stacks, and a switch between them that makes no system call. For x86-64 and AArch64.
#pragma once
#include <stdbool.h>
#include <stddef.h>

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
// Goes on at `to`. When somebody switches to the place that it stored in `from`, it returns their
// `gift`.
unsigned long long fiber_switch(void **from, void *to, unsigned long long gift);
// Goes on at `to` with no gift, and never comes back. Its type is that of a kernel's call.
void fiber_leave(const void *const *to);
