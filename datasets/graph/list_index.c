// Tells an index before two ends from the sources of a weighted path, ring or tree, which count up
// too.
#include "datasets/graph/list_table.h"

#include <math.h>

// Fewer rows than this fall into a pattern by chance.
enum { LEAST_TELLING_ROWS = 8 };

// The first three columns of the sample.
typedef struct {
    double at[MOST_LIST_LINES][3];
    size_t count;
} SampledRows;

static SampledRows rows_of(const ListSample *sample) {
    SampledRows rows = {.count = sample->count - sample->first};
    for (size_t i = 0; i < rows.count; i++) {
        for (size_t column = 0; column < 3; column++) {
            const TextCell cell = sample_cell(sample, sample->first + i, column);
            Number number;
            rows.at[i][column] = number_parse(cell.start, cell.end, &number) ? number.value : NAN;
        }
    }
    return rows;
}

// Whether in most rows the column is one more than the column before it.
static bool steps_up(const SampledRows *rows, size_t column) {
    size_t steps = 0;
    for (size_t i = 0; i < rows->count; i++)
        steps += rows->at[i][column] == rows->at[i][column - 1] + 1;
    return 2 * steps > rows->count;
}

// As edges, the last two columns would have few loops or repeats, and targets enough.
static bool may_end_with_edges(const SampledRows *rows) {
    size_t faults = 0, targets = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->at[i];
        bool faulty = row[1] == row[2], known = false;
        for (size_t j = 0; j < i; j++) {
            known |= rows->at[j][2] == row[2];
            faulty |= rows->at[j][2] == row[2] && rows->at[j][1] == row[1];
        }
        faults += faulty;
        targets += !known;
    }
    return LEAST_TELLING_ROWS * faults <= rows->count && targets * targets >= rows->count;
}

// Whether the last column rises wherever the middle one stays, as targets do and weights do not.
static bool ends_sorted(const SampledRows *rows) {
    size_t ties = 0;
    for (size_t i = 1; i < rows->count; i++) {
        if (rows->at[i][1] != rows->at[i - 1][1])
            continue;
        if (rows->at[i][2] <= rows->at[i - 1][2])
            return false;
        ties++;
    }
    return ties >= LEAST_TELLING_ROWS && ties + 1 < rows->count; // a star is all ties
}

// Whether the rows give each vertex an edge and its weight, with nothing to suggest an index. A
// tree's root may be its own parent, at a weight of 0.
static bool has_an_edge_for_each_vertex(const SampledRows *rows) {
    bool tree = true, near = true;
    for (size_t i = 0; i < rows->count; i++) {
        const double *row = rows->at[i];
        if (row[1] == row[0] && row[2] != 0)
            return false;
        tree &= row[1] <= row[0];
        near &= row[1] <= 2 * (double)rows->count;
    }
    if (rows->count < LEAST_TELLING_ROWS)
        return near;
    return tree ? !ends_sorted(rows) : steps_up(rows, 1) && !steps_up(rows, 2);
}

// pandas and R write an index unless told not to. Between spaces one is rarer, so there the other
// columns have to suggest it too.
bool may_start_with_index(const ListTable *table) {
    const ListSample *sample = table->sample;
    const ListColumn *columns = table->columns;
    const TextCell first = sample_cell(sample, sample->first, 0);
    if (table->count < 3 || !may_hold_ends(&columns[2]) || columns[2].contents.timestamps)
        return false;
    if (columns[0].contents.timestamps && !columns[1].contents.timestamps)
        return true;
    if (first.quoted && cell_is_number(first) && !sample_cell(sample, sample->first, 1).quoted)
        return true;
    const SampledRows rows = rows_of(sample);
    if (rows.count < 3 || !columns[0].contents.counts_up)
        return false;
    if (table->text->columns.separator != ' ')
        return !steps_up(&rows, 1) || steps_up(&rows, 2);
    return columns[2].contents.kind == HOLDS_INTEGERS && may_end_with_edges(&rows) &&
           !has_an_edge_for_each_vertex(&rows);
}
