// A table of vertices, in a .csv or .tsv file or on standard output. Both get the same cells.
#pragma once

#include "datasets/graph/vertices.h"
#include "datasets/output.h"
#include "harness/support/text.h"

typedef struct {
    const char *path; // NULL for standard output
    const VertexNames *names;
    Output output;
    char separator;
    bool in_row;
    Text name;
} GraphTable;

bool graph_table_is_named(const char *path);

MUST_CHECK Status graph_table_open(const char *path, const VertexNames *names, GraphTable *table,
                                   Error *error);

// Each adds a cell to the row. The first is for numbers and our own words.
PRINTF_LIKE(2) void graph_table_add(GraphTable *table, const char *format, ...);
void graph_table_add_vertex(GraphTable *table, size_t vertex);

void graph_table_end_row(GraphTable *table);
MUST_CHECK Status graph_table_close(GraphTable *table, Error *error);
