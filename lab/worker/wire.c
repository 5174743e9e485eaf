#include "lab/worker/wire.h"

#include "lab/base/text.h"
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { LARGEST_BODY = 1 << 24 };

typedef struct {
    int32_t type, detail;
    uint32_t size;
} header;

bool wire_send(int socket, message_type type, int detail, const record *body) {
    header head = {type, detail, body ? (uint32_t)body->size : 0};
    size_t size = sizeof head + head.size, sent = 0;
    char *bytes = memcpy(allocate(size, 1), &head, sizeof head);
    if (head.size)
        memcpy(bytes + sizeof head, body->bytes, head.size);
    for (ssize_t count = 0; sent < size && count >= 0; sent += count > 0 ? (size_t)count : 0)
        count = TEMP_FAILURE_RETRY(send(socket, bytes + sent, size - sent, MSG_NOSIGNAL));
    free(bytes);
    return sent == size;
}

static bool receive_all(int socket, void *bytes, size_t size) {
    for (size_t got = 0; got < size;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(socket, (char *)bytes + got, size - got));
        if (count <= 0)
            return false;
        got += (size_t)count;
    }
    return true;
}

// A kernel on the emulator can scribble on the worker, so the parent trusts nothing that it sends.
static bool well_formed(const record *r) {
    size_t ends = 0;
    for (size_t i = 0; i < r->size; i++)
        ends += r->bytes[i] == '\0';
    return ends % 2 == 0 && (r->size == 0 || r->bytes[r->size - 1] == '\0');
}

bool wire_receive(int socket, message *m) {
    header head;
    if (!receive_all(socket, &head, sizeof head) || head.size > LARGEST_BODY)
        return false;
    *m = (message){
        (message_type)head.type, head.detail, {allocate(head.size, 1), head.size, head.size}};
    if (receive_all(socket, m->body.bytes, head.size) && well_formed(&m->body))
        return true;
    record_free(&m->body);
    return false;
}

bool wire_readable(int socket, int wait_ms) {
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, wait_ms) > 0;
}
