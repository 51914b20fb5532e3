#include "indices/proximity/build/probed_lists.h"

// The lists are searched only once, so better centroids would cost more time than they save.
enum { ITERATIONS = 4, TRAINING_ROWS_PER_LIST = 48, LEAST_WIDTHS_PER_LIST = 4 };

// A node whose probed lists held fewer than k points is compared with all nodes.
static Status fill_gaps(const Partition *partition, const Vectors *rows, Neighbours *found,
                        Error *error) {
    int32_t *lacking = NULL;
    Matrix queries = {0};
    Neighbours whole = {0};
    TRY(ALLOCATE(lacking, rows->rows, error));
    size_t count = 0;
    for (size_t node = 0; node < rows->rows; node++)
        if (found->ids[(node + 1) * found->k - 1] == NO_NEIGHBOUR)
            lacking[count++] = (int32_t)node;
    Status status;
    TRY_OR_DONE(vectors_gather(rows, lacking, count, &queries, error));
    TRY_OR_DONE(neighbours_create(count, found->k, &whole, error));
    TRY_OR_DONE(vector_store_scan(&partition->points, &queries, NULL, &whole, error));
    for (size_t i = 0; i < count; i++) {
        const Neighbours row = neighbours_slice(&whole, i, 1);
        neighbours_place(found, lacking[i], &row);
    }
done:
    neighbours_destroy(&whole);
    matrix_destroy(&queries);
    free(lacking);
    return status;
}

PartitionParams probed_lists_params(const DescentParams *params, size_t nodes, size_t width) {
    const size_t clusters =
        clamp_size(nodes / (LEAST_WIDTHS_PER_LIST * width), 1, (size_t)sqrt((double)nodes));
    return (PartitionParams){clusters, ITERATIONS,
                             min_size(nodes, TRAINING_ROWS_PER_LIST * clusters), params->seed};
}

Status probed_lists_find(const VectorStore *nodes, const DescentParams *params, size_t width,
                         Edges *lists, Error *error) {
    const Vectors rows = vector_store_rows(nodes);
    const PartitionParams training = probed_lists_params(params, rows.rows, width);
    const IndexInput input = {
        .device = nodes->frame->device, .base = rows, .metric = nodes->frame->space.metric};
    void *partition = NULL;
    Neighbours found = {0};
    RowBlocks blocks = {0};
    Status status;
    TRY_OR_DONE(partition_build(&training, &input, &partition, error));
    TRY_OR_DONE(neighbours_create(rows.rows, width + 1, &found, error));
    TRY_OR_DONE(vectors_are_matrix(&rows)
                    ? row_blocks_create(&rows, &blocks, error)
                    : row_blocks_create_copies(&rows, QUERY_BLOCK_BYTES, &blocks, error));
    while (row_blocks_next(&blocks)) {
        Neighbours block_found = neighbours_slice(&found, blocks.first, blocks.rows.rows);
        TRY_OR_DONE(partition_search(partition, partition_nearest_lists,
                                     min_size(params->build_nprobe, training.clusters),
                                     &(SearchRequest){.queries = blocks.rows}, &block_found, &(uint64_t){0}, error));
    }
    TRY_OR_DONE(fill_gaps(partition, &rows, &found, error));
    neighbours_drop_self(&found, NULL);
    *lists = (Edges){found.ids, .nodes = found.rows, .width = found.k};
    found.ids = NULL;
done:
    neighbours_destroy(&found);
    row_blocks_destroy(&blocks);
    partition_destroy(partition);
    return status;
}
