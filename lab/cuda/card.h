// The GPU device's inside. Each file of this folder supplies some of its operations.
#pragma once
#include "lab/cuda/compiler.h"
#include "lab/cuda/driver.h"

typedef struct cublas cublas;
typedef struct cusparse cusparse;

typedef struct {
    device device; // first, so that an operation can cast its argument
    driver cu;
    CUdevice id;
    CUcontext context;
    compiler *compiler;
    CUstream streams[WL_STREAMS];
    CUevent marks[DEVICE_MARKS]; // made when first used
    bool managed_allowed, has_managed;
    size_t managed_bytes;

    module *gate, *fingerprint;
    buffer gate_words, eviction, fingerprint_parts;
    CUevent start, stop;
    int clock_khz;
    cublas *cublas;
    cusparse *cusparse;
} card;

static inline bool card_check(card *c, CUresult result, const char *what, failure *why) {
    return driver_check(&c->cu, result, what, why);
}

// memory.c
bool card_admit(device *d, memory_mode mode, size_t bytes, failure *why);
bool card_allocate(device *d, buffer *b, failure *why);
void card_release(device *d, buffer *b);
bool card_transfer(device *d, const buffer *b, direction way, size_t offset, size_t bytes,
                   int stream, failure *why);
bool card_fill(device *d, void *to, int byte, size_t bytes, int stream, failure *why);
bool card_copy(device *d, void *to, const void *from, size_t bytes, failure *why);
bool card_make_texture(device *d, const buffer *floats, uint64_t *texture, failure *why);
void card_drop_texture(device *d, uint64_t texture);

// launch.c
module *card_compile(device *d, const kernel_source *source, failure *why);
void card_unload(device *d, module *m);
void *card_find_variable(device *d, module *m, const char *name, size_t *bytes);
bool card_fill_variable(device *d, void *variable, const void *host, size_t bytes, failure *why);
bool card_launch(device *d, module *m, size_t kernel, const wl_shape *shape,
                 const wl_argument *arguments, failure *why);
bool card_usage(device *d, module *m, size_t kernel, const wl_shape *shape, kernel_usage *usage);
bool card_wait(device *d, int stream, failure *why);
int card_largest_cluster(card *c, module *m);

// timing.c
bool card_open_timing(card *c, failure *why);
void card_close_timing(card *c);
void card_mark(device *d, int mark, int stream);
double card_between_us(device *d, int from, int to);
bool card_begin_capture(device *d, failure *why);
graph *card_end_capture(device *d, failure *why);
void card_drop_graph(device *d, graph *g);
bool card_time_graph(device *d, graph *g, bool cold, double *us, failure *why);
bool card_evict(device *d, failure *why);
double card_clock_share(device *d);

// fingerprint.c
uint64_t card_fingerprint(device *d, const buffer *b);
void card_close_fingerprint(card *c);

// cublas.c
bool card_has_cublas(const card *c);
bool card_blas(device *d, const blas_call *call, failure *why);
void card_close_cublas(card *c);

// cusparse.c
bool card_spmv(device *d, const spmv_call *call, failure *why);
void card_close_cusparse(card *c);
