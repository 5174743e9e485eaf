// Asynchronous stores to distributed shared memory: the shared memory of
// another block of the cluster. Needs compute capability 9.0 and CUDA 12.1.
#pragma once

// An asynchronous transaction barrier in shared memory; PTX calls it an
// mbarrier. It counts bytes, not threads. A phase ends when one thread has
// called expect_bytes, and that many bytes have been stored.
struct TransactionBarrier {
    unsigned long long state;

    __device__ static unsigned shared_address(const void *shared) {
        return __cvta_generic_to_shared(shared);
    }

    // The address of the same variable in another block of the cluster.
    __device__ static unsigned cluster_address(int block,
                                               const void *shared) {
        unsigned address;
        asm("mapa.shared::cluster.u32 %0, %1, %2;"
            : "=r"(address)
            : "r"(shared_address(shared)), "r"(block));
        return address;
    }

    // A cluster barrier must follow before any block stores.
    __device__ void init_barrier() {
        asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;" ::"r"(
                         shared_address(this))
                     : "memory");
    }

    __device__ void expect_bytes(int bytes) {
        asm volatile(
            "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
            :
            : "r"(shared_address(this)), "r"(bytes)
            : "memory");
    }

    // Stores to that block's copy of `to`, and counts 4 bytes on its
    // barrier.
    __device__ void store_async(int block, float *to, float value) {
        asm volatile("st.async.weak.shared::cluster.mbarrier::complete_tx"
                     "::bytes.f32 [%0], %1, [%2];"
                     :
                     : "r"(cluster_address(block, to)), "f"(value),
                       "r"(cluster_address(block, this))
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
                         : "r"(shared_address(this)), "r"(phase % 2)
                         : "memory");
        while (!ended);
    }
};

// A barrier for all threads of the cluster, like cluster.sync().
__device__ __forceinline__ void sync_cluster() {
    __cluster_barrier_arrive();
    __cluster_barrier_wait();
}
