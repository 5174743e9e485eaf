#include "lab/base/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

bool failure_set(failure *why, wl_status status, const char *format, ...) {
    if (!why || why->status != WL_OK)
        return false;
    va_list values;
    va_start(values, format);
    vsnprintf(why->text, sizeof why->text, format, values);
    va_end(values);
    why->status = status;
    return false;
}

const char *status_name(wl_status status) {
    static const char *const names[] = {
        [WL_OK] = "ok",
        [WL_WRONG] = "wrong",
        [WL_INVALID] = "invalid",
        [WL_UNAVAILABLE] = "unavailable",
        [WL_COMPILE_ERROR] = "compile-error",
        [WL_FAULT] = "fault",
        [WL_TIMEOUT] = "timeout",
        [WL_DIVERGED] = "diverged",
        [WL_BAD_INPUT] = "invalid",
        [WL_CANCELLED] = "cancelled",
    };
    return names[status];
}

wl_status status_named(const char *name) {
    wl_status status = WL_OK;
    while (status < WL_CANCELLED && strcmp(status_name(status), name) != 0)
        status++;
    return status;
}
