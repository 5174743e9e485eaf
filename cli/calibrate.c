// warplab calibrate: measures the GPU at hand, and writes its card.
#include "cli/command.h"
#include "lab/base/files.h"
#include "lab/estimate/card.h"
#include "lab/model/rows.h"
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// The card's text, or NULL.
static char *measure(workbench *w, const char *name, failure *why) {
    record row = {0};
    char *text = NULL, *brief = origin_brief(record_get(w->device, "device"));
    if (!workbench_run(w, &(job){JOB_CALIBRATE}, NULL, &row, NULL)) {
        failure_set(why, WL_CANCELLED, "interrupted");
    } else if (!row_ok(&row)) {
        failure_set(why, row_status(&row), "%s", record_get(&row, "message"));
    } else {
        record_set(&row, "name", *name ? name : brief);
        text = card_text(&row, why);
    }
    free(brief);
    record_free(&row);
    return text;
}

static int run(const arguments *a) {
    const char *path = record_get(&a->options, "output"), *name = record_get(&a->options, "name");
    bool to_file = *path && !text_equal(path, "-");
    if (a->words.count > 0)
        return complain("calibrate takes no '%.40s'; name the file with -o", a->words.items[0]);
    if (strpbrk(name, "#\r\n") || strlen(name) > 32)
        return complain("a card's name has up to 32 characters, and no #");
    if (to_file && access(path, F_OK) == 0)
        return complain("%s exists already, and is left as it is", path);
    arguments on_gpu = *a;
    if (!a->client.device || text_equal(a->client.device, "auto"))
        on_gpu.client.device = "cuda";
    workbench w;
    if (!workbench_open(&w, &on_gpu, false))
        return EXIT_USAGE;
    failure why = {0};
    char *text = measure(&w, name, &why);
    workbench_close(&w);
    if (text && !to_file)
        fputs(text, stdout);
    else if (text && write_new_file(path, text, &why))
        printf("Wrote %s. Give it to any command with --card.\n", path);
    free(text);
    return why.status == WL_OK          ? EXIT_ALL_OK
           : why.status == WL_CANCELLED ? EXIT_INTERRUPTED
                                        : complain("%s", why.text);
}

const command calibrate_command = {
    .name = "calibrate",
    .usage = "-o FILE",
    .summary = "measure this GPU, so that times can be estimated for it",
    .details = "It runs microbenchmarks for a few seconds, on a card that nothing else should be "
               "using. With --card FILE, a machine that has no GPU then plans and estimates for "
               "this one.",
    .options =
        (const option_info[]){
            {"output", 'o', "FILE", "the card's file; - is stdout, the default"},
            {"name", 0, "NAME", "what estimates call it; the GPU's name by default"},
            {0}},
    .uses_worker = true,
    .run = run,
};
