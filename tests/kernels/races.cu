// Races in global memory, and right kernels that look like them. Each is
// launched as 4 blocks of 64 threads, with x all zeros. A comment that
// starts with "finds" gives the one finding of its kernel, on its line.
#include "helpers.cuh"

#define T threadIdx.x
#define B blockIdx.x
#define LAST (gridDim.x - 1)
#define TICKET ((unsigned *)&x[1000])
#define FLAG ((volatile int *)&x[1001])
#define LOCK (&x[1002])

// ---- With no signals ----

__global__ void all_store_one_place(int *x) {
    x[B] = T; // finds race: with no barrier between
}

__global__ void blocks_store_one_place(int *x) {
    x[T] = B; // finds race: which block 0 writes
}

__global__ void volatile_stores_one_place(volatile int *x) {
    x[T] = B; // finds race: which block 0 writes
}

__global__ void all_store_one_value(int *x) {
    x[0] = 7;
    ((int3 *)x)[1] = make_int3(1, 2, 3);
}

__global__ void shift_left_in_place(int *x) {
    if (T == 0)
        x[B] = x[B + 1] + 1; // finds race: blocks run in any order
}

__global__ void shift_in_a_block(int *x) {
    int next = x[128 * B + T + 32];
    x[128 * B + T] = next; // finds race: which thread 0 reads
}

__global__ void shift_with_a_barrier(int *x) {
    int next = x[128 * B + T + 32];
    __syncthreads();
    x[128 * B + T] = next;
}

__global__ void barrier_between_blocks(int *x) {
    x[64 * B + T] = 1;
    __syncthreads();
    x[512 + 64 * B + T] = x[T]; // finds race: which block 0 writes
}

__global__ void many_read_then_one_writes(int *x) {
    x[1 + 64 * B + T] = x[0];
    __syncthreads();
    if (B == LAST && T == 0)
        x[0] = 1; // finds race: which block 0 reads
}

__global__ void lanes_in_lockstep(int *x) {
    x[64 * B + T] = T;
    x[512 + 64 * B + T] = x[64 * B + (T ^ 1)]; // finds race: __syncwarp
}

__global__ void lanes_with_syncwarp(int *x) {
    x[64 * B + T] = T;
    __syncwarp();
    x[512 + 64 * B + T] = x[64 * B + (T ^ 1)];
}

__global__ void neighbouring_bytes(int *x) {
    ((char *)x)[4 * T + B] = T + 1;
}

__global__ void a_byte_of_a_word(int *x) {
    if (B == 0)
        x[T] = 1;
    if (B == 2)
        ((char *)x)[4 * T + 3] = 5; // finds race: which block 0 writes
}

__global__ void part_of_a_vector(int *x) {
    if (B == 0)
        ((int4 *)x)[T] = make_int4(1, 2, 3, 4);
    if (B == 1)
        x[512 + T] = x[4 * T + 3]; // finds race: element 3 of x
}

// ---- Atomics ----

__global__ void atomics_only(int *x) {
    atomicAdd(&x[T % 3], 1);
    x[64 + atomicAdd(&x[4], 1)] = T;
}

__global__ void block_0_clears(int *x) {
    if (B == 0 && T == 0)
        x[0] = 0;
    __syncthreads();
    atomicAdd(&x[0], 1); // finds race: which block 0 writes
}

__global__ void block_0_clears_and_fences(int *x) {
    if (B == 0 && T == 0)
        *(volatile int *)x = 0;
    __threadfence();
    __syncthreads();
    atomicAdd(&x[0], 1); // finds race: which block 0 writes
}

__global__ void each_block_clears_its_own(int *x) {
    if (T == 0)
        x[B] = 0;
    __syncthreads();
    atomicAdd(&x[B], 1);
    __syncthreads();
    x[64 + 64 * B + T] = x[B];
}

__global__ void reads_an_unfinished_sum(int *x) {
    atomicAdd(&x[0], 1);
    __syncthreads();
    if (B == LAST && T == 0)
        x[1] = x[0]; // finds race: which block 0 updates
}

__global__ void reads_a_counter_then_adds(int *x) {
    int place = x[0];
    atomicAdd(&x[0], 1); // finds race: which thread 32 reads
    x[1 + 64 * B + T] = place;
}

__global__ void volatile_is_not_atomic(volatile int *x) {
    if (T == 0)
        x[0] += 1; // finds race: which block 0 writes
}

__device__ void add_by_swapping(int *address, int value) {
    int old = *address, assumed;
    do {
        assumed = old;
        old = atomicCAS(address, assumed, assumed + value);
    } while (old != assumed);
}

__global__ void loops_around_a_swap(int *x) {
    __shared__ int total;
    total = 0;
    __syncthreads();
    add_by_swapping(&total, T);
    add_by_swapping(&x[0], T);
}

__global__ void skips_a_needless_maximum(int *x) {
    int value = (T * 37 + B) % 101;
    if (value > x[0])
        atomicMax(&x[0], value);
}

// ---- The last block adds up ----

template <class Int> __device__ int sum_of(Int *parts, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++)
        sum += parts[i];
    return sum;
}

__device__ bool takes_last_ticket(int *x) {
    __shared__ bool last;
    if (T == 0)
        last = atomicInc(TICKET, gridDim.x) == LAST;
    __syncthreads();
    return last;
}

__global__ void as_in_the_guide(int *x) {
    volatile int *parts = x;
    if (T == 0) {
        parts[B] = B + 1;
        __threadfence();
    }
    if (takes_last_ticket(x) && T == 5) {
        x[999] = sum_of(parts, 4);
        *TICKET = 0;
    }
}

__global__ void by_the_helper(int *x) {
    x[64 * B + T] = 1;
    if (arrived_last(TICKET, gridDim.x))
        x[512 + T] = sum_of(x, 256);
}

__global__ void every_thread_fences(int *x) {
    x[64 * B + T] = 1;
    __threadfence();
    __syncthreads();
    if (takes_last_ticket(x))
        x[512 + T] = sum_of(x, 256);
}

__global__ void a_ticket_for_each_warp(int *x) {
    x[64 * B + T] = 1;
    __threadfence();
    __syncwarp();
    unsigned ticket = T % 32 == 31 ? atomicAdd(TICKET, 1) : 0;
    if (__shfl_sync(~0u, ticket, 31) == 7)
        x[512 + T] = sum_of(x, 256);
}

__global__ void tickets_on_two_levels(int *x) {
    __shared__ int arrived;
    arrived = 0;
    __syncthreads();
    x[64 * B + T] = 1;
    __threadfence_block();
    if (atomicAdd(&arrived, 1) != 63)
        return;
    __threadfence();
    if (atomicAdd(TICKET, 1) == LAST)
        x[512] = sum_of(x, 256);
}

__global__ void no_fence(int *x) {
    if (T == 0)
        x[B] = B + 1;
    if (takes_last_ticket(x) && T == 0)
        x[999] = x[0] + x[1]; // finds race: __threadfence()
}

__global__ void volatile_with_no_fence(int *x) {
    volatile int *parts = x;
    if (T == 0)
        parts[B] = B + 1;
    if (takes_last_ticket(x) && T == 0)
        x[999] = parts[0] + parts[1]; // finds race: __threadfence()
}

__global__ void atomic_sum_with_no_fence(int *x) {
    if (T == 0)
        atomicAdd(&x[0], B + 1);
    if (takes_last_ticket(x) && T == 0)
        x[999] = __ldcg(&x[0]); // finds race: __threadfence()
}

__global__ void fetches_the_sum_with_no_fence(int *x) {
    if (T == 0)
        atomicAdd(&x[0], B + 1);
    if (takes_last_ticket(x) && T == 0)
        x[999] = atomicExch(&x[0], 0); // finds race: __threadfence()
}

__global__ void fetches_the_sum_after_a_fence(int *x) {
    atomicAdd(&x[0], B + 1);
    if (arrived_last(TICKET, gridDim.x) && T == 0)
        x[999] = atomicAdd(&x[0], 0);
}

__global__ void atomic_sum_with_a_fence(int *x) {
    atomicAdd(&x[0], B + 1);
    if (arrived_last(TICKET, gridDim.x) && T == 0)
        x[999] = __ldcg(&x[0]), x[0] = 0;
}

__global__ void fence_of_the_block_only(int *x) {
    if (T == 0)
        x[B] = B + 1;
    __threadfence_block();
    if (takes_last_ticket(x) && T == 0)
        x[999] = x[0]; // finds race: __threadfence()
}

__global__ void fence_too_early(int *x) {
    __threadfence();
    if (T == 0)
        x[B] = B + 1;
    if (takes_last_ticket(x) && T == 0)
        x[999] = x[0]; // finds race: __threadfence()
}

__global__ void fence_too_late(int *x) {
    if (T == 0)
        x[B] = B + 1;
    bool last = takes_last_ticket(x);
    __threadfence();
    if (last && T == 0)
        x[999] = x[0]; // finds race: __threadfence()
}

__global__ void ticket_before_the_others_fence(int *x) {
    x[64 * B + T] = 1;
    __threadfence();
    if (takes_last_ticket(x) && T == 0)
        x[999] = x[40]; // finds race: which block 0 writes
}

__global__ void ticket_ignored(int *x) {
    if (T > 0)
        return;
    x[B] = B + 1;
    __threadfence();
    atomicAdd(TICKET, 1);
    if (B == LAST)
        x[999] = x[0]; // finds race: which block 0 writes
}

__global__ void ticket_not_the_last(int *x) {
    if (T > 0)
        return;
    x[B] = B + 1;
    __threadfence();
    if (atomicAdd(TICKET, 1) == LAST - 1)
        x[999] = x[LAST]; // finds race: which block 3 writes
}

// ---- Flags and locks ----

__global__ void chain_of_flags(int *x) {
    if (T == 0)
        while (*FLAG != B)
            ;
    __syncthreads();
    x[T] += B + 1;
    __syncthreads();
    if (T == 0) {
        __threadfence();
        *FLAG = B + 1;
    }
}

__global__ void flag_with_no_fence(int *x) {
    if (B == 0 && T == 0)
        x[0] = 5, *FLAG = 1;
    while (B > 0 && *FLAG == 0)
        ;
    if (B > 0)
        x[64 * B + T] = x[0]; // finds race: __threadfence()
}

__global__ void flags_by_cache_hints(int *x) {
    if (B == 0 && T == 0) {
        x[0] = 5;
        __threadfence();
        __stcg(&x[1], 1);
    }
    while (B > 0 && __ldcg(&x[1]) == 0)
        ;
    if (B > 0)
        x[64 * B + T] = x[0];
}

__global__ void values_are_their_own_flags(int *x) {
    volatile int *slots = x;
    if (T == 0)
        slots[B] = B + 1;
    if (!takes_last_ticket(x) || T > LAST)
        return;
    int part;
    while ((part = slots[T]) == 0)
        ;
    slots[T] = 0;
    atomicAdd(&x[999], part);
}

// Block 0's load must be complete, since its slot holds the result.
__global__ void old_value_goes_through_a_slot(int *x) {
    if (B == 0 && T == 0)
        *FLAG = x[0] + 1;
    int sum = 0;
    while (B == LAST && T == 0 && (sum = *FLAG) == 0)
        ;
    if (sum)
        x[0] = sum;
}

__global__ void compacts_in_place(int *x) {
    int value = x[64 * B + T];
    if (T == 0 && B > 0)
        x[atomicAdd(TICKET, 1)] = value; // finds race: which block 0 reads
    else
        x[512 + 64 * B + T] = value + atomicAdd(TICKET, 0);
}

// A thread that polls again lets the others go first.
__global__ void takes_slots_in_any_order(int *x) {
    if (B == 0)
        atomicExch(&x[T], T + 1);
    int part = 0;
    while (B == LAST && (part = atomicExch(&x[T], 0)) == 0)
        __nanosleep(20);
    if (part)
        x[64 + atomicAdd(TICKET, 1)] = part;
}

__global__ void stops_once_found(int *x) {
    for (int i = 64 * B + T; i < 900 && !*FLAG; i += 256)
        if (i == 70)
            x[0] = i, *FLAG = 1;
}

__device__ void lock(int *word) {
    while (atomicCAS(word, 0, 1) != 0)
        ;
    __threadfence();
}

__global__ void under_a_lock(int *x) {
    lock(LOCK);
    x[0] += T;
    __threadfence();
    if (T % 2)
        atomicExch(LOCK, 0);
    else
        *(volatile int *)LOCK = 0;
}

__global__ void under_a_lock_of_the_block(int *x) {
    __shared__ int word, total;
    word = total = 0;
    __syncthreads();
    lock(&word);
    x[B] += T;
    total += T;
    __threadfence_block();
    atomicExch(&word, 0);
}

__global__ void unlocks_with_no_fence(int *x) {
    if (T > 0)
        return;
    lock(LOCK);
    x[0] += B + 1; // finds race: __threadfence()
    atomicExch(LOCK, 0);
}

__global__ void a_lock_for_each_block(int *x) {
    lock(LOCK + B);
    x[0] += T + 1; // finds race: which block 0
    __threadfence();
    atomicExch(LOCK + B, 0);
}

// The holder is interrupted in its long turn, while the others spin.
__global__ void locks_by_exchange(int *x) {
    while (atomicExch(LOCK, 1))
        ;
    for (int i = 0; i < 300; i++)
        x[i] += T;
    __threadfence();
    atomicExch(LOCK, 0);
}

__global__ void waits_for_a_later_warp(int *x) {
    if (T == 63) {
        x[B] = 5;
        __threadfence_block();
        atomicAdd(LOCK + B, 1);
    }
    while (T < 32 && atomicAdd(LOCK + B, 0) == 0)
        ;
    if (T < 32)
        x[64 + 32 * B + T] = x[B];
}
