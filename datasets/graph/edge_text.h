// The edges of a text file, a batch at a time. The three formats differ in what stands above their
// edges, and that sets out how the lines below are read.
#pragma once

#include "datasets/text/cells.h"

#define MOST_FILE_ID ((uint64_t)INT64_MAX)
#define NO_COLUMN SIZE_MAX

typedef enum { EDGES_LIST, EDGES_MARKET, EDGES_DIMACS } EdgeFormat;

typedef struct {
    char separator;
    size_t width;
    size_t from, to, weight; // from 0, or NO_COLUMN
    size_t line;             // the one that set them
} EdgeColumns;

// What a file says of its own size.
typedef struct {
    size_t vertices, edges;
    size_t line; // or 0, if it says nothing
} Promise;

typedef struct {
    const char *path;
    Lines lines;
    Cells cells;
    Line pending; // read with the header, and not yet taken

    EdgeFormat format;
    EdgeColumns columns;
    Promise promise;
    uint64_t first_id, last_id; // the range that is allowed
    bool directed;              // a list's may change up to its last comment

    size_t edges, last_line; // so far
    uint64_t highest_id;
    size_t highest_line;
} EdgeText;

typedef struct {
    uint64_t *ends; // two ids to an edge, as the file has them
    float *weights;
    size_t count, capacity;
} EdgeBatch;

// Reads from the top of the file down to its first edge. `text` is to be closed even on failure.
MUST_CHECK Status edge_text_open(Input *input, EdgeText *text, Error *error);
void edge_text_close(EdgeText *text);

// The batch is short of its capacity only at the end of the file.
MUST_CHECK Status edge_text_read(EdgeText *text, EdgeBatch *batch, Error *error);

// The rest is for the headers.

// The next line that is neither blank nor a comment. It has no `start` at the end of the file.
MUST_CHECK Status edge_text_next_line(EdgeText *text, Line *line, Error *error);

bool is_market_banner(Line line);
bool starts_as_dimacs(Line line);

// Each starts from the `pending` line.
MUST_CHECK Status market_header_read(EdgeText *text, Error *error);
MUST_CHECK Status dimacs_header_read(EdgeText *text, Error *error);
MUST_CHECK Status list_header_read(EdgeText *text, Error *error);

// Notes the direction or the count of edges, if the comment gives one.
void list_comment_read(EdgeText *text, Line comment);
