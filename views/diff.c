#include "views/diff.h"

#include "lab/base/text.h"

#include <stdlib.h>

enum { TABLE_LIMIT = 4 << 20 }; // entries

typedef struct {
    const code_line *before, *after; // what is left when the common start and end are cut off
    int rows, cols;
    int *common; // of (i, j): the lines that before[i...] and after[j...] can pair; or NULL
} middle;

static bool same(const code_line *a, const code_line *b) { return text_equal(a->text, b->text); }

static int *common_at(const middle *m, int i, int j) {
    return &m->common[(size_t)i * (m->cols + 1) + j];
}

static void count_common(middle *m) {
    size_t entries = (size_t)(m->rows + 1) * (m->cols + 1);
    if (entries > TABLE_LIMIT)
        return;
    m->common = allocate(entries, sizeof(int));
    for (int i = m->rows - 1; i >= 0; i--)
        for (int j = m->cols - 1; j >= 0; j--) {
            int removing = *common_at(m, i + 1, j), adding = *common_at(m, i, j + 1);
            *common_at(m, i, j) = same(&m->before[i], &m->after[j])
                                      ? *common_at(m, i + 1, j + 1) + 1
                                      : (removing > adding ? removing : adding);
        }
}

static int walk(const middle *m, int start, diff_step *steps) {
    int count = 0;
    for (int i = 0, j = 0; i < m->rows || j < m->cols;) {
        bool both = m->common && i < m->rows && j < m->cols;
        if (both && same(&m->before[i], &m->after[j]))
            steps[count++] = (diff_step){start + i++, start + j++};
        else if (both ? *common_at(m, i + 1, j) >= *common_at(m, i, j + 1) : i < m->rows)
            steps[count++] = (diff_step){start + i++, -1};
        else
            steps[count++] = (diff_step){-1, start + j++};
    }
    return count;
}

diff_step *diff_lines(const code_text *before, const code_text *after, int *count) {
    int shorter = before->count < after->count ? before->count : after->count;
    int start = 0, end = 0;
    while (start < shorter && same(&before->lines[start], &after->lines[start]))
        start++;
    while (start + end < shorter &&
           same(&before->lines[before->count - 1 - end], &after->lines[after->count - 1 - end]))
        end++;
    middle m = {before->lines + start, after->lines + start, before->count - start - end,
                after->count - start - end};
    count_common(&m);

    diff_step *steps = allocate((size_t)before->count + after->count, sizeof *steps);
    for (int i = 0; i < start; i++)
        steps[i] = (diff_step){i, i};
    *count = start + walk(&m, start, steps + start);
    for (; end > 0; end--)
        steps[(*count)++] = (diff_step){before->count - end, after->count - end};
    free(m.common);
    return steps;
}
