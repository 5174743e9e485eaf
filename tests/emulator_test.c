// The emulator as a device: what it refuses, how a kernel's crash ends, and its memory modes.
#include "lab/emulator/emulator.h"
#include "tests/support/rig.h"
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const char kernels[] =
    "__global__ void poke(int *x, long i) { x[i] += 1; }\n"
    "__global__ void divide(int *x) { x[0] /= x[1]; }\n"
    "__device__ int deep(volatile int *x) {\n"
    "    volatile int more[99] = {x[0]};\n"
    "    return x[1] ? 0 : deep(more) + more[0];\n"
    "}\n"
    "__global__ void overflow(int *x) { *x = deep(x); }\n"
    "__global__ void insist(int *x) { __syncthreads(); assert(threadIdx.x != 33); }\n"
    "__global__ void stuck(int *x) {\n"
    "    if (threadIdx.x == 5) __syncthreads(); else __syncwarp();\n"
    "}\n"
    "__global__ void hand_over(int *x) {\n"
    "    if (threadIdx.x == 0) while (atomicCAS(x, 1, 2) != 1) {}\n"
    "    if (threadIdx.x == 63) atomicExch(x, 1);\n"
    "}\n"
    "__global__ void local(int *x) { int a[4] = {}; a[x[0] - 1] = 1; x[1] = a[2]; }\n"
    "__device__ int sign(int x) { if (x) return x < 0 ? -1 : 1; }\n"
    "__global__ void no_value(int *x) { x[0] = sign(x[0]); }\n"
    "__global__ void fetch(float *y, cudaTextureObject_t x) {\n"
    "    y[threadIdx.x] = tex1Dfetch<float>(x, (int)threadIdx.x - 1);\n"
    "}\n"
    "#define AT(i, size) (i.x + size.x * (i.y + size.y * i.z))\n"
    "#define ID (AT(blockIdx, gridDim) * blockDim.x * blockDim.y * blockDim.z + AT(threadIdx, "
    "blockDim))\n"
    "__global__ void crash_at(int *x, unsigned id) { x[ID == id ? -9999 : 0] = 1; }\n"
    "__global__ void wait_from(unsigned *x, unsigned first, unsigned every, int ways) {\n"
    "    unsigned id = ID, step = id >= first && id % every != 1;\n"
    "    if (step && ways & 1) __syncthreads();\n"
    "    if (step && ways & 2) id = __shfl_sync(__activemask(), id, AT(threadIdx, blockDim));\n"
    "    if (step && ways & 4) __nanosleep(1);\n"
    "    if (step && ways & 8) __syncthreads();\n"
    "    x[ID] += id + 1;\n"
    "}\n";

static int open_rig(void **state) {
    static rig r;
    r.device = emulator_open();
    *state = &r;
    return !rig_compile(
        &r, kernels,
        "poke divide overflow insist stuck hand_over local no_value fetch crash_at wait_from");
}

static int close_rig(void **state) {
    rig_close(*state);
    return 0;
}

static void assert_failed(const rig *r, wl_status status, const char *words) {
    if (r->why.status != status || !strstr(r->why.text, words))
        fail_msg("wanted \"%s\", got %s: %s", words, status_name(r->why.status), r->why.text);
}

static void wrong_arguments_are_a_refused_launch(void **state) {
    rig *r = *state;
    int *x = rig_array(r, "x", 256);
    rig_launch(r, rig_shape("poke", 1, 1), WL_ARG(x));
    assert_failed(r, WL_INVALID, "poke takes 2 arguments, and the host passes 1");
    rig_launch(r, rig_shape("poke", 1, 1), WL_ARG(x), WL_ARG(1));
    assert_failed(r, WL_INVALID, "parameter 2 of poke has 8 bytes, and the host passes 4");
    assert_int_equal(x[1], 0);
}

static void a_crash_is_a_fault_and_the_next_launch_is_normal(void **state) {
    rig *r = *state;
    int *x = rig_array(r, "x", 256);
    rig_launch(r, rig_shape("poke", 1, 1), WL_ARG(x), WL_ARG(64L));
    assert_failed(r, WL_FAULT, "illegal address: byte 256 of x, which has 256");
    rig_launch(r, rig_shape("poke", 40, 64), WL_ARG((int *)NULL), WL_ARG(0L));
    assert_failed(r, WL_FAULT, "far from every array");
#ifdef __x86_64__
    rig_launch(r, rig_shape("divide", 1, 1), WL_ARG(x));
    assert_failed(r, WL_FAULT, "divided an integer by zero");
#endif
    rig_launch(r, rig_shape("overflow", 1, 1), WL_ARG(x));
    assert_failed(r, WL_FAULT, "KiB of stack");
    rig_launch(r, rig_shape("insist", 1, 64), WL_ARG(x));
    assert_failed(r, WL_FAULT, "thread 33 of block 0 stopped at my kernel.cu:8: assert(");
    rig_launch(r, rig_shape("local", 1, 1), WL_ARG(x));
    assert_failed(r, WL_FAULT, "kernel.cu:16: the index -1 is outside an array 'int [4]'");
    rig_launch(r, rig_shape("no_value", 1, 1), WL_ARG(x));
    assert_failed(r, WL_FAULT, "kernel.cu:17: the function ends without returning a value");
    assert_true(rig_launch(r, rig_shape("poke", 1, 9), WL_ARG(x), WL_ARG(63L)));
    assert_int_equal(x[63], 9);
}

static void a_deadlock_is_a_fault(void **state) {
    rig *r = *state;
    rig_launch(r, rig_shape("stuck", 1, 64), WL_ARG((int *)NULL));
    assert_failed(r, WL_FAULT, "thread 0 of block 0 waits for ever");
    assert_failed(r, WL_FAULT, "thread 5 is waiting somewhere else");
}

static void a_thread_can_spin_until_a_later_one_acts(void **state) {
    rig *r = *state;
    int *x = rig_array(r, "x", 4);
    assert_true(rig_launch(r, rig_shape("hand_over", 1, 64), WL_ARG(x)));
    assert_int_equal(*x, 2);
}

// Threads go from a plain loop to taking turns wherever the first one waits.
static void each_thread_runs_once_wherever_the_waiting_starts(void **state) {
    rig *r = *state;
    enum { MOST = 200 * 3 * 2 * 40 * 3 * 2, CASES = 64 };
    unsigned *x = rig_array(r, "x", MOST * sizeof *x);
    for (int seed = 0; seed < CASES; seed++) {
        wl_shape shape = {"wait_from"};
        for (int i = 0; i < 3; i++) {
            shape.grid[i] = 1 + (int64_t)(wl_random(seed, i) % (int[]){200, 3, 2}[i]);
            shape.block[i] = 1 + (int64_t)(wl_random(seed, 3 + i) % (int[]){40, 3, 2}[i]);
        }
        unsigned count = (unsigned)(extent_volume(shape.grid) * extent_volume(shape.block));
        unsigned first = wl_random(seed, 6) % count, every = 1U << wl_random(seed, 7) % 8;
        memset(x, 0, MOST * sizeof *x);
        assert_true(rig_launch(r, shape, WL_ARG(x), WL_ARG(first), WL_ARG(every), WL_ARG(seed)));
        for (unsigned i = 0; i < count; i++)
            assert_int_equal(x[i], i + 1);
    }
}

static void a_crash_in_a_plain_loop_names_its_thread(void **state) {
    rig *r = *state;
    int *x = rig_array(r, "x", 4);
    unsigned id = (700 + 1000 * 1) * 24 + 3 + 4 * (2 + 3 * 1);
    rig_launch(r, ((wl_shape){"crash_at", {1000, 2, 1}, {4, 3, 2}}), WL_ARG(x), WL_ARG(id));
    assert_failed(r, WL_FAULT, "thread (3,2,1) of block (700,1) used an illegal address");
}

static void only_two_memory_modes_need_copies(void **state) {
    rig *r = *state;
    device *d = r->device;
    for (memory_mode mode = MEMORY_DEVICE; mode <= MEMORY_PREFETCHED; mode++) {
        int pageable[3];
        buffer b = {{mode == MEMORY_DEVICE ? pageable : NULL}, mode, sizeof pageable, "x"};
        assert_true(d->ops->allocate(d, &b, &r->why));
        assert_int_equal((uintptr_t)b.sides.device % 256, 0);
        int *host = b.sides.host;
        host[2] = 40;
        assert_true(d->ops->transfer(d, &b, TO_DEVICE, 8, 4, 0, &r->why));
        assert_true(rig_launch(r, rig_shape("poke", 1, 2), WL_ARG(b.sides.device), WL_ARG(2L)));
        assert_int_equal(host[2], mode <= MEMORY_PINNED ? 40 : 42);
        assert_true(d->ops->transfer(d, &b, TO_HOST, 8, 4, 0, &r->why));
        assert_int_equal(host[2], 42);
        d->ops->release(d, &b);
    }
    assert_false(d->ops->admit(d, MEMORY_DEVICE, (size_t)1 << 50, &r->why));
    assert_failed(r, WL_INVALID, "memory");
}

static void a_texture_is_zero_beyond_its_ends(void **state) {
    rig *r = *state;
    float *x = rig_array(r, "x", 8), *y = rig_array(r, "y", 16);
    x[0] = 3;
    x[1] = y[0] = y[3] = 4;
    uint64_t texture;
    assert_true(r->device->ops->make_texture(r->device, &r->buffers[0], &texture, &r->why));
    assert_true(rig_launch(r, rig_shape("fetch", 1, 4), WL_ARG(y), WL_ARG(texture)));
    assert_memory_equal(y, ((float[]){0, 3, 4, 0}), 16);
    r->device->ops->drop_texture(r->device, texture);
}

static bool until_touched(void *context) { return !*(volatile int *)context; }

static void a_launch_can_be_given_up(void **state) {
    rig *r = *state;
    int *x = rig_array(r, "x", 4);
    r->device->keep_going = until_touched;
    r->device->context = x;
    rig_launch(r, rig_shape("poke", INT32_MAX, 1024), WL_ARG(x), WL_ARG(0L));
    assert_int_equal(r->why.status, WL_CANCELLED);
}

static void compile_errors_name_the_line_and_the_cause(void **state) {
    static const char *const cases[][2] = {
        {"\r\n__global__ void k() {\r\n  oops();\r\n}", "my kernel.cu:3:3: error: 'oops'"},
        {"__global__ void k() {\n asm volatile(\"exit;\"); }",
         "my kernel.cu:2: the emulator cannot run inline PTX"},
        {"#include <cooperative_groups.h>\nvoid f() { cooperative_groups::this_grid().sync(); }",
         ":2: the emulator cannot run a barrier across the grid"},
        {"__global__ void k(int **p) { *p = new int; }",
         ":1: the emulator cannot run memory alloc"},
        {"__global__ void k() { __shared__ int s[warpSize]; }", ":1: warpSize is not a constant"},
        {"#include <cuda_fp8.h>", ":1: the emulator cannot run floating-point types of 8"},
        {"// main()\n#if 0\nmain()\n#endif\nint domain() { /* <<< */ oops(); }", ":5:26: error: "},
        {"__global__ void k() { float gamma = comma; }", "'comma' was not declared"},
        {"__global__ void k() { __shared__ float a[8192], b[4097]; }", "49156 bytes of shared"},
        {"__global__ void other() {}", "needs exactly one __global__ void function named k"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_false(rig_compile(*state, cases[i][0], "k"));
        assert_failed(*state, WL_COMPILE_ERROR, cases[i][1]);
    }
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_rig, close_rig)
    const struct CMUnitTest tests[] = {
        TEST(wrong_arguments_are_a_refused_launch),
        TEST(a_crash_is_a_fault_and_the_next_launch_is_normal),
        TEST(a_deadlock_is_a_fault),
        TEST(a_thread_can_spin_until_a_later_one_acts),
        TEST(each_thread_runs_once_wherever_the_waiting_starts),
        TEST(a_crash_in_a_plain_loop_names_its_thread),
        TEST(only_two_memory_modes_need_copies),
        TEST(a_texture_is_zero_beyond_its_ends),
        TEST(a_launch_can_be_given_up),
        TEST(compile_errors_name_the_line_and_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
