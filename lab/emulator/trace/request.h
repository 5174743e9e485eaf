// What one request of a warp costs, by the rules of NVIDIA's cards since Volta.
#pragma once
#include "lab/emulator/block.h"

enum { WORD_BYTES = 4, WIDEST = 16 }; // of a bank; of a lane's access

typedef enum { SPACE_NONE, SPACE_GLOBAL, SPACE_SHARED } memory_space;
typedef enum { ACCESS_LOAD, ACCESS_STORE, ACCESS_ATOMIC, ACCESS_KINDS } access_kind;

typedef struct {
    uint32_t lanes;                  // the active ones
    unsigned width;                  // 1, 2, 4, 8 or 16 bytes
    uintptr_t addresses[WARP_LANES]; // each a multiple of the width
} request;

// Of one request, or the sum for many.
typedef struct {
    double requests, lanes, sectors, ideal_sectors, bank_conflicts;
} request_cost;

request_cost request_measure(const request *r, memory_space space, access_kind access);
void request_cost_add(request_cost *sum, const request_cost *more, double weight);
// The sectors or passes that a better layout would save.
double request_waste(const request_cost *cost);
// The `lanes` field of a finding. The caller frees it.
char *request_offsets(const request *r);
