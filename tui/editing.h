// The user's own kernels: forking a variant, asking for the editor, and running every save.
#pragma once
#include "tui/console.h"

// Watches the files of --source and the folders of --load.
void editing_open(console *c);
void editing_close(console *c);
void editing_update(console *c);

// Edits the variant's file if it is the user's, and else offers to copy it to one that is.
action editing_edit;
char *editing_path(const console *c); // for WISH_EDITOR; the caller frees it
