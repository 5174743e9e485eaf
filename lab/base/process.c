#include "lab/base/process.h"

#include "lab/base/files.h"
#include "lab/base/text.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int process_start(const process *p, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = 0; fd < (int)COUNT_OF(p->files); fd++) {
        if (p->files[fd] == NO_FILE)
            posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
        else if (p->files[fd])
            posix_spawn_file_actions_adddup2(&actions, p->files[fd], fd);
    }
    if (p->folder)
        posix_spawn_file_actions_addchdir_np(&actions, p->folder);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setpgroup(&attributes, p->group);
    if (p->own_group)
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK |
                                                  POSIX_SPAWN_SETSIGDEF);
    int error = posix_spawnp(pid, p->program ? p->program : p->words[0], &actions, &attributes,
                             (char *const *)p->words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

// Both ends are files in memory, so neither side can wait for the other.
char *process_output(process p, const char *input, int *status) {
    int in = p.files[STDIN_FILENO] = memfd_create("input", MFD_CLOEXEC);
    int out = p.files[STDOUT_FILENO] = memfd_create("output", MFD_CLOEXEC);
    dprintf(in, "%s", input ? input : "");
    lseek(in, 0, SEEK_SET);
    pid_t child;
    int ending = NOT_STARTED << 8;
    if (process_start(&p, &child) == 0)
        TEMP_FAILURE_RETRY(waitpid(child, &ending, 0));
    *status = WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
    size_t size;
    lseek(out, 0, SEEK_SET);
    char *output = read_descriptor(out, p.words[0], SIZE_MAX, &size, NULL);
    close(in);
    close(out);
    return output ? output : text_copy("");
}
