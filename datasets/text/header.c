// Tells the lines above the first row from the rows. A line that may be a row with a fault in it
// counts as a row, so that it is refused and not lost.
#include "datasets/text/table.h"

// The commonest among the lines that hold values, and on a tie the last, since titles come first.
static size_t usual_width(const TableSample *sample) {
    size_t widths[MOST_SAMPLED_LINES], count = 0, best = 0, best_votes = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (counted_values(count_cells(&sample->lines[i].cells, 0)) > 0)
            widths[count++] = sample->lines[i].cells.count;
    for (size_t i = 0; i < count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < count; j++)
            votes += widths[j] == widths[i];
        if (votes >= best_votes) {
            best = widths[i];
            best_votes = votes;
        }
    }
    return best;
}

// word2vec, fastText and node2vec start with the number of rows and their dimension.
static bool take_count_line(TextTable *table) {
    const TableSample *sample = table->sample;
    const TextCells *cells = cells_of(table, 0);
    Number rows, dim;
    if (table->params->header == HEADER_NO || sample->separator != ' ' || sample->count < 2 ||
        cells->count != 2 || cell_kind(cells->items[0], &rows) != CELL_NUMBER || !rows.whole ||
        rows.value < 1 || rows.value > MAX_POINTS ||
        cell_kind(cells->items[1], &dim) != CELL_NUMBER || !dim.whole)
        return false;
    const double extra = (double)table->width - dim.value;
    if ((extra != 0 && extra != 1) || (table->width <= 2 && !is_text_column(sample, 1, 0)))
        return false;
    table->has_word_column = extra == 1;
    table->declared_rows = (size_t)rows.value;
    table->first_row = 1;
    return true;
}

// Whether it has a name for each column, or for each but the first, and no value.
static bool is_named_header(const TextTable *table, size_t index) {
    const TextCells *cells = cells_of(table, index);
    const CellCounts counts = count_cells(cells, 0);
    const bool missing = counts.of[CELL_MISSING] >= counts.of[CELL_WORD] ||
                         (counts.of[CELL_MISSING] > 0 && is_text_column(table->sample, index, 0) &&
                          counts.of[CELL_WORD] == 1);
    const bool garbled = counts.of[CELL_MALFORMED] > 0 && counts.of[CELL_WORD] <= 1 &&
                         counts.of[CELL_MALFORMED] + counts.of[CELL_WORD] <= 2;
    return cells->count + 1 >= table->width && counts.of[CELL_NUMBER] == 0 && !garbled &&
           (counts.of[CELL_MISSING] == 0 || !missing);
}

static bool is_title(const TextTable *table, size_t index) {
    const TextCells *cells = cells_of(table, index);
    const CellCounts counts = count_cells(cells, 0);
    // The header may name more columns than most rows fill.
    const size_t named = table->sample->separator == ' ' ? 0 : table->header.count;
    const bool fits = cells->count >= table->width &&
                      cells->count <= max_size(table->width, named) && counted_values(counts) > 0;
    // "Run 7 of 2024" has too few cells for a row, and so has "Exported;2024" above a header.
    const bool above_header = index + 1 < table->sample->count && table->header.count == 0 &&
                              is_named_header(table, index + 1);
    if (!fits)
        return above_header || counts.of[CELL_WORD] > counted_values(counts);
    return table->sample->separator == ' ' && above_header && counts.of[CELL_WORD] > 0;
}

static Status take_header(TextTable *table, Line line, Error *error) {
    TRY(cells_split(line, table->sample->separator, &table->header, error));
    table->header_line = line;
    table->unnamed = table->header.count + table->header.padding < table->width;
    return STATUS_OK;
}

// Under a header, a full line of words gives units, unless it shows that the header was a title.
static Status pass_second_header(TextTable *table, bool *passed, Error *error) {
    const SampledLine *at = &table->sample->lines[table->first_row];
    const bool numbered = is_pandas_header(table, table->first_row);
    *passed =
        at->cells.count == table->width && (numbered || is_named_header(table, table->first_row));
    if (*passed && is_label_name(at->cells.items[0]))
        return take_header(table, at->line, error);
    table->has_second_header |= *passed;
    return STATUS_OK;
}

// numpy.savetxt makes a comment of its header.
static Status take_commented_header(TextTable *table, Error *error) {
    const Line comment = table->sample->lines[table->first_row].comment;
    if (table->header.count > 0 || !comment.start)
        return STATUS_OK;
    TRY(cells_split(comment, table->sample->separator, &table->header, error));
    const CellCounts counts = count_cells(&table->header, 0);
    // The # is itself the first name in "#,x,y".
    if (table->header.count != table->width || counts.of[CELL_WORD] <= counted_values(counts))
        table->header.count = 0;
    else
        table->last_top_line = comment.number;
    return STATUS_OK;
}

// Whether header=yes is still without its line. A comment with a name for each column serves.
static Status lacks_given_header(TextTable *table, bool *lacks, Error *error) {
    *lacks = table->params->header == HEADER_YES && table->header.count == 0;
    if (!*lacks)
        return STATUS_OK;
    TRY(take_commented_header(table, error));
    *lacks = table->header.count == 0;
    table->header.count = 0; // it counts only above a row, which this line may not be
    return STATUS_OK;
}

static Status judge_numbered_line(TextTable *table, bool *is_header, Error *error) {
    const LineGuess guess = guess_numbered_line(table, table->first_row);
    const char *keys = HOW_TO_CHOOSE(table, "header=yes or --set header=no");
    const bool chosen = guess.ambiguity && table->params->header == HEADER_YES;
    *is_header = chosen || guess.reading == LINE_HEADER;
    if (chosen || !guess.ambiguity)
        return STATUS_OK;
    if (guess.reading == LINE_EITHER)
        return FAIL_IN(table->sample->path, first_line(table), 0, error,
                       "this may be a header or a point, since %s; %s", guess.ambiguity, keys);
    table_warn(table, first_line(table), 0, "taken as %s %s; %s",
               *is_header ? "the header, since" : "a point, though", guess.ambiguity, keys);
    return STATUS_OK;
}

// Whether the line at `first_row` is a title or a header.
static Status pass_top_line(TextTable *table, bool *passed, Error *error) {
    const size_t index = table->first_row;
    const SampledLine *at = &table->sample->lines[index];
    if (table->params->header == HEADER_NO) {
        *passed = at->cells.count != table->width && is_title(table, index);
        return STATUS_OK;
    }
    const bool has_full_header = table->header.count == table->width && table->width > 0;
    if (has_full_header && table->sample->separator != ' ')
        return pass_second_header(table, passed, error);
    const bool wide_enough = at->cells.count + 1 >= table->width;
    bool is_header = is_named_header(table, index);
    if (!is_header && wide_enough)
        TRY(lacks_given_header(table, &is_header, error));
    if (!is_header && !has_full_header && wide_enough && at->cells.count <= table->width &&
        count_cells(&at->cells, 0).of[CELL_NUMBER] > 0)
        TRY(judge_numbered_line(table, &is_header, error));
    *passed = is_header || is_title(table, index);
    return is_header ? take_header(table, at->line, error) : STATUS_OK;
}

Status find_header(TextTable *table, Error *error) {
    const TableSample *sample = table->sample;
    table->width = usual_width(sample);
    for (bool passed = !take_count_line(table); passed && table->first_row < sample->count;) {
        TRY(pass_top_line(table, &passed, error));
        table->first_row += passed;
    }
    if (table->first_row == sample->count)
        return FAIL_IN(sample->path, sample->lines[sample->count - 1].line.number, 0, error,
                       "no row of numbers up to here; give a table with one vector to a line, and "
                       "one number to a cell, without brackets");
    table->last_top_line =
        table->first_row ? sample->lines[table->first_row - 1].line.number : sample->declaration;
    // Where a row has one value, one slip makes it look like a header.
    const bool one_value = table->width == 1 + (size_t)is_text_column(sample, table->first_row, 0);
    if (table->params->header == HEADER_AUTO &&
        (table->has_second_header || (one_value && table->first_row > 1)))
        table_warn(table, table->last_top_line, 0,
                   "taken as part of the header, as it has only names; correct it if it is a row, "
                   "or confirm with --set header=yes");
    return table->declared_rows ? STATUS_OK : take_commented_header(table, error);
}
