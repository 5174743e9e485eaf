#include "cli/submissions.h"

#include "lab/base/files.h"
#include "lab/model/program_rows.h"
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEEPEST = 4 }; // folders within a submission

static int is_visible(const struct dirent *e) {
    return *e->d_name != '.' && !text_equal(e->d_name, "__MACOSX");
}

static bool list_folder(const char *folder, text_list *paths, failure *why) {
    struct dirent **entries;
    int count = scandir(folder, &entries, is_visible, versionsort);
    if (count < 0)
        return read_failed(folder, why);
    for (int i = 0; i < count; i++) {
        char *path =
            text_format("%s%s%s", folder, text_ends(folder, "/") ? "" : "/", entries[i]->d_name);
        text_list_add(paths, path);
        free(path);
        free(entries[i]);
    }
    free((void *)entries);
    return true;
}

bool is_folder(const char *path) {
    struct stat file;
    return stat(path, &file) == 0 && S_ISDIR(file.st_mode);
}

// Keeps the files of CUDA apart from those of C and C++.
static void gather(const char *path, int depth, text_list *cuda, text_list *host, failure *why) {
    text_list paths = {0};
    if (is_folder(path)) {
        if (depth <= DEEPEST)
            list_folder(path, &paths, why);
    } else if (is_program_file(path)) {
        struct stat file;
        if (stat(path, &file) != 0 || access(path, R_OK) != 0)
            read_failed(path, why);
        else if (!S_ISREG(file.st_mode))
            failure_set(why, WL_BAD_INPUT, "%s is not an ordinary file", path);
        text_list_add(is_program_name(path) ? cuda : host, path);
    }
    for (size_t i = 0; i < paths.count; i++)
        gather(paths.items[i], depth + 1, cuda, host, why);
    text_list_free(&paths);
}

static submission submission_at(const char *path, bool kernel_file) {
    submission s = {text_format("%s%s", basename(path), is_folder(path) ? "/" : "")};
    text_list host = {0};
    failure why = {0};
    gather(path, 0, &s.files, &host, &why);
    s.unreadable = why.status != WL_OK;
    if (s.unreadable)
        s.problem = text_copy(why.text);
    else if (s.files.count == 0)
        s.problem = text_copy("it has no .cu file");
    else if (kernel_file && s.files.count > 1)
        s.problem = text_format("it has %zu .cu files, and a kernel is one", s.files.count);
    for (size_t i = 0; !kernel_file && i < host.count; i++)
        text_list_add(&s.files, host.items[i]);
    text_list_free(&host);
    return s;
}

bool submissions_find(submission_list *all, const char *folder, bool kernel_files, failure *why) {
    text_list paths = {0};
    list_folder(folder, &paths, why);
    *all = (submission_list){allocate(paths.count + 1, sizeof *all->items)};
    for (size_t i = 0; i < paths.count; i++) {
        if (is_folder(paths.items[i]) || is_program_name(paths.items[i]))
            all->items[all->count++] = submission_at(paths.items[i], kernel_files);
        else
            text_list_add(&all->others, basename(paths.items[i]));
    }
    text_list_free(&paths);
    return all->count > 0 ||
           failure_set(why, WL_BAD_INPUT, "%s has no .cu file and no folder to grade", folder);
}

void submissions_free(submission_list *all) {
    for (submission *s = all->items; s && s < all->items + all->count; s++) {
        free(s->name);
        free(s->problem);
        text_list_free(&s->files);
    }
    free(all->items);
    text_list_free(&all->others);
}
