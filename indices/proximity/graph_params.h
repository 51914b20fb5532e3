// The parameters that nndescent and cagra share.
#pragma once

#include "indices/index.h"
#include "indices/proximity/build/descent.h"
#include "indices/proximity/build/reduced.h"
#include "indices/proximity/graph.h"

typedef struct {
    DescentParams descent;
    size_t beam_width, max_beam_iters, n_entry_points;
} GraphParams;

// The steps that a search may take by default, for each place of its beam.
enum { STEPS_PER_BEAM_PLACE = 3 };

// A default degree, or n - 1 if that is less.
double graph_fitting_degree(size_t degree, const DataShape *shape);

// An IndexType's functions, and the defaults below.
MUST_CHECK Status graph_check(const void *params, const DataShape *shape, Error *error);
size_t graph_degree(const void *params);
double graph_auto_build_k(const void *params, const DataShape *shape);
double graph_auto_trees(const void *params, const DataShape *shape);
double graph_auto_beam(const void *params, const DataShape *shape);
size_t graph_sweep_beam(const void *params, const DataShape *shape, double values[MAX_SWEEP]);
double graph_auto_steps(const void *params, const DataShape *shape);
double graph_auto_entry_points(const void *params, const DataShape *shape);

// clang-format off
#define GRAPH_PARAMS(auto_degree, auto_degree_help, degree_help)                                   \
    {PARAM(DescentParams, degree, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_K,          \
     .label = "d", .automatic = (auto_degree), .automatic_help = (auto_degree_help),               \
     .help = (degree_help)},                                                                       \
    {PARAM(DescentParams, build_k, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 2 * MAX_K,     \
     .automatic = graph_auto_build_k, .automatic_help = "2·degree",                                \
     .help = "Neighbours that a point keeps during the build"},                                    \
    {PARAM(DescentParams, build_dim, PARAM_INTEGER, STAGE_BUILD), .most = MOST_REDUCED_DIM,        \
     .help = "Above 0, neighbours are sought along so many principal axes, and then sorted by "    \
             "all dimensions"},                                                                    \
    {PARAM(DescentParams, build_nprobe, PARAM_INTEGER, STAGE_BUILD), .most = MAX_POINTS,           \
     .help = "Above 0, a point's neighbours come from so many of about √n k-means lists, in "      \
             "place of the trees' start and the rounds"},                                          \
    {PARAM(DescentParams, n_trees, PARAM_INTEGER, STAGE_BUILD), .most = 1000,                      \
     .automatic = graph_auto_trees, .automatic_help = "min(20, 5 + n^¼)",                          \
     .help = "Random-projection trees that start the graph; the first 5 find entry points, "  \
             "unless there is a build_dim or a build_nprobe"},       \
    {PARAM(DescentParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6,                     \
     .fallback.number = 20, .help = "Most rounds of local joins"},                                 \
    {PARAM(DescentParams, delta, PARAM_REAL, STAGE_BUILD), .most = 1, .fallback.number = 0.0005,   \
     .help = "The rounds stop once one changes less than this share of the neighbours"},           \
    {PARAM(DescentParams, rho, PARAM_REAL, STAGE_BUILD), .least = 0.01, .most = 1,                 \
     .fallback.number = 0.5,                                                                       \
     .help = "The share of a point's forward and reverse neighbours that a round samples, 128 " \
             "at most"},        \
    {PARAM(DescentParams, refine_knn, PARAM_INTEGER, STAGE_BUILD), .most = 1000,                   \
     .help = "Sweeps over neighbours of neighbours, after the rounds"},                            \
    {PARAM(DescentParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED,                     \
     .fallback.number = 42, .help = "Chooses the trees, the random start and the samples"},        \
    {PARAM(GraphParams, beam_width, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MOST_BEAM,   \
     .label = "bw", .automatic = graph_auto_beam, .automatic_help = "max(2k, 3·degree, 32)",        \
     .sweep = graph_sweep_beam, .sweep_help = "1, 2, 4, 8 and 16 times max(k, 16)",                \
     .help = "Candidates that a search keeps; at least k"},                                        \
    {PARAM(GraphParams, max_beam_iters, PARAM_INTEGER, STAGE_SEARCH), .least = 1,                  \
     .most = MAX_POINTS, .automatic = graph_auto_steps, .automatic_help = "3·beam_width",          \
     .help = "Most points whose edges a search follows"},                                          \
    {PARAM(GraphParams, n_entry_points, PARAM_INTEGER, STAGE_SEARCH), .least = 1,                  \
     .most = MOST_BEAM, .automatic = graph_auto_entry_points,                                      \
     .automatic_help = "max(k, degree/2), and at most beam_width",                                 \
     .help = "Points that a search starts from"}
// clang-format on
