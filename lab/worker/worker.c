#include "lab/worker/worker.h"

#include "lab/base/cache.h"
#include "lab/device/kernel.h"
#include "lab/engine/compile.h"
#include "lab/worker/wire.h"
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

// Sizing that reads a large file costs more, in each compiler, than compiling ahead can save.
enum { PLANNING_SECONDS = 2 };

typedef struct {
    registry registry;
    char *device_name, *card_name;
    engine *engine;
} worker;

static void send_done(const failure *why, const record *body) {
    record reply = body ? record_copy(body) : (record){0};
    if (why->status != WL_OK)
        record_set(&reply, "problem", why->text);
    wire_send(WORKER_SOCKET, MESSAGE_DONE, 0, &reply);
    record_free(&reply);
}

static void send_entries(const record_list *entries) {
    for (size_t i = 0; i < entries->count; i++)
        wire_send(WORKER_SOCKET, MESSAGE_ENTRY, 0, &entries->items[i]);
}

static bool describe(worker *w, const wl_experiment *const *built_in, const record *options) {
    text_list loads = {0}, sources = {0};
    program whole = {0};
    text_list *lists[] = {&loads, &sources, &whole.files, &whole.flags, &whole.arguments};
    for (field f = {0}; record_next(options, &f);) {
        int which = text_position("load,source,file,flag,argument", f.name);
        if (which >= 0)
            text_list_add(lists[which], f.value);
    }
    w->device_name = text_copy(record_get(options, "device"));
    w->card_name = text_copy(record_get(options, "card"));
    failure why = {0};
    bool opened = registry_open(&w->registry, built_in, &loads, &sources, &why) &&
                  (whole.files.count == 0 || registry_add_program(&w->registry, &whole, &why));
    send_entries(&w->registry.catalogue.records);
    send_done(&why, NULL);
    text_list_free(&loads);
    text_list_free(&sources);
    return opened;
}

static void open_engine(worker *w, const record *other_device) {
    failure why = {0};
    if (!w->engine)
        w->engine = engine_open(&w->registry, other_device->size ? "cpu" : w->device_name, &why);
    if (w->engine && *w->card_name)
        engine_use_card(w->engine, w->card_name, &why);
    if (w->engine && other_device->size)
        engine_compile_for(w->engine, other_device);
    send_done(&why, w->engine ? engine_device(w->engine) : NULL);
}

static void list_devices(void) {
    record_list devices = {0};
    engine_list_devices(&devices);
    send_entries(&devices);
    send_done(&(failure){0}, NULL);
    record_list_free(&devices);
}

static void tell(void *context, event_kind kind, const record *body) {
    (void)context;
    wire_send(WORKER_SOCKET, MESSAGE_EVENT, kind, body);
}

// A run of a user's code may end before it compiles. --resume still needs to know that code.
static void add_source_hash(const worker *w, record *row) {
    const experiment_info *e =
        catalogue_experiment(&w->registry.catalogue, record_get(row, "experiment"), NULL);
    const variant_info *v = e ? catalogue_variant(e, record_get(row, "variant"), NULL) : NULL;
    if (!v || v->origin == ORIGIN_BUILT_IN || record_has(row, "source_hash"))
        return;
    char *hash = v->origin == ORIGIN_PROGRAM
                     ? text_copy(e->host_hash)
                     : kernel_file_hash(record_get(row, "source"), e->folder, e->host_hash);
    record_set(row, "source_hash", hash);
    free(hash);
}

static void draft(void *context, const record *row) {
    record copy = record_copy(row);
    add_source_hash(context, &copy);
    wire_send(WORKER_SOCKET, MESSAGE_DRAFT, 0, &copy);
    record_free(&copy);
}

// The parent sends nothing during a run but to end it.
static bool cancelled(void *context) {
    (void)context;
    return wire_readable(WORKER_SOCKET, 0);
}

static void send_row(wl_status status, const record *row) {
    if (cache_take_stored())
        wire_send(WORKER_SOCKET, MESSAGE_STORED, 0, NULL);
    wire_send(WORKER_SOCKET, MESSAGE_ROW, status, row);
}

static void run_job(worker *w, const record *order) {
    job j = {.kind = (job_kind)record_number(order, "kind"),
             .request = record_get(order, "request"),
             .dump = record_has(order, "dump") ? record_get(order, "dump") : NULL,
             .timeline = record_has(order, "timeline"),
             .counts = record_has(order, "counts"),
             .samples = record_has(order, "samples"),
             .brief = record_has(order, "brief"),
             .timeout_s = record_number(order, "timeout")};
    record row = {0};
    wl_status status = engine_run(w->engine, &j, &(listener){tell, draft, cancelled, w}, &row);
    add_source_hash(w, &row);
    fflush(stdout);
    send_row(status, &row);
    record_free(&row);
}

static void compile_for_card(worker *w, const record *order) {
    failure why = {0};
    engine_compile_for_card(w->engine, record_get(order, "request"), &why);
    record row = {0};
    record_set(&row, "status", status_name(why.status));
    record_set(&row, "message", why.text);
    wire_send(WORKER_SOCKET, MESSAGE_ROW, why.status, &row);
    record_free(&row);
}

static bool claim(uint64_t kernel) {
    alarm(0);
    record question = {0};
    record_setf(&question, "kernel", "%" PRIx64, kernel);
    message answer = {0};
    bool granted = wire_send(WORKER_SOCKET, MESSAGE_CLAIM, 0, &question) &&
                   wire_receive(WORKER_SOCKET, &answer) && answer.detail;
    record_free(&question);
    record_free(&answer.body);
    return granted;
}

static void compile_ahead(worker *w, const record *order) {
    // NVRTC spends a quarter of its time on page faults if its memory is given back each time.
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    alarm(PLANNING_SECONDS);
    engine_compile_ahead(w->engine, record_get(order, "request"), claim);
    alarm(0);
    send_row(WL_OK, NULL);
}

int worker_main(const wl_experiment *const *built_in) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); // a student's crash is a row, not a file
    signal(SIGXFSZ, SIG_IGN); // a file-size limit is then an error like a full disk
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    setvbuf(stdout, NULL, _IOLBF, 0);
    worker w = {0};
    bool described = false;
    for (message m; wire_receive(WORKER_SOCKET, &m); record_free(&m.body)) {
        if (m.type == MESSAGE_DESCRIBE && !w.device_name)
            described = describe(&w, built_in, &m.body);
        else if (m.type == MESSAGE_OPEN && described)
            open_engine(&w, &m.body);
        else if (m.type == MESSAGE_LIST)
            list_devices();
        else if (m.type == MESSAGE_RUN && w.engine)
            run_job(&w, &m.body);
        else if (m.type == MESSAGE_COMPILE && w.engine)
            compile_for_card(&w, &m.body);
        else if (m.type == MESSAGE_AHEAD && w.engine)
            compile_ahead(&w, &m.body);
    }
    engine_close(w.engine);
    registry_close(&w.registry);
    free(w.device_name);
    free(w.card_name);
    return 0;
}
