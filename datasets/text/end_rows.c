// Once a whole table is read, its first and last rows may turn out to describe the others.
#include "datasets/text/table.h"

#include <math.h>

// With fewer rows, a count or a sum may be right by chance.
enum { ROWS_TO_BE_SURE = 8 };

// A spreadsheet shows its sums rounded.
#define SUM_TOLERANCE 1e-4

static bool is_number(TextCell cell, size_t value) {
    Number number;
    return cell_kind(cell, &number) == CELL_NUMBER && number.whole && *cell.start != '+' &&
           number.value == (double)value;
}

// Above wider rows, a line of counts shows by its length.
Status check_first_row(const TextTable *table, size_t rows, Error *error) {
    const TextCells *cells = cells_of(table, 0);
    if (table->params->header != HEADER_AUTO || table->first_row > 0 || table->width > 2 ||
        table->of_ids || rows < ROWS_TO_BE_SURE || !is_number(cells_at(cells, 0), rows - 1) ||
        (table->width == 2 && !is_number(cells_at(cells, 1), table->dim)))
        return STATUS_OK;
    return FAIL_IN(table->sample->path, first_line(table), 0, error,
                   "this may count the %zu rows below it, or be a point; choose with --set "
                   "header=yes or --set header=no",
                   rows - 1);
}

// In a list of words, which has no header, "total" is one more.
static bool is_named_as_summary(const TextTable *table, const TextCells *cells) {
    static const char *const summaries[] = {
        "total", "totals",  "total:", "grand total", "all", "sum",
        "mean",  "average", "avg",    "median",      "std", "sd",
        "stdev", "summe",   "gesamt", "mittelwert",  NULL};
    for (size_t column = 0; table->roles[column] != COLUMN_VALUES; column++)
        if (table->header.count > 0 && cell_is_one_of(cells_at(cells, column), summaries))
            return true;
    return false;
}

void note_row(const TextTable *table, size_t line, LastRow *last) {
    last->line = line;
    last->rows++;
    for (size_t d = 0; d < table->dim; d++)
        last->sums[d] += last->values[d];
    last->largest_above = last->largest;
    last->largest = fmax(last->largest, fabs(last->values[0]));
    last->summaries = is_named_as_summary(table, last->cells) ? last->summaries + 1 : 0;
}

// One column of small, round values often adds up by chance. So its sum has to exceed them all, or
// else be finer than tenths without merely repeating the largest.
static bool is_unlikely_sum(const LastRow *last) {
    const double size = fabs(last->values[0]), tenths = 10 * size;
    return size > last->largest_above ||
           (size < last->largest_above && fabs(tenths - round(tenths)) > SUM_TOLERANCE);
}

// A summary has no row number.
static bool equals_sums(const TextTable *table, const LastRow *last) {
    if (table->of_ids || last->rows < ROWS_TO_BE_SURE ||
        (table->dim == 1 && !is_unlikely_sum(last)) ||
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

Status check_last_row(const TextTable *table, const LastRow *last, Error *error) {
    if (table->params->footer != FOOTER_AUTO || !(last->summaries || equals_sums(table, last)))
        return STATUS_OK;
    if (table->of_ids)
        return FAIL_IN(table->sample->path, last->line, 0, error,
                       "by its name, this row may sum up the others; remove it, or rename it");
    return FAIL_IN(table->sample->path, last->line, 0, error,
                   "%s, so it may sum up the others, or be a point; choose with --set "
                   "footer=%zu or --set footer=0",
                   last->summaries ? "this row has the name of a summary"
                                   : "this row holds the sums of the columns",
                   max_size(last->summaries, 1));
}
