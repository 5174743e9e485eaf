// Makes a stub of each kernel's function, and a call of that stub of each launch.
#include "lab/program/runtime/translate.h"
#include <stdlib.h>

// Of the parameter from `first` up to `end`; 0 if it has none.
static size_t parameter_name(const source *s, size_t first, size_t end) {
    size_t name = 0;
    bool typed = false;
    for (size_t i = first; i < end && !among(s, i, "[)"); i++) {
        if (among(s, i, "<") || word_among(s, i, "__attribute__,decltype")) {
            typed |= !source_is(s, i, "__attribute__");
            i = source_partner(s, i + is_word(s, i));
        } else if (is_word(s, i) &&
                   !word_among(s, i,
                               "const,volatile,struct,class,enum,union,typename,register,"
                               "__restrict__,__restrict")) {
            bool keyword = word_among(s, i, "char,short,int,long,signed,unsigned,float,double");
            name = typed && !keyword && !among(s, i - 1, ":") ? i : 0;
            typed = true;
        }
    }
    return name;
}

// The kernel's parameters as the arguments of a call. One that has no name gets one.
static char *pass_parameters(source *s, size_t open) {
    text_list names = {0};
    size_t close = source_partner(s, open);
    if (close == open + 2 && source_is(s, open + 1, "void"))
        close = open;
    for (size_t first = open + 1, next; first < close; first = next + 1) {
        size_t end = 0;
        bool pack = false;
        for (next = first; next < close && !among(s, next, ","); next++) {
            end = !end && among(s, next, "=") ? next : end;
            pack |= !end && among(s, next, ".");
            if (among(s, next, end ? "([{" : "([{<"))
                next = source_partner(s, next);
        }
        end = end ? end : next;
        size_t name = parameter_name(s, first, end);
        char *word = name ? source_join(s, name, name + 1)
                          : text_format(" emulator_unnamed_%zu", names.count);
        if (!name)
            insert(s, source_at(s, end - 1).end, text_copy(word));
        char *passed = text_format("%s%s", word, pack ? "..." : "");
        text_list_add(&names, passed);
        free(passed);
        free(word);
    }
    char *joined = text_list_join(&names, ",");
    text_list_free(&names);
    return joined;
}

void wrap_kernel(source *s, const declaration *d, int unit) {
    char *parameters = source_join(s, d->parameters, source_partner(s, d->parameters) + 1);
    char *bounds = d->bounds ? source_join(s, d->bounds + 1, source_partner(s, d->bounds)) : NULL;
    char *arguments = pass_parameters(s, d->parameters);
    insert(s, source_at(s, d->body).start,
           text_format("{static constexpr const char *emulator_function = __PRETTY_FUNCTION__;"
                       "struct warplab_body%d {"
                       "static constexpr const char *emulator_file() { return __FILE__; }"
                       "static constexpr int emulator_most_threads() { return emulator_first(%s); }"
                       "static EMULATOR_BODY void warplab_run%s",
                       unit, bounds ? bounds : "", parameters));
    insert(s, source_at(s, d->end).end,
           text_format("}; emulator_stub<warplab_body%d>::launch(%s);}", unit, arguments));
    free(parameters);
    free(bounds);
    free(arguments);
}

// Where the expression before `<<<` starts, as in `space::kernel<T>` or `(*table[i])`.
static size_t start_of_callee(const source *s, size_t i) {
    for (;;) {
        while (among(s, i - 1, "]>") && source_partner(s, i - 1) < s->count)
            i = source_partner(s, i - 1);
        if (among(s, i - 1, ")")) {
            i = source_partner(s, i - 1);
            if (among(s, i - 1, ">]") ||
                (is_word(s, i - 1) && !word_among(s, i - 1, "else,do,return")))
                continue;
            return i;
        }
        i -= 1 + source_is(s, i - 2, "template");
        size_t joint = among(s, i - 1, ".")                             ? 1
                       : among(s, i - 1, ":>") && among(s, i - 2, ":-") ? 2
                                                                        : 0;
        i -= joint;
        if (!joint || word_among(s, i - 1, "else,do,return") ||
            !(is_word(s, i - 1) || among(s, i - 1, ">]")))
            return i;
    }
}

bool thrice(const source *s, size_t i, const char *mark) {
    return among(s, i, mark) && among(s, i + 1, mark) && among(s, i + 2, mark);
}

size_t rewrite_launch(source *s, size_t open) {
    size_t close = open + 3, callee = start_of_callee(s, open);
    for (; close < s->count && !(thrice(s, close, ">") && among(s, close + 3, "(")); close++)
        if (among(s, close, ";"))
            return open + 2;
        else if (among(s, close, "([{"))
            close = source_partner(s, close);
    size_t end = source_partner(s, close + 3);
    if (callee >= s->count || end >= s->count)
        return open + 2;
    char *shape = source_join(s, open + 3, close);
    insert(s, source_at(s, callee).start, text_format("(emulator_configure(%s), ", shape));
    free(shape);
    for (size_t i = open; i < close + 3; i++)
        replace(s, i, "");
    insert(s, source_at(s, end).end, text_copy(")"));
    return close + 2;
}
