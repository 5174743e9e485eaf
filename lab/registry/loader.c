#include "lab/registry/loader.h"

#include "lab/base/files.h"
#include "lab/device/hostcc.h"
#include "lab/registry/descriptor.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 256 }; // C files and headers in a folder

// Editors keep their locks and backups under such names.
static int visible(const struct dirent *entry) { return !strchr(".#", entry->d_name[0]); }

static bool list_folder(const char *folder, text_list *names, failure *why) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, visible, alphasort);
    if (count < 0)
        return failure_set(why, WL_BAD_INPUT, "%s",
                           errno == ENOTDIR ? "--load takes a folder, and this is a file"
                                            : strerror(errno));
    for (int i = 0; i < count; i++) {
        text_list_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

typedef struct {
    embedded_file files[FILE_LIMIT + 2];
    size_t count;
    text_list texts; // owns those of the files
    text_list units; // the C files, spelled so that none is taken for an option
} host_code;

static bool add_file(host_code *code, const char *folder, const char *name, failure *why) {
    if (code->count == COUNT_OF(code->files))
        return failure_set(why, WL_BAD_INPUT, "it has more than %d C files and headers",
                           FILE_LIMIT);
    char *path = text_format("%s/%s", folder, name);
    char *text = read_text_file(path, SOURCE_LIMIT, why);
    free(path);
    if (!text)
        return false;
    text_list_add(&code->texts, text);
    free(text);
    code->files[code->count++] = (embedded_file){name, code->texts.items[code->texts.count - 1]};
    if (text_ends(name, ".c")) {
        char *unit = text_format("%s%s", isalnum((unsigned char)name[0]) ? "" : "./", name);
        text_list_add(&code->units, unit);
        free(unit);
    }
    return true;
}

static bool gather(host_code *code, const char *folder, const text_list *names, failure *why) {
    const char *header = embedded_text("lab/warplab.h");
    code->files[code->count++] = (embedded_file){"warplab.h", header};
    code->files[code->count++] = (embedded_file){"lab/warplab.h", header};
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        // A copy of warplab.h, kept for an editor's sake, may be of another release.
        bool wanted =
            text_ends(name, ".c") || (text_ends(name, ".h") && !text_equal(name, "warplab.h"));
        if (wanted && !add_file(code, folder, name, why))
            return false;
    }
    return code->units.count > 0 ||
           failure_set(why, WL_BAD_INPUT,
                       "it has no .c file; `warplab new DIR` writes an experiment to start from");
}

static bool build(const host_code *code, host_library *library, failure *why) {
    // With -Bsymbolic a user's `size` or `index` is their own, whatever the C library has.
    static const char *const flags[] = {"-std=gnu11",
                                        "-O3",
                                        "-march=native",
                                        "-g",
                                        "-fopenmp",
                                        "-Wall",
                                        "-Werror=implicit-function-declaration",
                                        "-Werror=incompatible-pointer-types",
                                        "-Werror=int-conversion",
                                        "-Werror=return-type",
                                        "-Wl,-Bsymbolic"};
    const char *words[COUNT_OF(flags) + FILE_LIMIT + 2] = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        words[count++] = flags[i];
    for (size_t i = 0; i < code->units.count; i++)
        words[count++] = code->units.items[i];
    words[count] = "-lm";
    host_build recipe = {.files = code->files, .file_count = code->count, .arguments = words};
    return host_library_open(library, &recipe, why);
}

// A folder that is meant for kernels/ names its descriptor after itself.
static const wl_experiment *find_descriptor(void *handle, const char *folder, failure *why) {
    const wl_experiment *e = dlsym(handle, "experiment");
    char *path = e ? NULL : realpath(folder, NULL);
    if (path) {
        char *symbol = text_format("%s_experiment", strrchr(path, '/') + 1);
        e = dlsym(handle, symbol);
        free(symbol);
        free(path);
    }
    if (!e)
        failure_set(why, WL_BAD_INPUT,
                    "none of its .c files defines `const wl_experiment experiment` (not static)");
    return e;
}

static const wl_experiment *load(const char *folder, const text_list *names, failure *why) {
    host_code code = {0};
    host_library library = {0};
    bool built = gather(&code, folder, names, why) && build(&code, &library, why);
    text_list_free(&code.texts);
    text_list_free(&code.units);
    if (!built)
        return NULL;
    const wl_experiment *e = find_descriptor(library.handle, folder, why);
    if (e && descriptor_check(e, names, why))
        return e;
    host_library_close(&library);
    return NULL;
}

const wl_experiment *loader_open(const char *folder, failure *why) {
    text_list names = {0};
    failure reason = {0};
    const wl_experiment *e =
        list_folder(folder, &names, &reason) ? load(folder, &names, &reason) : NULL;
    text_list_free(&names);
    if (!e)
        failure_set(why, reason.status, "cannot load %s: %s", folder, reason.text);
    return e;
}

// What follows "// warplab:" on the first line that begins so, however it is spaced; or NULL.
static const char *after_marker(const char *text, int *line) {
    for (*line = 1; *text; ++*line) {
        int length = 0;
        const char *start = text + strspn(text, " \t");
        if (text_starts(start, "//")) {
            start += strspn(start, "/ \t");
            if (strncasecmp(start, "warplab", strlen("warplab")) == 0)
                length = strlen("warplab") + strspn(start + strlen("warplab"), " \t");
        }
        if (length > 0 && start[length] == ':')
            return start + length + 1;
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
    return NULL;
}

bool loader_fork_line(const char *path, const char *text, char **experiment, char **variant,
                      failure *why) {
    int line = 0;
    const char *rest = after_marker(text, &line);
    if (!rest)
        return failure_set(why, WL_BAD_INPUT,
                           "%s has no line such as \"// warplab: gemv/tree\" to name the variant "
                           "that it replaces; `warplab fork` writes one",
                           path);
    char *names = text_format("%.*s", (int)strcspn(rest, "\r\n"), rest);
    text_list words = {0};
    text_list_split(&words, names, " \t/");
    bool sound = words.count >= 2 && strchr(names, '/') && descriptor_title_name(words.items[0]) &&
                 descriptor_title_name(words.items[1]);
    if (sound) {
        *experiment = text_copy(words.items[0]);
        *variant = text_copy(words.items[1]);
    }
    text_list_free(&words);
    free(names);
    return sound || failure_set(why, WL_BAD_INPUT,
                                "%s:%d: this line must name an experiment and a variant, as in "
                                "\"// warplab: gemv/tree\"",
                                path, line);
}
