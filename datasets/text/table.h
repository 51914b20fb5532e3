// Where the values lie in a text file, as worked out from a sample. Whatever could be read in two
// ways is refused, or else read in the likelier way with a warning, unless a key chooses.
#pragma once

#include "datasets/text/sample.h"

typedef enum {
    COLUMN_VALUES,
    COLUMN_NAMES,  // of rows or classes, or whatever else is left out
    COLUMN_MARGIN, // empty cells to the left of the table
} ColumnRole;

typedef struct {
    const TableSample *sample;
    const TableParams *params;
    bool of_ids, of_labels; // labels are ids, one a row
    Error *warning;         // its message grows by a line for each guess

    // What find_header() settles.
    size_t first_row;     // in the sample
    size_t last_top_line; // of the title and header, or 0
    size_t width;
    TextCells header;       // with no cells if there is none
    Line header_line;       // with no `start` if there is none, or it is a comment
    bool has_second_header; // such as a line of units
    size_t unnamed;         // 1 if the header starts at the second column
    bool has_word_column;   // as a count line implies
    size_t declared_rows;   // by that line, or 0

    // What find_columns() settles.
    ColumnRole *roles;
    size_t *dimensions; // that each column of values fills
    size_t dim;
} TextTable;

static inline const TextCells *cells_of(const TextTable *table, size_t index) {
    return &table->sample->lines[index].cells;
}

static inline size_t sampled_rows(const TextTable *table) {
    return table->sample->count - table->first_row;
}

static inline size_t first_line(const TextTable *table) {
    return table->sample->lines[table->first_row].line.number;
}

// Empty if it has none.
static inline TextCell column_name(const TextTable *table, size_t column) {
    return cells_at(&table->header, column - table->unnamed);
}

static inline CellCounts count_column_in_rows(const TextTable *table, size_t column) {
    return count_column(table->sample, table->first_row, column);
}

static inline void add_dimension(TextTable *table, size_t column) {
    table->roles[column] = COLUMN_VALUES;
    table->dimensions[column] = table->dim++;
}

// Ends a message about an ambiguous table. The keys are for vectors alone.
#define HOW_TO_CHOOSE(table, keys)                                                                 \
    ((table)->of_ids ? "save the ids alone as .npy, or as plain CSV with a name for each column"   \
                     : "choose with --set " keys)

MUST_CHECK Status find_header(TextTable *table, Error *error);
MUST_CHECK Status find_columns(TextTable *table, Error *error);

// These two follow the key `columns`.
MUST_CHECK Status take_chosen_columns(TextTable *table, Error *error);
bool chooses_by_name(const TextTable *table);

// Refuses a table whose separators may be the marks inside its numbers, as in a column of 1,25.
MUST_CHECK Status check_split_numbers(TextTable *table, Error *error);

// These two look at the columns of values: for marks that may group thousands, and for ids that no
// name gave away.
MUST_CHECK Status check_thousands(const TextTable *table, Error *error);
MUST_CHECK Status check_for_ids(TextTable *table, Error *error);

typedef struct {
    size_t line, rows;
    const TextCells *cells;
    const double *values;
    double *sums;                  // of each dimension, with this row
    double largest, largest_above; // magnitudes in the first dimension, with this row and without
    size_t summaries;              // how many rows at the end have a name like "Total"
} LastRow;

// Takes the row that `cells` and `values` now hold as the last.
void note_row(const TextTable *table, size_t line, LastRow *last);

// These two refuse a row that may count or sum up the others.
MUST_CHECK Status check_first_row(const TextTable *table, size_t rows, Error *error);
MUST_CHECK Status check_last_row(const TextTable *table, const LastRow *last, Error *error);

// Whether a line of the sample has pandas' ",0,1,2", which may stand under another header.
bool is_pandas_header(const TextTable *table, size_t index);

typedef struct {
    enum { LINE_ROW, LINE_HEADER, LINE_EITHER } reading;
    const char *ambiguity; // what the line looks like, unless the reading is sure
} LineGuess;

// For a line of the sample that has numbers, and as many cells as a row or one fewer.
LineGuess guess_numbered_line(const TextTable *table, size_t index);

// Whether a column with this name tells rows apart, as "id" does, rather than placing them.
bool is_label_name(TextCell name);

// Whether a column holds text in the sample's lines from `first` on.
bool is_text_column(const TableSample *sample, size_t first, size_t column);

// By how much a column's integers, however written, rise from line to line, from `first` on.
typedef enum { RISE_NONE, RISE_UNEVEN, RISE_BY_ONE } Rise;
Rise column_rise(const TableSample *sample, size_t first, size_t column);

PRINTF_LIKE(4)
void table_warn(TextTable *table, size_t line, size_t column, const char *format, ...);
