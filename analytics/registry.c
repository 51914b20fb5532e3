#include "analytics/algorithm.h"

const Algorithm *const algorithms[] = {
    &sssp_algorithm,     &bfs_algorithm,       &components_algorithm, &pagerank_algorithm,
    &pipeline_algorithm, &triangles_algorithm, &jaccard_algorithm,    &louvain_algorithm,
    &leiden_algorithm,   &spectral_algorithm,  &dynamic_algorithm,    NULL,
};

const char *const algorithm_names[] = {"sssp",     "bfs",       "components", "pagerank",
                                       "pipeline", "triangles", "jaccard",    "louvain",
                                       "leiden",   "spectral",  "dynamic",    NULL};

_Static_assert(COUNT_OF(algorithms) == COUNT_OF(algorithm_names), "each algorithm has a name");
