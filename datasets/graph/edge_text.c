#include "datasets/graph/edge_text.h"

#include "base/files.h"
#include "datasets/graph/edge_line.h"
#include "datasets/text/banner.h"

#include <stdlib.h>
#include <string.h>

// Returns its # or %, or NULL.
static const char *comment_mark(const EdgeText *text, Line line) {
    line.start += strspn(line.start, " \t");
    if (text->format == EDGES_DIMACS && *line.start == 'c')
        return line.start;
    line.start += *line.start == '"'; // a spreadsheet quotes a comment that has a comma
    if (*line.start != '%' && !line_is_comment(line))
        return NULL;
    const bool is_name = text->file->ids == IDS_NAMES && !strchr("#% \t\r\n", line.start[1]);
    return is_name || line_is_banner(line) ? NULL : line.start;
}

static Status pass_comment(EdgeText *text, Line line, const char *mark, Error *error) {
    if (text->lines.lines_read != line.number)
        return FAIL_IN(text->path, line.number, 0, error,
                       "a quote in this comment takes in the lines below it; remove the quote");
    if (text->named && line.number > text->columns.line && !strchr("#% \t\r\n", mark[1])) {
        TRY(cells_split(line, text->columns.separator, &text->cells, error));
        if (text->cells.count == text->columns.width)
            return FAIL_IN(text->path, line.number, 0, error,
                           "this may be a comment, or an edge whose first name starts with %c; put "
                           "a space after the %c, or use --set ids=names",
                           *mark, *mark);
    }
    if (text->columns.width == 0)
        snprintf(text->comment, sizeof text->comment, "%.*s", (int)(line.end - mark - 1), mark + 1);
    comment_read(text, (Line){mark + 1, line.end, line.number});
    return STATUS_OK;
}

Status edge_text_next_line(EdgeText *text, Line *line, Error *error) {
    *line = text->pending;
    text->pending = (Line){0};
    if (line->start)
        return STATUS_OK;
    for (;;) {
        TRY(lines_next(&text->lines, line, error));
        if (!line->start)
            return STATUS_OK;
        text->last_line = line->number;
        if (line_is_blank(*line))
            continue;
        const char *mark = comment_mark(text, *line);
        if (!mark)
            return STATUS_OK;
        TRY(pass_comment(text, *line, mark, error));
    }
}

Status edge_text_seek(EdgeText *text, size_t number, Error *error) {
    InputFile *input = text->lines.input;
    lines_close(&text->lines);
    TRY(lines_open(input, &text->lines, error));
    text->pending = (Line){0};
    Line line;
    do
        TRY(edge_text_next_line(text, &line, error));
    while (line.start && line.number < number);
    text->pending = line;
    return STATUS_OK;
}

static Status read_header(EdgeText *text, Error *error) {
    const GraphFile *file = text->file;
    const bool market = line_is_banner(text->pending) || has_suffix(text->path, ".mtx");
    if (footer_lines(&file->table) > 0)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "footer is for tables of vectors; drop it, and put # before the last lines of %s",
            text->path);
    bool dimacs = has_suffix(text->path, ".gr");
    if (!market && !dimacs)
        TRY(starts_as_dimacs(text, &dimacs, error));
    if (!market && !dimacs)
        return list_header_read(text, error);
    if (file->table.columns || file->table.separator || file->table.header != HEADER_AUTO ||
        file->ids == IDS_NAMES)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is a %s file, and columns, header, separator and ids=names are for tables; "
                    "drop them",
                    text->path, market ? "Matrix Market" : "DIMACS");
    return (market ? market_header_read : dimacs_header_read)(text, error);
}

Status edge_text_open(const GraphFile *file, InputFile *input, NameTable *names, EdgeText *text,
                      Error *error) {
    const IdRange none = {UINT64_MAX, 0};
    *text = (EdgeText){file,
                       file->path,
                       names,
                       .lines.input = input,
                       .columns = {.weight = NO_COLUMN, .type = NO_COLUMN},
                       .last_ids = {MOST_FILE_ID, MOST_FILE_ID},
                       .directed = file->ids != IDS_BIPARTITE,
                       .bipartite = file->ids == IDS_BIPARTITE,
                       .ids = none,
                       .later_ids = none};
    TRY(edge_text_seek(text, 0, error));
    if (!text->pending.start)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds no edges, only blank lines and comments; save it again with data, or "
                    "use --set ids=names if its names start with #",
                    text->path);
    TRY(read_header(text, error));
    EdgeColumns *columns = &text->columns;
    text->weighted |= columns->weight != NO_COLUMN || text->matrix.size;
    if (file->weights == READ_NO_WEIGHTS)
        columns->weight = NO_COLUMN;
    text->quick = !text->named && !text->matrix.size && !columns->attribute && !file->table.decimal;
    return STATUS_OK;
}

void edge_text_close(EdgeText *text) {
    lines_close(&text->lines);
    free(text->cells.items);
    free(text->matrix.ids);
    *text = (EdgeText){0};
}

// A list may have more lines than its comment says, since SNAP counts some edges once that it gives
// both ways.
static Status check_whole(const EdgeText *text, Error *error) {
    const DeclaredSize declared = text->declared;
    if (text->edges >= declared.edges)
        return STATUS_OK;
    return FAIL_IN(text->path, text->last_line, 0, error,
                   "the file ends after %zu of the %zu edges that line %zu promises; copy it "
                   "again if it is cut off, or else correct that line",
                   text->edges, (size_t)declared.edges, declared.line);
}

static Status next_edge(EdgeText *text, FileEdge *edge, bool *found, Error *error) {
    const bool quick = text->quick && !text->pending.start;
    const size_t length = quick ? edge_parse_plain(text, edge) : 0;
    *found = true;
    if (length > 0) {
        text->last_line = lines_pass(&text->lines, length);
    } else if (text->matrix.size) {
        return matrix_next_edge(text, edge, found, error);
    } else {
        Line line;
        TRY(edge_text_next_line(text, &line, error));
        *found = line.start != NULL;
        TRY(*found ? edge_parse(text, line, edge, error) : check_whole(text, error));
    }
    if (!*found || text->format == EDGES_LIST || text->edges < text->declared.edges)
        return STATUS_OK;
    return FAIL_IN(text->path, text->last_line, 0, error,
                   "more edges than the %zu that line %zu promises; correct that line",
                   (size_t)text->declared.edges, text->declared.line);
}

static inline void note_ids(EdgeText *text, FileEdge edge) {
    const IdRange own = {min_size(edge.from, edge.to), max_size(edge.from, edge.to)};
    if (own.highest > text->ids.highest) {
        text->ids.highest = own.highest;
        text->highest_line = text->last_line;
    }
    text->ids.lowest = min_size(text->ids.lowest, own.lowest);
    FirstLine *first = &text->first;
    if (first->ambiguity == SURELY_EDGE || text->edges == 0)
        return;
    text->later_ids = (IdRange){min_size(text->later_ids.lowest, own.lowest),
                                max_size(text->later_ids.highest, own.highest)};
    const uint64_t moved[] = {edge.from, edge.to - 1}; // from pandas' 0,1
    if (text->edges == 1)
        memcpy(first->steps, moved, sizeof moved);
    const bool star = moved[1] == 0 && first->steps[1] == 0;
    first->irregular |= !star && (moved[0] != text->edges * first->steps[0] ||
                                  moved[1] != text->edges * first->steps[1]);
}

Status edge_text_read(EdgeText *text, EdgeBatch *batch, Error *error) {
    const uint64_t side = text->bipartite && !text->named ? RIGHT_SIDE : 0;
    for (batch->count = 0; batch->count < batch->capacity; batch->count++) {
        FileEdge edge = {.weight = 1};
        bool found = false;
        TRY(next_edge(text, &edge, &found, error));
        if (!found)
            break;
        edge.to |= side;
        note_ids(text, edge);
        text->edges++;
        text->mutual += edge.mutual;
        batch->ends[2 * batch->count] = edge.from;
        batch->ends[2 * batch->count + 1] = edge.to;
        batch->weights[batch->count] = edge.weight;
        batch->mutual[batch->count] = edge.mutual;
    }
    return STATUS_OK;
}
