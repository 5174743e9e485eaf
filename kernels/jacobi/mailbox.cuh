// Stores into the shared memory of another block of the cluster, which
// count their bytes on a barrier there. Needs compute capability 9.0.
#pragma once

// An mbarrier in shared memory. A phase ends when one thread has said how
// many bytes to expect, and that many have arrived.
struct Mailbox {
    unsigned long long state;

    __device__ static unsigned here(const void *shared) {
        return __cvta_generic_to_shared(shared);
    }

    __device__ static unsigned in_block(int block, const void *shared) {
        unsigned address;
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(address)
            : "r"(here(shared)), "r"(block));
        return address;
    }

    // A cluster barrier must follow before any block sends.
    __device__ void open() {
        asm volatile(
            "mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(here(this))
            : "memory");
    }

    __device__ void expect(int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
            :
            : "r"(here(this)), "r"(bytes)
            : "memory");
    }

    // Stores to that block's copy of `to`, and counts on its mailbox.
    __device__ void send(int block, float *to, float value) {
        asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx"
                     "::bytes.f32 [%0], %1, [%2];"
                     :
                     : "r"(in_block(block, to)), "f"(value),
                       "r"(in_block(block, this))
                     : "memory");
    }

    // Waits for the end of a phase. They are counted from 0.
    __device__ void wait(unsigned phase) {
        unsigned ended;
        do
            asm volatile("{ .reg .pred ended;"
                         "mbarrier.try_wait.parity.acquire.cluster"
                         ".shared::cta.b64 ended, [%1], %2;"
                         "selp.u32 %0, 1, 0, ended; }"
                         : "=r"(ended)
                         : "r"(here(this)), "r"(phase % 2)
                         : "memory");
        while (!ended);
    }
};

__device__ __forceinline__ void sync_cluster() {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}
