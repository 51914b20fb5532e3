#include "harness/support/names.h"

#include "harness/support/text.h"

#include <string.h>
#include <xxhash.h>

// The slot that holds the name, or the empty one where it belongs.
static size_t *find_slot(const Names *names, const char *name) {
    size_t slot = XXH3_64bits(name, strlen(name)) % names->slot_count;
    while (names->slots[slot] && strcmp(names->names[names->slots[slot] - 1], name) != 0)
        slot = (slot + 1) % names->slot_count;
    return &names->slots[slot];
}

static void grow(Names *names) {
    free(names->slots);
    names->slot_count = 4 * names->count + 16;
    names->slots = must_allocate(names->slot_count, sizeof *names->slots);
    for (size_t number = 0; number < names->count; number++)
        *find_slot(names, names->names[number]) = number + 1;
}

size_t names_number(Names *names, const char *name) {
    if (2 * names->count >= names->slot_count)
        grow(names);
    size_t *slot = find_slot(names, name);
    if (!*slot) {
        APPEND(names->names, names->count, formatted("%s", name));
        *slot = names->count;
    }
    return *slot - 1;
}

size_t names_take(Names *names, char *name) {
    const size_t number = names_number(names, name);
    free(name);
    return number;
}

bool names_add(Names *names, const char *name) {
    const size_t before = names->count;
    return names_number(names, name) == before;
}

void names_add_all(Names *names, const Names *others) {
    for (size_t i = 0; i < others->count; i++)
        names_add(names, others->names[i]);
}

const char *names_keep(Names *names, const char *format, ...) {
    Text name = {0};
    TEXT_ADD_ARGUMENTS(&name, format);
    const size_t number = names_take(names, name.bytes);
    return names->names[number];
}

void names_destroy(Names *names) {
    for (size_t number = 0; number < names->count; number++)
        free(names->names[number]);
    free(names->names);
    free(names->slots);
    *names = (Names){0};
}
