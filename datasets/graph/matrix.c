// Dense adjacency matrices, as tables and in Matrix Market. An entry of 0 is no edge.
#include "datasets/graph/list_sample.h"

#include "base/memory.h"

#include <string.h>

static bool is_same(TextCell a, TextCell b) {
    return cell_length(a) == cell_length(b) && memcmp(a.start, b.start, cell_length(a)) == 0;
}

static bool is_zero(TextCell cell) {
    Number number;
    return cell_length(cell) == 0 ||
           (number_parse(cell.start, cell.end, &number) && number.value == 0);
}

typedef struct {
    const ListSample *sample;
    const TextCells *header; // or NULL
    size_t first;            // in the sample
    size_t labels;           // 1 if a column of them comes first
    size_t size;
} SampledMatrix;

static TextCell entry_at(const SampledMatrix *sampled, size_t row, size_t column) {
    return sample_cell(sampled->sample, sampled->first + row, sampled->labels + column);
}

static TextCell column_label(const SampledMatrix *sampled, size_t column) {
    return cells_at(sampled->header, sampled->header->count - sampled->size + column);
}

static SampledMatrix sampled_matrix(const ListSample *sample) {
    const TextCells *header = sample->header, *row = &sample->lines[sample->first].cells;
    SampledMatrix sampled = {sample, header, sample->first, .size = row->count};
    if (!header)
        return sampled;
    const bool has_corner = cell_length(header->items[0]) == 0 ||
                            (!cell_is_number(row->items[0]) && row->count <= header->count);
    sampled.labels = has_corner || row->count > header->count;
    sampled.size = header->count - has_corner;
    return sampled;
}

typedef struct {
    bool square, labelled; // its rows have the names of its columns
    bool zero_diagonal, binary, symmetric;
} MatrixSigns;

static MatrixSigns find_signs(const SampledMatrix *sampled) {
    const size_t rows = sampled->sample->count - sampled->first;
    MatrixSigns found = {sampled->sample->whole ? rows == sampled->size : rows <= sampled->size,
                         sampled->labels, true, true, true};
    for (size_t row = 0; found.square && row < rows; row++) {
        const TextCell label = sample_cell(sampled->sample, sampled->first + row, 0);
        found.labelled =
            found.labelled && !cell_is_number(label) && is_same(label, column_label(sampled, row));
        found.zero_diagonal &= is_zero(entry_at(sampled, row, row));
        for (size_t column = 0; column < sampled->size; column++) {
            const TextCell entry = entry_at(sampled, row, column);
            found.square &= cell_is_number(entry) || (sampled->labels && !cell_is_name(entry));
            found.binary &= is_zero(entry) || IS_ONE_OF(entry, "1", "1.0");
            found.symmetric &= column >= rows ||
                               is_same(entry, sample_cell(sampled->sample, sampled->first + column,
                                                          sampled->labels + row));
        }
    }
    return found;
}

static Status read_as_matrix(EdgeText *text, const SampledMatrix *sampled, Error *error) {
    text->format = EDGES_MATRIX;
    text->matrix = (DenseMatrix){sampled->size, .column = sampled->size, .labels = sampled->labels};
    text->columns.width = sampled->labels + sampled->size;
    text->declared = (DeclaredSize){{sampled->size, sampled->size}, .line = text->columns.line};
    if (text->bipartite || sampled->size < 2)
        return FAIL_IN(
            text->path, text->columns.line, 0, error,
            "an adjacency matrix has a row and a column for each of two or more vertices; "
            "save any other as an edge list, or in Matrix Market");
    text->named = sampled->header;
    if (text->named)
        TRY(ALLOCATE(text->matrix.ids, sampled->size, error));
    for (size_t i = 0; text->named && i < sampled->size; i++)
        TRY(name_table_add(text->names, "", column_label(sampled, i), &text->matrix.ids[i], error));
    if (!text->named || text->names->names.count >= sampled->size)
        return STATUS_OK;
    return FAIL_IN(text->path, text->columns.line, 0, error,
                   "two columns of the matrix have one name; give each vertex its own");
}

Status matrix_recognise(EdgeText *text, const ListSample *sample, Error *error) {
    const char *chosen = text->file->table.columns;
    const SampledMatrix sampled = sampled_matrix(sample);
    if (chosen)
        return strcmp(chosen, "matrix") == 0 ? read_as_matrix(text, &sampled, error) : STATUS_OK;
    const MatrixSigns found = find_signs(&sampled);
    if (!found.square)
        return STATUS_OK;
    const bool likely = found.zero_diagonal || found.binary;
    if (found.labelled ||
        (sampled.size > MOST_LIST_COLUMNS && (likely || found.symmetric) && !sample->names_ends))
        return read_as_matrix(text, &sampled, error);
    const bool declared =
        !text->directed || text->konect || text->declared.line || sample->names_ends;
    if (sampled.size != MOST_LIST_COLUMNS || !likely || declared)
        return STATUS_OK;
    return FAIL_IN(text->path, text->columns.line, 0, error,
                   "this may be three edges with weights, or the adjacency matrix of three "
                   "vertices; choose with --set columns=%s or --set columns=matrix",
                   sampled.labels ? "2,3,4" : "1,2,3");
}

static Status wrong_length(const EdgeText *text, bool longer, Error *error) {
    return FAIL_IN(
        text->path, text->last_line, 0, error, "the matrix %s than line %zu calls for; %s",
        longer ? "is longer" : "ends sooner", text->declared.line,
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
    const TextCells *cells = &text->cells;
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
    const TextCell label = cells_at(&text->cells, 0);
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
static Status next_in_table(EdgeText *text, TextCell *entry, FileEdge *edge, Error *error) {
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

static Status next_in_market(EdgeText *text, TextCell *entry, FileEdge *edge, Error *error) {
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
    TextCell entry;
    do {
        entry = (TextCell){0};
        TRY((table ? next_in_table : next_in_market)(text, &entry, edge, error));
        *found = entry.start;
    } while (*found && is_zero(entry));
    if (!*found || (text->file->weights == READ_NO_WEIGHTS && cell_is_number(entry)))
        return STATUS_OK;
    return cell_to_weight(text, entry, table ? text->matrix.labels + text->matrix.column : 0,
                          &edge->weight, error);
}
