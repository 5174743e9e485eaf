// The vendor's side of romberg in `warplab bench`: CUB sums the default f
// over the same points, with no extrapolation. CUB is a template library,
// so this program needs nvcc.
//
//   cub_peer PANELS LEVELS      prints "HOT_US COLD_US CARD NAME"
//
// It times as warplab does: events around a graph that waits behind a gate
// kernel, with up to 20 sums in the graph (hot), or one after the L2 has
// been overwritten (cold).
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <vector>

static void need(cudaError_t status) {
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "cub_peer: %s\n", cudaGetErrorString(status));
    exit(1);
}

const double END = 15;

struct Sample {
    double h;
    __host__ __device__ double operator()(long long j) const {
        return exp(j * h) * sin(j * h);
    }
};

__global__ void gate() {
    long long opens = clock64() + 200000;
    while (clock64() < opens) {
    }
}

struct Peer {
    long long points;
    cudaStream_t stream;
    double *sum;
    void *workspace, *eraser;
    size_t workspace_bytes, eraser_bytes;

    // With no workspace, CUB only says how much it needs.
    void queue_sum() {
        auto values = thrust::make_transform_iterator(
            thrust::counting_iterator<long long>(0), Sample{END / points});
        need(cub::DeviceReduce::Sum(workspace, workspace_bytes, values, sum,
                                    points, stream));
    }

    cudaGraphExec_t capture(int sums) {
        cudaGraph_t graph;
        cudaGraphExec_t runnable;
        need(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
        for (int i = 0; i < sums; i++)
            queue_sum();
        need(cudaStreamEndCapture(stream, &graph));
        need(cudaGraphInstantiate(&runnable, graph, 0));
        need(cudaGraphLaunch(runnable,
                             stream)); // a warm-up, which also uploads it
        return runnable;
    }

    double median_us(int sums, bool cold) {
        cudaGraphExec_t graph = capture(sums);
        cudaEvent_t start, end;
        need(cudaEventCreate(&start));
        need(cudaEventCreate(&end));
        std::vector<float> ms(21);
        for (float &sample : ms) {
            if (cold)
                need(cudaMemsetAsync(eraser, 1, eraser_bytes, stream));
            gate<<<1, 1, 0, stream>>>();
            need(cudaEventRecord(start, stream));
            need(cudaGraphLaunch(graph, stream));
            need(cudaEventRecord(end, stream));
            need(cudaEventSynchronize(end));
            need(cudaEventElapsedTime(&sample, start, end));
        }
        std::sort(ms.begin(), ms.end());
        return 1e3 * ms[ms.size() / 2] / sums;
    }

    // The samples are the imaginary parts of a geometric series with ratio
    // e^(h + ih).
    bool sum_is_right() {
        double found;
        need(cudaMemcpy(&found, sum, sizeof found, cudaMemcpyDeviceToHost));
        double h = END / points;
        double re = expm1(h) * cos(h) - 2 * sin(h / 2) * sin(h / 2),
               im = exp(h) * sin(h);
        double exact =
            (exp(END) * sin(END) * re - (exp(END) * cos(END) - 1) * im) /
            (re * re + im * im);
        return fabs(found - exact) * h <= 1e-11 * exp(END);
    }
};

int main(int count, char **arguments) {
    long long panels = count == 3 ? atoll(arguments[1]) : 0;
    int levels = count == 3 ? atoi(arguments[2]) : 0;
    if (panels < 1 || panels > 1 << 24 || levels < 1 || levels > 30) {
        fputs("usage: cub_peer PANELS LEVELS\n", stderr);
        return 2;
    }
    cudaDeviceProp card;
    need(cudaGetDeviceProperties(&card, 0));
    Peer peer = {panels << (levels - 1)};
    need(cudaStreamCreate(&peer.stream));
    need(cudaMalloc(&peer.sum, sizeof(double)));
    peer.queue_sum();
    need(cudaMalloc(&peer.workspace, peer.workspace_bytes));
    peer.eraser_bytes = 2 * (size_t)card.l2CacheSize;
    need(cudaMalloc(&peer.eraser, peer.eraser_bytes));
    peer.queue_sum(); // loads the kernels, which must not happen behind the
                      // gate

    double cold_us = peer.median_us(1, true);
    double hot_us =
        peer.median_us(std::clamp((int)(2000 / cold_us), 1, 20), false);
    if (!peer.sum_is_right()) {
        fputs("cub_peer: the sum is wrong\n", stderr);
        return 1;
    }
    printf("%.4f %.4f %s\n", hot_us, cold_us, card.name);
}
