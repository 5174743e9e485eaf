#include "lab/model/fork.h"

#include "cli/command.h"

#include <stdlib.h>

static bool copy_variant(const catalogue *c, char *const *words, failure *why) {
    const experiment_info *e = catalogue_experiment(c, words[0], why);
    const variant_info *v = e ? catalogue_variant(e, words[1], why) : NULL;
    if (!v || !fork_write(e, v, words[2], why))
        return false;
    char *use = fork_arguments(e, words[2]);
    printf("Copied %s/%s. Edit the copy, then:\n\n"
           "  warplab %s\n"
           "  warplab run %s\n"
           "  warplab check %s\n",
           e->name, v->name, use, use, use);
    free(use);
    return true;
}

static int run(const arguments *a) {
    if (a->words.count != 3)
        return complain("fork takes an experiment, a variant and a new file: "
                        "warplab fork gemv tree mine.cu");
    failure why = {0};
    client *c = client_open(&a->client, &why);
    if (!c)
        return complain("%s", why.text);
    bool copied = copy_variant(client_catalogue(c), a->words.items, &why);
    client_close(c);
    return copied ? EXIT_ALL_OK : complain("%s", why.text);
}

const command fork_command = {
    .name = "fork",
    .usage = "EXPERIMENT VARIANT FILE.cu",
    .summary = "copy a variant's kernel to edit",
    .details = "The new file opens with a comment that names the variant and tells its arguments "
               "and launch. With --source FILE.cu it runs as one more variant, launched by the "
               "same host code and checked against the same reference. No file is overwritten.",
    .uses_worker = true,
    .run = run,
};
