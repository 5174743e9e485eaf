#include "export/markup.h"

static const char picture_rules[] =
    ":root{--paper:#fff;--ink:#1c2128;--faint:#5c6673;--rule:#dde1e6;--warn:#9a6700;"
    "--good:#1a7f37;--bad:#cf222e;--c0:#0072b2;--c1:#d55e00;--c2:#009e73;--c3:#b5559b;"
    "--c4:#b88200;--c5:#3a9fd8;--c6:#6f4fc9;--c7:#6b7280}\n"
    "@media(prefers-color-scheme:dark){:root{--paper:#14181e;--ink:#e4e8ee;--faint:#98a2b0;"
    "--rule:#323a45;--warn:#e3b341;--good:#56d364;--bad:#ff7b72;--c0:#58a6ff;--c1:#ff8f4d;"
    "--c2:#3fcf9b;--c3:#ea8fd0;--c4:#e8c547;--c5:#8fdcf5;--c6:#b39dff;--c7:#a8b0bc}}\n"
    "svg{font:13px system-ui,sans-serif;fill:var(--ink);color:var(--ink)}\n"
    "svg .paper{fill:var(--paper)} svg .title{font-size:16px;font-weight:600}\n"
    "svg .faint{fill:var(--faint)} svg .warn{fill:var(--warn);font-weight:600}\n"
    "svg .end{text-anchor:end} svg .middle{text-anchor:middle}\n"
    "svg .rule{stroke:var(--rule);fill:none} svg .axis{stroke:var(--faint);fill:none}\n"
    "svg .line{stroke:currentColor;stroke-width:2;fill:none;stroke-linejoin:round}\n"
    "svg .dashed{stroke-dasharray:6 4} svg .solid{fill:currentColor}\n"
    "svg .mark{fill:currentColor;stroke:var(--paper)}\n"
    ".c0{color:var(--c0)}.c1{color:var(--c1)}.c2{color:var(--c2)}.c3{color:var(--c3)}"
    ".c4{color:var(--c4)}.c5{color:var(--c5)}.c6{color:var(--c6)}.c7{color:var(--c7)}\n";

static const char page_rules[] =
    ":root{color-scheme:light dark}\n"
    "body{font:15px/1.5 system-ui,sans-serif;color:var(--ink);background:var(--paper);"
    "max-width:1040px;margin:2em auto;padding:0 1em}\n"
    "h1{margin-bottom:0} h2{margin-top:2em;border-bottom:1px solid var(--rule)}\n"
    "figure{margin:1.5em 0;break-inside:avoid} svg{max-width:100%;height:auto}\n"
    ".scroll{overflow:auto;max-height:40em;margin:1em 0}\n"
    "table{border-collapse:collapse;font-size:13px;font-variant-numeric:tabular-nums;width:100%}\n"
    "th,td{padding:.2em .6em;text-align:left;white-space:nowrap;"
    "border-top:1px solid var(--rule)}\n"
    "th{position:sticky;top:0;background:var(--paper);color:var(--faint);border-top:0}\n"
    ".number{text-align:right} .best{font-weight:600} .ok{color:var(--good)}\n"
    ".failed{color:var(--bad)} .notice{color:var(--warn)} .quiet{color:var(--faint)}\n"
    "td.quiet{white-space:pre-wrap;border-top:0} summary{cursor:pointer}\n"
    "pre{font-size:12px;white-space:pre-wrap;overflow-wrap:anywhere;padding:1em;border:1px solid "
    "var(--rule)}\n"
    "@media print{.scroll{max-height:none}}\n";

void markup_style(FILE *stream, bool page) {
    fprintf(stream, "<style>\n%s%s</style>\n", picture_rules, page ? page_rules : "");
}

void markup_text(FILE *stream, const char *text) {
    for (uint32_t code; (code = text_next_code(&text));) {
        // XML has no way to write these at all.
        bool forbidden = (code < ' ' && code != '\n' && code != '\t') || (code | 1) == 0xffff ||
                         (code >= 0x7f && code < 0xa0);
        if (forbidden || code >= 0x7f || code == '<' || code == '>' || code == '&' || code == '"')
            fprintf(stream, "&#%u;", forbidden ? 0xfffd : code);
        else
            fputc((int)code, stream);
    }
}
