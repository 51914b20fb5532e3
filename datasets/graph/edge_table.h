// Writes pairs of a graph's vertices, and perhaps a weight for each, as graph_file_read() takes
// them.
#pragma once

#include "datasets/graph/file.h"

typedef struct {
    const FileGraph *graph; // for its size, direction and ids
    Pairs pairs;
    const double *weights; // or NULL, where the pairs are the whole graph
} EdgeTable;

// Finds a bad name before the work that would fill the file.
MUST_CHECK Status edge_table_check_writable(const char *path, bool weighted, Error *error);

// As .csv, .tsv or .mtx, which numbers the vertices whatever their ids. A .npy file gets the
// weights alone.
MUST_CHECK Status edge_table_write(const char *path, const EdgeTable *table, Error *error);

// As a .tsv file would have it.
MUST_CHECK Status edge_table_send(int descriptor, const EdgeTable *table, Error *error);
