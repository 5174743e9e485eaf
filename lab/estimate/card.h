// A card as the estimator knows it: its limits, and the constants that `warplab calibrate` measured
// on it. Its file has a line `name = value` for each; card.c says what they mean.
#pragma once
#include "lab/base/failure.h"
#include "lab/base/record.h"

// The units of an SM that execute instructions.
typedef enum {
    PIPE_INT,
    PIPE_FP32,
    PIPE_FP64,
    PIPE_HALF,
    PIPE_SPECIAL,
    PIPE_TENSOR,
    PIPE_MEMORY,
    PIPES
} pipe_kind;
// By its operands. Halves can add up in floats or in halves, and bfloat16 is as fast as the first.
typedef enum {
    TENSOR_HALF,
    TENSOR_HALF_SUM,
    TENSOR_TF32,
    TENSOR_INT8,
    TENSOR_DOUBLE,
    TENSOR_TYPES
} tensor_type;
typedef enum { ATOMIC_INT, ATOMIC_FLOAT, ATOMIC_DOUBLE, ATOMIC_TYPES } atomic_type;

// A copy of n bytes takes us + n / gb_per_s.
typedef struct {
    double us, gb_per_s;
} copy_cost;

typedef struct {
    char name[64];    // in "estimated for H100"
    char device[128]; // as the driver names it
    wl_limits limits;
    double clock_ghz, fp32_gflop_per_s, fp64_gflop_per_s;

    double launch_us, grid_us, early_launch_us, cold_us, fill_us, device_copy_us, call_us, wait_us;
    double block_ns, block_cycles, warp_cycles;

    double issue_cycles[PIPES], result_cycles[PIPES]; // 0 for PIPE_TENSOR
    // Of one mma_sync. They are 0 if the card lacks that type, or its file is older than these.
    double tensor_issue_cycles[TENSOR_TYPES], tensor_cycles[TENSOR_TYPES];
    double shuffle_cycles, barrier_cycles, barrier_issue_cycles, fence_cycles, branch_cycles;
    double constant_cycles, constant_repeat_cycles;
    double l1_cycles, l1_line_cycles, l2_cycles, memory_cycles, link_cycles;
    double shared_atomic_cycles[ATOMIC_TYPES], atomic_ns[ATOMIC_TYPES], spread_atomic_ns;

    double sm_read_cycles, sm_write_cycles;
    double l2_read_ns, l2_write_ns, l2_read_line_ns, l2_write_line_ns;
    double l2_holds_bytes, l2_spills_bytes, l2_near_bytes;
    double memory_gb_per_s, memory_copy_gb_per_s, memory_scatter_ns, memory_scatter_write_ns;
    double link_read_gb_per_s, link_write_gb_per_s, link_request_ns;
    copy_cost pageable[2], pinned[2]; // by direction
} card_model;

#define USUAL_CARD "h100"

// `name` is that of a card that comes with warplab, in any case, or a file.
bool card_load(card_model *card, const char *name, failure *why);
// The card that comes with warplab for a GPU of this name, if there is one.
bool card_for_device(card_model *card, const char *device_name);

record card_values(const card_model *card); // by the names in its file
// The file's text for such values, which the caller frees; or NULL if one is missing or unsound.
char *card_text(const record *values, failure *why);
