// Messages between the parent and its worker, on a socket of their own.
#pragma once
#include "lab/base/record.h"
#include <stdint.h>

enum { WORKER_SOCKET = 3 }; // its descriptor in the worker

typedef enum {
    // To the worker. DESCRIBE comes first, with client_options.
    MESSAGE_DESCRIBE,
    MESSAGE_OPEN, // with another worker's device, in one that only compiles for that
    MESSAGE_LIST,
    MESSAGE_RUN,     // kind, request, dump, timeline, counts, brief, timeout
    MESSAGE_COMPILE, // request; answered by a ROW with only `status` and `message`
    MESSAGE_AHEAD,   // request, whose kernel goes into the cache; answered by an empty ROW
    MESSAGE_CANCEL,
    // To the parent. The first three requests are answered by any ENTRY, then one DONE.
    MESSAGE_ENTRY,
    MESSAGE_DONE, // with `problem` if it failed
    MESSAGE_DRAFT,
    MESSAGE_CLAIM,  // `kernel`, a hash; comes back with a `detail` of 1 if it is to be compiled
    MESSAGE_STORED, // this job has added to the cache
    MESSAGE_EVENT,  // `detail` is the event_kind
    MESSAGE_ROW,    // `detail` is the wl_status
} message_type;

typedef struct {
    message_type type;
    int detail;
    record body;
} message;

// Both block, and return false when the other end has gone. The caller frees the body received.
bool wire_send(int socket, message_type type, int detail, const record *body);
bool wire_receive(int socket, message *m);
bool wire_readable(int socket, int wait_ms);
