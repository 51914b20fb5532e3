#include "vectors/scorer.h"

#include <string.h>

Scorer scorer_in(Arena *arena, const VectorStore *store) {
    const Vectors *rows = &store->host.rows;
    const size_t widened = rows->element == ELEMENT_FLOAT32 ? 0 : rows->dim;
    Scorer scorer = {.store = store,
                     .rows = {rows->values, store->factors, rows->dim, store->host.scales != NULL,
                              rows->element}};
    scorer.scaled = arena_take(arena, rows->dim, sizeof(float));
    scorer.widened_query = arena_take(arena, rows->dim, sizeof(float));
    scorer.widened_points = arena_take(arena, PANEL_WIDTH * widened, sizeof(float));
    return scorer;
}

void scorer_set_query(Scorer *scorer, const float *query) {
    const Space *space = &scorer->store->frame->space;
    scorer->query = query;
    scorer->coded = NULL;
    scorer->scale = space_query_scale(space, query);
    const double factor = space->metric == METRIC_EUCLIDEAN ? scorer->store->factors[0]
                          : scorer->scale == 0              ? NAN
                                                            : scorer->scale;
    for (size_t d = 0; d < space->dim; d++)
        scorer->scaled[d] = (float)(query[d] * factor);
}

void scorer_set_query_row(Scorer *scorer, const Vectors *queries, size_t row) {
    scorer_set_query(
        scorer, cpu_widened_row(scorer->store->host.kernels, queries, row, scorer->widened_query));
}

void scorer_pack(const Scorer *scorer, const int32_t *places, size_t count, float *panels) {
    const VectorStore *store = scorer->store;
    const size_t dim = scorer->rows.dim;
    const float *origin = memset(scorer->scaled, 0, dim * sizeof(float));
    scorer_prefetch(scorer, places, count);
    for (size_t first = 0; first < count; first += PANEL_WIDTH) {
        size_t lanes[PANEL_WIDTH];
        float factors[PANEL_WIDTH], unused_norms[PANEL_WIDTH];
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
            lanes[lane] = (size_t)places[min_size(first + lane, count - 1)];
            factors[lane] = vector_store_factor(store, lanes[lane]);
        }
        cpu_points_pack(&store->host, lanes, factors, origin, scorer->widened_points,
                        panels + first * dim, unused_norms);
    }
}

void scorer_rerank(const Scorer *scorer, const int32_t *places, size_t count, bool as_ids,
                   Candidate *heap, Neighbours *row) {
    const CpuPoints *points = &scorer->store->host;
    for (size_t i = 0; i < row->k; i++)
        heap[i] = NO_CANDIDATE;
    for (size_t i = 0; i < count; i++) {
        const size_t place = (size_t)places[i];
        const Candidate candidate = {cpu_points_distance(points, place, scorer->query,
                                                         scorer->scale, scorer->widened_points),
                                     as_ids ? cpu_points_id(points, place) : (uint32_t)place};
        if (candidate_before(candidate, heap[0]))
            top_k_replace_worst(heap, row->k, candidate);
    }
    top_k_drain(heap, points->space, row);
}
