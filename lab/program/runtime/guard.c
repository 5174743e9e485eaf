#include "lab/program/runtime/guard.h"

#include "lab/program/runtime/report.h"
#include "lab/program/runtime/tracing.h"
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PAGES_BUDGET = 200000, // that are closed and opened again before it is done more seldom
    PAGES_FOR_A_CALL = 100,
    RESULT_BUDGET = 64,
    REMEMBERED_BYTES = 32 << 20, // in all
    SIGNAL_STACK_BYTES = 256 << 10,
};

typedef struct {
    char *start, *before; // `before` is what was at `start`, or NULL
    size_t bytes;
    char *first_page, *end_page;
    const char *name, *writer;
    uintptr_t caller;
    double end_us;
} result;

static result results[RESULT_BUDGET];
static size_t result_count, results_made, remembered_bytes;
static bool is_open, device_open;
static uintptr_t stack_start; // of the main thread

static char *page_of(const char *address) {
    return (char *)((uintptr_t)address & -(uintptr_t)getpagesize());
}

static void protect(const result *r, int access) {
    mprotect(r->first_page, (size_t)(r->end_page - r->first_page), access);
}

void guard_open(void) {
    static size_t opened_bytes;
    for (size_t i = 0; !is_open && i < result_count; i++)
        protect(&results[i], PROT_READ | PROT_WRITE);
    if (!device_open || opened_bytes != allocations_extent())
        device_space_protect(false);
    opened_bytes = allocations_extent();
    is_open = device_open = true;
}

void guard_close(void) {
    static size_t pages, closings;
    if (!is_open)
        return;
    is_open = false;
    for (size_t i = 0; i < result_count; i++)
        protect(&results[i], PROT_NONE);
    closings++;
    if (runtime.host_runs_device_code || (pages > PAGES_BUDGET && closings & (closings - 1)))
        return;
    pages += PAGES_FOR_A_CALL + allocated_bytes() / (size_t)getpagesize();
    device_space_protect(true);
    device_open = false;
}

char *guard_remember(const allocation *a) {
    if (a->registered || runtime.host_meets_kernels || results_made >= RESULT_BUDGET ||
        a->region.bytes > REMEMBERED_BYTES - remembered_bytes)
        return NULL;
    remembered_bytes += a->region.bytes;
    return memcpy(allocate(a->region.bytes, 1), a->region.start, a->region.bytes);
}

// A system call that meets a closed page fails, so none is closed that the host may rightly use.
void guard_result(const allocation *a, char *start, size_t bytes, char *before, const char *writer,
                  double end_us) {
    char *first = start, *end = start + bytes;
    size_t rest = (size_t)getpagesize() - 1;
    while (before && first < end && *first == before[first - start])
        first++;
    while (before && first < end && end[-1] == before[end - 1 - start])
        end--;
    bool changed = first < end;
    first = page_of(before ? first : first + rest);
    end = page_of(before || end == a->region.start + a->region.bytes ? end + rest : end);
    if (changed && first < end && !a->registered && results_made++ < RESULT_BUDGET)
        results[result_count++] = (result){start,          before, bytes,          first, end,
                                           a->region.name, writer, runtime.caller, end_us};
    else
        free(before);
}

void guard_release(double waited_us) {
    size_t kept = 0;
    for (result *r = results; r < results + result_count; r++) {
        if (r->end_us > waited_us) {
            results[kept++] = *r;
            continue;
        }
        protect(r, PROT_READ | PROT_WRITE);
        free(r->before);
    }
    result_count = kept;
}

// ---- The host has touched a closed page ----

static bool has_written(const result *r, const char *address) {
    size_t at = (size_t)(address - r->start);
    return at < r->bytes && (!r->before || memcmp(address, r->before + at,
                                                  r->bytes - at < 4 ? r->bytes - at : 4) != 0);
}

static bool touch_result(char *address, void *const *frames, int count) {
    const allocation *a = allocation_at(address);
    if (!is_runtime_space(address) || is_device_space(address) || !a ||
        mprotect(page_of(address), 1, PROT_READ | PROT_WRITE) != 0)
        return false;
    for (const result *r = results; r < results + result_count; r++)
        if (has_written(r, address)) {
            report_mistake(
                (mistake){FAULT_NOT_WAITED, users_code(frames, count)},
                "the host uses %s, but has not waited for %s on line %d, which writes it", r->name,
                r->writer, place_of(r->caller).line);
            guard_release(r->end_us);
            break;
        }
    return true;
}

static bool is_below_stack(const void *address) {
    struct rlimit limit;
    getrlimit(RLIMIT_STACK, &limit);
    uintptr_t depth = stack_start - (uintptr_t)address;
    return depth > limit.rlim_cur / 2 && depth / 2 < limit.rlim_cur;
}

static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (info->si_code == SI_TKILL) // the emulator has passed it on, and it will come again
        return;
    void *frames[32];
    int count = backtrace(frames, COUNT_OF(frames));
    runtime_lock();
    bool access = number == SIGSEGV && info->si_code > 0;
    if (!access || !touch_result(info->si_addr, frames, count)) {
        const allocation *a = allocation_at(info->si_addr);
        uintptr_t code = users_code(frames, count);
        if (access && a && is_device_space(info->si_addr))
            report_mistake((mistake){FAULT_DEVICE_POINTER, code},
                           "the host uses %s, which is in device memory; copy it with cudaMemcpy",
                           a->region.name);
        else if (number == SIGFPE)
            report_mistake((mistake){FAULT_CRASH, code}, "the host divides an integer by zero");
        else if (access && is_below_stack(info->si_addr))
            report_mistake((mistake){FAULT_CRASH, code},
                           "the host's stack overflows; a big array needs malloc or std::vector, "
                           "and a recursion an end");
        else if (code)
            report_mistake((mistake){FAULT_CRASH, code}, "the host uses the illegal address %#lx",
                           (unsigned long)info->si_addr);
        errors_finish();
        tracing_finish();
        signal(number, SIG_DFL);
        raise(number);
    }
    runtime_unlock();
}

void guard_install(void) {
    static char spare_stack[SIGNAL_STACK_BYTES];
    stack_start = (uintptr_t)__builtin_frame_address(0);
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
}
