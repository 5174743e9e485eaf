// The experiment header: all that an experiment's host code needs, built in or loaded with --load.
//
// Errors stick to the run. After the first one every call here does nothing, so a solve is written
// without checks. Only a call that hands out host memory needs one: it then returns NULL.
// Call these functions from the thread that called the hook, unless a comment says otherwise.
#ifndef WARPLAB_H
#define WARPLAB_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Source written against this version keeps compiling and working in later releases.
#define WARPLAB_API 1

typedef struct wl_run wl_run;

// ---- Describing an experiment. Lists end with an empty entry. ----

typedef enum { WL_INTEGER, WL_REAL, WL_CHOICE, WL_TEXT, WL_PATH } wl_kind;

// To change the default of a parameter that all have, list {"memory", .initial = "pinned"}.
// A real with a `min` above 0 may start unset, and then reads as 0. A solver can take a tolerance
// so:
// {"tol", "a residual to reach", WL_REAL, "", 1e-16, 1}, and wl_resolve its steps in `size`.
typedef struct {
    const char *name;
    const char *help; // one short line
    wl_kind kind;
    const char *initial; // the default, as a user would type it; "auto" also allows that value
    double min, max;     // inclusive; both 0 for no limits
    double step;         // what an arrow key adds; 0 doubles and halves
    const char *choices; // WL_CHOICE: "off,on"
    const char *only;    // set if it tunes these variants ("hybrid,tuned") and not the problem
    const char *set_by;  // a WL_PATH parameter that, when given, makes the default "auto"
} wl_parameter;

// A result column of the experiment's own, filled by wl_report.
typedef struct {
    const char *name;
    const char *help;
} wl_column;

// A plan comes in with the launch parameters as asked (WL_AUTO or a positive number; always
// WL_AUTO where the variant does not obey one) and leaves with those used (0 for no use).
enum { WL_AUTO = 0 };
typedef struct {
    int64_t threads, blocks, tile;
    const char *source;  // starts as the variant's; another file of the folder may replace it
    const char *kernels; // likewise
    int ways;            // above 1: each wl_way is tried, and the fastest is reported
} wl_plan;

enum {
    WL_THREADS = 1,      // obeys `threads`
    WL_BLOCKS = 2,       // obeys `blocks`
    WL_TILE = 4,         // obeys `tile`
    WL_HOSTED = 8,       // the host takes part: timed by the wall clock, answers in wl_answer
    WL_CUBLAS = 16,      // needs cuBLAS, and so a GPU
    WL_BASELINE = 32,    // what the other variants are compared with
    WL_TAKES_TURNS = 64, // WL_HOSTED, but the host touches no managed memory while a kernel runs
    WL_CUSPARSE = 128 | WL_CUBLAS, // needs cuSPARSE in its place
};

typedef struct {
    const char *name;
    const char *idea;    // what changed from the rung before, and why it matters
    const char *source;  // a .cu file in the experiment's folder; NULL for none
    const char *kernels; // the __global__ functions that it launches, separated by spaces
    unsigned flags;
    // What each launch parameter means here or, if it is not obeyed, how it is derived.
    const char *threads, *blocks, *tile;
    // Chooses the launch from the settings, wl_state and wl_device_limits. Arrays do not exist yet.
    void (*plan)(wl_run *run, wl_plan *plan);
    // One whole solve. Unless WL_HOSTED it only queues work on stream 0, the same work every time.
    void (*solve)(wl_run *run, const wl_plan *plan);
    // Calls wl_attach for inputs of the variant's own, such as a matrix in its format. Optional.
    void (*attach)(wl_run *run, const wl_plan *plan);
} wl_variant;

// The run is `ok` if error <= tolerance, which NaN never is.
typedef struct {
    double result, error, error_max_abs, tolerance;
} wl_verdict;

// A folder for --load defines `const wl_experiment experiment`.
typedef struct {
    int api; // WARPLAB_API
    const char *name;
    const char *title;   // a few words
    const char *formula; // at most 24 characters, for the top of the form
    const wl_parameter *parameters;
    const wl_column *columns;
    const wl_variant *variants; // the ladder, lowest first; the default is `tuned`, else the last
    const char *const *checks;  // small awkward problems for `warplab check`: "rows=1 cols=7"
    size_t state_size;          // bytes of wl_state

    // These three run once for a problem, which all variants and launch shapes then share.
    void (*size)(wl_run *run);      // reads settings; calls wl_declare and wl_work
    void (*generate)(wl_run *run);  // fills the inputs
    void (*reference)(wl_run *run); // computes the answer in higher precision
    // Judges wl_answer against the reference.
    wl_verdict (*compare)(wl_run *run);
    // Solves into wl_answer with OpenMP. Returns the share done: 1, or less when a long loop
    // stopped after about 0.2 s. Optional.
    double (*cpu)(wl_run *run);
    // Reports columns that depend on the timing. Optional.
    void (*summarise)(wl_run *run, double time_us);
    // For --dump: writes to the folder what the declared arrays do not hold. Optional.
    void (*dump)(wl_run *run, const char *folder);
    // Frees what the hooks have put in wl_state, also after a failure. Optional.
    void (*release)(void *state);
} wl_experiment;

// ---- Settings, errors and progress ----

int64_t wl_integer(wl_run *run, const char *name); // WL_AUTO for "auto"; a choice's position
double wl_real(wl_run *run, const char *name);
const char *wl_text(wl_run *run, const char *name); // as asked, or ""; lasts for the run
// Gives a parameter that was "auto" the value used, for later reads and for the result row.
void wl_resolve(wl_run *run, const char *name, int64_t value);
void *wl_state(wl_run *run); // starts as zeros, and lives as long as the problem

typedef enum {
    WL_OK,
    WL_WRONG,
    WL_INVALID,
    WL_UNAVAILABLE,
    WL_COMPILE_ERROR,
    WL_FAULT,
    WL_TIMEOUT,
    WL_DIVERGED,
    WL_BAD_INPUT, // an `invalid` row whose cause is a file or text that cannot be read
    WL_CANCELLED,
} wl_status;

// Ends the run with a sentence for the user, which names the cause.
void wl_fail(wl_run *run, wl_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// Adds a sentence to the `message` of a run that is `ok`, such as why its answer is of no use. From
// a hook that runs once for a problem, it goes to every run of that problem.
void wl_warn(wl_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool wl_failed(const wl_run *run);
// Reports the share done of a long loop. False means stop. Any OpenMP thread may call it.
bool wl_progress(wl_run *run, double share);
void wl_report(wl_run *run, const char *column, double value);
double wl_now_us(void);

// ---- The problem's arrays ----

typedef enum {
    WL_INT32,
    WL_FLOAT,
    WL_DOUBLE,
    WL_COMPLEX, // of doubles
    WL_LONG_DOUBLE,
    WL_INT8,
    WL_UINT8,
    WL_HALF,     // __half in a kernel, and its bits in a uint16_t on the host
    WL_BFLOAT16, // likewise for __nv_bfloat16
    WL_INT64,
    WL_UINT64,
} wl_type;
typedef enum {
    WL_INPUT,     // a solve that changes one is `wrong`
    WL_OUTPUT,    // poisoned before each checked solve
    WL_IN_PLACE,  // restored before it
    WL_HOST_ONLY, // a reference, or room for the CPU's work; starts as zeros
} wl_role;

typedef struct {
    const char *name;
    wl_role role;
    wl_type type;
    int64_t rows, cols; // cols = 0 counts as 1
    bool row_major;     // matters only to files
    bool dump;          // --dump writes inputs and outputs; set this to add a WL_HOST_ONLY array
} wl_array;

void wl_declare(wl_run *run, wl_array array);
// Adds an input for this run alone. The caller keeps `values` as they are until the run ends.
void wl_attach(wl_run *run, const char *name, wl_type type, int64_t count, const void *values);
// The fewest bytes that a solve moves and the operations that it does; 0 where that has no meaning.
// A solve may call it again, if its variant has another minimum: the last call counts.
void wl_work(wl_run *run, double bytes, double flops, wl_type precision);
// These never fail for a declared array, in any hook after `size` but a plan.
void *wl_host(wl_run *run, const char *name);   // an input as generated, or a host-only array
void *wl_answer(wl_run *run, const char *name); // an output on the host
void *wl_device(wl_run *run, const char *name); // what a kernel gets; follows `memory`
// Fills an input with values in [low, high) that depend only on `seed`, the name and the index.
void wl_fill_uniform(wl_run *run, const char *name, double low, double high);
// Fills an input from a Matrix Market or .npy file of its shape; a vector may be a row or a column.
// A file that cannot be read, or a value that the array's type cannot hold, ends the run.
void wl_fill_from_file(wl_run *run, const char *name, const char *path);

// The bits of 16-bit floats, to and from their values. They round to the nearest, ties to even.
// Any thread may call them.
float wl_from_half(uint16_t bits);
float wl_from_bfloat16(uint16_t bits);
uint16_t wl_to_half(double value);
uint16_t wl_to_bfloat16(double value);

// Lets a `wrong` row say where: `compare` calls this for each element that is outside the
// tolerance. `index` counts in the order of memory. Real values convert by themselves. A hosted
// solve that judges its results as they arrive may call it too, with any label as the name.
void wl_differs(wl_run *run, const char *name, int64_t index, double _Complex is,
                double _Complex should);
// The same with all the digits of a 64-bit integer.
void wl_differs_long(wl_run *run, const char *name, int64_t index, long double _Complex is,
                     long double _Complex should);

// 64 well-mixed bits for each (seed, index), so that any thread can make any element.
static inline uint64_t wl_random(uint64_t seed, uint64_t index) {
    uint64_t z = (index + 1) * 0x9e3779b97f4a7c15U + seed * 0xd1342543de82ef95U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}
// The larger of two errors, where NaN is larger than all.
static inline double wl_worst(double a, double b) { return a > b || __builtin_isnan(a) ? a : b; }
// difference / scale, where 0/0 is 0.
static inline double wl_relative(double difference, double scale) {
    return difference == 0 ? 0 : difference / scale;
}
static inline int64_t wl_ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
// The value asked for, or `otherwise` if that is WL_AUTO.
static inline int64_t wl_or(int64_t asked, int64_t otherwise) { return asked ? asked : otherwise; }

// ---- Planning ----

typedef struct {
    bool emulated;
    int sms;
    int threads_per_block, threads_per_sm, blocks_per_sm, registers_per_sm;
    int64_t shared_per_block, shared_per_sm, l2_bytes, texture_elements;
    // A variant's own source file must work where these three are off.
    int cluster_blocks;    // the largest cluster; 0 without clusters
    bool cooperative;      // grids that are resident all at once
    bool dependent_launch; // wl_shape.early
    bool own_source;       // the plan must keep the variant's own source file, as for a fork of it
} wl_limits;

const wl_limits *wl_device_limits(const wl_run *run);
// Adds "#define name value" to the kernel source. TILE is defined already if the plan has a tile.
void wl_define(wl_run *run, const char *name, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// ---- Solving ----

enum { WL_STREAMS = 8 };

typedef struct {
    const char *kernel;  // NULL for the plan's first
    int64_t grid[3];     // a 0 in y or z counts as 1
    int64_t block[3];    // likewise
    size_t shared_bytes; // of `extern __shared__` memory
    int stream;
    int cluster; // blocks in a cluster, along x
    bool cooperative;
    bool early; // may start before the previous kernel ends (programmatic dependent launch)
} wl_shape;

typedef struct {
    const void *value;
    size_t size;
} wl_argument;

// wl_launch(run, &shape, WL_ARG(n), WL_ARG(wl_device(run, "x"))). Each argument must have the size
// of the kernel's parameter, or the launch is refused.
#define WL_ARG(value)                                                                              \
    { (__typeof__(value)[]){value}, sizeof(__typeof__(value)) }
#define wl_launch(run, shape, ...) wl_launch_list(run, shape, (wl_argument[]){__VA_ARGS__, {0}})
void wl_launch_list(wl_run *run, const wl_shape *shape, const wl_argument *arguments);

// Memory and textures are made at the first call with a name, and kept until the run ends.
void *wl_scratch(wl_run *run, const char *name, size_t bytes); // on the device; zeros only at first
uint64_t wl_texture(wl_run *run, const char *input);           // a 1D texture of a float array
void wl_clear(wl_run *run, void *device, size_t bytes);        // queued on stream 0
void wl_copy(wl_run *run, void *device_to, const void *device_from, size_t bytes); // likewise
// Fills a __constant__ variable of the kernel file from the host's memory, as cudaMemcpyToSymbol
// does. The first call with a name does the copy, which no time includes. Later ones must have the
// same bytes.
void wl_fill_constant(wl_run *run, const char *name, const void *host, size_t bytes);
int wl_way(const wl_run *run);

// ---- For WL_HOSTED variants ----

// Memory with a side for the host and a side for kernels; they may be the same.
typedef struct {
    void *host, *device;
} wl_buffer;
const wl_buffer *wl_modal_buffer(wl_run *run, const char *name, size_t bytes); // follows `memory`
const wl_buffer *wl_pinned_buffer(wl_run *run, const char *name, size_t bytes);
// Queue whatever the buffer's mode needs (a copy, a prefetch or nothing) for a range of bytes.
void wl_upload(wl_run *run, const wl_buffer *buffer, size_t offset, size_t bytes, int stream);
void wl_download(wl_run *run, const wl_buffer *buffer, size_t offset, size_t bytes, int stream);
// Has the next kernel on a stream find NaN in a buffer that nothing is using, so that a check sees
// what it did not write.
void wl_poison(wl_run *run, const wl_buffer *buffer, int stream);
void wl_wait(wl_run *run, int stream);
bool wl_checking(const wl_run *run); // true in a solve that `compare` will judge
// Puts CPU work that began at `start_us` (wl_now_us) and ends now on the timeline.
void wl_span(wl_run *run, const char *name, double start_us);
void wl_span_between(wl_run *run, const char *name, double start_us, double end_us);
// For `summarise`: the mean length of the timeline's spans of a name ("kernel" too), or NaN.
double wl_span_mean_us(const wl_run *run, const char *name);

// Builds C source with the host's compiler, for this CPU, and returns the address of a symbol.
void *wl_compile_host(wl_run *run, const char *source, const char *symbol);

#endif
