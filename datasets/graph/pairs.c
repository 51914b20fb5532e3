#include "datasets/graph/pairs.h"

#include "base/memory.h"
#include "datasets/graph/edge_text.h"

#include <string.h>

// Returns the count of the vertices for an end that is none of them.
static size_t vertex_of_end(const EdgeText *text, const VertexNames *vertices, uint64_t id,
                            size_t end) {
    if (text->named)
        return vertex_of_name(vertices, vertex_name(&text->names->names, id, NULL));
    if (vertices->text) {
        IdText room;
        return vertex_of_name(vertices, vertex_name(&(VertexNames){.first = id}, 0, &room));
    }
    if (vertices->bipartite)
        return vertex_of_id(vertices, end ? id | RIGHT_SIDE : id);
    return vertex_of_id(vertices, vertices_count_from_zero(vertices) ? id - text->first_id : id);
}

static Status refuse_end(const EdgeText *text, const VertexNames *vertices, uint64_t id,
                         Error *error) {
    IdText rooms[2];
    const char *name = text->named ? vertex_name(&text->names->names, id, NULL)
                                   : vertex_name(&(VertexNames){.first = id}, 0, &rooms[0]);
    const char *example = vertex_name(vertices, 0, &rooms[1]);
    return FAIL_IN(
        text->path, text->last_line, 0, error,
        "%s is not one of the graph's %zu vertices, such as %s; correct it, or add it to "
        "the graph",
        cell_excerpt((TextCell){name, strchr(name, '\0'), false}).text, vertices->count,
        cell_excerpt((TextCell){example, strchr(example, '\0'), false}).text);
}

static Status grow(const char *path, VertexPairs *pairs, size_t *capacity, Error *error) {
    *capacity = 2 * *capacity + KIB;
    uint32_t *ends = realloc(pairs->ends, 2 * *capacity * sizeof *ends);
    if (!ends)
        return FAIL(error, STATUS_FAILED, "out of memory for the pairs in %s", path);
    pairs->ends = ends;
    return STATUS_OK;
}

// One at a time, so that a fault has its line. A first line that may be a header is one, if the
// graph has neither of its names.
static Status read_all(EdgeText *text, const VertexNames *vertices, VertexPairs *pairs,
                       Error *error) {
    EdgeBatch one = {(uint64_t[2]){0}, &(float){0}, &(bool){0}, .capacity = 1};
    for (size_t capacity = 0;;) {
        if (pairs->count >= capacity)
            TRY(grow(text->path, pairs, &capacity, error));
        TRY(edge_text_read(text, &one, error));
        if (one.count == 0)
            return pairs->count > 0 || text->edges == 0 ? STATUS_OK
                                                        : refuse_end(text, vertices, 0, error);
        uint32_t *ends = pairs->ends + 2 * pairs->count;
        for (size_t end = 0; end < 2; end++)
            ends[end] = (uint32_t)vertex_of_end(text, vertices, one.ends[end], end);
        const bool lacks[] = {ends[0] == vertices->count, ends[1] == vertices->count};
        if (lacks[0] && lacks[1] && text->edges == 1 && text->first.ambiguity == MAYBE_NAMES)
            continue;
        if (lacks[0] || lacks[1])
            return refuse_end(text, vertices, one.ends[!lacks[0]], error);
        pairs->count++;
    }
}

static Status read_as(const GraphFile *file, const VertexNames *vertices, VertexPairs *pairs,
                      Error *error) {
    InputFile input;
    EdgeText text = {0};
    NameTable names = {0};
    Status status;
    pairs->count = 0;
    TRY_OR_DONE(edge_input_open(file, &input, error));
    TRY_OR_DONE(edge_text_open(file, &input, &names, &text, error));
    TRY_OR_DONE(read_all(&text, vertices, pairs, error));
done:
    edge_text_close(&text);
    name_table_destroy(&names);
    input_close(&input);
    return status;
}

// The keys that the graph's file needed apply to a list that cannot be read without them.
Status pairs_read(const char *path, const GraphFile *graph, const VertexNames *vertices,
                  VertexPairs *pairs, Error *error) {
    *pairs = (VertexPairs){0};
    GraphFile file = {path,
                      .ids = graph->ids == IDS_NAMES ? IDS_NAMES
                             : vertices->text        ? IDS_AUTO
                                                     : IDS_COMPACT,
                      .weights = READ_NO_WEIGHTS};
    const Status status = read_as(&file, vertices, pairs, error);
    if (status != STATUS_BAD_INPUT || !table_params_given(&graph->table))
        return status;
    file.table = graph->table;
    file.table.header = graph->table.header == HEADER_NO ? HEADER_NO : HEADER_AUTO;
    return read_as(&file, vertices, pairs, &(Error){0}) == STATUS_OK ? STATUS_OK : status;
}

static void append(VertexPairs *pairs, size_t from, size_t to) {
    pairs->ends[2 * pairs->count] = (uint32_t)from;
    pairs->ends[2 * pairs->count++ + 1] = (uint32_t)to;
}

Status pairs_of_edges(const Csr *graph, bool with_loops, VertexPairs *pairs, Error *error) {
    *pairs = (VertexPairs){0};
    TRY(ALLOCATE(pairs->ends, 2 * (csr_edges(graph) + (with_loops ? graph->vertices : 0)), error));
    for (size_t from = 0; from < graph->vertices; from++) {
        const uint32_t *to = csr_row(graph, from), *end = csr_row(graph, from + 1);
        for (; to < end && *to < from; to++)
            if (graph->directed)
                append(pairs, from, *to);
        if (with_loops && csr_has_loop(graph, from))
            append(pairs, from, from);
        for (; to < end; to++)
            append(pairs, from, *to);
    }
    return STATUS_OK;
}
