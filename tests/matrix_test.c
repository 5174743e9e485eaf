// Matrix files: what is read, what is refused and with which words, and what --dump writes.
#include "lab/base/files.h"
#include "lab/base/text.h"
#include "lab/matrix/dump.h"
#include "lab/matrix/matrix.h"
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#define COORDINATE "%%MatrixMarket matrix coordinate "
#define ARRAY "%%MatrixMarket matrix array "

static char folder[] = "/tmp/warplab-matrix-XXXXXX";
static char *path;

static int make_folder(void **state) {
    (void)state;
    path = mkdtemp(folder) ? text_format("%s/A.mtx", folder) : NULL;
    return !path;
}

static int remove_folder(void **state) {
    (void)state;
    unlink(path);
    free(path);
    return rmdir(folder);
}

static void save_bytes(const char *bytes, size_t size) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void save(const char *text) { save_bytes(text, strlen(text)); }

static void assert_holds_sparse(int rows, int cols, const float *by_rows) {
    failure why = {0};
    csr_matrix a;
    csr_read(path, &a, &why);
    assert_string_equal(why.text, "");
    assert_true(a.rows == rows && a.cols == cols && a.start[0] == 0);
    for (int row = 0, k = 0; row < rows; row++) {
        for (int col = 0; col < cols; col++)
            if (by_rows[row * cols + col] != 0) {
                assert_int_equal(a.column[k], col);
                assert_true(a.value[k++] == by_rows[row * cols + col]);
            }
        assert_int_equal(a.start[row + 1], k);
    }
    csr_free(&a);
}

// Reads the file in both orders, over memory that is not zero.
static void assert_holds(int rows, int cols, const float *by_rows) {
    failure why = {0};
    matrix_size size = {0};
    float first[16], second[16];
    memset(first, 0xff, sizeof first);
    memset(second, 0xff, sizeof second);
    matrix_read_size(path, &size, &why);
    assert_string_equal(why.text, "");
    assert_int_equal(size.rows, rows);
    assert_int_equal(size.cols, cols);
    matrix_read(path, size, MATRIX_ROW_MAJOR, WL_FLOAT, first, &why);
    matrix_read(path, size, MATRIX_COLUMN_MAJOR, WL_FLOAT, second, &why);
    assert_string_equal(why.text, "");
    for (int i = 0; i < rows * cols; i++) {
        assert_true(first[i] == by_rows[i]);
        assert_true(second[i % cols * rows + i / cols] == by_rows[i]);
    }
    if (!size.bare)
        assert_holds_sparse(rows, cols, by_rows);
}

static void assert_refused(const char *name, const char *words) {
    failure why = {0};
    matrix_size size;
    float values[16];
    if (matrix_read_size(name, &size, &why)) {
        assert_true(size.rows * size.cols <= 16);
        assert_false(matrix_read(name, size, MATRIX_ROW_MAJOR, WL_FLOAT, values, &why));
    }
    assert_int_equal(why.status, WL_BAD_INPUT);
    assert_non_null(strstr(why.text, name));
    if (!strstr(why.text, words))
        fail_msg("'%s' does not say '%s'", why.text, words);
}

static void every_kind_is_read(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int rows, cols;
        float values[9];
    } kinds[] = {
        {ARRAY "real general\n2 3\n1\n4\n2\n5\n3\n6\n", 2, 3, {1, 2, 3, 4, 5, 6}},
        {ARRAY "integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n", 3, 3, {1, 2, 3, 2, 4, 5, 3, 5, 6}},
        {ARRAY "real skew-symmetric\n3 3\n1\n2\n3\n", 3, 3, {0, -1, -2, 1, 0, -3, 2, 3, 0}},
        {ARRAY "real skew-symmetric\n1 1\n", 1, 1, {0}},
        {COORDINATE "real general\n2 3 2\n2 1 .5\n1 3 -2\n", 2, 3, {0, 0, -2, .5F, 0, 0}},
        {COORDINATE "real general\n1 2 3\n1 1 1\n1 2 5\n1 1 2\n", 1, 2, {3, 5}},
        {COORDINATE "real general\n2 2 0\n", 2, 2, {0}},
        {COORDINATE "pattern symmetric\n2 2 2\n1 1\n2 1\n", 2, 2, {1, 1, 1, 0}},
        {COORDINATE "real symmetric\n2 2 1\n1 2 7\n", 2, 2, {0, 7, 7, 0}},
        {COORDINATE "integer skew-symmetric\n2 2 1\n2 1 7\n", 2, 2, {0, -7, 7, 0}},
        {"2 1\t5\n7\n\n11 13", 6, 1, {2, 1, 5, 7, 11, 13}},
        {"1e-60 0.25-100 3.4e38", 3, 1, {0, 0, 3.4e38F}},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        save(kinds[i].text);
        assert_holds(kinds[i].rows, kinds[i].cols, kinds[i].values);
    }
}

static void files_as_people_save_them_read_like_clean_ones(void **state) {
    (void)state;
    static const char *const spellings[] = {
        COORDINATE "real general\r\n2 2 2\r\n1 1 150\r\n2 1 -0.25\r\n",
        COORDINATE "real\u00a0general\n2 2 2\n1 1\u00a0150\n2 1 -0.25\n",
        COORDINATE "real general\r2 2 2\r1 1 150\r2 1 -0.25\r",
        "\xef\xbb\xbf" COORDINATE "real general\n2 2 2\n1 1 150\n2 1 -0.25",
        "\n% é\n" COORDINATE "real general\n%\n\n2 2 2 % size\n# one\n1 1 150\n\n2 1 -.25\n\n%",
        "%%MATRIXMARKET MATRIX COORDINATE REAL GENERAL\n2 2 2\n1 1 1.5E+02\n2 1 -2.5E-1\n",
        COORDINATE "real general\n2 2 2\n1 1 1.5D+02\n2 1 -0.025d1\n",
        COORDINATE "real general \n  2\t2\t2 \n 1.0  1e0  +150.\t\n\t2 1 -0.25+000 \n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        save(spellings[i]);
        assert_holds(2, 2, (float[]){150, 0, -0.25F, 0});
    }
}

static void bad_files_name_the_line_and_the_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "has no numbers"},
        {"% only a comment\n", "has no numbers"},
        {"1\r\n2\r\nthree\r\n", "line 3: 'three' is not a number"},
        {"1\n2,5\n", "line 2: '2,5' is not a number; write decimals with a point"},
        {"nan", "'nan' is not a number"},
        {"0x10", "'0x10' is not a number"},
        {"2024-12", "'2024-12' is not a number"},
        {"1\n\n-1e39\n", "line 3: -1e39 is beyond the range of a float"},
        {"1\n\x1b[2J\n", "line 2: this is not plain text"},
        {"%% MatrixMarket matrix array real general\n1 1\n1\n", "line 1: a header must start"},
        {ARRAY "real\n1 1\n1\n", "line 1: the header is cut short"},
        {ARRAY "complex general\n1 1\n1 0\n", "line 1: the matrix is complex"},
        {ARRAY "reel general\n1 1\n1\n", "line 1: the header has 'reel'"},
        {ARRAY "pattern general\n1 1\n", "line 1: a pattern must be in coordinate format"},
        {ARRAY "real general\n% no size\n", "the file ends before the line that gives rows"},
        {ARRAY "real general\n0 4\n", "line 2: the matrix is empty"},
        {ARRAY "real general\n-1 4\n", "line 2: the number of rows must be a whole number"},
        {ARRAY "real symmetric\n2 3\n", "line 2: a symmetric matrix must be square"},
        {ARRAY "real general\n2 2\n1\n2\n3\n", "line 5: the file ends after 3 of its 4 entries"},
        {ARRAY "real general\n1 1\n1\n\n2\n", "line 5: the file goes on after the 1 entries"},
        {ARRAY "real general\n2 2\n1 2\n3 4\n", "line 3: '2' is one word too many"},
        {COORDINATE "real general\n2 2\n", "line 2: too few numbers"},
        {COORDINATE "real general\n2 2 2\n1 1\n2 2 1\n", "line 3: too few numbers"},
        {COORDINATE "real general\n2 2 1\n0 1 1\n",
         "line 3: the row is 0, but must be from 1 to 2"},
        {COORDINATE "real general\n2 2 1\n1 3 1\n", "line 3: the column is 3"},
        {COORDINATE "real general\n2 2 1\n1.5 1 1\n", "line 3: the row must be a whole number"},
        {COORDINATE "real general\n1 1 2\n1 1 3e38\n1 1 3e38\n", "line 4: the entries for row 1"},
        {COORDINATE "real symmetric\n2 2 2\n2 1 5\n1 2 5\n", "line 4: row 1, column 2 is given"},
        {COORDINATE "real skew-symmetric\n2 2 1\n1 1 5\n", "line 3: a skew-symmetric matrix has"},
        // assert_refused demands that these fail in matrix_read_size.
        {COORDINATE "real general\n4294967296 4294967296 1\n1 1 1\n", "line 2: 4294967296 by"},
        {COORDINATE "real general\n99999999999999999999 1 1\n", "is too large"},
        {COORDINATE "real general\n9 9 1000000\n1 1 1\n", "line 2: 1000000 entries are promised"},
        {ARRAY "real general\n50000 50000\n1\n", "line 2: 2500000000 entries are promised"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        save(cases[i][0]);
        assert_refused(path, cases[i][1]);
        assert_false(csr_read(path, &(csr_matrix){0}, &(failure){0}));
    }
    save_bytes("\xff\xfe"
               "1\0\n\0",
               6);
    assert_refused(path, "save it as UTF-8");
    char digits[1000];
    memset(digits, '1', sizeof digits);
    save_bytes(digits, sizeof digits);
    assert_refused(path, "too long for a number");
}

static void only_files_are_opened(void **state) {
    (void)state;
    assert_refused(folder, "it is a folder");
    unlink(path);
    assert_refused(path, "No such file");
    assert_int_equal(mkfifo(path, 0600), 0);
    assert_refused(path, "a pipe or a device");
    unlink(path);
}

static void a_list_is_split_and_a_changed_file_is_refused(void **state) {
    (void)state;
    failure why = {0};
    matrix_size size;
    float head[4], tail[2];
    save("2 1 5 7 11 13");
    assert_true(matrix_read_size(path, &size, &why) && size.bare);
    assert_true(matrix_read_split(path, size, head, 4, tail, &why));
    assert_memory_equal(head, ((float[]){2, 1, 5, 7}), sizeof head);
    assert_memory_equal(tail, ((float[]){11, 13}), sizeof tail);

    static const char *const changes[] = {"1 2 3", "1 2 3 4 5 6 7 8",
                                          COORDINATE "real general\n6 1 1\n6 1 1\n"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        why = (failure){0};
        save(changes[i]);
        assert_false(matrix_read_split(path, size, head, 4, tail, &why));
        assert_non_null(strstr(why.text, "changed while it was being read"));
    }
}

static void assert_dumps(wl_array array, const void *values, const char *expected) {
    failure why = {0};
    assert_true(dump_array(folder, "A", &array, values, &why));
    char *text = read_text_file(path, 1000, &why);
    assert_string_equal(text, expected);
    free(text);
}

static void dumps_are_exact(void **state) {
    (void)state;
    failure why = {0};
    float floats[] = {0.1F, -1e-45F, 3.4028235e38F, 1.0F / 3, 16777216, 0};
    wl_array array = {"A", WL_INPUT, WL_FLOAT, 2, 3, .row_major = true};
    assert_true(dump_array(folder, "A", &array, floats, &why));
    assert_holds(2, 3, floats);

    assert_dumps((wl_array){.type = WL_INT32, 2, 2}, (int32_t[]){1, 2, 3, -4},
                 ARRAY "integer general\n2 2\n1\n2\n3\n-4\n");
    assert_dumps((wl_array){.type = WL_COMPLEX, 2}, (double[]){0.1, 2, 3, 4},
                 ARRAY "complex general\n2 1\n0.10000000000000001 2\n3 4\n");
    assert_dumps((wl_array){.type = WL_DOUBLE, 0}, NULL, ARRAY "real general\n0 1\n");

    assert_false(dump_array(path, "A", &array, floats, &why));
    assert_non_null(strstr(why.text, "Not a directory"));
}

// Every value comes back, and a tie between two neighbours goes to the even one.
static void short_floats_round_to_the_nearest(void **state) {
    (void)state;
    for (uint16_t bits = 0; bits < 0x7f7f; bits++) {
        double brain = wl_from_bfloat16(bits), half = wl_from_half(bits);
        float upper_half;
        memcpy(&upper_half, &(uint32_t){(uint32_t)bits << 16}, sizeof upper_half);
        assert_true(brain == upper_half && wl_to_bfloat16(-brain) == (bits | 0x8000));
        assert_int_equal(wl_to_bfloat16((brain + wl_from_bfloat16(bits + 1)) / 2), bits + bits % 2);
        if (bits >= 0x7bff)
            continue;
        assert_int_equal(wl_to_half(half), bits);
        assert_int_equal(wl_to_half((half + wl_from_half(bits + 1)) / 2), bits + bits % 2);
    }
    assert_true(wl_from_half(1) == 0x1p-24 && wl_from_half(0xc100) == -2.5);
    assert_true(wl_to_half(65519) == 0x7bff && wl_to_half(65520) == 0x7c00);
    assert_true(wl_to_half(-1e300) == 0xfc00 && wl_to_bfloat16(1e300) == 0x7f80);
    assert_true(isnan(wl_from_half(wl_to_half(NAN))) && isnan(wl_from_bfloat16(0xffff)));
}

static void a_sparse_file_may_have_any_number_of_zeros(void **state) {
    (void)state;
    failure why = {0};
    csr_matrix a;
    save(COORDINATE "real symmetric\n100000 100000 5\n100000 1 2\n7 7 0\n9 1 4\n5 5 1\n5 5 -1\n");
    assert_true(csr_read(path, &a, &why));
    assert_int_equal(csr_entries(&a), 4);
    assert_memory_equal(a.column, ((int[]){8, 99999, 0, 0}), 4 * sizeof(int));
    assert_memory_equal(a.value, ((float[]){4, 2, 4, 2}), 4 * sizeof(float));
    csr_free(&a);
    save(COORDINATE "real symmetric\n2 2 2\n2 1 5\n1 2 5\n");
    assert_false(csr_read(path, &a, &why));
    assert_non_null(strstr(why.text, "row 1, column 2 is given twice"));
}

// Half of the numbers lie between two floats, where rounding twice would show.
static void floats_are_rounded_as_strtof_does(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    static float expected[COUNT], read[COUNT];
    FILE *file = fopen(path, "w");
    for (int i = 0; i < COUNT; i++) {
        uint64_t bits = wl_random(1, i);
        double value = ldexp((double)(bits >> 39 | 1 << 24), (int)(bits % 200) - 124);
        char text[64];
        snprintf(text, sizeof text, i % 3 ? "%.*g" : "-%.*e", (int)(wl_random(2, i) % 21), value);
        expected[i] = strtof(text, NULL);
        fprintf(file, "%s\n", text);
    }
    fclose(file);
    assert_true(matrix_read(path, (matrix_size){COUNT, 1, true}, MATRIX_ROW_MAJOR, WL_FLOAT, read,
                            &(failure){0}));
    assert_memory_equal(read, expected, sizeof read);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_is_read),
        cmocka_unit_test(files_as_people_save_them_read_like_clean_ones),
        cmocka_unit_test(bad_files_name_the_line_and_the_cause),
        cmocka_unit_test(only_files_are_opened),
        cmocka_unit_test(a_list_is_split_and_a_changed_file_is_refused),
        cmocka_unit_test(a_sparse_file_may_have_any_number_of_zeros),
        cmocka_unit_test(floats_are_rounded_as_strtof_does),
        cmocka_unit_test(dumps_are_exact),
        cmocka_unit_test(short_floats_round_to_the_nearest),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
