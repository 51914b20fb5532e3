// A node's `valueint` holds its origin: the number of its token or, if negative, of its flag.
// cJSON truncates numbers into that field, so it is of no other use.
#include "harness/config/document.h"

#include "base/decoder.h"
#include "harness/support/names.h"
#include "harness/support/text.h"

#include <string.h>

static Status blame_offset(const Document *document, size_t offset, Error *error) {
    size_t line = 1, line_start = 0;
    for (size_t i = 0; i < offset; i++) {
        if (document->text[i] == '\n' ||
            (document->text[i] == '\r' && document->text[i + 1] != '\n')) {
            line++;
            line_start = i + 1;
        }
    }
    error_prefix(error, "%s, line %zu, column %zu: ", document->name, line,
                 1 + utf8_count(document->text + line_start, offset - line_start));
    return STATUS_BAD_INPUT;
}

// Adds the path from `from` down to `target` to `path`, if there is one.
static bool find_path(const cJSON *from, const cJSON *target, Text *path) {
    const size_t length = path->length;
    size_t index = 0;
    for (const cJSON *child = from->child; child; child = child->next, index++) {
        if (cJSON_IsArray(from))
            text_add(path, "[%zu]", index);
        else
            text_add(path, "%s%.100s", length ? "." : "", child->string);
        if (child == target || find_path(child, target, path))
            return true;
        path->length = length;
    }
    return false;
}

static Status blame(const Document *document, const cJSON *node, int tokens_before, Error *error) {
    if (node->valueint < 0) {
        error_prefix(error, "%.300s: ", document->flags[-node->valueint - 1]);
        return STATUS_BAD_INPUT;
    }
    if (!document->name)
        return STATUS_BAD_INPUT;
    Text path = {0};
    if (find_path(document->root, node, &path))
        error_prefix(error, "%s: ", path.bytes);
    free(path.bytes);
    return blame_offset(document, document->tokens.offsets[node->valueint - tokens_before], error);
}

Status document_blame(const Document *document, const cJSON *node, Error *error) {
    return blame(document, node, 0, error);
}

Status document_blame_key(const Document *document, const cJSON *member, Error *error) {
    return blame(document, member, 1, error);
}

// Gives the nodes their token numbers, and returns the first member whose key is a repeat.
static const cJSON *number_nodes(cJSON *node, int *next_token) {
    node->valueint = (*next_token)++;
    Names keys = {0};
    const cJSON *repeat = NULL;
    for (cJSON *child = node->child; child && !repeat; child = child->next) {
        *next_token += child->string != NULL;
        repeat = number_nodes(child, next_token);
        if (child->string && !names_add(&keys, child->string))
            repeat = child;
    }
    names_destroy(&keys);
    return repeat;
}

Status document_parse(const char *name, const char *bytes, size_t size, Document *document,
                      Error *error) {
    *document = (Document){.name = formatted("%s", name)};
    document->text = memcpy(must_allocate(size + 1, 1), bytes, size);
    TRY(decode_whole(name, &document->text, &size, error));
    if (json_lex(document->text, size, &document->tokens, error) != STATUS_OK)
        return blame_offset(document, document->tokens.fault, error);
    const char *end = document->text;
    document->root = cJSON_ParseWithOpts(document->text, &end, true);
    if (!document->root) {
        error_set(error, "a broken \\u escape or an overlong number; write it plainly");
        return blame_offset(document, (size_t)(end - document->text), error);
    }
    const cJSON *repeat = number_nodes(document->root, &(int){0});
    if (!repeat)
        return STATUS_OK;
    error_set(error, "duplicate key \"%.100s\"; keep one, and use a list for several values",
              repeat->string);
    return document_blame_key(document, repeat, error);
}

void document_destroy(Document *document) {
    for (size_t i = 0; i < document->flag_count; i++)
        free(document->flags[i]);
    free(document->flags);
    free(document->name);
    free(document->text);
    free(document->tokens.offsets);
    cJSON_Delete(document->root);
    *document = (Document){0};
}

static void set_origin(cJSON *node, int origin) {
    node->valueint = origin;
    for (cJSON *child = node->child; child; child = child->next)
        set_origin(child, origin);
}

void document_forget_places(Document *document) {
    set_origin(document->root, 0);
}

cJSON *document_flag_value(Document *document, const char *flag, const char *value, bool as_text) {
    Document parsed;
    Error ignored;
    const bool is_json = document_parse(flag, value, strlen(value), &parsed, &ignored) == STATUS_OK;
    const bool scalar = !cJSON_IsString(parsed.root) && !cJSON_IsArray(parsed.root);
    cJSON *node = is_json && !(as_text && scalar) ? cJSON_Duplicate(parsed.root, true)
                                                  : cJSON_CreateString(value);
    document_destroy(&parsed);
    APPEND(document->flags, document->flag_count, formatted("%s", flag));
    set_origin(node, -(int)document->flag_count);
    return node;
}
