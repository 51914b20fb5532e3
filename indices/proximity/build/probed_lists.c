#include "indices/proximity/build/probed_lists.h"

#include "vectors/quantiser_fit.h"

enum { LEAST_WIDTHS_PER_LIST = 4 };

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
    return partition_quick_params(clusters, nodes, params->seed);
}

StoreParams probed_lists_codes(bool on_opencl, size_t nodes, size_t dim) {
    return !on_opencl && codes_may_pay(nodes, dim)
               ? (StoreParams){CODES_INT8, 0, ORIGINALS_MAPPED, RERANK_IF_CROWDED}
               : (StoreParams){0};
}

// Rows that codes cannot hold are searched as they are.
static Status code_if_faster(IndexInput *input, Error *error) {
    const CodingRequest request = {input->device, input->base, input->metric,
                                   .params = probed_lists_codes(!coding_is_fast_on(input->device),
                                                                input->base.rows, input->base.dim)};
    const Status status = coding_create(&request, &input->coding, error);
    if (status != STATUS_UNSUPPORTED) {
        input->store = request.params;
        return status;
    }
    coding_destroy(input->coding);
    input->coding = NULL;
    return STATUS_OK;
}

Status probed_lists_find(const VectorStore *nodes, const DescentParams *params, size_t width,
                         Edges *lists, Error *error) {
    const Vectors rows = vector_store_rows(nodes);
    const PartitionParams training = probed_lists_params(params, rows.rows, width);
    IndexInput input = {
        .device = nodes->frame->device, .base = rows, .metric = nodes->frame->space.metric};
    void *partition = NULL;
    Neighbours found = {0};
    RowBlocks blocks = {0};
    Status status;
    TRY_OR_DONE(code_if_faster(&input, error));
    TRY_OR_DONE(partition_build(&training, &input, &partition, error));
    TRY_OR_DONE(neighbours_create(rows.rows, width + 1, &found, error));
    TRY_OR_DONE(vectors_are_matrix(&rows)
                    ? row_blocks_create(&rows, &blocks, error)
                    : row_blocks_create_copies(&rows, QUERY_BLOCK_BYTES, &blocks, error));
    while (row_blocks_next(&blocks)) {
        Neighbours block_found = neighbours_slice(&found, blocks.first, blocks.rows.rows);
        TRY_OR_DONE(partition_search(
            partition, partition_nearest_lists, min_size(params->build_nprobe, training.clusters),
            &(SearchRequest){.queries = blocks.rows, .rerank = RERANK_IF_CROWDED}, &block_found,
            &(uint64_t){0}, error));
    }
    TRY_OR_DONE(fill_gaps(partition, &rows, &found, error));
    neighbours_drop_self(&found, NULL);
    *lists = (Edges){found.ids, .nodes = found.rows, .width = found.k};
    found.ids = NULL;
done:
    neighbours_destroy(&found);
    row_blocks_destroy(&blocks);
    partition_destroy(partition);
    coding_destroy(input.coding);
    return status;
}
