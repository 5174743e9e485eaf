#include "cli/arguments.h"

#include "cli/output.h"
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_OPTIONS = 32, FIRST_LONG = 256, A_WORD = 1 };

enum { OPTION_DEVICE, OPTION_CARD, OPTION_SOURCE, OPTION_LOAD, OPTION_TIMEOUT };
static const option_info worker_options[] = {
    [OPTION_DEVICE] = {"device", 0, "DEVICE",
                       "auto (the GPU with the most SMs, else the emulator), cpu, cuda or cuda:N"},
    [OPTION_CARD] = CARD_OPTION,
    [OPTION_SOURCE] = {"source", 0, "FILE.cu", "add your own kernel as a variant; see fork"},
    [OPTION_LOAD] = {"load", 0, "DIR", "add your own experiment; see new"},
    [OPTION_TIMEOUT] = {"timeout", 0, "SECONDS", "the limit for one solve (30)"},
    {0},
};
static const option_info program_options[] = {
    {"help", 'h', NULL, "show this help"},
    {"version", 0, NULL, "show the version"},
    {0},
};

int arguments_first_word(int argc, char **argv) {
    int place = 1;
    for (; place < argc && argv[place][0] == '-'; place++)
        for (const option_info *o = worker_options; o->name && place < argc; o++)
            place += text_starts(argv[place], "--") && text_equal(argv[place] + 2, o->name);
    return place < argc ? place : argc;
}

bool option_seconds(const char *name, const char *text, double *seconds, failure *why) {
    char *end;
    *seconds = strtod(text, &end);
    return (end > text && (!*end || text_equal(end, "s")) && *seconds > 0 && *seconds <= 1e7) ||
           failure_set(why, WL_BAD_INPUT, "--%s takes a number of seconds above 0, not '%.40s'",
                       name, text);
}

static bool is_device(const char *name) {
    size_t digits = text_starts(name, "cuda:") ? strspn(name + 5, "0123456789") : 0;
    return text_position("auto,cpu,cuda", name) >= 0 ||
           (digits > 0 && digits < 5 && !name[5 + digits]);
}

static bool take_option(arguments *a, const option_info *o, const char *value, failure *why) {
    if (!*value)
        return failure_set(why, WL_BAD_INPUT, "--%s needs a value: %s", o->name, o->value);
    if (o == &worker_options[OPTION_DEVICE]) {
        free((char *)a->client.device);
        a->client.device = text_copy(value);
        return is_device(a->client.device) ||
               failure_set(why, WL_BAD_INPUT,
                           "--device takes auto, cpu, cuda or cuda:N, not '%.40s'", value);
    }
    if (o == &worker_options[OPTION_TIMEOUT])
        return option_seconds(o->name, value, &a->client.timeout_s, why);
    if (o == &worker_options[OPTION_CARD]) {
        free((char *)a->client.card);
        a->client.card = text_copy(value);
    } else if (o == &worker_options[OPTION_SOURCE])
        text_list_add(&a->client.sources, value);
    else if (o == &worker_options[OPTION_LOAD])
        text_list_add(&a->client.loads, value);
    else if (o->value && text_equal(o->value, "CONDITION") && record_has(&a->options, o->name))
        record_setf(&a->options, o->name, "(%s) && (%s)", record_get(&a->options, o->name), value);
    else
        record_set(&a->options, o->name, value);
    return true;
}

typedef struct {
    const option_info *infos[MOST_OPTIONS];
    struct option longs[MOST_OPTIONS + 1];
    char letters[2 * MOST_OPTIONS + 3];
    int count;
} option_table;

static bool is_optional(const option_info *o) { return o->value && *o->value == '['; }

static void add_options(option_table *t, const option_info *options) {
    for (const option_info *o = options; o && o->name && t->count < MOST_OPTIONS; o++, t->count++) {
        t->infos[t->count] = o;
        t->longs[t->count] = (struct option){o->name,
                                             !o->value        ? no_argument
                                             : is_optional(o) ? optional_argument
                                                              : required_argument,
                                             NULL, o->letter ? o->letter : FIRST_LONG + t->count};
        if (o->letter)
            sprintf(t->letters + strlen(t->letters), "%c%s", o->letter, o->value ? ":" : "");
    }
}

static const option_info *find_option(const option_table *t, int code) {
    for (int i = 0; i < t->count; i++)
        if (t->longs[i].val == code)
            return t->infos[i];
    return NULL;
}

static bool unknown_option(const option_table *t, const char *word, failure *why) {
    text_list names = {0};
    for (int i = 0; i < t->count; i++) {
        char *name = text_format("--%s", t->infos[i]->name);
        text_list_add(&names, name);
        free(name);
    }
    char *typed = text_format("%.*s", (int)strcspn(word, "="), word);
    unknown_name(why, "option", typed, &names);
    free(typed);
    text_list_free(&names);
    return false;
}

bool arguments_parse(arguments *a, const command *c, const text_list *words, failure *why) {
    option_table table = {.letters = "-:"};
    add_options(&table, c->options);
    add_options(&table, c->uses_worker ? worker_options : NULL);
    add_options(&table, program_options);
    int argc = (int)words->count + 1;
    char **argv = allocate(words->count + 2, sizeof(char *));
    for (int i = 0; i < argc; i++)
        argv[i] = i ? words->items[i - 1] : (char *)"warplab";
    bool good = true;
    for (int code, at = 1;
         good && (code = getopt_long(argc, argv, table.letters, table.longs, NULL)) != -1;
         at = optind) {
        const option_info *o = find_option(&table, code == ':' || code == '?' ? optopt : code);
        if (code == A_WORD)
            text_list_add(&a->words, optarg);
        else if (!o)
            good = unknown_option(&table, argv[at], why);
        else if (code == ':')
            good = take_option(a, o, "", why);
        else if (code == '?')
            good = failure_set(why, WL_BAD_INPUT, "--%s takes no value", o->name);
        else if (is_optional(o) && !optarg)
            good = take_option(
                a, o, optind < argc && !text_starts(argv[optind], "--") ? argv[optind++] : "-",
                why);
        else
            good = take_option(a, o, o->value && optarg ? optarg : "yes", why);
    }
    for (int i = optind; good && i < argc; i++)
        text_list_add(&a->words, argv[i]);
    free(argv);
    return good;
}

void arguments_free(arguments *a) {
    text_list_free(&a->words);
    record_free(&a->options);
    text_list_free(&a->client.sources);
    text_list_free(&a->client.loads);
    text_list_free(&a->client.files);
    text_list_free(&a->client.flags);
    text_list_free(&a->client.arguments);
    free((char *)a->client.device);
    free((char *)a->client.card);
}

static void print_options(const option_info *options) {
    for (const option_info *o = options; o && o->name; o++) {
        char letter[5] = {o->letter ? '-' : '\0', o->letter, ',', ' '};
        char *term = text_format("%s--%s %s", letter, o->name, o->value ? o->value : "");
        print_term(term, 20, o->help);
        free(term);
    }
}

static void print_overview(const command *const *all, size_t count) {
    puts("A lab for exploring and teaching CUDA kernels, with or without a GPU.\n\n"
         "usage: warplab [EXPERIMENT [name=value ...]]   the console\n"
         "       warplab FILE.cu [NAME=value ...]        the console, on a CUDA program\n"
         "       warplab COMMAND ...                     warplab COMMAND --help tells more\n\n"
         "commands:");
    for (size_t i = 1; i < count; i++)
        print_term(all[i]->name, 10, all[i]->summary);
    puts("\nexamples:\n"
         "  warplab gemv variant=tree\n"
         "  warplab run gemv variant=all --csv results.csv\n"
         "  warplab run zdot n=2^10:2^20:x4 threads=128,256\n"
         "  warplab new blur.cu && warplab run blur.cu TILE=8,16,32\n"
         "  warplab lesson jacobi");
}

void print_help(const command *c, const command *const *all, size_t count) {
    if (c) {
        printf("usage: warplab %s %s\n\n", c->name, c->usage ? c->usage : "");
        print_wrapped(c->summary, 0, 0);
    } else {
        print_overview(all, count);
    }
    if (c && c->details) {
        putchar('\n');
        print_wrapped(c->details, 0, 0);
    }
    puts("\noptions:");
    const command *shown = c ? c : all[0];
    print_options(shown->options);
    print_options(shown->uses_worker ? worker_options : NULL);
    print_options(program_options);
    if (!c)
        puts("\nexit status: 0 if every run is ok, 1 if one is not, 2 for wrong usage or input\n"
             "that cannot be read, 130 if interrupted");
}
