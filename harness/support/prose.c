#include "harness/support/prose.h"

#include "harness/support/markup.h"

#include <string.h>

// `tag` is for HTML, `mark` for Markdown and `ending` for plain text.
static void add_block(Prose prose, const char *tag, const char *mark, const char *text,
                      const char *ending) {
    if (prose.style == STYLE_HTML) {
        markup_add_element(prose.out, tag, text);
        ending = "\n";
    } else if (prose.style == STYLE_MARKDOWN) {
        text_add(prose.out, "%s", mark);
        markdown_add(prose.out, text);
        ending = "\n\n";
    } else {
        text_add_printable(prose.out, text);
    }
    text_add(prose.out, "%s", ending);
}

void prose_heading(Prose prose, int level, const char *text) {
    add_block(prose, phrase("h%d", level).text, phrase("%.*s ", level, "###").text, text,
              level == 2 ? "\n" : "\n\n");
}

void prose_line(Prose prose, const char *text) {
    add_block(prose, "p", "", text, "\n");
}

void prose_format(Prose prose, const char *format, ...) {
    Text line = {0};
    TEXT_ADD_ARGUMENTS(&line, format);
    prose_line(prose, line.bytes);
    free(line.bytes);
}

void prose_end_paragraph(Prose prose) {
    text_add(prose.out, "%s", prose.style == STYLE_TEXT ? "\n" : "");
}

void prose_notes(Prose prose, const Names *notes) {
    for (size_t i = 0; i < notes->count; i++)
        prose_format(prose, "(%zu) %s", i + 1, notes->names[i]);
}

// The first word of a verdict is its class, which gives it a colour.
static Phrase cell_tag(const Sheet *sheet, size_t index) {
    const size_t column = index % sheet->columns;
    const char *cell = sheet->cells[index], *tag = index == column ? "th" : "td";
    if (sheet->right_aligned >> column & 1)
        return phrase("%s class=\"figure\"", tag);
    if (sheet->verdicts >> column & 1 && index != column)
        return phrase("td class=\"%.*s\"", (int)strspn(cell, "abcdefghijklmnopqrstuvwxyz"), cell);
    return phrase("%s", tag);
}

static void add_html_table(const Sheet *sheet, Text *out) {
    text_add(out, "<div class=\"sheet\"><table>\n<thead>\n");
    for (size_t first = 0; first < sheet->count; first += sheet->columns) {
        text_add(out, "<tr>");
        for (size_t i = first; i < first + sheet->columns; i++)
            markup_add_element(out, cell_tag(sheet, i).text, sheet->cells[i]);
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
    prose_notes(prose, notes);
    if (legend || notes->count > 0)
        prose_end_paragraph(prose);
}
