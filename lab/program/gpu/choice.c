#include "lab/program/gpu/choice.h"

#include "lab/cuda/gpu.h"
#include <stdlib.h>
#include <string.h>

bool program_gpu_choose(const char *device_name, program_gpu *gpu, failure *why) {
    record_list all = {0};
    cuda_list(&all);
    int wanted = text_starts(device_name, "cuda:") ? (int)strtol(device_name + 5, NULL, 10) : -1;
    long most_sms = -1;
    for (int i = 0; i < (int)all.count && record_has(&all.items[i], "device"); i++) {
        char *detail = (char *)record_get(&all.items[i], "detail"); // "sm_90, 132 SMs, ..."
        long architecture = strtol(detail + strlen("sm_"), &detail, 10);
        long sms = strtol(detail + 1, NULL, 10);
        if (wanted < 0 ? sms > most_sms : i == wanted) {
            most_sms = sms;
            *gpu = (program_gpu){i, (int)architecture};
        }
    }
    if (!record_has(all.items, "device"))
        failure_set(why, WL_UNAVAILABLE, "%s", record_get(all.items, "problem"));
    else if (most_sms < 0)
        failure_set(why, WL_UNAVAILABLE, "there is no cuda:%d: the last GPU is cuda:%zu", wanted,
                    all.count - 1);
    record_list_free(&all);
    return most_sms >= 0;
}

// The other GPUs stay visible, for a program that uses several.
static void put_first(int ordinal, text_list *environment) {
    text_list visible = {0};
    text_list_split(&visible, getenv("CUDA_VISIBLE_DEVICES") ?: "", ",");
    for (int i = (int)visible.count; i <= ordinal; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i);
        text_list_add(&visible, number);
    }
    char *first = visible.items[0];
    visible.items[0] = visible.items[ordinal];
    visible.items[ordinal] = first;
    char *order = text_list_join(&visible, ",");
    char *setting = text_format("CUDA_VISIBLE_DEVICES=%s", order);
    text_list_add(environment, setting);
    free(setting);
    free(order);
    text_list_free(&visible);
}

bool program_build_on(const program_gpu *gpu, const program *p, watch_level watch,
                      program_start *start, failure *why) {
    if (gpu->ordinal > 0)
        put_first(gpu->ordinal, &start->environment);
    return program_build_for_gpu(p, gpu->architecture, watch, start, why);
}
