// The C library as a kernel has it: printf, assert and a heap.
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/host_heap.h"
#include "lab/program/runtime/repeats.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/streams.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { HELD_BYTES = 16 << 20, HEAP_ALIGNMENT = 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
extern __thread dim3 emulator_thread_index, emulator_block_index;

bool emulator_in_kernel(void) { return block_running(); }

size_t *device_limit(cudaLimit limit) {
    static size_t values[] = {1024, 8650752, 8 << 20, 2, 2048, 64, 0};
    return (size_t)limit < COUNT_OF(values) ? &values[limit] : NULL;
}

// ---- Output ----

// As on a card, it comes when the host waits. Within a launch it is in the order of the blocks.
typedef struct {
    dim3 block;
    size_t number;
    char *text;
} printed;

static printed *held;
static size_t held_count, ordered_count, held_bytes;

static int by_block(const void *left, const void *right) {
    const printed *a = left, *b = right;
    return (int)(a->block.z - b->block.z)
               ?: (int)(a->block.y - b->block.y) ?: (int)(a->block.x - b->block.x) ?: (int)(a->number - b->number);
}

void device_output_order(void) {
    if (held_count > ordered_count)
        qsort(held + ordered_count, held_count - ordered_count, sizeof *held, by_block);
    ordered_count = held_count;
}

void device_output_flush(void) {
    device_output_order();
    for (size_t i = 0; i < held_count; i++) {
        fputs(held[i].text, stdout);
        free(held[i].text);
    }
    held_count = ordered_count = held_bytes = 0;
}

void device_output_finish(void) {
    if (runtime.watch != WATCH_NOTHING && feof_unlocked(stdin))
        report_note("the program reads stdin, which is empty here; warplab exec gives it yours");
    if (held_count)
        report_note(
            "what a kernel printed is lost, as on a GPU, since the program did not wait for "
            "it; call cudaDeviceSynchronize()");
}

int emulator_printf(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    int length = (int)strlen(text);
    if (!block_running()) {
        fputs(text, stdout);
        free(text);
        return length;
    }
    repeats_note_effect();
    pthread_mutex_lock(&lock);
    if (held_bytes > HELD_BYTES)
        device_output_flush();
    if (held_count % 1024 == 0)
        held = reallocate(held, held_count + 1024, sizeof *held);
    held[held_count] = (printed){emulator_block_index, held_count, text};
    held_count++;
    held_bytes += sizeof *held + (size_t)length;
    pthread_mutex_unlock(&lock);
    return length;
}

static _Atomic bool asserted;

void emulator_assert_fail(const char *truth, const char *file, unsigned line,
                          const char *function) {
    dim3 b = emulator_block_index, t = emulator_thread_index;
    if (!block_running()) {
        fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, truth);
        abort();
    }
    fprintf(stderr, "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
            file, line, function, b.x, b.y, b.z, t.x, t.y, t.z, truth);
    asserted = true;
    block_stop("stopped at %s:%u: assert(%s) failed", file, line, truth);
}

bool device_assert_failed(void) { return atomic_exchange(&asserted, false); }

// ---- The heap ----

// A block has its size before it. One that is freed waits in the list of its size.
typedef struct heap_block {
    _Alignas(HEAP_ALIGNMENT) struct heap_block *next;
    size_t size_class; // it has 2 to this power bytes
} heap_block;

static char *heap, *heap_next, *heap_end;
static heap_block *spare[64];

void device_heap_prepare(void) {
    const allocation *a = allocation_at(heap);
    if (a && !a->freed)
        return;
    // Sizes are rounded up, which may double them.
    size_t bytes = 2 * *device_limit(cudaLimitMallocHeapSize);
    a = allocation_make(cudaMemoryTypeDevice, bytes, "the device's heap");
    heap = heap_next = a ? a->region.start : NULL;
    heap_end = a ? heap + bytes : NULL;
    memset(spare, 0, sizeof spare);
    guard_open();
}

void *device_malloc(size_t bytes) {
    size_t size_class = 4;
    repeats_note_effect();
    while (size_class < 60 && (size_t)1 << size_class < bytes)
        size_class++;
    size_t whole = sizeof(heap_block) + ((size_t)1 << size_class);
    pthread_mutex_lock(&lock);
    heap_block *block = spare[size_class];
    if (block) {
        spare[size_class] = block->next;
    } else if (whole <= (size_t)(heap_end - heap_next)) {
        block = (heap_block *)heap_next;
        block->size_class = size_class;
        heap_next += whole;
    }
    pthread_mutex_unlock(&lock);
    return block ? block + 1 : NULL;
}

void device_free(void *pointer) {
    if ((char *)pointer <= heap || (char *)pointer >= heap_next)
        return;
    heap_block *block = (heap_block *)pointer - 1;
    repeats_note_effect();
    pthread_mutex_lock(&lock);
    block->next = spare[block->size_class % COUNT_OF(spare)];
    spare[block->size_class % COUNT_OF(spare)] = block;
    pthread_mutex_unlock(&lock);
}

// The linker sends the program's calls of malloc, free, new and delete here.
#define WRAPPER(type, name, ...)                                                                   \
    type __wrap_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAPPER(void *, malloc, size_t bytes) {
    return block_running() ? device_malloc(bytes) : host_heap_note(malloc(bytes), bytes);
}
WRAPPER(void *, calloc, size_t count, size_t bytes) {
    return host_heap_note(calloc(count, bytes), count * bytes);
}
WRAPPER(void *, realloc, void *pointer, size_t bytes) {
    host_heap_forget(pointer);
    return host_heap_note(realloc(pointer, bytes), bytes);
}

static void release(void *pointer, void *caller) {
    if (block_running()) {
        device_free(pointer);
    } else if (is_runtime_space(pointer)) {
        runtime_lock();
        report_mistake((mistake){FAULT_DEVICE_POINTER, (uintptr_t)caller},
                       "free or delete is given CUDA's memory, which needs cudaFree%s",
                       is_device_space(pointer) ? "" : " or cudaFreeHost");
        runtime_unlock();
    } else {
        host_heap_forget(pointer);
        free(pointer);
    }
}
#define RELEASER(name)                                                                             \
    WRAPPER(void, name, void *pointer) { release(pointer, __builtin_return_address(0)); }
RELEASER(free)
RELEASER(_ZdlPv)
RELEASER(_ZdaPv)
RELEASER(_ZdlPvm)
RELEASER(_ZdaPvm)

// Only the library's own can throw. The library may free one of these unseen, so it is not noted.
WRAPPER(void *, _Znwm, size_t bytes) {
    void *made = (block_running() ? device_malloc : malloc)(bytes ? bytes : 1);
    if (made || block_running())
        return made;
    return ((void *(*)(size_t))dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "_Znwm"))(bytes);
}
WRAPPER(void *, _Znam, size_t bytes) {
    void *made = __wrap__Znwm(bytes);
    return block_running() ? made : host_heap_note(made, bytes);
}
