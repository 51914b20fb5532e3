// Builds and searches an inverted file. The build trains k-means on a sample of the rows, assigns
// every row to its nearest centroid, and stores the rows list by list. A search chooses some lists
// for each query, and scans their members. Visiting more lists finds more of the true
// neighbours, and takes longer. Under ip the lists are made and chosen differently: see
// inner_product.h.
#include "indices/ivf/partition.h"

#include "clustering/lloyd.h"
#include "indices/ivf/inner_product.h"
#include "kernels/batch_sizes.h"
#include "kernels/duplicates.h"
#include "vectors/routing.h"

enum { MOST_TRAINING_ROWS = 250000 };

double partition_auto_train_size(const void *params, const DataShape *shape) {
    const PartitionParams *lists = params;
    return (double)min_size(shape->n, clamp_size(lists->train_per_list * lists->clusters,
                                                 lists->clusters, MOST_TRAINING_ROWS));
}

Status partition_check(const PartitionParams *params, const char *name, const DataShape *shape,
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

// What k-means sees of the base: its rows as float32, and under ip stretched (see inner_product.h).
typedef struct {
    const Frame *frame;
    const Vectors *base;
    bool stretched;
    double longest; // of the base's rows, if they are stretched
} ClusteredRows;

static void stretch(const ClusteredRows *rows, const Matrix *copy) {
    if (rows->stretched)
        ip_stretch_rows(&(Space){.dim = copy->dim}, rows->longest, copy);
}

// Starts from random rows, and stops early only once no centroid moves. If many rows are copies,
// each counts once, as it does in the lists. Otherwise they would make equal centroids, which tie
// for every row.
static Status train(const ClusteredRows *all, const PartitionParams *params, Matrix *centroids,
                    Error *error) {
    const Vectors *base = all->base;
    Random random = random_stream(params->seed, "k-means", 0);
    Matrix sample = {0}, distinct = {0};
    Clustering clustering = {0};
    Status status;
    if (params->train_size < base->rows)
        TRY_OR_DONE(vectors_sample(base, params->train_size, &random, &sample, error));
    else if (all->stretched || !vectors_are_matrix(base))
        TRY_OR_DONE(vectors_gather(base, NULL, base->rows, &sample, error));
    stretch(all, &sample);
    Matrix rows = sample.values ? sample : vectors_matrix(base);
    TRY_OR_DONE(duplicates_drop(&rows, params->clusters, &distinct, error));
    rows = distinct.values ? distinct : rows;
    TRY_OR_DONE(matrix_sample(&rows, params->clusters, &random, &clustering.centroids, error));
    TRY_OR_DONE(lloyd_run(all->frame, &rows, &(FitParams){.max_iters = params->max_iters}, &random,
                          &clustering, error));
done:
    *centroids = clustering.centroids;
    matrix_destroy(&sample);
    matrix_destroy(&distinct);
    return status;
}

// Comparing every row with every centroid grows as n^1.5. So beyond this many pairs the CPU
// searches an inverted file of the centroids, and a few rows get the second nearest.
#define MOST_ASSIGNED_PAIRS 2e9
enum { CENTROID_LISTS_PER_PROBE = 8 };

static Status index_centroids(const Partition *partition, const ClusteredRows *all, void **upper,
                              Error *error) {
    const Matrix *centroids = &partition->centroid_rows;
    const Frame *frame = all->frame;
    if (frame->device->opencl ||
        (double)all->base->rows * (double)centroids->rows <= MOST_ASSIGNED_PAIRS)
        return STATUS_OK;
    const PartitionParams params =
        partition_quick_params((size_t)sqrt((double)centroids->rows), centroids->rows, 0);
    return partition_build(
        &params, &(IndexInput){frame->device, vectors_of(centroids), .metric = frame->space.metric},
        upper, error);
}

// A row whose chosen lists of centroids are all empty is compared with every centroid.
static Status find_nearest_centroids(const Partition *partition, const Partition *upper,
                                     const Matrix *rows, Neighbours *found, Error *error) {
    if (!upper)
        return vector_store_scan(&partition->centroids, rows, NULL, found, error);
    TRY(partition_search(upper, partition_nearest_lists,
                         divide_up(upper->lists.count, CENTROID_LISTS_PER_PROBE),
                         &(SearchRequest){.queries = *rows}, found, &(uint64_t){0}, error));
    for (size_t row = 0; row < rows->rows; row++)
        if (found->ids[row] == NO_NEIGHBOUR)
            TRY(vector_store_scan_some(&partition->centroids, rows, &(int32_t){(int32_t)row}, 1,
                                       (Probes){0}, found, error));
    return STATUS_OK;
}

// Puts each row into the list of its nearest centroid.
static Status assign(Partition *partition, const ClusteredRows *all, Error *error) {
    const size_t count = all->base->rows;
    Neighbours nearest = {0};
    RowBlocks blocks = {0};
    void *upper = NULL;
    Status status;
    TRY_OR_DONE(index_centroids(partition, all, &upper, error));
    TRY_OR_DONE(all->stretched
                    ? row_blocks_create_copies(all->base, ROW_BLOCK_BYTES, &blocks, error)
                    : row_blocks_create(all->base, &blocks, error));
    TRY_OR_DONE(neighbours_create(count, 1, &nearest, error));
    while (row_blocks_next(&blocks)) {
        stretch(all, &blocks.rows);
        Neighbours found = neighbours_slice(&nearest, blocks.first, blocks.rows.rows);
        TRY_OR_DONE(find_nearest_centroids(partition, upper, &blocks.rows, &found, error));
    }
    TRY_OR_DONE(groups_create(partition->centroid_rows.rows, count, &partition->lists, error));
    groups_fill(&partition->lists, nearest.ids, count);
done:
    neighbours_destroy(&nearest);
    row_blocks_destroy(&blocks);
    partition_destroy(upper);
    return status;
}

// Makes the centroid rows, their store in the frame of these rows, and the lists.
static Status cluster(Partition *partition, const ClusteredRows *rows,
                      const PartitionParams *params, Error *error) {
    TRY(train(rows, params, &partition->centroid_rows, error));
    TRY(vector_store_create(
        rows->frame, &(StoreSource){vectors_of(&partition->centroid_rows), .undivided = true}, NULL,
        &partition->centroids, error));
    return assign(partition, rows, error);
}

static Status cluster_stretched(Partition *partition, const IndexInput *input,
                                const PartitionParams *params, Error *error) {
    const Vectors *base = &input->base;
    Frame frame = {0};
    ClusteredRows rows = {&frame, base, .stretched = true};
    Matrix central = {0};
    Status status;
    TRY_OR_DONE(space_find_longest(&partition->frame.space, base, &rows.longest, error));
    TRY_OR_DONE(vectors_gather_evenly(base, min_size(base->rows, CENTRE_SAMPLE), &central, error));
    stretch(&rows, &central);
    TRY_OR_DONE(frame_create(input->device, vectors_of(&central), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(cluster(partition, &rows, params, error));
done:
    vector_store_destroy(&partition->centroids);
    frame_destroy(&frame);
    matrix_destroy(&central);
    return status;
}

// Under ip a query is coded at unit length, so a list's deviation can be its code's bias.
static Status encode_centroids(Partition *partition, const Quantiser *quantiser, Error *error) {
    const Matrix *summaries = &partition->summaries;
    partition->centroid_quantiser = *quantiser;
    partition->centroid_quantiser.shape = code_shape(8, code_dim(quantiser->shape));
    float *biases = NULL;
    TRY(ALLOCATE(biases, summaries->rows, error));
    for (size_t list = 0; list < summaries->rows; list++)
        biases[list] = -matrix_row(summaries, list)[summaries->dim - 1];
    const StoreSource source = {
        vectors_of(&partition->centroid_rows),
        {.originals = ORIGINALS_NONE},
        .codes = {&partition->centroid_quantiser, .biases = summaries->rows ? biases : NULL}};
    const Status status =
        vector_store_create(&partition->frame, &source, NULL, &partition->coded_centroids, error);
    free(biases);
    return status;
}

static Status store_lists(Partition *partition, const IndexInput *input, Error *error) {
    const StoreSource source = index_store_source(input);
    partition->saves_summaries =
        input->metric == METRIC_IP && input->store.originals == ORIGINALS_NONE;
    if (source.codes.quantiser)
        TRY(encode_centroids(partition, source.codes.quantiser, error));
    return vector_store_create(&partition->frame, &source, partition->lists.members,
                               &partition->points, error);
}

// Under ip, makes or loads the summaries by which a query chooses its lists, and stores them.
static Status summarise(Partition *partition, const IndexInput *input, ArchiveReader *reader,
                        Error *error) {
    Matrix *summaries = &partition->summaries;
    const Vectors *base = &input->base;
    TRY(base->values
            ? ip_summarise_lists(base, &partition->lists, &partition->centroid_rows, summaries,
                                 error)
            : archive_take_matrix(reader, partition->lists.count, base->dim + 1, summaries, error));
    TRY(frame_create(input->device, vectors_of(summaries), METRIC_IP, &partition->summary_frame,
                     error));
    return vector_store_of_matrix(&partition->summary_frame, summaries, &partition->centroids,
                                  error);
}

Status partition_build(const void *params, const IndexInput *input, void **index, Error *error) {
    Partition *partition = NULL;
    TRY(ALLOCATE(partition, 1, error));
    *index = partition;
    const Frame *frame = &partition->frame;
    TRY(frame_create(input->device, input->base, input->metric, &partition->frame, error));
    if (input->metric == METRIC_IP) {
        TRY(cluster_stretched(partition, input, params, error));
        TRY(summarise(partition, input, NULL, error));
    } else {
        TRY(cluster(partition, &(ClusteredRows){.frame = frame, .base = &input->base}, params,
                    error));
    }
    return store_lists(partition, input, error);
}

// The lists are saved as one label per row, so that no file can name a row twice or leave one out.
Status partition_save(const void *index, ArchiveWriter *writer, Error *error) {
    const Partition *partition = index;
    const Matrix *centroids = &partition->centroid_rows;
    const Groups *lists = &partition->lists;
    const size_t rows = lists->starts[lists->count];
    TRY(archive_put(writer, centroids->values, matrix_bytes(centroids), 1, error));
    int32_t *labels = NULL;
    TRY(ALLOCATE(labels, rows, error));
    for (size_t list = 0; list < lists->count; list++)
        for (size_t i = 0; i < group_size(lists, list); i++)
            labels[group_members(lists, list)[i]] = (int32_t)list;
    const Status status = archive_put(writer, labels, rows, sizeof *labels, error);
    free(labels);
    if (status != STATUS_OK || !partition->saves_summaries)
        return status;
    return archive_put(writer, partition->summaries.values, matrix_bytes(&partition->summaries), 1,
                       error);
}

Status partition_load(const void *params, const IndexInput *input, ArchiveReader *reader,
                      void **index, Error *error) {
    const size_t clusters = ((const PartitionParams *)params)->clusters;
    const Vectors *base = &input->base;
    Partition *partition = NULL;
    TRY(ALLOCATE(partition, 1, error));
    *index = partition;
    const int32_t *labels = NULL;
    TRY(archive_take_matrix(reader, clusters, base->dim, &partition->centroid_rows, error));
    TRY(archive_take_ids(reader, base->rows, clusters, &labels, error));
    TRY(groups_create(clusters, base->rows, &partition->lists, error));
    groups_fill(&partition->lists, labels, base->rows);

    const Frame *frame = &partition->frame;
    TRY(index_frame_create(input, &partition->frame, error));
    if (input->metric == METRIC_IP)
        TRY(summarise(partition, input, reader, error));
    else
        TRY(vector_store_of_matrix(frame, &partition->centroid_rows, &partition->centroids, error));
    return store_lists(partition, input, error);
}

static Status search_summaries(const Partition *partition, const Matrix *queries,
                               Neighbours *chosen, Error *error) {
    const size_t step = EXTENDED_QUERIES_BYTES / (partition->summaries.dim * sizeof(float));
    Status status = STATUS_OK;
    for (size_t first = 0; first < queries->rows && status == STATUS_OK; first += step) {
        const Matrix batch = matrix_slice(queries, first, step);
        Neighbours batch_chosen = neighbours_slice(chosen, first, step);
        Matrix extended;
        TRY(ip_extend_queries(&partition->frame.space, &batch, &extended, error));
        status = vector_store_scan(&partition->centroids, &extended, NULL, &batch_chosen, error);
        matrix_destroy(&extended);
    }
    return status;
}

Status partition_nearest_lists(const Partition *partition, const Matrix *queries,
                               Neighbours *chosen, uint64_t *evaluations, Error *error) {
    *evaluations += queries->rows * partition->lists.count;
    if (partition->frame.space.metric == METRIC_IP)
        return search_summaries(partition, queries, chosen, error);
    return vector_store_scan(&partition->centroids, queries, NULL, chosen, error);
}

// The search in which the store chooses the nearest lists, and keeps them to itself.
static Status search_routed(const Partition *partition, const VectorStore *centroids, size_t width,
                            const SearchRequest *request, Neighbours *found, uint64_t *evaluations,
                            Error *error) {
    const Matrix *queries = &request->queries;
    const Space *space = &partition->frame.space;
    const bool extends = centroids->frame == &partition->summary_frame;
    const size_t step = even_part(
        queries->rows,
        extends ? EXTENDED_QUERIES_BYTES / (partition->summaries.dim * sizeof(float)) : SIZE_MAX);
    *evaluations += queries->rows * partition->lists.count;
    Status status = STATUS_OK;
    for (size_t first = 0; first < queries->rows && status == STATUS_OK; first += step) {
        const Matrix batch = matrix_slice(queries, first, step);
        Neighbours batch_found = neighbours_slice(found, first, step);
        Matrix extended = {0};
        if (extends)
            TRY(ip_extend_queries(space, &batch, &extended, error));
        const NearestLists nearest = {centroids, extends ? &extended : &batch, &partition->lists,
                                      width};
        status = vector_store_scan_routed(&partition->points, &batch, request->rerank, &nearest,
                                          &batch_found, evaluations, error);
        matrix_destroy(&extended);
    }
    return status;
}

Status partition_search(const Partition *partition, ChooseLists *choose, size_t width,
                        const SearchRequest *request, Neighbours *found, uint64_t *evaluations,
                        Error *error) {
    const Matrix *queries = &request->queries;
    const VectorStore *points = &partition->points;
    // Whoever visits every list wants the true neighbours.
    const bool exact =
        width == partition->lists.count && request->rerank <= 0 && points->host.rows.values;
    const VectorStore *centroids = partition->coded_centroids.count && !exact
                                       ? &partition->coded_centroids
                                       : &partition->centroids;
    if (choose == partition_nearest_lists && vector_store_can_route(points, centroids))
        return search_routed(partition, centroids, width, request, found, evaluations, error);
    const size_t step = even_part(queries->rows, divide_up(MOST_CHOSEN_LISTS, width));
    Neighbours chosen;
    Status status;
    TRY_OR_DONE(neighbours_create(step, width, &chosen, error));
    for (size_t first = 0; first < queries->rows; first += step) {
        const Matrix batch = matrix_slice(queries, first, step);
        Neighbours batch_found = neighbours_slice(found, first, step);
        chosen.rows = batch.rows;
        TRY_OR_DONE(choose(partition, &batch, &chosen, evaluations, error));
        const Probes probes = {&partition->lists, chosen.ids, width};
        TRY_OR_DONE(exact ? vector_store_scan(points, &batch, &probes, &batch_found, error)
                          : vector_store_search(points,
                                                &(ScanRequest){&batch, &probes, request->rerank},
                                                &batch_found, error));
        for (size_t i = 0; i < batch.rows * width; i++)
            *evaluations += group_size(&partition->lists, chosen.ids[i]);
    }
done:
    neighbours_destroy(&chosen);
    return status;
}

const VectorStore *partition_store(const void *index) {
    return &((const Partition *)index)->points;
}

const int32_t *partition_point_order(const void *index) {
    return ((const Partition *)index)->lists.members;
}

Footprint partition_footprint(const void *index) {
    const Partition *partition = index;
    const Footprint centroids = vector_store_footprint(&partition->centroids),
                    points = vector_store_footprint(&partition->points);
    const size_t starts = (partition->lists.count + 1) * sizeof *partition->lists.starts;
    return (Footprint){centroids.host + vector_store_footprint(&partition->coded_centroids).host +
                           points.host + starts,
                       centroids.device + points.device};
}

void partition_destroy(void *index) {
    Partition *partition = index;
    if (!partition)
        return;
    vector_store_destroy(&partition->points);
    vector_store_destroy(&partition->centroids);
    vector_store_destroy(&partition->coded_centroids);
    groups_destroy(&partition->lists);
    matrix_destroy(&partition->centroid_rows);
    matrix_destroy(&partition->summaries);
    frame_destroy(&partition->summary_frame);
    frame_destroy(&partition->frame);
    free(partition);
}
