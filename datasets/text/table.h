// Where the values lie in a text file, as worked out from a sample. Whatever could be read in two
// ways is refused, or else read in the likelier way with a warning.
#pragma once

#include "datasets/text/sample.h"

typedef enum {
    COLUMN_VALUES,
    COLUMN_NAMES,  // of rows or classes; left out
    COLUMN_MARGIN, // empty cells to the left of the table
} ColumnRole;

typedef struct {
    const Sample *sample;
    bool of_ids;
    Error *warning; // its message grows by a line for each doubt

    // What find_header() settles.
    size_t first_row;     // in the sample
    size_t last_top_line; // of the title and header, or 0
    size_t width;
    Cells header;           // with no cells if there is none
    bool has_second_header; // such as a line of units
    size_t unnamed;         // 1 if the header starts at the second column
    bool has_word_column;   // as a count line implies
    size_t promised_rows;   // by that line, or 0

    // What find_columns() settles.
    ColumnRole *roles;
    size_t dim;
} Table;

static inline const Cells *cells_of(const Table *table, size_t index) {
    return &table->sample->lines[index].cells;
}

MUST_CHECK Status find_header(Table *table, Error *error);
MUST_CHECK Status find_columns(Table *table, Error *error);

// For a line of the sample that has numbers, and as many cells as a row or one fewer.
MUST_CHECK Status judge_numbered_header(Table *table, size_t index, bool *is_header, Error *error);

// Whether a column with this name tells rows apart, as "id" does, rather than placing them.
bool is_label_name(Cell name);

// Whether a column holds text in the sample's lines from `first` on.
bool is_text_column(const Sample *sample, size_t first, size_t column);

// By how much a column's integers, however written, rise from line to line, from `first` on.
typedef enum { RISE_NONE, RISE_UNEVEN, RISE_BY_ONE } Rise;
Rise column_rise(const Sample *sample, size_t first, size_t column);

// Whether array_write() could have written the sample. It writes no header and no row numbers.
bool may_be_our_own(const Sample *sample);

PRINTF_LIKE(4) void table_warn(Table *table, size_t line, size_t column, const char *format, ...);
