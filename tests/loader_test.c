// Users' descriptors and the line that ties a kernel file to its variant.
#include "lab/registry/descriptor.h"
#include "lab/registry/loader.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static void hook(wl_run *run) { (void)run; }
static void plan(wl_run *run, wl_plan *p) { (void)run, (void)p; }
static void solve(wl_run *run, const wl_plan *p) { (void)run, (void)p; }
static wl_verdict compare(wl_run *run) {
    (void)run;
    return (wl_verdict){0};
}

typedef struct {
    wl_experiment e;
    wl_parameter p[3];
    wl_column c[2];
    wl_variant v[3];
    const char *checks[2];
} descriptor;

static void make_sound(descriptor *d) {
    *d = (descriptor){
        {WARPLAB_API, "Lab-2", .parameters = d->p, d->c, d->v, d->checks, .size = hook, hook, hook,
         compare},
        {{"n", "size", WL_INTEGER, "2^10", 1, 4096},
         {"mode", "", WL_CHOICE, "a", .choices = "a,b"}},
        {{"own", ""}},
        {{"one", "", "k.cu", "k", .plan = plan, solve}, {"two", .plan = plan, solve}},
        {"n=7 mode=b seed=3"},
    };
}

// An empty `expected` means that the descriptor is accepted.
static void assert_verdict(const descriptor *d, const char *expected) {
    text_list files = {0};
    text_list_add(&files, "k.cu");
    failure why = {0};
    bool sound = descriptor_check(&d->e, &files, &why);
    text_list_free(&files);
    if (sound != !*expected || !strstr(why.text, expected))
        fail_msg("expected \"%s\", got \"%s\"", expected, why.text);
}

#define AFTER(change, expected) (make_sound(&d), (change), assert_verdict(&d, expected))

static void what_is_optional_may_be_left_out(void **state) {
    (void)state;
    descriptor d;
    AFTER(d.e.title = NULL, "");
    AFTER((d.e.parameters = NULL, d.e.columns = NULL, d.e.checks = NULL), "");
    AFTER((d.p[1] = (wl_parameter){"memory", .initial = "pinned"}, d.e.checks = NULL), "");
    AFTER((d.p[1] = (wl_parameter){"mode", .kind = WL_TEXT}), "");
}

static void each_mistake_is_named(void **state) {
    (void)state;
    descriptor d;
    AFTER(d.e.api = 0, ".api = WARPLAB_API");
    AFTER(d.e.api = WARPLAB_API + 1, "update warplab");
    AFTER(d.e.name = NULL, "needs a .name");
    AFTER(d.e.name = "my lab", "'my lab' must be");
    AFTER(d.e.size = NULL, ".size");
    AFTER(d.e.generate = NULL, ".generate");
    AFTER(d.e.reference = NULL, ".reference");
    AFTER(d.e.compare = NULL, ".compare");
    AFTER(d.e.variants = NULL, ".variants");
    AFTER(d.v[1].name = "one", "two variants are named 'one'");
    AFTER(d.v[1].name = "all", "cannot be named 'all'");
    AFTER(d.v[1].name = "a,b", "'a,b' must be");
    AFTER(d.v[1].name = (const char *)8, "`variants` must end with {0}");
    AFTER(d.v[0].plan = NULL, "'one' needs a .plan");
    AFTER(d.v[0].solve = NULL, "'one' needs a .solve");
    AFTER(d.v[0].source = "../k.cu", "../k.cu, is not in the folder");
    AFTER(d.v[0].source = NULL, "needs .source");
    AFTER(d.v[0].kernels = NULL, "needs .kernels");
    AFTER(d.p[1].name = "N", "'N' must be");
    AFTER(d.p[1].name = "n", "two parameters or columns are named 'n'");
    AFTER(d.p[1].name = "tile", "every experiment has that parameter");
    AFTER(d.p[1].name = "error", "every result has that column");
    AFTER(d.c[0].name = "experiment", "every result has that column");
    AFTER(d.c[0].name = "mode", "two parameters or columns");
    AFTER(d.p[0].initial = NULL, "'n' needs a default");
    AFTER(d.p[0].initial = "many", "many");
    AFTER(d.p[0].initial = "8k", "n=8k, outside");
    AFTER(d.p[0].max = 0, "needs a .max");
    AFTER(d.p[1].choices = NULL, "needs .choices");
    AFTER(d.p[1].only = "one,three", "'three', which is no variant");
    AFTER(d.p[0].set_by = "mode", "WL_PATH");
    AFTER(d.checks[0] = "m=3", "'m', which is no parameter");
    AFTER(d.checks[0] = "n=0", "outside");
    AFTER(d.checks[0] = "n = 3", "cannot be read");
}

static void the_fork_line_is_read_however_it_is_typed(void **state) {
    (void)state;
    const char *texts[] = {"// warplab: gemv/tree", "// by a student\r\n//warplab:gemv/tree\r\n",
                           "\n\t/// Warplab : gemv / tree  (mine)\n// warplab: zdot/atomic\n"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        char *experiment = NULL, *variant = NULL;
        failure why = {0};
        assert_true(loader_fork_line("k.cu", texts[i], &experiment, &variant, &why));
        assert_string_equal(experiment, "gemv");
        assert_string_equal(variant, "tree");
        free(experiment);
        free(variant);
    }
}

static void a_missing_or_broken_fork_line_is_explained(void **state) {
    (void)state;
    const char *cases[][2] = {{"", "k.cu has no line"},
                              {"//   warplab run gemv\n", "k.cu has no line"},
                              {"\n// warplab: gemv\n/tree", "k.cu:2:"},
                              {"// warplab: gemv/\n", "k.cu:1:"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *experiment = NULL, *variant = NULL;
        failure why = {0};
        assert_false(loader_fork_line("k.cu", cases[i][0], &experiment, &variant, &why));
        assert_true(text_starts(why.text, cases[i][1]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_optional_may_be_left_out),
        cmocka_unit_test(each_mistake_is_named),
        cmocka_unit_test(the_fork_line_is_read_however_it_is_typed),
        cmocka_unit_test(a_missing_or_broken_fork_line_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
