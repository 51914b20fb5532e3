#include "datasets/graph/pairs.h"

#include "base/memory.h"
#include "datasets/graph/edge_text.h"

#include <inttypes.h>

static Status find_vertex(const EdgeText *text, const FileGraph *graph, uint64_t id,
                          uint32_t *vertex, Error *error) {
    const size_t vertices = graph->csr.vertices;
    const size_t place = graph->ids ? vertex_of_id(graph->ids, vertices, id) : id - text->first_id;
    if (place >= vertices)
        return FAIL_IN(text->path, text->last_line, 0, error,
                       "%" PRIu64 " is not one of the graph's %zu vertices; correct it, or add it "
                       "to the graph",
                       id, vertices);
    *vertex = (uint32_t)place;
    return STATUS_OK;
}

static Status grow(const char *path, Pairs *pairs, size_t *capacity, Error *error) {
    *capacity = 2 * *capacity + KIB;
    uint32_t *ends = realloc(pairs->ends, 2 * *capacity * sizeof *ends);
    if (!ends)
        return FAIL(error, STATUS_FAILED, "out of memory for the pairs in %s", path);
    pairs->ends = ends;
    return STATUS_OK;
}

// One at a time, so that a fault has its line.
static Status read_all(EdgeText *text, const FileGraph *graph, Pairs *pairs, Error *error) {
    EdgeBatch one = {(uint64_t[2]){0}, &(float){0}, .capacity = 1};
    for (size_t capacity = 0;; pairs->count++) {
        if (pairs->count >= capacity)
            TRY(grow(text->path, pairs, &capacity, error));
        TRY(edge_text_read(text, &one, error));
        if (one.count == 0)
            return STATUS_OK;
        for (size_t end = 0; end < 2; end++)
            TRY(find_vertex(text, graph, one.ends[end], &pairs->ends[2 * pairs->count + end],
                            error));
    }
}

Status pairs_read(const char *path, const FileGraph *graph, Pairs *pairs, Error *error) {
    *pairs = (Pairs){0};
    Input input;
    EdgeText text = {0};
    Status status;
    TRY_OR_DONE(input_open(path, &input, error));
    TRY_OR_DONE(edge_text_open(&input, &text, error));
    text.columns.weight = NO_COLUMN; // so a third column may hold a note or a time
    TRY_OR_DONE(read_all(&text, graph, pairs, error));
done:
    edge_text_close(&text);
    input_close(&input);
    return status;
}

Status pairs_of_edges(const Csr *graph, Pairs *pairs, Error *error) {
    *pairs = (Pairs){0};
    TRY(ALLOCATE(pairs->ends, 2 * csr_edges(graph), error));
    for (size_t from = 0; from < graph->vertices; from++) {
        for (const uint32_t *to = csr_row(graph, from); to < csr_row(graph, from + 1); to++) {
            if (!graph->directed && *to < from)
                continue;
            pairs->ends[2 * pairs->count] = (uint32_t)from;
            pairs->ends[2 * pairs->count++ + 1] = *to;
        }
    }
    return STATUS_OK;
}
