// The programs here check themselves, and print only what is wrong.
#pragma once
#include <cstdio>
#include <vector>

#define EXPECT(...)                                                        \
    ((__VA_ARGS__) || printf("%s:%d: wrong\n", __FILE__, __LINE__))
#define ONE_THREAD(kernel, ...) kernel<<<1, 1>>>(__VA_ARGS__)

template <class T> T *zeros(size_t count) {
    T *made;
    cudaMalloc(&made, count * sizeof(T));
    cudaMemset(made, 0, count * sizeof(T));
    return made;
}

template <class T> T fetch(const T *place) {
    T value;
    cudaMemcpy(&value, place, sizeof value, cudaMemcpyDeviceToHost);
    return value;
}

template <class T> __global__ void set(T *place, T value) {
    *place = value;
}
