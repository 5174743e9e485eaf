// romberg's `f`: what goes on to the compilers is one balanced expression and nothing else.
// fuzzes: kernels/romberg/expression.c lab/base/text.c
#include "kernels/romberg/expression.h"
#include "tests/fuzz/fuzz.h"

static void require_one_expression(const char *code) {
    REQUIRE(*code && !strpbrk(code, ";{}[]#\\\"'\r\n"));
    REQUIRE(!strstr(code, "/*") && !strstr(code, "//") && !strstr(code, "??"));
    REQUIRE(!strstr(code, "++") && !strstr(code, "--"));
    int depth = 0;
    for (const char *c = code; *c; c++) {
        depth += (*c == '(') - (*c == ')');
        REQUIRE(depth >= 0 && *c >= ' ' && *c <= '~');
    }
    REQUIRE(depth == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_text(data, size);
    failure why = {0};
    char *code = expression_translate(text, &why);
    if (succeeded(code != NULL, &why))
        require_one_expression(code);
    free(code);
    free(text);
    return 0;
}
