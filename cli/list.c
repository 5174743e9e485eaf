// warplab list and warplab devices: what there is to run, and where.
#include "cli/command.h"
#include "cli/output.h"
#include "lab/model/course.h"
#include <stdlib.h>

static void print_names(const experiment_info *e) {
    for (const wl_parameter *p = e->parameters; p < e->parameters + e->parameter_count; p++) {
        text_list choices = {0};
        text_list_split(&choices, p->choices, ",");
        printf("%s=\n", p->name);
        for (size_t i = 0; i < choices.count; i++)
            printf("%s=%s\n", p->name, choices.items[i]);
        text_list_free(&choices);
    }
}

static void print_variant(const variant_info *v) {
    char *text = text_format("%s%s", v->idea, v->flags & WL_BASELINE ? " (the baseline)" : "");
    print_term(v->name, 14, text);
    free(text);
    for (const common_parameter *c = FIRST_LAUNCH; c->role == PARAMETER_LAUNCH; c++) {
        const char *meaning = variant_meaning(v, c->parameter.name);
        if (*meaning) {
            int column = printf("%19s%s%s: ", "", c->parameter.name,
                                v->flags & c->flag ? "" : " (not settable)");
            print_wrapped(meaning, column, 21);
        }
    }
}

static void print_parameter(const wl_parameter *p) {
    char *term = text_format("%s=%s", p->name, p->initial), *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    fputs(p->help, stream);
    if (*p->choices && !text_equal(p->name, "variant"))
        fprintf(stream, " (%s)", p->choices);
    else if ((p->min != 0 || p->max != 0) && p->max < 1e7)
        fprintf(stream, " (%.15g to %.15g)", p->min, p->max);
    if (*p->only)
        fprintf(stream, "; only for %s", p->only);
    fclose(stream);
    print_term(term, 20, text);
    free(term);
    free(text);
}

static void print_experiment(const experiment_info *e) {
    if (e->variants->origin == ORIGIN_PROGRAM) {
        printf("%s: %s\n\nkernels, for --kernel or variant=:\n", e->name, e->title);
        for (size_t i = 1; i < e->variant_count; i++)
            printf("  %s\n", e->variants[i].name);
    } else {
        printf("%s: %s\n%s\n\nvariants:\n", e->name, e->title, e->formula);
        for (size_t i = 0; i < e->variant_count; i++)
            print_variant(&e->variants[i]);
    }
    puts("\nparameters, with their defaults:");
    for (size_t i = 0; i < e->parameter_count; i++)
        print_parameter(&e->parameters[i]);
    if (e->column_count)
        puts("\nresult columns of its own:");
    for (size_t i = 0; i < e->column_count; i++)
        print_term(e->columns[i].name, 20, e->columns[i].help);
}

static void print_course(void) {
    puts("\nThe course. `warplab NAME` opens a program, `warplab lesson NAME` plays its\n"
         "lesson, and `warplab new --exercise NAME` writes its exercise:");
    for (const char *const *topic = course_topics; *topic; topic++) {
        char *title = lesson_title(*topic);
        printf("%-14s %s\n", *topic, title);
        free(title);
    }
}

static int list(const arguments *a) {
    if (a->words.count > 1)
        return complain("list takes at most one experiment");
    failure why = {0};
    client *c = client_open(&a->client, &why);
    if (!c)
        return complain("%s", why.text);
    const catalogue *all = client_catalogue(c);
    const experiment_info *e =
        a->words.count ? catalogue_experiment(all, a->words.items[0], &why) : NULL;
    bool names = record_has(&a->options, "names");
    if (e)
        (names ? print_names : print_experiment)(e);
    for (size_t i = 0; a->words.count == 0 && i < all->count; i++) {
        if (names)
            puts(all->experiments[i].name);
        else
            printf("%-10s %-46s %s\n", all->experiments[i].name, all->experiments[i].title,
                   all->experiments[i].formula);
    }
    if (a->words.count == 0 && !names)
        print_course();
    client_close(c);
    return why.status == WL_OK ? EXIT_ALL_OK : complain("%s", why.text);
}

const command list_command = {
    .name = "list",
    .usage = "[EXPERIMENT | FILE.cu]",
    .summary = "the experiments and the course; or one's variants and parameters",
    .options =
        (const option_info[]){{"names", 0, NULL, "only the words, one a line, for scripts"}, {0}},
    .uses_worker = true,
    .run = list,
};

static int devices(const arguments *a) {
    if (a->words.count > 0)
        return complain("devices takes no arguments");
    failure why = {0};
    record_list found = {0};
    const char *card = record_get(&a->options, "card");
    client *c = client_open(&(client_options){.device = "cpu", .card = *card ? card : NULL}, &why);
    const record *emulator =
        c && client_list_devices(c, &found, &why) ? client_device(c, &why) : NULL;
    for (const record *d = found.items; d && d < found.items + found.count; d++) {
        if (record_has(d, "device"))
            printf("%-7s %s\n%8s%s\n", record_get(d, "id"), record_get(d, "device"), "",
                   record_get(d, "detail"));
        if (emulator && record_is(d, "id", "cpu") && record_has(emulator, "card"))
            printf("%8sits card is the %s; --card chooses another\n", "",
                   record_get(emulator, "card"));
        if (record_has(d, "problem"))
            print_wrapped(
                record_get(d, "problem"),
                printf("%-7s unavailable: ", record_has(d, "device") ? "" : record_get(d, "id")),
                8);
    }
    record_list_free(&found);
    client_close(c);
    return why.status == WL_OK ? EXIT_ALL_OK : complain("%s", why.text);
}

const command devices_command = {
    .name = "devices",
    .usage = "",
    .summary = "what can run here, and why a GPU cannot",
    .options = (const option_info[]){CARD_OPTION, {0}},
    .run = devices,
};
