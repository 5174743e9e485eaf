// jacobi: known answers at every variant, divergence, refusals, and each of `tuned`'s kernels.
#include "tests/support/lab.h"
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define COORDINATE "%%MatrixMarket matrix coordinate real general\n"

static char folder[] = "/tmp/warplab-jacobi-XXXXXX";

static void save(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void assert_near(const record *row, const char *column, double expected, double within) {
    if (!(fabs(record_number(row, column) - expected) <= within))
        fail_msg("%s: %s is %s, not %.9g", record_get(row, "request"), column,
                 record_get(row, column), expected);
}

// 2x + y = 11 and 5x + 7y = 13, worked out by hand. A step too few or too many shows.
static void each_variant_takes_exactly_so_many_steps(void **state) {
    lab *l = *state;
    static const struct {
        int steps;
        double x;
    } known[] = {{1, 11.0 / 2}, {2, 32.0 / 7}, {3, 183.0 / 28}, {100, 64.0 / 9}};
    save("A", "2\n1\n5\n7\n11\n13\n");
    const experiment_info *e = catalogue_experiment(&l->registry.catalogue, "jacobi", NULL);
    for (const variant_info *v = e->variants; v < e->variants + e->variant_count; v++)
        for (size_t i = 0; i < COUNT_OF(known) && !(l->emulated && (v->flags & WL_CUBLAS)); i++) {
            const record *row = lab_run(l, JOB_CHECK, "jacobi variant=%s file=A iterations=%d",
                                        v->name, known[i].steps);
            assert_row(row, "ok", "");
            assert_near(row, "result", known[i].x, 2e-6);
            assert_near(row, "n", 2, 0);
        }
}

static void the_residual_and_the_tolerance_follow_their_definitions(void **state) {
    save("A", "2 1 5 7 11 13");
    const record *row = lab_run(*state, JOB_MEASURE, "jacobi file=A iterations=1");
    assert_near(row, "residual", hypot(13.0 / 7, 27.5) / hypot(11, 13), 1e-5);
    assert_near(row, "tolerance", 0x1p-24 * (17 + 2 * sqrt(2)), 1e-11);
    row = lab_run(*state, JOB_MEASURE, "jacobi file=A iterations=4");
    assert_near(row, "step_us", record_number(row, "time_us") / 4,
                record_number(row, "time_us") * 1e-4);

    save("A", "2 1 5 7 0 0");
    row = lab_run(*state, JOB_CHECK, "jacobi file=A iterations=9");
    assert_row(row, "ok", "");
    assert_near(row, "error", 0, 0);
    assert_near(row, "residual", 0, 0);
}

static void b_comes_from_rhs_or_from_ones(void **state) {
    save("A", COORDINATE "2 2 4\n1 1 2\n1 2 1\n2 1 5\n2 2 7\n");
    assert_near(lab_run(*state, JOB_CHECK, "jacobi file=A iterations=100"), "result", 1, 1e-6);
    static const char *const spellings[] = {"11 13", COORDINATE "1 2 2\n1 2 13\n1 1 11\n",
                                            COORDINATE "2 1 2\n1 1 11\n2 1 13\n"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        save("b", spellings[i]);
        assert_near(lab_run(*state, JOB_CHECK, "jacobi file=A rhs=b n=2 iterations=100"), "result",
                    64.0 / 9, 2e-6);
    }
}

// Each step of this system is twice as long as the one before.
static void a_growing_x_is_diverged(void **state) {
    save("A", "1 2 2 1 3 3");
    assert_row(lab_run(*state, JOB_CHECK, "jacobi file=A iterations=4"), "ok", "");
    assert_row(lab_run(*state, JOB_CHECK, "jacobi file=A iterations=5"), "diverged",
               "step 5 is 16 times as long as the first");
    assert_row(lab_run(*state, JOB_CHECK, "jacobi file=A iterations=5000"), "diverged",
               "beyond a float's range");
}

static void assert_quiet(const record *row) {
    assert_row(row, "ok", "");
    assert_string_equal(record_get(row, "message"), "");
}

// A triangular system is solved exactly after n steps, however long they were.
static void steps_that_grow_for_a_while_are_not_diverged(void **state) {
    save("A", "1 30 0 0  0 1 30 0  0 0 1 30  0 0 0 1  0 0 0 1");
    assert_row(lab_run(*state, JOB_CHECK, "jacobi file=A iterations=3"), "ok", "not converged");
    const record *row = lab_run(*state, JOB_CHECK, "jacobi file=A iterations=4");
    assert_quiet(row);
    assert_near(row, "result", -27000, 0);
}

static void a_useless_answer_has_a_warning(void **state) {
    static const char *const cases[][3] = {
        {"1 1.001 1.001 1 1 1", "file=A iterations=300", "the residual is growing"},
        {"1 1 1 1 1 1", "file=A iterations=301", "the residual is still 1 at step 301"},
        {"", "n=40 iterations=7", "the residual is still"},
        // b is nearly all in the part that converges at once, and x is not.
        {"1 -0.9999 0  -0.9999 1 0  0 0 1  0.0001 0.0001 1", "file=A iterations=300",
         "x is still moving"},
        // x[0] is 3e7 after two steps, and then the small difference of two large terms.
        {"1 1e8 -1e8  0 3 1  0 0 1  1 4 1.0000001", "file=A iterations=3", "rounding has spoilt x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save("A", cases[i][0]);
        assert_row(lab_run(*state, JOB_CHECK, "jacobi variant=tiled %s", cases[i][1]), "ok",
                   cases[i][2]);
    }
}

static void ordinary_systems_have_no_warning(void **state) {
    assert_quiet(lab_run(*state, JOB_CHECK, "jacobi variant=tiled"));
    assert_quiet(lab_run(*state, JOB_CHECK, "jacobi variant=tiled n=128 iterations=20"));
    assert_quiet(lab_run(*state, JOB_CHECK, "jacobi variant=tiled n=16 iterations=400"));
    // The diagonal is 1.1 to 3 times the rest of its row, and the rows differ in scale.
    for (uint64_t seed = 0; seed < 30; seed++) {
        int n = 1 + (int)(wl_random(seed, 0) % 12);
        FILE *file = fopen("A", "w");
        assert_non_null(file);
        fprintf(file, COORDINATE "%d %d %d\n", n, n, n * n);
        for (int i = 1; i <= n; i++) {
            double sum = 0.01, scale = pow(10, (double)(wl_random(seed, i) % 7) - 3);
            for (int j = 1; j <= n; j++) {
                double value = (double)(wl_random(seed, 20 * i + j) % 100) - 50.0 * (seed % 3);
                if (j != i)
                    fprintf(file, "%d %d %g\n", i, j, scale * value);
                sum += j != i ? fabs(value) : 0;
            }
            fprintf(file, "%d %d %g\n", i, i, scale * sum * (1.1 + (double)(seed % 20) / 10));
        }
        assert_int_equal(fclose(file), 0);
        assert_quiet(lab_run(*state, JOB_CHECK, "jacobi variant=tiled file=A iterations=%d",
                             120 + 7 * (int)seed));
    }
}

static void impossible_systems_are_refused_with_the_cause(void **state) {
    static const char *const cases[][3] = {
        {"1 2 3 4 5 6 7", "file=A", "has 7 numbers, but A and b need n(n+1)"},
        {"2 1 5 7 11 13", "file=A n=512", "n=512 disagrees with A, where it is 2"},
        {"2 1 5 0 11 13", "file=A", "row 2 of A has a zero on the diagonal"},
        {"2 1 5 7 11 13", "file=A rhs=b", "a list of numbers has its own b"},
        {"", "rhs=b", "a generated system has its own b"},
        {"", "n=auto", "only when a file gives it"},
        {"", "file=missing", "cannot read missing"},
        {COORDINATE "2 3 1\n1 1 1\n", "file=A", "is 2 by 3, but A must be square"},
        {COORDINATE "1 1 1\n1 1 1\n", "file=A rhs=b", "b is 3 by 1, but b must be 1 by 1"},
        {COORDINATE "2 2 3\n1 1 3e38\n1 2 3e38\n2 2 1\n", "file=A", "row 1 of A adds up beyond"},
        {"", "n=2^20", "does not fit"},
        {"", "n=1025 variant=one-block", "n must be at most 1024"},
        {"", "variant=tiled tile=1025", "tile must be at most 1024"},
        {"", "variant=shared-x tile=12289", "tile must be at most 12288"},
        {"", "variant=warp-row threads=48", "multiple of 32"},
        {"", "variant=tuned threads=48", "multiple of 32"},
        {"", "variant=wide tile=33", "tile must be at most 32"},
        {"", "variant=resident n=20000", "must fit its registers and shared memory"},
        {"", "variant=resident threads=32 tile=33", "tile must be at most threads"},
        {"", "variant=cluster n=3000", "A must fit the cluster"},
        {"", "variant=cluster tile=3", "tile must be 1, 2, 4"},
        {"", "variant=cluster blocks=17", "blocks must"},
    };
    save("b", "1 2 3");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save("A", cases[i][0]);
        assert_row(lab_run(*state, JOB_CHECK, "jacobi %s", cases[i][1]), "invalid", cases[i][2]);
    }
}

static void the_emulator_takes_fewer_steps_by_default(void **state) {
    lab *l = *state;
    static const int sizes[][2] = {{512, 20}, {256, 80}, {2, 10000}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const record *row = lab_run(l, JOB_CHECK, "jacobi variant=tiled n=%d", sizes[i][0]);
        assert_row(row, "ok", "");
        assert_near(row, "iterations", l->emulated ? sizes[i][1] : 10000, 0);
    }
}

static void on_chip_rows_are_right_wherever_they_are_kept(void **state) {
    static const char *const requests[] = {
        "resident n=333 threads=32 tile=21",  // in shared memory, a float at a time
        "resident n=570 threads=32 tile=29",  // by twos, in groups that overlap
        "resident n=500 threads=32 tile=32",  // by fours, in equal groups
        "resident n=130 threads=128 tile=67", // there although registers are left
        "resident n=999 threads=256 tile=52", // so many that a small shared memory is full
        "resident n=7 threads=32 tile=3",     // fewer rows than are loaded at once
        "cluster n=93 threads=96 tile=1",     // a last batch of loads that is not full
        "cluster n=67 threads=160 tile=16",   // a batch of one
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_row(lab_run(*state, JOB_CHECK, "jacobi iterations=3 variant=%s", requests[i]), "ok",
                   "");
}

// A thread's second batch, and a block's second tile.
static void the_upper_variants_are_right_past_their_inner_limits(void **state) {
    static const char *const requests[] = {
        "variant=tuned n=1100 threads=32 tile=3 blocks=5",
        "variant=tuned n=301 threads=32 tile=11 blocks=2",
    };
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        assert_row(lab_run(*state, JOB_CHECK, "jacobi iterations=3 %s", requests[i]), "ok", "");
}

// On an H100 these are one block, clusters of 8 and 16, all SMs without and with shared memory, and
// streaming. Nine steps take the on-chip kernels and still show a wrong count.
static void tuned_is_right_on_each_of_its_paths(void **state) {
    lab *l = *state;
    if (l->emulated)
        skip();
    static const int sizes[] = {100, 161, 513, 1031, 2999, 5001};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        assert_row(lab_run(l, JOB_MEASURE, "jacobi n=%d iterations=9", sizes[i]), "ok", "");
    assert_string_equal(record_get(&l->row, "source"), "jacobi/tuned.cu");
}

static void tuned_keeps_a_small_matrix_on_chip_on_every_device(void **state) {
    const record *row = lab_run(*state, JOB_CHECK, "jacobi n=33 iterations=9");
    assert_row(row, "ok", "");
    assert_string_equal(record_get(row, "source"), "jacobi/cluster.cu");
}

int main(void) {
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_takes_exactly_so_many_steps),
        cmocka_unit_test(the_residual_and_the_tolerance_follow_their_definitions),
        cmocka_unit_test(b_comes_from_rhs_or_from_ones),
        cmocka_unit_test(a_growing_x_is_diverged),
        cmocka_unit_test(steps_that_grow_for_a_while_are_not_diverged),
        cmocka_unit_test(a_useless_answer_has_a_warning),
        cmocka_unit_test(ordinary_systems_have_no_warning),
        cmocka_unit_test(impossible_systems_are_refused_with_the_cause),
        cmocka_unit_test(the_emulator_takes_fewer_steps_by_default),
        cmocka_unit_test(on_chip_rows_are_right_wherever_they_are_kept),
        cmocka_unit_test(tuned_keeps_a_small_matrix_on_chip_on_every_device),
        cmocka_unit_test(the_upper_variants_are_right_past_their_inner_limits),
        cmocka_unit_test(tuned_is_right_on_each_of_its_paths),
    };
    int failed = run_on_devices(tests);
    unlink("A");
    unlink("b");
    rmdir(folder);
    return failed;
}
