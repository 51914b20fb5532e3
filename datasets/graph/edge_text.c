#include "datasets/graph/edge_text.h"

#include "base/files.h"
#include "datasets/graph/edge_line.h"

#include <stdlib.h>
#include <string.h>

static bool is_comment(const EdgeText *text, Line line) {
    line.start += strspn(line.start, " \t");
    if (text->format == EDGES_DIMACS && *line.start == 'c')
        return true;
    line.start += *line.start == '"'; // a spreadsheet quotes a comment that has a comma
    return *line.start == '%' || line_is_comment(line);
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
        if (!is_comment(text, *line) || is_market_banner(*line))
            return STATUS_OK;
        if (text->lines.lines_read != line->number)
            return FAIL_IN(text->path, line->number, 0, error,
                           "a quote in this comment takes in the lines below it; remove the quote");
        if (text->format == EDGES_LIST)
            list_comment_read(text, *line);
    }
}

Status edge_text_open(Input *input, EdgeText *text, Error *error) {
    *text = (EdgeText){.path = input->path, .last_id = MOST_FILE_ID, .directed = true};
    TRY(lines_open(input, &text->lines, error));
    Line first;
    TRY(edge_text_next_line(text, &first, error));
    if (!first.start)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s holds no edges, only blank lines and comments; save it again with data",
                    text->path);
    text->pending = first;
    if (is_market_banner(first) || has_suffix(text->path, ".mtx"))
        return market_header_read(text, error);
    if (starts_as_dimacs(first) || has_suffix(text->path, ".gr"))
        return dimacs_header_read(text, error);
    return list_header_read(text, error);
}

void edge_text_close(EdgeText *text) {
    lines_close(&text->lines);
    free(text->cells.items);
    *text = (EdgeText){0};
}

// A list may have more lines than its comment says, since SNAP counts some edges once that it gives
// both ways.
static Status check_whole(const EdgeText *text, Error *error) {
    const Promise promise = text->promise;
    if (text->edges >= promise.edges)
        return STATUS_OK;
    return FAIL_IN(text->path, text->last_line, 0, error,
                   "the file ends after %zu of the %zu edges that line %zu promises; copy it "
                   "again if it is cut off, or else correct that line",
                   text->edges, promise.edges, promise.line);
}

static Status next_edge(EdgeText *text, FileEdge *edge, bool *found, Error *error) {
    const size_t length =
        text->pending.start ? 0 : edge_parse_plain(text, lines_ahead(&text->lines), edge);
    *found = true;
    if (length > 0) {
        text->last_line = lines_pass(&text->lines, length);
        return STATUS_OK;
    }
    Line line;
    TRY(edge_text_next_line(text, &line, error));
    *found = line.start != NULL;
    return *found ? edge_parse(text, line, edge, error) : check_whole(text, error);
}

Status edge_text_read(EdgeText *text, EdgeBatch *batch, Error *error) {
    for (batch->count = 0; batch->count < batch->capacity; batch->count++) {
        FileEdge edge = {.weight = 1};
        bool found = false;
        TRY(next_edge(text, &edge, &found, error));
        if (!found)
            break;
        if (++text->edges > text->promise.edges && text->format != EDGES_LIST)
            return FAIL_IN(text->path, text->last_line, 0, error,
                           "more edges than the %zu that line %zu promises; correct that line",
                           text->promise.edges, text->promise.line);
        const uint64_t higher = edge.from > edge.to ? edge.from : edge.to;
        if (higher > text->highest_id) {
            text->highest_id = higher;
            text->highest_line = text->last_line;
        }
        batch->ends[2 * batch->count] = edge.from;
        batch->ends[2 * batch->count + 1] = edge.to;
        batch->weights[batch->count] = edge.weight;
    }
    return STATUS_OK;
}
