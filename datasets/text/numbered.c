// Tells a header that has numbers for names from a row.
#include "datasets/text/table.h"

#include <math.h>

// Names like 0.1, 0.2, 0.3 are rounded.
#define STEP_TOLERANCE 1e-6

// Fewer values than this are too few to tell how a file's numbers are written.
enum { LEAST_EVIDENCE = 4, LEAST_SURE_RUN = 3 };

enum { FIRST_YEAR = 1900, LAST_YEAR = 2100 };

// Whether the cells from `first` on count up by one, and from what.
static bool is_run(const TextCells *cells, size_t first, size_t end, double *start) {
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
static bool is_evenly_spaced(const TextCells *cells, size_t first, size_t least) {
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

// Whether the cells from `first` on are all years, which rise or else fall.
static bool are_years(const TextCells *cells, size_t first) {
    double last = 0;
    size_t rises = 0, falls = 0;
    for (size_t column = first; column < cells->count; column++) {
        Number number;
        if (cell_kind(cells->items[column], &number) != CELL_NUMBER || !number.whole ||
            number.value < FIRST_YEAR || number.value > LAST_YEAR)
            return false;
        rises += column > first && number.value >= last;
        falls += column > first && number.value <= last;
        last = number.value;
    }
    return first < cells->count && (rises == 0 || falls == 0);
}

// Years stand out where few lines below have them too; and a single one, beside a name, where none.
static bool has_years_alone(const TextTable *table, size_t index, size_t first, bool above_names) {
    const TextCells *cells = cells_of(table, index);
    const size_t below = table->sample->count - index - 1;
    size_t alike = 0;
    if (table->of_ids || below == 0 || !are_years(cells, first))
        return false;
    for (size_t i = 1; i <= below; i++)
        alike += are_years(cells_of(table, index + i), first);
    return cells->count - first > 1 ? LEAST_EVIDENCE * alike < below : above_names && alike == 0;
}

// Whether its first cell is empty, unlike most below it.
static bool has_corner(const TextTable *table, size_t index) {
    return cell_length(cells_at(cells_of(table, index), 0)) == 0 &&
           2 * count_column(table->sample, index + 1, 0).of[CELL_EMPTY] <
               table->sample->count - index;
}

bool is_pandas_header(const TextTable *table, size_t index) {
    const TextCells *cells = cells_of(table, index);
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

static Contrast contrast_with_rows(const TextTable *table, size_t index) {
    const TextCells *cells = cells_of(table, index);
    const size_t shift = table->width - cells->count, below = table->sample->count - index - 1;
    Contrast contrast = {.set_off = below > 0};
    size_t reals = 0;
    for (size_t column = 0; column < cells->count; column++) {
        const TextCell cell = cells->items[column];
        const CellCounts counts = count_column(table->sample, index + 1, column + shift);
        Number number;
        const CellKind kind = cell_kind(cell, &number);
        if (kind == CELL_NUMBER) {
            contrast.first = contrast.end ? contrast.first : column;
            contrast.end = column + 1;
            contrast.set_off &= cell.quoted && counts.quoted == 0;
            reals += number.whole && counts.whole == 0 ? counts.of[CELL_NUMBER] : 0;
        } else if (kind == CELL_WORD && counts.of[CELL_NUMBER] > counts.of[CELL_WORD] &&
                   counts.of[CELL_WORD] == 0) {
            contrast.names++;
            contrast.label_name |= is_label_name(cell);
        }
    }
    contrast.set_off &= contrast.end > 0;
    contrast.above_reals = reals >= LEAST_EVIDENCE;
    return contrast;
}

// Whether the next two lines count on from this one by equal steps, as a reshaped range does.
static bool is_continued(const TextTable *table, size_t index, Contrast contrast) {
    double step = 0, start = 0;
    return is_run(cells_of(table, index + 1), contrast.first, contrast.end, &step) && step != 0 &&
           (index + 2 == table->sample->count ||
            (is_run(cells_of(table, index + 2), contrast.first, contrast.end, &start) &&
             start == 2 * step));
}

// pandas names its columns 0, 1, 2 and so on, which a point may be too.
static LineGuess guess_run_from_zero(const TextTable *table, size_t index, Contrast contrast) {
    const bool sure = contrast.end - contrast.first >= LEAST_SURE_RUN;
    if (index + 1 == table->sample->count || (sure && is_continued(table, index, contrast)))
        return (LineGuess){LINE_ROW, NULL};
    return (LineGuess){contrast.above_reals ? LINE_HEADER
                       : sure               ? LINE_EITHER
                                            : LINE_ROW,
                       "it counts from 0, as the header that pandas writes does"};
}

// A line that is no sure header may yet have the looks of one.
static LineGuess guess_row_of_numbers(const TextTable *table, size_t index, Contrast contrast,
                                      bool spaced, bool long_run) {
    const TextCells *cells = cells_of(table, index);
    const CellCounts counts = count_cells(cells, 0);
    const bool above_names = is_text_column(table->sample, index + 1, 0);
    if (above_names && table->sample->separator != ' ' &&
        (is_label_name(cells->items[0]) || has_corner(table, index)))
        return (LineGuess){LINE_EITHER, "its first cell is unlike the name of a row"};
    if (has_years_alone(table, index, contrast.first, above_names))
        return (LineGuess){LINE_EITHER, "its numbers look like years"};
    if (spaced)
        return (LineGuess){above_names ? LINE_EITHER : LINE_ROW, "its numbers are evenly spaced"};
    const bool alone_whole =
        contrast.above_reals && counts.whole == counts.of[CELL_NUMBER] && (long_run || above_names);
    return (LineGuess){LINE_ROW, alone_whole ? "it alone has whole numbers" : NULL};
}

LineGuess guess_numbered_line(const TextTable *table, size_t index) {
    const TableSample *sample = table->sample;
    const TextCells *cells = cells_of(table, index);
    const Contrast contrast = contrast_with_rows(table, index);
    const CellCounts counts = count_cells(cells, 0);
    double start = 0;
    const bool run = is_run(cells, contrast.first, contrast.end, &start) &&
                     counts.of[CELL_MALFORMED] + counts.of[CELL_MISSING] == 0;
    const bool from_zero = run && start == 0 && *cells->items[contrast.first].start == '0';
    const bool long_run = run && contrast.end - contrast.first > 1;
    const bool corner = has_corner(table, index);
    const bool mostly_names = contrast.names > 2 && contrast.names > counted_values(counts);
    const bool above_names = is_text_column(sample, index + 1, 0);
    const bool above_row_numbers =
        sample->count - index > LEAST_EVIDENCE && column_rise(sample, index + 1, 0) == RISE_BY_ONE;
    const bool spaced = index + 1 < sample->count &&
                        is_evenly_spaced(cells, contrast.first, LEAST_EVIDENCE) &&
                        !is_evenly_spaced(cells_of(table, index + 1), contrast.first, 2);
    const bool short_header =
        cells->count < table->width && long_run &&
        (above_names || (from_zero && column_rise(sample, index + 1, 0) == RISE_BY_ONE));
    const bool is_header =
        contrast.set_off || contrast.label_name || mostly_names || short_header ||
        (corner && (from_zero || long_run || above_row_numbers || (above_names && spaced))) ||
        (contrast.names > 0 && from_zero && long_run);
    if (is_header || cells->count < table->width)
        return (LineGuess){is_header ? LINE_HEADER : LINE_ROW, NULL};
    return from_zero ? guess_run_from_zero(table, index, contrast)
                     : guess_row_of_numbers(table, index, contrast, spaced, long_run);
}
