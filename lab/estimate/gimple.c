// Reads the outline of a listing: functions, declarations, blocks and jumps.
#include "lab/estimate/parser.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int parser_name(parser *p, const char *text, size_t length) {
    gimple *l = p->code;
    int known = (int)index_add(&p->names, text_hash((uint64_t)l->function_count, text, length));
    if (known == l->name_count)
        APPEND(l->names, l->name_count, (code_name){strndup(text, length), .definition = NONE});
    return known;
}

value_type type_named(const char *text) {
    return strpbrk(text, "*&")                                                  ? TYPE_LONG
           : strstr(text, "float")                                              ? TYPE_FLOAT
           : strstr(text, "double")                                             ? TYPE_DOUBLE
           : strstr(text, "long") || strstr(text, "size") || strstr(text, "64") ? TYPE_LONG
                                                                                : TYPE_INT;
}

// "float acc[8][8];" or "unsigned int _5;"
static void declare(parser *p, char *text) {
    gimple *l = p->code;
    bool shared = text_starts(text, "static ");
    text[strcspn(text, "=;")] = '\0';
    char *name = strrchr(text, ' ');
    if (!name)
        return;
    *name++ = '\0';
    int number = parser_name(p, name, strcspn(name, "["));
    code_name *declared = &l->names[number];
    declared->type = type_named(text);
    declared->is_unsigned =
        strstr(text, "unsigned") || strstr(text, "size") || strstr(text, "uint");
    long words = strchr(name, '[') && !shared ? 1 : 0;
    for (const char *at = name; (at = strchr(at, '[')) && words < 1 << 16; at++)
        words *= strtol(at + 1, NULL, 10) % (1 << 16);
    if (text_ends(text, "struct fragment")) // tensor.c counts those
        words = 0;
    else if (words && strstr(text, "struct") && !strstr(text, "half") && !strstr(text, "bfloat16"))
        words *= isdigit((unsigned char)name[-2]) ? name[-2] - '0' : 2;
    // The copies of an inlined helper have arrays of one name, and use the same registers in turn.
    int more = (int)(words % (1 << 20)) * (declared->type % 2 ? 2 : 1) - declared->words;
    declared->words += more > 0 ? more : 0;
    l->functions[l->function_count - 1].array_words += more > 0 ? more : 0;
}

static void declare_parameters(parser *p, char *text) {
    code_function *f = &p->code->functions[p->code->function_count - 1];
    f->plumbing = strstr(f->symbol, "emulator_");
    f->has_restrict = strstr(text, " restrict ");
    // The name of a function in a local class starts with the parameters of the one around it.
    char *rest = strchr(strstr(text, " (") ?: text, '(') + 1;
    for (char *parameter; (parameter = strsep(&rest, ",)"));) {
        f->pointers += strchr(parameter, '*') != NULL;
        declare(p, parameter);
    }
}

// Drops each "[file:line:column] ", and notes the first.
static void take_places(parser *p, char *text, statement *s) {
    bool placed = false;
    for (char *close = text; (close = strstr(close, "] "));) {
        char *open = memrchr(text, '[', (size_t)(close - text));
        char *colon = open ? memrchr(open, ':', (size_t)(close - open)) : NULL;
        colon = colon ? memrchr(open, ':', (size_t)(colon - open)) : NULL;
        if (!colon || !isdigit((unsigned char)colon[1])) {
            close++;
            continue;
        }
        *colon = '\0';
        if (!placed && text_ends(open + 1, p->file))
            s->line = (int)strtol(colon + 1, NULL, 10);
        else if (!placed)
            s->built_in = strstr(open, "emulator_") || strstr(open, "cooperative_groups") ||
                          text_ends(open, "/mma.h");
        s->in_half_header |= !placed && text_ends(open, "emulator_half.h");
        s->plumbing |=
            !placed && s->built_in &&
            (strstr(open, "_warp.h") || strstr(open, "_memory.h") || strstr(open, "_cuda.h"));
        placed = true;
        close = memmove(open, close + 2, strlen(close + 2) + 1);
    }
    for (char *mark; (mark = strstr(text, "(D)"));) // of a parameter's first value
        memmove(mark, mark + 3, strlen(mark + 3) + 1);
}

static void add_jump(basic_block *b, const char *text) {
    if (b->successor_count < 2)
        b->successors[b->successor_count++] = (int)strtol(text + strlen("goto <bb "), NULL, 10);
}

// Until here, blocks are known by GCC's numbers.
static int block_numbered(const parser *p, int number) {
    const code_function *f = &p->code->functions[p->code->function_count - 1];
    for (int b = f->first_block; b < f->end_block; b++)
        if (p->numbers[b] == number)
            return b;
    return f->first_block;
}

static void end_function(parser *p) {
    gimple *l = p->code;
    code_function *f = &l->functions[l->function_count - 1];
    f->end_block = l->block_count;
    for (int at = f->first_block; at < f->end_block; at++) {
        basic_block *b = &l->blocks[at];
        for (int i = 0; i < b->successor_count; i++)
            b->successors[i] = block_numbered(p, b->successors[i]);
        if (b->successor_count == 0 && at + 1 < f->end_block)
            b->successors[b->successor_count++] = at + 1;
        b->successor_count = b->successor_count < 0 ? 0 : b->successor_count;
        for (statement *s = l->statements + b->first; s < l->statements + b->end; s++)
            for (int i = 0; s->op == OP_PHI && i < s->count; i++)
                s->operands[i].block = block_numbered(p, s->operands[i].block);
    }
}

static void read_body_line(parser *p, char *text) {
    gimple *l = p->code;
    statement s = {.result = NONE, .variable = NONE, .stored = NONE, .block = l->block_count - 1};
    take_places(p, text, &s);
    text += strspn(text, " ");
    bool in_code = l->block_count > l->functions[l->function_count - 1].first_block;
    if (text_starts(text, "<bb ")) {
        p->numbers = reallocate(p->numbers, (size_t)l->block_count + 1, sizeof(int));
        p->numbers[l->block_count] = (int)strtol(text + 4, NULL, 10);
        APPEND(l->blocks, l->block_count,
               (basic_block){l->statement_count, l->statement_count, l->function_count - 1,
                             .dominator = NONE, .loop = NONE});
    } else if (!in_code) {
        declare(p, text);
    } else if (text_starts(text, "goto <bb ")) {
        add_jump(&l->blocks[s.block], text);
    } else if (text_starts(text, "return") || text_starts(text, "__builtin_unreachable") ||
               strstr(text, "ubsan_handle_missing")) {
        l->blocks[s.block].successor_count = NONE;
    } else {
        parse_statement(p, text, &s);
        // An instruction picks the half of a word that it wants, and flips a sign, for nothing.
        s.plumbing |= s.in_half_header && s.type <= TYPE_LONG && !*s.callee && s.op == OP_OTHER;
        if (s.op == OP_NOTHING) {
            free(s.operands);
            return;
        }
        if (s.result != NONE)
            l->names[s.result].definition = l->statement_count;
        APPEND(l->statements, l->statement_count, s);
        l->blocks[s.block].end = l->statement_count;
        l->blocks[s.block].announced |= text_starts(text, "__builtin___sanitizer_cov_trace_pc");
    }
}

// A GPU multiplies and adds in one instruction.
static void find_fused(gimple *l) {
    for (statement *s = l->statements; s < l->statements + l->statement_count; s++)
        for (int i = 0; (s->op == OP_ADD || s->op == OP_SUBTRACT) && i < s->count && !s->fused;
             i++) {
            int name = s->operands[i].name;
            while (name != NONE && l->names[name].definition != NONE && !s->fused) {
                const statement *source = &l->statements[l->names[name].definition];
                s->fused =
                    source->op == OP_MULTIPLY && (l->names[name].uses == 1 || s->type == TYPE_LONG);
                name = source->op == OP_COPY && source->count ? source->operands[0].name : NONE;
            }
        }
}

void gimple_parse(gimple *l, const char *text, const char *file) {
    *l = (gimple){0};
    parser p = {l, basename(file)};
    char *copy = text_copy(text), *rest = copy, *previous = NULL;
    bool inside = false;
    for (char *line; (line = strsep(&rest, "\n")); previous = line) {
        if (text_starts(line, ";; Function ") && strstr(line, ", funcdef_no")) {
            *strstr(line, ", funcdef_no") = '\0';
            APPEND(
                l->functions, l->function_count,
                (code_function){text_copy(strrchr(line, '(') + 1), l->block_count, l->block_count});
        } else if (text_equal(line, "{") && l->function_count && previous &&
                   strchr(previous, '(')) {
            declare_parameters(&p, previous);
            inside = true;
        } else if (inside && text_equal(line, "}")) {
            end_function(&p);
            inside = false;
        } else if (inside && *line == ' ') {
            read_body_line(&p, line);
        }
    }
    free(copy);
    free(p.numbers);
    index_free(&p.names);
    find_fused(l);
    gimple_find_loops(l);
}

void gimple_free(gimple *l) {
    for (int i = 0; i < l->statement_count; i++)
        free(l->statements[i].operands);
    for (int i = 0; i < l->name_count; i++)
        free(l->names[i].text);
    for (int i = 0; i < l->function_count; i++)
        free(l->functions[i].symbol);
    void *arrays[] = {l->statements, l->blocks, l->loops, l->names, l->functions, l->hooks};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    *l = (gimple){0};
}
