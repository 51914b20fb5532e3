#include "harness/support/sheet.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_MARKDOWN_WIDTH = 3 };

void sheet_add(Sheet *sheet, const char *format, ...) {
    Text cell = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&cell, format, arguments);
    va_end(arguments);
    sheet_take(sheet, &cell);
}

void sheet_take(Sheet *sheet, Text *cell) {
    APPEND(sheet->cells, sheet->count, text_take(cell));
}

void sheet_destroy(Sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        free(sheet->cells[i]);
    free(sheet->cells);
    *sheet = (Sheet){0};
}

// An underscore within a word means nothing to Markdown, and names are full of them.
void markdown_add(Text *out, const char *text) {
    Text printable = {0};
    text_add_printable(&printable, text);
    text_add_bytes(out, "", 0);
    for (const char *at = printable.bytes; *at; at++) {
        const bool within_word =
            at > printable.bytes && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("<>&", *at))
            text_add(out, "%s", *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            text_add(out, "%s%c",
                     strchr("\\`*[]|#~$", *at) || (*at == '_' && !within_word) ? "\\" : "", *at);
    }
    free(printable.bytes);
}

static size_t width_of(const char *cell) {
    return utf8_count(cell, strlen(cell));
}

static void add_repeated(Text *out, char character, size_t count) {
    for (size_t i = 0; i < count; i++)
        text_add_bytes(out, &character, 1);
}

// `cells` is NULL for the rule under the heading.
static void add_row(const Sheet *sheet, char *const *cells, const size_t *widths, bool markdown,
                    Text *out) {
    for (size_t column = 0; column < sheet->columns; column++) {
        const bool right = sheet->right_aligned >> column & 1;
        text_add(out, "%s", markdown ? (column ? " | " : "| ") : (column ? "  " : ""));
        if (!cells) {
            add_repeated(out, '-', widths[column] - (markdown && right));
            add_repeated(out, ':', markdown && right);
            continue;
        }
        const size_t padding = widths[column] - width_of(cells[column]);
        add_repeated(out, ' ', right ? padding : 0);
        text_add(out, "%s", cells[column]);
        add_repeated(out, ' ', right ? 0 : padding);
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
