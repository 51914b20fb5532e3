// Finds columns of ids or labels that no name gives away, wherever they stand. Taken as a
// dimension, one of them outweighs all the others.
#include "datasets/text/table.h"

#include <math.h>
#include <stdio.h>

// It takes more rows to be sure among integers than where the other columns have fractions.
enum { ROWS_TO_SUSPECT = 3, ROWS_BESIDE_FRACTIONS = 5, ROWS_AMONG_INTEGERS = 16 };

// Ids in no order are all distinct. That is a sign where they range this many times as widely as
// any other column, or so narrowly that chance would give this many repeats.
enum { LEAST_DOMINANCE = 10, LEAST_REPEATS = 8 };

// Of all the columns of values.
typedef struct {
    size_t fractional_columns;  // those with a value that is no integer
    size_t widest;              // the column with the largest range
    double range, second_range; // its range, and the next largest
} ColumnRanges;

// NaN for a faulty cell, which reading will refuse.
static double value_at(const TextTable *table, size_t row, size_t column) {
    Number number;
    const TextCell cell = cells_at(cells_of(table, table->first_row + row), column);
    return number_parse(cell.start, cell.end, &number) ? number.value : NAN;
}

static bool has_fraction(const TextTable *table, size_t column) {
    for (size_t row = 0; row < sampled_rows(table); row++)
        if (fabs(fmod(value_at(table, row, column), 1)) > 0)
            return true;
    return false;
}

static double range_of(const TextTable *table, size_t column) {
    double least = INFINITY, most = -INFINITY;
    for (size_t row = 0; row < sampled_rows(table); row++) {
        const double value = value_at(table, row, column);
        least = fmin(least, value);
        most = fmax(most, value);
    }
    return most - least;
}

static ColumnRanges measure_columns(const TextTable *table) {
    ColumnRanges ranges = {0};
    for (size_t column = 0; column < table->width; column++) {
        if (table->roles[column] != COLUMN_VALUES)
            continue;
        ranges.fractional_columns += has_fraction(table, column);
        const double range = range_of(table, column);
        ranges.second_range = fmax(ranges.second_range, fmin(range, ranges.range));
        if (range > ranges.range) {
            ranges.widest = column;
            ranges.range = range;
        }
    }
    return ranges;
}

static bool are_distinct(const TextTable *table, size_t column) {
    for (size_t row = 1; row < sampled_rows(table); row++)
        for (size_t other = 0; other < row; other++)
            if (value_at(table, row, column) == value_at(table, other, column))
                return false;
    return true;
}

// As x_3 and dim_0 are, but not the 3 or V4 that pandas and R make up for any column.
static bool is_named_as_axis(TextCell name) {
    const char *at = name.end;
    while (at > name.start && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return at > name.start && at < name.end && at[-1] == '_';
}

// Whoever writes the first value unlike the rest, as 0.0 or +0, means a dimension.
static bool is_declared_dimension(const TextTable *table, size_t column) {
    const TextCell first = cells_at(cells_of(table, table->first_row), column);
    const size_t whole = count_column_in_rows(table, column).whole;
    return *first.start == '+' || (whole > 0 && whole < sampled_rows(table)) ||
           is_named_as_axis(column_name(table, column));
}

typedef struct {
    char text[160];
} ColumnsValue;

// What the key `columns` takes for the dimensions so far, but for `skipped`.
static ColumnsValue list_dimensions(const TextTable *table, size_t skipped) {
    ColumnsValue value = {""};
    size_t length = 0;
    for (size_t first = 0, end = 0; first < table->width; first = ++end) {
        while (end < table->width && end != skipped && table->roles[end] == COLUMN_VALUES)
            end++;
        if (end > first)
            length += (size_t)snprintf(value.text + length, sizeof value.text - length,
                                       end > first + 1 ? "%s%zu-%zu" : "%s%zu", length ? "," : "",
                                       first + 1, end);
        if (length >= sizeof value.text)
            return (ColumnsValue){"..."};
    }
    return value;
}

static Status check_column(TextTable *table, const ColumnRanges *ranges, size_t column,
                           Error *error) {
    const size_t rows = sampled_rows(table);
    const bool enough_rows =
        rows >= (ranges->fractional_columns > 0 ? ROWS_BESIDE_FRACTIONS : ROWS_AMONG_INTEGERS);
    const Rise rise = column_rise(table->sample, table->first_row, column);
    const bool whole = count_column_in_rows(table, column).whole > 0;
    if (rise == RISE_BY_ONE && enough_rows)
        return FAIL_IN(table->sample->path, first_line(table), column + 1, error,
                       "this column counts up by one, so it may be row numbers or a dimension; "
                       "choose with --set columns=%s or --set columns=%s",
                       list_dimensions(table, column).text, list_dimensions(table, SIZE_MAX).text);
    const bool alone = ranges->fractional_columns == table->dim - 1 &&
                       (whole || (rows >= ROWS_AMONG_INTEGERS && range_of(table, column) > 0));
    const bool dominates =
        column == ranges->widest && ranges->range >= LEAST_DOMINANCE * ranges->second_range;
    const bool crowded = (double)(rows * rows) / 2 >= LEAST_REPEATS * range_of(table, column);
    const bool shuffled =
        rows >= ROWS_AMONG_INTEGERS && (dominates || crowded) && are_distinct(table, column);
    if (rise == RISE_BY_ONE || (enough_rows && (rise == RISE_UNEVEN || alone || shuffled)))
        table_warn(table, first_line(table), column + 1,
                   "taken as a dimension, though its whole numbers look like ids or labels; --set "
                   "columns=%s leaves it out, and --set columns=%s keeps it",
                   list_dimensions(table, column).text, list_dimensions(table, SIZE_MAX).text);
    return STATUS_OK;
}

// Neighbours' ids may count up, and get a check of their own.
Status check_for_ids(TextTable *table, Error *error) {
    if (table->of_ids || table->params->columns || table->dim < 2 ||
        sampled_rows(table) < ROWS_TO_SUSPECT)
        return STATUS_OK;
    const ColumnRanges ranges = measure_columns(table);
    for (size_t column = 0; column < table->width; column++)
        if (table->roles[column] == COLUMN_VALUES && !has_fraction(table, column) &&
            !is_declared_dimension(table, column))
            TRY(check_column(table, &ranges, column, error));
    return STATUS_OK;
}
