#include "cli/output.h"

#include "cli/command.h"
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDTH = 79 };

void print_wrapped(const char *text, int column, int indent) {
    while (*text) {
        int gap = (int)strspn(text, " "), word = (int)strcspn(text + gap, " \n");
        if (column > indent && column + gap + word > WIDTH) {
            column = printf("\n%*s", indent, "") - 1;
            text += gap;
            gap = 0;
        }
        column += printf("%.*s", gap + word, text);
        text += gap + word;
        if (*text == '\n' && *++text)
            column = printf("\n%*s", indent, "") - 1;
    }
    putchar('\n');
}

void print_term(const char *term, int width, const char *text) {
    print_wrapped(text, printf("  %-*s  ", width - 1, term), width + 3);
}

// A message may quote a file, which must not get to drive the terminal.
void print_harmless(const char *before, const char *text) {
    char *line = text_copy(text);
    for (char *c = line; *c; c++)
        if (((unsigned char)*c < ' ' && *c != '\t' && *c != '\n') || *c == 127)
            *c = '?';
    fflush(stdout);
    fprintf(stderr, "%s%s\n", before, line);
    free(line);
}

int complain(const char *format, ...) {
    char text[4096];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    print_harmless("warplab: ", text);
    return EXIT_USAGE;
}

void mute_output(int saved[2]) {
    fflush(NULL);
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (int i = 0; i < 2; i++) {
        saved[i] = fcntl(STDOUT_FILENO + i, F_DUPFD_CLOEXEC, 0);
        dup2(nowhere, STDOUT_FILENO + i);
    }
    close(nowhere);
}

void restore_output(const int saved[2]) {
    fflush(NULL);
    for (int i = 0; i < 2; i++) {
        dup2(saved[i], STDOUT_FILENO + i);
        close(saved[i]);
    }
}
