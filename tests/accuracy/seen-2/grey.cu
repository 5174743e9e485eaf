// Turns a square RGB image of bytes to grey.
__global__ void to_grey(const unsigned char *rgb, unsigned char *grey,
                        int width) {
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (col < width && row < width) {
        int pixel = row * width + col;
        unsigned char r = rgb[3 * pixel];
        unsigned char g = rgb[3 * pixel + 1];
        unsigned char b = rgb[3 * pixel + 2];
        grey[pixel] = (unsigned char)(0.21f * r + 0.72f * g + 0.07f * b);
    }
}
