#include "kernels/input_files.h"

#include <inttypes.h>
#include <string.h>

bool pass_on(wl_run *run, bool ok, const failure *why) {
    if (!ok)
        wl_fail(run, why->status, "%s", why->text);
    return ok;
}

bool input_size(wl_run *run, const char *parameter, matrix_size *found) {
    failure why = {0};
    return !wl_failed(run) &&
           pass_on(run, matrix_read_size(wl_text(run, parameter), found, &why), &why);
}

int64_t input_length(wl_run *run, const char *parameter) {
    matrix_size found;
    if (!input_size(run, parameter, &found))
        return 0;
    if (found.rows == 1 || found.cols == 1)
        return found.rows * found.cols;
    wl_fail(run, WL_BAD_INPUT, "%s is %" PRId64 " by %" PRId64 ", but %s must be one row or column",
            wl_text(run, parameter), found.rows, found.cols, parameter);
    return 0;
}

void input_resolve(wl_run *run, const char *parameter, const char *name, int64_t found) {
    int64_t asked = wl_integer(run, name);
    bool from_a_file = strcmp(wl_text(run, name), "auto") == 0;
    if (asked == found || (from_a_file && asked == WL_AUTO))
        wl_resolve(run, name, found);
    else if (from_a_file)
        wl_fail(run, WL_BAD_INPUT, "%s gives %s=%" PRId64 ", but the file before it gives %" PRId64,
                wl_text(run, parameter), name, found, asked);
    else
        wl_fail(run, WL_BAD_INPUT,
                "%s=%" PRId64 " disagrees with %s, where it is %" PRId64 "; %s=auto takes that",
                name, asked, wl_text(run, parameter), found, name);
}

bool input_fill(wl_run *run, const char *parameter) {
    if (has_file(run, parameter))
        wl_fill_from_file(run, parameter, wl_text(run, parameter));
    return has_file(run, parameter);
}
