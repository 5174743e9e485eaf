#include "lab/emulator/fiber.h"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

// A switch pushes the registers that a call must keep, and pops those of the other side. On x86-64
// the top of a stack says where it goes on, so that emulator_pass_on can save less.
// clang-format off
#define FUNCTION(name, body)                                                                       \
    __asm__(".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n"                  \
            ".type " name ", %function\n" name ":\n" body ".size " name ", .-" name "\n.popsection")
#if defined(__x86_64__)
enum { FRAME_WORDS = 2, RETURN_WORD = 0 };
FUNCTION("fiber_wait",
         "push %rbp\n push %rbx\n push %r12\n push %r13\n push %r14\n push %r15\n push %rdx\n"
         "lea 1f(%rip), %rcx\n push %rcx\n"
         "mov %rsp, (%rdi)\n mov %rsi, %rsp\n pop %rcx\n jmp *%rcx\n"
         "1: pop %rax\n mov (%rax), %rax\n"
         "pop %r15\n pop %r14\n pop %r13\n pop %r12\n pop %rbx\n pop %rbp\n pop %rcx\n jmp *%rcx\n");
FUNCTION("fiber_switch", "mov %rsp, %rdx\n jmp fiber_wait\n");
#elif defined(__aarch64__)
enum { FRAME_WORDS = 20, RETURN_WORD = 1 };
FUNCTION("fiber_switch",
         "stp x29, x30, [sp, -160]!\n stp x19, x20, [sp, 16]\n stp x21, x22, [sp, 32]\n"
         "stp x23, x24, [sp, 48]\n stp x25, x26, [sp, 64]\n stp x27, x28, [sp, 80]\n"
         "stp d8, d9, [sp, 96]\n stp d10, d11, [sp, 112]\n stp d12, d13, [sp, 128]\n"
         "stp d14, d15, [sp, 144]\n"
         "mov x3, sp\n str x3, [x0]\n mov sp, x1\n"
         "ldp x19, x20, [sp, 16]\n ldp x21, x22, [sp, 32]\n ldp x23, x24, [sp, 48]\n"
         "ldp x25, x26, [sp, 64]\n ldp x27, x28, [sp, 80]\n ldp d8, d9, [sp, 96]\n"
         "ldp d10, d11, [sp, 112]\n ldp d12, d13, [sp, 128]\n ldp d14, d15, [sp, 144]\n"
         "ldp x29, x30, [sp], 160\n ret\n");
uint64_t fiber_wait(void **from, void *to, const uint64_t *result) {
    fiber_switch(from, to);
    return *result;
}
#else
#error "the emulator switches stacks only on x86-64 and AArch64"
#endif
// clang-format on

// Stacks that all began at the same place in a page would compete for a few sets of the cache, and
// stacks an even number of pages apart for a few of the TLB.
enum { STAGGER_BYTES = 192, STAGGERS = 21 };
#define GUARD_BYTES (17 * (size_t)getpagesize())

char *fiber_stack_make(size_t number) {
    char *start = mmap(NULL, GUARD_BYTES + FIBER_STACK_BYTES, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    if (mprotect(start, GUARD_BYTES, PROT_NONE) == 0)
        return start + GUARD_BYTES + FIBER_STACK_BYTES - number % STAGGERS * STAGGER_BYTES;
    munmap(start, GUARD_BYTES + FIBER_STACK_BYTES);
    return NULL;
}

static char *stack_bottom(char *top) {
    return top + (-(uintptr_t)top & (uintptr_t)(getpagesize() - 1)) - FIBER_STACK_BYTES;
}

void fiber_stack_abandon(char *top) {
#ifdef __SANITIZE_ADDRESS__
    __asan_unpoison_memory_region(stack_bottom(top), FIBER_STACK_BYTES);
#else
    (void)top;
#endif
}

void fiber_stack_free(char *top) {
    munmap(stack_bottom(top) - GUARD_BYTES, GUARD_BYTES + FIBER_STACK_BYTES);
}

void *fiber_prepare(char *top, void (*start)(void)) {
    uintptr_t *frame = (uintptr_t *)top - FRAME_WORDS;
    frame[RETURN_WORD] = (uintptr_t)start;
    return frame;
}
