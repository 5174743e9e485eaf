// The kinetic energy of each particle in an array of structures.
struct Particle {
    float x, y, z;
    float vx, vy, vz;
    float mass;
};

__global__ void kinetic_energy(const Particle *p, float *energy, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float v2 = p[i].vx * p[i].vx + p[i].vy * p[i].vy + p[i].vz * p[i].vz;
    energy[i] = 0.5f * p[i].mass * v2;
}
