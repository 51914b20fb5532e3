#include "harness/support/sheet.h"

#include "harness/support/markup.h"

#include <string.h>

enum { LEAST_MARKDOWN_WIDTH = 3 };

void sheet_add(Sheet *sheet, const char *format, ...) {
    Text cell = {0};
    TEXT_ADD_ARGUMENTS(&cell, format);
    APPEND(sheet->cells, sheet->count, cell.bytes);
}

void sheet_add_columns(Sheet *sheet, const char *const *headings) {
    for (; *headings; headings++, sheet->columns++)
        sheet_add(sheet, "%s", *headings);
}

void sheet_add_noted(Sheet *sheet, const char *text, const char *note, Names *notes) {
    sheet_add(sheet, "%s%s", text,
              note ? phrase(" (%zu)", 1 + names_number(notes, note)).text : "");
}

void sheet_end_row(Sheet *sheet) {
    while (sheet->count % sheet->columns != 0)
        sheet_add(sheet, "%s", "");
}

void sheet_destroy(Sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        free(sheet->cells[i]);
    free(sheet->cells);
    *sheet = (Sheet){0};
}

static size_t width_of(const char *cell) {
    return utf8_count(cell, strlen(cell));
}

// `cell` is NULL for the rule under the heading, where a colon aligns Markdown's column to the
// right.
static void add_cell(const char *cell, size_t width, bool right, bool markdown, Text *out) {
    if (cell) // printf pads to a count of bytes
        text_add(out, "%*s", (int)(width + strlen(cell) - width_of(cell)) * (right ? 1 : -1), cell);
    for (size_t i = 1; !cell && i <= width; i++)
        text_add(out, markdown && right && i == width ? ":" : "-");
}

static void add_row(const Sheet *sheet, char *const *cells, const size_t *widths, bool markdown,
                    Text *out) {
    for (size_t column = 0; column < sheet->columns; column++) {
        text_add(out, "%s", markdown ? (column ? " | " : "| ") : (column ? "  " : ""));
        add_cell(cells ? cells[column] : NULL, widths[column], sheet->right_aligned >> column & 1,
                 markdown, out);
    }
    while (!markdown && out->length > 0 && out->bytes[out->length - 1] == ' ')
        out->length--;
    text_add(out, "%s\n", markdown ? " |" : "");
}

void sheet_finish(Sheet *sheet, bool markdown, Text *out) {
    size_t *widths = must_allocate(sheet->columns, sizeof *widths);
    for (size_t i = 0; i < sheet->count; i++) {
        Text shown = {0};
        (markdown ? markdown_add : text_add_printable)(&shown, sheet->cells[i]);
        free(sheet->cells[i]);
        sheet->cells[i] = text_take(&shown);
        size_t *width = &widths[i % sheet->columns];
        *width = max_size(max_size(*width, width_of(sheet->cells[i])),
                          markdown ? LEAST_MARKDOWN_WIDTH : 0);
    }
    for (size_t first = 0; first < sheet->count; first += sheet->columns) {
        add_row(sheet, sheet->cells + first, widths, markdown, out);
        if (first == 0)
            add_row(sheet, NULL, widths, markdown, out);
    }
    free(widths);
    sheet_destroy(sheet);
}
