#include "lab/model/program_rows.h"

#include "lab/model/parameters.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const wl_column program_columns[] = {
    {"launches", "of the kernels whose time the row has"},
    {"kernels", "each as name;launches;grid;block;time in us, with a space between two"},
    {"bytes_in", "copied to the device"},
    {"bytes_out", "copied to the host"},
    {"answer_hash", "of what it copies to the host; equal only if every byte is"},
    {"build", "the program's further files, and its -I and -D"},
    {0},
};

bool is_program_name(const char *experiment) { return text_ends(experiment, ".cu"); }

bool row_of_program(const record *row) { return is_program_name(record_get(row, "experiment")); }

bool is_program_file(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && text_position(".cu,.cpp,.cc,.cxx,.c", ending) >= 0;
}

bool program_rows_take_name(const char *name) {
    for (const wl_column *c = program_columns; c->name; c++)
        if (text_equal(c->name, name))
            return true;
    return text_position("experiment,variant,recorded," NVCC_FLAGS "," PROGRAM_ARGUMENTS, name) >=
           0;
}

void kernel_entry_write(FILE *stream, const kernel_entry *k) {
    for (const char *c = k->name; *c; c++)
        if (!isspace((unsigned char)*c) && *c != ';')
            fputc(*c, stream);
    fprintf(stream, ";%.0f;%s;%s;", k->launches, k->grid, k->block);
    if (!isnan(k->us))
        fprintf(stream, "%.6g", k->us);
}

bool kernel_entry_read(const char **at, kernel_entry *k) {
    *at += strspn(*at, " ");
    char *entry = text_format("%.*s", (int)strcspn(*at, " "), *at);
    *at += strlen(entry);
    text_list parts = {0};
    text_list_split(&parts, entry, ";");
    bool whole = parts.count >= 4;
    if (whole) {
        *k = (kernel_entry){.launches = strtod(parts.items[1], NULL),
                            .us = parts.count > 4 ? strtod(parts.items[4], NULL) : NAN};
        COPY_TEXT(k->name, parts.items[0]);
        COPY_TEXT(k->grid, parts.items[2]);
        COPY_TEXT(k->block, parts.items[3]);
    }
    text_list_free(&parts);
    free(entry);
    return whole;
}

bool kernel_names_equal(const char *a, const char *b) {
    for (;; a++, b++) {
        a += strspn(a, " ");
        b += strspn(b, " ");
        if (*a != *b || !*a)
            return *a == *b;
    }
}

bool variant_has_kernel(const char *variant, const char *kernel) {
    const char *end = kernel + strcspn(kernel, "< "), *start = end;
    while (start > kernel && start[-1] != ':')
        start--;
    return text_equal(variant, WHOLE_PROGRAM) ||
           (strlen(variant) == (size_t)(end - start) && text_starts(start, variant));
}

bool row_answer_differs(const record *row) {
    return row_of_program(row) && record_number(row, "error") > record_number(row, "tolerance");
}
