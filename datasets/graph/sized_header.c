// The headers of Matrix Market and DIMACS, which give the graph's size and count ids from 1.
#include "datasets/graph/edge_line.h"

#include <string.h>

#define IS_ONE_OF(cell, ...) cell_is_one_of(cell, (const char *const[]){__VA_ARGS__, NULL})

static bool starts_with(const char *text, const char *prefix) {
    return strncasecmp(text, prefix, strlen(prefix)) == 0;
}

// Some collections write the banner with a single %.
bool is_market_banner(Line line) {
    const char *first = line.start + strspn(line.start, " \t");
    return starts_with(first, "%%MatrixMarket") || starts_with(first, "%MatrixMarket");
}

bool starts_as_dimacs(Line line) {
    return starts_with(line.start, "p sp ") ||
           (*line.start == 'c' && strchr(" \t\r\n", line.start[1]));
}

static Status split_next_line(EdgeText *text, const char *wanted, Error *error) {
    Line line;
    TRY(edge_text_next_line(text, &line, error));
    if (!line.start)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the file ends before its %s; copy it again", wanted);
    return cells_split(line, ' ', &text->cells, error);
}

static Status take_sizes(EdgeText *text, uint64_t vertices, uint64_t edges, Error *error) {
    if (vertices == 0)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the graph has no vertices; save it again with data");
    text->promise = (Promise){vertices, edges, text->last_line};
    text->first_id = 1;
    text->last_id = vertices;
    return STATUS_OK;
}

// What is wrong with the banner, or NULL.
static const char *banner_fault(const Cells *banner) {
    const Cell layout = cells_at(banner, 2), field = cells_at(banner, 3);
    const Cell symmetry = cells_at(banner, 4);
    if (IS_ONE_OF(layout, "array"))
        return "a dense (array) matrix lists no edges; save it as a sparse (coordinate) one";
    if (IS_ONE_OF(field, "complex"))
        return "complex values cannot be weights; save their magnitudes, or a pattern";
    if (IS_ONE_OF(symmetry, "hermitian"))
        return "a hermitian matrix is not read; save a general or symmetric one of real values";
    if (IS_ONE_OF(symmetry, "skew-symmetric"))
        return "a skew-symmetric matrix has negative weights; save a general or symmetric one";
    if (banner->count == 5 && IS_ONE_OF(banner->items[0], "%%matrixmarket", "%matrixmarket") &&
        IS_ONE_OF(banner->items[1], "matrix") && IS_ONE_OF(layout, "coordinate") &&
        IS_ONE_OF(field, "real", "double", "integer", "unsigned-integer", "pattern") &&
        IS_ONE_OF(symmetry, "general", "symmetric"))
        return NULL;
    return "not a Matrix Market banner; start with \"%%MatrixMarket matrix coordinate\", then "
           "real, integer or pattern, and then general or symmetric";
}

Status market_header_read(EdgeText *text, Error *error) {
    const Cells *cells = &text->cells;
    text->format = EDGES_MARKET;
    TRY(split_next_line(text, "banner", error));
    const char *fault = banner_fault(cells);
    if (fault)
        return FAIL_IN(text->path, text->last_line, 0, error, "%s", fault);
    const bool weighted = !IS_ONE_OF(cells->items[3], "pattern");
    text->directed = IS_ONE_OF(cells->items[4], "general");
    text->columns =
        (EdgeColumns){' ', weighted ? 3 : 2, 0, 1, weighted ? 2 : NO_COLUMN, text->last_line};

    TRY(split_next_line(text, "line of sizes", error));
    uint64_t rows = 0, columns = 0, entries = 0;
    if (cells->count != 3 || !cell_to_count(cells->items[0], &rows) ||
        !cell_to_count(cells->items[1], &columns) || !cell_to_count(cells->items[2], &entries))
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "not a line of sizes; write \"ROWS COLUMNS ENTRIES\" in digits");
    if (rows != columns)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the matrix is %zu by %zu; give a square one, with a row and a column for "
                       "each vertex",
                       (size_t)rows, (size_t)columns);
    return take_sizes(text, rows, entries, error);
}

Status dimacs_header_read(EdgeText *text, Error *error) {
    const Cells *cells = &text->cells;
    text->format = EDGES_DIMACS;
    text->directed = true;
    if (text->pending.start[strspn(text->pending.start, " \t")] == 'c' &&
        text->pending.number == text->lines.lines_read)
        text->pending = (Line){0};
    TRY(split_next_line(text, "problem line", error));
    uint64_t vertices = 0, arcs = 0;
    if (cells->count != 4 || !IS_ONE_OF(cells->items[0], "p") ||
        !IS_ONE_OF(cells->items[1], "sp") || !cell_to_count(cells->items[2], &vertices) ||
        !cell_to_count(cells->items[3], &arcs))
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "not the problem line of a DIMACS graph; write \"p sp VERTICES ARCS\" above "
                       "the arcs");
    text->columns = (EdgeColumns){' ', 4, 1, 2, 3, text->last_line};
    return take_sizes(text, vertices, arcs, error);
}
