// Every run is added to the day's result file under $XDG_STATE_HOME/warplab as it ends.
#pragma once
#include "export/csv.h"

// Starts as zeros.
typedef struct {
    csv_appender *file; // opened by the first row
    char *path;
    size_t saved, unsaved;
} journal;

// False if the row could not be saved; the next one tries again.
bool journal_add(journal *j, const record *row, failure *why);
void journal_close(journal *j);
