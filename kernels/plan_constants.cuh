// Names for constants that the host defines before it compiles a kernel.
//
// The host defines the short names on the right, which users' stored forks
// rely on. The names on the left exist only where this file is included,
// so they cannot clash with a fork's own. For the old names of functions
// and types, see old_names.cuh.
#pragma once

#define ROWS_MOD_4 SKEW     // gemv: rows % 4
#define A_FITS_L2 FITS      // gemv: whether A and x fit in the L2
#define VECTORS_FIT_L2 FITS // zdot: whether x and y do
#define IS_SPLIT SPLIT      // whether several blocks contribute to a sum
#define ONE_PRODUCT SINGLE  // zdot: whether count is 1
#define FLOAT4S PACKS       // jacobi: a thread's groups of four columns
