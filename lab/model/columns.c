#include "lab/model/columns.h"

#include "lab/base/text.h"

// clang-format off
const column_info result_columns[] = {
    {"status", "status", "", false, "ok, wrong, invalid, unavailable, compile-error, fault, timeout or diverged"},
    {"message", "message", "", false, "why the run is not ok, or a warning about one that is"},
    {"time_us", "time", "us", true, "one whole solve: the median of the samples"},
    {"time_min_us", "least time", "us", true, "the fastest sample"},
    {"noise_pct", "noise", "%", true, "half the samples' interquartile range, over their median"},
    {"samples", "samples", "", true, "how many times the solve was timed"},
    {"timer", "timer", "", false, "events or cupti (on the GPU), or wall (on the host)"},
    {"copy_in_us", "copy in", "us", true, "moving the inputs to the device"},
    {"copy_out_us", "copy out", "us", true, "moving the outputs to the host"},
    {"total_us", "in all", "us", true, "copies and one solve with plain launches, by the wall clock"},
    {"cpu_us", "CPU time", "us", true, "the OpenMP version, in the kernel's precision"},
    {"speedup", "vs CPU", "x", true, "cpu_us over time_us; empty when emulated"},
    {"result", "result", "", true, "one number of the answer, to 17 digits"},
    {"error", "error", "", true, "relative, against the CPU reference"},
    {"error_max_abs", "largest difference", "", true, "absolute, against the CPU reference"},
    {"tolerance", "tolerance", "", true, "the largest error that is ok"},
    {"gb_per_s", "bandwidth", "GB/s", true, "the fewest bytes that a solve moves, over time_us"},
    {"gflop_per_s", "arithmetic", "GFLOP/s", true, "a solve's operations, over time_us"},
    {"peak_pct", "share of peak", "%", true, "the larger of the two rates' shares of their ceilings"},
    {"peak_gb_per_s", "bandwidth ceiling", "GB/s", true, "measured: the card's memory, or the host link for zero-copy"},
    {"peak_gflop_per_s", "arithmetic ceiling", "GFLOP/s", true, "measured, in the kernel's precision"},
    {"registers", "registers", "", true, "a thread, in the solve's largest launch, as are the next six"},
    {"spill_bytes", "spills", "B", true, "local memory a thread"},
    {"shared_bytes", "shared memory", "B", true, "a block, static and dynamic"},
    {"occupancy_pct", "occupancy", "%", true, "the warps that can be resident on an SM, over its most"},
    {"occupancy_limit", "occupancy limit", "", false, "what caps occupancy: threads, registers, shared memory or blocks"},
    {"waves", "waves", "", true, "the grid, over the blocks that the card holds at once"},
    {"idle_sms", "idle SMs", "", true, "SMs that get no block"},
    {"diagnosis", "likeliest limit", "", false, "one sentence drawn from the figures of the row"},
    {"timeline", "timeline", "", false, "spans as lane:name:start_us:end_us, separated by spaces; lanes are cpu and stream0 to stream7"},
    {"request", "request", "", false, "the settings as asked: the key for resume, compare and repeat"},
    {"backend", "backend", "", false, "cuda or emulated"},
    {"device", "device", "", false, "the card, or the emulator and its CPU"},
    {"driver", "driver", "", false, "the CUDA versions of the driver and the compiler"},
    {"source", "source", "", false, "the kernel file that ran"},
    {"source_hash", "source hash", "", false, "of its text and headers"},
    {"folder", "folder", "", false, "of an experiment that --load added"},
    {"timestamp", "when", "", false, "ISO 8601, in UTC"},
    {"version", "version", "", false, "of warplab"},
    {"format", "format", "", true, "of the result file"},
    {"limited_by", "limited by", "", false, "memory, L2, shared, arithmetic, latency, launch or CPU"},
    {"estimated_us", "estimated time", "us", true, "what a card would take for one solve, from a trace"},
    {"estimated_for", "estimated for", "", false, "that card"},
    {"estimate_note", "estimate's note", "", false, "why there is no estimate, or what it leaves out"},
    {"estimated_copy_in_us", "estimated copy in", "us", true, "as copy_in_us, on that card"},
    {"estimated_copy_out_us", "estimated copy out", "us", true, "as copy_out_us, on that card"},
    {"estimated_total_us", "estimated in all", "us", true, "as total_us, on that card"},
    {"estimated_gb_per_s", "estimated bandwidth", "GB/s", true, "as gb_per_s, from estimated_us"},
    {"estimated_gflop_per_s", "estimated arithmetic", "GFLOP/s", true, "as gflop_per_s, from estimated_us"},
    {"limit_memory_us", "memory limit", "us", true, "the solve's time if only the card's memory, or the host link, held it up"},
    {"limit_l2_us", "L2 limit", "us", true, "likewise for the L2, and the atomics that it serves"},
    {"limit_shared_us", "shared limit", "us", true, "likewise for shared memory, the L1 and constant memory"},
    {"limit_arithmetic_us", "arithmetic limit", "us", true, "likewise for issuing and computing instructions"},
    {"limit_latency_us", "latency limit", "us", true, "likewise for each warp's wait for its own results"},
    {"limit_launch_us", "launch limit", "us", true, "likewise for starting kernels and blocks"},
    {"sectors", "sectors", "", true, "of 32 bytes, in a solve's requests to global memory"},
    {"ideal_sectors", "ideal sectors", "", true, "the fewest that would hold the values of those requests"},
    {"bank_conflicts", "bank conflicts", "", true, "extra passes of a solve's requests to shared memory"},
    {"instructions", "instructions", "", true, "that a solve's warps issue; estimated"},
    {"active_lanes_pct", "active lanes", "%", true, "of a warp's 32, in those instructions"},
    {"samples_us", "each sample", "", false, "with --samples: the times behind time_us in their order, separated by spaces"},
    {"run_options", "options", "", false, "those of --card, --counts, --device cuda:N and --timeout that the run had"},
};
// clang-format on
const size_t result_column_count = COUNT_OF(result_columns);

const column_info *column_find(const char *name) {
    for (size_t i = 0; i < result_column_count; i++)
        if (text_equal(result_columns[i].name, name))
            return &result_columns[i];
    return NULL;
}

bool column_is_reserved(const char *name) {
    const column_info *column = column_find(name);
    return column && column <= column_find("format");
}
