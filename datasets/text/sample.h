// The first lines of a text file. Its separator, header and columns are told from these alone, so
// that they do not depend on how many rows are then read.
#pragma once

#include "datasets/text/cells.h"
#include "datasets/text/params.h"

enum { MOST_SAMPLED_LINES = 128 };

// A line that is neither blank nor a comment. Both lines are copies.
typedef struct {
    Line line;
    Line comment; // the last one since the line before, without its #; or with no `start`
    TextCells cells;
} SampledLine;

typedef struct {
    const char *path;
    SampledLine lines[MOST_SAMPLED_LINES];
    size_t count;
    size_t declaration; // the line that says "sep=;", or 0
    char separator;
} TableSample;

// Refuses a file that has no such line.
MUST_CHECK Status sample_take(InputFile *input, const TableParams *params, TableSample *sample,
                              Error *error);
void sample_destroy(TableSample *sample);

// How many cells are of each kind.
typedef struct {
    size_t of[CELL_WORD + 1];
    size_t whole, quoted; // of the numbers
} CellCounts;

CellCounts count_cells(const TextCells *cells, size_t first);

// Over the lines from `first` on.
CellCounts count_column(const TableSample *sample, size_t first, size_t column);

// The cells that are, or were meant to be, values.
static inline size_t counted_values(CellCounts counts) {
    return counts.of[CELL_NUMBER] + counts.of[CELL_MISSING] + counts.of[CELL_MALFORMED];
}
