// The compiler's flags that the emulator's headers count on, for a kernel file and a whole program.
#pragma once

// For emulator_casts.h and __syncthreads. AArch64 converts to integers nearly as a GPU does.
#ifdef __x86_64__
#define MACHINE_FLAGS                                                                              \
    "-DEMULATOR_SPARE_REGISTERS -ffixed-xmm13 -ffixed-xmm14 -ffixed-xmm15 -mno-red-zone "
#else
#define MACHINE_FLAGS "-fno-section-anchors " // for EMULATOR_PLACE
#endif
// GPU code casts pointers freely and lets integers wrap.
#define DEVICE_FLAGS                                                                               \
    "-pipe -fno-strict-aliasing -fwrapv -fsigned-char -fno-math-errno -fvisibility=hidden "        \
    "-fstack-clash-protection -fno-stack-protector -U_FORTIFY_SOURCE " MACHINE_FLAGS

// For a build that runs. A test such as `x < n && y < n` stays two tests, and so the second can
// leave the loop over a row's threads.
#define LOOP_FLAGS "-O2 -funswitch-loops --param=logical-op-non-short-circuit=0 "

// The sanitizers' hooks tell the tracer of every access and every branch. Nothing may split a
// vector's load, or copy a piece of code so that the lanes of a warp seem to be in different
// places. The estimator reads GCC's listing of the optimised code, and finds a hook in it by its
// place in the order of the calls. So the machine code keeps that order, and the object its
// relocations.
#define HOOK_FLAGS                                                                                 \
    "-DEMULATOR_TRACING -O1 -gdwarf-4 -g1 -fno-tree-sra -fno-thread-jumps "                        \
    "-fno-tree-dominator-opts -fno-tree-ch -fno-tree-sink --param=max-completely-peel-times=0 "    \
    "-fsanitize=thread --param=tsan-instrument-func-entry-exit=0 "                                 \
    "--param=tsan-distinguish-volatile=1 -fsanitize-coverage=trace-pc,trace-cmp -fno-ivopts "      \
    "-fno-tree-loop-ivcanon -fno-reorder-blocks -fplt "
#define LISTING_LINK_FLAGS "listing.s -Wl,--emit-relocs,-z,noexecstack "
