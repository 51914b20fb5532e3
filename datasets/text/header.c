// Tells the lines above the first row from the rows. A line that may be a row with a fault in it
// counts as a row, so that it is refused and not lost.
#include "datasets/text/table.h"

// Fewer values than this are too few to tell how a file's numbers are written.
enum { LEAST_EVIDENCE = 4, LEAST_SURE_RUN = 3 };

static const Cells *cells_of(const Table *table, size_t index) {
    return &table->sample->lines[index].cells;
}

// The commonest among the lines that hold values, and on a tie the greatest.
static size_t usual_width(const Sample *sample) {
    size_t widths[MOST_SAMPLED_LINES], count = 0, best = 0, best_votes = 0;
    for (size_t i = 0; i < sample->count; i++)
        if (tally_values(tally_cells(&sample->lines[i].cells, 0)) > 0)
            widths[count++] = sample->lines[i].cells.count;
    for (size_t i = 0; i < count; i++) {
        size_t votes = 0;
        for (size_t j = 0; j < count; j++)
            votes += widths[j] == widths[i];
        if (votes > best_votes || (votes == best_votes && widths[i] > best)) {
            best = widths[i];
            best_votes = votes;
        }
    }
    return best;
}

// word2vec, fastText and node2vec start with the number of rows and their dimension.
static bool take_count_line(Table *table) {
    const Sample *sample = table->sample;
    const Cells *cells = cells_of(table, 0);
    Number rows, dim;
    if (sample->separator != ' ' || sample->count < 2 || cells->count != 2 ||
        cell_kind(cells->items[0], &rows) != CELL_NUMBER || !rows.whole || rows.value < 1 ||
        rows.value > MAX_POINTS || cell_kind(cells->items[1], &dim) != CELL_NUMBER || !dim.whole)
        return false;
    const double extra = (double)table->width - dim.value;
    if ((extra != 0 && extra != 1) || (table->width <= 2 && !is_text_column(sample, 1, 0)))
        return false;
    table->has_word_column = extra == 1;
    table->promised_rows = (size_t)rows.value;
    table->first_row = 1;
    return true;
}

// Whether the cells from `first` on count up by one, and from what.
static bool is_run(const Cells *cells, size_t first, size_t end, double *start) {
    for (size_t column = first; column < end; column++) {
        Number number;
        if (cell_kind(cells_at(cells, column), &number) != CELL_NUMBER || !number.whole ||
            (column > first && number.value != *start + (double)(column - first)))
            return false;
        if (column == first)
            *start = number.value;
    }
    return first < end;
}

// Whether it has a name for each column, or for each but the first, and no value.
static bool is_named_header(const Table *table, size_t index) {
    const Cells *cells = cells_of(table, index);
    const Tally tally = tally_cells(cells, 0);
    const bool missing = tally.of[CELL_MISSING] >= tally.of[CELL_WORD] ||
                         (tally.of[CELL_MISSING] > 0 && is_text_column(table->sample, index, 0) &&
                          tally.of[CELL_WORD] == 1);
    const bool garbled = tally.of[CELL_GARBLED] > 0 && tally.of[CELL_WORD] <= 1 &&
                         tally.of[CELL_GARBLED] + tally.of[CELL_WORD] <= 2;
    return cells->count + 1 >= table->width && tally.of[CELL_NUMBER] == 0 && !garbled &&
           (tally.of[CELL_MISSING] == 0 || !missing);
}

static bool is_title(const Table *table, size_t index) {
    const Cells *cells = cells_of(table, index);
    const Tally tally = tally_cells(cells, 0);
    const bool fits = cells->count == table->width && tally_values(tally) > 0;
    // "Run 7 of 2024" has too few cells for a row, and so has "Exported;2024" above a header.
    const bool above_header = index + 1 < table->sample->count && table->header.count == 0 &&
                              is_named_header(table, index + 1);
    if (!fits)
        return above_header || tally.of[CELL_WORD] > tally_values(tally);
    return table->sample->separator == ' ' && above_header && tally.of[CELL_WORD] > 0;
}

// How a line with numbers in it differs from the lines below.
typedef struct {
    size_t first, end; // of its columns of numbers
    size_t names;      // words above numbers
    bool label_name;   // one of those is like "id"
    bool set_off;      // its numbers are all quoted, and those below are not
    bool above_reals;  // a column of its whole numbers goes on with none that is whole
} Contrast;

static Contrast contrast_with_rows(const Table *table, size_t index) {
    const Cells *cells = cells_of(table, index);
    const size_t shift = table->width - cells->count, below = table->sample->count - index - 1;
    Contrast contrast = {.set_off = below > 0};
    size_t reals = 0;
    for (size_t column = 0; column < cells->count; column++) {
        const Cell cell = cells->items[column];
        const Tally tally = tally_column(table->sample, index + 1, column + shift);
        Number number;
        const CellKind kind = cell_kind(cell, &number);
        if (kind == CELL_NUMBER) {
            contrast.first = contrast.end ? contrast.first : column;
            contrast.end = column + 1;
            contrast.set_off &= cell.quoted && tally.quoted == 0;
            reals += number.whole && tally.whole == 0 ? tally.of[CELL_NUMBER] : 0;
        } else if (kind == CELL_WORD && tally.of[CELL_NUMBER] > tally.of[CELL_WORD] &&
                   tally.of[CELL_WORD] == 0) {
            contrast.names++;
            contrast.label_name |= is_label_name(cell);
        }
    }
    contrast.set_off &= contrast.end > 0;
    contrast.above_reals = reals >= LEAST_EVIDENCE;
    return contrast;
}

// pandas names its columns 0, 1, 2 and so on, which a point may be too.
static Status judge_run_from_zero(Table *table, size_t index, Contrast contrast, bool *is_header,
                                  Error *error) {
    const Sample *sample = table->sample;
    const size_t line = sample->lines[index].line.number;
    const bool own = may_be_our_own(sample);
    const bool sure = contrast.end - contrast.first >= LEAST_SURE_RUN;
    if (index + 1 == sample->count ||
        (sure && is_run(cells_of(table, index + 1), contrast.first, contrast.end, &(double){0})))
        return STATUS_OK;
    *is_header = contrast.above_reals && !own;
    if (*is_header)
        table_warn(table, line, 0,
                   "taken as the header 0, 1, ... that pandas writes; if it is a point, write its "
                   "0 as 0.0");
    else if (sure && !(own && sample->separator == '\t'))
        return FAIL_IN(sample->path, line, 0, error,
                       "0, 1, 2, ... may be a point, or the header that pandas writes; remove a "
                       "header (header=False), or write a point's 0 as 0.0");
    else if (!table->of_ids)
        table_warn(table, line, 0,
                   "taken as a point; if it is the header 0, 1, ... that pandas writes, remove it "
                   "(header=False)");
    return STATUS_OK;
}

// For a line that has numbers, and as many cells as a row or one fewer.
static Status judge_numbered_header(Table *table, size_t index, bool *is_header, Error *error) {
    const Sample *sample = table->sample;
    const Cells *cells = cells_of(table, index);
    const Contrast contrast = contrast_with_rows(table, index);
    const Tally tally = tally_cells(cells, 0);
    double start = 0;
    const bool run = is_run(cells, contrast.first, contrast.end, &start) &&
                     tally.of[CELL_GARBLED] + tally.of[CELL_MISSING] == 0;
    const bool from_zero = run && start == 0 && *cells->items[contrast.first].start == '0';
    const bool long_run = run && contrast.end - contrast.first > 1;
    const bool corner =
        cell_length(cells->items[0]) == 0 && tally_column(sample, index + 1, 0).of[CELL_EMPTY] == 0;
    const bool mostly_names = contrast.names > 2 && contrast.names > tally_values(tally);
    const bool above_names = is_text_column(sample, index + 1, 0);
    const bool short_header =
        cells->count < table->width && long_run &&
        (above_names || (from_zero && column_rise(sample, index + 1, 0) == RISE_BY_ONE));
    *is_header = contrast.set_off || contrast.label_name || mostly_names || short_header ||
                 (corner && (from_zero || long_run)) ||
                 (contrast.names > 0 && from_zero && long_run);
    if (*is_header || cells->count < table->width)
        return STATUS_OK;
    if (from_zero)
        return judge_run_from_zero(table, index, contrast, is_header, error);
    if (above_names && is_label_name(cells->items[0]) && sample->separator != ' ')
        return FAIL_IN(sample->path, sample->lines[index].line.number, 0, error,
                       "this may be a header of numbers, or a row named \"%s\"; remove a header, "
                       "or rename a row",
                       cell_excerpt(cells->items[0]).text);
    if (contrast.above_reals && tally.whole == tally.of[CELL_NUMBER] && (long_run || above_names) &&
        !may_be_our_own(sample))
        table_warn(table, sample->lines[index].line.number, 0,
                   "taken as a point, though it alone has whole numbers; if it is a header, "
                   "remove it");
    return STATUS_OK;
}

static Status take_header(Table *table, Line line, Error *error) {
    TRY(cells_split(line, table->sample->separator, &table->header, error));
    table->unnamed = table->header.count + table->header.padding < table->width;
    return STATUS_OK;
}

// Under a header, a full line of words gives units, unless it shows that the header was a title.
static Status pass_second_header(Table *table, bool *passed, Error *error) {
    const SampledLine *at = &table->sample->lines[table->first_row];
    *passed = at->cells.count == table->width && is_named_header(table, table->first_row);
    if (*passed && is_label_name(at->cells.items[0]))
        return take_header(table, at->line, error);
    if (*passed)
        table_warn(table, at->line.number, 0, "taken as part of the header, as it has no numbers");
    return STATUS_OK;
}

// Whether the line at `first_row` is a title or a header.
static Status pass_top_line(Table *table, bool *passed, Error *error) {
    const size_t index = table->first_row;
    const SampledLine *at = &table->sample->lines[index];
    const bool has_full_header = table->header.count == table->width && table->width > 0;
    if (has_full_header && table->sample->separator != ' ')
        return pass_second_header(table, passed, error);
    bool is_header = is_named_header(table, index);
    if (!is_header && !has_full_header && at->cells.count + 1 >= table->width &&
        at->cells.count <= table->width && tally_cells(&at->cells, 0).of[CELL_NUMBER] > 0)
        TRY(judge_numbered_header(table, index, &is_header, error));
    *passed = is_header || is_title(table, index);
    return is_header ? take_header(table, at->line, error) : STATUS_OK;
}

// numpy.savetxt makes a comment of its header.
static Status take_commented_header(Table *table, Error *error) {
    const Line comment = table->sample->lines[table->first_row].comment;
    if (table->header.count > 0 || !comment.start)
        return STATUS_OK;
    TRY(cells_split(comment, table->sample->separator, &table->header, error));
    const Tally tally = tally_cells(&table->header, 0);
    // The # is itself the first name in "#,x,y".
    if (table->header.count != table->width || tally.of[CELL_WORD] <= tally_values(tally))
        table->header.count = 0;
    else
        table->last_top_line = comment.number;
    return STATUS_OK;
}

Status find_header(Table *table, Error *error) {
    const Sample *sample = table->sample;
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
    return table->promised_rows ? STATUS_OK : take_commented_header(table, error);
}
