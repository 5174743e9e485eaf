#include "lab/worker/compilers.h"

#include "lab/base/host_memory.h"
#include "lab/base/index.h"
#include "lab/worker/child.h"
#include "lab/worker/wire.h"
#include <math.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

enum {
    MOST_COMPILERS = 32,
    COMPILER_BYTES = 768 << 20, // of memory, that each is taken to need
    SLOW_SIZING_US = 400000,
    BATCH_US = 1500000, // after this, no compile starts, so that rows keep coming
};

typedef struct {
    child process;
    char *request; // that it works on; NULL while it is idle
    bool planned;  // it has got as far as that request's kernel
} compiler;

struct compilers {
    const char *program;
    const record *options, *device;
    int events; // an epoll descriptor over each one's two
    compiler each[MOST_COMPILERS];
    bool misses; // the latest compiles were not in the cache
    bool slow_sizing;
    bool given_up; // one has ended before its compile: planning crashes, or takes too long

    hash_index requests, kernels; // those that were handed out

    // The batch:
    text_list queue;
    size_t next;
    int width;        // how many may work at once
    int kernels_left; // that it may still take on
    double until_us;
};

// WARPLAB_COMPILE_JOBS=1 leaves all compiling to the worker.
static int usable_cores(void) {
    long asked = strtol(getenv("WARPLAB_COMPILE_JOBS") ?: "", NULL, 10);
    double fit = fmin(host_cores(), host_memory_available() / COMPILER_BYTES);
    return (int)fmin(asked > 0 ? (double)asked : fit, MOST_COMPILERS);
}

static uint64_t hash_of(const char *text) { return text_hash_string(TEXT_HASH_START, text); }

static bool has_hash(const hash_index *index, uint64_t hash) {
    return index_find(index, hash) < index->count;
}

static void forget(hash_index *index) {
    index_free(index);
    *index = (hash_index){0};
}

static bool start(compilers *all, compiler *c) {
    if (!child_start(&c->process, all->program, NULL))
        return false;
    epoll_ctl(all->events, EPOLL_CTL_ADD, c->process.socket, &(struct epoll_event){EPOLLIN});
    epoll_ctl(all->events, EPOLL_CTL_ADD, c->process.log, &(struct epoll_event){EPOLLIN});
    wire_send(c->process.socket, MESSAGE_DESCRIBE, 0, all->options);
    wire_send(c->process.socket, MESSAGE_OPEN, 0, all->device);
    return true;
}

static void end(compilers *all, compiler *c) {
    child_end(&c->process, 0);
    epoll_ctl(all->events, EPOLL_CTL_DEL, c->process.socket, NULL);
    epoll_ctl(all->events, EPOLL_CTL_DEL, c->process.log, NULL);
    child_close(&c->process);
    free(c->request);
    c->request = NULL;
}

static bool has_more(const compilers *all) {
    return all->next < all->queue.count && all->kernels_left > 0 && !all->given_up &&
           wl_now_us() < all->until_us;
}

static void hand_out(compilers *all) {
    for (compiler *c = all->each; c < all->each + all->width && has_more(all); c++) {
        if (c->request || (!c->process.pid && !start(all, c)))
            continue;
        c->request = text_copy(all->queue.items[all->next++]);
        c->planned = false;
        index_add(&all->requests, hash_of(c->request));
        record order = {0};
        record_set(&order, "request", c->request);
        wire_send(c->process.socket, MESSAGE_AHEAD, 0, &order);
        record_free(&order);
    }
}

static void begin_batch(compilers *all, int width, int kernels) {
    all->width = all->device->size > 0 && !all->slow_sizing ? width : 0;
    all->kernels_left = kernels;
    all->until_us = wl_now_us() + BATCH_US;
    hand_out(all);
}

// `wanted` is a request whose compile goes on, or NULL.
static void end_batch(compilers *all, const char *wanted) {
    text_list_free(&all->queue);
    all->next = 0;
    for (compiler *c = all->each; c < all->each + MOST_COMPILERS; c++) {
        if (c->request && !(wanted && text_equal(c->request, wanted))) {
            end(all, c);
            forget(&all->requests);
            forget(&all->kernels);
        }
    }
}

void compilers_stop(compilers *all) { end_batch(all, NULL); }

// A file may have been edited since a request was compiled.
void compilers_note_miss(compilers *all) {
    all->misses = true;
    forget(&all->requests);
}

void compilers_note_sizing(compilers *all, double us) { all->slow_sizing = us > SLOW_SIZING_US; }

void compilers_prepare(compilers *all, const job *j) {
    end_batch(all, j->request);
    if (!j->foresee || !all->misses || all->given_up ||
        has_hash(&all->requests, hash_of(j->request)))
        return;
    all->misses = false;
    int cores = usable_cores();
    text_list later = {0};
    bool certain = cores > 1 && j->foresee(j->series, &later);
    text_list_add(&all->queue, j->request);
    for (size_t i = 0; i < later.count; i++)
        if (!has_hash(&all->requests, hash_of(later.items[i])))
            text_list_add(&all->queue, later.items[i]);
    text_list_free(&later);
    // A guess is worth only a core that would otherwise wait for this job's compile.
    if (all->queue.count > 1)
        begin_batch(all, cores, certain ? INT32_MAX : cores);
}

void compilers_guess(compilers *all, const text_list *requests) {
    enum { LEAST_GUESSES = 2 };
    text_list_free(&all->queue); // what has begun goes on
    all->next = 0;
    int cores = usable_cores();
    for (size_t i = 0; i < requests->count && (int)i < fmax(cores - 1, LEAST_GUESSES); i++)
        text_list_add(&all->queue, requests->items[i]);
    begin_batch(all, cores > 1 ? cores - 1 : 0, INT32_MAX);
}

// Requests that differ only in their launch have the same kernel, and the first to ask gets it.
static void answer_claim(compilers *all, compiler *c, const record *claim) {
    uint64_t kernel = hash_of(record_get(claim, "kernel"));
    bool granted = !has_hash(&all->kernels, kernel);
    index_add(&all->kernels, kernel);
    all->kernels_left -= granted;
    c->planned = true;
    wire_send(c->process.socket, MESSAGE_CLAIM, granted, NULL);
}

// What a compiler says is dropped: a kernel that fails here fails again in the worker.
static void listen_to(compilers *all, compiler *c) {
    char *line;
    for (int i = 0; i < 4096 && (line = child_log_line(&c->process, true)); i++)
        free(line);
    for (message m; c->process.pid && wire_readable(c->process.socket, 0); record_free(&m.body)) {
        m = (message){0};
        if (!wire_receive(c->process.socket, &m) || record_has(&m.body, "problem")) {
            all->given_up |= !c->planned;
            end(all, c);
        } else if (m.type == MESSAGE_CLAIM) {
            answer_claim(all, c, &m.body);
        } else if (m.type == MESSAGE_STORED) {
            all->misses = true;
        } else if (m.type == MESSAGE_ROW) {
            free(c->request);
            c->request = NULL;
        }
    }
}

void compilers_update(compilers *all) {
    if (!wire_readable(all->events, 0))
        return;
    for (compiler *c = all->each; c < all->each + MOST_COMPILERS; c++)
        if (c->process.pid)
            listen_to(all, c);
    hand_out(all);
}

bool compilers_busy(const compilers *all) {
    for (const compiler *c = all->each; c < all->each + MOST_COMPILERS; c++)
        if (c->request)
            return true;
    return false;
}

int compilers_fd(const compilers *all) { return all->events; }

compilers *compilers_open(const char *program, const record *options, const record *device) {
    compilers *all = allocate(1, sizeof *all);
    *all = (compilers){program, options, device, epoll_create1(EPOLL_CLOEXEC)};
    return all;
}

void compilers_close(compilers *all) {
    for (compiler *c = all->each; c < all->each + MOST_COMPILERS; c++)
        if (c->process.pid)
            child_kill(&c->process); // so that all of them end at once
    for (compiler *c = all->each; c < all->each + MOST_COMPILERS; c++)
        if (c->process.pid)
            end(all, c);
    text_list_free(&all->queue);
    index_free(&all->requests);
    index_free(&all->kernels);
    close(all->events);
    free(all);
}
