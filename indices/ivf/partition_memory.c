// The peak memory of the ivf and kmeans indices: see indices/peak_memory.h.
#include "indices/ivf/partition_cost.h"

#include "clustering/lloyd.h"
#include "kernels/batch_sizes.h"

// K-means takes float32 rows, which under ip are stretched. Unless the base is just that, it gets a
// copy to train on, and then labels the base a block at a time.
static size_t clustering_memory(const PartitionParams *params, const MemoryRequest *request) {
    ScanSetup setup = request->setup;
    const bool copied = setup.metric == METRIC_IP || base_needs_copies(request);
    setup.metric = setup.metric == METRIC_IP ? METRIC_EUCLIDEAN : setup.metric;
    const size_t n = request->n, block = copied ? row_block_rows(&setup, n, ROW_BLOCK_BYTES) : 0;
    const size_t sample = params->train_size < n || copied
                              ? params->train_size * (float_row_bytes(&setup) + ID_BYTES)
                              : 0;
    const size_t assigning = n * (NEIGHBOUR_BYTES + ID_BYTES) + block * float_row_bytes(&setup) +
                             scan_memory(&setup, copied ? block : n, 1, 0);
    return max_size(sample + training_memory(&setup, params->train_size, params->clusters),
                    assigning);
}

IndexMemory partition_memory(const void *params, size_t visited, const MemoryRequest *request) {
    const ScanSetup *setup = &request->setup;
    const size_t clusters = ((const PartitionParams *)params)->clusters;
    const size_t centroids =
        clusters * float_row_bytes(setup) * (setup->metric == METRIC_IP ? 2 : 1);
    const size_t lists = points_memory(request, true) + request->n * ID_BYTES;
    // A search for the index's own points always copies them, to take them in the lists' order.
    MemoryRequest in_blocks = *request;
    in_blocks.row_gaps = true;
    const size_t batch =
        min_size(search_batch_rows(&in_blocks), divide_up(MOST_CHOSEN_LISTS, visited));
    const size_t extended = setup->metric == METRIC_IP
                                ? min_size(batch * float_row_bytes(setup), EXTENDED_QUERIES_BYTES)
                                : 0;
    const size_t scans = max_size(extended + scan_memory(setup, batch, visited, 0),
                                  vector_store_scan_memory(setup, batch, request->k, visited));
    return (IndexMemory){centroids + max_size(clustering_memory(params, request), lists),
                         centroids + lists + query_block_memory(&in_blocks) +
                             batch * visited * NEIGHBOUR_BYTES + scans};
}
