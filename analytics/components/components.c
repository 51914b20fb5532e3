// Connected components by Afforest (Sutton, Ben-Nun and Barak, 2018), ignoring the direction of
// edges.
//
// It is a union-find in three phases. First each vertex is united with only its first two
// neighbours, which is usually enough to form most of the largest component. Then a sample of the
// vertices shows which component is the largest. Last, only the vertices outside that component
// have their other arcs read. On a graph with one giant component most arcs are never read; on
// others the saving is small.
#include "analytics/components/components.h"

static int ascending(const void *a, const void *b) {
    const uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    return (first > second) - (first < second);
}

uint32_t commonest_label(uint32_t sample[COMPONENT_SAMPLE]) {
    qsort(sample, COMPONENT_SAMPLE, sizeof *sample, ascending);
    size_t commonest = 0, longest = 0;
    for (size_t i = 0, start = 0; i < COMPONENT_SAMPLE; i++) {
        start = sample[i] == sample[start] ? start : i;
        if (i - start > longest) {
            longest = i - start;
            commonest = start;
        }
    }
    return sample[commonest];
}

static Status run(const GraphJob *job, Error *error) {
    TRY((job->graph->device->opencl ? components_on_opencl : components_on_cpu)(job, error));
    int32_t *labels = job->answer->integers, count = 0;
    // Each vertex takes the number of its root, which is itself or an earlier vertex. A branch on
    // which it is would often be mispredicted.
    for (size_t vertex = 0; vertex < job->answer->count; vertex++) {
        const size_t root = (size_t)labels[vertex];
        labels[vertex] = count;
        labels[vertex] = labels[root];
        count += root == vertex;
    }
    return STATUS_OK;
}

const Algorithm components_algorithm = {
    .name = "components",
    .label = "Components",
    .help =
        "Connected components, whatever the direction of edges, numbered from 0 in the order of "
        "their lowest vertices.",
    .value_name = "component",
    .values = VALUES_INTEGER,
    .params = &no_params,
    .needs = {.arcs_in = true},
    .nondeterministic = true,
    .vertex_bytes = 16,
    .run = run,
    .verify = components_verify,
};
