// Loads a dataset's graph, and hands it to the workers.
#include "harness/suites/graph/graph.h"

#include "harness/suites/graph/nearest.h"
#include "harness/suites/handover.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

static Status generate(const Dataset *dataset, Csr *csr, Rmat *recipe, Error *error) {
    const GraphGenerator *generator = graph_generator_of(dataset);
    void *params = settings_to_struct(dataset->settings, &generator->params);
    if (generator == &rmat_generator)
        *recipe = rmat_of(((RmatParams *)params)->scale, ((RmatParams *)params)->seed);
    const Status status = generator->generate(params, graph_outline(dataset).directed, csr, error);
    free(params);
    return status;
}

static Status read_file(const Dataset *dataset, FileGraph *graph, Error *error) {
    GraphDataParams data;
    GraphFileParams files;
    settings_fill(dataset->settings, &graph_data_params, &data);
    settings_fill(dataset->settings, &graph_file_params, &files);
    TRY(graph_file_read(&(GraphFile){files.graph, data.direction, files.ids}, graph, error));
    if (graph->csr.vertices != dataset->shape.n)
        return FAIL(error, STATUS_BAD_INPUT, "%s has changed since the run began; start it again",
                    files.graph);
    return STATUS_OK;
}

static void add_fingerprint(Dataset *dataset, const FileGraph *graph, const int32_t *labels) {
    const Csr *csr = &graph->csr;
    const struct {
        const void *values;
        size_t bytes;
    } parts[] = {{csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets},
                 {csr->targets, csr->arcs * sizeof *csr->targets},
                 {csr->weights, csr->arcs * sizeof *csr->weights},
                 {graph->ids, csr->vertices * sizeof *graph->ids}};
    XXH128_hash_t hash = {.low64 = csr->directed};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].values)
            hash = XXH3_128bits_withSeed(parts[i].values, parts[i].bytes, hash.low64 ^ hash.high64);
    char *fingerprint = formatted("%016llx%016llx", (unsigned long long)hash.high64,
                                  (unsigned long long)hash.low64);
    source_set_fingerprint(dataset, fingerprint, labels);
    free(fingerprint);
}

static Status append_csr(Handover *handover, const Csr *csr, CsrPlaces *places, Error *error) {
    TRY(handover_move(handover, csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets,
                      &places->offsets, error));
    TRY(handover_move(handover, csr->targets, csr->arcs * sizeof *csr->targets, &places->targets,
                      error));
    if (!csr->weights)
        return STATUS_OK;
    return handover_move(handover, csr->weights, csr->arcs * sizeof *csr->weights, &places->weights,
                         error);
}

static Status append_reverse(Handover *handover, const Csr *csr, CsrPlaces *places, Error *error) {
    Csr reverse = {0};
    Status status = csr_reverse(csr, &reverse, error);
    if (status == STATUS_OK)
        status = append_csr(handover, &reverse, places, error);
    csr_destroy(&reverse);
    return status;
}

// One label for all says nothing about communities.
static bool labels_differ(const int32_t *labels, size_t count) {
    return memcmp(labels, labels + 1, (count - 1) * sizeof *labels) != 0;
}

static Status hand_over(const FileGraph *graph, const int32_t *labels, GraphData *header,
                        int descriptor, Error *error) {
    const Csr *csr = &graph->csr;
    Handover handover = {descriptor, sizeof *header};
    header->outline = (Csr){csr->vertices, csr->arcs, .directed = csr->directed};
    if (csr->directed) // first, as appending the graph itself uses it up
        TRY(append_reverse(&handover, csr, &header->in, error));
    TRY(append_csr(&handover, csr, &header->out, error));
    if (!csr->directed)
        header->in = header->out;
    if (graph->ids)
        TRY(handover_append(&handover, graph->ids, csr->vertices * sizeof *graph->ids, &header->ids,
                            error));
    if (labels && labels_differ(labels, csr->vertices))
        TRY(handover_append(&handover, labels, csr->vertices * sizeof *labels, &header->labels,
                            error));
    return handover_place(&handover, 0, header, sizeof *header, error);
}

Status graph_suite_load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                        const Device *cpu, int descriptor, Error *error) {
    (void)questions, (void)run;
    FileGraph graph = {0};
    GraphData header = {.knn_recall = NAN, .knn_ms = NAN};
    int32_t *labels = NULL;
    Status status;
    TRY_OR_DONE(graph_known_labels(dataset, &labels, error));
    if (dataset->shape.k > 0) {
        TRY_OR_DONE(nearest_load(dataset, cpu, labels, &graph.csr, &header, error));
    } else {
        TRY_OR_DONE(graph_generator_of(dataset)
                        ? generate(dataset, &graph.csr, &header.recipe, error)
                        : read_file(dataset, &graph, error));
        add_fingerprint(dataset, &graph, labels);
    }
    json_add_size(dataset->description, "edges", csr_edges(&graph.csr));
    TRY_OR_DONE(hand_over(&graph, labels, &header, descriptor, error));
done:
    free(labels);
    file_graph_destroy(&graph);
    return status;
}
