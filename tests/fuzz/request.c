// Requests: the canonical spelling of one is its own canonical spelling, whatever its quoting.
// fuzzes: lab/model/settings.c lab/model/values.c lab/base/record.c lab/base/text.c
#include "lab/model/settings.h"
#include "tests/fuzz/fuzz.h"

// NULL if the request is refused.
static char *canonical(const char *request) {
    failure why = {0};
    record typed = {0}, given = {0};
    const experiment_info *e = NULL;
    if (request_parse(request, &typed, &why))
        e = catalogue_experiment(built_in_catalogue(), record_get(&typed, "experiment"), &why);
    bool ok = succeeded(e && settings_read(e, &typed, &given, &why), &why);
    char *spelled = ok ? request_format(e, &given) : NULL;
    record_free(&typed);
    record_free(&given);
    return spelled;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *request = input_text(data, size);
    char *once = canonical(request), *twice = once ? canonical(once) : NULL;
    REQUIRE(!once || (twice && text_equal(once, twice)));

    // A result file can hold any request at all.
    record row = {0};
    record_set(&row, "request", request);
    free(row_command(&row));
    record_free(&row);
    free(twice);
    free(once);
    free(request);
    return 0;
}
