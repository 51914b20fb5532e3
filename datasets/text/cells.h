// Cutting a line into cells, and telling what a cell holds.
#pragma once

#include "datasets/text/lines.h"
#include "datasets/text/number.h"

// Without its quotes and the space around it.
typedef struct {
    const char *start, *end;
    bool quoted;
} TextCell;

// Starts as {0}, and keeps its memory from one line to the next.
typedef struct {
    TextCell *items;
    size_t count, capacity; // empty cells at the end of the line do not count
    size_t padding;         // the number of those
} TextCells;

enum { TOO_MANY_CELLS = 2 * MAX_DIM + 1 };

// The separator ' ' stands for any run of spaces and tabs. Stops at a count of TOO_MANY_CELLS.
MUST_CHECK Status cells_split(Line line, char separator, TextCells *cells, Error *error);

// Removes thousands separators in the line's own text, and pads with spaces, so that whatever reads
// the cells or splits the line again finds plain numbers. Does nothing if `decimal` is 0.
void cells_ungroup(TextCells *cells, char decimal);

// Empty past the end.
static inline TextCell cells_at(const TextCells *cells, size_t column) {
    const char *nothing = "";
    return column < cells->count ? cells->items[column] : (TextCell){nothing, nothing, false};
}

static inline size_t cell_length(TextCell cell) {
    return (size_t)(cell.end - cell.start);
}

typedef enum {
    CELL_EMPTY,
    CELL_NUMBER,
    CELL_MISSING,   // NA, NaN, infinity, #DIV/0! and the like
    CELL_MALFORMED, // meant as a value, like 1.O, 5% or TRUE
    CELL_WORD,
} CellKind;

// Fills in `number` for CELL_NUMBER.
CellKind cell_kind(TextCell cell, Number *number);

// Without regard to case. The list ends with NULL.
bool cell_is_one_of(TextCell cell, const char *const *words);

// Whether it reads like 1,234 or -12.500, where the mark might group thousands.
bool cell_may_be_thousands(TextCell cell);

// A cell's start, made safe to put in a message.
typedef struct {
    char text[48];
} Excerpt;

Excerpt cell_excerpt(TextCell cell);

// Says why a cell is no number, and how to fix it.
void cell_explain(TextCell cell, Error *error);

// Whether it has nothing but separators, space and quotes.
bool line_is_blank(Line line);

// Whether it starts with a # that is not that of a spreadsheet's error value. MATLAB's "% " counts
// in a line without separators, which is no row with a name like "% change".
bool line_is_comment(Line line);
