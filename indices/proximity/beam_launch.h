// Launches kernels/opencl/beam_search.cl on one device, and reads what it answers.
#pragma once

#include "indices/proximity/graph_copies.h"
#include "kernels/opencl/batch.h"

// How the kernel runs one search.
typedef struct {
    const Graph *graph;
    const BeamSearch *search;
    size_t k;
    size_t parts;         // the groups that search for each query
    size_t beam_width;    // of each
    size_t common_places; // of a beam, which all of a query's groups expand
} BeamPlan;

// It depends on the shape of the kernels, but on nothing else of the devices.
BeamPlan beam_plan(const Graph *graph, const BeamSearch *search, size_t k);

// A batch of queries on a device.
typedef struct {
    const BeamPlan *plan;
    ResidentGraph graph;
    ClRows queries;    // unless the queries are the nodes
    size_t entries_at; // the word of their values at which the search's entries start
    ClBuffer entries;  // those of nodes
    ClBuffer spilled, answers;
} BeamBatch;

// The device memory that a batch takes for each query.
size_t beam_batch_query_bytes(const BeamPlan *plan);

MUST_CHECK Status beam_batch_create(const BeamPlan *plan, ResidentGraph graph, size_t capacity,
                                    BeamBatch *batch, Error *error);
void beam_batch_destroy(BeamBatch *batch);

// `entries` has a list for each query. Of queries that are nodes, only their number is read.
MUST_CHECK Status beam_batch_upload(BeamBatch *batch, const Vectors *queries,
                                    const int32_t *entries, Error *error);

// Searches for the first `count` of its queries, or for the nodes from `first_node` on.
MUST_CHECK Status beam_batch_launch(const BeamBatch *batch, size_t first_node, size_t count,
                                    Error *error);

// The keys that a query's answer takes on its way back.
static inline size_t beam_answer_keys(const BeamPlan *plan) {
    return plan->parts * (plan->k + 1);
}

// Waits for the answers. `keys` has room for beam_answer_keys() of each query, and then starts with
// k sorted keys for each.
MUST_CHECK Status beam_batch_read(const BeamBatch *batch, size_t count, ClKey *keys,
                                  uint64_t *evaluations, Error *error);
