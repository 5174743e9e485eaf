// The integral of exp(-t^2) from 0 to each x, by Gauss's rule on panels.
#define PANELS 8

__constant__ double node[4] = {-0.8611363115940526, -0.3399810435848563,
                               0.3399810435848563, 0.8611363115940526};
__constant__ double weight[4] = {0.3478548451374538, 0.6521451548625461,
                                 0.6521451548625461, 0.3478548451374538};

__device__ double bell(double t) { return exp(-t * t); }

__global__ void integrate(const double *x, double *area, int n) {
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x) {
        double h = x[i] / PANELS, sum = 0.0;
        for (int p = 0; p < PANELS; p++)
            for (int k = 0; k < 4; k++)
                sum += weight[k] * bell(h * (p + 0.5 + 0.5 * node[k]));
        area[i] = 0.5 * h * sum;
    }
}
