#include "cli/resume.h"

#include "lab/device/kernel.h"
#include <stdlib.h>
#include <string.h>

// Where the file that a row ran is now. A plan may have chosen another than its variant's own.
static char *source_now(const record *row, const experiment_info *e, const variant_info *v) {
    const char *source = record_get(row, "source"), *folder = record_get(row, "folder");
    bool inside = *folder && text_starts(source, folder) && source[strlen(folder)] == '/';
    return v->origin == ORIGIN_LOADED && inside
               ? text_format("%s%s", e->folder, source + strlen(folder))
               : text_copy(v->source);
}

// `hashes` has the files that were read already.
static bool is_current(const record *row, const experiment_info *e, record *hashes) {
    const variant_info *v = catalogue_variant(e, record_get(row, "variant"), NULL);
    const char *then = record_get(row, "source_hash");
    if (!v || v->origin == ORIGIN_BUILT_IN)
        return true;
    if (v->origin == ORIGIN_PROGRAM)
        return text_equal(then, e->host_hash);
    // The first release wrote no hash for a refused run, and none of an experiment's C code.
    if (!*then)
        return record_is(row, "status", "invalid") || !*v->source;
    char *path = source_now(row, e, v);
    if (!record_has(hashes, path)) {
        char *hash = kernel_file_hash(path, e->folder, e->host_hash);
        record_set(hashes, path, hash);
        free(hash);
    }
    bool same = text_starts(record_get(hashes, path), then);
    free(path);
    return same;
}

void resume_drop_outdated(record_list *rows, const experiment_info *e) {
    record hashes = {0};
    size_t kept = 0;
    for (size_t i = 0; i < rows->count; i++) {
        if (is_current(&rows->items[i], e, &hashes))
            rows->items[kept++] = rows->items[i];
        else
            record_free(&rows->items[i]);
    }
    rows->count = kept;
    record_free(&hashes);
}
