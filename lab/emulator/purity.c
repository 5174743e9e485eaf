#include "lab/emulator/purity.h"

#include "lab/base/text.h"
#include <string.h>

// Most have a second name that ends in f.
#define PURE_FUNCTIONS                                                                             \
    "min,max,abs,fabs,fmin,fmax,sqrt,rsqrt,cbrt,exp,exp2,expm1,log,log2,log10,log1p,pow,sin,cos,"  \
    "tan,asin,acos,atan,atan2,sinh,cosh,tanh,erf,floor,ceil,round,trunc,fmod,fma,hypot,__expf,"    \
    "__logf,__sinf,__cosf,__powf,__fdividef,make_float2,make_float3,make_float4,make_double2,"     \
    "make_int2,make_int4,make_uchar4,__float2half,__half2float,sizeof,if,for"
#define PLAIN_ATOMICS "atomicAdd,atomicSub,atomicMin,atomicMax,atomicAnd,atomicOr,atomicXor"
#define DOUBTFUL_WORDS "return,break,continue,goto,while,do,asm,static,extern,volatile,__shared__"

token find_mark(token t, const char *marks) {
    while (t.kind && !token_among(t, marks) && !token_among(t, ")]}"))
        t = token_among(t, "([{") ? syntax_after_group(t) : token_after(t);
    return t;
}

static bool ends_value(token t) { return t.kind && (t.kind != TOKEN_MARK || token_among(t, ")]")); }

// The length of an assignment's operator, `++` or `--` that starts here, or 0.
static size_t change_at(const char *at) {
    if (text_starts(at, "++") || text_starts(at, "--"))
        return 2;
    if (text_starts(at, "<<=") || text_starts(at, ">>="))
        return 3;
    if (*at == '=')
        return at[1] != '=' && !strchr("=!<>", at[-1]);
    return *at && strchr("+-*/%&|^", *at) && at[1] == '=' ? 2 : 0;
}

// The token after a type in brackets, such as `(unsigned char *)`; or no token.
static token after_cast(token open) {
    token t = token_after(open);
    while (t.kind == TOKEN_WORD)
        t = token_after(t);
    while (token_is(t, "*"))
        t = token_after(t);
    return token_is(open, "(") && token_is(t, ")") ? token_after(t) : (token){0};
}

static bool is_pure_function(token name) {
    token shorter = {name.kind, name.start, name.end - (name.end[-1] == 'f')};
    return syntax_among(name, PURE_FUNCTIONS) || syntax_among(shorter, PURE_FUNCTIONS) ||
           syntax_is_built_in_type(name);
}

// Whether the text may call what is not pure, apart from atomics whose results it drops. A macro
// that stands for a whole statement counts too, and so does a directive.
static bool may_call(span s) {
    const char *operand = NULL; // of the latest cast
    token before = {0};
    FOR_TOKENS(t, s) {
        token next = token_after(t);
        bool starts = !before.kind || token_among(before, ";{})") || token_is(before, "else");
        if (syntax_among(t, "static_cast,reinterpret_cast"))
            operand = find_mark(t, "(").start;
        operand = after_cast(t).start ?: operand;
        bool calls = token_is(next, "(") && next.start != operand &&
                     (t.kind == TOKEN_WORD || token_among(t, ")]}>"));
        if ((calls && !is_pure_function(t) && !(starts && syntax_among(t, PLAIN_ATOMICS))) ||
            (starts && t.kind == TOKEN_WORD && token_is(next, ";") && !token_is(before, ")")) ||
            token_among(t, "#\\"))
            return true;
        before = t;
    }
    return false;
}

bool is_pure(span expression) {
    token before = {0};
    FOR_TOKENS(t, expression) {
        bool points = token_among(t, "*&") && !ends_value(before) && t.start[-1] != '&';
        if (points || token_among(after_cast(t), "*&") || text_starts(t.start, "->") ||
            token_among(t, "[{;") || change_at(t.start) || syntax_among(t, PLAIN_ATOMICS))
            return false;
        before = t;
    }
    token end = expression.end;
    return before.kind &&
           (token_after(expression.first).start == end.start || !may_call(expression));
}

// As in `const float *a` and, after a comma, `b`. The operators of a class could change it unseen.
static bool is_declarator(span s, bool after_comma) {
    int words = after_comma;
    bool plain = after_comma;
    FOR_TOKENS(t, s) {
        if (syntax_among(t, DOUBTFUL_WORDS ",else") || (t.kind != TOKEN_WORD && !token_is(t, "*")))
            return false;
        words += t.kind == TOKEN_WORD;
        plain |=
            syntax_is_built_in_type(t) || syntax_among(t, "const,constexpr") || token_is(t, "*");
    }
    return words > 1 && plain;
}

bool is_pure_start(span statements) {
    for (token t = statements.first, end = {0}; t.start < statements.end.start;
         t = token_after(end)) {
        bool after_comma = token_is(end, ","), good;
        token sign = find_mark(t, "=,;");
        end = find_mark(t, ",;");
        if (token_is(t, "if")) {
            token action = syntax_after_group(token_after(t));
            good = is_pure((span){token_after(t), action}) && token_is(action, "return");
        } else {
            good = is_declarator((span){t, sign}, after_comma) &&
                   (!token_is(sign, "=") || is_pure((span){token_after(sign), end}));
        }
        if (!good || !token_among(end, ",;"))
            return false;
    }
    return true;
}

// Whether the statements declare this use of a name, in brackets that are still open.
static bool declares(span s, token name) {
    int depth = 0, declared_at = -1;
    s.end = name;
    FOR_TOKENS(t, s) {
        depth += token_among(t, "({") - token_among(t, ")}");
        token next = token_after(t);
        if (token_is(next, "*") && syntax_is_built_in_type(t))
            next = token_after(next);
        if (depth < declared_at)
            declared_at = -1;
        else if (declared_at < 0 && t.kind == TOKEN_WORD && !token_is(t, "else") &&
                 syntax_same(next, name))
            declared_at = depth;
    }
    return declared_at >= 0;
}

// The token after what starts with a name, such as `a[i].x`.
static token after_place(token name) {
    token t = token_after(name);
    while (token_among(t, ".[") || text_starts(t.start, "->"))
        t = token_is(t, "[") ? syntax_after_group(t)
                             : token_after(token_code_at(t.end + token_is(t, "-")));
    return t;
}

// Whether a name starts a place in memory, or one in a variable of the statements' own.
static bool may_change(span s, token name) {
    token next = token_after(name);
    return name.kind == TOKEN_WORD &&
           (token_is(next, "[") || text_starts(next.start, "->") || declares(s, name));
}

bool keeps_to_itself(span statements) {
    int unexplained = 0;      // operators that change something
    const char *counted = ""; // the end of the latest
    token before = {0}, earlier = {0};
    FOR_TOKENS(t, statements) {
        token next = token_after(t);
        size_t length = *counted && t.start < counted ? 0 : change_at(t.start);
        if (length) {
            counted = t.start + length;
            bool prefix = *t.start == t.start[1] && length == 2 && !ends_value(before);
            unexplained += !prefix || !may_change(statements, token_code_at(counted));
        }
        bool member = syntax_selects_member(before);
        if (t.kind == TOKEN_WORD && !member && change_at(after_place(t).start))
            unexplained -= may_change(statements, t);
        // A pointer to a variable could change it.
        bool points = token_is(t, "&") && t.start[-1] != '&' && t.start[1] != '&' &&
                      (!ends_value(before) || token_is(earlier, "*")) && !length;
        if (syntax_among(t, DOUBTFUL_WORDS) ||
            (points && !may_change(statements, next) && !syntax_among(earlier, PLAIN_ATOMICS)))
            return false;
        earlier = before;
        before = t;
    }
    return !unexplained && !may_call(statements);
}
