// For scripts/measure-course: runs programs one after another in one process, and prints what CUPTI
// records of each. The lines are "@ NAME START END", in nanoseconds, and then "@ status NUMBER".
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <cupti.h>

extern int (*const programs[])(); // ends with a null pointer

static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *size = 1 << 20;
    *buffer = (uint8_t *)malloc(*size);
    *most_records = 0;
}

template <class Activity> static void print_span(const char *name, const Activity *a) {
    printf("@ %s %llu %llu\n", name, (unsigned long long)a->start, (unsigned long long)a->end);
}

static void take_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t filled) {
    for (CUpti_Activity *a = nullptr;
         cuptiActivityGetNextRecord(buffer, filled, &a) == CUPTI_SUCCESS;) {
        const auto *kernel = (const CUpti_ActivityKernel9 *)a;
        if (a->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            print_span(kernel->name, kernel);
        else if (a->kind == CUPTI_ACTIVITY_KIND_MEMCPY)
            print_span("copy", (const CUpti_ActivityMemcpy5 *)a);
        else if (a->kind == CUPTI_ACTIVITY_KIND_MEMSET)
            print_span("copy", (const CUpti_ActivityMemset4 *)a);
    }
    free(buffer);
}

int main() {
    cudaDeviceProp card;
    if (cuptiActivityRegisterCallbacks(give_buffer, take_buffer) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY) ||
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET) || cudaGetDeviceProperties(&card, 0)) {
        fputs("there is no GPU that CUPTI can time\n", stderr);
        return 1;
    }
    puts(card.name);
    for (auto *program = programs; *program; program++) {
        srand(1); // as at a program's start
        int status = (*program)();
        cudaDeviceSynchronize();
        cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        printf("@ status %d\n", status);
        fflush(stdout);
    }
}
