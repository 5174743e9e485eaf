// Sets Thrust up to run its algorithms on the CPU, with its vectors in the runtime's device memory.
#pragma once
#pragma GCC system_header
#include "cuda_runtime.h"

#undef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP
#define CCCL_DISABLE_FP16_SUPPORT
#define CCCL_DISABLE_BF16_SUPPORT

// The runtime lets the host use device memory in a program that has this.
extern "C" {
__attribute__((weak, used)) char emulator_uses_thrust;
}

#include <thrust/detail/config.h>
#include <thrust/mr/memory_resource.h>
#include <thrust/system_error.h>

struct emulator_thrust_memory : thrust::mr::memory_resource<> {
    void *do_allocate(size_t bytes, size_t = 0) override {
        void *made;
        emulator_name_array("a vector of Thrust's");
        if (cudaMalloc(&made, bytes) != cudaSuccess)
            throw std::bad_alloc();
        return made;
    }
    void do_deallocate(void *pointer, size_t, size_t = 0) override { cudaFree(pointer); }
};

#include <stdlib.h>
#include <thrust/detail/pointer.h>
#include <thrust/detail/raw_pointer_cast.h>
#include <thrust/pair.h>
#include <thrust/system/cpp/execution_policy.h>

THRUST_NAMESPACE_BEGIN
// For device_malloc and device_free.
namespace system::cpp::detail {
inline void *malloc(tag &, size_t bytes) { return emulator_thrust_memory().do_allocate(bytes); }
template <class Pointer> void free(tag &, Pointer p) { cudaFree((void *)raw_pointer_cast(p)); }
// An algorithm may ask for these very often, and no kernel sees them.
template <class T> auto get_temporary_buffer(tag &, ptrdiff_t count) {
    return thrust::make_pair(thrust::pointer<T, tag>((T *)::malloc(count * sizeof(T))), count);
}
template <class Pointer> void return_temporary_buffer(tag &, Pointer p, ptrdiff_t) {
    ::free((void *)raw_pointer_cast(p));
}
} // namespace system::cpp::detail

// The work is done at once, whichever stream it is for.
namespace cuda {
constexpr struct emulator_policy : std::decay_t<decltype(cpp::par)> {
    auto on(cudaStream_t) const { return cpp::par; }
} par, par_nosync;
} // namespace cuda
THRUST_NAMESPACE_END
