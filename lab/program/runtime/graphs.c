// A graph is a list of tasks. A node comes after those that it depends on, so that order is right.
#include "lab/program/runtime/copies.h"
#include "lab/program/runtime/kernels.h"
#include <stdlib.h>

// A node's handle is its place in the list, counted from 1.
struct CUgraph_st {
    task *tasks;
    size_t count;
};

void graph_add(cudaGraph_t g, const task *t) {
    g->tasks = reallocate(g->tasks, g->count + 1, sizeof *t);
    g->tasks[g->count] = *t;
    g->tasks[g->count++].values = kernel_copy_values(t);
}

static cudaError_t clone_graph(cudaGraph_t *made, cudaGraph_t original) {
    if (!made || !original)
        return cudaErrorInvalidValue;
    *made = allocate(1, sizeof **made);
    for (size_t i = 0; i < original->count; i++)
        graph_add(*made, &original->tasks[i]);
    return cudaSuccess;
}

static cudaError_t drop_graph(cudaGraph_t g) {
    if (!g)
        return cudaErrorInvalidValue;
    for (size_t i = 0; i < g->count; i++)
        free(g->tasks[i].values);
    free(g->tasks);
    free(g);
    return cudaSuccess;
}

static cudaError_t list_nodes(cudaGraph_t g, cudaGraphNode_t *nodes, size_t *count) {
    if (!g || !count)
        return cudaErrorInvalidValue;
    *count = nodes && *count < g->count ? *count : g->count;
    for (size_t i = 0; nodes && i < *count; i++)
        nodes[i] = (cudaGraphNode_t)(i + 1);
    return cudaSuccess;
}

cudaError_t cudaGraphCreate(cudaGraph_t *made, unsigned flags) {
    return CALL(flags ? cudaErrorInvalidValue : clone_graph(made, &(struct CUgraph_st){0}));
}
cudaError_t cudaGraphClone(cudaGraph_t *made, cudaGraph_t original) {
    return CALL(clone_graph(made, original));
}
cudaError_t cudaGraphDestroy(cudaGraph_t g) { return CALL(drop_graph(g)); }
cudaError_t cudaGraphGetNodes(cudaGraph_t g, cudaGraphNode_t *nodes, size_t *count) {
    return CALL(list_nodes(g, nodes, count));
}

// ---- Nodes ----

// Takes t->values.
static cudaError_t add_node(EMULATOR_NODE, task *t) {
    bool valid = g && node && (after || !after_count);
    t->caller = runtime.caller;
    if (valid) {
        graph_add(g, t);
        *node = (cudaGraphNode_t)g->count;
    }
    free(t->values);
    return valid ? cudaSuccess : cudaErrorInvalidValue;
}
#define ADD_NODE(t) add_node(node, g, after, after_count, t)

static cudaError_t make_launch(const cudaKernelNodeParams *launch, task *t) {
    kernel_info *k;
    return kernel_of_function(launch->func, &k)
               ?: kernel_make_task(k, launch->gridDim, launch->blockDim, launch->sharedMemBytes,
                                   (const void *const *)launch->kernelParams, t);
}

cudaError_t cudaGraphAddEmptyNode(EMULATOR_NODE) { return CALL(ADD_NODE(&(task){TASK_EMPTY})); }
cudaError_t cudaGraphAddKernelNode(EMULATOR_NODE, const cudaKernelNodeParams *launch) {
    task t;
    return CALL(make_launch(launch, &t) ?: ADD_NODE(&t));
}
cudaError_t cudaGraphAddMemcpyNode(EMULATOR_NODE, const cudaMemcpy3DParms *copy) {
    task t = copy_of_box(copy);
    return CALL(copy_check(&t, copy->kind) ?: ADD_NODE(&t));
}
cudaError_t cudaGraphAddMemcpyNode1D(EMULATOR_NODE, void *to, const void *from, size_t bytes,
                                     cudaMemcpyKind kind) {
    task t = copy_of_bytes(to, from, bytes);
    return CALL(copy_check(&t, kind) ?: ADD_NODE(&t));
}
cudaError_t cudaGraphAddMemsetNode(EMULATOR_NODE, const cudaMemsetParams *fill) {
    task t = {TASK_FILL, .to = {fill->dst, fill->pitch},
              .extent = {fill->width * fill->elementSize, fill->height, 1}, .value = fill->value,
              .value_bytes = fill->elementSize};
    return CALL(t.value_bytes > sizeof t.value ? cudaErrorInvalidValue
                                               : copy_check(&t, cudaMemcpyDefault) ?: ADD_NODE(&t));
}
cudaError_t cudaGraphAddHostNode(EMULATOR_NODE, const cudaHostNodeParams *call) {
    task t = {TASK_HOST, .function = call->fn, .data = call->userData};
    return CALL(call->fn ? ADD_NODE(&t) : cudaErrorInvalidValue);
}

// ---- Graphs that can run ----

static cudaError_t replace_launch(cudaGraph_t g, size_t place, const cudaKernelNodeParams *launch) {
    task t;
    cudaError_t error = g && place < g->count ? make_launch(launch, &t) : cudaErrorInvalidValue;
    if (!error) {
        free(g->tasks[place].values);
        g->tasks[place] = t;
    }
    return error;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *made, cudaGraph_t g, unsigned long long flags) {
    (void)flags;
    return CALL(clone_graph((cudaGraph_t *)made, g));
}
cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t g, cudaGraphNode_t node,
                                             const cudaKernelNodeParams *launch) {
    return CALL(replace_launch((cudaGraph_t)g, (size_t)node - 1, launch));
}
cudaError_t cudaGraphLaunch(cudaGraphExec_t g, cudaStream_t stream) {
    cudaGraph_t list = (cudaGraph_t)g;
    return CALL(!list ? cudaErrorInvalidValue
                      : stream_check(stream) ?: stream_run(stream, list->tasks, list->count));
}
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t g) { return CALL(drop_graph((cudaGraph_t)g)); }
