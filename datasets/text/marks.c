// A comma may separate cells, start a fraction or group thousands, and a point or a space may do
// two of those. These checks refuse a table whose sample does not show which.
#include "datasets/text/table.h"

#include "base/files.h"

#include <string.h>

#define DIGITS "0123456789"

enum { GROUP_DIGITS = 3, LEAST_GROUPED = 2 };
enum { ROWS_TO_WARN = 3, ROWS_TO_SHOW_TENTHS = 16, ROWS_TO_SHOW_ZERO = 64 };

// How the cells that would continue a number are written. A cell of an ordinary table is its own
// number, so it never starts as 05 does, and it may end as 50 does whatever its length.
typedef struct {
    bool leading_zero;
    bool trailing_zero;
    bool after_longer; // one follows a longer cell than itself
    bool uneven;       // their lengths differ, or a row has fewer of them
    size_t digits;     // of the last one seen
    const Line *line;  // the best example
} Tails;

static size_t leading_digits(TextCell cell) {
    return min_size(strspn(cell.start, DIGITS), cell_length(cell));
}

static bool has_leading_zero(TextCell cell) {
    return *cell.start == '0' && leading_digits(cell) > 1;
}

// False unless the cell at `column` starts with a digit, straight after one separator.
static bool note_tail(const SampledLine *row, size_t column, Tails *tails) {
    const TextCell before = row->cells.items[column - 1], cell = row->cells.items[column];
    const size_t digits = leading_digits(cell);
    if (cell.start != before.end + 1 || digits == 0)
        return false;
    const bool negative_zero = cell_is_one_of(before, (const char *const[]){"-0", NULL});
    if (!tails->line || (!tails->leading_zero && has_leading_zero(cell)))
        tails->line = &row->line;
    tails->leading_zero |= has_leading_zero(cell) || negative_zero;
    tails->trailing_zero |= digits > 1 && cell.start[digits - 1] == '0';
    tails->uneven |= tails->digits > 0 && digits != tails->digits;
    tails->after_longer |= cell_length(before) > digits;
    tails->digits = digits;
    return true;
}

// Whether each pair of cells in each row could be one number with a decimal comma.
static bool may_be_decimals(const TextTable *table, Tails *tails) {
    const TableSample *sample = table->sample;
    for (size_t i = table->first_row; i < sample->count; i++) {
        const TextCells *cells = cells_of(table, i);
        // A spreadsheet writes a whole number without its comma.
        if (cells->count == 1 && count_cells(cells, 0).whole == 1) {
            tails->uneven = true;
            continue;
        }
        for (size_t column = 0; column < cells->count; column += 2) {
            const TextCell both = {cells->items[column].start, cells_at(cells, column + 1).end,
                                   false};
            Number number;
            if (column + 1 == cells->count || has_leading_zero(cells->items[column]) ||
                !note_tail(&sample->lines[i], column + 1, tails) ||
                !number_parse(both.start, both.end, &number) || number.mark != ',')
                return false;
        }
    }
    // Fractions are written to a fixed length, or else without zeros at the end.
    return tails->line && (tails->leading_zero || !(tails->uneven && tails->trailing_zero));
}

// Whether each row could be one number with its thousands grouped.
static bool may_be_groups(const TextTable *table, Tails *tails) {
    const TableSample *sample = table->sample;
    for (size_t i = table->first_row; i < sample->count; i++) {
        const TextCells *cells = cells_of(table, i);
        TextCell first = cells_at(cells, 0);
        first.start += *first.start == '-';
        const CellCounts counts = count_cells(cells, 0);
        if (counts.of[CELL_NUMBER] < cells->count || leading_digits(first) > GROUP_DIGITS ||
            (cells->count > 1 && *first.start == '0'))
            return false;
        tails->uneven |= cells->count != table->width;
        for (size_t column = 1; column < cells->count; column++) {
            const TextCell before = column == 1 ? first : cells->items[column - 1];
            if (leading_digits(before) < cell_length(before) ||
                !note_tail(&sample->lines[i], column, tails) || tails->digits != GROUP_DIGITS)
                return false;
        }
    }
    return tails->line != NULL;
}

// Whether there is more to suggest one number than that the digits allow it.
static bool is_ambiguous(const TextTable *table, const Tails *tails) {
    const size_t rows = sampled_rows(table);
    if (tails->leading_zero || table->width > 2 || table->sample->separator != ',')
        return tails->leading_zero;
    if (tails->uneven || table->header.count == 1)
        return true;
    // Of many fractions or groups, one in ten would start with 0.
    if (tails->digits > 1 && rows >= ROWS_TO_SHOW_ZERO)
        return false;
    const bool tenths = tails->digits == 1 && tails->after_longer && rows >= ROWS_TO_SHOW_TENTHS;
    return tenths || !has_suffix(table->sample->path, ".csv");
}

static Status refuse_split(const TextTable *table, const Tails *tails, const char *joined,
                           const char *advice, Error *error) {
    const TextCell whole = {tails->line->start, tails->line->end, false};
    return FAIL_IN(table->sample->path, tails->line->number, 0, error,
                   "\"%s\" may be %zu columns (--set separator=%s), or %s (%s)",
                   cell_excerpt(whole).text, max_size(table->width, 2),
                   table->sample->separator == ',' ? "comma" : "space", joined, advice);
}

// A lone + before a first row of 0,1 marks that as a point, and not as pandas' header.
static bool starts_with_marked_point(const TextTable *table) {
    for (size_t i = table->first_row + 1; i < table->sample->count; i++)
        if (*table->sample->lines[i].line.start == '+')
            return false;
    const TextCells *first = cells_of(table, table->first_row);
    return cell_is_one_of(cells_at(first, 0), (const char *const[]){"+0", NULL}) &&
           cell_is_one_of(cells_at(first, 1), (const char *const[]){"1", NULL});
}

Status check_split_numbers(TextTable *table, Error *error) {
    const TableSample *sample = table->sample;
    const bool commas = sample->separator == ',';
    const bool names_each = table->header.count > 1 && table->header.count + 1 >= table->width;
    if (table->of_ids || sample->declaration || given_separator(table->params) || names_each ||
        !(commas || sample->separator == ' ') || starts_with_marked_point(table))
        return STATUS_OK;
    Tails decimals = {0}, groups = {0};
    const bool as_decimals =
        commas && !given_decimal(table->params) && may_be_decimals(table, &decimals);
    if (may_be_groups(table, &groups) && (groups.uneven || is_ambiguous(table, &groups)))
        return refuse_split(table, &groups,
                            as_decimals ? "one number with thousands grouped or a decimal comma"
                                        : "one number with thousands grouped",
                            commas && !as_decimals
                                ? "--set separator=none --set decimal=point"
                                : "--set separator=none, with --set decimal=point or comma",
                            error);
    if (!as_decimals)
        return STATUS_OK;
    if (is_ambiguous(table, &decimals))
        return table->width > 2 ? refuse_split(table, &decimals, "numbers with decimal commas",
                                               "save them with ; between", error)
                                : refuse_split(table, &decimals, "one number with a decimal comma",
                                               "--set decimal=comma", error);
    if (table->width == 2 && sampled_rows(table) >= ROWS_TO_WARN)
        table_warn(table, first_line(table), 0,
                   "taken as two columns (--set separator=comma), though it may be one number with "
                   "a decimal comma (--set decimal=comma)");
    return STATUS_OK;
}

// The numbers that have one decimal mark.
typedef struct {
    bool decimal; // one of them shows that it groups no thousands
    size_t count;
    size_t row, column; // of the first, in the sample
} MarkUse;

static MarkUse survey_mark(const TextTable *table, char mark) {
    MarkUse use = {0};
    for (size_t row = table->first_row; row < table->sample->count && !use.decimal; row++) {
        for (size_t column = 0; column < table->width; column++) {
            const TextCell cell = cells_at(cells_of(table, row), column);
            Number number;
            if (table->roles[column] != COLUMN_VALUES || cell_kind(cell, &number) != CELL_NUMBER ||
                number.mark != mark)
                continue;
            if (use.count++ == 0) {
                use.row = row;
                use.column = column;
            }
            use.decimal |= !cell_may_be_thousands(cell);
        }
    }
    return use;
}

// Programs number rows from 0, and group no thousands.
static bool is_numbered_from_zero(const TextTable *table) {
    return table->roles[0] == COLUMN_NAMES &&
           cell_is_one_of(cells_at(cells_of(table, table->first_row), 0),
                          (const char *const[]){"0", NULL});
}

// A comma is the usual decimal mark between semicolons, and a point elsewhere. The other one has to
// show somewhere that it does not group thousands. So has the usual one in a column like
// 983, 1.523, 2.040, whose fractions have three digits or none.
Status check_thousands(const TextTable *table, Error *error) {
    const TableSample *sample = table->sample;
    for (const char *mark = ".,"; *mark && !given_decimal(table->params); mark++) {
        const bool usual = (*mark == ',') == (sample->separator == ';');
        if (usual && (sample->separator == ',' || is_numbered_from_zero(table)))
            continue;
        const MarkUse use = survey_mark(table, *mark);
        if (use.count == 0 || use.decimal ||
            (usual &&
             (use.count < LEAST_GROUPED || count_column_in_rows(table, use.column).whole == 0)))
            continue;
        return FAIL_IN(sample->path, sample->lines[use.row].line.number, use.column + 1, error,
                       "in \"%s\", the mark may be decimal or group thousands; %s",
                       cell_excerpt(cells_at(cells_of(table, use.row), use.column)).text,
                       HOW_TO_CHOOSE(table, "decimal=point or --set decimal=comma"));
    }
    return STATUS_OK;
}
