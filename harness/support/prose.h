// Headings, lines and sheets, written once for plain text, Markdown and HTML.
#pragma once

#include "harness/support/sheet.h"

typedef enum { STYLE_TEXT, STYLE_MARKDOWN, STYLE_HTML } Style;

typedef struct {
    Text *out;
    Style style;
} Prose;

// `level` is from 1 to 3.
void prose_heading(Prose prose, int level, const char *text);
void prose_line(Prose prose, const char *text);
PRINTF_LIKE(2) void prose_format(Prose prose, const char *format, ...);

// Lines of plain text follow each other directly, and this puts an empty one after them.
void prose_end_paragraph(Prose prose);

// A line for each note, numbered from (1).
void prose_notes(Prose prose, const Names *notes);

// Releases the sheet's cells. Under it come the `legend`, unless NULL, and the `notes`.
void prose_sheet(Prose prose, Sheet *sheet, const char *legend, const Names *notes);
