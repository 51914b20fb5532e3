// Once a whole table is read, its first and last rows may turn out to describe the others.
#include "datasets/text/table.h"

#include <math.h>

// With fewer rows, a count or a sum may be right by chance.
enum { ROWS_TO_BE_SURE = 8 };

// A spreadsheet shows its sums rounded.
#define SUM_TOLERANCE 1e-4

static bool is_number(Cell cell, size_t value) {
    Number number;
    return cell_kind(cell, &number) == CELL_NUMBER && number.whole && *cell.start != '+' &&
           number.value == (double)value;
}

// Above wider rows, a line of counts shows by its length.
Status check_first_row(const Table *table, size_t rows, Error *error) {
    const Cells *cells = cells_of(table, 0);
    if (table->first_row > 0 || table->width > 2 || table->of_ids || rows < ROWS_TO_BE_SURE ||
        !is_number(cells_at(cells, 0), rows - 1) ||
        (table->width == 2 && !is_number(cells_at(cells, 1), table->dim)))
        return STATUS_OK;
    return FAIL_IN(table->sample->path, first_line(table), 0, error,
                   "this may be a point, or count the %zu rows below it; remove a count, or put + "
                   "before a point's first value",
                   rows - 1);
}

// A summary has no row number.
static bool equals_sums(const Table *table, const LastRow *last) {
    if (table->of_ids || table->dim < 2 || last->rows < ROWS_TO_BE_SURE ||
        (table->roles[0] == COLUMN_NAMES &&
         cell_kind(cells_at(last->cells, 0), &(Number){0}) == CELL_NUMBER))
        return false;
    bool all_zero = true;
    for (size_t d = 0; d < table->dim; d++) {
        const double value = last->values[d], sum_above = last->sums[d] - value;
        if (fabs(value - sum_above) > SUM_TOLERANCE * fabs(value))
            return false;
        all_zero &= value == 0;
    }
    return !all_zero;
}

// In a list of words, which has no header, "total" is one more.
Status check_last_row(const Table *table, const LastRow *last, Error *error) {
    static const char *const summaries[] = {
        "total", "totals",  "total:", "grand total", "all", "sum",
        "mean",  "average", "avg",    "median",      "std", "sd",
        "stdev", "summe",   "gesamt", "mittelwert",  NULL};
    for (size_t column = 0; table->roles[column] != COLUMN_VALUES; column++)
        if (table->header.count > 0 && cell_is_one_of(cells_at(last->cells, column), summaries))
            return FAIL_IN(table->sample->path, last->line, column + 1, error,
                           "\"%s\" may be a point, or sum up the other rows; remove a summary, or "
                           "rename a point",
                           cell_excerpt(last->cells->items[column]).text);
    if (equals_sums(table, last))
        return FAIL_IN(
            table->sample->path, last->line, 0, error,
            "each value is the sum of those above it, so this may be a point or a row of "
            "totals; remove totals, or move a point up");
    return STATUS_OK;
}
