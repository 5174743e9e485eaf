// Result files: writing, reading what spreadsheets save, and adding rows.
#include "export/csv.h"
#include "export/recorded.h"
#include "lab/model/rows.h"
#include "tests/support/rows.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#define HEADER "experiment,variant,threads,status,time_us,error,request,backend,format"
#define ROW "gemv,tuned,1024,ok,1234.5,5.3e-08,gemv variant=tuned threads=1024,cuda,1"
#define REQUEST "gemv variant=tuned threads=1024"

static char folder[] = "/tmp/warplab-csv-XXXXXX", path[64];

static void put(const char *text) {
    FILE *file = fopen(path, "w");
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static const char *contents(void) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    text[fread(text, 1, sizeof text - 1, file)] = 0;
    fclose(file);
    return text;
}

static size_t rows_in_file(void) {
    record_list rows = {0};
    text_list warnings = {0};
    failure why = {0};
    csv_load(path, &rows, &warnings, &why);
    assert_string_equal(why.text, "");
    assert_int_equal(warnings.count, 0);
    size_t count = rows.count;
    record_list_free(&rows);
    return count;
}

static bool append(const char *settings, const char *fields, failure *why) {
    record row = made_row(settings, fields);
    csv_appender *a = csv_append_open(path, NULL, NULL, why);
    bool good = a && csv_append(a, &row, why);
    csv_append_close(a);
    record_free(&row);
    return good;
}

static void any_text_reads_back_and_is_never_a_formula(void **state) {
    (void)state;
    const char letters[] = "=+-@'\",;\t\r\n 1.ex";
    record_list rows = {0}, back = {0};
    for (uint64_t seed = 0; seed < 2000; seed++) {
        char text[8] = "";
        for (uint64_t i = 0; i <= seed % 6; i++)
            text[i] = letters[wl_random(seed, i) % strlen(letters)];
        add_made_row(&rows, "romberg", "");
        record_set(&rows.items[seed], "message", text);
        record_set(&rows.items[seed], "f", text);
        char *word = text_shell_word(text);
        record_setf(&rows.items[seed], "request", "romberg variant=tuned f=%s", word);
        free(word);
    }
    unlink(path);
    assert_true(csv_save(path, rows.items, rows.count, NULL));
    assert_true(csv_load(path, &back, NULL, NULL));
    assert_int_equal(back.count, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        assert_string_equal(record_get(&back.items[i], "message"),
                            record_get(&rows.items[i], "message"));
        assert_string_equal(record_get(&back.items[i], "f"), record_get(&rows.items[i], "f"));
    }
    record_list_free(&rows);
    record_list_free(&back);

    unlink(path);
    assert_true(append("romberg f=-x a=-1", "message='=SUM(A1)' diagnosis='cut \xe2\x82'", NULL));
    assert_has(contents(), ",\"'-x\",-1,");
    assert_has(contents(), ",\"'=SUM(A1)\",");
    assert_has(contents(), "\"cut \ufffd\ufffd\"");
}

static void spreadsheet_forms_give_the_same_row(void **state) {
    (void)state;
    const char *const forms[] = {
        HEADER "\n" ROW,
        "\xef\xbb\xbf" HEADER "\r\n" ROW "\r\n",
        HEADER "\r" ROW "\r",
        "Lab 3: \"gemv,,,\n,,,\n\n" HEADER "\n\n,,,,,,,,\n" ROW "\n , ,\n",
        HEADER ",,\n" ROW ",,\n" HEADER ",,\n",
        "," HEADER ",Notes\n0," ROW "\n",
        "sep=;\nexperiment;variant;threads;status;time_us;error;request;backend;format\n"
        "gemv;tuned;1.024;ok;1.234,5;5,3E-08;" REQUEST ";cuda;1\n",
        "experiment\tvariant\tthreads\tstatus\ttime_us\terror\trequest\tbackend\tformat\n"
        "gemv\ttuned\t1,024\tok\t1,234.5\t0.000000053\t" REQUEST "\tcuda\t1\n",
        HEADER "\ngemv, tuned ,1.02E+03,ok,\"1\u00a0234,5\",5.3e-08," REQUEST ",cuda,1.0\n",
        "experiment;variant;threads;status;time_us;error;request;backend\n"
        "gemv;tuned;1.024;ok;1234,5;0.000000053;" REQUEST ";cuda\n",
        "experiment\u00a0,\u00a0variant,threads\u00a0,status,time\u00a0us,error\u202f,request,"
        "backend\n"
        "gemv,tuned,1024,ok,1234.5,5.3e-08," REQUEST ",cuda\n",
        HEADER "\nGEMV,Tuned\u00a0,1024,ok,1234.5,5.3e-08," REQUEST ",cuda,1\n",
        HEADER "\n#REF!,#NAME?,1024,ok,1234.5,5.3e-08," REQUEST ",cuda,1\n",
        HEADER "\ngemv,tuned,1024,ok\u00a0,1234.5,5.3e-08,gemv\u00a0variant=tuned\u00a0threads="
               "1024,cuda,1",
        HEADER ",sectors,instructions\n" ROW "\n",
        "Request,Time us,STATUS,Threads,Backend,Error,Variant,Experiment\n" REQUEST
        ",1234.5,OK,1024.0,CUDA,5.3e-08,tuned,gemv\n",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        put(forms[i]);
        assert_int_equal(rows_in_file(), 1);
        record_list rows = {0};
        csv_load(path, &rows, NULL, NULL);
        assert_true(row_time(rows.items) == 1234.5);
        assert_string_equal(record_get(rows.items, "experiment"), "gemv");
        assert_string_equal(record_get(rows.items, "request"), REQUEST);
        assert_true(record_number(rows.items, "error") == 5.3e-08);
        char parameters[128], *end = parameters;
        for (field f = {0}; row_next_parameter(rows.items, &f);)
            end += sprintf(end, " %s=%s", f.name, f.value);
        assert_string_equal(parameters, " variant=tuned threads=1024");
        record_list_free(&rows);
    }
}

// As seen in LibreOffice: set to German, it saves 20.476 as 20476, and it can make a date of 1/2.
static void a_spreadsheet_gets_no_chance_to_change_a_value(void **state) {
    (void)state;
    unlink(path);
    assert_true(append("gemv alpha=1.125", "time_us=20.476 cpu_us=1e-5 error=1.5e+5", NULL));
    assert_has(contents(), ",1.1250,");
    assert_has(contents(), ",20.4760,");
    record_list rows = {0};
    text_list warnings = {0};
    assert_true(csv_load(path, &rows, &warnings, NULL));
    assert_string_equal(record_get(rows.items, "alpha"), "1.125");
    assert_true(row_time(rows.items) == 20.476 && record_number(rows.items, "error") == 1.5e5);
    put("experiment,f,status,time_us,time_min_us,request,backend\n"
        "romberg,01/02/26,ok,40.2,35062,romberg f=1/2,cuda\n");
    assert_true(csv_load(path, &rows, &warnings, NULL));
    assert_string_equal(record_get(&rows.items[1], "f"), "1/2");
    assert_int_equal(warnings.count, 1);
    assert_has(warnings.items[0], ":2: time_min_us is far above time_us");
    put(HEADER "\ngemv.,tuned,1024,ok,2,0," REQUEST ",cuda,1\n");
    assert_true(csv_load(path, &rows, &warnings, NULL));
    assert_has(warnings.items[1], ":2: the experiment is not the one that the request names");
    record_list_free(&rows);
    text_list_free(&warnings);
}

static void what_is_ambiguous_or_wrong_names_its_line(void **state) {
    (void)state;
    const char *const cases[][2] = {
        {"name,mark\nAda,1\n", "f.csv is not a warplab result file"},
        {HEADER ",Time_us\n", "f.csv:1: two columns are named 'time_us'"},
        {"experiment;status;time_us;request;backend\ngemv;ok;1,234;gemv;cuda\n",
         "f.csv:2: time_us is '1,234'"},
        {HEADER "\n" ROW "\ngemv,tuned,1,ok,#DIV/0!,0,gemv,cuda,1\n",
         "f.csv:3: time_us is '#DIV/0!'"},
        {HEADER "\n" ROW "\ngemv,tuned,#DIV/0!,ok,2,0," REQUEST ",cuda,1\n",
         "f.csv:3: threads is '#DIV/0!'"},
        {HEADER "\ngemv,tuned,Err:502,ok,2,0,gemv variant=tuned threads=auto,cuda,1\n",
         "f.csv:2: threads is 'Err:502'"},
        {"experiment,status,time_us\xa0,request\n", "f.csv:1: the name of column 3 is not UTF-8"},
        {HEADER "\ngemv,tuned,1,ok,2,66,0,gemv,cuda,1\n" ROW,
         "f.csv:2: 10 cells, but the header has 9"},
        {HEADER "\ngemv,tuned,1,ok,2\n" ROW, "f.csv:2: 5 cells"},
        {HEADER "\ngemv,\"a\nb\",1,ok,2,0,gemv,cuda,1\ngemv,tu\"ned\n", "f.csv:4: a stray quote"},
        {HEADER "\ngemv,\"tuned\n" ROW "\n" ROW "\n",
         "f.csv:2: a quote is opened and never closed"},
        {HEADER "\ngemv,tuned,1,fine,2,0,gemv,cuda,1\n", "f.csv:2: 'fine' is not a status"},
        {HEADER "\ngemv,tuned,1,ok,2,0,gemv,,1\n", "f.csv:2: backend must be"},
        {HEADER "\ngemv,tuned,1,new-status,2,0,gemv,cuda,2\n",
         "format 2, and this warplab reads format 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        record_list rows = {0};
        failure why = {0};
        assert_false(csv_load_text("f.csv", cases[i][0], strlen(cases[i][0]), &rows, NULL, &why));
        assert_has(why.text, cases[i][1]);
        assert_int_equal(rows.count, 0);
    }
}

static void limits_are_refused(void **state) {
    (void)state;
    failure why = {0};
    record_list full = {.count = CSV_ROW_LIMIT};
    assert_false(
        csv_load_text("f.csv", HEADER "\n" ROW, strlen(HEADER "\n" ROW), &full, NULL, &why));
    assert_has(why.text, "more than 500000 rows");
    put(HEADER "\n");
    assert_int_equal(truncate(path, CSV_BYTE_LIMIT + 1L), 0);
    why = (failure){0};
    assert_false(csv_load(path, &(record_list){0}, NULL, &why));
    assert_has(why.text, "512 MiB");
}

static void a_file_cut_anywhere_keeps_its_finished_rows(void **state) {
    (void)state;
    unlink(path);
    assert_true(append("gemv threads=32", "", NULL));
    size_t first = strlen(contents());
    assert_true(append("gemv threads=64", "message='a, \"b\"\nc'", NULL));
    char *whole = text_copy(contents());
    for (size_t size = first + 1; size < strlen(whole) - strlen("\r\n"); size++) {
        put(whole);
        assert_int_equal(truncate(path, (off_t)size), 0);
        record_list rows = {0};
        text_list warnings = {0};
        assert_true(csv_load(path, &rows, &warnings, NULL));
        assert_int_equal(rows.count, 1);
        assert_int_equal(warnings.count, 1);
        assert_has(warnings.items[0], ":3: the last line is cut short");
        assert_true(append("gemv threads=64", "message='a, \"b\"\nc'", NULL));
        assert_string_equal(contents(), whole);
        record_list_free(&rows);
        text_list_free(&warnings);
    }
    free(whole);
}

static void new_columns_rewrite_the_file_by_rename(void **state) {
    (void)state;
    unlink(path);
    assert_true(append("gemv", "", NULL));
    chmod(path, 0640);
    struct stat first, second, third;
    stat(path, &first);
    assert_true(append("gemv threads=64", "", NULL));
    stat(path, &second);
    assert_true(append("jacobi", "residual=0.5", NULL));
    stat(path, &third);
    assert_true(first.st_ino == second.st_ino && second.st_ino != third.st_ino);
    assert_int_equal(third.st_mode & 0777, 0640);
    assert_has(contents(), ",memory,n,");
    assert_has(contents(), ",tolerance,residual,gb_per_s,");
    assert_int_equal(rows_in_file(), 3);
}

static void a_spreadsheets_file_keeps_its_form_and_notes(void **state) {
    (void)state;
    put("\xef\xbb\xbfLab 3\nexperiment;variant;status;time_us;request;backend;Remark\n"
        "gemv;tree;ok;2,5;gemv variant=tree;cuda;slow\nhanded in on Friday");
    assert_true(append("gemv", "time_us=1.25", NULL));
    assert_true(append("gemv threads=64", "time_us=1.125", NULL));
    assert_true(text_starts(contents(), "\xef\xbb\xbfLab 3\nexperiment;variant;"));
    const char *const parts[] = {";2,5;", ";1,25;", ";1,1250;", "\"slow\"",
                                 "handed in on Friday\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        assert_has(contents(), parts[i]);
    record_list rows = {0};
    assert_true(csv_load(path, &rows, NULL, NULL));
    assert_true(rows.count == 3 && row_time(&rows.items[2]) == 1.125);
    record_list_free(&rows);
}

static void a_foreign_file_is_left_alone(void **state) {
    (void)state;
    put("name,mark\nAda,1\n");
    failure why = {0};
    assert_false(append("gemv", "", &why));
    assert_has(why.text, "left alone");
    assert_false(csv_save(path, NULL, 0, NULL));
    assert_string_equal(contents(), "name,mark\nAda,1\n");
    unlink(path);
    csv_append_close(csv_append_open(path, NULL, NULL, NULL));
    assert_int_equal(access(path, F_OK), -1);
}

static void a_full_disk_leaves_the_old_file_whole(void **state) {
    (void)state;
    unlink(path);
    assert_true(append("gemv", "", NULL));
    char *before = text_copy(contents());
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(before) + 20, usual.rlim_max});
    failure adding = {0}, rewriting = {0};
    append("gemv threads=64", "", &adding);
    append("zdot", "", &rewriting);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_has(adding.text, "cannot write");
    assert_has(rewriting.text, "cannot write");
    assert_string_equal(contents(), before);
    free(before);
}

static void writers_at_once_lose_no_row(void **state) {
    (void)state;
    const char *const experiments[] = {"gemv", "zdot", "jacobi", "frames"};
    unlink(path);
    for (size_t i = 0; i < COUNT_OF(experiments); i++) {
        record row = made_row(experiments[i], "");
        if (fork() == 0) {
            alarm(120); // a writer that is stuck dies, and its rows are missed
            csv_appender *a = csv_append_open(path, NULL, NULL, NULL);
            for (int k = 0; a && k < 50; k++)
                csv_append(a, &row, NULL);
            csv_append_close(a);
            _exit(0);
        }
        record_free(&row);
    }
    while (wait(NULL) > 0)
        continue;
    assert_int_equal(rows_in_file(), 200);
}

static void a_recorded_row_has_the_same_settings(void **state) {
    (void)state;
    const catalogue *c = built_in_catalogue();
    record_list card = {0};
    add_made_row(&card, "jacobi threads=64", "status=wrong iterations=10000");
    add_made_row(&card, "jacobi file=a.mtx n=512", "threads=256 iterations=10000");
    add_made_row(&card, "jacobi", "threads=256 iterations=10000 cpu_threads=16");
    add_made_row(&card, "jacobi iterations=20", "threads=256");
    assert_ptr_equal(recorded_find_request(&card, "jacobi", c), &card.items[2]);
    assert_ptr_equal(recorded_find_request(&card, "jacobi threads=2^8 cpu_threads=2", c),
                     &card.items[2]);
    assert_null(recorded_find_request(&card, "jacobi threads=64", c));
    assert_null(recorded_find_request(&card, "jacobi n=100", c));
    record emulated = made_row("jacobi", "backend=emulated threads=32 iterations=20");
    assert_ptr_equal(recorded_find(&card, &emulated, c), &card.items[3]);
    add_made_row(&card, "jacobi iterations=20", "threads=256 timeline=stream0:kernel:0:9");
    assert_ptr_equal(recorded_find(&card, &emulated, c), &card.items[4]);
    record_free(&emulated);
    record_list_free(&card);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_text_reads_back_and_is_never_a_formula),
        cmocka_unit_test(spreadsheet_forms_give_the_same_row),
        cmocka_unit_test(a_spreadsheet_gets_no_chance_to_change_a_value),
        cmocka_unit_test(what_is_ambiguous_or_wrong_names_its_line),
        cmocka_unit_test(limits_are_refused),
        cmocka_unit_test(a_file_cut_anywhere_keeps_its_finished_rows),
        cmocka_unit_test(new_columns_rewrite_the_file_by_rename),
        cmocka_unit_test(a_spreadsheets_file_keeps_its_form_and_notes),
        cmocka_unit_test(a_foreign_file_is_left_alone),
        cmocka_unit_test(a_full_disk_leaves_the_old_file_whole),
        cmocka_unit_test(writers_at_once_lose_no_row),
        cmocka_unit_test(a_recorded_row_has_the_same_settings),
    };
    if (!mkdtemp(folder))
        return 1;
    snprintf(path, sizeof path, "%s/results.csv", folder);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    unlink(path);
    return rmdir(folder) == 0 ? failed : 1; // it fails if a draft was left behind
}
