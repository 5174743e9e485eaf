#include "export/markup.h"

typedef struct {
    const char *paper, *ink, *faint, *rule, *warn, *good, *bad;
    const char *series[12];
} theme;

static const theme light = {"#fff",
                            "#1c2128",
                            "#5c6673",
                            "#dde1e6",
                            "#9a6700",
                            "#1a7f37",
                            "#cf222e",
                            {"#0072b2", "#d55e00", "#009e73", "#b5559b", "#b88200", "#7a4a21",
                             "#6f4fc9", "#6b7280", "#c1121f", "#00b4d8", "#6b8e00", "#1c2128"}};
static const theme dark = {"#14181e",
                           "#e4e8ee",
                           "#98a2b0",
                           "#323a45",
                           "#e3b341",
                           "#56d364",
                           "#ff7b72",
                           {"#58a6ff", "#ff8f4d", "#3fcf9b", "#ea8fd0", "#e8c547", "#f5e1c8",
                            "#b39dff", "#a8b0bc", "#ff5c6c", "#5fe3ff", "#b5e04a", "#ffffff"}};

static const char picture_rules[] =
    "svg{font-size:13px;font-family:system-ui,sans-serif}\n"
    ".title{font-size:16px;font-weight:600} .warn{font-weight:600}\n"
    ".end{text-anchor:end} .middle{text-anchor:middle} .rule{fill:none} .axis{fill:none}\n"
    ".line{stroke:currentColor;stroke-width:2;fill:none;stroke-linejoin:round}\n"
    ".dashed{stroke-dasharray:6 4} .dotted{stroke-dasharray:2 3} .dash-dot{stroke-dasharray:9 3 2 "
    "3}\n"
    ".solid{fill:currentColor} .mark{fill:currentColor} "
    ".hollow{stroke:currentColor;stroke-width:2}\n"
    ".whisker{stroke:currentColor;fill:none}\n";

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

// A picture gets its colours spelled out, since drawing and slide programs know no CSS variables.
static void write_theme(FILE *stream, const theme *t, bool page) {
    fprintf(stream,
            "svg{fill:%s;color:%s} .paper,.hollow{fill:%s} .mark{stroke:%s} .faint{fill:%s} "
            ".axis{stroke:%s} .rule{stroke:%s} .warn{fill:%s}\n",
            t->ink, t->ink, t->paper, t->paper, t->faint, t->faint, t->rule, t->warn);
    for (size_t i = 0; i < COUNT_OF(t->series); i++)
        fprintf(stream, ".c%zu{color:%s}", i, t->series[i]);
    if (page)
        fprintf(stream,
                "\n:root{--paper:%s;--ink:%s;--faint:%s;--rule:%s;--warn:%s;--good:%s;--bad:%s}",
                t->paper, t->ink, t->faint, t->rule, t->warn, t->good, t->bad);
}

void markup_style(FILE *stream, bool page) {
    fprintf(stream, "<style>\n%s%s", picture_rules, page ? page_rules : "");
    write_theme(stream, &light, page);
    fputs("\n@media(prefers-color-scheme:dark){", stream);
    write_theme(stream, &dark, page);
    fputs("}\n</style>\n", stream);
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
