// Sweeps and the tuner, fed with invented rows.
#include "kernels/experiments.h"
#include "lab/model/settings.h"
#include "lab/series/series.h"
#include "tests/support/lab.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

static registry experiments;
static record card;

static series *start(const char *words, bool tune, failure *why) {
    const experiment_info *gemv = catalogue_experiment(&experiments.catalogue, "gemv", NULL);
    text_list ranges = {0};
    text_list_split(&ranges, words, " ");
    series *s = tune ? series_tune(gemv, NULL, &ranges, &card, 1000, why)
                     : series_sweep(gemv, NULL, &ranges, &card, why);
    text_list_free(&ranges);
    return s;
}

// Checks two parameters of every run, in order, and frees the series.
static void assert_runs(series *s, const char *first, const char *second, const char *expected) {
    char seen[512] = "";
    for (job j; series_next(s, &j);) {
        record settings = {0};
        request_parse(j.request, &settings, NULL);
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%s/%s", *seen ? " " : "",
                 record_get(&settings, first), record_get(&settings, second));
        record_free(&settings);
    }
    assert_string_equal(seen, expected);
    series_free(s);
}

static void runs_of_one_problem_are_adjacent(void **state) {
    (void)state;
    assert_runs(start("threads=32,64 rows=5,6", false, NULL), "rows", "threads",
                "5/32 5/64 6/32 6/64");
}

static void no_run_is_repeated(void **state) {
    (void)state;
    assert_runs(start("variant=tree,tuned tile=1,2,2", false, NULL), "variant", "tile",
                "tree/auto tuned/1 tuned/2");
}

static void shards_share_out_the_sweep(void **state) {
    (void)state;
    const char *const parts[] = {"1/1 4/1 7/1", "2/1 5/1", "3/1 6/1"};
    for (size_t k = 1; k <= 3; k++) {
        series *s = start("rows=1:7", false, NULL);
        series_shard(s, k, 3);
        assert_runs(s, "rows", "seed", parts[k - 1]);
    }
}

static void resume_skips_rows_of_this_device_only(void **state) {
    (void)state;
    record_list rows = {0};
    const char *const done[][2] = {
        {"gemv rows=1", "card"}, {"gemv rows=2", "other"}, {"zdot", "card"}};
    for (size_t i = 0; i < COUNT_OF(done); i++) {
        record row = {0};
        record_set(&row, "request", done[i][0]);
        record_set(&row, "device", done[i][1]);
        record_list_take(&rows, &row);
    }
    series *s = start("rows=1:3", false, NULL);
    size_t not_ok;
    assert_int_equal(series_skip(s, &rows, &card, &not_ok), 1);
    assert_runs(s, "rows", "seed", "2/1 3/1");
    record_list_free(&rows);
}

static void resume_heeds_the_card_and_the_latest_status(void **state) {
    (void)state;
    const char *const done[][3] = {{"gemv rows=1", "H100", "wrong"}, {"gemv rows=1", "H100", "ok"},
                                   {"gemv rows=2", "T4", "ok"},      {"gemv rows=3", "", "ok"},
                                   {"gemv rows=3", "", "fault"},     {"gemv rows=9", "", "fault"}};
    record_list rows = {0};
    for (size_t i = 0; i < COUNT_OF(done); i++) {
        record row = {0};
        record_set(&row, "request", done[i][0]);
        record_set(&row, "estimated_for", done[i][1]);
        record_set(&row, "status", done[i][2]);
        record_set(&row, "backend", "emulated");
        record_list_take(&rows, &row);
    }
    record emulator = {0};
    record_set(&emulator, "card", "H100");
    series *s = start("rows=1:4", false, NULL);
    size_t not_ok;
    assert_int_equal(series_skip(s, &rows, &emulator, &not_ok), 2);
    assert_int_equal(not_ok, 1);
    assert_runs(s, "rows", "seed", "2/1 4/1");
    record_list_free(&rows);
    record_free(&emulator);
}

static series *start_where(const char *words, const char *condition, bool tune, failure *why) {
    const experiment_info *gemv = catalogue_experiment(&experiments.catalogue, "gemv", NULL);
    text_list ranges = {0};
    text_list_split(&ranges, words, " ");
    char *where = text_format(WHERE_PREFIX "%s", condition);
    text_list_add(&ranges, where);
    series *s = tune ? series_tune(gemv, NULL, &ranges, &card, 1000, why)
                     : series_sweep(gemv, NULL, &ranges, &card, why);
    free(where);
    text_list_free(&ranges);
    return s;
}

static void a_condition_keeps_the_runs_for_which_c_finds_it_true(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"rows == cols", "2/2 4/4"},
        {"rows * cols <= 4 || rows / cols == 2", "2/2 4/2"},
        {"rows / cols && !(rows % 4)", "4/2 4/4"},
        {"cols == 2 || rows / (cols - 2) > 1", "2/2 4/2 4/4"},
        {"rows / (cols - 2) != 1", "4/4"},
        {"rows / 8.0 > alpha / 4 && 1 << cols & 16", "4/4"},
        {"variant == \"tuned\" && memory != 'pinned' && rows < cols", "2/4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_runs(start_where("rows=2,4 cols=2,4", cases[i][0], false, &(failure){0}), "rows",
                    "cols", cases[i][1]);
}

static void a_bad_condition_names_its_fault(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"row < 3", "did you mean rows"},
        {"rows = 2", "=="},
        {"rows < 2^20", "1 << 20"},
        {"(rows < 3", "not whole"},
        {"", "not whole"},
        {"rows 3", "from '3' on"},
        {"cpu_threads > 1", "is auto"},
        {"alpha % 2", "an integer"},
        {"memory == 'x", "cannot be read"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        failure why = {0};
        assert_null(start_where("rows=2,4", cases[i / 2][0], i % 2, &why));
        if (!strstr(why.text, cases[i / 2][1]))
            fail_msg("%s: %s", cases[i / 2][0], why.text);
    }
    failure why = {0};
    assert_null(start_where("rows=2,4", "rows > 4", false, &why));
    assert_string_equal(why.text, "no combination meets the condition");
}

static void tune_searches_any_parameter_within_a_condition(void **state) {
    (void)state;
    series *s =
        start_where("threads=32:1024:x2 blocks=1 tile=1,2,4,8 seed=1:9 memory=device,pinned",
                    "threads * tile <= 1024", true, &(failure){0});
    size_t runs = 0;
    for (job j; series_next(s, &j); runs++) {
        record row = {0};
        request_parse(j.request, &row, NULL);
        double product = record_number(&row, "threads") * record_number(&row, "tile");
        assert_true(runs == 0 || product <= 1024);
        double time = 1 + 1000 / product + 0.1 / record_number(&row, "tile") +
                      0.1 * fabs(record_number(&row, "seed") - 7) +
                      0.3 * record_is(&row, "memory", "device");
        record_set(&row, "request", j.request);
        record_set(&row, "status", "ok");
        record_set(&row, "backend", "cuda");
        record_setf(&row, "time_us", "%g", runs ? time : 99);
        series_tell(s, &row);
        record_free(&row);
    }
    const char *request = record_get(series_winner(s), "request");
    assert_non_null(strstr(request, "threads=128 blocks=1 tile=8 memory=pinned"));
    assert_non_null(strstr(request, "seed=7"));
    assert_true(runs <= 18 * 18 / 4);
    series_free(s);
}

// As on 16 cores: a run that no earlier guess has covered starts a batch of the likeliest 15.
static void a_search_foresees_most_of_its_runs(void **state) {
    (void)state;
    series *s = start("threads=32:1024:32 blocks=1 tile=1:16", true, &(failure){0});
    text_list compiled = {0};
    size_t runs = 0, batches = 0;
    for (job j; series_next(s, &j); runs++) {
        text_list guesses = {0};
        bool missed = text_list_find(&compiled, j.request) == compiled.count;
        if (missed) {
            j.foresee(j.series, &guesses);
            text_list_add(&compiled, j.request);
            batches++;
        }
        for (size_t i = 0, end = compiled.count + 15; i < guesses.count && compiled.count < end;
             i++)
            if (text_list_find(&compiled, guesses.items[i]) == compiled.count)
                text_list_add(&compiled, guesses.items[i]);
        record row = {0};
        request_parse(j.request, &row, NULL);
        double time =
            1 + fabs(log(record_number(&row, "threads") * record_number(&row, "tile") / 2000)) +
            0.1 / record_number(&row, "tile");
        record_set(&row, "request", j.request);
        record_set(&row, "status", "ok");
        record_setf(&row, "time_us", "%g", runs ? time : 99);
        series_tell(s, &row);
        record_free(&row);
        text_list_free(&guesses);
    }
    assert_true(4 * batches < runs);
    text_list_free(&compiled);
    series_free(s);
}

static void mistakes_are_refused(void **state) {
    (void)state;
    const struct {
        const char *words, *cause;
        bool tune;
    } mistakes[] = {
        {"rows=1:1000 cols=1:1000", "1000000 runs"},
        {"thread=1", "did you mean threads"},
        {"rows=1 rows=2", "twice"},
        {"rows", "name=value"},
        {"rows=1:100 cols=1:100", "the limit is", true},
        {"variant=cublas", "nothing to tune", true},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        failure why = {0};
        assert_null(start(mistakes[i].words, mistakes[i].tune, &why));
        assert_non_null(strstr(why.text, mistakes[i].cause));
    }
}

// A valley along threads * blocks = work, with its lowest point at `threads` and `tile`.
typedef struct {
    double work, threads, tile;
} landscape;

static record invent_row(const landscape *l, const char *request) {
    record row = {0};
    request_parse(request, &row, NULL);
    const char *const automatic[][2] = {{"threads", "256"}, {"blocks", "100"}, {"tile", "2"}};
    for (size_t i = 0; i < COUNT_OF(automatic); i++)
        if (record_is(&row, automatic[i][0], "auto"))
            record_set(&row, automatic[i][0], automatic[i][1]);
    double threads = record_number(&row, "threads"), blocks = record_number(&row, "blocks");
    double time = 1 + 0.3 * fabs(log2(threads * blocks / l->work)) +
                  0.1 * fabs(log2(threads / l->threads)) +
                  0.2 * fabs(log2(record_number(&row, "tile") / l->tile));
    bool wrong = threads == 32; // and temptingly fast
    record_set(&row, "status", wrong ? "wrong" : "ok");
    record_setf(&row, "time_us", "%g", wrong ? 0.1 : time);
    record_set(&row, "request", request);
    return row;
}

static void tune_finds_the_best_in_a_quarter_of_the_runs(void **state) {
    (void)state;
    const char *grid = "threads=32:1024:x2 blocks=25:3200:x2 tile=1:16:x2"; // 240 points
    for (uint64_t seed = 0; seed < 20; seed++) {
        double threads = 64 << wl_random(seed, 0) % 5;
        landscape l = {threads * (25 << wl_random(seed, 1) % 8), threads,
                       1 << wl_random(seed, 2) % 5};
        series *s = start(grid, true, &(failure){0});
        job j = {0};
        job_kind last = JOB_CHECK;
        while (series_next(s, &j)) {
            record row = invent_row(&l, j.request);
            series_tell(s, &row);
            record_free(&row);
            last = j.kind;
        }
        assert_int_equal(last, JOB_MEASURE);
        assert_true(series_measure(s).done <= 60);
        assert_string_equal(record_get(series_winner(s), "time_us"), "1");
        series_free(s);
    }
}

static void tune_has_no_winner_when_nothing_is_ok(void **state) {
    (void)state;
    series *s = start("threads=32 blocks=1,2 tile=1", true, &(failure){0});
    for (job j; series_next(s, &j);) {
        record row = invent_row(&(landscape){1, 1, 1}, j.request);
        series_tell(s, &row);
        record_free(&row);
    }
    assert_null(series_winner(s));
    series_free(s);
}

int main(void) {
    registry_open(&experiments, built_in_experiments(), NULL, NULL, NULL);
    record_set(&card, "device", "card");
    record_set(&card, "sms", "132");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(runs_of_one_problem_are_adjacent),
        cmocka_unit_test(no_run_is_repeated),
        cmocka_unit_test(shards_share_out_the_sweep),
        cmocka_unit_test(resume_skips_rows_of_this_device_only),
        cmocka_unit_test(resume_heeds_the_card_and_the_latest_status),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(a_condition_keeps_the_runs_for_which_c_finds_it_true),
        cmocka_unit_test(a_bad_condition_names_its_fault),
        cmocka_unit_test(tune_searches_any_parameter_within_a_condition),
        cmocka_unit_test(tune_finds_the_best_in_a_quarter_of_the_runs),
        cmocka_unit_test(a_search_foresees_most_of_its_runs),
        cmocka_unit_test(tune_has_no_winner_when_nothing_is_ok),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    registry_close(&experiments);
    record_free(&card);
    return failed;
}
