// One mistake for each value of MISTAKE but 0. None can hang a GPU.
#define MISTAKE 0

__global__ void shift(int *x, int n) {
    int i = threadIdx.x + (MISTAKE == 1);
    if (threadIdx.x < n)
        x[i] = i; // out of bounds
}

int main() {
    int host[32], *x;
    cudaMalloc(&x, sizeof host);
    shift<<<1, MISTAKE == 2 ? 2048 : 32>>>(x, 32); // refused
    if (MISTAKE == 3)
        host[0] = x[0]; // read by the host
    cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost);
    cudaFree(x);
}
