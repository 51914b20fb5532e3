#include "analytics/communities/partition.h"

#include "base/radix.h"

#include <math.h>
#include <string.h>

// The error in modularity that float32 weights between communities may cause over many levels.
#define ROUNDING 1e-5

size_t partition_renumber(int32_t *labels, size_t count, int32_t *scratch) {
    memset(scratch, 0xff, count * sizeof *scratch);
    int32_t next = 0;
    for (size_t i = 0; i < count; i++) {
        if (scratch[labels[i]] < 0)
            scratch[labels[i]] = next++;
        labels[i] = scratch[labels[i]];
    }
    return (size_t)next;
}

Status partition_sort_by_size(const GraphJob *job, Error *error) {
    int32_t *labels = job->answer->integers, *numbers = NULL;
    const size_t vertices = job->answer->count;
    uint64_t *words = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, numbers, vertices, error));
    const size_t count = partition_renumber(labels, vertices, numbers);
    TRY(WORKSPACE_ARRAY(job->workspace, words, 2 * count, error));
    for (size_t label = 0; label < count; label++)
        words[label] = vertices << 32 | label;
    for (size_t vertex = 0; vertex < vertices; vertex++)
        words[labels[vertex]] -= (uint64_t)1 << 32;
    const uint64_t *sorted = radix_sort(words, words + count, count, 32, 32 + bits_below(vertices));
    for (size_t place = 0; place < count; place++)
        numbers[(uint32_t)sorted[place]] = (int32_t)place;
    for (size_t vertex = 0; vertex < vertices; vertex++)
        labels[vertex] = numbers[labels[vertex]];
    return STATUS_OK;
}

size_t partition_components(const Csr *graph, const int32_t *labels, int32_t *components,
                            int32_t *queue) {
    memset(components, 0xff, graph->vertices * sizeof *components);
    int32_t count = 0;
    for (size_t first = 0; first < graph->vertices; first++) {
        if (components[first] >= 0)
            continue;
        components[first] = count;
        queue[0] = (int32_t)first;
        for (size_t head = 0, tail = 1; head < tail; head++) {
            const size_t from = (size_t)queue[head];
            for (const uint32_t *to = csr_row(graph, from); to < csr_row(graph, from + 1); to++) {
                if (components[*to] < 0 && labels[*to] == labels[first]) {
                    components[*to] = count;
                    queue[tail++] = (int32_t)*to;
                }
            }
        }
        count++;
    }
    return (size_t)count;
}

typedef struct {
    double strength;
    size_t size;
} Community;

Status partition_score(const GraphJob *job, const Csr *graph, double unit, double resolution,
                       Error *error) {
    GraphAnswer *answer = job->answer;
    const int32_t *labels = answer->integers;
    Community *communities = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, communities, graph->vertices, error));
    memset(communities, 0, graph->vertices * sizeof *communities);
    double total = 0, cut = 0, squares = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        if (labels[vertex] < 0 || (size_t)labels[vertex] >= graph->vertices)
            return FAIL(error, STATUS_WRONG, "vertex %zu has the label %d, which is out of range",
                        vertex, labels[vertex]);
        Community *own = &communities[labels[vertex]];
        own->size++;
        own->strength += csr_loop_strength(graph, vertex);
        for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++) {
            own->strength += csr_weight(graph, arc);
            cut += labels[graph->targets[arc]] != labels[vertex] ? csr_weight(graph, arc) : 0;
        }
    }
    size_t count = 0, largest = 0;
    for (const Community *one = communities; one < communities + graph->vertices; one++) {
        total += one->strength;
        squares += one->strength * one->strength;
        count += one->size > 0;
        largest = max_size(largest, one->size);
    }
    const double modularity = 1 - cut / total - resolution * squares / (total * total);
    const double claimed = answer_stat(answer, "modularity");
    if (fabs(claimed - modularity) > (ROUNDING + answer->epsilon) * (1 + resolution))
        return FAIL(error, STATUS_WRONG,
                    "its levels gave a modularity of %.9g, and its labels %.9g", claimed,
                    modularity);
    answer_set_sequential_work(answer, graph, graph->arcs);
    answer_set_stat(answer, "modularity", modularity);
    answer_set_stat(answer, "edge_cut", cut / 2 * unit);
    answer_set_stat(answer, "communities", (double)count);
    answer_set_stat(answer, "largest_community", (double)largest);
    return STATUS_OK;
}
