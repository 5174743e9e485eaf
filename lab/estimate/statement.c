// Reads one statement of a listing, such as "_5 = _3 * 4;" or "tile[_1][k_7] = _9;".
#include "lab/emulator/include/emulator_narrow.h"
#include "lab/estimate/parser.h"
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool in_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$'; }

// GCC's own names have points in them: "iftmp.0_84", "D.1234".
static size_t name_length(const char *text) {
    size_t length = 0;
    while (in_word(text[length]) ||
           (text[length] == '.' && length && isdigit((unsigned char)text[length + 1])))
        length++;
    return length;
}

// A value's name is that of its variable, if it has one, and "_" and a number. Returns where that
// ending starts, or NULL.
static const char *version_of(const char *text, size_t length) {
    const char *at = text + length;
    while (at > text && isdigit((unsigned char)at[-1]))
        at--;
    return at > text && at < text + length && at[-1] == '_' ? at - 1 : NULL;
}

static bool is_value(const char *text) {
    return !text[name_length(text)] && version_of(text, strlen(text));
}

static int value_name(parser *p, const char *text, size_t length) {
    int before = p->code->name_count, name = parser_name(p, text, length);
    const char *version = version_of(text, length);
    if (name == before && version && version > text) {
        int variable = parser_name(p, text, (size_t)(version - text));
        p->code->names[name].type = p->code->names[variable].type;
        p->code->names[name].is_unsigned = p->code->names[variable].is_unsigned;
    }
    return name;
}

// Adds the values and numbers in `text` as operands, and the rest to the shape.
static void read_operands(parser *p, const char *text, statement *s) {
    for (const char *at = text; *at;) {
        size_t length = name_length(at);
        operand found = {NONE};
        if (isdigit((unsigned char)at[*at == '-'])) {
            char *end;
            found.literal = (int64_t)strtoull(at, &end, 10);
            int exponent;
            if (*end == '.') {
                bool power_of_two = frexp(strtod(at, &end), &exponent) == 0.5;
                found.literal = (int64_t)(text_hash(TEXT_HASH_START, at, (size_t)(end - at)) << 1) +
                                !power_of_two;
            }
            at = end + (*end == 'B');
        } else if (length && version_of(at, length)) {
            found.name = value_name(p, at, length);
            p->code->names[found.name].uses++;
            at += length;
        } else {
            s->shape = text_hash(s->shape, at, length + !length);
            at += length + !length;
            continue;
        }
        if (s->op == OP_PHI && *at == '(') {
            found.block = (int)strtol(at + 1, NULL, 10);
            at += strcspn(at, ")");
        }
        APPEND(s->operands, s->count, found);
    }
}

// "*_5", "p_2->x", "tile[_1][_2]", "v.x" or "MEM <float> [(float *)&acc + 8B]".
static void read_place(parser *p, const char *text, statement *s) {
    const char *cast = text_starts(text, "MEM") ? strstr(text, "[(") : NULL;
    if (cast) {
        text = cast + 1;
        int depth = 0;
        do
            depth += (*text == '(') - (*text == ')');
        while (*++text && depth);
    }
    text += strspn(text, "&(");
    size_t length = name_length(text);
    bool pointer = version_of(text, length) && (cast || text[length] == '-' || !text[length]);
    if (length && !pointer) {
        s->variable = parser_name(p, text, length);
        text += length;
    }
    read_operands(p, text, s);
}

static void read_half_operation(const char *callee, statement *s) {
    enum { WHAT = 3 };
    if (text_ends(callee, "_widen"))
        s->type = TYPE_HALF;
    if (!strstr(callee, "_operate") || s->count <= WHAT)
        return;
    int64_t what = s->operands[WHAT].literal;
    s->type = TYPE_HALF;
    s->op = what == EMULATOR_ADD        ? OP_ADD
            : what == EMULATOR_SUBTRACT ? OP_SUBTRACT
            : what == EMULATOR_MULTIPLY ? OP_MULTIPLY
                                        : OP_OTHER;
}

static void read_call(parser *p, char *text, statement *s) {
    static const struct {
        const char *start;
        operation op;
    } kinds[] = {
        {"__tsan_init", OP_HOOK},
        {"__tsan_", OP_ACCESS_HOOK},
        {"emulator_trace_texel", OP_ACCESS_HOOK},
        {"emulator_trace_range", OP_ACCESS_HOOK},
        {"emulator_trace_load_matrix", OP_MATRIX_HOOK},
        {"emulator_trace_store_matrix", OP_MATRIX_HOOK},
        {"emulator_trace_mma", OP_MATRIX_HOOK},
        {"emulator_half_narrow", OP_CONVERT},
        {"emulator_half_", OP_OTHER},
        {"__sanitizer_cov_trace_cmp", OP_COMPARE_HOOK},
        {"__sanitizer_cov_trace_const_cmp", OP_COMPARE_HOOK},
        {"emulator_trace_atomic", OP_ATOMIC},
        {"emulator_trace_result", OP_RESULT_HOOK},
        {"emulator_trace_fence", OP_FENCE},
        {"emulator_barrier", OP_BARRIER},
        {"emulator_meet", OP_COLLECTIVE},
        {"emulator_fast_", OP_CALL},
    };
    char *arguments = strstr(text, " (");
    *arguments = '\0';
    arguments += 2;
    const char *callee = text + (text_starts(text, "__builtin_") ? strlen("__builtin_") : 0);
    s->op = is_hook(callee) ? OP_HOOK : text_starts(callee, "emulator_") ? OP_OPAQUE : OP_CALL;
    for (size_t i = COUNT_OF(kinds); i-- > 0;)
        if (text_starts(callee, kinds[i].start))
            s->op = kinds[i].op;
    if (s->op >= OP_HOOK && is_hook(callee))
        APPEND(p->code->hooks, p->code->hook_count, p->code->statement_count);
    COPY_TEXT(s->callee, callee + (text_starts(callee, "emulator_") ? strlen("emulator_") : 0));
    s->is_volatile = strstr(callee, "volatile");
    s->shape = text_hash_string(0, callee);
    if (*arguments == '&' && s->op != OP_CALL) {
        arguments[s->op == OP_OPAQUE ? strlen(arguments) : strcspn(arguments, ",)")] = '\0';
        read_place(p, arguments, s);
    } else if (s->op != OP_HOOK || s->result != NONE) {
        read_operands(p, arguments, s);
    }
    if (text_starts(callee, "emulator_half_"))
        read_half_operation(callee, s);
    // A hook's use of a product does not keep it from being fused.
    for (int i = 0; s->op >= OP_HOOK && i < s->count; i++)
        if (s->operands[i].name != NONE)
            p->code->names[s->operands[i].name].uses--;
}

static bool is_call(const char *text) {
    size_t length = (*text == '.') + strcspn(text + (*text == '.'), " (");
    return length && text_starts(text + length, " (") && !text_starts(text, "MEM");
}

static operation binary_operation(const char *mark) {
    return text_starts(mark, "+ ")                               ? OP_ADD
           : text_starts(mark, "- ")                             ? OP_SUBTRACT
           : text_starts(mark, "* ") || text_starts(mark, "w* ") ? OP_MULTIPLY
           : text_starts(mark, "/ ") || text_starts(mark, "% ")  ? OP_DIVIDE
                                                                 : OP_OTHER;
}

// "VIEW_CONVERT_EXPR<struct pair>(_5)" becomes "_5".
static char *without_view(char *text) {
    char *open = text_starts(text, "VIEW_CONVERT_EXPR") ? strstr(text, ">(") : NULL;
    if (!open || !text_ends(open, ")"))
        return text;
    open[strlen(open) - 1] = '\0';
    return open + 2;
}

static void read_expression(parser *p, char *text, statement *s) {
    const char *space = strchr(text, ' ');
    bool number = isdigit((unsigned char)text[*text == '-']);
    if (*text == '&' || text_starts(text, "MEM") ||
        (!space && !number && !strchr("-~", *text) && !is_value(text) && !strstr(text, "_EXPR"))) {
        s->op = *text == '&' ? OP_ADDRESS : OP_LOAD;
        COPY_TEXT(s->callee, text);
        read_place(p, text + (*text == '&'), s);
        return;
    }
    bool cast = *text == '(' && space;
    bool free_of_cost =
        !space || text_starts(text, "BIT_FIELD_REF") || text_starts(text, "ABS_EXPR");
    s->op = cast || free_of_cost ? OP_COPY : binary_operation(space + 1);
    read_operands(p, cast ? strrchr(text, ' ') : text, s);
    if (s->op > OP_COPY && s->op < OP_CONVERT && s->count != 2)
        s->op = OP_OTHER;
    int source = s->count ? s->operands[0].name : NONE;
    value_type from = source == NONE ? s->type : p->code->names[source].type;
    if (cast && from != s->type && (from >= TYPE_FLOAT || s->type >= TYPE_FLOAT))
        s->op = OP_CONVERT;
    if (cast)
        s->shape = s->type;
}

void parse_statement(parser *p, char *text, statement *s) {
    char *end = strrchr(text, ';');
    if (end)
        *end = '\0';
    char *equals = strstr(text, " ="), *right = equals ? strchr(equals + 1, ' ') : NULL;
    if (strstr(text, "CLOBBER") || text_starts(text, "# DEBUG") || text_starts(text, "else") ||
        text_starts(text, "//"))
        return;
    if (text_starts(text, "if (") || text_starts(text, "switch (")) {
        s->op = OP_BRANCH;
        text[strcspn(text, ")")] = '\0';
        read_operands(p, text, s);
        for (int i = 0; i < s->count; i++)
            s->type =
                s->operands[i].name == NONE ? s->type : p->code->names[s->operands[i].name].type;
    } else if (text_starts(text, "__asm__")) {
        s->op = strstr(text, "volatile") ? OP_OPAQUE : OP_COPY;
        char *output = strstr(text, "\"=");
        output = output ? strchr(output, ' ') : NULL;
        if (output && version_of(output + 1, name_length(output + 1))) {
            s->result = value_name(p, output + 1, name_length(output + 1));
            read_operands(p, strrchr(text, '"'), s);
        } else {
            s->op = OP_NOTHING;
        }
    } else if (is_call(text) || !right) {
        if (is_call(text))
            read_call(p, text, s);
    } else {
        *equals = '\0';
        right = without_view(right + 1);
        bool phi = text_starts(text, "# ");
        text += phi ? 2 : 0;
        if (is_value(text)) {
            s->result = value_name(p, text, strlen(text));
            s->type = p->code->names[s->result].type;
        }
        if (phi) {
            s->op = OP_PHI;
            read_operands(p, right, s);
        } else if (is_call(right)) {
            read_call(p, right, s);
        } else if (s->result != NONE) {
            read_expression(p, right, s);
        } else {
            s->op = OP_STORE;
            read_place(p, text, s);
            // A structure that is copied whole goes by its variable's name.
            size_t length = name_length(right);
            if (length && !isdigit((unsigned char)*right) && !text_starts(right, "MEM")) {
                s->stored = value_name(p, right, length);
                p->code->names[s->stored].uses++;
            }
        }
    }
}
