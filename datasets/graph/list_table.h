// What the name and the first cells of each of an edge list's columns show.
#pragma once

#include "datasets/graph/column_names.h"
#include "datasets/graph/list_sample.h"

// Later columns count only if the key `columns` gives them.
enum { MOST_COLUMNS = 64 };

typedef struct {
    TextCell heading; // empty where there is none
    ColumnName name;
    NameKind named;
    ColumnContents contents;
} ListColumn;

typedef struct {
    EdgeText *text;
    const ListSample *sample;
    ListColumn columns[MOST_COLUMNS];
    size_t count;
} ListTable;

// As the key would give it.
Excerpt column_word(const ListTable *table, size_t column);

bool may_hold_ends(const ListColumn *column);

// Whether the first of three columns without names may number the rows, or say when.
bool may_start_with_index(const ListTable *table);

// Sets the text's columns of the source and the target.
MUST_CHECK Status list_ends_find(const ListTable *table, Error *error);
