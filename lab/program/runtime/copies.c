#include "lab/program/runtime/copies.h"

#include "lab/program/events.h"
#include "lab/program/runtime/guard.h"
#include "lab/program/runtime/host_heap.h"
#include "lab/program/runtime/report.h"
#include <inttypes.h>
#include <string.h>

static const char *const kind_names[] = {"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                                         "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};

// The memory on one side of a copy.
typedef struct {
    allocation *allocation; // NULL for a variable, or the host's ordinary memory
    region region;
    cudaMemoryType type;
} side;

static side side_of(const char *address) {
    allocation *a = allocation_at(address);
    if (a)
        return (side){a, a->region, a->type};
    const symbol *s = symbol_holding(program_symbols(), address);
    if (s && (s->on_device || symbol_is_managed(s)))
        return (side){NULL, {"the device variable", s->start, s->bytes}, cudaMemoryTypeDevice};
    return (side){0};
}

static size_t volume(cudaExtent e) { return e.width * e.height * e.depth; }
static size_t reach(rows r, cudaExtent e) {
    return (e.depth - 1) * r.slice + (e.height - 1) * r.pitch + e.width;
}

// Reports it as a fault, whether or not the program looks at the error.
#define BAD_COPY(kind, ...)                                                                        \
    (report_mistake((mistake){kind, runtime.caller}, __VA_ARGS__),                                 \
     refuse(cudaErrorInvalidValue, __VA_ARGS__))

static cudaError_t check_side(const task *t, rows r, const char *verb) {
    side s = side_of(r.start);
    if (!r.start)
        return BAD_COPY(FAULT_BAD_COPY, "%s a null pointer", verb);
    if (t->extent.height > 1 && r.pitch < t->extent.width)
        return refuse(cudaErrorInvalidPitchValue, "a row of %zu bytes is wider than the pitch, %zu",
                      t->extent.width, r.pitch);
    if (s.allocation && s.allocation->freed)
        return BAD_COPY(FAULT_USE_AFTER_FREE, "%s %s, which line %d has freed", verb, s.region.name,
                        place_of(s.allocation->freed_at).line);
    if (!s.type && is_runtime_space(r.start))
        return BAD_COPY(FAULT_BAD_COPY, "%s an address that is outside every array", verb);
    size_t offset = (size_t)(r.start - s.region.start), bytes = reach(r, t->extent);
    size_t known = s.type ? 0 : host_heap_size(r.start);
    if (known && bytes > known) // a card's driver cannot tell
        report_mistake((mistake){FAULT_BAD_COPY, runtime.caller},
                       "%s %zu bytes of an array of the host's, which has %zu", verb, bytes, known);
    if (!s.type || bytes <= s.region.bytes - offset)
        return cudaSuccess;
    return offset ? BAD_COPY(FAULT_BAD_COPY, "%s %zu bytes from byte %zu of %s, which has %zu",
                             verb, bytes, offset, s.region.name, s.region.bytes)
                  : BAD_COPY(FAULT_BAD_COPY, "%s %zu bytes of %s, which has %zu", verb, bytes,
                             s.region.name, s.region.bytes);
}

static cudaError_t check_way(const task *t, cudaMemcpyKind kind) {
    side to = side_of(t->to.start), from = side_of(t->from.start);
    bool to_device = kind & cudaMemcpyHostToDevice, from_device = kind & cudaMemcpyDeviceToHost;
    bool bad_to = to_device && !to.type;
    if (bad_to || (from_device && !from.type))
        return BAD_COPY(FAULT_BAD_COPY, "the copy is %s, but its %s is the host's memory%s",
                        kind_names[kind], bad_to ? "destination" : "source",
                        symbol_holding(program_symbols(), bad_to ? t->to.start : t->from.start)
                            ? "; a __device__ or __constant__ variable needs cudaMemcpyToSymbol or "
                              "cudaMemcpyFromSymbol"
                            : "");
    // A card's driver sees through this one.
    bool wrong_to = !to_device && to.type == cudaMemoryTypeDevice;
    if (wrong_to || (!from_device && from.type == cudaMemoryTypeDevice))
        report_mistake((mistake){FAULT_BAD_COPY, runtime.caller, .warning = true},
                       "the copy is %s, but its %s is device memory", kind_names[kind],
                       wrong_to ? "destination" : "source");
    return cudaSuccess;
}

cudaError_t copy_check(const task *t, cudaMemcpyKind kind) {
    if ((unsigned)kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    if (!volume(t->extent))
        return cudaSuccess;
    if (t->kind == TASK_FILL)
        return check_side(t, t->to, "fills")
                   ?: side_of(t->to.start).type
                      ? cudaSuccess
                      : BAD_COPY(FAULT_BAD_COPY, "fills the host's memory; use memset for that");
    return check_side(t, t->to, "writes")
               ?: check_side(t, t->from, "reads") ?: kind == cudaMemcpyDefault ? cudaSuccess : check_way(t, kind);
}

// ---- Doing it ----

static void move_rows(const task *t, allocation *target) {
    for (size_t z = 0; z < t->extent.depth; z++)
        for (size_t y = 0; y < t->extent.height; y++) {
            char *to = t->to.start + z * t->to.slice + y * t->to.pitch;
            size_t width = t->extent.width;
            if (t->kind == TASK_COPY)
                memmove(to, t->from.start + z * t->from.slice + y * t->from.pitch, width);
            else if (t->value_bytes == 1)
                memset(to, (int)t->value, width);
            for (size_t at = 0; t->value_bytes > 1 && at < width; at += t->value_bytes)
                memcpy(to + at, &t->value, t->value_bytes);
            if (target)
                region_note_write(&target->region, to, width);
        }
}

static void send_answer(const char *start, size_t bytes) {
    static char words[ANSWER_TEXT];
    static long number;
    record event = event_of("answer");
    record_setf(&event, "number", "%ld", ++number);
    record_setf(&event, "bytes", "%zu", bytes);
    record_setf(&event, "hash", "%" PRIx64, answer_hash(start, bytes));
    record_append(&event, "words", answer_words(start, bytes, words));
    event_send(&event);
}

static bool on_card(side s) { return s.type >= cudaMemoryTypeDevice; }

bool copy_run(const task *t, int stream) {
    size_t bytes = volume(t->extent);
    if (!bytes)
        return false;
    side to = side_of(t->to.start), from = t->kind == TASK_COPY ? side_of(t->from.start) : to;
    move_rows(t, to.allocation);
    if (!on_card(to) && !on_card(from))
        return t->kind == TASK_COPY;
    bool within = on_card(to) && on_card(from), pageable = !to.type || !from.type;
    double us = within
                    ? schedule_fill(&runtime.clocks, to.region.start, t->from.start, bytes, 0)
                    : schedule_transfer(&runtime.clocks, pageable ? MEMORY_DEVICE : MEMORY_PINNED,
                                        on_card(to) ? TO_DEVICE : TO_HOST, bytes, 0);
    if (to.type == cudaMemoryTypeHost && !t->blocking && t->extent.height == 1)
        guard_result(to.allocation, t->to.start, bytes, NULL, "the copy",
                     runtime.clocks.stream_us[0]);
    if (runtime.watch != WATCH_NOTHING) {
        record event = event_of("copy");
        record_append(&event, "way",
                      t->kind == TASK_FILL ? "fill"
                      : within             ? "within"
                      : on_card(to)        ? "in"
                                           : "out");
        record_setf(&event, "bytes", "%zu", bytes);
        event_add_times(&event, stream, us);
        event_send(&event);
        if (!on_card(to) && bytes == t->extent.width)
            send_answer(t->to.start, bytes);
    }
    return !to.type;
}

// ---- The calls ----

static task copy_of_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height) {
    return (task){TASK_COPY, .to = {to, to_pitch}, .from = {(char *)from, from_pitch},
                  .extent = {width, height, 1}};
}

task copy_of_bytes(void *to, const void *from, size_t bytes) {
    return copy_of_rows(to, 0, from, 0, bytes, 1);
}

static rows rows_at(cudaPitchedPtr p, cudaPos at) {
    return (rows){(char *)p.ptr + (at.z * p.ysize + at.y) * p.pitch + at.x, p.pitch,
                  p.pitch * p.ysize};
}

task copy_of_box(const cudaMemcpy3DParms *copy) {
    // An array counts in texels, and so does the extent if there is one.
    cudaMemcpy3DParms c = *copy;
    if (c.dstArray) {
        c.dstPtr = c.dstArray->texels;
        c.dstPos.x *= c.dstArray->texel_bytes;
    }
    if (c.srcArray) {
        c.srcPtr = c.srcArray->texels;
        c.srcPos.x *= c.srcArray->texel_bytes;
    }
    c.extent.width *= c.dstArray   ? c.dstArray->texel_bytes
                      : c.srcArray ? c.srcArray->texel_bytes
                                   : 1;
    return (task){TASK_COPY, .to = rows_at(c.dstPtr, c.dstPos), .from = rows_at(c.srcPtr, c.srcPos),
                  .extent = c.extent};
}

static cudaError_t queue(task t, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy_check(&t, kind) ?: stream_submit(stream, &t);
}

// The host does not wait for a copy within the card.
static cudaError_t copy_now(task t, cudaMemcpyKind kind) {
    t.blocking = side_of(t.to.start).type != cudaMemoryTypeDevice ||
                 side_of(t.from.start).type != cudaMemoryTypeDevice;
    return queue(t, kind, NULL);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind kind) {
    return CALL(copy_now(copy_of_bytes(to, from, bytes), kind));
}
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return CALL(queue(copy_of_bytes(to, from, bytes), kind, stream));
}
cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                         size_t width, size_t height, cudaMemcpyKind kind) {
    return CALL(copy_now(copy_of_rows(to, to_pitch, from, from_pitch, width, height), kind));
}
cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t width, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return CALL(queue(copy_of_rows(to, to_pitch, from, from_pitch, width, height), kind, stream));
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *copy) {
    return CALL(copy ? copy_now(copy_of_box(copy), copy->kind) : cudaErrorInvalidValue);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *copy, cudaStream_t stream) {
    return CALL(copy ? queue(copy_of_box(copy), copy->kind, stream) : cudaErrorInvalidValue);
}
cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from, int from_device,
                           size_t bytes) {
    return CALL(to_device || from_device ? cudaErrorInvalidDevice
                                         : cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice));
}

static cudaError_t fill(rows to, int byte, cudaExtent extent, cudaStream_t stream, bool plain) {
    task t = {TASK_FILL, .to = to, .extent = extent, .value = (unsigned)byte, .value_bytes = 1};
    t.blocking = plain && side_of(to.start).type != cudaMemoryTypeDevice;
    return queue(t, cudaMemcpyDefault, stream);
}

cudaError_t cudaMemset(void *to, int byte, size_t bytes) {
    return CALL(fill((rows){to}, byte, (cudaExtent){bytes, 1, 1}, NULL, true));
}
cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream) {
    return CALL(fill((rows){to}, byte, (cudaExtent){bytes, 1, 1}, stream, false));
}
cudaError_t cudaMemset2D(void *to, size_t pitch, int byte, size_t width, size_t height) {
    return CALL(fill((rows){to, pitch}, byte, (cudaExtent){width, height, 1}, NULL, true));
}
cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t width, size_t height,
                              cudaStream_t stream) {
    return CALL(fill((rows){to, pitch}, byte, (cudaExtent){width, height, 1}, stream, false));
}
cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) {
    return CALL(fill(rows_at(to, (cudaPos){0}), byte, extent, NULL, true));
}

// ---- Variables ----

void emulator_device_variable(const char *name) {
    if (block_running() || runtime.host_runs_device_code)
        return;
    runtime_lock();
    report_mistake((mistake){FAULT_DEVICE_POINTER, (uintptr_t)__builtin_return_address(0)},
                   "the host uses %s, which is in device memory, and on a card gets another "
                   "variable; use cudaMemcpyToSymbol or cudaMemcpyFromSymbol",
                   name);
    runtime_unlock();
}

static cudaError_t find_variable(const void *address) {
    symbol *s = symbol_holding(program_symbols(), address);
    if (!s || s->start != address || s->kind == SYMBOL_FUNCTION)
        return refuse(cudaErrorInvalidSymbol,
                      "the symbol is no __device__ or __constant__ variable; pass it without &");
    s->on_device = true;
    return cudaSuccess;
}

cudaError_t cudaMemcpyToSymbol(const void *variable, const void *from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
    return CALL(find_variable(variable)
                    ?: cudaMemcpy((char *)variable + offset, from, bytes, kind));
}
cudaError_t cudaMemcpyFromSymbol(void *to, const void *variable, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
    return CALL(find_variable(variable) ?: cudaMemcpy(to, (char *)variable + offset, bytes, kind));
}
cudaError_t cudaMemcpyToSymbolAsync(const void *variable, const void *from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return CALL(find_variable(variable)
                    ?: cudaMemcpyAsync((char *)variable + offset, from, bytes, kind, stream));
}
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *variable, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return CALL(find_variable(variable)
                    ?: cudaMemcpyAsync(to, (char *)variable + offset, bytes, kind, stream));
}
cudaError_t cudaGetSymbolAddress(void **pointer, const void *variable) {
    return CALL(find_variable(variable) ?: GIVE(pointer, (void *)variable));
}
cudaError_t cudaGetSymbolSize(size_t *bytes, const void *variable) {
    return CALL(find_variable(variable)
                    ?: GIVE(bytes, symbol_holding(program_symbols(), variable)->bytes));
}
