// Follows the #include lines of a user's code. Compilers get copies of the headers, in one flat
// list, and a hash tells when any of them has changed. Conditions are not evaluated: a header that
// #if leaves out counts too, and one that is not found is left for the compiler to report.
#pragma once
#include "lab/base/record.h"
#include "lab/base/text.h"

enum { HEADER_LIMIT = 2000 };

typedef struct {
    // The caller sets these, and the rest starts as zeros.
    text_list folders; // searched after the includer's own, and before $CPATH
    bool (*built_in)(
        const char *name);  // a header that $CPATH cannot replace; NULL to ignore $CPATH
    const record *replaced; // by a header's real path: the text to take for it; or NULL
    uint64_t hash;          // each header's text is added to it, once

    // The copies. One from `folders` keeps its name, and the others get new ones. There is none of
    // a <header> on $CPATH, which belongs to a library and is only hashed.
    text_list names, texts;
    text_list files, file_names; // the real path of each header seen, and its copy's name or ""
} header_set;

// Adds the headers that `text`, the file at `path`, includes at any depth. Returns the text with
// the copies' names in its #include lines, which the caller frees; or NULL.
char *headers_gather(header_set *set, const char *path, const char *text, failure *why);
// Adds a header that nothing includes, whose text is the hash. With it, the copies change whenever
// a library's header does.
void headers_seal(header_set *set);
void headers_free(header_set *set);

// The text after a #line, so that a compiler's messages and __FILE__ name `path`. The caller frees
// it.
char *text_with_file_name(const char *path, const char *text);

// The folders of $CPATH, and of its likes for C and C++.
text_list header_search_path(void);
