// One run's limits, as a ladder on which the longest bar stands out.
#include "views/plot/samples.h"

#include "views/limits.h"
#include "views/survey.h"

#include <stdlib.h>

static char *settings_of(const record *row) {
    survey s = {0};
    row_facts facts = row_study(row, NULL);
    survey_add(&s, row, &facts);
    char *problem = survey_shared(&s);
    char *text = text_format("%s %s", problem, launch_detail(row, NULL, NULL).text);
    free(problem);
    survey_free(&s);
    return text;
}

plot *plot_of_limits(const record *row, size_t position) {
    plot *p = allocate(1, sizeof *p);
    p->kind = PLOT_LADDER;
    run_limits limits;
    if (!limits_of(row, &limits)) {
        p->problem = text_copy("this run has no limits");
        return p;
    }
    for (int i = 0; i < LIMIT_BARS; i++) {
        plot_series *bar = plot_add_series(p, limit_names[i], SERIES_LINE);
        series_add_point(bar, 0, limits.us[i], position)->estimate = true;
    }
    p->series[limits.longest].note = (figure){"the longest"};
    p->series[limits.longest].points[0].marked = true;
    p->worst_stands_out = true;
    axis_name(&p->x, "limit", "limit");
    axis_name(&p->y, "time_us", "the time if only this held it up");
    p->y.high = limits.us[limits.longest];
    p->title = text_format("%s: the limits of its %s", record_get(row, "variant"),
                           format_row_time(row).text);
    p->settings = settings_of(row);
    p->origin = row_origin(row);
    p->stand_in = row_time_origin(row) != TIME_MEASURED;
    return p;
}
