// warplab run and warplab tune: a series of runs, printed and saved as they finish.
#include "cli/columns.h"
#include "cli/resume.h"
#include "export/csv.h"
#include "export/recorded.h"
#include "lab/model/program_rows.h"
#include "lab/model/settings.h"
#include "views/format.h"
#include "views/result.h"
#include "views/table.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const arguments *arguments;
    workbench bench;
    series *series;
    csv_appender *csv;
    bool quiet;           // stdout holds the CSV and nothing else
    row_printer *printer; // NULL for a single run
    size_t not_ok;
    record first;
    record best;   // of a sweep
    size_t ranked; // its rows that have a time
    bool mixed;    // they are of several problems, so none is the best
    bool searching;
    record_list searched; // the rows of a search
} batch;

static const char *option(const batch *b, const char *name) {
    return record_get(&b->arguments->options, name);
}

static void skip_finished(batch *b, const char *path, record_list *rows) {
    size_t total = series_measure(b->series).total;
    resume_drop_outdated(rows, b->bench.experiment);
    size_t done = series_skip(b->series, rows, b->bench.device, &b->not_ok);
    if (b->not_ok == 0)
        complain("%s has %zu of the %zu runs already", path, done, total);
    else
        complain("%s has %zu of the %zu runs already; %zu of them %s not ok", path, done, total,
                 b->not_ok, b->not_ok == 1 ? "is" : "are");
}

static bool open_csv(batch *b, failure *why) {
    const char *path = option(b, "csv");
    bool resume = *option(b, "resume");
    b->quiet = text_equal(path, "-");
    if (resume && (!*path || b->quiet))
        return failure_set(why, WL_BAD_INPUT, "--resume needs --csv FILE, to see what is done");
    if (!*path)
        return true;
    record_list existing = {0};
    text_list warnings = {0};
    b->csv = csv_append_open(path, resume ? &existing : NULL, &warnings, why);
    for (size_t i = 0; i < warnings.count; i++)
        complain("%s", warnings.items[i]);
    if (b->csv && resume)
        skip_finished(b, path, &existing);
    text_list_free(&warnings);
    record_list_free(&existing);
    return b->csv != NULL;
}

// Where there is no estimate, a recording stands in.
static void print_result(const batch *b, const record *row) {
    record_list recorded = {0};
    if (row_emulated(row) && isnan(row_time(row)))
        recorded_load(record_get(row, "experiment"), &recorded, NULL);
    result_view view = {
        .row = row, .recorded = recorded_find(&recorded, row, client_catalogue(b->bench.client))};
    result_print(&view, (display[]){display_of(stdout)}, stdout);
    record_list_free(&recorded);
}

static void show(batch *b, const record *row, bool bad_input) {
    if (b->printer)
        row_printer_add(b->printer, row);
    else if (!b->quiet && !bad_input)
        print_result(b, row);
    fflush(stdout);
    if (bad_input || (b->quiet && !row_ok(row)))
        complain("%s", record_get(row, "message"));
}

static void keep_best(batch *b, const record *row) {
    if (isnan(row_time(row)) || row_answer_differs(row))
        return;
    const catalogue *c = client_catalogue(b->bench.client);
    if (b->ranked++ > 0)
        b->mixed |= row_comparison_key(row, c) != row_comparison_key(&b->best, c);
    if (b->ranked == 1 || row_time(row) < row_time(&b->best)) {
        record_free(&b->best);
        b->best = record_copy(row);
    }
}

static void print_best(const batch *b) {
    char *repeat = row_command(&b->best);
    printf("\nThe best of %zu takes %s:\n%s\n", b->ranked, format_row_time(&b->best).text, repeat);
    free(repeat);
}

// False if it was interrupted, or a row could not be saved.
static bool run_series(batch *b, failure *why) {
    bool going = true;
    for (job j; going && series_next(b->series, &j);) {
        j.dump = *option(b, "dump") ? option(b, "dump") : NULL;
        j.timeline = *option(b, "timeline");
        record row = {0};
        bool bad_before = b->bench.bad_input;
        if (!workbench_run(&b->bench, &j, b->series, &row, NULL))
            return false;
        series_tell(b->series, &row);
        going = !b->csv || csv_append(b->csv, &row, why);
        show(b, &row, b->bench.bad_input && !bad_before);
        b->not_ok += !row_ok(&row);
        if (b->first.size == 0)
            b->first = record_copy(&row);
        keep_best(b, &row);
        if (b->searching)
            record_list_take(&b->searched, &row);
        record_free(&row);
    }
    return going;
}

static int finish(batch *b, bool complete, bool all_well, const failure *why) {
    int status = why->status != WL_OK ? complain("%s", why->text)
                 : !complete          ? EXIT_INTERRUPTED
                 : b->bench.bad_input ? EXIT_USAGE
                 : all_well           ? EXIT_ALL_OK
                                      : EXIT_NOT_OK;
    if (status == EXIT_INTERRUPTED)
        complain("interrupted after %zu of %zu runs", series_measure(b->series).done,
                 series_measure(b->series).total);
    if (b->printer)
        row_printer_free(b->printer);
    csv_append_close(b->csv);
    series_free(b->series);
    record_free(&b->first);
    record_free(&b->best);
    record_list_free(&b->searched);
    workbench_close(&b->bench);
    return status;
}

static bool shard(batch *b, failure *why) {
    const char *text = option(b, "shard");
    if (!*text)
        return true;
    char *end;
    long k = strtol(text, &end, 10), n = *end == '/' ? strtol(end + 1, &end, 10) : 0;
    if (*end || k < 1 || k > n || n > SWEEP_LIMIT)
        return failure_set(why, WL_BAD_INPUT, "--shard takes K/N, with K from 1 to N, not '%.40s'",
                           text);
    series_shard(b->series, (size_t)k, (size_t)n);
    return true;
}

static void add_condition(batch *b) {
    char *range = text_format(WHERE_PREFIX "%s", option(b, "where"));
    if (record_has(&b->arguments->options, "where"))
        text_list_add(&b->bench.settings, range);
    free(range);
}

static int run(const arguments *a) {
    batch b = {a};
    if (!workbench_open(&b.bench, a, true))
        return EXIT_USAGE;
    failure why = {0};
    add_condition(&b);
    b.series = series_sweep(b.bench.experiment, NULL, &b.bench.settings, b.bench.device, &why);
    bool several = b.series && series_measure(b.series).total > 1;
    if (several && *option(&b, "dump"))
        failure_set(&why, WL_BAD_INPUT, "--dump takes one run, and this is a sweep of %zu",
                    series_measure(b.series).total);
    bool ready = why.status == WL_OK && columns_check_for_runs(&b.bench, a, &why) &&
                 shard(&b, &why) && open_csv(&b, &why);
    if (ready && (several || *option(&b, "columns")) && !b.quiet)
        b.printer =
            row_printer_new(b.bench.experiment, &b.bench.settings, option(&b, "columns"), stdout);
    bool complete = ready && run_series(&b, &why);
    if (complete && b.printer && b.ranked > 1 && !b.mixed && !*option(&b, "resume"))
        print_best(&b);
    return finish(&b, complete, b.not_ok == 0, &why);
}

#define WHERE_OPTION                                                                               \
    { "where", 0, "CONDITION", "only where this holds, as in 'BM * BN <= 4096'" }
#define CSV_OPTION                                                                                 \
    { "csv", 0, "FILE", "add the rows to FILE as they finish; - is stdout" }

const command run_command = {
    .name = "run",
    .usage = "EXPERIMENT|FILE.cu [name=values ...]",
    .summary = "one run, or a sweep over every combination",
    .details = "A value is 4096, 1e6, 2^20 or 64k (65536). Several are threads=64,128,256 or "
               "threads=32:1024:32 (a step) or n=2^10:2^20:x4 (a factor) or variant=all. Text and "
               "file names are never split: give the name again for another. warplab list "
               "EXPERIMENT shows the names. jacobi also takes -f FILE -i ROWS -j COLS -n "
               "ITERATIONS -k 1|2 -t TILE.",
    .options =
        (const option_info[]){
            CSV_OPTION,
            WHERE_OPTION,
            COLUMNS_OPTION,
            {"resume", 0, NULL, "skip the runs that FILE has from this device and this code"},
            {"shard", 0, "K/N", "run the K-th of N parts of the sweep"},
            {"dump", 0, "DIR", "write the inputs and the output as Matrix Market files"},
            {"timeline", 0, NULL, "fill the timeline column, for show --plot"},
            COUNTS_OPTION,
            SAMPLES_OPTION,
            {0}},
    .uses_worker = true,
    .run = run,
};

static bool same_launch(const record *a, const record *b) {
    for (field f = {0}; row_next_parameter(a, &f);)
        if (!record_is(b, f.name, f.value))
            return false;
    return true;
}

// The fastest of the rows before the last, among those with `winner`'s launch or else the others.
static const record *fastest(const record_list *rows, const record *winner, bool same) {
    const record *best = NULL;
    for (const record *row = rows->items; row + 1 < rows->items + rows->count; row++)
        if (same_launch(row, winner) == same && (same || !row_answer_differs(row)) &&
            row_time(row) < (best ? row_time(best) : INFINITY))
            best = row;
    return best;
}

// Every time in the table that is below the winner's last one is accounted for.
static void print_winner(const batch *b, const record *winner) {
    FILE *stream = b->quiet ? stderr : stdout;
    display d = display_of(stream);
    const record *own = fastest(&b->searched, winner, true) ?: winner;
    const record *rival = fastest(&b->searched, winner, false);
    bool steady = text_equal(format_row_time(own).text, format_row_time(winner).text);
    char *heading = steady
                        ? text_format("The best of %zu runs:", b->searched.count)
                        : text_format("The best of %zu runs took %s in the search. Measured again:",
                                      b->searched.count, format_row_time(own).text);
    fputc('\n', stream);
    display_line(&d, stream, ROLE_PLAIN, heading);
    free(heading);
    result_print(&(result_view){.row = winner, .baseline = row_ok(&b->first) ? &b->first : NULL},
                 &d, stream);
    if (rival && row_time(rival) < row_time(own) &&
        !text_equal(format_row_time(rival).text, format_row_time(own).text)) {
        bool once = true;
        for (size_t i = 0; i < b->searched.count; i++)
            once &= &b->searched.items[i] == rival || !same_launch(&b->searched.items[i], rival);
        char *note =
            text_format(rival == b->searched.items && once
                            ? row_of_program(rival)
                                  ? "The file's own values took %s, but they are not a candidate."
                                  : "The automatic launch took %s, but it is not a candidate."
                            : "Another launch took %s once, but did worse when repeated.",
                        format_row_time(rival).text);
        display_line(&d, stream, ROLE_PLAIN, note);
        free(note);
    }
    char *repeat = row_command(winner);
    fprintf(stream, "%s\n", repeat);
    free(repeat);
}

static const char *why_no_winner(const record_list *rows) {
    size_t ok = 0, timed = 0, differing = 0;
    for (size_t i = 0; i < rows->count; i++) {
        ok += row_ok(&rows->items[i]);
        differing +=
            row_ok(&rows->items[i]) &&
            (row_answer_differs(&rows->items[i]) ||
             (row_of_program(rows->items) &&
              !record_is(&rows->items[i], "bytes_in", record_get(rows->items, "bytes_in"))));
        timed += !isnan(row_time(&rows->items[i]));
    }
    if (ok == 0)
        return "no launch was ok";
    if (timed == 0)
        return "these runs have no estimated time to be ranked by";
    if (differing > 0 && differing + 1 >= ok)
        return "every candidate that was ok changes the program's answer or its size";
    if (ok > 1 || !row_ok(rows->items) ||
        (rows->count > 1 && same_launch(rows->items, &rows->items[rows->count - 1])))
        return "the fastest launch was not ok when it ran again";
    return rows->count == 1 ? "no candidate ran within the budget and the condition"
                            : "only the automatic launch was ok, and it is not a candidate";
}

static int tune(const arguments *a) {
    batch b = {a, .searching = true};
    failure why = {0};
    double budget_s = a->client.files.count ? PROGRAM_TUNE_SECONDS : 10;
    if (*option(&b, "budget") && !option_seconds("budget", option(&b, "budget"), &budget_s, &why))
        return complain("%s", why.text);
    if (!workbench_open(&b.bench, a, true))
        return EXIT_USAGE;
    add_condition(&b);
    b.series =
        series_tune(b.bench.experiment, NULL, &b.bench.settings, b.bench.device, budget_s, &why);
    bool ready = b.series && columns_check_for_runs(&b.bench, a, &why) && open_csv(&b, &why);
    if (!is_program_name(b.bench.experiment->name))
        text_list_split(&b.bench.settings, "threads=1,2 blocks=1,2 tile=1,2", " "); // shows them
    if (ready && !b.quiet)
        b.printer =
            row_printer_new(b.bench.experiment, &b.bench.settings, option(&b, "columns"), stdout);
    bool complete = ready && run_series(&b, &why);
    const record *winner = complete ? series_winner(b.series) : NULL;
    if (winner)
        print_winner(&b, winner);
    else if (complete)
        complain("there is no winner: %s", why_no_winner(&b.searched));
    return finish(&b, complete, winner != NULL, &why);
}

const command tune_command = {
    .name = "tune",
    .usage = "EXPERIMENT|FILE.cu [name=values ...]",
    .summary = "search for the fastest launch or constants",
    .details =
        "A list or range gives any parameter its candidates. Threads, blocks and tile are searched "
        "too, unless one value fixes them. The baseline is the first run, with the defaults. The "
        "last row is the winner, measured again. The exit status is 0 if there is one. A run that "
        "changes a whole program's answer is passed over.",
    .options = (const option_info[]){{"budget", 0, "SECONDS",
                                      "how long to search (10; for a program, 120)"},
                                     CSV_OPTION,
                                     WHERE_OPTION,
                                     COLUMNS_OPTION,
                                     COUNTS_OPTION,
                                     SAMPLES_OPTION,
                                     {0}},
    .uses_worker = true,
    .run = tune,
};
