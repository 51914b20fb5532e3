// Estimates each index's peak memory. Each figure follows the allocations of its build or search,
// and tests/cli/test_memory.py compares it with what is measured.
#include "indices/peak_memory.h"

#include "clustering/elkan_cl.h"
#include "clustering/lloyd.h"
#include "indices/ivf/partition.h"
#include "indices/proximity/build/opposite_edges.h"
#include "indices/proximity/build/probed_lists.h"
#include "indices/proximity/build/reduced.h"
#include "indices/proximity/graph.h"
#include "indices/proximity/graph_params.h"
#include "kernels/batch_sizes.h"

#define ID sizeof(int32_t)
#define NEIGHBOUR (sizeof(int32_t) + sizeof(float))

static size_t row_bytes(const ScanSetup *setup) {
    return setup->dim * sizeof(float);
}

static size_t points_memory(const MemoryRequest *request, bool has_lists) {
    return vector_store_memory(&request->setup, request->n, request->element, request->codes,
                               has_lists);
}

// Whether code that needs a Matrix has to copy the base's rows: see vectors_are_matrix().
static bool needs_copies(const MemoryRequest *request) {
    return request->element != ELEMENT_FLOAT32 || request->row_gaps;
}

// Such a base is copied one block at a time.
static size_t block_rows(const ScanSetup *setup, size_t rows) {
    return min_size(rows, ROW_BLOCK_BYTES / row_bytes(setup));
}

static size_t batch_rows(const MemoryRequest *request) {
    const bool in_blocks = request->self && needs_copies(request);
    return in_blocks ? block_rows(&request->setup, request->queries) : request->queries;
}

static size_t block_memory(const MemoryRequest *request) {
    return request->self && needs_copies(request) ? batch_rows(request) * row_bytes(&request->setup)
                                                  : 0;
}

IndexMemory exhaustive_memory(const void *params, const MemoryRequest *request) {
    (void)params;
    const size_t points = points_memory(request, false);
    return (IndexMemory){points,
                         points + block_memory(request) +
                             scan_memory(&request->setup, batch_rows(request), request->k, 0)};
}

// OpenCL keeps the rows as a batch of queries, with a bound for each cluster.
size_t training_memory(const ScanSetup *setup, size_t rows, size_t clusters) {
    const size_t scan = scan_memory(setup, rows, 1, 0);
    if (!setup->opencl)
        return lloyd_memory(rows, setup->dim, clusters, BOUNDS_AUTO) + scan;
    const size_t bounds =
        cl_elkan_row_bytes(&(Space){.metric = setup->metric, .dim = setup->dim}, clusters);
    return lloyd_memory(rows, setup->dim, clusters, BOUNDS_NONE) + scan +
           vector_store_memory(setup, clusters, ELEMENT_FLOAT32, CODES_NONE, false) +
           min_size(rows * (bounds + 2 * ID), setup->host_room / 4);
}

// K-means takes float32 rows, which under ip are stretched. Unless the base is just that, it gets a
// copy to train on, and then labels the base a block at a time.
static size_t clustering_memory(const PartitionParams *params, const MemoryRequest *request) {
    ScanSetup setup = request->setup;
    const bool copied = setup.metric == METRIC_IP || needs_copies(request);
    setup.metric = setup.metric == METRIC_IP ? METRIC_EUCLIDEAN : setup.metric;
    const size_t n = request->n, block = copied ? block_rows(&setup, n) : 0;
    const size_t sample =
        params->train_size < n || copied ? params->train_size * (row_bytes(&setup) + ID) : 0;
    const size_t assigning = n * (NEIGHBOUR + ID) + block * row_bytes(&setup) +
                             scan_memory(&setup, copied ? block : n, 1, 0);
    return max_size(sample + training_memory(&setup, params->train_size, params->clusters),
                    assigning);
}

IndexMemory partition_memory(const void *params, size_t visited, const MemoryRequest *request) {
    const ScanSetup *setup = &request->setup;
    const size_t clusters = ((const PartitionParams *)params)->clusters;
    const size_t centroids = clusters * row_bytes(setup) * (setup->metric == METRIC_IP ? 2 : 1);
    const size_t lists = points_memory(request, true) + request->n * ID;
    const size_t batch = min_size(batch_rows(request), divide_up(MOST_CHOSEN_LISTS, visited));
    const size_t extended =
        setup->metric == METRIC_IP ? min_size(batch * row_bytes(setup), EXTENDED_QUERIES_BYTES) : 0;
    const size_t scans = max_size(extended + scan_memory(setup, batch, visited, 0),
                                  scan_memory(setup, batch, request->k, visited));
    return (IndexMemory){centroids + max_size(clustering_memory(params, request), lists),
                         centroids + lists + block_memory(request) + batch * visited * NEIGHBOUR +
                             scans};
}

// A graph keeps its rows on the host for either device, with their ids, copies and trees.
static size_t nodes_memory(const ScanSetup *setup, size_t n, ElementType element) {
    const size_t row = setup->dim * element_bytes(element);
    const size_t scales = setup->metric == METRIC_COSINE ? sizeof(double) + sizeof(float) : 0;
    return n * (row + scales + (2 + MOST_ENTRY_TREES) * ID) +
           device_buffer_memory(setup, n * (row + 6 * ID));
}

// The memory of a beam search, beyond its results. OpenCL takes the queries in batches.
static size_t beam_search_memory(const ScanSetup *setup, size_t queries, size_t k, bool self) {
    const size_t entry_leaves = self ? 0 : queries * (MOST_ENTRY_TREES + 1) * ID;
    if (!setup->opencl)
        return entry_leaves;
    const size_t rows = self ? 0 : row_bytes(setup), found = (k + 1) * sizeof(Link);
    const size_t batch = min_size(queries, divide_up(CL_BEAM_BATCH_BYTES, rows + found));
    return entry_leaves + batch * (rows + 2 * found) +
           device_buffer_memory(setup, batch * (rows + found));
}

// The memory for finding each node's nearest: by k-means lists, or by NN-Descent, whose lists of
// links are copied into lists of ids at the end.
static size_t finding_memory(const DescentParams *params, const ScanSetup *setup, size_t n,
                             ElementType element) {
    const size_t k = params->build_k;
    if (params->build_nprobe) {
        const PartitionParams lists = probed_lists_params(params, n, k);
        const IndexMemory partition = partition_memory(
            &lists, min_size(params->build_nprobe, lists.clusters),
            &(MemoryRequest){*setup, n, k + 1, n, true, element, .codes = CODES_NONE});
        return max_size(partition.build, partition.search + n * ((k + 1) * NEIGHBOUR + ID));
    }
    const size_t pool = descent_pool_size(k, params->rho) * ID, tree = ID + 2 * sizeof(uint64_t);
    const size_t links = k * sizeof(Link) + ID;
    if (!setup->opencl)
        return n * (links + max_size(pool + tree, k * ID));
    return n * max_size(tree, k * ID) +
           device_buffer_memory(setup, n * (links + pool + k * NEIGHBOUR + 2 * ID));
}

// A search from every node, among edges of `width`, for k neighbours each.
static size_t sweep_memory(const ScanSetup *setup, size_t n, size_t width, size_t k) {
    return n * (width * ID + k * NEIGHBOUR) + device_buffer_memory(setup, n * width * ID) +
           beam_search_memory(setup, n, k, true);
}

static size_t lists_memory(const DescentParams *params, const ScanSetup *setup, size_t n,
                           ElementType element) {
    const size_t k = params->build_k;
    const size_t sweep =
        params->refine_knn || params->build_dim ? sweep_memory(setup, n, k, k + 1) : 0;
    if (!params->build_dim)
        return max_size(finding_memory(params, setup, n, element), sweep);
    ScanSetup reduced = *setup;
    reduced.dim = params->build_dim;
    const size_t finding = nodes_memory(&reduced, n, ELEMENT_FLOAT32) + n * row_bytes(&reduced) +
                           finding_memory(params, &reduced, n, ELEMENT_FLOAT32);
    return max_size(max_size(finding, sweep), reduced_sample_bytes(n, setup->dim, reduced.dim));
}

// The graph has `width` edges a node, which are merged from its first `degree` and their reverses.
static IndexMemory graph_memory(const DescentParams *params, size_t width,
                                const MemoryRequest *request) {
    const ScanSetup *setup = &request->setup;
    const size_t n = request->n, degree = params->degree;
    const ElementType kept = codec_element(request->codes, request->element);
    const ElementType built_on =
        setup->metric == METRIC_IP ? ELEMENT_FLOAT32 : kept; // inverted rows
    const size_t merging =
        n * (params->build_k + degree + width) * ID +
        (setup->opencl ? device_buffer_memory(setup, n * (degree + 3 * width / 2 + 1) * ID)
                       : n * (width / 2 * sizeof(Link) + ID));
    const size_t renumbering = n * (degree + 2 * width) * ID;
    const size_t subgraph = max_size(opposite_edges_nodes(n), 1);
    const size_t products =
        setup->metric == METRIC_IP
            ? max_size(sweep_memory(setup, n, width + degree, degree + 1),
                       n * (width + degree + 4) * ID +
                           nodes_memory(setup, subgraph, ELEMENT_FLOAT32) +
                           lists_memory(params, setup, subgraph, ELEMENT_FLOAT32))
            : 0;
    const size_t build = max_size(max_size(lists_memory(params, setup, n, built_on), merging),
                                  max_size(renumbering, products));
    const size_t edges = n * (width + degree) * ID;
    return (IndexMemory){
        nodes_memory(setup, n, built_on) + 2 * n * ID + build,
        nodes_memory(setup, n, kept) + edges + device_buffer_memory(setup, edges) +
            beam_search_memory(setup, request->queries, request->k, request->self)};
}

IndexMemory nndescent_memory(const void *params, const MemoryRequest *request) {
    return graph_memory(params, 2 * graph_degree(params), request);
}

IndexMemory cagra_memory(const void *params, const MemoryRequest *request) {
    return graph_memory(params, graph_degree(params), request);
}
