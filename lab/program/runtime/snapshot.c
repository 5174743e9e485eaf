// Traces a launch in forked copies of the program. One estimates it and, for explain and check,
// another looks for faults. Each loads the traced build, and leaves its result in a file.
#include "lab/base/files.h"
#include "lab/emulator/emulator.h"
#include "lab/emulator/trace/request.h"
#include "lab/estimate/estimator.h"
#include "lab/program/runtime/allocations.h"
#include "lab/program/runtime/report.h"
#include "lab/program/runtime/review.h"
#include "lab/program/runtime/tracing.h"
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

// Its findings follow it in the file.
typedef struct {
    failure why;
    launch_counts counts;
    double steps;
} outcome;

typedef struct {
    bool estimating;
    double steps; // if it looks only for faults, for how long; or else 0
} purpose;

// ---- In the copy ----

// The program's variables have their values in the build that does the work.
static void copy_variables(const symbol_table *traced) {
    FOR_SYMBOLS(s, traced) {
        const symbol *real =
            s->kind == SYMBOL_VARIABLE ? symbol_named(program_symbols(), s->name, s->file) : NULL;
        if (real && real->bytes == s->bytes && real->start)
            memcpy(s->start, real->start, s->bytes);
    }
}

static bool load_module(host_module *m, const kernel_info *k, failure *why) {
    m->library = runtime.traced;
    if (!(m->library.handle = dlopen(m->library.path, RTLD_LAZY)))
        return failure_set(why, WL_UNAVAILABLE, "cannot load the traced build: %s", dlerror());
    symbol_table symbols = symbols_read(&m->library);
    const symbol *entry = symbol_named(&symbols, k->symbol->name, "");
    if (!entry)
        return failure_set(why, WL_UNAVAILABLE, "the traced build lacks this kernel");
    copy_variables(&symbols);
    m->kernels = (const void *)entry->start;
    m->path = (char *)k->compiled->file;
    text_list_add(&m->names, k->name);
    variables_read(&m->variables, &m->library);
    m->variables.static_shared_bytes = k->static_shared_bytes;
    return true;
}

// What earlier kernels have written is not known, so every page that one has touched counts.
static void note_touched_pages(region *r) {
    size_t page = (size_t)getpagesize(), count = (r->bytes + page - 1) / page;
    unsigned char *present = allocate(count, 1);
    bool known = mincore(r->start, r->bytes, present) == 0;
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && (!known || present[end] & 1);)
            end++;
        if (end > first)
            region_note_write(r, r->start + first * page, (end - first) * page);
    }
    free(present);
}

static void add_memory(device *d, bool estimating) {
    size_t count;
    for (allocation *all = allocations_all(&count), *a = all; a < all + count; a++) {
        if (a->freed)
            continue;
        if (a->exposed && a->region.contents == CONTENTS_UNDEFINED && !estimating)
            note_touched_pages(&a->region);
        region_list_add(&((machine *)d)->regions, a->region);
        if (estimating && a->type == cudaMemoryTypeHost)
            estimator_add_remote(d, &a->region);
    }
    // A pointer to one of these leads into the build that does the work.
    FOR_SYMBOLS(s, program_symbols()) {
        if (s->kind != SYMBOL_FUNCTION && s->start)
            region_list_add(&((machine *)d)->regions, (region){"a variable", s->start, s->bytes});
    }
}

static void trace_here(const kernel_info *k, const grid_launch *launch, purpose p, int file) {
    bool estimating = p.estimating;
    static host_module m;
    static outcome o;
    finding_list findings = {0};
    if (load_module(&m, k, &o.why)) {
        device *d = estimating    ? estimator_open(&runtime.card)
                    : p.steps > 0 ? tracer_open_for_steps(p.steps)
                                  : tracer_open(runtime.watch == WATCH_ALL);
        add_memory(d, estimating);
        if (!estimating && k->launches == 1)
            review_kernel(m.path, k->name, dlsym(m.library.handle, "emulator_warnings") ?: "",
                          &m.findings);
        if (estimating)
            estimator_take_source(d, read_text_file(m.path, SOURCE_LIMIT, NULL));
        if (runtime.watch < WATCH_SAMPLE || p.steps > 0)
            tracer_skip_lines(d);
        wl_argument arguments[ARGUMENT_LIMIT + 1] = {0};
        for (size_t i = 0; i < k->parameter_count; i++)
            arguments[i] = (wl_argument){launch->arguments[i], m.kernels->sizes[i]};
        d->ops->launch(d, (module *)&m, 0, launch->shape, arguments, &o.why);
        if (estimating && !o.why.status) {
            const char *obstacle = estimator_finish(d, &findings).obstacle;
            o.counts = *estimator_counts(d, 0);
            if (obstacle || findings.items[0].summary.stopped)
                failure_set(&o.why, WL_FAULT, "%s",
                            obstacle ? obstacle
                                     : "the kernel has a fault; warplab explain finds it");
        } else if (!estimating) {
            o.steps = tracer_steps(d);
            tracer_findings(d, &findings);
        }
    }
    FILE *out = fdopen(file, "w");
    fwrite(&o, sizeof o, 1, out);
    fwrite(findings.items, sizeof(finding), findings.count, out);
    fflush(out);
}

// ---- In the program ----

typedef struct {
    pid_t process;
    int file;
} snapshot;

// The program sleeps while it is traced, and the watcher must not take it for stuck.
static void tell_tracing(const char *kernel) {
    record event = event_of("progress");
    if (kernel) {
        record_append(&event, "kernel", kernel);
        record_append(&event, "tracing", "1");
    }
    event_send(&event);
}

static snapshot start_snapshot(const kernel_info *k, const grid_launch *launch, purpose p) {
    tell_tracing(k->name);
    snapshot s = {.file = memfd_create("trace", MFD_CLOEXEC)};
    if ((s.process = fork()) != 0)
        return s;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGSEGV, SIG_DFL);
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDOUT_FILENO);
    dup2(nowhere, STDERR_FILENO);
    trace_here(k, launch, p, s.file);
    _exit(0);
}

static outcome end_snapshot(snapshot s, finding_list *findings) {
    outcome o = {0};
    if (s.process > 0)
        TEMP_FAILURE_RETRY(waitpid(s.process, NULL, 0));
    lseek(s.file, 0, SEEK_SET);
    if (read(s.file, &o, sizeof o) != sizeof o)
        failure_set(&o.why, WL_UNAVAILABLE, "the tracer ended without a result");
    for (finding f; read(s.file, &f, sizeof f) == sizeof f;)
        findings_add(findings, f);
    close(s.file);
    return o;
}

static outcome look_for_faults(const kernel_info *k, const grid_launch *launch, double steps,
                               finding_list *findings) {
    outcome o = end_snapshot(start_snapshot(k, launch, (purpose){.steps = steps}), findings);
    if (o.why.status && o.why.status != WL_FAULT)
        report_note("%s could not be traced: %s", k->name, o.why.text);
    return o;
}

double snapshot_check(const kernel_info *k, const grid_launch *launch, double steps,
                      finding_list *findings) {
    double taken = look_for_faults(k, launch, steps, findings).steps;
    tell_tracing(NULL);
    return taken;
}

void snapshot_trace(const kernel_info *k, const grid_launch *launch, launch_trace *trace) {
    bool explaining = runtime.watch >= WATCH_SAMPLE;
    snapshot estimate = start_snapshot(k, launch, (purpose){.estimating = true});
    bool checking = explaining && !checking_is_apart(launch->shape);
    if (checking)
        look_for_faults(k, launch, 0, &trace->findings);
    finding_list counted = {0};
    outcome o = end_snapshot(estimate, &counted);
    tell_tracing(NULL);
    trace->counts = o.counts;
    COPY_TEXT(trace->obstacle, o.why.text);
    FOR_FINDINGS(f, &counted) {
        if (f->type == FINDING_ACCESS)
            request_cost_add(&trace->total, &f->access.total, 1);
        if (explaining && !o.why.status && (f->type == FINDING_COST || !checking))
            findings_add(&trace->findings, *f);
    }
    findings_free(&counted);
}
