// The engine's inside: one run, and what outlives it. Only files of this room include this.
#pragma once
#include "lab/device/ceilings.h"
#include "lab/device/device.h"
#include "lab/device/hostcc.h"
#include "lab/engine/engine.h"
#include "lab/estimate/card.h"
#include "lab/matrix/element.h"
#include <pthread.h>
#include <stdatomic.h>

enum { MOST_ARRAYS = 32, MOST_MODULES = 64, MOST_RESOURCES = 64, MOST_SPANS = 120 };

// From here on, a solve needs no warming up, and launch cost hardly shows in it.
enum { LONG_SOLVE_US = 40000 };
// From here on, a solve that was checked is not run again for its time.
enum { UNREPEATED_SOLVE_US = 1000000 };

typedef struct {
    wl_array info;
    size_t bytes;
    void *host, *answer; // the same but for WL_IN_PLACE
    bool attached;       // the latest run's variant has lent it; these come last
} array;

static inline int64_t array_length(const array *a) { return a->info.rows * a->info.cols; }
// An element of values that have the array's type.
static inline element_value array_element(const array *a, const void *values, int64_t index) {
    return element_get(a->info.type, values, index);
}
static inline bool array_is_answer(const array *a) {
    return a->info.role == WL_OUTPUT || a->info.role == WL_IN_PLACE;
}

typedef struct {
    double us;
    int threads;       // the count that it was taken with; 0 before
    int attempts_left; // a figure from an unsteady moment is taken again by the next run
} cpu_time;

// Inputs and a reference, shared by all runs with the same problem settings.
typedef struct {
    char *key; // NULL while there is none
    void *state;
    void (*release_state)(void *state); // or NULL
    array arrays[MOST_ARRAYS];
    size_t array_count;
    double bytes, flops;
    wl_type precision;
    record resolved, reported; // what the hooks passed to wl_resolve and wl_report
    text_list warnings;        // and to wl_warn
    bool allocated, generated, referenced;
    host_library *libraries;
    size_t library_count;
    cpu_time cpu;
} problem;

// A problem's arrays on a device, in one memory mode.
typedef struct {
    device *device; // NULL while there is none
    memory_mode mode;
    buffer buffers[MOST_ARRAYS]; // one with no name is not on the device
    bool inputs_intact;
    uint64_t fingerprints[MOST_ARRAYS]; // of the inputs as they should be; 0 where not taken
    double copy_in_us;                  // as last measured in full; 0 before
} placement;

typedef struct {
    uint64_t hash;
    module *module;
} loaded_module;

struct engine {
    const registry *registry;
    device *device;
    record description;
    int cpu_threads;
    problem problem;
    placement placement;
    loaded_module modules[MOST_MODULES]; // the oldest is replaced
    size_t modules_loaded;
    double sampled_us; // when the device last ended a run's samples
    buffer spare;      // page-locked, for reading inputs back; has no name until it is needed
    ceilings ceilings;
    card_model card; // has no name if this GPU has none
    struct program_state *programs;
};

// Scratch memory, a buffer or a texture that a solve asked for by name.
typedef struct {
    char *name;
    buffer buffer;
    bool is_texture;
    uint64_t texture;
} resource;

typedef struct {
    char name[24];
    int stream; // -1 for the CPU
    int mark;   // the first of two, for a span on a stream
    double queued_us, start_us, end_us;
} span;

typedef struct {
    bool recording;
    double origin_us;
    span spans[MOST_SPANS];
    int count;
} timeline;

// What wl_differs was told about the first array that it heard of.
typedef struct {
    char name[64], next_name[64];
    int64_t count, index;
    element_value is, should;
    bool in_doubles; // the two came through doubles
} mismatch;

struct wl_run {
    engine *engine;
    const job *job;
    listener listener;
    bool (*claim)(uint64_t kernel); // of engine_compile_ahead
    record *row;
    failure failure;
    failure wrong; // becomes the failure at the end, since a wrong kernel is still timed

    const experiment_info *info;
    const variant_info *variant_info;
    const wl_experiment *experiment;
    const wl_variant *variant;
    record settings; // as asked; it never changes, so wl_text's strings stay valid
    record resolved; // the values used for those that were `auto`
    wl_limits limits;
    wl_plan plan;
    record defines;
    text_list kernels;
    text_list flags;  // of nvcc_flags
    record constants; // by name, the way and the hash of what wl_fill_constant has put there

    device *device; // the engine's, or a tracer
    problem *problem;
    placement *placement;
    module *module;
    memory_mode mode;
    resource resources[MOST_RESOURCES];
    size_t resource_count;

    bool preparing, checking;
    bool streams_data; // the solve itself moves it over the link, both ways: no ceiling applies
    int way;
    // Of the latest solve.
    int64_t launches;
    wl_shape largest_shape;
    size_t largest_kernel;
    bool launched_kernel;
    timeline timeline;
    mismatch mismatch;

    pthread_t thread;
    atomic_bool stopping;
    const char *stage;
    int64_t solve_serial; // counts solves; 0 in the stages between them
    int64_t solves;
    double polled_us, told_us;
};

static inline bool run_hosted(const wl_run *run) { return run->variant->flags & WL_HOSTED; }

// run.c
void run_stage(wl_run *run, const char *stage);
void run_begin_solve(wl_run *run, const char *stage); // restarts the time-out's clock
bool run_keep_going(void *context);
void run_tell(wl_run *run, event_kind kind, const record *body);
void run_send_draft(wl_run *run);
void run_set(wl_run *run, const char *column, double value); // six digits; NaN leaves it empty
void run_warn(wl_run *run, const char *format, ...) __attribute__((format(printf, 2, 3)));

// plan.c
bool plan_settings(wl_run *run); // from the request to validated settings and an empty row
bool plan_launch(wl_run *run);

// problem.c
bool problem_select(wl_run *run);   // keeps the engine's problem, or sizes a new one
bool problem_allocate(wl_run *run); // and attaches the variant's own inputs
bool problem_generate(wl_run *run);
bool problem_reference(wl_run *run);
bool problem_dump(wl_run *run);
array *problem_array(wl_run *run, const char *name);
size_t problem_device_bytes(const problem *p);
void problem_reset_answers(problem *p);
void problem_free(problem *p);

// placement.c
bool placement_admit(wl_run *run); // refuses what does not fit, before anything is allocated
bool placement_allocate(wl_run *run);
void placement_stage(wl_run *run, bool inputs); // fills the host sides, and poisons the outputs
void placement_upload(wl_run *run, bool inputs);
void placement_download(wl_run *run);
void placement_collect(wl_run *run); // from the host sides into the answers
// A brief run of a user's kernel proves its inputs unchanged by hashes, and only otherwise reads
// them back. The first call comes while they are known to be right.
void placement_take_fingerprints(wl_run *run);
bool placement_matches_fingerprints(wl_run *run);
void placement_free(placement *p);

// compile.c
bool compile_plan(wl_run *run);
// Puts the plan's source together, and hands it to `compile`.
bool compile_with(wl_run *run, void (*compile)(wl_run *run, const kernel_source *source));
void engine_describe_limits(engine *e); // for engine_compile_for

// assembly.c
void assembly_run(wl_run *run); // after plan_settings

// solve.c
void solve_once(wl_run *run); // does not wait
void solve_wait(wl_run *run);
void solve_transfer(wl_run *run, const buffer *b, direction way, size_t offset, size_t bytes,
                    int stream);
void solve_release(wl_run *run);

// timeline.c
void timeline_start(wl_run *run);
int timeline_open_span(wl_run *run, const char *name, int stream); // -1 if it is not recorded
void timeline_close_span(wl_run *run, int index);
void timeline_stop(wl_run *run); // after a wait

// measure.c
void measure_run(wl_run *run);

// end_to_end.c
// One solve from the host's inputs to the host's answer: its copies, and all else that it took.
typedef struct {
    double in_us, rest_us, out_us;
} round_trip;
// Without `inputs`, those that a solve only reads stay on the device as they are.
round_trip end_to_end_once(wl_run *run, const char *stage, bool inputs, bool on_timeline);
// Times the copies by themselves, to go with a solve that is not run again.
round_trip end_to_end_around(wl_run *run, double solve_us);
void end_to_end_report(wl_run *run, round_trip trip);
void end_to_end_measure(wl_run *run, double time_us);

// check.c
round_trip check_run(wl_run *run); // sets the row's status and run->wrong; gives the last solve
void check_latest(wl_run *run);    // judges the answer of a later solve
static inline bool check_stands(const wl_run *run) { return !wl_failed(run) && !run->wrong.status; }
bool check_passes(wl_verdict v);
bool check_accepts(wl_run *run); // whether the answers on the host pass; leaves the row alone
// A kernel's printf reaches the log from the first solve, and not again from each later one.
int output_mute(void);
void output_restore(int saved);

// mismatch.c
void mismatch_in_inputs(wl_run *run, failure *why); // leaves `why` alone if they are unchanged
void mismatch_in_answer(wl_run *run, wl_verdict verdict, failure *why); // for one that failed

// locate.c
void locate_differences(wl_run *run); // calls wl_differs, if it finds a right answer

// cpu_time.c
void cpu_time_report(wl_run *run, double time_us);
// Between these two, OpenMP's threads do not share a core.
void cpu_threads_bind(void);
void cpu_threads_release(void);

// hardware.c
void hardware_report(wl_run *run, double time_us);
