// Cells laid out in columns, as plain text or as a Markdown table.
#pragma once

#include "harness/support/text.h"

// The first row is the heading.
typedef struct {
    size_t columns;
    unsigned right_aligned; // a bit for each column
    unsigned verdicts;      // likewise, for those whose cells a page colours by their first word
    char **cells;
    size_t count;
} Sheet;

// Fills the next cell.
PRINTF_LIKE(2) void sheet_add(Sheet *sheet, const char *format, ...);

// Fills it with this text, which is left empty.
void sheet_take(Sheet *sheet, Text *cell);

void sheet_destroy(Sheet *sheet);

// Prints the sheet, and releases its cells.
void sheet_finish(Sheet *sheet, bool markdown, Text *out);

// Adds text that Markdown will show as it is.
void markdown_add(Text *out, const char *text);
