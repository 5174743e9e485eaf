// Runs whose experiment is a whole program: see lab/model/program_rows.h.
#pragma once
#include "lab/engine/run.h"
#include "lab/program/gpu/choice.h"
#include "lab/program/observation.h"

// What a run copied back, to compare others with.
typedef struct {
    uint64_t key;
    record_list answers;
    double given_up_s; // if it was stopped, the time that it had been given
} known_answers;

// One run makes the rows of all variants, each of them once.
typedef struct {
    uint64_t key;
    observation seen;
    text_list served;
} latest_run;

// What the engine keeps between a program's runs. Starts as zeros.
typedef struct program_state {
    char *device_name, *card; // as for --device, and --card or NULL
    program_gpu gpu;          // its architecture is 0 until it is chosen
    known_answers own;        // with the program's own values
    known_answers emulated;   // of the latest run on the emulator, beside a GPU
    double wall_s;            // of the latest run
    latest_run latest[2];     // on the GPU, and on the emulator
} program_state;

// program.c
void program_run(wl_run *run, program_state *state);           // after plan_settings
void program_compile_ahead(wl_run *run, program_state *state); // likewise
void program_state_free(program_state *state);

// program_row.c. These count the kernels of the run's variant.
void program_report_times(wl_run *run, const observation *o, bool estimated);
void program_report_counts(wl_run *run, const observation *o); // of a run on the emulator

// program_verdict.c
void program_tell_findings(wl_run *run, const observation *o);
void program_judge(wl_run *run, const observation *o);
bool program_ran_well(const observation *o);
