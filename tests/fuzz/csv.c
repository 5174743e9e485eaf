// Result files: rows that are accepted can be written, and then read back as they were.
// fuzzes: export/csv*.c lab/base/record.c lab/base/text.c
#include "export/csv.h"
#include "tests/fuzz/fuzz.h"

static void require_round_trip(const record_list *rows) {
    char *text;
    size_t size;
    failure why = {0};
    record_list again = {0};
    FILE *stream = open_memstream(&text, &size);
    REQUIRE(csv_print(stream, rows->items, rows->count, &why));
    fclose(stream);
    REQUIRE(csv_load_text("again", text, size, &again, NULL, &why));
    REQUIRE(again.count == rows->count);
    for (size_t i = 0; i < rows->count; i++)
        for (field f = {0}; record_next(&rows->items[i], &f);)
            REQUIRE(!*f.value || record_is(&again.items[i], f.name, f.value));
    record_list_free(&again);
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    failure why = {0};
    record_list rows = {0};
    text_list warnings = {0};
    if (!succeeded(csv_load_text("fuzz", (const char *)data, size, &rows, &warnings, &why), &why))
        REQUIRE(rows.count == 0);
    if (rows.count > 0)
        require_round_trip(&rows);
    record_list_free(&rows);
    text_list_free(&warnings);
    return 0;
}
