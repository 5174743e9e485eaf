#include "lab/emulator/machine.h"

#include "lab/base/files.h"
#include "lab/base/host_memory.h"
#include "lab/emulator/fiber.h"
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool admit(device *d, memory_mode mode, size_t bytes, failure *why) {
    (void)d;
    // Pinned memory has two sides, and both are the host's.
    return host_memory_admit((mode == MEMORY_PINNED ? 2.0 : 1.0) * (double)bytes, why);
}

static bool allocate_buffer(device *d, buffer *b, failure *why) {
    return memory_allocate(&((machine *)d)->regions, b, why);
}

static void release(device *d, buffer *b) { memory_release(&((machine *)d)->regions, b); }

static void declare(device *d, const buffer *b, buffer_contents contents) {
    if (b->bytes)
        region_declare(region_near(&((machine *)d)->regions, b->sides.device, NULL), contents);
}

static void note_write(device *d, const void *to, size_t bytes, bool from_host) {
    region *target = region_near(&((machine *)d)->regions, to, NULL);
    if (!target)
        return;
    target->input = from_host;
    region_note_write(target, to, bytes);
}

// Work is done as soon as it is queued, which is one of the orders that streams allow.
static bool transfer(device *d, const buffer *b, direction way, size_t offset, size_t bytes,
                     int stream, failure *why) {
    (void)stream, (void)why;
    if (!bytes)
        return true;
    char *host = (char *)b->sides.host + offset, *array = (char *)b->sides.device + offset;
    if (host != array)
        memcpy(way == TO_HOST ? host : array, way == TO_HOST ? array : host, bytes);
    if (way == TO_DEVICE)
        note_write(d, array, bytes, true);
    return true;
}

static bool fill(device *d, void *to, int byte, size_t bytes, int stream, failure *why) {
    (void)stream, (void)why;
    memset(to, byte, bytes);
    note_write(d, to, bytes, false);
    return true;
}

static bool copy(device *d, void *to, const void *from, size_t bytes, failure *why) {
    (void)why;
    memmove(to, from, bytes);
    note_write(d, to, bytes, false);
    return true;
}

static bool make_texture(device *d, const buffer *floats, uint64_t *texture, failure *why) {
    (void)d, (void)why;
    struct emulator_texture *made = allocate(1, sizeof *made);
    *made = (struct emulator_texture){floats->sides.device, floats->bytes / sizeof(float)};
    *texture = (uintptr_t)made;
    return true;
}

static void drop_texture(device *d, uint64_t texture) {
    (void)d;
    free((void *)(uintptr_t)texture);
}

static void unload(device *d, module *m) {
    (void)d;
    host_module_free((host_module *)m);
}

// A const variable lies in memory that cannot be written. The system tells, where a store would
// crash: the first byte goes through a pipe and back.
static bool is_writable(char *byte) {
    int ends[2] = {-1, -1};
    bool writable =
        pipe2(ends, O_CLOEXEC) == 0 && write(ends[1], byte, 1) == 1 && read(ends[0], byte, 1) == 1;
    close(ends[0]);
    close(ends[1]);
    return writable;
}

static void *find_variable(device *d, module *m, const char *name, size_t *bytes) {
    (void)d;
    const region_list *all = &((host_module *)m)->variables.constant;
    for (const region *r = all->items; r < all->items + all->count; r++) {
        if (text_equal(r->name, name) && is_writable(r->start)) {
            *bytes = r->bytes;
            return r->start;
        }
    }
    return NULL;
}

static bool fill_variable(device *d, void *variable, const void *host, size_t bytes, failure *why) {
    (void)d, (void)why;
    memcpy(variable, host, bytes);
    return true;
}

static bool wait_for(device *d, int stream, failure *why) {
    (void)d, (void)stream, (void)why;
    return true;
}

static void mark(device *d, int number, int stream) {
    (void)stream;
    ((machine *)d)->marks_us[number] = wl_now_us();
}

static double between_us(device *d, int from, int to) {
    return ((machine *)d)->marks_us[to] - ((machine *)d)->marks_us[from];
}

void machine_close(device *d) {
    machine *m = (machine *)d;
    for (int i = 0; i < RUNNER_LIMIT; i++)
        block_runner_free(m->runners[i]);
    free(m->regions.items);
    free(m);
}

static void name_machine(device *d) {
    char *model = read_line_after("/proc/cpuinfo", "model name\t: ");
    snprintf(d->name, sizeof d->name, "emulator on %s", model ? model : "the CPU");
    free(model);
}

void machine_init(machine *m) {
    m->ops = (device_ops){.close = machine_close,
                          .admit = admit,
                          .allocate = allocate_buffer,
                          .release = release,
                          .transfer = transfer,
                          .fill = fill,
                          .copy = copy,
                          .declare = declare,
                          .make_texture = make_texture,
                          .drop_texture = drop_texture,
                          .unload = unload,
                          .find_variable = find_variable,
                          .fill_variable = fill_variable,
                          .wait = wait_for,
                          .mark = mark,
                          .between_us = between_us};
    m->device.ops = &m->ops;
    // A small GPU, the same on every host, so that `auto` picks the same launch everywhere.
    m->device.limits = (wl_limits){.emulated = true,
                                   .sms = 8,
                                   .threads_per_block = BLOCK_THREADS,
                                   .threads_per_sm = 1024,
                                   .blocks_per_sm = 16,
                                   .registers_per_sm = 65536,
                                   .shared_per_block = 64 << 10,
                                   .shared_per_sm = 64 << 10,
                                   .l2_bytes = 4 << 20,
                                   .texture_elements = 1 << 28};
    name_machine(&m->device);
}

block_runner *machine_runner(machine *m, int number) {
    if (!m->runners[number])
        m->runners[number] = block_runner_make();
    return m->runners[number];
}

bool machine_keep_going(const machine *m, failure *why) {
    return !m->device.keep_going || m->device.keep_going(m->device.context) ||
           failure_set(why, WL_CANCELLED, "cancelled");
}

// ---- Crashes ----

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
static struct sigaction earlier_actions[COUNT_OF(crash_signals)];
static const machine *watched;

// The signal comes from the kernel's own code, which holds none of the C library's locks.
FIBER_ABANDONS static void on_crash(int number, siginfo_t *info, void *context) {
    (void)context;
    if (!block_running()) {
        machine_release_crashes();
        raise(number);
        return;
    }
    uintptr_t depth = (uintptr_t)block_stack_top() - (uintptr_t)info->si_addr;
    if (number == SIGFPE)
        block_stop("divided an integer by zero");
    if (number == SIGILL || number == SIGTRAP)
        block_stop("did something undefined, such as using a null pointer");
    if (depth < 2 * (uintptr_t)FIBER_STACK_BYTES)
        block_stop("needs more than the emulator's %d KiB of stack", FIBER_STACK_BYTES / 1024);
    if (info->si_code == SI_KERNEL)
        block_stop("used a misaligned or illegal address; warplab explain finds the line");
    char place[256];
    char *described =
        region_describe(region_near(&watched->regions, info->si_addr, NULL), info->si_addr, 1);
    snprintf(place, sizeof place, "%s", described);
    free(described);
    block_stop("used an illegal address: %s; warplab explain finds the line", place);
}

// What -fsanitize=bounds and -fsanitize=return pass to their handlers.
typedef struct {
    uint16_t kind, bits; // of an integer: twice the logarithm of its width, plus 1 if it is signed
    char name[];
} checked_type;
typedef struct {
    const char *file;
    uint32_t line, column;
    const checked_type *array, *index;
} checked_place;

void emulator_bad_index(const checked_place *place, unsigned long index);
void emulator_bad_index(const checked_place *place, unsigned long index) {
    unsigned spare = place->index->bits & 1 ? 64 - (1U << place->index->bits / 2) : 0;
    block_stop("stopped at %s:%u: the index %ld is outside an array %s", place->file, place->line,
               (long)(index << spare) >> spare, place->array->name);
}

void emulator_no_return(const checked_place *place);
void emulator_no_return(const checked_place *place) {
    emulator_trap("the function ends without returning a value", place->file, (int)place->line);
}

void machine_catch_crashes(const machine *m) {
    // The handler leaves by a switch of stacks, so the signal must not stay blocked.
    struct sigaction action = {.sa_sigaction = on_crash,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    watched = m;
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &action, &earlier_actions[i]);
}

void machine_release_crashes(void) {
    for (size_t i = 0; i < COUNT_OF(crash_signals); i++)
        sigaction(crash_signals[i], &earlier_actions[i], NULL);
}
