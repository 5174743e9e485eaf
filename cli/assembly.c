// warplab ptx and warplab sass: what the GPU's compiler makes of a kernel.
#include "cli/command.h"
#include "lab/model/rows.h"

static int print_listing(const workbench *bench, const record *row) {
    if (!row_ok(row)) {
        complain("%s", record_get(row, "message"));
        return bench->bad_input ? EXIT_USAGE : EXIT_NOT_OK;
    }
    printf("// %s\n%s", record_get(row, "request"), record_get(row, "listing"));
    return EXIT_ALL_OK;
}

static int list(const arguments *a, job_kind kind) {
    workbench bench;
    if (!workbench_open(&bench, a, true))
        return EXIT_USAGE;
    failure why = {0};
    series *runs = series_sweep(bench.experiment, NULL, &bench.settings, bench.device, &why);
    int status = runs ? EXIT_ALL_OK : complain("%s", why.text);
    for (job j; status == EXIT_ALL_OK && series_next(runs, &j);) {
        record row = {0};
        status = workbench_run(&bench, &(job){kind, j.request}, NULL, &row, NULL)
                     ? print_listing(&bench, &row)
                     : EXIT_INTERRUPTED;
        record_free(&row);
    }
    series_free(runs);
    workbench_close(&bench);
    return status;
}

static int list_ptx(const arguments *a) { return list(a, JOB_PTX); }

static int list_sass(const arguments *a) { return list(a, JOB_SASS); }

#define DETAILS                                                                                    \
    "Each source line comes before its instructions. Without a GPU, the code is for the card of "  \
    "the estimates, or for nvcc_flags=-arch=sm_80 and the like. Of a whole program it shows "      \
    "every "                                                                                       \
    "kernel, or the one that --kernel NAME picks. It needs the CUDA toolkit"

const command ptx_command = {
    .name = "ptx",
    .usage = "EXPERIMENT|FILE.cu [name=value ...]",
    .summary = "a kernel as PTX, the compiler's portable assembly",
    .details = DETAILS ".",
    .uses_worker = true,
    .run = list_ptx,
};

const command sass_command = {
    .name = "sass",
    .usage = "EXPERIMENT|FILE.cu [name=value ...]",
    .summary = "a kernel as SASS, the instructions that the GPU runs",
    .details = DETAILS ", with its nvdisasm.",
    .uses_worker = true,
    .run = list_sass,
};
