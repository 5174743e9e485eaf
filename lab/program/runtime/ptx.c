#include "lab/program/runtime/ptx.h"

#include "lab/base/text.h"
#include "lab/program/runtime/ptx_words.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    FILE *out;
    text_list declared; // by .reg
    bool good;

    // Of the present instruction:
    const char *first_type, *last_type;
    bool shared;
    text_list operands;
} translator;

// ---- Operands ----

static void write_name(translator *t, const char *word) {
    const char *bare = word + strspn(word, "%");
    char *base = strndup(bare, strcspn(bare, "."));
    const char *special = bare > word ? ptx_register(base) : NULL;
    size_t declared = text_list_find(&t->declared, bare);
    bool digits = bare[strspn(bare, "0123456789")] == '\0';
    if (declared < t->declared.count)
        fprintf(t->out, "emulator_register_%zu", declared);
    else if (bare > word && digits)
        fprintf(t->out, "emulator_%s", bare);
    else if (special)
        fprintf(t->out, "(%s%s)", special, bare + strlen(base));
    else if (word[0] == '0' && word[1] && strchr("fFdD", word[1]))
        fprintf(t->out, "0x%s%s", word + 2, tolower(word[1]) == 'd' ? "ULL" : "U");
    else if (isdigit((unsigned char)word[*word == '-']))
        fprintf(t->out, "%s", word);
    else
        t->good = false;
    free(base);
}

static void write_value(translator *t, const char *type, const char *word) {
    bool number =
        *word == '-' || (isdigit((unsigned char)*word) && !(word[1] && strchr("fFdD", word[1])));
    fprintf(t->out, number ? "(%s)(" : "emulator_ptx_as<%s>(", type);
    write_name(t, word);
    fputc(')', t->out);
}

// "[%1+16]"
static void write_address(translator *t, const char *word, bool shared) {
    text_list parts = {0};
    text_list_split(&parts, word, "[]+");
    t->good &= *word == '[';
    fputs(shared ? "__cvta_shared_to_generic(0" : "(void *)(0", t->out);
    for (size_t i = 0; i < parts.count; i++) {
        fputs(" + ", t->out);
        write_value(t, "size_t", parts.items[i]);
    }
    fputc(')', t->out);
    text_list_free(&parts);
}

// ---- Instructions ----

static void write_code(translator *t, const char *code) {
    for (; *code; code++) {
        size_t number = (size_t)(code[1] - '0');
        if (!strchr("$#@", *code)) {
            fputc(*code, t->out);
            continue;
        }
        const char *word = number < t->operands.count ? t->operands.items[number] : "?";
        if (*code == '@') // of a copy's two, only the first is shared
            write_address(t, word, t->shared && (number == 0 || t->last_type));
        else
            write_value(t, *code == '$' ? "T" : "unsigned", word);
        code++;
    }
}

// A load into "{%0,%1}", or a store from it.
static void write_vector(translator *t, bool loads) {
    text_list parts = {0};
    text_list_split(&parts, t->operands.items[!loads], "{,}");
    t->good &= parts.count == 2 || parts.count == 4;
    fprintf(t->out, "typedef emulator_ptx_vector<T, %zu> V;", parts.count);
    write_code(t, loads ? "V v = *(const V *)@1;" : "V v;");
    for (size_t i = 0; i < parts.count; i++) {
        fprintf(t->out, "emulator_ptx_set(");
        if (loads)
            write_name(t, parts.items[i]);
        fprintf(t->out, loads ? ", v.at[%zu]" : "v.at[%zu], ", i);
        if (!loads)
            write_value(t, "T", parts.items[i]);
        fputs(");", t->out);
    }
    write_code(t, loads ? "" : "*(V *)@0 = v");
    text_list_free(&parts);
}

// The opcode without its types and hints. The caller frees it.
static char *read_opcode(translator *t, const char *opcode) {
    text_list words = {0}, kept = {0};
    text_list_split(&words, opcode, ".");
    t->first_type = t->last_type = NULL;
    t->shared = false;
    for (size_t i = 0; i < words.count; i++) {
        char *word = words.items[i];
        word[strcspn(word, ":")] = '\0'; // as in L2::128B
        const char *type = ptx_type(word);
        t->first_type = t->first_type ?: type;
        t->last_type = type ?: t->last_type;
        if (text_equal(word, "shared") && !text_starts(opcode, "cvta"))
            t->shared = true;
        else if (!type && !ptx_is_hint(word))
            text_list_add(&kept, word);
    }
    char *name = text_list_join(&kept, ".");
    text_list_free(&words);
    text_list_free(&kept);
    return name;
}

// Splits at the commas outside braces, and drops blanks.
static void read_operands(translator *t, char *text) {
    char *end = text;
    bool inside = false;
    for (const char *at = text; *at; at++) {
        inside = *at == '{' || (inside && *at != '}');
        if (*at != ' ')
            *end++ = (char)(*at == ',' && !inside ? ' ' : *at);
    }
    *end = '\0';
    text_list_free(&t->operands);
    text_list_split(&t->operands, text, " ");
}

static void write_instruction(translator *t, const char *opcode) {
    char *name = read_opcode(t, opcode);
    const char *code = ptx_instruction(name);
    text_list *operands = &t->operands;
    bool loads = text_equal(name, "ld"), stores = text_equal(name, "st");
    if (text_equal(name, "cp.async") && operands->count == 3)
        text_list_add(operands, operands->items[2]);
    // Of the barriers there is only that of the whole block.
    if (text_position("bar,barrier", name) >= 0)
        t->good &= operands->count == 1 && text_equal(operands->items[0], "0");
    t->good &= code && (*code != '=' || operands->count > 0);
    fprintf(t->out, "{typedef %s T; typedef %s D;", t->last_type ?: "int", t->first_type ?: "int");
    if ((loads || stores) && operands->count == 2 && *operands->items[stores] == '{') {
        write_vector(t, loads);
    } else if (t->good && *code == '=') {
        fputs("emulator_ptx_set(", t->out);
        write_name(t, operands->items[0]);
        fputs(", ", t->out);
        write_code(t, code + 1);
        fputc(')', t->out);
    } else if (t->good) {
        write_code(t, code);
    }
    fputs(";}", t->out);
    free(name);
}

// ".reg .u32 a, b". A name that is declared again in a later pair of braces is a new variable.
static void declare(translator *t, char *text) {
    text_list words = {0};
    text_list_split(&words, text + strlen(".reg"), " .,%");
    const char *type = words.count ? ptx_type(words.items[0]) : NULL;
    t->good &= type != NULL;
    for (size_t i = 1; type && i < words.count; i++) {
        size_t earlier = text_list_find(&t->declared, words.items[i]);
        if (earlier < t->declared.count)
            t->declared.items[earlier][0] = '\0';
        fprintf(t->out, "%s emulator_register_%zu = 0;", type, t->declared.count);
        text_list_add(&t->declared, words.items[i]);
    }
    text_list_free(&words);
}

static char *next_word(char **text) {
    *text += strspn(*text, " ");
    char *word = strsep(text, " ");
    *text = *text ?: strchr(word, '\0');
    return word;
}

static void write_statement(translator *t, char *text, failure *lack) {
    text += strspn(text, " {}");
    if (text_starts(text, ".reg")) {
        declare(t, text);
    } else if (*text) {
        if (*text == '@') {
            const char *guard = next_word(&text) + 1;
            fputs(*guard == '!' ? "if (!" : "if (", t->out);
            write_name(t, guard + (*guard == '!'));
            fputc(')', t->out);
        }
        char *rest = text;
        text = next_word(&rest);
        read_operands(t, rest);
        write_instruction(t, text);
    }
    if (!t->good)
        failure_set(lack, WL_COMPILE_ERROR, "%.*s",
                    (int)strspn(text, "abcdefghijklmnopqrstuvwxyzL0123456789._:"), text);
}

char *ptx_translate(const char *ptx, failure *lack) {
    char *code, *text = text_copy(ptx), *rest = text;
    size_t size;
    translator t = {open_memstream(&code, &size), .good = true};
    for (char *at = text; (at = strstr(at, "//"));)
        memset(at, ' ', strcspn(at, "\n"));
    for (char *at = text; *at; at++)
        *at = (char)(isspace((unsigned char)*at) ? ' ' : *at);
    for (char *statement; t.good && (statement = strsep(&rest, ";"));)
        write_statement(&t, statement, lack);
    fclose(t.out);
    text_list_free(&t.declared);
    text_list_free(&t.operands);
    free(text);
    if (t.good)
        return code;
    free(code);
    return NULL;
}
