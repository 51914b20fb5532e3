// Cells laid out in columns, as plain text or as a Markdown table.
#pragma once

#include "harness/support/names.h"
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

// Adds columns with these headings, before any other row is filled.
#define SHEET_ADD_COLUMNS(sheet, ...)                                                              \
    sheet_add_columns(sheet, (const char *const[]){__VA_ARGS__, NULL})
void sheet_add_columns(Sheet *sheet, const char *const *headings);

// Fills the next cell with "TEXT (N)", where `notes` numbers the `note`; or with the text alone if
// the note is NULL.
void sheet_add_noted(Sheet *sheet, const char *text, const char *note, Names *notes);

// Leaves the rest of the row empty.
void sheet_end_row(Sheet *sheet);

void sheet_destroy(Sheet *sheet);

// Prints the sheet, and releases its cells.
void sheet_finish(Sheet *sheet, bool markdown, Text *out);
