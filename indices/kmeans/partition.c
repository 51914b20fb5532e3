#include "indices/kmeans/partition.h"

// Bounds the memory of the lists chosen for one batch of queries.
#define MOST_CHOSEN ((size_t)1 << 20)

enum { TRAINING_ROWS_PER_LIST = 256, MOST_TRAINING_ROWS = 250000 };

double partition_auto_clusters(const void *params, const DataShape *shape) {
    (void)params;
    return floor(sqrt((double)shape->n));
}

size_t partition_sweep_clusters(const void *params, const DataShape *shape,
                                double values[MAX_SWEEP]) {
    values[0] = fmax(1, floor(sqrt((double)shape->n / 2)));
    values[1] = partition_auto_clusters(params, shape);
    values[2] = floor(sqrt(2 * (double)shape->n));
    return 3;
}

double partition_auto_train_size(const void *params, const DataShape *shape) {
    const size_t clusters = ((const LloydParams *)params)->clusters;
    return (double)min_size(
        shape->n, clamp_size(TRAINING_ROWS_PER_LIST * clusters, clusters, MOST_TRAINING_ROWS));
}

Status partition_check(const LloydParams *params, const char *name, const DataShape *shape,
                       Error *error) {
    if (params->clusters > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED, "%s %zu is more than the %zu points; lower it", name,
                    params->clusters, shape->n);
    if (params->train_size < params->clusters || params->train_size > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "train_size %zu must lie between %s %zu and the %zu points", params->train_size,
                    name, params->clusters, shape->n);
    return STATUS_OK;
}

// The training sample is gone before the lists are filled, and is never larger than they are.
size_t partition_memory(const void *params, const DataShape *shape) {
    const size_t point_bytes = shape->dim * sizeof(float) + 3 * sizeof(int32_t) + sizeof(double);
    const size_t list_bytes = shape->dim * (sizeof(float) + sizeof(double));
    return shape->n * point_bytes + ((const LloydParams *)params)->clusters * list_bytes +
           MOST_CHOSEN * (sizeof(int32_t) + sizeof(float));
}

static Status fill_lists(Partition *partition, const Matrix *base, Error *error) {
    Neighbours nearest;
    Status status;
    TRY_OR_DONE(neighbours_create(base->rows, 1, &nearest, error));
    TRY_OR_DONE(point_set_search(&partition->centroids, base, NULL, &nearest, error));
    TRY_OR_DONE(groups_create(partition->centroid_rows.rows, base->rows, &partition->lists, error));
    groups_fill(&partition->lists, nearest.ids, base->rows);
done:
    neighbours_destroy(&nearest);
    return status;
}

Status partition_build(const void *params, const IndexInput *input, void **index, Error *error) {
    Partition *partition = NULL;
    TRY(ALLOCATE(partition, 1, error));
    *index = partition;
    const Frame *frame = &partition->frame;
    TRY(frame_create(input->device, &input->base, input->metric, &partition->frame, error));
    TRY(lloyd_train(frame, &input->base, params, &partition->centroid_rows, error));
    TRY(point_set_create(frame, &partition->centroid_rows, NULL, &partition->centroids, error));
    TRY(fill_lists(partition, &input->base, error));
    return point_set_create(frame, &input->base, partition->lists.members, &partition->points,
                            error);
}

Status partition_nearest_lists(const Partition *partition, const Matrix *queries,
                               Neighbours *chosen, uint64_t *evaluations, Error *error) {
    *evaluations += queries->rows * partition->lists.count;
    return point_set_search(&partition->centroids, queries, NULL, chosen, error);
}

Status partition_search(const Partition *partition, ChooseLists *choose, size_t width,
                        const Matrix *queries, Neighbours *found, uint64_t *evaluations,
                        Error *error) {
    const size_t step = even_part(queries->rows, divide_up(MOST_CHOSEN, width));
    Neighbours chosen;
    Status status;
    TRY_OR_DONE(neighbours_create(step, width, &chosen, error));
    for (size_t first = 0; first < queries->rows; first += step) {
        const Matrix batch = matrix_slice(queries, first, step);
        Neighbours batch_found = neighbours_slice(found, first, step);
        chosen.rows = batch.rows;
        TRY_OR_DONE(choose(partition, &batch, &chosen, evaluations, error));
        TRY_OR_DONE(point_set_search(&partition->points, &batch,
                                     &(Probes){&partition->lists, chosen.ids, width}, &batch_found,
                                     error));
        for (size_t i = 0; i < batch.rows * width; i++)
            *evaluations += group_size(&partition->lists, chosen.ids[i]);
    }
done:
    neighbours_destroy(&chosen);
    return status;
}

Footprint partition_footprint(const void *index) {
    const Partition *partition = index;
    const Footprint centroids = point_set_footprint(&partition->centroids),
                    points = point_set_footprint(&partition->points);
    const size_t starts = (partition->lists.count + 1) * sizeof *partition->lists.starts;
    return (Footprint){centroids.host + points.host + starts, centroids.device + points.device};
}

void partition_destroy(void *index) {
    Partition *partition = index;
    if (!partition)
        return;
    point_set_destroy(&partition->points);
    point_set_destroy(&partition->centroids);
    groups_destroy(&partition->lists);
    matrix_destroy(&partition->centroid_rows);
    frame_destroy(&partition->frame);
    free(partition);
}
