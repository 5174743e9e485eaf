// A subcommand, and what all of them share. Results go to stdout and messages to stderr.
#pragma once
#include "lab/model/findings.h"
#include "lab/series/series.h"
#include "lab/worker/client.h"

enum { EXIT_ALL_OK = 0, EXIT_NOT_OK = 1, EXIT_USAGE = 2, EXIT_INTERRUPTED = 130 };

// A list of options ends with an empty entry.
typedef struct {
    const char *name;  // without the dashes
    char letter;       // or 0
    const char *value; // "FILE" if it takes one, "[FILE]" if it is "-" when left out; or NULL
    const char *help;
} option_info;

typedef struct {
    text_list words;       // what is not an option, after the command's name
    record options;        // the command's own, by long name; "yes" for one without a value
    client_options client; // from --device, --card, --timeout, --source and --load
} arguments;

typedef struct {
    const char *name;
    const char *usage;   // what follows the name
    const char *summary; // one line
    const char *details; // a paragraph for `warplab NAME --help`, or NULL
    const option_info *options;
    bool uses_worker; // takes --device, --card, --timeout, --source and --load
    int (*run)(const arguments *a);
} command;

extern const command console_command, list_command, devices_command, run_command, tune_command,
    bench_command, show_command, compare_command, report_command, explain_command, fork_command,
    check_command, grade_command, lesson_command, new_command, calibrate_command, exec_command,
    ptx_command, sass_command;

// Prints "warplab: " and a sentence. Returns EXIT_USAGE.
int complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

#define CARD_OPTION                                                                                \
    { "card", 0, "NAME|FILE", "the card that the emulator plans and estimates for (h100)" }
// A command that lists this option needs nothing more: the workbench sets job.counts.
#define COUNTS_OPTION                                                                              \
    { "counts", 0, NULL, "on a GPU, also trace each run for its limits, sectors and conflicts" }
#define SAMPLES_OPTION                                                                             \
    { "samples", 0, NULL, "fill the samples_us column with each single time" }

// Reads the value of an option such as --timeout.
bool option_seconds(const char *name, const char *text, double *seconds, failure *why);

// What a batch command that runs kernels works with. While it is open, Ctrl-C only sets a flag.
typedef struct {
    client *client;
    const record *device;
    const experiment_info *experiment; // named by the first word; NULL if `named` was false
    text_list settings;                // the words after it
    bool counts, samples;              // --counts and --samples, for every job
    bool bad_input;                    // some row's input could not be read
    text_list program_output;          // the lines of the latest run in a program's series
} workbench;

// Complains and returns false on failure. Says so on stderr if `auto` fell back on the emulator.
bool workbench_open(workbench *w, const arguments *a, bool named);
// The same in silence.
bool workbench_start(workbench *w, const arguments *a, bool named, failure *why);
void workbench_close(workbench *w);
// Runs a job to its final row, passing the log to stderr and showing progress there if it is a
// terminal. `findings` and `of` (the series that the job is from) may be NULL. False on Ctrl-C.
// In a series, a program's output is left out if it is that of the run before.
bool workbench_run(workbench *w, const job *j, const series *of, record *row,
                   finding_list *findings);
