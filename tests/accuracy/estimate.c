// Estimates each request on stdin with no run and no check, and prints the rows as CSV. Its
// arguments are folders to load. scripts/accuracy compares that with the measurements.
#include "export/csv.h"
#include "kernels/experiments.h"
#include "lab/engine/engine.h"
#include <stdlib.h>

int main(int argc, char **argv) {
    failure why = {0};
    registry r;
    if (!registry_open(&r, built_in_experiments(), &(text_list){argv + 1, (size_t)argc - 1}, NULL,
                       &why))
        return fprintf(stderr, "%s\n", why.text) >= 0;
    engine *e = engine_open(&r, "cpu", &why);
    csv_appender *out = csv_append_open("-", NULL, NULL, &why);
    for (char request[1024]; why.status == WL_OK && fgets(request, sizeof request, stdin);) {
        record row = {0};
        engine_run(e, &(job){JOB_ESTIMATE, request}, NULL, &row);
        csv_append(out, &row, &why);
        record_free(&row);
    }
    csv_append_close(out);
    engine_close(e);
    registry_close(&r);
    return why.status != WL_OK && fprintf(stderr, "%s\n", why.text) >= 0;
}
