#include "tui/model/journal.h"

#include "lab/base/files.h"
#include <stdlib.h>
#include <time.h>

static bool open_file(journal *j, failure *why) {
    char *folder = user_folder("XDG_STATE_HOME", ".local/state");
    if (!folder)
        return failure_set(why, WL_UNAVAILABLE,
                           "no folder for it can be made under $XDG_STATE_HOME or $HOME");
    char day[32];
    time_t now = time(NULL);
    strftime(day, sizeof day, "%F", localtime(&now));
    free(j->path);
    j->path = text_format("%s/journal-%s.csv", folder, day);
    free(folder);
    j->file = csv_append_open(j->path, NULL, NULL, why);
    return j->file != NULL;
}

bool journal_add(journal *j, const record *row, failure *why) {
    bool saved = (j->file || open_file(j, why)) && csv_append(j->file, row, why);
    j->saved += saved;
    j->unsaved += !saved;
    return saved;
}

void journal_close(journal *j) {
    csv_append_close(j->file);
    free(j->path);
    *j = (journal){0};
}
