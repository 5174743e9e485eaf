// Messages between the parent and its worker, on a socket of their own.
#pragma once
#include "lab/base/record.h"
#include <stdint.h>

enum { WORKER_SOCKET = 3 }; // its descriptor in the worker

typedef enum {
    // To the worker. DESCRIBE comes first, with client_options.
    MESSAGE_DESCRIBE,
    MESSAGE_OPEN,
    MESSAGE_LIST,
    MESSAGE_RUN,     // kind, request, dump, timeline, counts, timeout
    MESSAGE_COMPILE, // request; answered by a ROW with only `status` and `message`
    MESSAGE_CANCEL,
    // To the parent. The first three requests are answered by any ENTRY, then one DONE.
    MESSAGE_ENTRY,
    MESSAGE_DONE, // with `problem` if it failed
    MESSAGE_DRAFT,
    MESSAGE_EVENT, // `detail` is the event_kind
    MESSAGE_ROW,   // `detail` is the wl_status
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
