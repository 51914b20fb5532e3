// A set of strings, numbered in the order in which they were added. It also serves to group rows.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>

// Starts as {0}.
typedef struct {
    char **names; // by number
    size_t count;
    size_t *slots; // a hash table of number + 1
    size_t slot_count;
} Names;

// The name's number. A new name is copied, and gets the count that there was before.
size_t names_number(Names *names, const char *name);

// Likewise for a new string, which it frees.
size_t names_take(Names *names, char *name);
// Whether the name is new.
bool names_add(Names *names, const char *name);

void names_add_all(Names *names, const Names *others);

// Adds the formatted name, and returns the set's own copy of it.
PRINTF_LIKE(2) const char *names_keep(Names *names, const char *format, ...);

void names_destroy(Names *names);
