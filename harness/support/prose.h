// Headings, lines and sheets, written once for plain text, Markdown and HTML.
#pragma once

#include "harness/support/names.h"
#include "harness/support/sheet.h"

typedef enum { STYLE_TEXT, STYLE_MARKDOWN, STYLE_HTML } Style;

typedef struct {
    Text *out;
    Style style;
} Prose;

// `level` is from 1 to 3.
void prose_heading(Prose prose, int level, const char *text);
void prose_line(Prose prose, const char *text);

// Releases the sheet's cells. Under it come the `legend`, unless NULL, and the `notes`, from (1).
void prose_sheet(Prose prose, Sheet *sheet, const char *legend, const Names *notes);
