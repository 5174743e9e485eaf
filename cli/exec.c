// warplab exec: builds a whole program, and becomes it.
#include "cli/command.h"
#include "lab/device/nvcc_flags.h"
#include "lab/model/settings.h"
#include "lab/program/gpu/choice.h"
#include "lab/program/observer.h"
#include "lab/program/source.h"
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool read_setting(const program_source *s, const char *word, record *values, failure *why) {
    char *name = text_copy(word), *typed = name, *value = NULL;
    strsep(&typed, "=");
    text_list names = {0};
    for (size_t i = 0; i < s->parameter_count; i++)
        text_list_add(&names, s->parameters[i].name);
    size_t at = text_list_find(&names, name);
    if (text_equal(name, NVCC_FLAGS)) {
        text_list flags = {0};
        if (nvcc_flags_read(typed, &flags, why))
            record_set(values, name, typed);
        text_list_free(&flags);
    } else if (at < names.count) {
        wl_parameter p = program_parameter_described(&s->parameters[at]);
        if ((value = value_parse(&p, typed, why)) && value_check_limits(&p, value, why))
            record_set(values, name, value);
    } else if (names.count > 0) {
        unknown_name(why, "constant", name, &names);
    } else {
        failure_set(why, WL_BAD_INPUT, "the program has no constants, so %s cannot be set", name);
    }
    text_list_free(&names);
    free(value);
    free(name);
    return why->status == WL_OK;
}

static bool read_program(const arguments *a, program *p, failure *why) {
    program own = {a->client.files, a->client.flags, a->client.arguments};
    program_source source;
    if (!program_source_read(&source, &own, why))
        return false;
    record values = {0};
    bool good = true;
    for (size_t i = 1; good && i < a->words.count; i++)
        good = read_setting(&source, a->words.items[i], &values, why);
    program_with_values(&source, &values, p);
    record_free(&values);
    program_source_free(&source);
    return good;
}

static bool build(const arguments *a, const program *p, program_start *start, failure *why) {
    const char *device = a->client.device ? a->client.device : "auto";
    program_gpu gpu;
    failure absent = {0};
    if (!text_equal(device, "cpu") && program_gpu_choose(device, &gpu, &absent))
        return program_build_on(&gpu, p, WATCH_NOTHING, start, why);
    if (text_starts(device, "cuda"))
        return failure_set(why, absent.status, "%s", absent.text);
    if (absent.status != WL_OK)
        complain("running on the emulator: %s", absent.text);
    return program_build_emulated(p, a->client.card, WATCH_NOTHING, start, why);
}

// Returns only on failure. An alarm outlasts the exec.
static void become(program_start *start, double timeout_s, failure *why) {
    for (size_t i = 0; i < start->environment.count; i++)
        putenv(start->environment.items[i]);
    char **words = allocate(start->words.count + 1, sizeof(char *));
    for (size_t i = 0; i < start->words.count; i++)
        words[i] = start->words.items[i];
    signal(SIGXFSZ, SIG_DFL);
    alarm(timeout_s > 0 ? (unsigned)(timeout_s + 0.999) : 0);
    execv(words[0], words);
    failure_set(why, WL_UNAVAILABLE, "cannot start the program: %s", strerror(errno));
    free(words);
}

static int run(const arguments *a) {
    if (a->client.files.count == 0)
        return complain("exec takes a CUDA program: warplab exec FILE.cu");
    failure why = {0};
    program p = {0};
    program_start start = {0};
    if (read_program(a, &p, &why) && build(a, &p, &start, &why))
        become(&start, a->client.timeout_s, &why);
    program_start_free(&start);
    program_free(&p);
    bool usage = why.status == WL_BAD_INPUT || why.status == WL_INVALID;
    complain("%s%s%s", usage ? "" : status_name(why.status), usage ? "" : ": ", why.text);
    return usage ? EXIT_USAGE : EXIT_NOT_OK;
}

const command exec_command = {
    .name = "exec",
    .usage = "FILE.cu [FILE ...] [NAME=value ...] [-- ARGUMENT ...]",
    .summary = "build a whole CUDA program and run it, with or without a GPU",
    .details = "As nvcc FILE.cu && ./a.out would: stdin, stdout and the exit status are the "
               "program's own, and it has no time limit without --timeout. -I DIR and -D "
               "NAME[=VALUE] are as for nvcc, and the usual rest of its line may stay. NAME=value "
               "changes a constant, in a copy of the "
               "text. The console, list, run, tune, explain and check take a program in the same "
               "words, and --kernel NAME for one of its kernels.",
    .uses_worker = true,
    .run = run,
};
