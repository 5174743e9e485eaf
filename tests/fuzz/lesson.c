// Lessons: one that is accepted has whole steps, and one that is refused leaves nothing behind.
// fuzzes: tui/model/lesson.c lab/model/settings.c lab/model/values.c lab/base/record.c
// fuzzes: lab/base/text.c
#include "tui/model/lesson.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = input_text(data, size);
    failure why = {0};
    lesson l;
    if (succeeded(lesson_parse("fuzz", text, &l, &why), &why)) {
        REQUIRE(l.title && l.count >= 1 && l.count <= LESSON_STEP_LIMIT);
        for (const lesson_step *s = l.steps; s < l.steps + l.count; s++)
            REQUIRE(s->title && s->text && s->question && s->answer && s->experiment && s->view);
        succeeded(lesson_check(&l, built_in_catalogue(), &why), &why);
        lesson_free(&l);
    }
    free(text);
    return 0;
}
