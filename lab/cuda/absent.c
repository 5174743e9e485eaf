#include "lab/cuda/gpu.h"

static const char *const REASON =
    "this build has no GPU support, which needs the headers of CUDA 12 or newer";

device *cuda_open(int ordinal, record *description, failure *why) {
    (void)ordinal, (void)description;
    failure_set(why, WL_UNAVAILABLE, "%s", REASON);
    return NULL;
}

void cuda_list(record_list *devices) {
    record entry = {0};
    record_set(&entry, "id", "cuda");
    record_set(&entry, "problem", REASON);
    record_list_take(devices, &entry);
}

void cuda_try_compile(const kernel_source *source, failure *why) { (void)source, (void)why; }

void cuda_compile_ahead(const record *description, const kernel_source *source) {
    (void)description, (void)source;
}

char *cuda_compile_code(const kernel_source *source, int architecture, bool ptx, size_t *size,
                        failure *why) {
    (void)source, (void)architecture, (void)ptx;
    *size = 0;
    failure_set(why, WL_UNAVAILABLE, "%s", REASON);
    return NULL;
}
