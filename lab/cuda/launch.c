// Loading kernels on a card, and launching them.
#include "lab/cuda/card.h"
#include <stdlib.h>

enum { MOST_ARGUMENTS = 64, PORTABLE_CLUSTER = 8 };

typedef struct {
    CUfunction function;
    char *name;
    int registers, most_threads, static_shared, spill_bytes;
    size_t dynamic_shared; // that it has opted in to
    bool large_clusters;
    size_t parameter_sizes[MOST_ARGUMENTS + 1]; // ends with 0
} loaded_kernel;

struct module {
    CUmodule handle;
    loaded_kernel *kernels;
    size_t count;
};

static int attribute(card *c, CUfunction function, CUfunction_attribute which) {
    int value = 0;
    c->cu.function_attribute(&value, which, function);
    return value;
}

void card_unload(device *d, module *m) {
    if (m->handle)
        ((card *)d)->cu.module_unload(m->handle);
    for (size_t i = 0; i < m->count; i++)
        free(m->kernels[i].name);
    free(m->kernels);
    free(m);
}

static bool find_kernel(card *c, const module *m, loaded_kernel *k, const char *name,
                        const char *description) {
    k->name = text_copy(name);
    text_list parts = {0};
    text_list_split(&parts, description, ":");
    for (size_t i = 1; i < parts.count && i <= MOST_ARGUMENTS; i++)
        k->parameter_sizes[i - 1] = strtoul(parts.items[i], NULL, 10);
    bool found = c->cu.module_function(&k->function, m->handle, parts.items[0]) == CUDA_SUCCESS;
    text_list_free(&parts);
    if (!found)
        return false;
    k->registers = attribute(c, k->function, CU_FUNC_ATTRIBUTE_NUM_REGS);
    k->most_threads = attribute(c, k->function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    k->static_shared = attribute(c, k->function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    k->spill_bytes = attribute(c, k->function, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    return true;
}

module *card_compile(device *d, const kernel_source *source, failure *why) {
    card *c = (card *)d;
    cubin built;
    if (!compiler_build(c->compiler, source, &built, why))
        return NULL;
    module *m = allocate(1, sizeof *m);
    m->kernels = allocate(built.kernels.count, sizeof *m->kernels);
    bool good = card_check(c, c->cu.module_load(&m->handle, built.image),
                           "the driver refused the compiled kernel", why);
    while (good && m->count < built.kernels.count) {
        const char *name = source->kernels.items[m->count],
                   *description = built.kernels.items[m->count];
        good = find_kernel(c, m, &m->kernels[m->count++], name, description) ||
               failure_set(why, WL_COMPILE_ERROR, "%s has no __global__ function named %s",
                           source->path, name);
    }
    cubin_free(&built);
    if (good)
        return m;
    card_unload(d, m);
    return NULL;
}

void *card_find_variable(device *d, module *m, const char *name, size_t *bytes) {
    CUdeviceptr address = 0;
    CUresult result = ((card *)d)->cu.module_variable(&address, bytes, m->handle, name);
    return result == CUDA_SUCCESS ? (void *)(uintptr_t)address : NULL;
}

bool card_fill_variable(device *d, void *variable, const void *host, size_t bytes, failure *why) {
    card *c = (card *)d;
    return card_check(c, c->cu.upload((uintptr_t)variable, host, bytes, c->streams[0]),
                      "filling constant memory failed", why) &&
           card_wait(d, 0, why);
}

static bool opt_in(card *c, loaded_kernel *k, const wl_shape *shape, failure *why) {
    size_t shared = shape->shared_bytes + (size_t)k->static_shared;
    if (extent_volume(shape->block) > k->most_threads)
        return failure_set(why, WL_INVALID,
                           "the launch was refused: %s allows at most %d threads a block, by its "
                           "%d registers a thread or its __launch_bounds__",
                           k->name, k->most_threads, k->registers);
    if (shared > (size_t)c->device.limits.shared_per_block)
        return failure_set(
            why, WL_INVALID,
            "the launch was refused: a block has at most %lld bytes of shared memory, not %zu",
            (long long)c->device.limits.shared_per_block, shared);
    CUresult result = CUDA_SUCCESS;
    if (shared > 48 << 10 && shape->shared_bytes > k->dynamic_shared) {
        result = c->cu.function_set(k->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    (int)shape->shared_bytes);
        k->dynamic_shared = shape->shared_bytes;
    }
    if (result == CUDA_SUCCESS && shape->cluster > PORTABLE_CLUSTER && !k->large_clusters) {
        result =
            c->cu.function_set(k->function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
        k->large_clusters = true;
    }
    return card_check(c, result, "the launch was refused", why);
}

bool card_launch(device *d, module *m, size_t kernel, const wl_shape *shape,
                 const wl_argument *arguments, failure *why) {
    card *c = (card *)d;
    loaded_kernel *k = &m->kernels[kernel];
    void *values[MOST_ARGUMENTS];
    for (size_t count = 0; count < MOST_ARGUMENTS && arguments[count].value; count++)
        values[count] = (void *)arguments[count].value;
    if (!launch_check_arguments(k->name, k->parameter_sizes, arguments, why) ||
        !opt_in(c, k, shape, why))
        return false;

    CUlaunchAttribute attributes[3];
    CUlaunchConfig config = {
        .gridDimX = (unsigned)shape->grid[0],
        .gridDimY = (unsigned)shape->grid[1],
        .gridDimZ = (unsigned)shape->grid[2],
        .blockDimX = (unsigned)shape->block[0],
        .blockDimY = (unsigned)shape->block[1],
        .blockDimZ = (unsigned)shape->block[2],
        .sharedMemBytes = (unsigned)shape->shared_bytes,
        .hStream = c->streams[shape->stream],
        .attrs = attributes,
    };
    if (shape->cluster > 0 && d->limits.cluster_blocks > 0)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                .value.clusterDim = {(unsigned)shape->cluster, 1, 1}};
    if (shape->cooperative)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (shape->early)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    return card_check(c, c->cu.launch(&config, k->function, values, NULL), "the launch was refused",
                      why);
}

bool card_usage(device *d, module *m, size_t kernel, const wl_shape *shape, kernel_usage *usage) {
    const loaded_kernel *k = &m->kernels[kernel];
    *usage =
        (kernel_usage){k->registers, k->spill_bytes, k->static_shared + (int)shape->shared_bytes};
    int threads = (int)(extent_volume(shape->block));
    return ((card *)d)->cu.occupancy(&usage->blocks_per_sm, k->function, threads,
                                     shape->shared_bytes) == CUDA_SUCCESS &&
           usage->blocks_per_sm > 0;
}

bool card_wait(device *d, int stream, failure *why) {
    card *c = (card *)d;
    CUresult result = stream < 0 ? c->cu.context_wait() : c->cu.stream_wait(c->streams[stream]);
    return card_check(c, result, "waiting for the card failed", why);
}

// With all of an SM's shared memory for each block, so that the answer holds for any kernel.
int card_largest_cluster(card *c, module *m) {
    wl_shape shape = {.block = {1, 1, 1},
                      .shared_bytes = (size_t)c->device.limits.shared_per_block,
                      .cluster = 2 * PORTABLE_CLUSTER};
    CUlaunchConfig config = {16, 1, 1, 1, 1, 1, .sharedMemBytes = (unsigned)shape.shared_bytes};
    int blocks = 0;
    if (!opt_in(c, &m->kernels[0], &shape, NULL) ||
        c->cu.largest_cluster(&blocks, m->kernels[0].function, &config) != CUDA_SUCCESS)
        return PORTABLE_CLUSTER;
    return blocks;
}
