// The Fourier transform of a real signal, straight from its definition.
__global__ void dft(const float *signal, float2 *spectrum, int n) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    if (k >= n)
        return;
    float re = 0.0f, im = 0.0f;
    for (int t = 0; t < n; t++) {
        float angle = 6.2831853f * (k * t % n) / n;
        re += signal[t] * cosf(angle);
        im -= signal[t] * sinf(angle);
    }
    spectrum[k] = make_float2(re, im);
}
