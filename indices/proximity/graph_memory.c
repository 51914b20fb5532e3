// The peak memory of the nndescent and cagra indices: see indices/peak_memory.h.
#include "indices/proximity/graph_cost.h"

#include "indices/ivf/partition_cost.h"
#include "indices/proximity/build/opposite_edges.h"
#include "indices/proximity/build/probed_lists.h"
#include "indices/proximity/build/reduced.h"
#include "indices/proximity/graph.h"
#include "kernels/batch_sizes.h"

// A graph keeps its rows on the host for either device, with their ids, copies and trees.
static size_t nodes_memory(const ScanSetup *setup, size_t n, ElementType element) {
    const size_t row = setup->dim * element_bytes(element);
    const size_t scales = setup->metric == METRIC_COSINE ? sizeof(double) + sizeof(float) : 0;
    return n * (row + scales + (2 + MOST_ENTRY_TREES) * ID_BYTES) +
           device_buffer_memory(setup, n * (row + 6 * ID_BYTES));
}

// The memory of a beam search, beyond its results. OpenCL takes the queries in batches.
static size_t beam_search_memory(const ScanSetup *setup, size_t queries, size_t k, bool self) {
    const size_t entry_leaves = self ? 0 : queries * (MOST_ENTRY_TREES + 1) * ID_BYTES;
    if (!setup->opencl)
        return entry_leaves;
    const size_t rows = self ? 0 : float_row_bytes(setup), found = (k + 1) * sizeof(Link);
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
        const StoreParams store = probed_lists_codes(setup->opencl, n, setup->dim);
        const size_t codes = codec_bits(store.codes) ? n * code_size(code_shape(8, setup->dim)) +
                                                           min_size(n, MOST_CODED_QUERIES) *
                                                               coded_query_bytes(setup->dim)
                                                     : 0;
        const IndexMemory partition =
            partition_memory(&lists, min_size(params->build_nprobe, lists.clusters),
                             &(MemoryRequest){*setup, n, k + 1, n, element != ELEMENT_FLOAT32,
                                              element, .store = store});
        return max_size(partition.build,
                        partition.search + codes + n * ((k + 1) * NEIGHBOUR_BYTES + ID_BYTES));
    }
    const size_t pool = descent_pool_size(k, params->rho) * ID_BYTES,
                 tree = ID_BYTES + 2 * sizeof(uint64_t);
    const size_t links = k * sizeof(Link) + ID_BYTES;
    if (!setup->opencl)
        return n * (links + max_size(pool + tree, k * ID_BYTES));
    return n * tree + device_buffer_memory(setup, n * (links + pool + k * ID_BYTES));
}

// A search from every node, among edges of `width`, for k neighbours each.
static size_t sweep_memory(const ScanSetup *setup, size_t n, size_t width, size_t k) {
    return n * (width * ID_BYTES + k * NEIGHBOUR_BYTES) +
           device_buffer_memory(setup, n * width * ID_BYTES) +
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
    const size_t finding = nodes_memory(&reduced, n, ELEMENT_FLOAT32) +
                           n * float_row_bytes(&reduced) +
                           finding_memory(params, &reduced, n, ELEMENT_FLOAT32);
    return max_size(max_size(finding, sweep), reduced_sample_bytes(n, setup->dim, reduced.dim));
}

IndexMemory graph_memory(const DescentParams *params, size_t width, const MemoryRequest *request) {
    const ScanSetup *setup = &request->setup;
    const size_t n = request->n, degree = params->degree;
    const ElementType kept = codec_element(request->store.codes, request->element);
    const ElementType built_on =
        setup->metric == METRIC_IP ? ELEMENT_FLOAT32 : kept; // inverted rows
    const size_t graphs = n * (params->build_k + degree + width) * ID_BYTES;
    const size_t edges = n * (width + degree) * ID_BYTES;
    const size_t merging =
        setup->opencl
            ? max_size(device_buffer_memory(setup, graphs + n * (width / 2 + 1) * ID_BYTES),
                       edges + device_buffer_memory(setup, edges))
            : graphs + n * (width / 2 * sizeof(Link) + ID_BYTES);
    const size_t renumbering =
        n * (degree + 2 * width) * ID_BYTES +
        device_buffer_memory(setup, n * setup->dim * element_bytes(built_on));
    const size_t subgraph = max_size(opposite_edges_nodes(n), 1);
    const size_t products =
        setup->metric == METRIC_IP
            ? max_size(sweep_memory(setup, n, width + degree, degree + 1),
                       n * (width + degree + 4) * ID_BYTES +
                           nodes_memory(setup, subgraph, ELEMENT_FLOAT32) +
                           lists_memory(params, setup, subgraph, ELEMENT_FLOAT32))
            : 0;
    const size_t build = max_size(max_size(lists_memory(params, setup, n, built_on), merging),
                                  max_size(renumbering, products));
    const size_t further_copies =
        (max_size(setup->devices, 1) - 1) *
        device_buffer_memory(setup, n * device_row_bytes(setup, kept) + edges);
    return (IndexMemory){
        nodes_memory(setup, n, built_on) + 2 * n * ID_BYTES + build,
        nodes_memory(setup, n, kept) + edges + device_buffer_memory(setup, edges) + further_copies +
            beam_search_memory(setup, request->queries, request->k, request->self)};
}
