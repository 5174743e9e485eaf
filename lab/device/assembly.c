#include "lab/device/assembly.h"

#include "lab/base/files.h"
#include "lab/base/process.h"
#include "lab/base/text.h"
#include "lab/device/hostcc.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    FILE *out;
    const assembly_options *options;
    bool hidden; // inside a kernel that was not asked for
    // The source line that the next instruction is from, and the one that was last shown.
    char *place, *shown;
} listing;

static const char *unindented(const char *line) { return line + strspn(line, " \t"); }

// The file's name without its folders, from a line that has its path in quotes.
static char *quoted_name(const char *line) {
    const char *start = strchr(line, '"');
    char *path = start ? strndup(start + 1, strcspn(start + 1, "\"")) : text_copy("");
    char *name = text_copy(basename(path));
    free(path);
    return name;
}

// A line of the toolkit's headers leaves the place at the line that called it.
static bool note_place(listing *l, const char *file, long number) {
    const char *line = record_get(&l->options->sources, file);
    for (long i = 1; line && i < number; i++)
        line = strchr(line, '\n') ? strchr(line, '\n') + 1 : NULL;
    if (!line || !*line || number < 1)
        return false;
    line = unindented(line);
    free(l->place);
    l->place = text_format("// %s:%ld: %.*s", file, number, (int)strcspn(line, "\r\n"), line);
    return true;
}

static void write_instruction(listing *l, const char *text) {
    if (l->hidden)
        return;
    if (l->place && !(l->shown && text_equal(l->place, l->shown))) {
        fprintf(l->out, "%s\n", l->place);
        free(l->shown);
        l->shown = text_copy(l->place);
    }
    fprintf(l->out, "    %s\n", text);
}

// A C++ symbol has each name after its length.
static void begin_kernel(listing *l, const char *symbol) {
    const char *wanted = l->options->kernel;
    char *name = strndup(symbol, strcspn(symbol, "(:"));
    char *mangled = wanted ? text_format("%zu%s", strlen(wanted), wanted) : NULL;
    l->hidden = wanted && !text_equal(name, wanted) && !strstr(name, mangled);
    free(mangled);
    free(name);
    free(l->place);
    free(l->shown);
    l->place = l->shown = NULL;
}

static void write_line(const listing *l, const char *before, const char *text) {
    if (!l->hidden)
        fprintf(l->out, "%s%s\n", before, text);
}

static void write_ptx_line(listing *l, char *line, const record *files) {
    const char *text = unindented(line), *entry = strstr(line, ".entry ");
    for (char *tab = strchr(text, '\t'); tab; tab = strchr(tab, '\t'))
        *tab = ' ';
    if (entry)
        begin_kernel(l, entry + strlen(".entry "));
    if (text_starts(text, ".loc ")) {
        char *rest, file[24];
        snprintf(file, sizeof file, "%ld", strtol(text + strlen(".loc "), &rest, 10));
        note_place(l, record_get(files, file), strtol(rest, NULL, 10));
    } else if (text == line && !text_starts(text, "//")) {
        write_line(l, entry || strstr(line, ".func ") ? "\n" : "", text);
    } else if (*text == '.' && !text_starts(text, ".file")) {
        write_line(l, "    ", text);
    } else if (*text && *text != '.' && !text_starts(text, "//")) {
        write_instruction(l, text);
    }
}

// The stand-ins for the C++ headers leave many constants that nothing reads.
static bool is_unused_variable(const char *line, const char *ptx) {
    const char *symbol = text_starts(line, ".global") ? strstr(line, " _Z") : NULL;
    if (!symbol)
        return false;
    char *name = strndup(symbol + 1, strcspn(symbol + 1, " ;["));
    bool unused = !strstr(strstr(ptx, name) + 1, name);
    free(name);
    return unused;
}

void assembly_write_ptx(FILE *out, const char *ptx, const assembly_options *options) {
    listing l = {out, options};
    text_list lines = {0};
    text_list_split(&lines, ptx, "\n");
    record files = {0}; // by number
    for (size_t i = 0; i < lines.count; i++) {
        const char *text = unindented(lines.items[i]);
        if (text_starts(text, ".file")) {
            char number[24], *name = quoted_name(text);
            snprintf(number, sizeof number, "%ld", strtol(text + strlen(".file"), NULL, 10));
            record_set(&files, number, name);
            free(name);
        }
    }
    // The sections at the end are for debuggers.
    for (size_t i = 0; i < lines.count && !text_starts(unindented(lines.items[i]), ".section"); i++)
        if (!is_unused_variable(lines.items[i], ptx))
            write_ptx_line(&l, lines.items[i], &files);
    free(l.place);
    free(l.shown);
    record_free(&files);
    text_list_free(&lines);
}

// "/*0090*/               @P0 BRA `(.L_x_1) ;" becomes "0090  @P0 BRA `(.L_x_1)".
static void write_sass_instruction(listing *l, const char *text) {
    const char *address = text + strlen("/*"),
               *code = unindented(strstr(text, "*/") + strlen("*/"));
    int length = (int)strcspn(code, ";");
    while (length > 0 && code[length - 1] == ' ')
        length--;
    char *line = text_format("%.*s  %.*s", (int)strcspn(address, "*"), address, length, code);
    if (!text_starts(code, "NOP"))
        write_instruction(l, line);
    free(line);
}

static void write_disassembly(listing *l, const char *all) {
    text_list lines = {0};
    text_list_split(&lines, all, "\n");
    bool placed = false; // of several lines that inline each other, the innermost comes first
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *text = unindented(line);
        const char *number = text_starts(text, "//## File") ? strstr(text, "\", line ") : NULL;
        if (number && !placed) {
            char *file = quoted_name(text);
            placed = note_place(l, file, strtol(number + strlen("\", line "), NULL, 10));
            free(file);
        } else if (text_starts(line, ".text.")) {
            begin_kernel(l, line + strlen(".text."));
            write_line(l, "\n", line + strlen(".text."));
        } else if (text_starts(text, "/*") && strstr(text, "*/")) {
            write_sass_instruction(l, text);
            placed = false;
        } else if (text_starts(line, ".L_") || *line == '$') {
            write_line(l, "", line);
        } else if (text_starts(text, ".target")) {
            write_line(l, ".target ", unindented(text + strlen(".target")));
        }
    }
    text_list_free(&lines);
}

bool assembly_write_sass(FILE *out, const char *cubin, size_t size, const assembly_options *options,
                         failure *why) {
    char *tool = toolkit_program("nvdisasm");
    if (!tool)
        return failure_set(why, WL_UNAVAILABLE,
                           "SASS needs the CUDA toolkit's nvdisasm on the PATH; PTX does not");
    int fd = memfd_create("cubin", MFD_CLOEXEC), status = 0;
    bool good = write(fd, cubin, size) == (ssize_t)size || write_failed("the cubin", why);
    char *path = text_format("/proc/%d/fd/%d", (int)getpid(), fd);
    const char *words[] = {tool, "--print-code", "--print-line-info-inline", path, NULL};
    char *all = good ? process_output((process){words}, NULL, &status) : NULL;
    if (good && status != 0)
        good = failure_set(why, WL_UNAVAILABLE, "%s failed with status %d", tool, status);
    listing l = {out, options};
    if (good)
        write_disassembly(&l, all);
    free(l.place);
    free(l.shown);
    free(all);
    free(path);
    free(tool);
    close(fd);
    return good;
}
