#include "cli/arguments.h"
#include "cli/jacobi_flags.h"
#include "cli/program_words.h"
#include "kernels/experiments.h"
#include "lab/model/course.h"
#include "lab/program/runtime/host.h"
#include "lab/worker/worker.h"
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>

// The console comes first: it is what runs when the first word names no command.
static const command *const commands[] = {
    &console_command, &list_command,      &devices_command, &run_command,     &exec_command,
    &tune_command,    &bench_command,     &show_command,    &compare_command, &report_command,
    &explain_command, &fork_command,      &check_command,   &grade_command,   &lesson_command,
    &new_command,     &calibrate_command, &ptx_command,     &sass_command,
};

static const command *find_command(const char *word) {
    for (size_t i = 1; i < COUNT_OF(commands); i++)
        if (text_equal(commands[i]->name, word))
            return commands[i];
    return NULL;
}

// A first word that is neither a command nor an experiment may be a misspelling of either.
static bool check_first_word(const arguments *a, failure *why) {
    if (a->words.count == 0 || a->client.loads.count > 0 || a->client.files.count > 0)
        return true;
    text_list names = {0};
    for (const wl_experiment *const *e = built_in_experiments(); *e; e++)
        text_list_add(&names, (*e)->name);
    for (size_t i = 1; i < COUNT_OF(commands); i++)
        text_list_add(&names, commands[i]->name);
    for (const char *const *topic = course_topics; *topic; topic++)
        text_list_add(&names, *topic);
    bool known = text_list_find(&names, a->words.items[0]) < names.count ||
                 unknown_name(why, "command or experiment", a->words.items[0], &names);
    text_list_free(&names);
    return known;
}

static int dispatch(int argc, char **argv) {
    int place = arguments_first_word(argc, argv);
    const command *named = place < argc ? find_command(argv[place]) : NULL;
    const command *c = named ? named : commands[0];
    bool asks_help = place < argc && text_equal(argv[place], "help");
    if (asks_help) {
        print_help(place + 1 < argc ? find_command(argv[place + 1]) : NULL, commands,
                   COUNT_OF(commands));
        return EXIT_ALL_OK;
    }
    text_list words = {0};
    for (int i = 1; i < argc; i++)
        if (!named || i != place)
            text_list_add(&words, argv[i]);
    failure why = {0};
    arguments a = {0};
    bool jacobi = c == &run_command && text_list_find(&words, "jacobi") < words.count &&
                  (text_equal(words.items[0], "jacobi") || !words_name_program(&words));
    int status = EXIT_ALL_OK;
    if ((jacobi && !jacobi_flags_translate(&words, &why)) ||
        !program_words_name_course(c, &words, &why) || !program_words_parse(&a, c, &words, &why) ||
        (!named && !check_first_word(&a, &why)))
        status = complain("%s", why.text);
    else if (record_has(&a.options, "help"))
        print_help(named, commands, COUNT_OF(commands));
    else if (record_has(&a.options, "version"))
        puts("warplab " WARPLAB_VERSION);
    else
        status = c->run(&a);
    arguments_free(&a);
    text_list_free(&words);
    return status;
}

int main(int argc, char **argv) {
    if (argc == 2 && text_equal(argv[1], WORKER_WORD))
        return worker_main(built_in_experiments());
    if (argc > 1 && text_equal(argv[1], PROGRAM_HOST_WORD))
        return program_main(argc, argv);
    setlocale(LC_CTYPE, "");  // and no more, so that numbers keep their point
    signal(SIGXFSZ, SIG_IGN); // a file-size limit is then an error like a full disk
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || (ferror(stdout) && status == EXIT_ALL_OK))
        return complain("cannot write the output: %s", strerror(errno));
    return status;
}
