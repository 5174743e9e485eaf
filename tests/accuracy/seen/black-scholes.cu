// The price of European calls, with a polynomial for the normal law.
__device__ float normal_cdf(float d) {
    float k = 1.0f / (1.0f + 0.2316419f * fabsf(d));
    float poly =
        k *
        (0.31938153f +
         k * (-0.356563782f +
              k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
    float tail = 0.39894228f * expf(-0.5f * d * d) * poly;
    return d > 0 ? 1.0f - tail : tail;
}

__global__ void price_calls(const float *price, const float *strike,
                            const float *years, float *call, int n) {
    const float rate = 0.02f, sigma = 0.3f;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n;
         i += blockDim.x * gridDim.x) {
        float S = price[i], X = strike[i], T = years[i];
        float spread = sigma * sqrtf(T);
        float d1 =
            (logf(S / X) + (rate + 0.5f * sigma * sigma) * T) / spread;
        float d2 = d1 - spread;
        call[i] = S * normal_cdf(d1) - X * expf(-rate * T) * normal_cdf(d2);
    }
}
