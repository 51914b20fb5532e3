// Dense adjacency matrices, as tables and in Matrix Market. An entry of 0 is no edge.
#include "datasets/graph/list_sample.h"

#include "base/memory.h"

#include <string.h>

static bool is_same(Cell a, Cell b) {
    return cell_length(a) == cell_length(b) && memcmp(a.start, b.start, cell_length(a)) == 0;
}

static bool is_zero(Cell cell) {
    Number number;
    return cell_length(cell) == 0 ||
           (number_parse(cell.start, cell.end, &number) && number.value == 0);
}

typedef struct {
    const ListSample *sample;
    const Cells *header; // or NULL
    size_t first;        // in the sample
    size_t labels;       // 1 if a column of them comes first
    size_t size;
} Grid;

static Cell entry_at(const Grid *grid, size_t row, size_t column) {
    return sample_cell(grid->sample, grid->first + row, grid->labels + column);
}

static Cell column_label(const Grid *grid, size_t column) {
    return cells_at(grid->header, grid->header->count - grid->size + column);
}

static Grid grid_of(const ListSample *sample) {
    const Cells *header = sample->header, *row = &sample->lines[sample->first].cells;
    Grid grid = {sample, header, sample->first, .size = row->count};
    if (!header)
        return grid;
    const bool has_corner = cell_length(header->items[0]) == 0 ||
                            (!cell_is_number(row->items[0]) && row->count <= header->count);
    grid.labels = has_corner || row->count > header->count;
    grid.size = header->count - has_corner;
    return grid;
}

typedef struct {
    bool square, labelled; // its rows have the names of its columns
    bool zero_diagonal, binary, symmetric;
} Evidence;

static Evidence gather_evidence(const Grid *grid) {
    const size_t rows = grid->sample->count - grid->first;
    Evidence found = {grid->sample->whole ? rows == grid->size : rows <= grid->size, grid->labels,
                      true, true, true};
    for (size_t row = 0; found.square && row < rows; row++) {
        const Cell label = sample_cell(grid->sample, grid->first + row, 0);
        found.labelled =
            found.labelled && !cell_is_number(label) && is_same(label, column_label(grid, row));
        found.zero_diagonal &= is_zero(entry_at(grid, row, row));
        for (size_t column = 0; column < grid->size; column++) {
            const Cell entry = entry_at(grid, row, column);
            found.square &= cell_is_number(entry) || (grid->labels && !cell_is_name(entry));
            found.binary &= is_zero(entry) || IS_ONE_OF(entry, "1", "1.0");
            found.symmetric &=
                column >= rows ||
                is_same(entry, sample_cell(grid->sample, grid->first + column, grid->labels + row));
        }
    }
    return found;
}

static Status adopt(EdgeText *text, const Grid *grid, Error *error) {
    text->format = EDGES_MATRIX;
    text->matrix = (DenseMatrix){grid->size, .column = grid->size, .labels = grid->labels};
    text->columns.width = grid->labels + grid->size;
    text->promise = (Promise){{grid->size, grid->size}, .line = text->columns.line};
    if (text->bipartite || grid->size < 2)
        return FAIL_IN(
            text->path, text->columns.line, 0, error,
            "an adjacency matrix has a row and a column for each of two or more vertices; "
            "save any other as an edge list, or in Matrix Market");
    text->named = grid->header;
    if (text->named)
        TRY(ALLOCATE(text->matrix.ids, grid->size, error));
    for (size_t i = 0; text->named && i < grid->size; i++)
        TRY(name_table_add(text->names, "", column_label(grid, i), &text->matrix.ids[i], error));
    if (!text->named || text->names->names.count >= grid->size)
        return STATUS_OK;
    return FAIL_IN(text->path, text->columns.line, 0, error,
                   "two columns of the matrix have one name; give each vertex its own");
}

Status matrix_recognise(EdgeText *text, const ListSample *sample, Error *error) {
    const char *chosen = text->file->table.columns;
    const Grid grid = grid_of(sample);
    if (chosen)
        return strcmp(chosen, "matrix") == 0 ? adopt(text, &grid, error) : STATUS_OK;
    const Evidence found = gather_evidence(&grid);
    if (!found.square)
        return STATUS_OK;
    const bool likely = found.zero_diagonal || found.binary;
    if (found.labelled ||
        (grid.size > MOST_LIST_COLUMNS && (likely || found.symmetric) && !sample->names_ends))
        return adopt(text, &grid, error);
    const bool declared =
        !text->directed || text->konect || text->promise.line || sample->names_ends;
    if (grid.size != MOST_LIST_COLUMNS || !likely || declared)
        return STATUS_OK;
    return FAIL_IN(text->path, text->columns.line, 0, error,
                   "this may be three edges with weights, or the adjacency matrix of three "
                   "vertices; choose with --set columns=%s or --set columns=matrix",
                   grid.labels ? "2,3,4" : "1,2,3");
}

static Status wrong_length(const EdgeText *text, bool longer, Error *error) {
    return FAIL_IN(
        text->path, text->last_line, 0, error, "the matrix %s than line %zu calls for; %s",
        longer ? "is longer" : "ends sooner", text->promise.line,
        longer ? "give it a row and a column for each vertex" : "copy it again if it is cut off");
}

// Splits the next line, which must be there just if `wanted`.
static Status next_cells(EdgeText *text, bool wanted, size_t width, Error *error) {
    Line line;
    TRY(edge_text_next_line(text, &line, error));
    if (wanted != (line.start != NULL))
        return wrong_length(text, line.start, error);
    if (!wanted)
        return STATUS_OK;
    const Cells *cells = &text->cells;
    TRY(cells_split(line, text->columns.separator, &text->cells, error));
    if (cells->count <= width && cells->count + cells->padding >= width)
        return STATUS_OK;
    return FAIL_IN(text->path, line.number, 0, error,
                   "%zu columns, where the matrix has %zu; give every line the same", cells->count,
                   width);
}

// R numbers the rows, whatever the columns are called.
static Status check_label(const EdgeText *text, Error *error) {
    const DenseMatrix *matrix = &text->matrix;
    const Cell label = cells_at(&text->cells, 0);
    uint64_t number = 0;
    if (cell_to_count(label, &number) && (number == matrix->row || number + 1 == matrix->row))
        return STATUS_OK;
    TRY(name_table_add(text->names, "", label, &number, error));
    if (number == matrix->ids[matrix->row - 1])
        return STATUS_OK;
    return FAIL_IN(
        text->path, text->last_line, 1, error,
        "the matrix's row %zu is \"%s\", and its column %zu is not; put both in one order",
        matrix->row, cell_excerpt(label).text, matrix->row);
}

// Each of these two gives the next entry, with no `start` past the last, and its ends. In a table,
// `row` counts the lines that have been split.
static Status next_in_table(EdgeText *text, Cell *entry, FileEdge *edge, Error *error) {
    DenseMatrix *matrix = &text->matrix;
    if (matrix->column == matrix->size) {
        TRY(next_cells(text, matrix->row < matrix->size, text->columns.width, error));
        if (matrix->row == matrix->size)
            return STATUS_OK;
        matrix->row++;
        matrix->column = 0;
        if (matrix->labels)
            TRY(check_label(text, error));
    }
    edge->from = matrix->ids ? matrix->ids[matrix->row - 1] : matrix->row - 1;
    edge->to = matrix->ids ? matrix->ids[matrix->column] : matrix->column;
    *entry = cells_at(&text->cells, matrix->labels + matrix->column++);
    return STATUS_OK;
}

static Status next_in_market(EdgeText *text, Cell *entry, FileEdge *edge, Error *error) {
    DenseMatrix *matrix = &text->matrix;
    while (matrix->row >= text->last_ids[0] && matrix->column < matrix->size) {
        matrix->column++;
        matrix->row = matrix->triangle ? matrix->column + matrix->skew : 0;
    }
    TRY(next_cells(text, matrix->column < matrix->size, 1, error));
    if (matrix->column == matrix->size)
        return STATUS_OK;
    edge->from = ++matrix->row;
    edge->to = matrix->column + 1;
    *entry = cells_at(&text->cells, 0);
    return STATUS_OK;
}

Status matrix_next_edge(EdgeText *text, FileEdge *edge, bool *found, Error *error) {
    const bool table = text->format == EDGES_MATRIX;
    Cell entry;
    do {
        entry = (Cell){0};
        TRY((table ? next_in_table : next_in_market)(text, &entry, edge, error));
        *found = entry.start;
    } while (*found && is_zero(entry));
    if (!*found || (text->file->weights == READ_NO_WEIGHTS && cell_is_number(entry)))
        return STATUS_OK;
    return cell_to_weight(text, entry, table ? text->matrix.labels + text->matrix.column : 0,
                          &edge->weight, error);
}
