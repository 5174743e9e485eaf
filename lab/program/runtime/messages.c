#include "lab/program/runtime/messages.h"

#include "lab/base/text.h"
#include "lab/program/runtime/headers.h"
#include <stdlib.h>
#include <string.h>

// A message that has both of the first two becomes the third.
static const char *const sentences[][3] = {
    {"emulator_configure", "",
     "a launch takes <<<blocks, threads>>>, and then perhaps shared bytes and a stream"},
    {"invalid operands of types 'void(", "'operator<<'",
     "a launch has three brackets on each side: <<<blocks, threads>>>"},
    {"storage size of", "isn't constant",
     "a __shared__ or static array needs a constant size; for one that a launch chooses, write "
     "extern __shared__ and []"},
};

// "FILE:LINE:COLUMN: error: TEXT", where `mark` is at ": error: " or ": note: ".
static void write_message(FILE *out, char *line, char *mark) {
    char *column = memrchr(line, ':', (size_t)(mark - line));
    bool has_column = column && memchr(line, ':', (size_t)(column - line));
    fwrite(line, 1, (size_t)((has_column ? column : mark) - line), out);
    for (size_t i = 0; i < COUNT_OF(sentences); i++)
        if (strstr(mark, sentences[i][0]) && strstr(mark, sentences[i][1])) {
            fprintf(out, ": error: %s\n", sentences[i][2]);
            return;
        }
    fprintf(out, "%s\n", mark);
}

char *messages_tidy(const char *log) {
    char *tidy;
    size_t size;
    FILE *out = open_memstream(&tidy, &size);
    text_list lines = {0};
    text_list_split(&lines, log, "\n");
    bool shown = true; // the latest message
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i];
        char *error = strstr(line, ": error: ") ?: strstr(line, ": fatal error: "),
             *mark = error ?: strstr(line, ": note: ");
        bool own = strstr(line, HEADER_FOLDER) || strstr(line, "warplab_body");
        if (*line == ' ') { // a quoted line has a number, and one with carets has none
            if (shown && strtol(line, NULL, 10) > 0)
                fprintf(out, "%s\n", line);
        } else if (mark) {
            if ((shown = error || !own))
                write_message(out, line, mark);
        } else if (!own && !text_starts(line, "In file included from")) {
            fprintf(out, "%s\n", line);
        }
    }
    text_list_free(&lines);
    fclose(out);
    return tidy;
}
