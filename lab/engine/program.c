#include "lab/engine/program.h"

#include "lab/engine/trace.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "lab/program/answers.h"
#include "lab/program/observer.h"
#include "lab/program/source.h"
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

// A user may have changed a value because the program is too slow with its own. So the run with
// those gets this long, or so many times as long as the latest run took.
enum { REFERENCE_SECONDS = 5, REFERENCE_FACTOR = 10 };

typedef struct {
    wl_run *run;
    program_state *state;
    program_source source;
    const char *doing;
    char stage[160];
} session;

typedef struct {
    const program *program;
    bool emulated;
    watch_level watch;
    double timeout_s;
    const char *purpose; // of a run whose output is not shown; NULL for the row's own
} attempt;

static double timeout_of(const wl_run *run) {
    return run->job->timeout_s > 0 ? run->job->timeout_s : USUAL_TIMEOUT_S;
}

static bool keep_going(void *context, const record *progress) {
    session *s = context;
    if (record_has(progress, "kernel"))
        snprintf(s->stage, sizeof s->stage, "%s %s", s->doing, record_get(progress, "kernel"));
    else
        COPY_TEXT(s->stage, s->doing);
    s->run->stage = s->stage;
    return wl_progress(s->run, record_number(progress, "share"));
}

static bool build(session *s, const attempt *a, program_start *start, failure *why) {
    program_state *state = s->state;
    const char *card = state->card ? state->card : engine_card(s->run->engine)->name;
    if (a->emulated)
        return program_build_emulated(a->program, *card ? card : NULL, a->watch, start, why);
    return (state->gpu.architecture || program_gpu_choose(state->device_name, &state->gpu, why)) &&
           program_build_on(&state->gpu, a->program, a->watch, start, why);
}

static bool build_quietly(session *s, const attempt *a, program_start *start, failure *why) {
    int log = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    dup2(nowhere, STDERR_FILENO);
    bool built = build(s, a, start, why);
    dup2(log, STDERR_FILENO);
    close(nowhere);
    close(log);
    return built;
}

static bool observe(session *s, const attempt *a, observation *o, failure *why) {
    program_start start = {0};
    s->doing = a->purpose ? a->purpose : a->watch > WATCH_TIMES ? "tracing" : "running";
    run_stage(s->run, "compiling");
    bool ended = !wl_failed(s->run) && (a->purpose ? build_quietly : build)(s, a, &start, why) &&
                 program_observe(
                     &start, &(observer){a->timeout_s, a->purpose != NULL, keep_going, s}, o, why);
    s->run->stage = "running";
    program_start_free(&start);
    return ended;
}

static uint64_t key_of(const session *s, const attempt *a) {
    const program *p = a->program;
    uint64_t key = text_hash_string(TEXT_HASH_START + a->emulated, s->source.hash);
    key = text_hash(key, p->texts.bytes, p->texts.size);
    for (size_t i = 0; i < p->nvcc_flags.count; i++)
        key = text_hash_string(key, p->nvcc_flags.items[i]);
    for (size_t i = 0; i < p->flags.count + p->arguments.count; i++)
        key = text_hash_string(key, i < p->flags.count ? p->flags.items[i]
                                                       : p->arguments.items[i - p->flags.count]);
    return key;
}

static void remember(known_answers *known, uint64_t key, const observation *o) {
    record_list_free(&known->answers);
    *known = (known_answers){key};
    for (size_t i = 0; program_ran_well(o) && i < o->answers.count; i++) {
        record copy = record_copy(&o->answers.items[i]);
        record_list_take(&known->answers, &copy);
    }
}

static void learn_answers(session *s, const attempt *a, known_answers *known) {
    uint64_t key = key_of(s, a);
    if (known->key == key && !(known->given_up_s > 0 && a->timeout_s > 2 * known->given_up_s))
        return;
    observation o = {0};
    failure why = {0};
    if (!observe(s, a, &o, &why))
        record_list_free(&o.answers);
    if (!wl_failed(s->run))
        remember(known, key, &o);
    if (why.status == WL_TIMEOUT)
        known->given_up_s = a->timeout_s;
    observation_free(&o);
}

// This run comes before the row's, so that the files that the program leaves are the row's.
static void learn_own_answers(session *s, const attempt *main) {
    program own;
    program_with_values(&s->source, &(record){0}, &own);
    text_list_free(&own.arguments);
    own.arguments = main->program->arguments;
    double seconds = fmax(REFERENCE_SECONDS, REFERENCE_FACTOR * s->state->wall_s);
    learn_answers(s,
                  &(attempt){&own, main->emulated, WATCH_TIMES, fmin(seconds, main->timeout_s),
                             "running with its own values"},
                  &s->state->own);
    own.arguments = (text_list){0};
    program_free(&own);
}

// Returns the number of a copy that differs, or 0.
static double report_error(wl_run *run, const observation *o, const known_answers *known) {
    answer_difference d;
    if (!answers_compare(&o->answers, &known->answers, &d))
        return 0;
    run_set(run, "error", d.error);
    run_set(run, "tolerance", d.tolerance > 0 || d.error > 0 ? d.tolerance : NAN);
    return d.error > d.tolerance ? d.number : 0;
}

static const observation *observe_or_reuse(session *s, const attempt *a) {
    latest_run *latest = &s->state->latest[a->emulated];
    const char *variant = s->run->variant_info->name;
    uint64_t key = key_of(s, a) + a->watch;
    if (latest->key != key || text_list_find(&latest->served, variant) < latest->served.count) {
        observation_free(&latest->seen);
        text_list_free(&latest->served);
        latest->key = 0;
        if (!observe(s, a, &latest->seen, &s->run->failure))
            return NULL;
        latest->key = key;
        s->state->wall_s = latest->seen.wall_s;
    }
    text_list_add(&latest->served, variant);
    return &latest->seen;
}

static void trace(session *s, attempt *a) {
    wl_run *run = s->run;
    a->emulated = true;
    a->watch = run->job->kind == JOB_TRACE_ALL ? WATCH_ALL : WATCH_SAMPLE;
    record_set(run->row, "backend", "emulated");
    const observation *o = observe_or_reuse(s, a);
    if (!o && run->failure.status == WL_TIMEOUT)
        program_tell_findings(run, &s->state->latest[true].seen);
    if (!o)
        return;
    remember(&s->state->emulated, key_of(s, a), o);
    program_report_times(run, o, true);
    program_report_counts(run, o);
    program_tell_findings(run, o);
    program_judge(run, o);
}

static void add_counts(session *s, attempt a) {
    observation o = {0};
    a = (attempt){a.program, true, WATCH_SAMPLE, a.timeout_s, "tracing"};
    if (observe(s, &a, &o, NULL))
        program_report_counts(s->run, &o);
    observation_free(&o);
}

static void measure(session *s, attempt *a, bool changed) {
    wl_run *run = s->run;
    bool against_emulator = run->job->kind == JOB_CHECK && !a->emulated;
    if (against_emulator)
        learn_answers(s, &(attempt){a->program, true, WATCH_TIMES, a->timeout_s, "emulating"},
                      &s->state->emulated);
    else if (changed)
        learn_own_answers(s, a);
    const observation *o = observe_or_reuse(s, a);
    if (!o)
        return;
    if (!changed)
        remember(&s->state->own, key_of(s, a), o);
    program_report_times(run, o, a->emulated);
    if (a->emulated)
        program_report_counts(run, o);
    program_judge(run, o);
    if (wl_failed(run) && run->failure.status != WL_WRONG)
        return;
    double copy = report_error(run, o, against_emulator ? &s->state->emulated : &s->state->own);
    if (copy > 0 && against_emulator)
        wl_fail(run, WL_WRONG, "copy %.0f to the host differs between the GPU and the emulator",
                copy);
    else if (copy > 0)
        run_warn(run,
                 "the answer differs from that with the file's own values, in copy %.0f to "
                 "the host",
                 copy);
    if (!a->emulated && run->job->counts && !wl_failed(run))
        add_counts(s, *a);
}

// The catalogue may be older than the file.
static bool has_parameters(session *s) {
    const experiment_info *e = s->run->info;
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++) {
        bool found = p->kind > WL_REAL;
        for (size_t i = 0; i < s->source.parameter_count; i++)
            found |= text_equal(s->source.parameters[i].name, p->name);
        if (!found)
            wl_fail(s->run, WL_INVALID, "%s has been edited, and has no constant %s now", e->name,
                    p->name);
    }
    return !wl_failed(s->run);
}

static void report_build(wl_run *run, const program *p) {
    char *files = words_format(&p->files, 1), *flags = words_format(&p->flags, 0);
    record_setf(run->row, "build", "%s%s%s", files, *files && *flags ? " " : "", flags);
    free(files);
    free(flags);
}

void program_run(wl_run *run, program_state *state) {
    session s = {run, state};
    if (run->job->dump) {
        wl_fail(run, WL_BAD_INPUT,
                "--dump is for an experiment's arrays, and a program declares none");
        return;
    }
    report_build(run, &run->engine->registry->program);
    if (!program_source_read(&s.source, &run->engine->registry->program, &run->failure))
        return;
    record_set(run->row, "source_hash", s.source.hash);
    run_send_draft(run);
    program p;
    bool changed = program_with_values(&s.source, &run->settings, &p);
    text_list_free(&p.arguments);
    attempt a = {&p, run->limits.emulated, WATCH_TIMES, timeout_of(run)};
    bool ready = has_parameters(&s) && words_parse(record_get(&run->settings, PROGRAM_ARGUMENTS),
                                                   &p.arguments, &run->failure);
    if (ready && (run->job->kind == JOB_TRACE || run->job->kind == JOB_TRACE_ALL))
        trace(&s, &a);
    else if (ready)
        measure(&s, &a, changed);
    program_free(&p);
    program_source_free(&s.source);
}

void program_compile_ahead(wl_run *run, program_state *state) {
    session s = {run, state};
    if (!program_source_read(&s.source, &run->engine->registry->program, &run->failure))
        return;
    program p;
    program_with_values(&s.source, &run->settings, &p);
    attempt a = {&p, run->limits.emulated, WATCH_TIMES};
    program_start start = {0};
    if (run->claim(key_of(&s, &a)))
        build(&s, &a, &start, &run->failure);
    program_start_free(&start);
    program_free(&p);
    program_source_free(&s.source);
}

void program_state_free(program_state *state) {
    free(state->device_name);
    free(state->card);
    record_list_free(&state->own.answers);
    record_list_free(&state->emulated.answers);
    for (size_t i = 0; i < COUNT_OF(state->latest); i++) {
        observation_free(&state->latest[i].seen);
        text_list_free(&state->latest[i].served);
    }
}
