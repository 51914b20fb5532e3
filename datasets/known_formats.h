// Formats that a file can declare, by its first bytes or lines or by its suffix. A reader of tables
// asks first, so that it refuses such a file by name and never takes its numbers for rows.
#pragma once

#include "datasets/input.h"

typedef enum {
    FORMAT_FOREIGN,       // anngrid reads it neither as vectors nor as a graph
    FORMAT_GRAPH,         // DIMACS, or an edge list, which the graph readers take
    FORMAT_MATRIX_MARKET, // read as vectors and as a graph
} FormatKind;

typedef struct {
    const char *name;   // completes "FILE is ...", as in "a Parquet file"; NULL if none is declared
    const char *advice; // NULL where the way out is to save the data in the caller's own formats
    FormatKind kind;
} KnownFormat;

// The binary arrays of layout.h and HDF5 are not listed. An array's header may start with any
// bytes, so try a format that the suffix asks for first. Moves the stream, and is for one
// thread at a time.
KnownFormat known_format(InputFile *input);

// The name of the file's format if the graph readers do not take it, or else NULL. It knows further
// formats of graphs, and moves the stream likewise.
const char *foreign_graph_format(InputFile *input);
