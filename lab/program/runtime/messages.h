// GCC's messages about a translated program, as they should be about the user's text.
#pragma once

// Without columns, which the translation has moved, and without the emulator's own names and files.
// The caller frees it.
char *messages_tidy(const char *log);
