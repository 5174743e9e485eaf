// A thread for each element. Neighbouring threads touch neighbouring
// floats, so a warp's 32 loads merge into four 32-byte sectors.
//
// a, b, c: vectors of n floats.
// Launch: enough blocks to cover n, so the last one may overhang.
__global__ void add(int n, const float *a, const float *b, float *c) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}
