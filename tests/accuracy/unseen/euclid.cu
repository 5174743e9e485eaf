// The greatest common divisor of each pair: lanes need unequal turns.
template <typename T> __device__ T gcd(T a, T b) {
    while (b != 0) {
        T rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

__global__ void divisors(const int *a, const int *b, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = gcd(a[i], b[i]);
}
