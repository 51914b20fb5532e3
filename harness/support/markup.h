// Escaping, so that users' text stays text. Control characters become spaces.
#pragma once

#include "harness/support/text.h"

// For an element or a quoted attribute of HTML or XML.
void markup_add(Text *out, const char *text);
// `tag` may go on with attributes, which are not escaped.
void markup_add_element(Text *out, const char *tag, const char *text);

void markdown_add(Text *out, const char *text);
