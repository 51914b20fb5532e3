// Tells the columns that name the rows from those that are dimensions.
#include "datasets/text/table.h"

#include "base/memory.h"

// A column that counts over this many rows earns a warning, or a refusal.
enum { ROWS_TO_SUSPECT = 3, ROWS_TO_BE_SURE = 5, MOST_WARNINGS = 3 };

static size_t sampled_rows(const Table *table) {
    return table->sample->count - table->first_row;
}

static size_t first_line(const Table *table) {
    return table->sample->lines[table->first_row].line.number;
}

static Tally tally_rows(const Table *table, size_t column) {
    return tally_column(table->sample, table->first_row, column);
}

static bool has_only_reals(Tally tally) {
    return tally.of[CELL_NUMBER] > 0 && tally.whole == 0;
}

// R quotes the names of rows, even where they are numbers, and never a value.
static bool is_set_off(const Table *table) {
    const Tally first = tally_rows(table, 0), second = tally_rows(table, 1);
    return table->width > 1 && first.quoted > 0 && first.quoted == first.of[CELL_NUMBER] &&
           first.whole == first.quoted && second.quoted == 0 && second.of[CELL_NUMBER] > 0;
}

// R's write.table leaves the names of rows out of the header, but a title may be as short.
static Status judge_short_header(Table *table, Error *error) {
    const Sample *sample = table->sample;
    const Tally first = tally_rows(table, 0);
    if (is_set_off(table) || is_text_column(sample, table->first_row, 0))
        return STATUS_OK;
    if (first.whole < sampled_rows(table)) {
        table->header.count = table->unnamed = 0;
        return STATUS_OK;
    }
    if (sample->separator == ',' && table->width == 2 &&
        tally_rows(table, 1).whole == sampled_rows(table))
        return FAIL_IN(sample->path, first_line(table), 0, error,
                       "under a header of one name, this may be two numbers or one with a decimal "
                       "comma; name both columns, or write a decimal point");
    Number start;
    if (column_rise(sample, table->first_row, 0) == RISE_BY_ONE && sampled_rows(table) > 1 &&
        cell_kind(sample->lines[table->first_row].cells.items[0], &start) == CELL_NUMBER &&
        (start.value == 0 || start.value == 1))
        return STATUS_OK;
    return FAIL_IN(sample->path, table->last_top_line, 0, error,
                   "this is one cell shorter than the rows, so their first column may name them "
                   "or be a dimension; add its name (\"id\" leaves it out), or remove a title");
}

// `*why` is set for a column that is left out on the strength of a guess.
static Status judge_column(const Table *table, size_t column, bool leading, ColumnRole *role,
                           const char **why, Error *error) {
    const Tally tally = tally_rows(table, column);
    const bool headed = table->header.count > 0 && column >= table->unnamed;
    const Cell name = cells_at(&table->header, column - table->unnamed);
    const bool nameless = cell_length(name) == 0;
    const bool counts = column_rise(table->sample, table->first_row, column) == RISE_BY_ONE;
    *role = COLUMN_NAMES;
    if (leading && nameless && tally.of[CELL_EMPTY] == sampled_rows(table)) {
        *role = COLUMN_MARGIN;
    } else if (column == 0 && (table->unnamed || table->has_word_column || is_set_off(table))) {
        const bool among_its_like = tally.whole == sampled_rows(table) && !tally.quoted &&
                                    tally_rows(table, 1).whole == tally.whole;
        *why = table->unnamed && among_its_like ? "the header has no name for it" : NULL;
    } else if (is_text_column(table->sample, table->first_row, column)) {
        *why = leading ? NULL : "it holds text";
    } else if (headed && leading && nameless) {
        if (tally.whole < tally.of[CELL_NUMBER])
            return FAIL_IN(table->sample->path, table->last_top_line, column + 1, error,
                           "a column without a name numbers the rows, but this one has fractions; "
                           "name it (\"id\" leaves it out)");
    } else if (is_label_name(name) && (!table->of_ids || (column == 0 && counts))) {
        *why = counts ? NULL : "its name says that it labels the rows";
    } else {
        *role = COLUMN_VALUES;
    }
    return STATUS_OK;
}

static Status assign_roles(Table *table, Error *error) {
    size_t warnings = 0;
    for (size_t column = 0; column < table->width; column++) {
        const char *why = NULL;
        TRY(judge_column(table, column, table->dim == 0, &table->roles[column], &why, error));
        table->dim += table->roles[column] == COLUMN_VALUES;
        if (!why || ++warnings > MOST_WARNINGS)
            continue;
        const Cell name = cells_at(&table->header, column - table->unnamed);
        table_warn(table, first_line(table), column + 1, "leaving out the column%s%s%s, as %s",
                   cell_length(name) ? " \"" : "", cell_excerpt(name).text,
                   cell_length(name) ? "\"" : "", why);
    }
    if (warnings > MOST_WARNINGS)
        table_warn(table, first_line(table), 0, "leaving out %zu such columns in all", warnings);
    if (table->dim == 0)
        return FAIL_IN(table->sample->path, first_line(table), 0, error,
                       "every column holds text or labels the rows; give a table with one number "
                       "to a cell, and rename a column of values that is called \"id\"");
    return STATUS_OK;
}

// Row numbers that no name gives away. Neighbours' ids may count up, and get a check of their own.
static Status check_first_values(Table *table, Error *error) {
    const Sample *sample = table->sample;
    const size_t rows = sampled_rows(table);
    size_t column = 0, reals = 0;
    while (table->roles[column] != COLUMN_VALUES)
        column++;
    const size_t whole = tally_rows(table, column).whole;
    // Whoever adds .0 to one value has answered the refusal below.
    if (table->of_ids || table->dim < 2 || rows < ROWS_TO_SUSPECT || (whole > 0 && whole < rows))
        return STATUS_OK;
    for (size_t other = column + 1; other < table->width; other++)
        reals += table->roles[other] == COLUMN_VALUES && has_only_reals(tally_rows(table, other));
    const Rise rise = column_rise(sample, table->first_row, column);
    const bool stands_out =
        whole > 0 && rows >= ROWS_TO_BE_SURE && reals > 0 && !may_be_our_own(sample);
    const char *mend = table->header.count ? "call it \"id\"" : "remove it (index=False)";
    if (rise == RISE_BY_ONE && stands_out)
        return FAIL_IN(sample->path, first_line(table), column + 1, error,
                       "this column counts up by one, so it may be row numbers or a dimension; for "
                       "row numbers, %s, and for a dimension, add .0 to this first value",
                       mend);
    if (rise == RISE_BY_ONE || (stands_out && (rise == RISE_UNEVEN || reals == table->dim - 1)))
        table_warn(table, first_line(table), column + 1,
                   "taken as a dimension, though its whole numbers look like ids or labels; if "
                   "they are, %s",
                   mend);
    return STATUS_OK;
}

// A comma is the usual decimal mark between semicolons, and a point elsewhere. The other one has to
// show somewhere that it does not group thousands.
static Status check_thousands(const Table *table, Error *error) {
    const Sample *sample = table->sample;
    const char unusual = sample->separator == ';' ? '.' : ',';
    const SampledLine *doubtful = NULL;
    size_t doubtful_column = 0;
    for (const SampledLine *at = sample->lines + table->first_row;
         at < sample->lines + sample->count; at++) {
        for (size_t column = 0; column < min_size(table->width, at->cells.count); column++) {
            Number number;
            if (table->roles[column] != COLUMN_VALUES ||
                cell_kind(at->cells.items[column], &number) != CELL_NUMBER ||
                number.mark != unusual)
                continue;
            if (!cell_may_be_thousands(at->cells.items[column]))
                return STATUS_OK;
            doubtful_column = doubtful ? doubtful_column : column;
            doubtful = doubtful ? doubtful : at;
        }
    }
    if (!doubtful)
        return STATUS_OK;
    return FAIL_IN(sample->path, doubtful->line.number, doubtful_column + 1, error,
                   "in \"%s\", the mark may be decimal or group thousands; save the numbers "
                   "without thousands separators, or add a 0 to a fraction",
                   cell_excerpt(doubtful->cells.items[doubtful_column]).text);
}

Status find_columns(Table *table, Error *error) {
    if (table->unnamed)
        TRY(judge_short_header(table, error));
    // A name above nothing but empty cells is a column of missing values. Words between spaces may
    // well be a title.
    if (table->sample->separator != ' ')
        table->width = max_size(table->width, table->header.count);
    else if (table->header.count > table->width)
        table->header.count = 0;
    TRY(ALLOCATE(table->roles, table->width, error));
    TRY(assign_roles(table, error));
    TRY(check_thousands(table, error));
    return check_first_values(table, error);
}
