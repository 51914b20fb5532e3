// A strict pass over JSON text, because cJSON lets mistakes through and cannot name the others.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

enum { MOST_JSON_DEPTH = 32 };

// Where each key and each value starts, in order.
typedef struct {
    size_t *offsets;
    size_t count;
    size_t fault; // where the text went wrong, after a failure
} JsonTokens;

// `text` has a NUL after its `size` bytes.
MUST_CHECK Status json_lex(const char *text, size_t size, JsonTokens *tokens, Error *error);
