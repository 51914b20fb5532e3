#include "analytics/spectral/graph.h"

#include <math.h>
#include <string.h>

// Weights, which are at most 1, are raised to at least this. Products of lighter ones would
// underflow float32.
#define LIGHTEST_WEIGHT 1e-30F

// Appends the component of `start` to the order, by breadth-first search.
static Component collect_component(SpectralGraph *graph, uint32_t start) {
    const Csr *csr = &graph->csr;
    Component component = {.first = graph->all.count};
    size_t end = component.first;
    graph->places[start] = (uint32_t)end;
    graph->order[end++] = start;
    for (size_t place = component.first; place < end; place++) {
        const uint32_t from = graph->order[place];
        component.volume += graph->strengths[from];
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            if (graph->places[csr->targets[arc]] == NO_VERTEX && csr_weight(csr, arc) > 0) {
                graph->places[csr->targets[arc]] = (uint32_t)end;
                graph->order[end++] = csr->targets[arc];
            }
        }
    }
    component.count = end - component.first;
    return component;
}

static int compare_volumes(const void *left, const void *right) {
    const Component *a = left, *b = right;
    if (a->volume != b->volume)
        return a->volume > b->volume ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static void find_components(SpectralGraph *graph) {
    memset(graph->places, 0xff, graph->csr.vertices * sizeof *graph->places);
    for (uint32_t vertex = 0; vertex < graph->csr.vertices; vertex++) {
        const Component found =
            graph->places[vertex] == NO_VERTEX ? collect_component(graph, vertex) : (Component){0};
        if (found.count == 1) {
            graph->places[vertex] = NO_VERTEX;
            continue;
        }
        if (found.count > 1)
            graph->components[graph->component_count++] = found;
        graph->all.count += found.count;
        graph->all.volume += found.volume;
    }
    qsort(graph->components, graph->component_count, sizeof *graph->components, compare_volumes);
}

Status spectral_graph_create(const GraphJob *job, SpectralGraph *graph, Error *error) {
    const SpectralParams *params = job->params;
    *graph = (SpectralGraph){.normalised = params->variant == SPECTRAL_BALANCED_CUT};
    const Csr *csr = &graph->csr;
    TRY(affinity_graph(job, params->weights, &graph->csr, &graph->unit, error));
    for (size_t arc = 0; csr->weights && arc < csr->arcs; arc++)
        if (csr->weights[arc] > 0 && csr->weights[arc] < LIGHTEST_WEIGHT)
            csr->weights[arc] = LIGHTEST_WEIGHT;
    TRY(WORKSPACE_ARRAY(job->workspace, graph->strengths, csr->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, graph->order, 2 * csr->vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, graph->components, csr->vertices / 2, error));
    graph->places = graph->order + csr->vertices;
    affinity_strengths(csr, graph->strengths);
    find_components(graph);
    for (size_t place = 0; place < graph->all.count; place++)
        graph->highest_strength =
            fmax(graph->highest_strength, graph->strengths[graph->order[place]]);
    return STATUS_OK;
}

double spectral_cost(const SpectralGraph *graph, const int32_t *labels) {
    const Csr *csr = &graph->csr;
    double volumes[MOST_CLUSTERS] = {0}, cuts[MOST_CLUSTERS] = {0}, cost = 0;
    for (size_t place = 0; place < graph->all.count; place++) {
        const uint32_t from = graph->order[place];
        volumes[labels[from]] += graph->strengths[from];
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++)
            if (csr_weight(csr, arc) > 0 && labels[csr->targets[arc]] != labels[from])
                cuts[labels[from]] += csr_weight(csr, arc);
    }
    for (size_t i = 0; i < MOST_CLUSTERS; i++) {
        const double share = volumes[i] / graph->all.volume;
        if (volumes[i] > 0)
            cost += graph->normalised ? cuts[i] / volumes[i]
                                      : cuts[i] / graph->all.volume + share * share;
    }
    return cost;
}

void spectral_group_components(const SpectralGraph *graph, size_t clusters, int32_t *labels) {
    double volumes[MOST_CLUSTERS] = {0};
    for (size_t i = 0; i < graph->component_count; i++) {
        const Component *component = &graph->components[i];
        size_t lightest = 0;
        for (size_t cluster = 1; cluster < clusters; cluster++)
            lightest = volumes[cluster] < volumes[lightest] ? cluster : lightest;
        volumes[lightest] += component->volume;
        for (size_t j = 0; j < component->count; j++)
            labels[graph->order[component->first + j]] = (int32_t)lightest;
    }
}
