// What the engine needs from a device. lab/cuda and lab/emulator each implement it.
// A function that can fail returns false or NULL and says why. Shapes arrive checked against
// `limits`, with no 0 in them. A WL_FAULT makes the worker end, so it need not be recovered from.
#pragma once
#include "lab/base/embedded.h"
#include "lab/base/failure.h"
#include "lab/base/text.h"
#include "lab/device/blas.h"
#include "lab/device/launch.h"

typedef struct device device;
typedef struct module module; // a compiled source file; each device has its own
typedef struct graph graph;

// The first five are in the order of the `memory` parameter's choices.
typedef enum {
    MEMORY_DEVICE,
    MEMORY_PINNED,
    MEMORY_ZERO_COPY,
    MEMORY_MANAGED,
    MEMORY_PREFETCHED,
    MEMORY_SCRATCH, // has no host side
} memory_mode;

// In MEMORY_DEVICE the caller sets and owns sides.host. The device makes every other side, aligned
// to 256 bytes, also for 0 bytes.
typedef struct {
    wl_buffer sides;
    memory_mode mode;
    size_t bytes;
    const char *name; // for messages; outlives the buffer
    bool read_only;   // a kernel that writes to it is at fault
} buffer;

// What a kernel may assume of the bytes of a buffer that nothing has written.
typedef enum {
    CONTENTS_GIVEN,     // they are the problem's
    CONTENTS_UNDEFINED, // nothing
    CONTENTS_KEPT,      // they are what the solve before left there
} buffer_contents;

typedef enum { TO_DEVICE, TO_HOST } direction;

typedef struct {
    const char *path; // what messages call the file
    const char *text;
    const char *defines;          // "#define" lines that come before it
    const embedded_file *headers; // what it can #include, by the name between the quotes
    size_t header_count;
    text_list kernels; // with or without extern "C"
    text_list flags;   // of nvcc_flags_read, borrowed; any -D is in `defines` too
    uint64_t hash;     // of all the above
} kernel_source;

typedef struct {
    int registers, spill_bytes, shared_bytes; // shared: static and dynamic
    int blocks_per_sm;                        // that can be resident at once
} kernel_usage;

enum { DEVICE_MARKS = 256 };

typedef struct {
    void (*close)(device *d);

    // Refuses, before allocating, a mode that is unavailable and memory that is not free.
    bool (*admit)(device *d, memory_mode mode, size_t bytes, failure *why);
    bool (*allocate)(device *d, buffer *b, failure *why);
    void (*release)(device *d, buffer *b);
    bool (*transfer)(device *d, const buffer *b, direction way, size_t offset, size_t bytes,
                     int stream, failure *why);
    bool (*fill)(device *d, void *to, int byte, size_t bytes, int stream, failure *why);
    // Queued on stream 0.
    bool (*copy)(device *d, void *to, const void *from, size_t bytes, failure *why);
    // Counts the whole buffer as unwritten from here on. NULL on a device that checks no reads.
    void (*declare)(device *d, const buffer *b, buffer_contents contents);
    bool (*make_texture)(device *d, const buffer *floats, uint64_t *texture, failure *why);
    void (*drop_texture)(device *d, uint64_t texture);

    module *(*compile)(device *d, const kernel_source *source, failure *why);
    void (*unload)(device *d, module *m);
    // A variable at file scope that the host may fill; NULL if the module has none of that name.
    void *(*find_variable)(device *d, module *m, const char *name, size_t *bytes);
    // Done when it returns.
    bool (*fill_variable)(device *d, void *variable, const void *host, size_t bytes, failure *why);
    // `kernel` is a position in kernel_source.kernels. A refused launch is WL_INVALID.
    bool (*launch)(device *d, module *m, size_t kernel, const wl_shape *shape,
                   const wl_argument *arguments, failure *why);
    bool (*wait)(device *d, int stream, failure *why); // -1 for all streams

    // Notes the moment at which a stream gets here, as mark 0 to DEVICE_MARKS - 1.
    void (*mark)(device *d, int mark, int stream);
    double (*between_us)(device *d, int from, int to); // after a wait

    // The rest are NULL on the emulator, where the wall clock times every solve.
    bool (*blas)(device *d, const blas_call *call, failure *why);
    bool (*spmv)(device *d, const spmv_call *call, failure *why);
    bool (*usage)(device *d, module *m, size_t kernel, const wl_shape *shape, kernel_usage *usage);
    bool (*begin_capture)(device *d, failure *why);
    graph *(*end_capture)(device *d, failure *why);
    void (*drop_graph)(device *d, graph *g);
    bool (*time_graph)(device *d, graph *g, bool cold, double *us, failure *why);
    bool (*evict)(device *d, failure *why); // overwrites the L2
    double (*clock_share)(device *d);       // the SM clock during the last timing, over its peak
    // A hash of a buffer's device side, after what is queued on stream 0; 0 if it cannot tell.
    uint64_t (*fingerprint)(device *d, const buffer *b);
} device_ops;

struct device {
    const device_ops *ops;
    wl_limits limits;
    char name[128], driver[64];
    bool exclusive_managed; // the host must not touch managed memory while a kernel runs
    bool integrated;        // it shares the host's memory, so zero-copy crosses no link
    // The engine sets these. The emulator asks between blocks, from any thread, and on false gives
    // up the launch with WL_CANCELLED. May be NULL.
    bool (*keep_going)(void *context);
    void *context;
    bool solves_repeat; // the work that is queued must be right when it is queued again
};
