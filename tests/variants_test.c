// Every variant against its reference, on awkward sizes, launch shapes and memory modes.
// Arguments keep it to one experiment, and to the tests that match a pattern.
#include "lab/model/settings.h"
#include "tests/support/lab.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *only_experiment;

// Each number is the most that its size is drawn up to. Other experiments draw from their `checks`.
static const char *const problems[] = {
    "romberg panels=70 levels=9", "jacobi n=300 iterations=5",
    "frames n=3000 frames=9",     "gemv rows=9000 cols=40 values=integers",
    "zdot n=9000 count=5",
};

static uint64_t draw(uint64_t *seed, uint64_t below) { return wl_random((*seed)++, 0) % below; }

// 1, a prime, or one off a power of two.
static long awkward_size(uint64_t *seed, long most) {
    static const long primes[] = {2, 3, 5, 7, 13, 37, 67, 101, 251, 509, 1021, 4099, 8191};
    for (;;) {
        long size = draw(seed, 2) ? primes[draw(seed, COUNT_OF(primes))]
                                  : (2L << draw(seed, 13)) + (draw(seed, 2) ? 1 : -1);
        if (size <= most)
            return size;
    }
}

static char *awkward_problem(const experiment_info *e, uint64_t *seed) {
    record most = {0};
    for (size_t i = 0; i < COUNT_OF(problems); i++)
        if (text_starts(problems[i], e->name))
            request_parse(problems[i], &most, NULL);
    if (!record_is(&most, "experiment", e->name))
        return text_copy(e->checks[draw(seed, e->check_count)]);
    char *text = text_format("seed=%d", (int)draw(seed, 1000));
    for (field f = {0}; record_next(&most, &f);) {
        double limit = record_number(&most, f.name);
        char *longer =
            isnan(limit) ? text_format("%s %s=%s", text, f.name, f.value)
                         : text_format("%s %s=%ld", text, f.name, awkward_size(seed, (long)limit));
        free(text);
        text = longer;
    }
    record_free(&most);
    return text;
}

static const char *middling_problem(const experiment_info *e) {
    return e->checks[e->check_count / 2];
}

typedef void variant_check(lab *l, const experiment_info *e, const variant_info *v, uint64_t seed);

static void for_each_variant(lab *l, variant_check *check) {
    const catalogue *all = &l->registry.catalogue;
    size_t checked = 0;
    for (const experiment_info *e = all->experiments; e < all->experiments + all->count; e++) {
        for (const variant_info *v = e->variants; v < e->variants + e->variant_count; v++) {
            if (only_experiment && !text_equal(only_experiment, e->name))
                continue;
            if (l->emulated && (v->flags & WL_CUBLAS))
                assert_row(lab_run(l, JOB_CHECK, "%s variant=%s", e->name, v->name), "unavailable",
                           "GPU");
            else
                check(l, e, v,
                      text_hash_string(text_hash_string(TEXT_HASH_START, e->name), v->name));
            checked++;
        }
    }
    assert_true(checked > 0);
}

static void check_listed_problems(lab *l, const experiment_info *e, const variant_info *v,
                                  uint64_t seed) {
    (void)seed;
    assert_true(e->check_count > 0);
    for (size_t i = 0; i < e->check_count; i++)
        assert_row(lab_run(l, JOB_CHECK, "%s variant=%s %s", e->name, v->name, e->checks[i]), "ok",
                   "");
}

static void check_seeded_sizes(lab *l, const experiment_info *e, const variant_info *v,
                               uint64_t seed) {
    for (int trial = 0; trial < 3; trial++) {
        char *problem = awkward_problem(e, &seed);
        assert_row(lab_run(l, JOB_CHECK, "%s variant=%s %s", e->name, v->name, problem), "ok", "");
        free(problem);
    }
}

static void assert_obeyed(const record *row, const char *name, bool obeys, int asked) {
    if (obeys && record_number(row, name) != asked)
        fail_msg("%s ran with %s=%s", record_get(row, "request"), name, record_get(row, name));
}

// A variant may refuse a shape, with its rule, but must be right in those that it takes.
static void check_seeded_shapes(lab *l, const experiment_info *e, const variant_info *v,
                                uint64_t seed) {
    static const int threads[] = {1, 7, 32, 33, 64, 96, 160, 256, 1024},
                     blocks[] = {1, 2, 3, 8, 17, 131}, tiles[] = {1, 2, 3, 4, 8};
    int taken = 0;
    for (int trial = 0; trial < 200 && taken < 3; trial++) {
        int t = threads[draw(&seed, COUNT_OF(threads))], b = blocks[draw(&seed, COUNT_OF(blocks))];
        int tile = tiles[draw(&seed, COUNT_OF(tiles))];
        char *problem = awkward_problem(e, &seed);
        const record *row = lab_run(l, JOB_CHECK, "%s variant=%s threads=%d blocks=%d tile=%d %s",
                                    e->name, v->name, t, b, tile, problem);
        free(problem);
        if (record_is(row, "status", "invalid") && record_has(row, "message"))
            continue;
        assert_row(row, "ok", "");
        assert_obeyed(row, "threads", v->flags & WL_THREADS, t);
        assert_obeyed(row, "blocks", v->flags & WL_BLOCKS, b);
        assert_obeyed(row, "tile", v->flags & WL_TILE, tile);
        taken++;
    }
    if (taken < 3)
        fail_msg("%s/%s takes hardly any shape", e->name, v->name);
}

static void check_memory_modes(lab *l, const experiment_info *e, const variant_info *v,
                               uint64_t seed) {
    (void)seed;
    const char *const modes[] = {"device", "pinned", "zero-copy", "managed", "prefetched"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        const record *row = lab_run(l, JOB_CHECK, "%s variant=%s memory=%s %s", e->name, v->name,
                                    modes[i], middling_problem(e));
        bool off = i >= 3 && record_is(engine_device(l->engine), "managed", "no");
        if (i >= 3 && !l->emulated && record_is(row, "status", "unavailable"))
            assert_row(row, "unavailable", "managed");
        else
            assert_row(row, off ? "unavailable" : "ok", "");
    }
}

// A full run repeats the solve, checks it again, and checks the CPU's version.
static void check_full_run(lab *l, const experiment_info *e, const variant_info *v, uint64_t seed) {
    (void)seed;
    const record *row =
        lab_run(l, JOB_MEASURE, "%s variant=%s %s", e->name, v->name, middling_problem(e));
    assert_row(row, "ok", "");
    assert_true(record_number(row, "time_us") > 0);
    assert_true(record_number(row, "cpu_us") > 0);
    assert_int_equal(record_has(row, "speedup"), !l->emulated);
}

// Sizes at which `tuned` takes each of its paths on an H100.
static const char *const path_problems[] = {
    "romberg panels=131 levels=13",
    "jacobi n=512 iterations=9",
    "jacobi n=2048 iterations=9",
    "jacobi n=2801 iterations=9",
    "jacobi n=570 iterations=9 threads=32 tile=29",
    "jacobi n=500 iterations=9 threads=32 tile=32",
    "jacobi n=4100 iterations=3",
    "frames frames=6 rounds=1",
    "gemv values=integers",
    "gemv values=integers rows=21 cols=50021",
    "gemv values=integers rows=2^20 cols=8",
    "gemv values=integers rows=1000003 cols=13",
    "zdot n=65536 count=32",
    "zdot n=1000003",
    "zdot n=2000003",
    "sparse n=30011 iterations=21",
    "sparse matrix=cube n=20011 iterations=13",
    "sparse matrix=skewed n=40009 iterations=3",
    "sparse matrix=skewed n=200003 iterations=2",
};

static void check_paths(lab *l, const experiment_info *e, const variant_info *v, uint64_t seed) {
    (void)seed;
    for (size_t i = 0; text_equal(v->name, "tuned") && i < COUNT_OF(path_problems); i++)
        if (text_starts(path_problems[i], e->name))
            assert_row(lab_run(l, JOB_CHECK, "%s", path_problems[i]), "ok", "");
}

static void check_portable(lab *l, const experiment_info *e, const variant_info *v, uint64_t seed) {
    if (!text_equal(v->name, "tuned"))
        return;
    setenv("WARPLAB_PORTABLE", "1", 1);
    check_listed_problems(l, e, v, seed);
    if (!l->emulated) // which has only the portable paths
        check_paths(l, e, v, seed);
    unsetenv("WARPLAB_PORTABLE");
}

static void right_once_on_listed_problems(void **state) {
    for_each_variant(*state, check_listed_problems);
}
static void right_once_on_seeded_sizes(void **state) {
    for_each_variant(*state, check_seeded_sizes);
}
static void right_once_in_seeded_shapes(void **state) {
    for_each_variant(*state, check_seeded_shapes);
}
static void right_once_on_every_path(void **state) { for_each_variant(*state, check_paths); }
static void right_in_every_memory_mode(void **state) {
    for_each_variant(*state, check_memory_modes);
}
static void right_when_repeated(void **state) { for_each_variant(*state, check_full_run); }
static void right_once_without_hopper(void **state) { for_each_variant(*state, check_portable); }

int main(int argc, char **argv) {
    only_experiment = argc > 1 ? argv[1] : NULL;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_once_on_listed_problems),
        cmocka_unit_test(right_once_on_seeded_sizes),
        cmocka_unit_test(right_once_in_seeded_shapes),
        cmocka_unit_test(right_once_on_every_path),
        cmocka_unit_test(right_in_every_memory_mode),
        cmocka_unit_test(right_when_repeated),
        cmocka_unit_test(right_once_without_hopper),
    };
    return run_on_devices(tests);
}
