// What `run --resume` takes for done.
#pragma once
#include "cli/command.h"

// Drops the rows of a user's kernel or experiment whose code is no longer what they ran.
void resume_drop_outdated(record_list *rows, const experiment_info *e);
