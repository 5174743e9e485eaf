// One step of a bitonic sort. A solve launches it for every k and j.
__global__ void bitonic_step(int *values, int j, int k, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    int partner = i ^ j;
    if (i < n && partner > i) {
        int a = values[i], b = values[partner];
        bool ascending = (i & k) == 0;
        if ((a > b) == ascending) {
            values[i] = b;
            values[partner] = a;
        }
    }
}
