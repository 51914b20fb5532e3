#include "datasets/graph/name_table.h"

#include "base/csr.h"
#include "base/memory.h"

#include <string.h>
#include <xxhash.h>

enum { FIRST_SLOTS = 128 };

// The slot that has the name, or the empty one where it would go.
static uint32_t *find_slot(const NameTable *table, const char *name) {
    const VertexNames *names = &table->names;
    size_t slot = XXH3_64bits(name, strlen(name)) & (table->slot_count - 1);
    while (table->slots[slot] != NO_VERTEX &&
           strcmp(names->text + names->ids[table->slots[slot]], name) != 0)
        slot = (slot + 1) & (table->slot_count - 1);
    return &table->slots[slot];
}

static Status fill_slots(NameTable *table, size_t slot_count, Error *error) {
    const VertexNames *names = &table->names;
    free(table->slots);
    TRY(ALLOCATE_ALIGNED(table->slots, slot_count, error));
    table->slot_count = slot_count;
    memset(table->slots, 0xff, slot_count * sizeof *table->slots);
    for (size_t i = 0; i < names->count; i++)
        *find_slot(table, names->text + names->ids[i]) = (uint32_t)i;
    return STATUS_OK;
}

static Status out_of_room(Error *error) {
    return FAIL(error, STATUS_FAILED,
                "no room for more names of vertices; give a part of the graph");
}

// For one more name, of up to this many bytes.
static Status make_room(NameTable *table, size_t bytes, Error *error) {
    VertexNames *names = &table->names;
    if (names->text_bytes + bytes > table->text_capacity) {
        char *text = realloc(names->text, 2 * (names->text_bytes + bytes));
        if (!text)
            return out_of_room(error);
        names->text = text;
        table->text_capacity = 2 * (names->text_bytes + bytes);
    }
    if (2 * names->count < table->slot_count)
        return STATUS_OK;
    const size_t slot_count = max_size(2 * table->slot_count, FIRST_SLOTS);
    uint64_t *ids =
        names->count < MAX_POINTS ? realloc(names->ids, slot_count / 2 * sizeof *ids) : NULL;
    if (!ids)
        return out_of_room(error);
    names->ids = ids;
    return fill_slots(table, slot_count, error);
}

// A quote within quotes is doubled, or follows a backslash in R's files. The apostrophe that keeps
// a spreadsheet from running a name as a formula is no part of the name. Returns the end.
static char *unquote(TextCell cell, char *to) {
    const char *at = cell.start;
    at += cell.quoted && cell_length(cell) > 1 && *at == '\'' && strchr("=+-@", at[1]);
    for (; at < cell.end; at++) {
        at += cell.quoted && at + 1 < cell.end && at[1] == '"' && (*at == '"' || *at == '\\');
        *to++ = *at;
    }
    return to;
}

Status name_table_add(NameTable *table, const char *prefix, TextCell cell, uint64_t *number,
                      Error *error) {
    VertexNames *names = &table->names;
    TRY(make_room(table, strlen(prefix) + cell_length(cell) + 1, error));
    char *name = names->text + names->text_bytes, *end = unquote(cell, stpcpy(name, prefix));
    *end = '\0';
    uint32_t *slot = find_slot(table, name);
    if (*slot == NO_VERTEX) {
        *slot = (uint32_t)names->count;
        names->ids[names->count++] = names->text_bytes;
        names->text_bytes = (size_t)(end + 1 - names->text);
    }
    *number = *slot;
    return STATUS_OK;
}

static int compare_names(const void *a, const void *b, void *text) {
    return strverscmp((char *)text + *(const uint64_t *)a, (char *)text + *(const uint64_t *)b);
}

Status name_table_sort(NameTable *table, Error *error) {
    VertexNames *names = &table->names;
    qsort_r(names->ids, names->count, sizeof *names->ids, compare_names, names->text);
    return fill_slots(table, table->slot_count, error);
}

void name_table_destroy(NameTable *table) {
    vertex_names_destroy(&table->names);
    free(table->slots);
    *table = (NameTable){0};
}
