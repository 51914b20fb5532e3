// Verifies the snapshot against a graph that is built from scratch. An edge belongs in it if its
// last update was an insertion, or if it was in the initial graph and had no update. The rebuild is
// timed too, since it is the cost that a dynamic graph avoids.
#include "analytics/dynamic/dynamic.h"

#include "base/clock.h"
#include "base/radix.h"

#include <string.h>

// All the updates, sorted by edge and then by time. Each is packed into a word: its two ends, and
// then a lowest bit that is set for an insertion.
typedef struct {
    uint64_t *words;
    size_t count;
    unsigned shift;
} History;

static Status record(const GraphJob *job, History *history, Error *error) {
    const DynamicParams *params = job->params;
    const DeviceGraph *graph = job->graph;
    const size_t own = graph->inserted.count + graph->deleted.count;
    const size_t most = max_size(own, batches_count(job) * params->batch_size);
    uint32_t *buffer = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, buffer, 2 * params->batch_size, error));
    TRY(WORKSPACE_ARRAY(job->workspace, history->words, 2 * most, error));
    for (size_t number = 0; number < batches_count(job); number++) {
        const VertexPairs batch = batch_at(job, number, buffer);
        for (size_t i = 0; i < batch.count; i++) {
            uint64_t from = batch.ends[2 * i], to = batch.ends[2 * i + 1];
            if (!graph->network.out.directed && from > to)
                SWAP(from, to);
            history->words[history->count++] =
                (from << history->shift | to) << 1 | batch_inserts(number);
        }
    }
    history->words = radix_sort(history->words, history->words + most, history->count, 1,
                                1 + 2 * history->shift);
    return STATUS_OK;
}

// Consumes the updates of all edges up to and including `end`, and appends to `edges` those that
// were last inserted. Returns whether the edge `end` had any update.
static bool take_updates(History *history, uint64_t end, Arc *edges, size_t *count) {
    bool met = false;
    for (; history->count > 0 && *history->words >> 1 <= end; history->words++, history->count--) {
        const uint64_t edge = *history->words >> 1, from = edge >> history->shift;
        met |= edge == end;
        if (*history->words & 1 && (history->count == 1 || history->words[1] >> 1 != edge))
            edges[(*count)++] =
                (Arc){(uint32_t)from, (uint32_t)(edge - (from << history->shift)), 1};
    }
    return met;
}

static Status compare(const GraphAnswer *answer, const Csr *fresh, Error *error) {
    const Csr *snapshot = &answer->graph;
    for (size_t vertex = 0; vertex < fresh->vertices; vertex++) {
        const size_t degree = csr_degree(fresh, vertex);
        if (csr_degree(snapshot, vertex) != degree || (size_t)answer->integers[vertex] != degree ||
            memcmp(csr_row(snapshot, vertex), csr_row(fresh, vertex), degree * sizeof(uint32_t)) !=
                0)
            return FAIL(error, STATUS_WRONG,
                        "vertex %zu has other neighbours than the %zu that a fresh build gives it",
                        vertex, degree);
    }
    return STATUS_OK;
}

Status dynamic_verify(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    GraphAnswer *answer = job->answer;
    History history = {.shift = bits_below(graph->vertices)};
    TRY(record(job, &history, error));
    const double batch = (double)history.count / (double)batches_count(job);
    Arc *edges = NULL;
    size_t count = 0;
    TRY(WORKSPACE_ARRAY(job->workspace, edges, csr_edges(graph) + history.count, error));
    for (size_t from = 0; from < graph->vertices; from++)
        for (const uint32_t *to = csr_row(graph, from); to < csr_row(graph, from + 1); to++)
            if ((graph->directed || from < *to) &&
                !take_updates(&history, from << history.shift | *to, edges, &count))
                edges[count++] = (Arc){(uint32_t)from, *to, 1};
    take_updates(&history, UINT64_MAX, edges, &count);

    Csr fresh = {0};
    const double start = clock_ms();
    Status status = csr_from_arcs((ArcSource){graph->vertices, .directed = graph->directed}, edges,
                                  count, &fresh, error);
    const double rebuild_ms = clock_ms() - start, update_ms = answer_stat(answer, "update_ms");
    if (status == STATUS_OK)
        status = compare(answer, &fresh, error);
    answer_set_stat(answer, "edges", (double)csr_edges(&fresh));
    answer_set_stat(answer, "rebuild_ms", rebuild_ms);
    answer_set_stat(answer, "million_updates_per_s", batch / update_ms / 1e3);
    csr_destroy(&fresh);
    return status;
}
