// Tells the columns that name the rows from those that are dimensions.
#include "datasets/text/table.h"

#include "base/memory.h"

enum { MOST_WARNINGS = 3 };

// R quotes the names of rows and the levels of factors, even where they are numbers, and never a
// value.
static bool is_set_off(const TextTable *table, size_t column) {
    const CellCounts own = count_column_in_rows(table, column);
    if (own.quoted == 0 || own.quoted < own.of[CELL_NUMBER] || own.whole < own.quoted)
        return false;
    const CellCounts first_row = count_cells(cells_of(table, table->first_row), 0);
    return first_row.quoted < first_row.of[CELL_NUMBER];
}

// Among ids, names like "id" and "label" are to be expected above the values. So one column at most
// names the rows, and it has to count them; or, for the labels of a graph's vertices, to rise.
static bool names_rows_of_ids(const TextTable *table, size_t column, Rise rise) {
    for (size_t before = 0; before < column; before++)
        if (table->roles[before] == COLUMN_NAMES)
            return false;
    return table->width > 1 && (column == 0 || sampled_rows(table) > 1) &&
           (rise == RISE_BY_ONE || (rise == RISE_UNEVEN && table->of_labels && column == 0));
}

// Beside nothing but the names of rows, as cluster --labels writes them, clusters are the values.
static bool lists_clusters(const TextTable *table, size_t column) {
    return column == 1 && table->width == 2 && table->roles[0] == COLUMN_NAMES &&
           cell_is_one_of(column_name(table, column), (const char *const[]){"cluster", NULL});
}

static bool is_named_as_label(const TextTable *table, size_t column, Rise rise) {
    return is_label_name(column_name(table, column)) && !lists_clusters(table, column) &&
           (!table->of_ids || names_rows_of_ids(table, column, rise));
}

static bool numbers_rows(const TextTable *table, size_t column) {
    return sampled_rows(table) > 2 &&
           count_column_in_rows(table, column).whole == sampled_rows(table) &&
           column_rise(table->sample, table->first_row, column) == RISE_BY_ONE;
}

// R's write.table leaves the names of rows out of the header, but a title may be as short.
static Status judge_short_header(TextTable *table, Error *error) {
    const TableSample *sample = table->sample;
    const CellCounts first = count_column_in_rows(table, 0);
    if (is_set_off(table, 0) || is_text_column(sample, table->first_row, 0))
        return STATUS_OK;
    if (first.whole < sampled_rows(table)) {
        table->header.count = table->unnamed = 0;
        return STATUS_OK;
    }
    Number start;
    if (column_rise(sample, table->first_row, 0) == RISE_BY_ONE && sampled_rows(table) > 1 &&
        cell_kind(sample->lines[table->first_row].cells.items[0], &start) == CELL_NUMBER &&
        (start.value == 0 || start.value == 1))
        return STATUS_OK;
    if (table->params->columns && !chooses_by_name(table))
        return STATUS_OK;
    return FAIL_IN(sample->path, table->last_top_line, 0, error,
                   "this is one cell shorter than the rows, so their first column may name them "
                   "or be a dimension; %s",
                   HOW_TO_CHOOSE(table, "columns=2- or --set columns=1-"));
}

// `*why` is set for a column that is left out on the strength of a guess.
static Status judge_column(const TextTable *table, size_t column, bool leading, ColumnRole *role,
                           const char **why, Error *error) {
    const CellCounts counts = count_column_in_rows(table, column);
    const bool headed = table->header.count > 0 && column >= table->unnamed;
    const TextCell name = column_name(table, column);
    const bool nameless = cell_length(name) == 0;
    const Rise rise = column_rise(table->sample, table->first_row, column);
    const bool counts_up = rise == RISE_BY_ONE;
    *role = COLUMN_NAMES;
    if (leading && nameless && counts.of[CELL_EMPTY] == sampled_rows(table)) {
        *role = COLUMN_MARGIN;
    } else if (column == 0 && (table->unnamed || table->has_word_column || is_set_off(table, 0))) {
        const bool among_its_like = counts.whole == sampled_rows(table) && !counts.quoted &&
                                    count_column_in_rows(table, 1).whole == counts.whole;
        *why = table->unnamed && among_its_like ? "the header has no name for it" : NULL;
    } else if (is_text_column(table->sample, table->first_row, column)) {
        *why = leading ? NULL : "it holds text";
    } else if (is_set_off(table, column)) {
        *why = counts_up ? NULL : "its quotes make it text";
    } else if (headed && nameless && (leading || numbers_rows(table, column))) {
        if (counts.whole < counts.of[CELL_NUMBER])
            return FAIL_IN(table->sample->path, table->last_top_line, column + 1, error,
                           "this column has no name, yet has fractions, so it may name the rows or "
                           "be a dimension; %s",
                           HOW_TO_CHOOSE(table, "columns=2- or --set columns=1-, for instance"));
    } else if (is_named_as_label(table, column, rise)) {
        *why = counts_up ? NULL : "its name says that it labels the rows";
    } else {
        *role = COLUMN_VALUES;
    }
    return STATUS_OK;
}

static Status assign_roles(TextTable *table, Error *error) {
    size_t warnings = 0;
    for (size_t column = 0; column < table->width; column++) {
        const char *why = NULL;
        TRY(judge_column(table, column, table->dim == 0, &table->roles[column], &why, error));
        if (table->roles[column] == COLUMN_VALUES)
            add_dimension(table, column);
        if (!why || ++warnings > MOST_WARNINGS)
            continue;
        const TextCell name = column_name(table, column);
        table_warn(table, first_line(table), column + 1,
                   "leaving out the column%s%s%s, as %s; --set columns=... chooses the dimensions",
                   cell_length(name) ? " \"" : "", cell_excerpt(name).text,
                   cell_length(name) ? "\"" : "", why);
    }
    if (warnings > MOST_WARNINGS)
        table_warn(table, first_line(table), 0, "leaving out %zu such columns in all", warnings);
    if (table->dim == 0)
        return FAIL_IN(table->sample->path, first_line(table), 0, error,
                       "every column holds text or labels the rows; give a table with one number "
                       "to a cell, or %s",
                       HOW_TO_CHOOSE(table, "columns=..."));
    return STATUS_OK;
}

Status find_columns(TextTable *table, Error *error) {
    TRY(check_split_numbers(table, error));
    if (table->unnamed)
        TRY(judge_short_header(table, error));
    // A name above nothing but empty cells is a column of missing values. Words between spaces may
    // well be a title.
    if (table->sample->separator != ' ')
        table->width = max_size(table->width, table->header.count);
    else if (table->header.count > table->width)
        table->header.count = 0;
    TRY(ALLOCATE(table->roles, table->width, error));
    TRY(ALLOCATE(table->dimensions, table->width, error));
    TRY(table->params->columns ? take_chosen_columns(table, error) : assign_roles(table, error));
    TRY(check_thousands(table, error));
    return check_for_ids(table, error);
}
