// The frame of an HTML page that needs no other file. Its script sorts and filters every sheet.
#pragma once

#include "harness/model/row.h"
#include "harness/support/prose.h"

#define PAGE_FILTER "<nav hidden><input type=\"search\" aria-label=\"Filter rows\""

void page_begin(Text *out, const char *title);
void page_end(Text *out);

// Each field of the rows' environments, with every value that it takes.
void page_add_environment(Text *out, const char *heading, const Results *results);

// The SVG goes in as an image, where nothing in it can act on the page.
void page_add_plot(Text *out, const char *name, const char *svg);
