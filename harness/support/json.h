// Accessors for cJSON. A missing object or member reads as NULL, "" or NaN.
#pragma once

#include "base/params.h"
#include "harness/support/text.h"

#include <cjson/cJSON.h>

// Makes cJSON exit when memory runs out, so that no call needs a check.
void json_start(void);

cJSON *json_get(const cJSON *object, const char *name);
const char *json_text(const cJSON *object, const char *name);
double json_number(const cJSON *object, const char *name);

bool json_is_true(const cJSON *object, const char *name);
// The first item of an array or member of an object, from which `next` leads to the others.
const cJSON *json_first(const cJSON *container);
// Likewise, but NULL for anything except an object, so that each member has a name.
const cJSON *json_first_member(const cJSON *object);
// Whether the member is this text.
bool json_text_is(const cJSON *object, const char *name, const char *text);

// Whether the two objects have equal members of this name, or neither has one.
bool json_agree(const cJSON *a, const cJSON *b, const char *name);
// Likewise for each of `names`, which ends with NULL.
bool json_agree_in(const cJSON *a, const cJSON *b, const char *const *names);

// 0 unless the member is a number that a size_t holds.
size_t json_size(const cJSON *object, const char *name);

// Whether the member is an array that holds this text.
bool json_lists(const cJSON *object, const char *name, const char *text);

void json_add_size(cJSON *object, const char *name, size_t value);

// Adds or replaces a member, and takes over `value`.
void json_set(cJSON *object, const char *name, cJSON *value);
void json_set_copy(cJSON *object, const char *name, const cJSON *value);

// In a path, "build.M" is the member M of the member build. Only the first dot counts.
cJSON *json_get_path(const cJSON *object, const char *path);
void json_set_path(cJSON *object, const char *path, cJSON *value);

// Copies every member of `from` into `object`.
void json_merge(cJSON *object, const cJSON *from);

// Adds the JSON, indented, and a line break.
void json_print(Text *out, const cJSON *value);

// For files that the program wrote itself.
MUST_CHECK Status json_read(const char *path, cJSON **object, Error *error);
MUST_CHECK Status json_write(const char *path, const cJSON *object, Error *error);

// A new string: a text as it is, and anything else as JSON.
char *json_value_text(const cJSON *value);
