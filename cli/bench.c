// warplab bench: `tuned` against the originals, the vendor's libraries and the card's ceilings.
#include "cli/bench.h"

#include "cli/command.h"
#include "export/csv.h"
#include "lab/base/process.h"
#include "lab/model/rows.h"
#include "lab/model/settings.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const arguments *arguments;
    bench_case *cases;
    size_t case_count;
    bench_table table;
    record_list rows;
    workbench lab;
    csv_appender *csv; // or NULL
} bench;

static const char *option(const bench *b, const char *name) {
    return record_get(&b->arguments->options, name);
}

// ---- Choosing the cases ----

static bool whole_option(const bench *b, const char *name, double least, double most,
                         double *value) {
    if (!*option(b, name))
        return true;
    *value = record_number(&b->arguments->options, name);
    if (*value >= least && *value <= most && *value == floor(*value))
        return true;
    complain("--%s takes a whole number from %.0f to %.0f, not '%s'", name, least, most,
             option(b, name));
    return false;
}

// Keeps the cases of the experiments that were named, if any were.
static bool keep_named(bench *b) {
    const text_list *named = &b->arguments->words;
    bool *wanted = allocate(b->case_count, sizeof *wanted), known = true;
    for (size_t word = 0; word < named->count && known; word++) {
        known = false;
        for (size_t i = 0; i < b->case_count; i++)
            if (text_equal(b->cases[i].experiment, named->items[word]))
                known = wanted[i] = true;
        if (!known)
            complain("bench has no case of '%s'; it measures %s", named->items[word],
                     b->table.layout == BENCH_SIZES
                         ? "gemv, zdot and jacobi at other sizes"
                         : "gemv, zdot, jacobi, sparse, romberg and frames");
    }
    size_t kept = 0;
    for (size_t i = 0; i < b->case_count; i++)
        if (wanted[i] || !named->count)
            b->cases[kept++] = b->cases[i];
    b->case_count = kept;
    free(wanted);
    return known;
}

static bool choose_cases(bench *b) {
    double sizes = 0, seed = 1;
    if (!whole_option(b, "sizes", 3, 1000, &sizes) || !whole_option(b, "seed", 0, 1e15, &seed))
        return false;
    if (sizes ? *option(b, "markdown") : *option(b, "seed")) {
        complain(sizes ? "--markdown is for the standard cases, not for --sizes"
                       : "--seed draws the cases of --sizes, which is not given");
        return false;
    }
    if (sizes) {
        b->case_count = (size_t)sizes;
        b->cases = bench_random_cases(b->case_count, (uint64_t)seed);
        b->table.layout = BENCH_SIZES;
    } else {
        b->cases = bench_standard_cases(&b->case_count);
        b->table.layout = *option(b, "markdown") ? BENCH_MARKDOWN : BENCH_STANDARD;
    }
    return keep_named(b);
}

// ---- Romberg's peer, a program of its own since CUB needs nvcc ----

static char *cub_program(const bench *b) {
    if (*option(b, "cub"))
        return realpath(option(b, "cub"), NULL);
    char *self = realpath("/proc/self/exe", NULL);
    if (!self)
        return NULL;
    char *beside = text_format("%.*s/tests/cub_peer", (int)(strrchr(self, '/') - self), self);
    char *found = realpath(beside, NULL);
    free(beside);
    free(self);
    return found;
}

// Adds `cub_us` to a row of romberg. The peer prints "HOT_US COLD_US CARD". Returns NULL, or why
// there is no figure.
static const char *add_cub_time(const bench *b, record *row) {
    char *program = cub_program(b);
    if (!program)
        return "tests/cub_peer, which needs nvcc, was not found; name it with --cub";
    const char *words[] = {program, record_get(row, "panels"), record_get(row, "levels"), NULL};
    int status;
    char *answer = process_output((process){words}, NULL, &status), card[128] = "";
    double hot = 0, cold = 0;
    bool answered = sscanf(answer, "%lf %lf %127[^\n]", &hot, &cold, card) == 3;
    free(answer);
    free(program);
    if (status != 0 || !answered)
        return "the peer program failed";
    if (!record_is(row, "device", card))
        return "the peer ran on another card; choose one with CUDA_VISIBLE_DEVICES";
    record_setf(row, "cub_us", "%g", record_is(row, "cache", "hot") ? hot : cold);
    return NULL;
}

// ---- Measuring. Each step returns EXIT_ALL_OK to go on. ----

static int measure(bench *b, const bench_case *c, const char *variant, const char *cache) {
    char *request =
        text_format("%s variant=%s cache=%s %s", c->experiment, variant, cache, c->settings);
    record row = {0};
    bool finished = workbench_run(&b->lab, &(job){JOB_TIME, request}, NULL, &row, NULL);
    free(request);
    if (!finished)
        return EXIT_INTERRUPTED;
    if (c->peer == PEER_CUB && text_equal(variant, "tuned") && row_ok(&row)) {
        const char *problem = add_cub_time(b, &row);
        if (problem && text_equal(cache, "hot"))
            complain("no time for CUB: %s", problem);
    }
    failure why = {0};
    bool saved = !b->csv || csv_append(b->csv, &row, &why);
    record_list_take(&b->rows, &row);
    return saved ? EXIT_ALL_OK : complain("%s", why.text);
}

static int measure_case(bench *b, const bench_case *c) {
    const char *variants[] = {c->original, bench_vendor(c), "tuned"};
    int status = EXIT_ALL_OK;
    for (size_t i = 0; i < COUNT_OF(variants) && status == EXIT_ALL_OK; i++) {
        if (!variants[i])
            continue;
        status = measure(b, c, variants[i], "hot");
        if (status == EXIT_ALL_OK && b->table.layout != BENCH_SIZES &&
            row_ok(&b->rows.items[b->rows.count - 1]))
            status = measure(b, c, variants[i], "cold");
    }
    return status;
}

static int measure_all(bench *b) {
    record ceilings = {0};
    if (!workbench_run(&b->lab, &(job){JOB_CEILINGS}, NULL, &ceilings, NULL))
        return EXIT_INTERRUPTED;
    record_set(&ceilings, "device", record_get(b->lab.device, "device"));
    bench_table_start(&b->table, &ceilings);
    record_free(&ceilings);
    for (size_t i = 0; i < b->case_count; i++) {
        int status = measure_case(b, &b->cases[i]);
        if (status != EXIT_ALL_OK)
            return status;
        bench_table_add(&b->table, &b->cases[i], &b->rows);
    }
    bench_table_end(&b->table);
    return EXIT_ALL_OK;
}

// Rows for stdout are held back, since its header needs the columns of every experiment.
static int measure_and_save(bench *b) {
    const char *path = option(b, "csv");
    bool to_stdout = text_equal(path, "-");
    failure why = {0};
    if (to_stdout)
        b->table.stream = stderr;
    else if (*path && !(b->csv = csv_append_open(path, NULL, NULL, &why)))
        return complain("%s", why.text);
    int status = measure_all(b);
    csv_append_close(b->csv);
    if (to_stdout && b->rows.count && !csv_print(stdout, b->rows.items, b->rows.count, &why))
        return complain("%s", why.text);
    return status;
}

static int run_on_card(bench *b) {
    if (!workbench_open(&b->lab, b->arguments, false))
        return EXIT_USAGE;
    int status = EXIT_NOT_OK;
    if (record_is(b->lab.device, "backend", "cuda"))
        status = measure_and_save(b);
    else
        complain("every case is skipped: bench needs a GPU, since emulated times say nothing about "
                 "one. --from FILE.csv prints a saved run");
    workbench_close(&b->lab);
    return status;
}

static int print_saved(bench *b, const char *path) {
    if (*option(b, "csv"))
        return complain("--from measures nothing, so there is nothing for --csv to write");
    failure why = {0};
    text_list warnings = {0};
    bool loaded = csv_load(path, &b->rows, &warnings, &why);
    for (size_t i = 0; i < warnings.count; i++)
        complain("%s", warnings.items[i]);
    text_list_free(&warnings);
    if (!loaded)
        return complain("%s", why.text);
    if (!b->rows.count)
        return complain("%s has no rows", path);
    const char *device = record_get(&b->rows.items[0], "device");
    for (size_t i = 0; i < b->rows.count; i++)
        if (!record_is(&b->rows.items[i], "backend", "cuda") ||
            !record_is(&b->rows.items[i], "device", device))
            return complain("the rows of %s are not all from one GPU", path);
    record card = {0};
    record_setf(&card, "device", "%s, as saved in %s", device, path);
    bench_table_start(&b->table, &card);
    record_free(&card);
    for (size_t i = 0; i < b->case_count; i++)
        bench_table_add(&b->table, &b->cases[i], &b->rows);
    bench_table_end(&b->table);
    return EXIT_ALL_OK;
}

static int run(const arguments *a) {
    bench b = {.arguments = a, .table = {stdout}};
    int status = EXIT_USAGE;
    if (choose_cases(&b))
        status = *option(&b, "from") ? print_saved(&b, option(&b, "from")) : run_on_card(&b);
    free(b.cases);
    record_list_free(&b.rows);
    return status == EXIT_ALL_OK && b.table.failed ? EXIT_NOT_OK : status;
}

static const option_info options[] = {
    {"csv", 0, "FILE", "add the result rows to FILE; - is stdout"},
    {"sizes", 0, "N", "N random sizes up to 1 GiB against cuBLAS instead"},
    {"seed", 0, "SEED", "draws the sizes (default 1)"},
    {"from", 0, "FILE", "print the table of a saved run; needs no GPU"},
    {"markdown", 0, NULL, "print the table as Markdown"},
    {"cub", 0, "PROGRAM", "romberg's peer (default: tests/cub_peer beside warplab)"},
    {0},
};

const command bench_command = {
    .name = "bench",
    .usage = "[EXPERIMENT ...]",
    .summary = "tuned against the vendor libraries and the card's ceilings",
    .details = "Measures the card's ceilings. Then, on sixteen cases or those of the experiments "
               "named, checks and times the original program's kernel, the vendor's library and "
               "tuned, with a hot and a cold cache. What does not fit the card is skipped. The "
               "floors and goals are those of an H100, and missing one is no error.",
    .options = options,
    .uses_worker = true,
    .run = run,
};
