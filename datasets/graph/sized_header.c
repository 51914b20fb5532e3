// The headers of Matrix Market and DIMACS, which give the graph's size and count ids from 1.
#include "datasets/graph/edge_line.h"

#include "datasets/text/banner.h"

#include <string.h>

static bool is_dimacs_comment(Line line) {
    return line.start && *line.start == 'c' && strchr(" \t\r\n", line.start[1]);
}

// An edge list's first vertex may be named c, so it takes the problem line to tell.
Status starts_as_dimacs(EdgeText *text, bool *dimacs, Error *error) {
    Line line = text->pending;
    const bool commented = is_dimacs_comment(line);
    while (is_dimacs_comment(line))
        TRY(edge_text_next_line(text, &line, error));
    *dimacs = line.start && strncasecmp(line.start, "p sp ", strlen("p sp ")) == 0;
    return commented ? edge_text_seek(text, 0, error) : STATUS_OK;
}

static Status split_next_line(EdgeText *text, const char *wanted, Error *error) {
    Line line;
    TRY(edge_text_next_line(text, &line, error));
    if (!line.start)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the file ends before its %s; copy it again", wanted);
    return cells_split(line, ' ', &text->cells, error);
}

static Status take_sizes(EdgeText *text, DeclaredSize sizes, Error *error) {
    if (sizes.vertices[0] == 0 || sizes.vertices[1] == 0)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the graph has no vertices; save it again with data");
    text->declared = sizes;
    text->declared.line = text->last_line;
    text->first_id = 1;
    memcpy(text->last_ids, sizes.vertices, sizeof text->last_ids);
    return STATUS_OK;
}

static Status read_banner(EdgeText *text, Banner *banner, Error *error) {
    TRY(split_next_line(text, "banner", error));
    if (banner_parse(&text->cells, banner, error) != STATUS_OK) {
        blame_place(text->path, text->last_line, 0, error);
        return STATUS_BAD_INPUT;
    }
    text->directed &= banner->symmetry == SYMMETRY_GENERAL;
    text->columns =
        (EdgeColumns){' ',       banner->pattern ? 2 : 3, 0, 1, banner->pattern ? NO_COLUMN : 2,
                      NO_COLUMN, .line = text->last_line};
    if (banner->symmetry != SYMMETRY_GENERAL && text->bipartite)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "a symmetric matrix has one set of vertices; drop ids=bipartite");
    if (banner->symmetry != SYMMETRY_SKEW)
        return STATUS_OK;
    return if_weights_are_read(
        text, FAIL_IN(text->path, text->last_line, 0, error,
                      "a skew-symmetric matrix has negative weights, and this algorithm would use "
                      "them; save a general or symmetric one"));
}

Status market_header_read(EdgeText *text, Error *error) {
    const TextCells *cells = &text->cells;
    text->format = EDGES_MARKET;
    Banner banner;
    TRY(read_banner(text, &banner, error));
    TRY(split_next_line(text, "line of sizes", error));
    DeclaredSize sizes = {0};
    const uint64_t *rows = &sizes.vertices[0], *columns = &sizes.vertices[1];
    if (cells->count != (banner.dense ? 2 : 3) ||
        !cell_to_count(cells->items[0], &sizes.vertices[0]) ||
        !cell_to_count(cells->items[1], &sizes.vertices[1]) ||
        (!banner.dense && !cell_to_count(cells->items[2], &sizes.edges)))
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "not a line of sizes; write \"ROWS COLUMNS%s\" in digits",
                       banner.dense ? "" : " ENTRIES");
    if (*rows != *columns && !text->bipartite)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "the matrix is %zu by %zu; give a square one, with a row and a column for "
                       "each vertex, or use --set ids=bipartite to join its rows to its columns",
                       (size_t)*rows, (size_t)*columns);
    const bool skew = banner.symmetry == SYMMETRY_SKEW;
    if (banner.dense)
        text->matrix = (DenseMatrix){*columns, .row = skew,
                                     .triangle = banner.symmetry != SYMMETRY_GENERAL, .skew = skew};
    return take_sizes(text, sizes, error);
}

Status dimacs_header_read(EdgeText *text, Error *error) {
    const TextCells *cells = &text->cells;
    text->format = EDGES_DIMACS;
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
    text->columns = (EdgeColumns){' ', 4, 1, 2, 3, NO_COLUMN, .line = text->last_line};
    return take_sizes(text, (DeclaredSize){{vertices, vertices}, .edges = arcs}, error);
}
