#include "lab/program/runtime/declaration.h"

// It passes over a constructor's `: x{0}`.
size_t find_body(const source *s, size_t i) {
    for (bool initialisers = false; i < s->count && !among(s, i, ";}"); i++) {
        initialisers |= among(s, i, ":") && !among(s, i - 1, ":") && !among(s, i + 1, ":");
        if (among(s, i, "{") && !(initialisers && (is_word(s, i - 1) || among(s, i - 1, ">"))))
            break;
        if (among(s, i, "({"))
            i = source_partner(s, i);
    }
    return i;
}

declaration read_declaration(const source *s, size_t i) {
    declaration d = {0};
    while (is_word(s, i - 1) || (among(s, i - 1, ")") &&
                                 word_among(s, source_partner(s, i - 1) - 1, "__launch_bounds__")))
        i = is_word(s, i - 1) ? i - 1 : source_partner(s, i - 1);
    for (; i < s->count && !among(s, i, "=[;{("); i++) {
        d.kernel |= source_is(s, i, "__global__");
        d.also_host |= source_is(s, i, "__host__");
        d.bounds = source_is(s, i, "__launch_bounds__") ? i + 1 : d.bounds;
        if (word_among(s, i, "__attribute__,__launch_bounds__,alignas,decltype"))
            i = source_partner(s, i + 1);
        else if (among(s, i, "<"))
            i = source_partner(s, i);
        else if (is_word(s, i))
            d.name = i;
        if (source_is(s, i, "operator"))
            while (i < s->count && !among(s, i + 1, "("))
                i++;
    }
    d.body = d.end = i;
    if (!among(s, i, "(") || (among(s, i + 1, "*") && is_word(s, i + 2)))
        return d;
    d.parameters = i;
    d.body = find_body(s, i);
    d.end = among(s, d.body, "{") ? source_partner(s, d.body) : d.body;
    return d;
}

bool marks_device(const source *s, size_t i) { return word_among(s, i, "__global__,__device__"); }
