// Plain text for people: wrapped at 80 columns on stdout, or a message on stderr.
#pragma once

// Continues a line that has reached `column`, indents the following ones, and ends the last.
void print_wrapped(const char *text, int column, int indent);
// "  term   text", with the term padded to `width`.
void print_term(const char *term, int width, const char *text);
// A line on stderr, with control characters replaced.
void print_harmless(const char *before, const char *text);

// Sends stdout and stderr nowhere. `saved` gets what restore_output needs.
void mute_output(int saved[2]);
void restore_output(const int saved[2]);
