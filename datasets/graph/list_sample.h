// The first lines of an edge list, from which its separator, header and columns are told.
#pragma once

#include "datasets/graph/edge_line.h"

enum { MOST_LIST_LINES = 128 };

// An edge list has up to this many columns without saying which are its ends.
enum { MOST_LIST_COLUMNS = 3 };

// A copy of a line, without any attributes in braces.
typedef struct {
    Line line;
    TextCells cells;
} ListLine;

typedef struct {
    ListLine lines[MOST_LIST_LINES];
    size_t count;
    bool whole;       // the file has no more
    ListLine comment; // the last one above the lines

    // What list_header.c settles:
    size_t first;            // the first of the lines that is data
    const TextCells *header; // or NULL
    bool names_ends;         // the header has usual names for them
    size_t unnamed;          // 1 if the header starts at the second column
} ListSample;

// Sets the text's separator, and its attribute. `sample` is to be destroyed even on failure.
MUST_CHECK Status list_sample_take(EdgeText *text, ListSample *sample, Error *error);
void list_sample_destroy(ListSample *sample);

static inline const TextCells *cells_of(const ListSample *sample, size_t line) {
    return &sample->lines[line].cells;
}

static inline TextCell sample_cell(const ListSample *sample, size_t line, size_t column) {
    return cells_at(&sample->lines[line].cells, column);
}

// Where the second half of the lines starts, which is below any title and header.
static inline size_t sample_middle(const ListSample *sample) {
    return sample->count - max_size(sample->count / 2, 1);
}

static inline bool cell_is_number(TextCell cell) {
    return number_parse(cell.start, cell.end, &(Number){0});
}

// Whether it is text that was not meant as a number, as "(7" and "7:" were.
bool cell_is_name(TextCell cell);

// Whether it has two names or more, and no number.
bool has_only_names(const TextCells *line);

// Whether its cells from `first` on are 0, 1, 2 and so on, as pandas calls columns without names.
bool numbers_columns(const TextCells *line, size_t first);

// What most of a column's cells are. One fraction or negative number makes it HOLDS_REALS.
typedef enum { HOLDS_NOTHING, HOLDS_INTEGERS, HOLDS_REALS, HOLDS_DATES, HOLDS_NAMES } ColumnKind;

typedef struct {
    ColumnKind kind;
    size_t reals;    // cells that are fractions, negative, or digits in brackets
    bool malformed;  // most cells were meant as numbers and are none, such as NaN or $5
    bool with_units; // most are text that starts with a digit, such as 5 km
    bool counts_up;  // by one from 0 or 1, as an index does
    bool timestamps; // like seconds or smaller units since 1970
    bool directions; // most say Directed or Undirected
} ColumnContents;

// Over the lines from `first` on.
ColumnContents column_contents(const ListSample *sample, size_t first, size_t column);

static inline bool holds_numbers(ColumnContents contents) {
    return contents.kind == HOLDS_INTEGERS || contents.kind == HOLDS_REALS;
}

// Sets the text's columns from the header, the key `columns`, or the contents.
MUST_CHECK Status list_columns_choose(EdgeText *text, const ListSample *sample, Error *error);

// Whether the line has the names that the key `columns` gives; false if it gives only numbers.
bool has_chosen_columns(const char *columns, const TextCells *line);

// What the first line may be, where it was not taken for a header.
FirstLine first_line_ambiguity(const EdgeText *text, const ListSample *sample);

// Makes the text an adjacency matrix, if the sample is one.
MUST_CHECK Status matrix_recognise(EdgeText *text, const ListSample *sample, Error *error);
