#include "harness/support/prose.h"

#include "harness/support/markup.h"

#include <string.h>

static void add_escaped(Prose prose, const char *text) {
    static void (*const adders[])(Text *, const char *) = {[STYLE_TEXT] = text_add_printable,
                                                           [STYLE_MARKDOWN] = markdown_add,
                                                           [STYLE_HTML] = markup_add};
    adders[prose.style](prose.out, text);
}

void prose_heading(Prose prose, int level, const char *text) {
    if (prose.style == STYLE_HTML)
        text_add(prose.out, "<h%d>", level);
    else if (prose.style == STYLE_MARKDOWN)
        text_add(prose.out, "%.*s ", level, "###");
    add_escaped(prose, text);
    if (prose.style == STYLE_HTML)
        text_add(prose.out, "</h%d>\n", level);
    else
        text_add(prose.out, "%s", prose.style == STYLE_TEXT && level == 2 ? "\n" : "\n\n");
}

void prose_line(Prose prose, const char *text) {
    static const char *const endings[] = {
        [STYLE_TEXT] = "\n", [STYLE_MARKDOWN] = "\n\n", [STYLE_HTML] = "</p>\n"};
    text_add(prose.out, "%s", prose.style == STYLE_HTML ? "<p>" : "");
    add_escaped(prose, text);
    text_add(prose.out, "%s", endings[prose.style]);
}

// A verdict's first word is a class too, for its colour.
static void add_html_cell(const Sheet *sheet, size_t index, Text *out) {
    const size_t column = index % sheet->columns;
    const char *cell = sheet->cells[index], *tag = index == column ? "th" : "td";
    text_add(out, "<%s", tag);
    if (sheet->right_aligned >> column & 1)
        text_add(out, " class=\"figure\"");
    else if (sheet->verdicts >> column & 1 && index != column)
        text_add(out, " class=\"%.*s\"", (int)strspn(cell, "abcdefghijklmnopqrstuvwxyz"), cell);
    text_add(out, ">");
    markup_add(out, cell);
    text_add(out, "</%s>", tag);
}

static void add_html_table(const Sheet *sheet, Text *out) {
    text_add(out, "<div class=\"sheet\"><table>\n<thead>\n");
    for (size_t first = 0; first < sheet->count; first += sheet->columns) {
        text_add(out, "<tr>");
        for (size_t column = 0; column < sheet->columns; column++)
            add_html_cell(sheet, first + column, out);
        text_add(out, "</tr>\n%s", first == 0 ? "</thead>\n<tbody>\n" : "");
    }
    text_add(out, "</tbody>\n</table></div>");
}

void prose_sheet(Prose prose, Sheet *sheet, const char *legend, const Names *notes) {
    if (prose.style == STYLE_HTML)
        add_html_table(sheet, prose.out);
    else
        sheet_finish(sheet, prose.style == STYLE_MARKDOWN, prose.out);
    sheet_destroy(sheet);
    text_add(prose.out, "\n");
    if (legend)
        prose_line(prose, legend);
    for (size_t i = 0; i < notes->count; i++) {
        char *line = formatted("(%zu) %s", i + 1, notes->names[i]);
        prose_line(prose, line);
        free(line);
    }
    if (prose.style == STYLE_TEXT && (legend || notes->count > 0))
        text_add(prose.out, "\n");
}
