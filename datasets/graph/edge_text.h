// The edges of a text file, a batch at a time. The formats differ in what stands above their edges,
// and that sets out how the lines below are read.
#pragma once

#include "datasets/graph/file.h"
#include "datasets/graph/name_table.h"

#define MOST_FILE_ID ((uint64_t)INT64_MAX)
#define NO_COLUMN SIZE_MAX

typedef enum { EDGES_LIST, EDGES_MARKET, EDGES_DIMACS, EDGES_MATRIX } EdgeFormat;

typedef struct {
    char separator;
    size_t width;
    size_t from, to, weight, type; // from 0, or NO_COLUMN. The type is Directed or Undirected
    size_t line;                   // the one that set them
    const char *attribute;         // where lines end in NetworkX's braces, the key of the weight
    Excerpt names[2];              // of the ends, to know a header that comes again
} EdgeColumns;

// What a file says of its own size.
typedef struct {
    uint64_t vertices[2]; // that sources and targets are among; or 0
    uint64_t edges;
    size_t line; // or 0, if it says nothing
} DeclaredSize;

// A dense matrix, whose entries other than 0 are edges. A table has a row to a line, and Matrix
// Market has a value to a line, a column at a time.
typedef struct {
    size_t size;        // its columns; 0 for any other file
    size_t row, column; // of the next entry
    size_t labels;      // 1 if a column of labels comes first
    uint64_t *ids;      // of the columns' names, or NULL
    bool triangle;      // only the lower one is given
    bool skew;          // and that without the diagonal
} DenseMatrix;

// A list's first line may be something else than an edge, which only the other lines can show.
typedef struct {
    enum {
        SURELY_EDGE,
        MAYBE_NAMES,
        MAYBE_NUMBERS_OF_COLUMNS,
        LIKELY_NUMBERS_OF_COLUMNS,
        MAYBE_SIZES
    } ambiguity;
    uint64_t vertices, edges; // that it would promise
    uint64_t steps[2];        // from its ends to those of the second line
    bool irregular;           // a later line does not go on by these steps, as a path would
    size_t line;
} FirstLine;

// What a list without weights has, that its user may take for them.
typedef enum {
    SPARE_NONE,
    SPARE_NUMBERS, // such as years, which only weights=use suggests are meant
    SPARE_AMOUNTS, // such as "5 km", or {'capacity': 5}
} SpareColumn;

typedef struct {
    uint64_t lowest, highest;
} IdRange;

typedef struct {
    const GraphFile *file;
    const char *path;
    NameTable *names;
    Lines lines;
    TextCells cells;
    Line pending;      // read with the header, and not yet taken
    char comment[256]; // the last one that was passed, while the columns are not known

    EdgeFormat format;
    EdgeColumns columns;
    DenseMatrix matrix;
    DeclaredSize declared;
    FirstLine first;
    uint64_t first_id, last_ids[2];       // the range that sources and targets are allowed
    bool directed, weighted;              // a list's may change up to its last line
    bool says_directed, hints_undirected; // a comment does
    SpareColumn spare;
    bool named, bipartite, distances;
    bool konect; // its ids count from 1, and its lines may have further columns
    bool events; // its lines add and remove edges, as in KONECT's dynamic networks
    bool quick;  // edge_parse_plain() applies

    size_t edges, mutual, last_line; // so far
    IdRange ids, later_ids;          // of all edges, and of those after the first
    size_t highest_line;
} EdgeText;

typedef struct {
    uint64_t *ends; // two to an edge: its ids, or the numbers of its names
    float *weights;
    bool *mutual; // its own line calls it undirected
    size_t count, capacity;
} EdgeBatch;

// As input_open(), and refuses by name the formats that are not read.
MUST_CHECK Status edge_input_open(const GraphFile *file, InputFile *input, Error *error);

// Reads from the top of the file down to its first edge. Any names go to `names`. `text` is to be
// closed even on failure.
MUST_CHECK Status edge_text_open(const GraphFile *file, InputFile *input, NameTable *names,
                                 EdgeText *text, Error *error);
void edge_text_close(EdgeText *text);

// The batch is short of its capacity only at the end of the file.
MUST_CHECK Status edge_text_read(EdgeText *text, EdgeBatch *batch, Error *error);

// Once every edge has been read with a new NameTable, refuses a first line that is still in doubt.
MUST_CHECK Status list_check_first_line(const EdgeText *text, Error *error);

// Whether the first line may be pandas' header, since no other has its 0 or continues it.
bool list_starts_oddly(const EdgeText *text);

// Once every line has been read, refuses comments that leave the direction in doubt.
MUST_CHECK Status comments_check_direction(const EdgeText *text, Error *error);

// The rest is for the headers.

// The next line that is neither blank nor a comment. It has no `start` at the end of the file.
MUST_CHECK Status edge_text_next_line(EdgeText *text, Line *line, Error *error);

// Starts again, and makes the first line from `number` on the `pending` one.
MUST_CHECK Status edge_text_seek(EdgeText *text, size_t number, Error *error);

// For a fault that matters only to an algorithm that uses the weights. Takes the failure, which is
// in `error`, and returns it or STATUS_OK.
static inline Status if_weights_are_read(const EdgeText *text, Status failure) {
    return text->file->weights == READ_NO_WEIGHTS ? STATUS_OK : failure;
}

// Each starts from the `pending` line.
MUST_CHECK Status starts_as_dimacs(EdgeText *text, bool *dimacs, Error *error);
MUST_CHECK Status market_header_read(EdgeText *text, Error *error);
MUST_CHECK Status dimacs_header_read(EdgeText *text, Error *error);
MUST_CHECK Status list_header_read(EdgeText *text, Error *error);

// Notes what the comment declares: the direction, the size, or that the weights are distances.
void comment_read(EdgeText *text, Line comment);
