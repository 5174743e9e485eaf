// A program's constants: a changed one reads back as changed, and nothing else moves.
// fuzzes: lab/program/outline.c lab/base/arithmetic.c lab/base/tokens.c
#include "lab/program/outline.h"
#include "tests/fuzz/fuzz.h"

static size_t lines_of(const char *text) {
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void try_change(const char *text, const constant_list *before, const constant *c) {
    char *changed = outline_change(text, c->name, "37");
    REQUIRE(lines_of(changed) == lines_of(text));
    constant_list after = {0};
    outline_constants(changed, &after);
    REQUIRE(after.count == before->count);
    for (size_t i = 0; i < after.count; i++) {
        const constant *was = &before->items[i], *is = &after.items[i];
        bool wanted = text_equal(was->name, c->name) && *was->value;
        REQUIRE(text_equal(is->name, was->name) && is->line == was->line);
        REQUIRE(text_equal(is->value, wanted ? "37" : was->value));
    }
    free(after.items);
    free(changed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_text(data, size);
    constant_list all = {0};
    text_list kernels = {0};
    outline_constants(text, &all);
    outline_kernels(text, &kernels);
    for (size_t i = 0; i < all.count && i < 4; i++) {
        REQUIRE(all.items[i].start <= all.items[i].end && all.items[i].end <= strlen(text));
        if (*all.items[i].value)
            try_change(text, &all, &all.items[i]);
    }
    text_list_free(&kernels);
    free(all.items);
    free(text);
    return 0;
}
