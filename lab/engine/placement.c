// A problem's arrays on the device. The memory mode lives in the buffers, so nothing above this
// file has a branch for it.
#include "lab/base/host_memory.h"
#include "lab/engine/run.h"
#include <string.h>

static bool in_place(const wl_run *run) {
    return run->placement->device == run->device && run->placement->mode == run->mode;
}

bool placement_admit(wl_run *run) {
    if (run->mode == MEMORY_MANAGED && run->device->exclusive_managed && run_hosted(run) &&
        !(run->variant->flags & WL_TAKES_TURNS))
        return failure_set(&run->failure, WL_UNAVAILABLE,
                           "%s works beside the GPU, and on this system the host cannot touch "
                           "managed memory during a kernel",
                           run->variant_info->name);
    if (in_place(run))
        return true;
    placement_free(run->placement);
    const problem *p = run->problem;
    size_t device_bytes = problem_device_bytes(p);
    bool second_copy = run->device->limits.emulated || run->mode != MEMORY_DEVICE;
    double host_bytes = second_copy ? (double)device_bytes : 0;
    for (const array *a = p->arrays; !p->allocated && a < p->arrays + p->array_count; a++)
        host_bytes += (double)a->bytes * (a->info.role == WL_IN_PLACE ? 2 : 1);
    return run->device->ops->admit(run->device, run->mode, device_bytes, &run->failure) &&
           host_memory_admit(host_bytes, &run->failure);
}

bool placement_allocate(wl_run *run) {
    if (in_place(run))
        return true;
    placement *place = run->placement;
    *place = (placement){.device = run->device, .mode = run->mode};
    for (size_t i = 0; i < run->problem->array_count; i++) {
        const array *a = &run->problem->arrays[i];
        if (a->info.role == WL_HOST_ONLY)
            continue;
        buffer b = {.mode = run->mode, .bytes = a->bytes, .name = a->info.name};
        b.read_only = a->info.role == WL_INPUT;
        b.sides.host = run->mode == MEMORY_DEVICE ? a->answer : NULL;
        if (!run->device->ops->allocate(run->device, &b, &run->failure)) {
            placement_free(place);
            return false;
        }
        place->buffers[i] = b;
    }
    return true;
}

void *wl_device(wl_run *run, const char *name) {
    const array *a = problem_array(run, name);
    if (a && a->info.role == WL_HOST_ONLY)
        wl_fail(run, WL_INVALID, "%s is WL_HOST_ONLY, so no kernel can have it", name);
    return a ? run->placement->buffers[a - run->problem->arrays].sides.device : NULL;
}

void placement_stage(wl_run *run, bool inputs) {
    problem_reset_answers(run->problem);
    for (size_t i = 0; i < run->problem->array_count; i++) {
        const array *a = &run->problem->arrays[i];
        const buffer *b = &run->placement->buffers[i];
        if (b->name && b->sides.host != a->answer && (inputs || a->info.role != WL_INPUT))
            memcpy(b->sides.host, a->answer, a->bytes);
        if (a->info.role != WL_OUTPUT)
            continue;
        solve_transfer(run, b, TO_DEVICE, 0, a->bytes, 0);
        if (run->device->ops->declare)
            run->device->ops->declare(run->device, b, CONTENTS_UNDEFINED);
    }
    solve_wait(run);
}

void placement_upload(wl_run *run, bool inputs) {
    for (size_t i = 0; i < run->problem->array_count; i++) {
        const array *a = &run->problem->arrays[i];
        if (a->info.role == WL_IN_PLACE || (inputs && a->info.role == WL_INPUT))
            solve_transfer(run, &run->placement->buffers[i], TO_DEVICE, 0, a->bytes, 0);
    }
}

static bool comes_back(const wl_run *run, const array *a) {
    return !run_hosted(run) && (a->info.role == WL_OUTPUT || a->info.role == WL_IN_PLACE);
}

void placement_download(wl_run *run) {
    for (size_t i = 0; i < run->problem->array_count; i++) {
        const array *a = &run->problem->arrays[i];
        if (comes_back(run, a))
            solve_transfer(run, &run->placement->buffers[i], TO_HOST, 0, a->bytes, 0);
    }
}

void placement_collect(wl_run *run) {
    for (size_t i = 0; !wl_failed(run) && i < run->problem->array_count; i++) {
        const array *a = &run->problem->arrays[i];
        const buffer *b = &run->placement->buffers[i];
        if (comes_back(run, a) && b->sides.host != a->answer)
            memcpy(a->answer, b->sides.host, a->bytes);
    }
}

static bool uses_fingerprints(const wl_run *run) {
    return run->job->brief && run->device->ops->fingerprint && !wl_failed(run) &&
           run->variant_info->origin != ORIGIN_BUILT_IN && !run_hosted(run) &&
           (run->mode == MEMORY_DEVICE || run->mode == MEMORY_PINNED);
}

static bool has_input_at(const wl_run *run, size_t i) {
    return run->problem->arrays[i].info.role == WL_INPUT && run->placement->buffers[i].bytes > 0;
}

void placement_take_fingerprints(wl_run *run) {
    placement *place = run->placement;
    for (size_t i = 0; uses_fingerprints(run) && i < run->problem->array_count; i++)
        if (has_input_at(run, i) && !place->fingerprints[i])
            place->fingerprints[i] = run->device->ops->fingerprint(run->device, &place->buffers[i]);
}

bool placement_matches_fingerprints(wl_run *run) {
    const placement *place = run->placement;
    bool same = uses_fingerprints(run);
    for (size_t i = 0; same && i < run->problem->array_count; i++)
        same = !has_input_at(run, i) ||
               (place->fingerprints[i] &&
                place->fingerprints[i] ==
                    run->device->ops->fingerprint(run->device, &place->buffers[i]));
    return same;
}

void placement_free(placement *p) {
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        if (p->buffers[i].name)
            p->device->ops->release(p->device, &p->buffers[i]);
    *p = (placement){0};
}
