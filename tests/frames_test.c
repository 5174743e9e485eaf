// frames: the function's known values, the inputs, and a check that sees every frame.
#include "tests/support/lab.h"

#include "kernels/frames/loop.h"
#include "lab/base/text.h"
#include <math.h>
#include <stdlib.h>

static const char *const variants[] = {"serial", "overlap", "simd-refill", "tuned"};

static const struct {
    int input, rounds;
    double answer;
} known[] = {
    {1, 1, 1.7248612681295700},   {1, 3, 3.2023661695152218},   {1, 100, 89.935819818846075},
    {17, 1, 17.845481027827217},  {17, 3, 19.545507980916779},  {17, 100, 109.29785291773823},
    {100, 1, 100.96311084066416}, {100, 3, 102.89127700098575}, {100, 100, 198.85827220455482},
};

// With one element, `result` is the function of that element.
static void known_values_come_out(void **state) {
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        int seed = 1;
        while (frame_input(wl_random(seed, 0), 0) != known[i].input)
            seed++;
        const record *row = lab_run(*state, JOB_CHECK, "frames n=1 frames=1 rounds=%d seed=%d",
                                    known[i].rounds, seed);
        assert_row(row, "ok", "");
        assert_true(fabs(record_number(row, "result") / known[i].answer - 1) < 4e-15);
    }
}

static void inputs_are_even_and_fresh(void **state) {
    (void)state;
    enum { N = 100003 };
    static int32_t first[N], second[N];
    int counts[LARGEST_INPUT + 1] = {0}, repeats = 0;
    frame_fill(first, wl_random(1, 0), 0, 77);
    frame_fill(first + 77, wl_random(1, 0), 77, N - 77);
    frame_fill(second, wl_random(1, 1), 0, N);
    for (int i = 0; i < N; i++) {
        assert_int_equal(first[i], frame_input(wl_random(1, 0), i));
        assert_in_range(first[i], 1, LARGEST_INPUT);
        counts[first[i]]++;
        repeats += first[i] == second[i];
    }
    for (int value = 1; value <= LARGEST_INPUT; value++)
        assert_in_range(counts[value], 850, 1150);
    assert_in_range(repeats, 850, 1150);
}

static void every_loop_ends_on_the_same_frame(void **state) {
    const char *problem = "frames n=9001 frames=9 rounds=1";
    double mean = record_number(lab_run(*state, JOB_CHECK, "%s", problem), "result");
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const record *row = lab_run(*state, JOB_CHECK, "%s variant=%s", problem, variants[i]);
        assert_row(row, "ok", "");
        assert_string_equal(record_get(row, "memory"), "zero-copy");
        assert_true(record_number(row, "result") == mean);
    }
    for (int buffers = 2; buffers <= WL_STREAMS; buffers++)
        assert_row(lab_run(*state, JOB_CHECK, "%s buffers=%d", problem, buffers), "ok", "");
}

static void a_wrong_early_frame_is_remembered(void **state) {
    (void)state;
    frame_problem p = {.n = 1, .seed = 1};
    for (int input = 1; input <= LARGEST_INPUT; input++)
        p.answers[input] = input;
    double right = frame_input(wl_random(1, 1), 0);
    frame_judge(&p, 1, &right);
    assert_true(p.error == 0);
    frame_judge(&p, 0, &(double){NAN});
    frame_judge(&p, 1, &right);
    assert_true(isnan(p.error));
}

static void times_are_reported_per_frame(void **state) {
    const lab *l = *state;
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const record *row = lab_run(*state, JOB_MEASURE, "frames n=500 variant=%s", variants[i]);
        assert_row(row, "ok", "");
        double frames = record_number(row, "frames");
        assert_true(frames == (l->emulated ? 8 : 180));
        assert_float_equal(record_number(row, "frame_us") * frames / record_number(row, "time_us"),
                           1, 1e-3);
        assert_true(record_number(row, "refill_us") > 0 && record_number(row, "kernel_us") > 0);
    }
}

// It runs first, since the first timeline on a device is the hardest to tie to the host's clock.
static void a_serial_kernel_ends_after_its_refill(void **state) {
    const lab *l = *state;
    record row = {0};
    job serial = {.request = "frames variant=serial frames=1", .timeline = true};
    engine_run(l->engine, &serial, NULL, &row);
    text_list words = {0};
    text_list_split(&words, record_get(&row, "timeline"), " :");
    assert_true(words.count >= 8);
    assert_string_equal(words.items[1], "refill");
    assert_string_equal(words.items[5], "kernel");
    assert_true(strtod(words.items[7], NULL) > strtod(words.items[3], NULL));
    text_list_free(&words);
    record_free(&row);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_serial_kernel_ends_after_its_refill),
        cmocka_unit_test(known_values_come_out),
        cmocka_unit_test(inputs_are_even_and_fresh),
        cmocka_unit_test(every_loop_ends_on_the_same_frame),
        cmocka_unit_test(a_wrong_early_frame_is_remembered),
        cmocka_unit_test(times_are_reported_per_frame),
    };
    return run_on_devices(tests);
}
