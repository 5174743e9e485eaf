// A stand-in for the NVIDIA driver, for testing the GPU device's paths without a GPU. Memory is the
// host's and time is invented. Of all kernels it computes only gemv's plain rungs.
//
// Variables: STAND_IN_SHARED (waits are long, as beside other programs), STAND_IN_LOG (a file that
// gets a line for each allocation, prefetch and launch), STAND_IN_VERSION, STAND_IN_FREE (bytes),
// STAND_IN_CONCURRENT (0 as on WSL2 and Jetson), STAND_IN_INTEGRATED (1 as on Jetson),
// STAND_IN_WATCHDOG (1 with a display), STAND_IN_KHZ (the clock that the gate sees),
// STAND_IN_HOPPER (1 for the limits of an H100), STAND_IN_COLD (how many of the first gemv launches
// are slow), and CUDA_VISIBLE_DEVICES. A gemv block of a size below misbehaves.
#include "lab/cuda/driver.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { FAULTS = 96, REFUSED = 160, HANGS = 224 };
enum { TOP_KHZ = 2000000, KERNEL_US = 5, MOST_CAPTURED = 64 };

#undef cuEventElapsedTime
#undef cuMemPrefetchAsync
#undef cuCtxSynchronize
#define X(member, name, suffix, release) __typeof__(*(PFN_##name##_v##release)0) name##suffix;
DRIVER_FUNCTIONS(X)
#undef X

typedef struct {
    bool is_gemv;
    long long rows, cols;
    float alpha, beta, *a, *x, *y;
} launch;

typedef struct {
    launch launches[MOST_CAPTURED];
    int count;
} recording;

static struct {
    CUresult sticky;
    double now_us, events[1024];
    int gemv_launches, event_count, cards[2], card_count;
    recording *capture;
} state;

static long long setting(const char *name, long long otherwise) {
    const char *text = getenv(name);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

static void note(const char *what, long long number) {
    const char *path = getenv("STAND_IN_LOG");
    FILE *file = path ? fopen(path, "a") : NULL;
    if (file) {
        fprintf(file, "%s %lld\n", what, number);
        fclose(file);
    }
}

// Parameters that a stand-in has no use for keep their names, as in cuda.h.
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, readability-redundant-declaration)

CUresult cuDriverGetVersion(int *version) {
    *version = (int)setting("STAND_IN_VERSION", 13000);
    return state.sticky;
}

CUresult cuInit(unsigned flags) {
    const char *visible = getenv("CUDA_VISIBLE_DEVICES");
    state.card_count = 0;
    for (const char *c = visible ? visible : "0,1"; *c && state.card_count < 2; c++)
        if (*c == '0' || *c == '1')
            state.cards[state.card_count++] = *c - '0';
    return state.card_count ? CUDA_SUCCESS : CUDA_ERROR_NO_DEVICE;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS" : "CUDA_ERROR_OTHER";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text) {
    *text = error == CUDA_ERROR_ILLEGAL_ADDRESS           ? "an illegal memory access"
            : error == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? "too many resources requested"
                                                          : "another error";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = state.card_count;
    return state.sticky;
}
CUresult cuDeviceGet(CUdevice *card, int ordinal) {
    *card = state.cards[ordinal];
    return state.sticky;
}
CUresult cuDeviceGetName(char *name, int size, CUdevice card) {
    snprintf(name, (size_t)size, "Stand-in %s", card ? "large" : "small");
    return state.sticky;
}
CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice card) {
    *bytes = (size_t)1 << 30;
    return state.sticky;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice card) {
    bool hopper = setting("STAND_IN_HOPPER", 0);
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = hopper ? 132
                                                     : card ? 40
                                                            : 10,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = hopper ? 9 : 7,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = hopper ? 0 : 5,
        [CU_DEVICE_ATTRIBUTE_CLUSTER_LAUNCH] = hopper,
        [CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH] = 1,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR] = hopper ? 2048 : 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR] = 16,
        [CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR] = 65536,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN] = (hopper ? 227 : 64) << 10,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR] = (hopper ? 228 : 64) << 10,
        [CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE] = 1 << 20,
        [CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH] = 1 << 27,
        [CU_DEVICE_ATTRIBUTE_CLOCK_RATE] = TOP_KHZ,
        [CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY] = 1,
        [CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS] = (int)setting("STAND_IN_CONCURRENT", 1),
        [CU_DEVICE_ATTRIBUTE_INTEGRATED] = (int)setting("STAND_IN_INTEGRATED", 0),
        [CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT] = (int)setting("STAND_IN_WATCHDOG", 0),
    };
    *value = values[which];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice card) {
    *context = (CUcontext)&state;
    return state.sticky;
}
CUresult cuDevicePrimaryCtxRelease_v2(CUdevice card) { return state.sticky; }
CUresult cuCtxSetCurrent(CUcontext context) { return state.sticky; }
CUresult cuCtxSynchronize(void) { return state.sticky; }

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
    *available = *total = (size_t)setting("STAND_IN_FREE", 16 << 20);
    return state.sticky;
}
CUresult cuMemAlloc_v2(CUdeviceptr *memory, size_t bytes) {
    note("plain", (long long)bytes);
    *memory = (CUdeviceptr)calloc(1, bytes);
    return state.sticky;
}
CUresult cuMemAllocManaged(CUdeviceptr *memory, size_t bytes, unsigned flags) {
    note("managed", (long long)bytes);
    *memory = (CUdeviceptr)malloc(bytes);
    return state.sticky;
}
CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) {
    note("pinned", (long long)bytes);
    *memory = malloc(bytes);
    return state.sticky;
}
CUresult cuMemHostGetDevicePointer_v2(CUdeviceptr *mapped, void *memory, unsigned flags) {
    *mapped = (CUdeviceptr)memory;
    return state.sticky;
}
CUresult cuMemFree_v2(CUdeviceptr memory) {
    free((void *)memory);
    return state.sticky;
}
CUresult cuMemFreeHost(void *memory) {
    free(memory);
    return state.sticky;
}
CUresult cuMemPrefetchAsync(CUdeviceptr memory, size_t bytes, CUdevice to, CUstream stream) {
    note(to == CU_DEVICE_CPU ? "to-host" : "to-card", (long long)bytes);
    return setting("STAND_IN_CONCURRENT", 1) ? state.sticky : CUDA_ERROR_INVALID_DEVICE;
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
    memcpy((void *)to, (void *)from, bytes);
    return state.sticky;
}
CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    if (!state.capture)
        memcpy((void *)to, from, bytes);
    return state.sticky;
}
CUresult cuMemcpyDtoHAsync_v2(void *to, CUdeviceptr from, size_t bytes, CUstream stream) {
    memcpy(to, (void *)from, bytes);
    return state.sticky;
}
CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream) {
    memset((void *)to, byte, bytes);
    return state.sticky;
}
CUresult cuTexObjectCreate(CUtexObject *texture, const CUDA_RESOURCE_DESC *memory,
                           const CUDA_TEXTURE_DESC *how, const CUDA_RESOURCE_VIEW_DESC *view) {
    *texture = memory->res.linear.devPtr;
    return state.sticky;
}
CUresult cuTexObjectDestroy(CUtexObject texture) { return state.sticky; }

static const char GEMV[] = "gemv", GATE[] = "gate", OTHER[] = "other";

CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    *module = (CUmodule)&state;
    return memcmp(image, "\177ELF", 4) == 0 ? state.sticky : CUDA_ERROR_INVALID_IMAGE;
}
CUresult cuModuleUnload(CUmodule module) { return state.sticky; }
CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)(strcmp(name, GEMV) == 0 ? GEMV : strstr(name, GATE) ? GATE : OTHER);
    return state.sticky;
}
CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
    return CUDA_ERROR_NOT_FOUND;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function) {
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 512
             : which == CU_FUNC_ATTRIBUTE_NUM_REGS            ? 128
                                                              : 0;
    return state.sticky;
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
    return state.sticky;
}
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared) {
    *blocks = 512 / threads;
    return state.sticky;
}
CUresult cuOccupancyMaxPotentialClusterSize(int *blocks, CUfunction function,
                                            const CUlaunchConfig *config) {
    *blocks = 16;
    return state.sticky;
}

static void execute(const launch *l) {
    bool cold = l->is_gemv && state.gemv_launches++ < setting("STAND_IN_COLD", 0);
    state.now_us += cold ? 3 * KERNEL_US : KERNEL_US;
    for (long long col = 0; l->is_gemv && col < l->cols; col++) {
        double sum = 0;
        for (long long row = 0; row < l->rows; row++)
            sum += (double)l->a[col * l->rows + row] * l->x[row];
        l->y[col] = (float)(l->alpha * sum + (l->beta == 0 ? 0 : l->beta * l->y[col]));
    }
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **values,
                          void **extra) {
    launch l = {.is_gemv = (const char *)function == GEMV};
    if ((const char *)function == GATE) {
        long long *words = *(long long **)values[0];
        words[1] = setting("STAND_IN_KHZ", TOP_KHZ);
        words[2] = 1000000;
    } else if (l.is_gemv) {
        note("launch", config->blockDimX);
        if (config->blockDimX == REFUSED)
            return CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
        if (config->blockDimX == HANGS && setting("STAND_IN_WATCHDOG", 0))
            state.sticky = CUDA_ERROR_LAUNCH_TIMEOUT;
        else if (config->blockDimX == HANGS)
            sleep(60);
        if (config->blockDimX == FAULTS)
            state.sticky = CUDA_ERROR_ILLEGAL_ADDRESS;
        l = (launch){true,
                     *(long long *)values[0],
                     *(long long *)values[1],
                     *(float *)values[2],
                     *(float *)values[5],
                     *(float **)values[3],
                     *(float **)values[4],
                     *(float **)values[6]};
    }
    if (!state.capture)
        execute(&l);
    else if (state.capture->count < MOST_CAPTURED)
        state.capture->launches[state.capture->count++] = l;
    return CUDA_SUCCESS; // a fault shows only in a later call
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
    *stream = (CUstream)&state;
    return state.sticky;
}
CUresult cuStreamSynchronize(CUstream stream) {
    if (getenv("STAND_IN_SHARED"))
        usleep(1000);
    return state.sticky;
}
CUresult cuEventCreate(CUevent *event, unsigned flags) {
    *event = (CUevent)&state.events[state.event_count++ % 1024];
    return state.sticky;
}
CUresult cuEventRecord(CUevent event, CUstream stream) {
    *(double *)event = state.now_us;
    return state.sticky;
}
CUresult cuEventElapsedTime(float *ms, CUevent from, CUevent to) {
    *ms = (float)((*(double *)to - *(double *)from) / 1e3);
    return state.sticky;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
    state.capture = calloc(1, sizeof(recording));
    return state.sticky;
}
CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
    *graph = (CUgraph)state.capture;
    state.capture = NULL;
    return state.sticky;
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec *ready, CUgraph graph, unsigned long long flags) {
    *ready = memcpy(malloc(sizeof(recording)), graph, sizeof(recording));
    return state.sticky;
}
CUresult cuGraphUpload(CUgraphExec ready, CUstream stream) { return state.sticky; }
CUresult cuGraphDestroy(CUgraph graph) {
    free(graph);
    return state.sticky;
}
CUresult cuGraphExecDestroy(CUgraphExec ready) {
    free(ready);
    return state.sticky;
}

CUresult cuGraphLaunch(CUgraphExec ready, CUstream stream) {
    const recording *r = (const recording *)ready;
    for (int i = 0; i < r->count; i++)
        execute(&r->launches[i]);
    state.now_us += r->count == 0 ? 1000 : 0; // a graph of copies
    return state.sticky;
}
// NOLINTEND(misc-unused-parameters, readability-redundant-declaration)
