// Keeps users' stored forks working. They include handover.cuh, rows.cuh,
// on_chip.cuh, mailbox.cuh or lean_math.cuh, each of which sets
// WARPLAB_HEADER to the header that replaces it and includes this file.
//
// That header is read with its names mapped to the old ones. So a fork
// gets exactly the declarations that it was written against, and no new
// name that could clash with one of its own. A file therefore includes a
// header by its old name or by its new one, not by both. The old names of
// the host's macros are in plan_constants.cuh.

// grid_reduction.cuh
#define GridReduction Handover
#define reduce_across_blocks add_up
#define keeps_data_in_l2 keeps_data
#define load_with_hint load

// row_sums.cuh
#define lane_reduce_scatter fold_sums
#define warp_reduce_rows fold_warp
#define sum_over_warps add_warps
#define block_reduce_rows fold_block

// transaction_barrier.cuh
#define TransactionBarrier Mailbox
#define shared_address here
#define cluster_address in_block
#define init_barrier open
#define expect_bytes expect
#define store_async send

// branchless_math.cuh
#define BranchlessMath LeanMath

#include WARPLAB_HEADER
#undef WARPLAB_HEADER

#undef GridReduction
#undef reduce_across_blocks
#undef keeps_data_in_l2
#undef load_with_hint
#undef lane_reduce_scatter
#undef warp_reduce_rows
#undef sum_over_warps
#undef block_reduce_rows
#undef TransactionBarrier
#undef shared_address
#undef cluster_address
#undef init_barrier
#undef expect_bytes
#undef store_async
#undef BranchlessMath
