// A program that is ended by --timeout or Ctrl-C first tells where it was, which for an endless
// loop is the loop.
#pragma once

void interrupt_install(void);
void interrupt_note_kernel(const char *name); // that is running now, or NULL
