#include "harness/suites/kmeans/lookups.h"

#include "indices/index.h"

enum { MOST_LOOKUPS = 2000 };

// The `k` rows of `all` that are nearest to each listed one, itself left out.
static Status nearest_others(const IndexInput *all, const int32_t *listed, size_t count, size_t k,
                             Neighbours *found, Error *error) {
    Matrix queries = {0};
    Status status;
    TRY_OR_DONE(vectors_gather(&all->base, listed, count, &queries, error));
    TRY_OR_DONE(neighbours_create(count, k + 1, found, error));
    TRY_OR_DONE(exact_search(all, &queries, found, error));
    neighbours_drop_self(found, listed);
done:
    matrix_destroy(&queries);
    return status;
}

static size_t count_labelled(const LabelledRows *labelled, const int32_t *rows, size_t count,
                             int32_t cluster) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += labelled->labels[rows[i]] == cluster;
    return found;
}

static Lookups count_found(const LabelledRows *labelled, const size_t *sizes, const int32_t *own,
                           const Neighbours *related_clusters, const Neighbours *truth) {
    size_t found = 0, candidates = 0;
    for (size_t item = 0; item < truth->rows; item++) {
        for (size_t i = 0; i <= related_clusters->k; i++) {
            const int32_t cluster =
                i ? related_clusters->ids[item * related_clusters->k + i - 1] : own[item];
            found += count_labelled(labelled, truth->ids + item * truth->k, truth->k, cluster);
            candidates += sizes[cluster];
        }
    }
    const double count = (double)truth->rows;
    return (Lookups){(double)found / (count * (double)truth->k), (double)candidates / count - 1,
                     truth->rows};
}

Status lookups_score(const Device *cpu, const LabelledRows *labelled, size_t k, size_t related,
                     Lookups *lookups, Error *error) {
    const size_t rows = labelled->rows->rows, count = min_size(rows, MOST_LOOKUPS);
    int32_t items[MOST_LOOKUPS], own[MOST_LOOKUPS] = {0};
    Random random = random_stream(0, "lookups", 0);
    random_sample(&random, rows, count, items);
    for (size_t i = 0; i < count; i++)
        own[i] = labelled->labels[items[i]];

    size_t *sizes = NULL;
    Neighbours truth = {0}, related_clusters = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(sizes, labelled->centroids->rows, error));
    for (size_t row = 0; row < rows; row++)
        sizes[labelled->labels[row]]++;
    TRY_OR_DONE(
        nearest_others(&(IndexInput){cpu, vectors_of(labelled->rows), .metric = labelled->metric},
                       items, count, k, &truth, error));
    TRY_OR_DONE(nearest_others(
        &(IndexInput){cpu, vectors_of(labelled->centroids), .metric = labelled->metric}, own, count,
        related, &related_clusters, error));
    *lookups = count_found(labelled, sizes, own, &related_clusters, &truth);
done:
    free(sizes);
    neighbours_destroy(&truth);
    neighbours_destroy(&related_clusters);
    return status;
}
