// What one request of a warp costs, by the rules of NVIDIA's cards since Volta.
#pragma once
#include "lab/emulator/block.h"

enum { WORD_BYTES = 4, WIDEST = 16 }; // of a bank; of a lane's access

typedef struct {
    uint32_t lanes;                  // the active ones
    unsigned width;                  // 1, 2, 4, 8 or 16 bytes
    uintptr_t addresses[WARP_LANES]; // each a multiple of the width
} request;

request_cost request_measure(const request *r, memory_space space, access_kind access);
void request_cost_add(request_cost *sum, const request_cost *more, double weight);
// Fills access_finding.offsets.
void request_offsets(const request *r, double offsets[WARP_LANES]);
