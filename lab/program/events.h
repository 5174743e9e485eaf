// What a watched program tells warplab, on the emulator and on a GPU alike. Each event is a record:
// a uint32_t with its size, and then its bytes. The field `event` gives its kind:
//
//   launch    kernel (as the source spells it), grid and block ("x y z"), shared_bytes, registers,
//             stream, start_us, us. On the emulator the times are estimates, and it also has the
//             limit_*_us, sectors, ideal_sectors, bank_conflicts and instructions of columns.c; or
//             no `us`, and `note` with the reason. `managed` is set if it was given managed memory.
//   copy      way (in, out, within or fill), bytes, stream, start_us, us
//   answer    a copy to the host has arrived: number (they count from 1), bytes, hash, and up to
//             ANSWER_SAMPLES evenly spaced words of it, in hexadecimal
//   finding   the fields of finding_encode, and `file`. A fault comes as it is found, and one of
//             the host's has no thread. Each kernel's summary, accesses and costs come at the end.
//   error     name, such as cudaErrorIllegalAddress; detail; `looked_at`, if the program saw it
//   progress  kernel, share; `left_s` once it can tell how long the launch will still take;
//             `estimate`, of its time on a card, in words; `tracing` while it waits for a trace
//   stopped   where, as "in the kernel blur, at blur.cu:7": the emulator's answer to SIGALRM
//   note      text: a warning for the row
#pragma once
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { ANSWER_SAMPLES = 4096, ANSWER_TEXT = 17 * ANSWER_SAMPLES + 1 };

// A word has eight bytes. The last is filled up with zeros.
static inline uint64_t answer_word(const void *start, size_t bytes, size_t number) {
    uint64_t word = 0;
    if (bytes - 8 * number >= 8)
        memcpy(&word, (const char *)start + 8 * number, 8);
    else
        memcpy(&word, (const char *)start + 8 * number, bytes - 8 * number);
    return word;
}

static inline uint64_t answer_hash(const void *start, size_t bytes) {
    uint64_t hash = bytes;
    for (size_t i = 0; i < (bytes + 7) / 8; i++) {
        hash = (hash ^ answer_word(start, bytes, i)) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    return hash;
}

// Writes the field `words` into `text`, and returns that.
static inline const char *answer_words(const void *start, size_t bytes, char text[ANSWER_TEXT]) {
    size_t words = (bytes + 7) / 8, count = words < ANSWER_SAMPLES ? words : ANSWER_SAMPLES;
    char *end = text;
    *end = '\0';
    for (size_t i = 0; i < count; i++)
        end += sprintf(end, "%" PRIx64 " ", answer_word(start, bytes, i * words / count));
    return text;
}
