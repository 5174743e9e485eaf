// Values, lists and ranges: whatever is accepted has a spelling that reads back as itself.
// fuzzes: lab/model/values.c lab/base/arithmetic.c lab/base/text.c
#include "lab/model/settings.h"
#include "tests/fuzz/fuzz.h"

// The input's first character picks one.
static const wl_parameter parameters[] = {
    {"n", "", WL_INTEGER, "auto", 1, 1e9, 0, "", "", ""},
    {"seed", "", WL_INTEGER, "1", 0, 0, 1, "", "", ""},
    {"alpha", "", WL_REAL, "1", 0, 0, 0.5, "", "", ""},
    {"a", "", WL_REAL, "0", 0, 0, 0, "", "", ""},
    {"cache", "", WL_CHOICE, "hot", 0, 0, 0, "hot,cold", "", ""},
    {"f", "", WL_TEXT, "x", 0, 0, 0, "", "", ""},
};

static void require_canonical(const wl_parameter *p, const char *value) {
    char *again = value_parse(p, value, &(failure){0});
    REQUIRE(again && text_equal(again, value));
    free(again);
}

static void check_value(const wl_parameter *p, const char *value) {
    require_canonical(p, value);
    for (int direction = -1; direction <= 1; direction += 2) {
        char *stepped = value_step(p, value, "", direction);
        require_canonical(p, stepped);
        free(stepped);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0)
        return 0;
    const wl_parameter *p = &parameters[data[0] % COUNT_OF(parameters)];
    char *typed = input_text(data + 1, size - 1);
    failure why = {0};
    text_list values = {0};
    if (succeeded(values_parse(p, typed, &values, &why), &why)) {
        REQUIRE(values.count >= 1 && values.count <= SWEEP_LIMIT);
        check_value(p, values.items[0]);
        check_value(p, values.items[values.count - 1]);
    }
    text_list_free(&values);
    free(typed);
    return 0;
}
