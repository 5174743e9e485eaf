#include "lab/program/runtime/report.h"

#include "lab/base/index.h"
#include "lab/base/process.h"
#include "lab/program/runtime/headers.h"
#include "lab/program/runtime/runtime.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

enum { OWN_DESCRIPTORS = 64 }; // above those that the program expects to get

static int events = -1;
static hash_index told;

void report_open(void) {
    if (runtime.watch == WATCH_NOTHING)
        return;
    events = fcntl(PROGRAM_EVENTS, F_DUPFD_CLOEXEC, OWN_DESCRIPTORS);
    close(PROGRAM_EVENTS);
}

record event_of(const char *kind) {
    record event = {0};
    record_append(&event, "event", kind);
    return event;
}

void event_send(record *event) {
    uint32_t size = (uint32_t)event->size;
    char *bytes = allocate(sizeof size + size, 1);
    memcpy(bytes, &size, sizeof size);
    memcpy(bytes + sizeof size, event->bytes, size);
    ssize_t count = events;
    for (size_t done = 0; count >= 0 && done < sizeof size + size; done += (size_t)count)
        count = TEMP_FAILURE_RETRY(write(events, bytes + done, sizeof size + size - done));
    free(bytes);
    record_free(event);
}

static bool is_news(uint64_t hash) {
    size_t known = told.count;
    return index_add(&told, hash) == known;
}

void report_note(const char *format, ...) {
    va_list values;
    va_start(values, format);
    char *text = text_vformat(format, values);
    va_end(values);
    record event = event_of("note");
    record_append(&event, "text", text);
    if (!is_news(text_hash_string(TEXT_HASH_START, text)))
        record_free(&event);
    else if (runtime.watch == WATCH_NOTHING)
        dprintf(STDERR_FILENO, "warplab: %s\n", text);
    if (event.size)
        event_send(&event);
    free(text);
}

const char *path_as_given(const char *path) {
    size_t length = strlen(runtime.folder);
    return text_starts(path, runtime.folder) && path[length] == '/' ? path + length + 1 : path;
}

place place_of(uintptr_t code) {
    place found = {0};
    COPY_TEXT(found.file, runtime.file);
    const symbol *function = symbol_holding(program_symbols(), (void *)(code - 1));
    if (!function)
        return found;
    char address[32];
    snprintf(address, sizeof address, "%#lx",
             (unsigned long)(code - 1 - load_address(&runtime.library)));
    const char *words[] = {"addr2line", "--inlines", "-e", runtime.library.path, address, NULL};
    int status;
    char *places = process_output((process){words}, NULL, &status), *rest = places;
    for (char *line; !found.line && (line = strsep(&rest, "\n"));) {
        char *colon = strrchr(line, ':');
        if (!colon || strstr(line, HEADER_FOLDER) || strstr(line, "/include/c++/") ||
            text_starts(line, "/usr/include/") || strstr(line, "/thrust/"))
            continue;
        *colon = '\0';
        if ((found.line = (int)strtol(colon + 1, NULL, 10)))
            COPY_TEXT(found.file, path_as_given(line));
    }
    free(places);
    return found;
}

uintptr_t users_code(void *const *frames, int count) {
    enum { INTERRUPTED = 2 }; // after the handler and the system's way back from it
    for (int i = INTERRUPTED; i < count; i++) {
        uintptr_t code = (uintptr_t)frames[i] + (i == INTERRUPTED);
        if (place_of(code).line)
            return code;
    }
    return 0;
}

void report_finding(const char *file, const finding *f) {
    if (runtime.watch == WATCH_NOTHING) {
        char *message = fault_message(file, f);
        dprintf(STDERR_FILENO, "warplab: %s\n", message);
        free(message);
        return;
    }
    record event = finding_encode(f);
    record_append(&event, "event", "finding");
    record_append(&event, "file", file);
    event_send(&event);
}

void report_mistake(mistake m, const char *format, ...) {
    if (!is_news(text_hash(m.code, &m.kind, sizeof m.kind)))
        return;
    if (!m.warning)
        is_news(m.code);
    place at = place_of(m.code);
    finding f = {FINDING_FAULT, at.line, .fault = {m.kind, m.warning}};
    COPY_TEXT(f.kernel, m.kernel ? m.kernel : "");
    va_list values;
    va_start(values, format);
    vsnprintf(f.fault.detail, sizeof f.fault.detail, format, values);
    va_end(values);
    report_finding(at.file, &f);
}

bool was_reported(uintptr_t code) { return index_find(&told, code) < told.count; }
