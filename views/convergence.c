#include "views/convergence.h"

#include "lab/base/text.h"
#include "lab/model/program_rows.h"

#include <math.h>

bool parameter_refines(const char *name) {
    return text_position("levels,iterations,tol", name) >= 0;
}

const char *convergence_column(const record *row) {
    if (row_of_program(row) || isnan(record_number(row, "result")))
        return NULL;
    static const char *const columns[] = {"truth_error", "method_error", "residual"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        if (isfinite(record_number(row, columns[i])))
            return columns[i];
    return "result";
}
