// Spreads the blocks of a launch over OpenMP's threads.
#include "lab/emulator/emulator.h"

#include "lab/emulator/cooperative.h"
#include <omp.h>
#include <stdatomic.h>

enum { BATCHES = 128 }; // at least, so that the threads of the host end at about the same time

typedef struct {
    grid_launch launch;
    int64_t blocks, batch; // a thread of the host takes `batch` blocks at a time
    int64_t long_batch;    // or these, if they run in rounds: each is then one long piece of memory
    _Atomic int64_t next;
    atomic_bool failed;
    void (*progress)(void *context, double share);
    void *context;
    failure *why;
} grid_work;

// Each thread of the host keeps to its own blocks, and takes them from one barrier to the next.
static void run_cooperative(block_runner *runner, grid_work *work, failure *why) {
    int64_t team = omp_get_num_threads(), own = omp_get_thread_num();
    int64_t first = work->blocks * own / team, end = work->blocks * (own + 1) / team;
    resident_blocks *blocks = resident_blocks_make(runner, first, end - first);
    for (int64_t round = 1, more = true; more; round++) {
        if (resident_blocks_advance(blocks, why))
            work->next = round;
        if (why->status && !atomic_exchange(&work->failed, true))
            failure_set(work->why, why->status, "%s", why->text);
#pragma omp barrier
        more = work->next == round && !work->failed;
#pragma omp barrier
    }
    resident_blocks_free(blocks);
}

static void run_share(machine *m, grid_work *work) {
    block_runner *runner = machine_runner(m, omp_get_thread_num());
    failure why = {0};
    block_runner_begin(runner, &work->launch);
    if (work->launch.list_shared)
        run_cooperative(runner, work, &why);
    while (!work->launch.list_shared && !why.status && !work->failed &&
           machine_keep_going(m, &why)) {
        int64_t batch = block_runner_in_rounds(runner) ? work->long_batch : work->batch;
        int64_t block = atomic_fetch_add(&work->next, batch), end = block + batch;
        if (block >= work->blocks)
            break;
        if (work->progress && omp_get_thread_num() == 0)
            work->progress(work->context, (double)block / (double)work->blocks);
        block_run_several(runner, block, end < work->blocks ? end : work->blocks, &why);
    }
    block_runner_end(runner);
    if (why.status && !atomic_exchange(&work->failed, true))
        failure_set(work->why, why.status, "%s", why.text);
}

static int team_size(void) {
    return omp_get_max_threads() < RUNNER_LIMIT ? omp_get_max_threads() : RUNNER_LIMIT;
}

bool emulator_run(machine *m, const grid_launch *launch,
                  void (*progress)(void *context, double share), void *context, failure *why) {
    grid_work work = {*launch, extent_volume(launch->shape->grid), .progress = progress,
                      .context = context, .why = why};
    // Long strips are quicker, but whoever may cancel the launch is asked only between batches.
    int64_t longest = m->device.keep_going ? 64 : 256;
    work.batch = work.blocks < longest * BATCHES ? wl_ceil_div(work.blocks, BATCHES) : longest;
    work.long_batch = wl_ceil_div(work.blocks, 4 * (int64_t)team_size());
    work.long_batch = work.long_batch < longest ? work.long_batch : longest;
    machine_catch_crashes(m);
#pragma omp parallel num_threads(team_size()) if (work.blocks > 1)
    run_share(m, &work);
    machine_release_crashes();
    return !work.failed;
}

static bool launch(device *d, module *loaded, size_t kernel, const wl_shape *shape,
                   const wl_argument *arguments, failure *why) {
    const host_module *compiled = (const host_module *)loaded;
    argument_pack pack;
    grid_launch grid = {&compiled->kernels[kernel], pack.pointers, shape,
                        .has_no_shared = !compiled->variables.shared.count};
    bool finished = host_module_pack(compiled, kernel, arguments, &pack, why) &&
                    emulator_run((machine *)d, &grid, NULL, NULL, why);
    fflush(stdout);
    return finished;
}

static module *compile(device *d, const kernel_source *source, failure *why) {
    (void)d;
    return (module *)host_module_build(source, false, why);
}

device *emulator_open(void) {
    machine *m = allocate(1, sizeof *m);
    machine_init(m);
    m->ops.compile = compile;
    m->ops.launch = launch;
    return &m->device;
}
