// warplab show: saved results, merged, as a table, a plot or CSV.
#include "cli/columns.h"
#include "cli/saved.h"
#include "export/merge.h"
#include "export/recorded.h"
#include "views/table.h"

#include <stdlib.h>

static int list_recorded(const catalogue *c) {
    display d = display_of(stdout);
    text_list names = {0};
    recorded_names(&names);
    for (size_t i = 0; i < names.count; i++) {
        record_list rows = {0};
        recorded_load(names.items[i], &rows, NULL);
        plot *p = plot_build(rows.items, rows.count, c, &(plot_choice){0});
        char *varied = text_list_join(plot_parameters(p), ", ");
        char *brief = rows.count ? row_brief_origin(rows.items) : text_copy("");
        char *line = text_format("%-20s %4zu runs %s%s%s", names.items[i], rows.count, brief,
                                 *varied ? ", by " : "", varied);
        display_line(&d, stdout, ROLE_PLAIN, line);
        free(line);
        free(brief);
        free(varied);
        plot_free(p);
        record_list_free(&rows);
    }
    text_list_free(&names);
    return EXIT_ALL_OK;
}

static bool show_plot(const saved *s, const plot_choice *choice, failure *why) {
    plot *p = plot_build(s->rows.items, s->rows.count, &s->registry.catalogue, choice);
    display d = display_of(stdout);
    bool good = !plot_problem(p) || failure_set(why, WL_BAD_INPUT, "%s", plot_problem(p));
    if (good)
        plot_print(p, &d, stdout);
    for (size_t i = 0; good && i < s->rows.count; i++) {
        const char *plotted = record_get(&s->rows.items[plot_cursor_row(p)], "experiment");
        const char *other = record_get(&s->rows.items[i], "experiment");
        if (plot_kind_of(p) != PLOT_ROOFLINE && !text_equal(plotted, other)) {
            complain("this plot is of %s; add experiment=%s for another", plotted, other);
            break;
        }
    }
    plot_free(p);
    return good;
}

// Like `run`, it adds to a file; but not the rows that are there, so it can be run again.
static bool add_to_file(const char *path, record *rows, size_t count, failure *why) {
    record_list existing = {0};
    csv_appender *csv = csv_append_open(path, &existing, NULL, why);
    size_t fresh = rows_new_first(rows, count, &existing);
    bool good = csv != NULL;
    for (size_t i = 0; good && i < fresh; i++)
        csv_append_expect(csv, &rows[i]);
    for (size_t i = 0; good && i < fresh; i++)
        good = csv_append(csv, &rows[i], why);
    csv_append_close(csv);
    record_list_free(&existing);
    return good;
}

static table *sorted_table(const saved *s, const record_list *rows, const arguments *a) {
    const char *sort = record_get(&a->options, "sort");
    table *t = table_new(rows, &s->registry.catalogue);
    table_sort(t, *sort ? sort : "#", record_has(&a->options, "reverse"));
    return t;
}

static bool show_csv(const saved *s, const arguments *a, const char *path, failure *why) {
    size_t count = s->rows.count;
    table *t = sorted_table(s, &s->rows, a);
    record *sorted = allocate(count + 1, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = s->rows.items[table_row_at(t, i)];
    bool good = text_equal(path, "-") ? csv_print(stdout, sorted, count, why)
                                      : add_to_file(path, sorted, count, why);
    free(sorted);
    table_free(t);
    return good;
}

static void show_tables(const saved *s, const arguments *a) {
    row_groups experiments = rows_by_experiment(&s->rows);
    if (experiments.count == 0)
        puts("0 runs");
    for (size_t i = 0; i < experiments.count; i++) {
        if (i)
            putchar('\n');
        table *t = sorted_table(s, &experiments.items[i], a);
        table_choose(t, record_get(&a->options, "columns"));
        table_print(t, (display[]){display_of(stdout)}, stdout);
        table_free(t);
    }
    row_groups_free(&experiments);
}

static bool show_rows(const saved *s, const arguments *a, const plot_choice *choice, failure *why) {
    const char *sort = record_get(&a->options, "sort"), *csv = record_get(&a->options, "csv");
    if (choice && text_equal(csv, "-"))
        return failure_set(why, WL_BAD_INPUT, "a plot and the CSV cannot both go to stdout");
    if ((*csv || choice) && record_has(&a->options, "columns"))
        return failure_set(
            why, WL_BAD_INPUT,
            "--columns is for the table; a CSV has them all, and --column chooses a plot's");
    if ((*sort && !saved_has_column(&s->rows, sort, why)) ||
        !columns_check_for_rows(&s->rows, a, why))
        return false;
    if (!*csv && !choice)
        show_tables(s, a);
    return (!*csv || show_csv(s, a, csv, why)) && (!choice || show_plot(s, choice, why));
}

static int show(const arguments *a) {
    saved s = {0};
    plot_choice choice;
    bool plotted;
    const char *recorded = record_get(&a->options, "recorded");
    int status = EXIT_USAGE;
    failure why = {0};
    if (saved_plot_choice(a, &choice, &plotted) && saved_open(&s)) {
        plotted |= record_has(&a->options, "plot");
        if (text_equal(recorded, "-") && a->words.count == 0 && !plotted &&
            !record_has(&a->options, "csv"))
            status = list_recorded(&s.registry.catalogue);
        else if (saved_load(&a->words, recorded, &s.rows))
            status = show_rows(&s, a, plotted ? &choice : NULL, &why) ? EXIT_ALL_OK
                                                                      : complain("%s", why.text);
    }
    saved_close(&s);
    return status;
}

const command show_command = {
    .name = "show",
    .usage = "FILE.csv ... [name=values ...]",
    .summary = "saved results, merged: a table, a plot or CSV",
    .details = "name=values keeps the runs with one of those values, as in variant=tuned,cublas or "
               "status=ok. A file named - is stdin. --recorded alone lists the results that were "
               "recorded on a real card. Any option of a plot implies --plot.",
    .options = (const option_info[]){RECORDED_OPTION,
                                     {"sort", 0, "NAME", "order the runs by a column or parameter"},
                                     {"reverse", 0, NULL, "from the largest, or the last"},
                                     COLUMNS_OPTION,
                                     {"csv", 0, "[FILE]",
                                      "write CSV to stdout, or add the rows that FILE lacks"},
                                     {"plot", 0, NULL, "draw the picture that suits the runs"},
                                     PLOT_OPTIONS,
                                     {0}},
    .run = show,
};
