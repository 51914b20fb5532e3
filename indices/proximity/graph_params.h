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
#define GRAPH_PARAMS(auto_degree, auto_degree_help, degree_help, auto_nprobe, auto_nprobe_help)                                 \
    {PARAM(DescentParams, degree, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_K,          \
     .label = "d", .automatic = (auto_degree), .automatic_help = (auto_degree_help),               \
     .help = (degree_help)},                                                                       \
    {PARAM(DescentParams, build_k, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 2 * MAX_K,     \
     .automatic = graph_auto_build_k, .automatic_help = "2·degree",                                \
     .help = "The number of neighbours that each point keeps during the build"},                   \
    {PARAM(DescentParams, build_dim, PARAM_INTEGER, STAGE_BUILD), .most = MOST_REDUCED_DIM,        \
     .help = "If above 0, the build finds neighbours in this many principal components, and then " \
             "sorts them by their full distances"},                                                \
    {PARAM(DescentParams, build_nprobe, PARAM_INTEGER, STAGE_BUILD), .most = MAX_POINTS,           \
     .automatic = (auto_nprobe), .automatic_help = (auto_nprobe_help),                             \
     .fallback_with = (const char *const[]){"n_trees", "max_iters", "delta", "rho", NULL},         \
     .help = "If above 0, the build replaces NN-Descent by an IVF search from each point, which "  \
             "probes this many of about √n lists"},                                                \
    {PARAM(DescentParams, n_trees, PARAM_INTEGER, STAGE_BUILD), .most = 1000,                      \
     .automatic = graph_auto_trees, .automatic_help = "min(20, 5 + n^¼)",                          \
     .help = "The number of random-projection trees that give the initial neighbours. The first "  \
             "5 also find a search's entry points, unless build_dim or build_nprobe is set"},      \
    {PARAM(DescentParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6,                     \
     .fallback.number = 20, .help = "The maximum number of NN-Descent rounds"},                    \
    {PARAM(DescentParams, delta, PARAM_REAL, STAGE_BUILD), .most = 1, .fallback.number = 0.0005,   \
     .help = "NN-Descent stops when a round changes less than this share of the neighbours"},      \
    {PARAM(DescentParams, rho, PARAM_REAL, STAGE_BUILD), .least = 0.01, .most = 1,                 \
     .fallback.number = 0.5,                                                                       \
     .help = "The share of each point's forward and reverse neighbours that a round samples, up "  \
             "to 128 neighbours"},                                                                 \
    {PARAM(DescentParams, refine_knn, PARAM_INTEGER, STAGE_BUILD), .most = 1000,                   \
     .help = "The number of extra passes over neighbours of neighbours, which refine the "         \
             "finished kNN graph"},                                                                \
    {PARAM(DescentParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED,                     \
     .fallback.number = 42,                                                                        \
     .help = "The random seed for the trees, the initial neighbours and the sampling"},            \
    {PARAM(GraphParams, beam_width, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MOST_BEAM,   \
     .label = "bw", .automatic = graph_auto_beam, .automatic_help = "max(2k, 3·degree, 32)",        \
     .sweep = graph_sweep_beam, .sweep_help = "1, 2, 4, 8 and 16 times max(k, 16)",                \
     .help = "The number of best candidates that a search keeps; at least k"},                     \
    {PARAM(GraphParams, max_beam_iters, PARAM_INTEGER, STAGE_SEARCH), .least = 1,                  \
     .most = MAX_POINTS, .automatic = graph_auto_steps, .automatic_help = "3·beam_width",          \
     .help = "The maximum number of points whose edges a search follows"},                         \
    {PARAM(GraphParams, n_entry_points, PARAM_INTEGER, STAGE_SEARCH), .least = 1,                  \
     .most = MOST_BEAM, .automatic = graph_auto_entry_points,                                      \
     .automatic_help = "max(k, degree/2), and at most beam_width",                                 \
     .help = "The number of points that a search starts from"}
// clang-format on
