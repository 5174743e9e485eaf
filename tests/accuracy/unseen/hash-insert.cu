// Puts keys into a table of 2 n slots by linear probing; 0 is an empty one.
__global__ void insert(const int *keys, int *table, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    int key = keys[i];
    unsigned capacity = 2 * n;
    unsigned slot = key * 2654435761u % capacity;
    while (true) {
        int old = atomicCAS(&table[slot], 0, key);
        if (old == 0 || old == key)
            break;
        slot = (slot + 1) % capacity;
    }
}
