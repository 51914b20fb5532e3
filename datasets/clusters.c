#include "datasets/clusters.h"

#include "base/memory.h"

enum { MOST_CENTRE_DRAWS = 1000 };

Status check_order(const char *name, double least, double most, Error *error) {
    if (least <= most)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT, "%s_min %g is above %s_max %g; lower it", name, least,
                name, most);
}

// The weights ask for a pool of labels, of which a random n are kept; random labels fill any
// shortfall. The pool is sampled as it goes by, since it may be far larger than n.
static Status draw_uneven(const GeneratorParams *params, const ClusterSizes *sizes, Random *random,
                          int32_t *labels, Error *error) {
    size_t *asked = NULL, pool = 0, taken = 0;
    TRY(ALLOCATE(asked, params->clusters, error));
    for (size_t cluster = 0; cluster < params->clusters; cluster++) {
        const double weight = random_uniform(random, sizes->weight_min, sizes->weight_max);
        asked[cluster] = (size_t)((double)params->n * weight /
                                  (sizes->weight_divisor * (double)params->clusters));
        pool += asked[cluster];
    }
    for (size_t cluster = 0; cluster < params->clusters; cluster++)
        for (size_t i = 0; i < asked[cluster]; i++, pool--)
            if (random_below(random, pool) < params->n - taken)
                labels[taken++] = (int32_t)cluster;
    while (taken < params->n)
        labels[taken++] = (int32_t)random_below(random, params->clusters);
    free(asked);
    return STATUS_OK;
}

Status cluster_labels(const GeneratorParams *params, const ClusterSizes *sizes, int32_t **labels,
                      Error *error) {
    TRY(ALLOCATE(*labels, params->n, error));
    Random random = random_stream(params->seed, "labels", 0);
    if (sizes)
        TRY(draw_uneven(params, sizes, &random, *labels, error));
    else
        for (size_t row = 0; row < params->n; row++)
            (*labels)[row] = (int32_t)(row % params->clusters);
    random_shuffle(&random, *labels, params->n);
    return STATUS_OK;
}

static bool clear_of_earlier(const Matrix *centres, size_t newest, double separation) {
    for (size_t earlier = 0; earlier < newest; earlier++) {
        double sum = 0;
        for (size_t d = 0; d < centres->dim && sum < separation * separation; d++) {
            const double difference =
                (double)matrix_row(centres, earlier)[d] - matrix_row(centres, newest)[d];
            sum += difference * difference;
        }
        if (sum < separation * separation)
            return false;
    }
    return true;
}

Status cluster_centres(const GeneratorParams *params, size_t dim, double range, double separation,
                       Matrix *centres, Error *error) {
    TRY(matrix_create(params->clusters, dim, centres, error));
    Random random = random_stream(params->seed, "centres", 0);
    for (size_t cluster = 0; cluster < params->clusters; cluster++) {
        size_t draws = 0;
        do {
            if (draws++ == MOST_CENTRE_DRAWS)
                return FAIL(error, STATUS_BAD_INPUT,
                            "only %zu of %zu cluster centres fit %g apart in %zu dimension(s); "
                            "lower clusters or separation",
                            cluster, params->clusters, separation, dim);
            for (size_t d = 0; d < dim; d++)
                matrix_row(centres, cluster)[d] = (float)random_uniform(&random, -range, range);
        } while (separation > 0 && !clear_of_earlier(centres, cluster, separation));
    }
    return STATUS_OK;
}
