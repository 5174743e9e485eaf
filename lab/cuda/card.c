// Finding a card, and opening it.
#include "lab/cuda/card.h"

#include "lab/cuda/gpu.h"
#include <stdlib.h>

static int attribute(const driver *cu, CUdevice id, CUdevice_attribute which) {
    int value = 0;
    cu->device_attribute(&value, which, id);
    return value;
}

static int architecture(const driver *cu, CUdevice id) {
    return 10 * attribute(cu, id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
           attribute(cu, id, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

static int count_cards(driver *cu, failure *why) {
    int count = 0;
    if (driver_open(cu, why) && (cu->device_count(&count) != CUDA_SUCCESS || count == 0))
        failure_set(why, WL_UNAVAILABLE, "the driver sees no GPU");
    return count;
}

static bool choose(card *c, int ordinal, failure *why) {
    int count = count_cards(&c->cu, why), most_sms = -1;
    if (count > 0 && ordinal >= count)
        return failure_set(why, WL_UNAVAILABLE, "there is no cuda:%d: the last GPU is cuda:%d",
                           ordinal, count - 1);
    for (int i = 0; i < count; i++) {
        CUdevice id = 0;
        c->cu.device_get(&id, i);
        int sms = attribute(&c->cu, id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
        if (ordinal < 0 ? sms > most_sms : i == ordinal) {
            most_sms = sms;
            c->id = id;
        }
    }
    return count > 0;
}

static void read_attributes(card *c) {
    int nvrtc = compiler_version(c->compiler);
#define READ(name) attribute(&c->cu, c->id, CU_DEVICE_ATTRIBUTE_##name)
    c->device.limits = (wl_limits){
        .sms = READ(MULTIPROCESSOR_COUNT),
        .threads_per_block = READ(MAX_THREADS_PER_BLOCK),
        .threads_per_sm = READ(MAX_THREADS_PER_MULTIPROCESSOR),
        .blocks_per_sm = READ(MAX_BLOCKS_PER_MULTIPROCESSOR),
        .registers_per_sm = READ(MAX_REGISTERS_PER_MULTIPROCESSOR),
        .shared_per_block = READ(MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
        .shared_per_sm = READ(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .l2_bytes = READ(L2_CACHE_SIZE),
        .texture_elements = READ(MAXIMUM_TEXTURE1D_LINEAR_WIDTH),
        // A cluster's blocks exchange values with st.async, which NVRTC has had since 12.1.
        .cluster_blocks = READ(CLUSTER_LAUNCH) && nvrtc >= 12010,
        .cooperative = READ(COOPERATIVE_LAUNCH),
        // Graphs have carried such dependencies since 12.3.
        .dependent_launch = architecture(&c->cu, c->id) >= 90 && c->cu.version >= 12030,
    };
    c->clock_khz = READ(CLOCK_RATE);
    c->has_managed = READ(MANAGED_MEMORY);
    c->device.exclusive_managed = !READ(CONCURRENT_MANAGED_ACCESS);
    c->device.integrated = READ(INTEGRATED);
    c->cu.watchdog = READ(KERNEL_EXEC_TIMEOUT);
#undef READ
    c->managed_allowed = !switched_on("WARPLAB_NO_MANAGED");
    c->cu.device_name(c->device.name, sizeof c->device.name, c->id);
    snprintf(c->device.driver, sizeof c->device.driver, "CUDA %d.%d NVRTC %d.%d",
             c->cu.version / 1000, c->cu.version % 1000 / 10, nvrtc / 1000, nvrtc % 1000 / 10);
}

static bool start(card *c, failure *why) {
    const char *what = "the card could not be opened";
    bool good = card_check(c, c->cu.context_retain(&c->context, c->id), what, why) &&
                card_check(c, c->cu.context_set(c->context), what, why);
    for (int i = 0; good && i < WL_STREAMS; i++)
        good =
            card_check(c, c->cu.stream_create(&c->streams[i], CU_STREAM_NON_BLOCKING), what, why);
    good = good && card_open_timing(c, why);
    if (good && c->device.limits.cluster_blocks)
        c->device.limits.cluster_blocks = card_largest_cluster(c, c->gate);
    return good;
}

// Streams and events go with the context.
static void card_close(device *d) {
    card *c = (card *)d;
    if (c->context) {
        card_close_cublas(c);
        card_close_cusparse(c);
        card_close_timing(c);
        card_close_fingerprint(c);
        c->cu.context_release(c->id);
    }
    compiler_close(c->compiler);
    free(c);
}

static const device_ops operations = {
    .close = card_close,
    .admit = card_admit,
    .allocate = card_allocate,
    .release = card_release,
    .transfer = card_transfer,
    .fill = card_fill,
    .copy = card_copy,
    .make_texture = card_make_texture,
    .drop_texture = card_drop_texture,
    .compile = card_compile,
    .unload = card_unload,
    .find_variable = card_find_variable,
    .fill_variable = card_fill_variable,
    .launch = card_launch,
    .wait = card_wait,
    .mark = card_mark,
    .between_us = card_between_us,
    .blas = card_blas,
    .spmv = card_spmv,
    .usage = card_usage,
    .begin_capture = card_begin_capture,
    .end_capture = card_end_capture,
    .drop_graph = card_drop_graph,
    .time_graph = card_time_graph,
    .evict = card_evict,
    .fingerprint = card_fingerprint,
    .clock_share = card_clock_share,
};

device *cuda_open(int ordinal, record *description, failure *why) {
    card *c = allocate(1, sizeof *c);
    c->device.ops = &operations;
    if (choose(c, ordinal, why))
        c->compiler = compiler_open(architecture(&c->cu, c->id), c->cu.version, why);
    if (c->compiler)
        read_attributes(c);
    if (!c->compiler || !start(c, why)) {
        card_close(&c->device);
        return NULL;
    }
    record_set(description, "cublas", card_has_cublas(c) ? "yes" : "no");
    record_set(description, "managed", c->managed_allowed && c->has_managed ? "yes" : "no");
    record_setf(description, "architecture", "%d", architecture(&c->cu, c->id));
    record_setf(description, "driver_version", "%d", c->cu.version);
    return &c->device;
}

static record describe(const driver *cu, int ordinal) {
    CUdevice id = 0;
    char name[128] = "";
    size_t bytes = 0;
    cu->device_get(&id, ordinal);
    cu->device_name(name, sizeof name, id);
    cu->device_memory(&bytes, id);
    failure why = {0};
    compiler_close(compiler_open(architecture(cu, id), cu->version, &why));
    record entry = {0};
    record_setf(&entry, "id", "cuda:%d", ordinal);
    record_set(&entry, "device", name);
    record_setf(&entry, "detail", "sm_%d, %d SMs, %.0f GiB%s, driver for CUDA %d.%d%s",
                architecture(cu, id), attribute(cu, id, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
                (double)bytes / 0x1p30,
                attribute(cu, id, CU_DEVICE_ATTRIBUTE_INTEGRATED) ? " shared with the CPU" : "",
                cu->version / 1000, cu->version % 1000 / 10,
                attribute(cu, id, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) ? ", display watchdog"
                                                                           : "");
    record_set(&entry, "problem", why.text);
    return entry;
}

void cuda_list(record_list *devices) {
    driver cu = {0};
    failure why = {0};
    int count = count_cards(&cu, &why);
    record entry = {0};
    for (int i = 0; i < count; i++) {
        entry = describe(&cu, i);
        record_list_take(devices, &entry);
    }
    if (count == 0) {
        record_set(&entry, "id", "cuda");
        record_set(&entry, "problem", why.text);
        record_list_take(devices, &entry);
    }
}
