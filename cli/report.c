// warplab report: saved results as a page or a picture.
#include "export/report.h"
#include "cli/columns.h"
#include "cli/saved.h"

// A page leaves out a plot that it cannot draw, but the user asked for this one.
static bool can_plot(const saved *s, const plot_choice *choice, failure *why) {
    plot *p = plot_build(s->rows.items, s->rows.count, &s->registry.catalogue, choice);
    bool good = !plot_problem(p) || failure_set(why, WL_BAD_INPUT, "%s", plot_problem(p));
    plot_free(p);
    return good;
}

static int report(const arguments *a) {
    const char *path = record_get(&a->options, "output"), *title = record_get(&a->options, "title");
    if (!report_path(path))
        return complain("report needs -o with a name that ends in .html or .svg");
    saved s = {0};
    plot_choice choice;
    bool chosen;
    int status = EXIT_USAGE;
    if (saved_plot_choice(a, &choice, &chosen) && saved_open(&s) &&
        saved_load(&a->words, record_get(&a->options, "recorded"), &s.rows)) {
        failure why = {0};
        report_options options = {*title ? title : NULL, chosen ? &choice : NULL,
                                  record_get(&a->options, "columns")};
        bool good = columns_check_for_rows(&s.rows, a, &why) &&
                    (!chosen || can_plot(&s, &choice, &why)) &&
                    report_save(path, &s.rows, &s.registry.catalogue, &options, &why);
        status = good ? EXIT_ALL_OK : complain("%s", why.text);
    }
    saved_close(&s);
    return status;
}

const command report_command = {
    .name = "report",
    .usage = "FILE.csv ... [name=values ...] -o OUT",
    .summary = "a self-contained page (OUT.html) or one picture (OUT.svg)",
    .details = "A page has the machine, the pictures that suit the runs, their tables and the "
               "commands that repeat them. The options of a plot choose one picture instead.",
    .options = (const option_info[]){{"output", 'o', "OUT", "the file to write"},
                                     {"title", 0, "TEXT", "its heading"},
                                     RECORDED_OPTION,
                                     COLUMNS_OPTION,
                                     PLOT_OPTIONS,
                                     {0}},
    .run = report,
};
