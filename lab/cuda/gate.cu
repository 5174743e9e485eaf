// Holds a stream while the host queues the work to be timed, so that the
// host's launch cost stays out of the figure. It opens when the host sets
// words[0], and by itself after about 20 ms. It also times itself, in
// cycles (words[1]) and in nanoseconds (words[2]), which gives the SM's
// clock.

__device__ long long nanoseconds() {
    long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void gate(volatile long long *words) {
    const long long least = 100000, most = 30000000;
    long long start_ns = nanoseconds();
    long long start = clock64();
    long long cycles = 0;
    while (cycles < least || (words[0] == 0 && cycles < most))
        cycles = clock64() - start;
    long long ns = nanoseconds() - start_ns;
    words[1] = clock64() - start;
    words[2] = ns;
}
