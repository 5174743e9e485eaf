// CUB's sums and scans of whole arrays. They run on the host.
#pragma once
#pragma GCC system_header
#include "../emulator_libraries.h"
#include "emulator_block.h"
#include <limits>

namespace cub {

// Only a pointer's memory can be checked.
template <class T> emulator_operand emulator_items(T items, size_t count, bool written) {
    if constexpr (std::is_pointer<T>::value)
        return {items, count * sizeof *items, written};
    return {};
}
template <class Iterator> using emulator_item = std::decay_t<decltype(std::declval<Iterator>()[0])>;

// A call with no storage only asks how much it needs.
template <class Work>
EMULATOR_LIBRARY cudaError_t emulator_device_call(void *storage, size_t &bytes, cudaStream_t stream,
                                                  std::initializer_list<emulator_operand> operands,
                                                  Work work) {
    if (storage)
        return emulator_on_host("CUB", stream, operands, work);
    bytes = 256;
    return cudaSuccess;
}

#define EMULATOR_CUB(name, ...)                                                                    \
    static EMULATOR_LIBRARY cudaError_t name(void *storage, size_t &bytes, In in, Out out,         \
                                             __VA_ARGS__, cudaStream_t stream = 0)

struct DeviceReduce {
    // As a tree, which rounds about as little as a card's order does.
    template <class T, class In, class Op>
    static T combine(In in, size_t first, size_t count, Op op) {
        if (count == 1)
            return in[first];
        return op(combine<T>(in, first, count / 2, op),
                  combine<T>(in, first + count / 2, count - count / 2, op));
    }
    template <class In, class Out, class Op, class T>
    EMULATOR_CUB(Reduce, size_t count, Op op, T initial) {
        typedef std::decay_t<decltype(op(initial, in[0]))> Total;
        return emulator_device_call(
            storage, bytes, stream,
            {emulator_items(in, count, false), emulator_items(out, 1, true)},
            [&] { out[0] = count ? op(initial, combine<Total>(in, 0, count, op)) : initial; });
    }
    template <class In, class Out> EMULATOR_CUB(Sum, size_t count) {
        return Reduce(storage, bytes, in, out, count, cub::Sum(), emulator_item<Out>(), stream);
    }
    template <class In, class Out> EMULATOR_CUB(Min, size_t count) {
        return Reduce(storage, bytes, in, out, count, cub::Min(),
                      ::std::numeric_limits<emulator_item<In>>::max(), stream);
    }
    template <class In, class Out> EMULATOR_CUB(Max, size_t count) {
        return Reduce(storage, bytes, in, out, count, cub::Max(),
                      ::std::numeric_limits<emulator_item<In>>::lowest(), stream);
    }
};

struct DeviceScan {
    template <class In, class Out, class Op> EMULATOR_CUB(InclusiveScan, Op op, size_t count) {
        return emulator_device_call(
            storage, bytes, stream,
            {emulator_items(in, count, false), emulator_items(out, count, true)}, [&] {
                emulator_item<In> sum{};
                for (size_t i = 0; i < count; i++)
                    out[i] = sum = i ? op(sum, in[i]) : in[0];
            });
    }
    template <class In, class Out, class Op, class T>
    EMULATOR_CUB(ExclusiveScan, Op op, T sum, size_t count) {
        return emulator_device_call(
            storage, bytes, stream,
            {emulator_items(in, count, false), emulator_items(out, count, true)}, [&] {
                for (size_t i = 0; i < count; i++) {
                    T next = op(sum, in[i]);
                    out[i] = sum;
                    sum = next;
                }
            });
    }
    template <class In, class Out> EMULATOR_CUB(InclusiveSum, size_t count) {
        return InclusiveScan(storage, bytes, in, out, cub::Sum(), count, stream);
    }
    template <class In, class Out> EMULATOR_CUB(ExclusiveSum, size_t count) {
        return ExclusiveScan(storage, bytes, in, out, cub::Sum(), emulator_item<In>(), count,
                             stream);
    }
};

} // namespace cub
