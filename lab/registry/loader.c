#include "lab/registry/loader.h"

#include "lab/base/files.h"
#include "lab/base/includes.h"
#include "lab/device/hostcc.h"
#include "lab/registry/descriptor.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FILE_LIMIT = 256 }; // C files in a folder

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
    header_set set;  // the C files are added to its copies
    text_list units; // their names, spelled so that none is taken for an option
} host_code;

static bool add_file(host_code *code, const char *folder, const char *name, failure *why) {
    bool unit = text_ends(name, ".c");
    if (unit && code->units.count == FILE_LIMIT)
        return failure_set(why, WL_BAD_INPUT, "it has more than %d C files", FILE_LIMIT);
    char *path = text_format("%s/%s", folder, name);
    char *text = read_text_file(path, SOURCE_LIMIT, why);
    if (text && unit)
        code->set.hash = text_hash_string(code->set.hash, text);
    char *renamed = text && unit ? headers_gather(&code->set, path, text, why) : NULL;
    bool good = unit ? renamed != NULL : text != NULL;
    if (good && text_list_find(&code->set.names, name) == code->set.names.count) {
        text_list_add(&code->set.names, name);
        text_list_add(&code->set.texts, unit ? renamed : text);
    }
    if (unit) {
        char *word = text_format("%s%s", isalnum((unsigned char)name[0]) ? "" : "./", name);
        text_list_add(&code->units, word);
        free(word);
    }
    free(renamed);
    free(text);
    free(path);
    return good;
}

static bool is_interface(const char *name) { return text_equal(basename(name), "warplab.h"); }

// The folder's other headers come last. Only an #include that a macro spells can need them.
static bool gather(host_code *code, const char *folder, const text_list *names, failure *why) {
    code->set = (header_set){.built_in = is_interface, .hash = TEXT_HASH_START};
    text_list_add(&code->set.folders, folder);
    for (const char *const *end = (const char *const[]){".c", ".h", NULL}; *end; end++)
        for (size_t i = 0; i < names->count; i++)
            if (text_ends(names->items[i], *end) && !is_interface(names->items[i]) &&
                !add_file(code, folder, names->items[i], why))
                return false;
    headers_seal(&code->set);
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
    const header_set *set = &code->set;
    embedded_file *files = allocate(set->names.count + 2, sizeof *files);
    files[0] = (embedded_file){"warplab.h", embedded_text("lab/warplab.h")};
    files[1] = (embedded_file){"lab/warplab.h", files[0].text};
    for (size_t i = 0; i < set->names.count; i++)
        files[i + 2] = (embedded_file){set->names.items[i], set->texts.items[i]};
    host_build recipe = {.files = files, .file_count = set->names.count + 2, .arguments = words};
    bool built = host_library_open(library, &recipe, why);
    free(files);
    return built;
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

static const wl_experiment *load(const char *folder, const text_list *names, uint64_t *hash,
                                 failure *why) {
    host_code code = {0};
    host_library library = {0};
    bool built = gather(&code, folder, names, why) && build(&code, &library, why);
    *hash = code.set.hash;
    headers_free(&code.set);
    text_list_free(&code.units);
    if (!built)
        return NULL;
    const wl_experiment *e = find_descriptor(library.handle, folder, why);
    if (e && descriptor_check(e, names, why))
        return e;
    host_library_close(&library);
    return NULL;
}

const wl_experiment *loader_open(const char *folder, uint64_t *hash, failure *why) {
    text_list names = {0};
    failure reason = {0};
    const wl_experiment *e =
        list_folder(folder, &names, &reason) ? load(folder, &names, hash, &reason) : NULL;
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
