#include "clustering/model/lookup.h"

#include "kernels/cpu/top_k.h"

#include <string.h>

static Space space_of(const ClusterModel *model) {
    return (Space){.metric = model->metric, .dim = model->items.fitted.dim};
}

// `query_scale` is the query's space_scale().
static double distance_to(const ClusterModel *model, const float *vector, const float *query,
                          double query_scale) {
    const Space space = space_of(model);
    return cpu_scaled_distance(&model->kernels, &space, vector, space_scale(&space, vector), query,
                               query_scale);
}

double model_squared_distance(const ClusterModel *model, const float *vector, const float *other) {
    const Space space = space_of(model);
    return distance_to(model, vector, other, space_scale(&space, other));
}

float model_distance(const ClusterModel *model, const float *vector, const float *other) {
    const Space space = space_of(model);
    return space_reported_distance(&space, model_squared_distance(model, vector, other));
}

// The k nearest to one query among the vectors offered so far.
typedef struct {
    const ClusterModel *model;
    Space space;
    const float *query;
    double scale;
    Neighbours *found;
    Candidate *best;
} Ranking;

static Status ranking_start(const ClusterModel *model, const float *query, Neighbours *found,
                            Ranking *ranking, Error *error) {
    const Space space = space_of(model);
    *ranking = (Ranking){model, space, query, space_scale(&space, query), found, NULL};
    TRY(ALLOCATE(ranking->best, found->k, error));
    for (size_t place = 0; place < found->k; place++)
        ranking->best[place] = NO_CANDIDATE;
    return STATUS_OK;
}

static void ranking_offer(Ranking *ranking, const float *vector, size_t id) {
    const Candidate candidate = {
        distance_to(ranking->model, vector, ranking->query, ranking->scale), (uint32_t)id};
    if (candidate_before(candidate, ranking->best[0]))
        top_k_replace_worst(ranking->best, ranking->found->k, candidate);
}

static void ranking_finish(Ranking *ranking) {
    top_k_drain(ranking->best, &ranking->space, ranking->found);
    free(ranking->best);
}

Status model_similar(const ClusterModel *model, size_t cluster, Neighbours *found, Error *error) {
    const Matrix *centroids = &model->centroids;
    Ranking ranking;
    TRY(ranking_start(model, matrix_row(centroids, cluster), found, &ranking, error));
    for (size_t other = 0; other < centroids->rows; other++)
        if (other != cluster)
            ranking_offer(&ranking, matrix_row(centroids, other), other);
    ranking_finish(&ranking);
    return STATUS_OK;
}

// The clusters that hold the relatives, the item's own first.
static Status choose_clusters(const ClusterModel *model, Relatives relatives, Neighbours *chosen,
                              Error *error) {
    const size_t others = min_size(relatives.similar, model->centroids.rows - 1);
    TRY(neighbours_create(1, 1 + others, chosen, error));
    chosen->ids[0] = model->members.labels[relatives.item];
    if (others == 0)
        return STATUS_OK;
    return model_similar(model, (size_t)chosen->ids[0],
                         &(Neighbours){chosen->ids + 1, chosen->distances + 1, 1, others}, error);
}

Status model_related(const ClusterModel *model, Relatives relatives, size_t capacity, int32_t *ids,
                     size_t *count, Error *error) {
    Neighbours chosen;
    const Status status = choose_clusters(model, relatives, &chosen, error);
    *count = 0;
    for (size_t i = 0; status == STATUS_OK && i < chosen.k; i++) {
        FOR_MEMBERS (id, &model->members, chosen.ids[i]) {
            if ((size_t)id == relatives.item)
                continue;
            if (*count < capacity)
                ids[*count] = id;
            ++*count;
        }
    }
    neighbours_destroy(&chosen);
    return status;
}

Status model_rank(const ClusterModel *model, Relatives relatives, Neighbours *found, Error *error) {
    Neighbours chosen;
    Ranking ranking;
    Status status;
    TRY_OR_DONE(choose_clusters(model, relatives, &chosen, error));
    TRY_OR_DONE(
        ranking_start(model, items_row(&model->items, relatives.item), found, &ranking, error));
    for (size_t i = 0; i < chosen.k; i++)
        FOR_MEMBERS (id, &model->members, chosen.ids[i])
            if ((size_t)id != relatives.item)
                ranking_offer(&ranking, items_row(&model->items, (size_t)id), (size_t)id);
    ranking_finish(&ranking);
done:
    neighbours_destroy(&chosen);
    return status;
}

// Searches the fitted or the added items. It asks for k + 1, since one may be the query itself.
static Status search_part(const ClusterModel *model, const Device *device, const Matrix *part,
                          const Matrix *queries, size_t k, Neighbours *found, Error *error) {
    if (part->rows == 0)
        return STATUS_OK;
    Frame frame;
    VectorStore set = {0};
    Status status;
    TRY_OR_DONE(frame_create(device, vectors_of(part), model->metric, &frame, error));
    TRY_OR_DONE(vector_store_of_matrix(&frame, part, &set, error));
    TRY_OR_DONE(neighbours_create(queries->rows, min_size(k + 1, part->rows), found, error));
    TRY_OR_DONE(vector_store_scan(&set, queries, NULL, found, error));
done:
    vector_store_destroy(&set);
    frame_destroy(&frame);
    return status;
}

// Offers one query's results from search_part(), except `item`. The part's ids start at `first`.
static void offer_found(Ranking *ranking, const Neighbours *found, size_t row, size_t first,
                        size_t item) {
    for (size_t place = 0; place < found->k; place++) {
        const size_t id = first + (size_t)found->ids[row * found->k + place];
        if (id != item)
            ranking_offer(ranking, items_row(&ranking->model->items, id), id);
    }
}

Status model_nearest(const ClusterModel *model, const Device *device, const int32_t *items,
                     Neighbours *found, Error *error) {
    const Items *all = &model->items;
    Matrix queries;
    Neighbours fitted = {0}, added = {0};
    TRY(matrix_create(found->rows, all->fitted.dim, &queries, error));
    for (size_t row = 0; row < found->rows; row++)
        memcpy(matrix_row(&queries, row), items_row(all, (size_t)items[row]),
               queries.dim * sizeof(float));
    Status status;
    TRY_OR_DONE(search_part(model, device, &all->fitted, &queries, found->k, &fitted, error));
    TRY_OR_DONE(search_part(model, device, &all->added, &queries, found->k, &added, error));
    for (size_t row = 0; row < found->rows; row++) {
        Neighbours nearest = neighbours_slice(found, row, 1);
        Ranking ranking;
        TRY_OR_DONE(ranking_start(model, matrix_row(&queries, row), &nearest, &ranking, error));
        offer_found(&ranking, &fitted, row, 0, (size_t)items[row]);
        offer_found(&ranking, &added, row, all->fitted.rows, (size_t)items[row]);
        ranking_finish(&ranking);
    }
done:
    matrix_destroy(&queries);
    neighbours_destroy(&fitted);
    neighbours_destroy(&added);
    return status;
}
