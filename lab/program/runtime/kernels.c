#include "lab/program/runtime/kernels.h"

#include "lab/program/runtime/properties.h"
#include "lab/program/runtime/repeats.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    VALUE_ALIGNMENT = 64,
    USUAL_SHARED_BYTES = 48 << 10, // more needs cudaFuncSetAttribute
    USUAL_REGISTERS = 32,
    NESTED_LAUNCHES = 8, // in each other's arguments
};

typedef struct {
    dim3 grid, block;
    size_t shared_bytes;
    cudaStream_t stream;
    uintptr_t caller;
} configuration;

static kernel_info *kernels;
static __thread configuration configured[NESTED_LAUNCHES];
static __thread unsigned configured_count;
static __thread const struct emulator_program_kernel **asking; // see kernel_of_function

static pthread_mutex_t children_lock = PTHREAD_MUTEX_INITIALIZER;
static task *children;
static size_t child_count, children_taken;

kernel_info *kernels_all(void) { return kernels; }

// The C++ spelling of a symbol. The caller frees it.
static char *demangled(const char *mangled) {
    static const char HIDDEN[] = "(anonymous namespace)::";
    static char *(*demangle)(const char *, char *, size_t *, int *);
    if (!demangle)
        demangle = dlsym(dlopen("libstdc++.so.6", RTLD_LAZY), "__cxa_demangle");
    char *text = (demangle ? demangle(mangled, NULL, NULL, NULL) : NULL) ?: text_copy(mangled);
    for (char *at; (at = strstr(text, HIDDEN));)
        memmove(at, at + strlen(HIDDEN), strlen(at + strlen(HIDDEN)) + 1);
    return text;
}

// Its symbol is "emulator_stub<blur<3>(float *)::warplab_body0, ...>::emulator_kernel_of", and
// that of a shared variable in it starts with "blur<3>(float *)::warplab_body0".
static void read_symbols(kernel_info *k) {
    char *text = demangled(k->symbol->name), *body = strchr(text, '<');
    body = body ? body + 1 : text;
    const char *end = body, *last = strstr(body, "::warplab_body") ?: body;
    for (int angles = 0; end < last && (angles || *end != '('); end++)
        angles += (*end == '<') - (*end == '>');
    k->name = strndup(body, (size_t)(end - body));
    FOR_SYMBOLS(s, program_symbols()) {
        char *name = s->kind == SYMBOL_SHARED ? demangled(s->name) : NULL;
        if (name && strncmp(name, body, (size_t)(last - body) + strcspn(last, ",")) == 0)
            k->static_shared_bytes += s->bytes;
        k->may_use_shared |=
            k->static_shared_bytes || (name && !strstr(name, "::warplab_body") &&
                                       !text_equal(name, "emulator_dynamic_shared"));
        free(name);
    }
    free(text);
}

static kernel_info *kernel_of(const struct emulator_program_kernel *compiled) {
    kernel_info **link = &kernels;
    for (; *link; link = &(*link)->next)
        if ((*link)->compiled == compiled)
            return *link;
    kernel_info *k = *link = allocate(1, sizeof *k);
    k->compiled = compiled;
    k->symbol = symbol_holding(program_symbols(), compiled);
    read_symbols(k);
    k->most_dynamic_bytes = k->static_shared_bytes < USUAL_SHARED_BYTES
                                ? USUAL_SHARED_BYTES - k->static_shared_bytes
                                : 0;
    for (const unsigned long *size = compiled->code.sizes;
         *size && k->parameter_count < ARGUMENT_LIMIT; size++) {
        k->offsets[k->parameter_count++] = k->value_bytes;
        k->value_bytes += (*size + VALUE_ALIGNMENT - 1) / VALUE_ALIGNMENT * VALUE_ALIGNMENT;
    }
    return k;
}

// A kernel's function only passes its arguments' addresses on, so it can be called without any.
cudaError_t kernel_of_function(const void *function, kernel_info **k) {
    const struct emulator_program_kernel *compiled = NULL;
    const symbol *s = symbol_holding(program_symbols(), function);
    asking = &compiled;
    if (s && s->kind == SYMBOL_FUNCTION && s->start == function)
        ((void (*)(void))function)();
    asking = NULL;
    if (!compiled) {
        refuse(cudaErrorInvalidDeviceFunction, "the function is no kernel");
        return cudaErrorInvalidDeviceFunction;
    }
    *k = kernel_of(compiled);
    return cudaSuccess;
}

static char *new_values(const kernel_info *k) {
    char *values = aligned_alloc(VALUE_ALIGNMENT, k->value_bytes + VALUE_ALIGNMENT);
    if (!values)
        abort();
    return memset(values, 0, k->value_bytes);
}

char *kernel_copy_values(const task *t) {
    return t->values ? memcpy(new_values(t->kernel), t->values, t->kernel->value_bytes) : NULL;
}

cudaError_t kernel_make_task(kernel_info *k, dim3 grid, dim3 block, size_t shared_bytes,
                             const void *const *arguments, task *t) {
    *t = (task){TASK_LAUNCH,
                runtime.caller,
                k,
                {.grid = {grid.x, grid.y, grid.z}, .block = {block.x, block.y, block.z}}};
    failure why = {0};
    if (!launch_check_shape(&runtime.card.limits, &t->shape, &why))
        return refuse(cudaErrorInvalidValue, "%s", why.text);
    int most_threads = k->compiled->most_threads;
    if (most_threads && extent_volume(t->shape.block) > most_threads)
        return refuse(cudaErrorInvalidValue,
                      "the launch was refused: the __launch_bounds__ of %s allow %d threads",
                      k->name, most_threads);
    if (k->static_shared_bytes > USUAL_SHARED_BYTES)
        return refuse(cudaErrorInvalidValue,
                      "%s declares %zu bytes of shared memory, and a GPU allows %d", k->name,
                      k->static_shared_bytes, USUAL_SHARED_BYTES);
    if (shared_bytes > k->most_dynamic_bytes)
        return refuse(cudaErrorInvalidValue,
                      "the launch was refused: %s may have %zu bytes of dynamic shared memory, not "
                      "%zu; cudaFuncSetAttribute allows more",
                      k->name, k->most_dynamic_bytes, shared_bytes);
    if (k->parameter_count && !arguments)
        return cudaErrorInvalidValue;
    t->shape.shared_bytes = shared_bytes;
    t->values = new_values(k);
    for (size_t i = 0; i < k->parameter_count; i++)
        memcpy(t->values + k->offsets[i], arguments[i], k->compiled->code.sizes[i]);
    return cudaSuccess;
}

// ---- <<<...>>> ----

void emulator_configure(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
    configured[configured_count++ % NESTED_LAUNCHES] =
        (configuration){grid, block, shared_bytes, stream, (uintptr_t)__builtin_return_address(0)};
}

static void add_child(const struct emulator_program_kernel *compiled, const configuration *c,
                      const void *const *arguments) {
    task t;
    if (!symbol_holding(program_symbols(), compiled)) // its parent is being traced
        return;
    repeats_note_effect();
    pthread_mutex_lock(&children_lock);
    if (!kernel_make_task(kernel_of(compiled), c->grid, c->block, c->shared_bytes, arguments, &t)) {
        t.caller = c->caller;
        children = reallocate(children, child_count + 1, sizeof t);
        children[child_count++] = t;
    }
    pthread_mutex_unlock(&children_lock);
}

bool kernel_take_child(task *t) {
    if (children_taken == child_count) {
        children_taken = child_count = 0;
        return false;
    }
    *t = children[children_taken++];
    return true;
}

void emulator_launch(const struct emulator_program_kernel *compiled, const void *const *arguments) {
    if (asking) {
        *asking = compiled;
        return;
    }
    bool has_shape = configured_count > 0;
    configuration c = has_shape ? configured[--configured_count % NESTED_LAUNCHES]
                                : (configuration){.caller = (uintptr_t)__builtin_return_address(0)};
    if (block_running()) {
        add_child(compiled, &c, arguments);
        return;
    }
    task t;
    emulator_unchecked();
    cudaError_t error = call_begin(c.caller);
    if (!error && !has_shape)
        error = refuse(cudaErrorMissingConfiguration, "a kernel is called without <<<...>>>");
    call_end(error ?: kernel_make_task(kernel_of(compiled), c.grid, c.block, c.shared_bytes, arguments, &t)
                   ?: stream_submit(c.stream, &t));
}

// ---- The calls ----

static int resident_blocks(const kernel_info *k, int64_t threads, size_t shared_bytes) {
    if (threads > runtime.card.limits.threads_per_block || shared_bytes > k->most_dynamic_bytes)
        return 0;
    return occupancy_of(&runtime.card.limits, threads, USUAL_REGISTERS,
                        (int64_t)(k->static_shared_bytes + shared_bytes))
        .blocks;
}

static cudaError_t launch_function(const void *function, configuration c, void **arguments,
                                   bool cooperative) {
    kernel_info *k = NULL;
    task t;
    cudaError_t error = kernel_of_function(function, &k)
                            ?: kernel_make_task(k, c.grid, c.block, c.shared_bytes,
                                                (const void *const *)arguments, &t);
    if (error)
        return error;
    int room =
        runtime.card.limits.sms * resident_blocks(k, extent_volume(t.shape.block), c.shared_bytes);
    t.shape.cooperative = cooperative;
    if (!cooperative || extent_volume(t.shape.grid) <= room)
        return stream_submit(c.stream, &t);
    free(t.values);
    return refuse(cudaErrorCooperativeLaunchTooLarge,
                  "the launch was refused: the card holds only %d such blocks at once", room);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
    return CALL(launch_function(kernel, (configuration){grid, block, shared_bytes, stream},
                                arguments, false));
}
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
    return CALL(launch_function(kernel, (configuration){grid, block, shared_bytes, stream},
                                arguments, true));
}

static cudaFuncAttributes attributes_of(const kernel_info *k) {
    int version = card_capability(&runtime.card);
    return (cudaFuncAttributes){.sharedSizeBytes = k->static_shared_bytes,
                                .maxThreadsPerBlock = k->compiled->most_threads
                                                          ?: runtime.card.limits.threads_per_block,
                                .numRegs = USUAL_REGISTERS,
                                .ptxVersion = version,
                                .binaryVersion = version,
                                .maxDynamicSharedSizeBytes = (int)k->most_dynamic_bytes,
                                .preferredShmemCarveout = cudaSharedmemCarveoutDefault};
}

static cudaError_t set_attribute(kernel_info *k, cudaFuncAttribute attribute, int value) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize)
        return cudaSuccess;
    if (value < 0 || value + (int64_t)k->static_shared_bytes > runtime.card.limits.shared_per_block)
        return refuse(cudaErrorInvalidValue, "a block has at most %ld bytes of shared memory",
                      (long)runtime.card.limits.shared_per_block);
    k->most_dynamic_bytes = (size_t)value;
    return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
    kernel_info *k;
    return CALL(kernel_of_function(kernel, &k) ?: GIVE(attributes, attributes_of(k)));
}
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
    kernel_info *k;
    return CALL(kernel_of_function(kernel, &k) ?: set_attribute(k, attribute, value));
}
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache choice) {
    kernel_info *k;
    (void)choice;
    return CALL(kernel_of_function(kernel, &k));
}
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig choice) {
    kernel_info *k;
    (void)choice;
    return CALL(kernel_of_function(kernel, &k));
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *kernel,
                                                          int threads, size_t shared_bytes) {
    kernel_info *k;
    return CALL(threads < 1 ? cudaErrorInvalidValue
                            : kernel_of_function(kernel, &k)
                                  ?: GIVE(blocks, resident_blocks(k, threads, shared_bytes)));
}
