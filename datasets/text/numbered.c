// Tells a header that has numbers for names from a row.
#include "datasets/text/table.h"

#include <math.h>

// Names like 0.1, 0.2, 0.3 are rounded.
#define STEP_TOLERANCE 1e-6

// Fewer values than this are too few to tell how a file's numbers are written.
enum { LEAST_EVIDENCE = 4, LEAST_SURE_RUN = 3 };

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

// As years or wavelengths do, in at least `least` columns from `first` on.
static bool is_evenly_spaced(const Cells *cells, size_t first, size_t least) {
    double last = 0, step = 0;
    for (size_t column = first; column < cells->count; column++) {
        Number number;
        if (cell_kind(cells->items[column], &number) != CELL_NUMBER)
            return false;
        if (column == first + 1)
            step = number.value - last;
        if (column > first && !(fabs(number.value - last - step) < STEP_TOLERANCE * fabs(step)))
            return false;
        last = number.value;
    }
    return cells->count >= first + least && *cells->items[first].start != '+';
}

// Whether its first cell is empty, unlike most below it.
static bool has_corner(const Table *table, size_t index) {
    return cell_length(cells_at(cells_of(table, index), 0)) == 0 &&
           2 * tally_column(table->sample, index + 1, 0).of[CELL_EMPTY] <
               table->sample->count - index;
}

bool is_pandas_header(const Table *table, size_t index) {
    const Cells *cells = cells_of(table, index);
    double start = 0;
    return has_corner(table, index) && is_run(cells, 1, cells->count, &start) && start == 0;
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
    const bool sure = contrast.end - contrast.first >= LEAST_SURE_RUN;
    if (index + 1 == sample->count ||
        (sure && is_run(cells_of(table, index + 1), contrast.first, contrast.end, &(double){0})))
        return STATUS_OK;
    *is_header = contrast.above_reals;
    if (*is_header)
        table_warn(table, line, 0,
                   "taken as the header 0, 1, ... that pandas writes; if it is a point, write its "
                   "0 as 0.0");
    else if (sure)
        return FAIL_IN(sample->path, line, 0, error,
                       "0, 1, 2, ... may be a point, or the header that pandas writes; remove a "
                       "header (header=False), or write a point's 0 as 0.0");
    else if (!table->of_ids)
        table_warn(table, line, 0,
                   "taken as a point; if it is the header 0, 1, ... that pandas writes, remove it "
                   "(header=False)");
    return STATUS_OK;
}

// A line that is taken as a row may yet have the looks of a header.
static Status check_row_of_numbers(Table *table, size_t index, Contrast contrast, bool spaced,
                                   bool long_run, Error *error) {
    const Sample *sample = table->sample;
    const Cells *cells = cells_of(table, index);
    const Tally tally = tally_cells(cells, 0);
    const size_t line = sample->lines[index].line.number;
    const bool above_names = is_text_column(sample, index + 1, 0);
    if (above_names && sample->separator != ' ' &&
        (is_label_name(cells->items[0]) || has_corner(table, index)))
        return FAIL_IN(sample->path, line, 0, error,
                       "this may be a header of numbers, or a row named \"%s\"; remove a header, "
                       "or rename a row",
                       cell_excerpt(cells->items[0]).text);
    if (above_names && spaced)
        return FAIL_IN(sample->path, line, 0, error,
                       "these evenly spaced numbers may be a header, or a point; remove a header, "
                       "or put + before a point's first value");
    const bool alone_whole =
        contrast.above_reals && tally.whole == tally.of[CELL_NUMBER] && (long_run || above_names);
    if (alone_whole || (spaced && !table->of_ids))
        table_warn(table, line, 0,
                   "taken as a point, though it alone %s; if it is a header, remove it",
                   alone_whole ? "has whole numbers" : "is evenly spaced");
    return STATUS_OK;
}

Status judge_numbered_header(Table *table, size_t index, bool *is_header, Error *error) {
    const Sample *sample = table->sample;
    const Cells *cells = cells_of(table, index);
    const Contrast contrast = contrast_with_rows(table, index);
    const Tally tally = tally_cells(cells, 0);
    double start = 0;
    const bool run = is_run(cells, contrast.first, contrast.end, &start) &&
                     tally.of[CELL_GARBLED] + tally.of[CELL_MISSING] == 0;
    const bool from_zero = run && start == 0 && *cells->items[contrast.first].start == '0';
    const bool long_run = run && contrast.end - contrast.first > 1;
    const bool corner = has_corner(table, index);
    const bool mostly_names = contrast.names > 2 && contrast.names > tally_values(tally);
    const bool above_names = is_text_column(sample, index + 1, 0);
    const bool above_row_numbers =
        sample->count - index > LEAST_EVIDENCE && column_rise(sample, index + 1, 0) == RISE_BY_ONE;
    const bool spaced = index + 1 < sample->count &&
                        is_evenly_spaced(cells, contrast.first, LEAST_EVIDENCE) &&
                        !is_evenly_spaced(cells_of(table, index + 1), contrast.first, 2);
    const bool short_header =
        cells->count < table->width && long_run &&
        (above_names || (from_zero && column_rise(sample, index + 1, 0) == RISE_BY_ONE));
    *is_header =
        contrast.set_off || contrast.label_name || mostly_names || short_header ||
        (corner && (from_zero || long_run || above_row_numbers || (above_names && spaced))) ||
        (contrast.names > 0 && from_zero && long_run);
    if (*is_header || cells->count < table->width)
        return STATUS_OK;
    if (from_zero)
        return judge_run_from_zero(table, index, contrast, is_header, error);
    return check_row_of_numbers(table, index, contrast, spaced, long_run, error);
}
