// Strictly parsed JSON whose every node remembers where it came from: a line and column of the
// text, or a flag on the command line.
#pragma once

#include "harness/config/lexer.h"
#include "harness/support/json.h"

typedef struct {
    char *name, *text;
    JsonTokens tokens;
    cJSON *root;
    char **flags;
    size_t flag_count;
} Document;

// Takes UTF-8, or UTF-16 with a byte order mark.
MUST_CHECK Status document_parse(const char *name, const char *bytes, size_t size,
                                 Document *document, Error *error);
void document_destroy(Document *document);

// For a root that came from elsewhere: its nodes' places mean nothing here.
void document_forget_places(Document *document);

// A new node for a flag's value: its JSON, or else the text itself as a string. With `as_text`,
// only a string or a list counts as JSON, so that a title may be 2024.
cJSON *document_flag_value(Document *document, const char *flag, const char *value, bool as_text);

// Puts the place of a node's value, or of its key, before the message. Returns STATUS_BAD_INPUT.
MUST_CHECK Status document_blame(const Document *document, const cJSON *node, Error *error);
MUST_CHECK Status document_blame_key(const Document *document, const cJSON *member, Error *error);

#define FAIL_AT(document, node, error, ...)                                                        \
    (error_set(error, __VA_ARGS__), document_blame(document, node, error))
