#include "indices/proximity/graph_params.h"

enum { LEAST_BEAM = 16, SWEPT_BEAMS = 5 };

// A lone point gets the smallest graph that can be asked for.
static size_t most_neighbours(const DataShape *shape) {
    return max_size(shape->n - 1, 1);
}

double graph_fitting_degree(size_t degree, const DataShape *shape) {
    return (double)min_size(degree, most_neighbours(shape));
}

size_t graph_degree(const void *params) {
    return ((const DescentParams *)params)->degree;
}

double graph_auto_build_k(const void *params, const DataShape *shape) {
    return (double)min_size(2 * graph_degree(params), most_neighbours(shape));
}

double graph_auto_trees(const void *params, const DataShape *shape) {
    (void)params;
    return fmin(20, 5 + floor(sqrt(sqrt((double)shape->n))));
}

double graph_auto_beam(const void *params, const DataShape *shape) {
    return (double)max_size(2 * max_size(shape->k, LEAST_BEAM), 3 * graph_degree(params));
}

size_t graph_sweep_beam(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    (void)params;
    size_t count = 0;
    for (size_t beam = max_size(shape->k, LEAST_BEAM); count < SWEPT_BEAMS && beam <= MOST_BEAM;
         beam *= 2)
        values[count++] = (double)beam;
    return count;
}

double graph_auto_steps(const void *params, const DataShape *shape) {
    (void)shape;
    return STEPS_PER_BEAM_PLACE * (double)((const GraphParams *)params)->beam_width;
}

double graph_auto_entry_points(const void *params, const DataShape *shape) {
    return (double)min_size(max_size(shape->k, graph_degree(params) / 2),
                            ((const GraphParams *)params)->beam_width);
}

static Status check_build(const DescentParams *params, const DataShape *shape, Error *error) {
    const bool degree_fits = params->degree <= most_neighbours(shape);
    if (!degree_fits || params->build_k > most_neighbours(shape))
        return FAIL(error, STATUS_UNSUPPORTED, "%s %zu is more than the %zu other points; lower it",
                    degree_fits ? "build_k" : "degree",
                    degree_fits ? params->build_k : params->degree, shape->n - 1);
    if (params->build_k < params->degree)
        return FAIL(error, STATUS_UNSUPPORTED, "build_k %zu is less than degree %zu; raise it",
                    params->build_k, params->degree);
    if (params->build_dim > shape->dim)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "build_dim %zu is more than the %zu dimensions; lower it", params->build_dim,
                    shape->dim);
    if (params->build_nprobe && params->build_k >= MAX_K)
        return FAIL(error, STATUS_UNSUPPORTED, "with build_nprobe, build_k is at most %d; lower it",
                    MAX_K - 1);
    return STATUS_OK;
}

Status graph_check(const void *params, const DataShape *shape, Error *error) {
    const GraphParams *graph = params;
    TRY(check_build(&graph->descent, shape, error));
    if (graph->beam_width < shape->k)
        return FAIL(error, STATUS_UNSUPPORTED, "beam_width %zu is less than k %zu; raise it",
                    graph->beam_width, shape->k);
    if (graph->n_entry_points > graph->beam_width)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "n_entry_points %zu is more than beam_width %zu; lower it",
                    graph->n_entry_points, graph->beam_width);
    return STATUS_OK;
}
