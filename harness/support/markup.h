// HTML and XML.
#pragma once

#include "harness/support/text.h"

// Adds text that stays text in an element or a quoted attribute.
void markup_add(Text *out, const char *text);

// For a data: address.
void markup_add_base64(Text *out, const char *bytes, size_t size);
