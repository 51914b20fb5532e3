// What the generators share: cluster sizes, cluster centres, and their table entries.
#pragma once

#include "base/random.h"
#include "datasets/generator.h"

extern const Generator gaussian_generator, correlated_generator, lowrank_generator;

// A cluster's share of the rows follows a weight drawn from this range.
typedef struct {
    double weight_min, weight_max, weight_divisor;
} ClusterSizes;

// A new array with each row's cluster, in random order. Sizes are equal if `sizes` is NULL.
MUST_CHECK Status cluster_labels(const GeneratorParams *params, const ClusterSizes *sizes,
                                 int32_t **labels, Error *error);

// New centres with coordinates in ±`range`, each redrawn until it is `separation` from the others.
MUST_CHECK Status cluster_centres(const GeneratorParams *params, size_t dim, double range,
                                  double separation, Matrix *centres, Error *error);

// STATUS_BAD_INPUT if the parameter `name`_min is above `name`_max.
MUST_CHECK Status check_order(const char *name, double least, double most, Error *error);

double generator_auto_queries(const void *params, const DataShape *shape);

// Small enough that no product of a generator's constants overflows float32.
#define MOST_CONSTANT 1e9

// clang-format off
#define GENERATOR_PARAMS                                                                           \
    {PARAM(GeneratorParams, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,         \
     .required = true, .help = "The number of points"},                                            \
    {PARAM(GeneratorParams, dim, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_DIM,          \
     .required = true, .help = "The number of dimensions"},                                        \
    {PARAM(GeneratorParams, n_queries, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS, \
     .automatic = generator_auto_queries, .automatic_help = "n/10, at most 15,000",                \
     .help = "The number of queries"},                                                             \
    {PARAM(GeneratorParams, seed, PARAM_INTEGER, STAGE_DATA), .most = MAX_SEED,                    \
     .fallback.number = 42, .help = "The random seed"},                                            \
    {PARAM(GeneratorParams, clusters, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = 1e6,         \
     .fallback.number = 25, .help = "The number of clusters"},                                     \
    CONSTANT(GeneratorParams, query_noise, 0.05,                                                   \
        "Each query is a point plus normal noise with this standard deviation")

#define CONSTANT(Struct, field, value, text)                                                       \
    {PARAM(Struct, field, PARAM_REAL, STAGE_DATA), .most = MOST_CONSTANT,                          \
     .fallback.number = (value), .help = (text)}

#define SIZE_PARAM(Struct, field, value, text)                                                     \
    {.name = #field, .type = PARAM_REAL, .offset = offsetof(Struct, sizes.field),                  \
     .least = 1e-3, .most = 1e3, .fallback.number = (value), .help = (text)}

// For a struct with a member `ClusterSizes sizes`.
#define CLUSTER_SIZE_PARAMS(Struct)                                                                \
    SIZE_PARAM(Struct, weight_min, 0.5,                                                            \
        "The lowest weight of a cluster; sizes are in proportion to random weights"),              \
    SIZE_PARAM(Struct, weight_max, 2.5, "The highest weight of a cluster"),                        \
    SIZE_PARAM(Struct, weight_divisor, 1.25,                                                       \
        "The weight that gives a cluster n/clusters points, before the total is adjusted to n")
// clang-format on
