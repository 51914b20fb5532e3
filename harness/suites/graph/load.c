// Loads a dataset's graph, and writes it where workers can map it.
#include "harness/suites/graph/graph.h"

#include "harness/suites/graph/nearest.h"
#include "harness/suites/shared_dataset.h"

#include <math.h>
#include <string.h>
#include <xxhash.h>

static Status generate(const Dataset *dataset, Csr *csr, Rmat *rmat, Error *error) {
    const GraphGenerator *generator = graph_generator_of(dataset);
    void *params = settings_to_struct(dataset->settings, &generator->params);
    if (generator == &rmat_generator)
        *rmat = rmat_of(((RmatParams *)params)->scale, ((RmatParams *)params)->seed);
    const Status status = generator->generate(params, graph_outline(dataset).directed, csr, error);
    free(params);
    return status;
}

static Status read_as(const Dataset *dataset, const GraphFile *file, FileGraph *graph,
                      Error *error) {
    TRY(graph_file_read(file, graph, error));
    if (graph->csr.vertices != dataset->shape.n)
        return FAIL(error, STATUS_BAD_INPUT, "%s has changed since the run began; start it again",
                    file->path);
    return STATUS_OK;
}

// Methods share a dataset, and some want the least of a repeated edge's weights and others their
// sum. `added` is left empty where those are the same.
static Status read_file(const Dataset *dataset, FileGraph *graph, FileGraph *added, Error *error) {
    GraphFile file = graph_file_of(dataset);
    TRY(read_as(dataset, &file, graph, error));
    size_t repeats = graph->dropped.repeats + graph->dropped.loops;
    for (size_t vertex = 0; graph->csr.loops && vertex < graph->csr.vertices; vertex++)
        repeats -= csr_has_loop(&graph->csr, vertex);
    if (repeats == 0 || !graph->csr.weights || graph->shape.distances)
        return STATUS_OK;
    file.weights = READ_STRENGTHS;
    return read_as(dataset, &file, added, error);
}

static void add_fingerprint(Dataset *dataset, const FileGraph *graph, const Csr *added,
                            const int32_t *labels) {
    const Csr *csr = &graph->csr;
    const VertexNames *names = &graph->names;
    const struct {
        const void *values;
        size_t bytes;
    } parts[] = {{csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets},
                 {csr->targets, csr->arcs * sizeof *csr->targets},
                 {csr->weights, csr->arcs * sizeof *csr->weights},
                 {names->ids, csr->vertices * sizeof *names->ids},
                 {names->text, names->text_bytes},
                 {names->first ? &names->first : NULL, sizeof names->first},
                 {csr->loops, csr->vertices * sizeof *csr->loops},
                 {added->weights, added->arcs * sizeof *added->weights},
                 {added->loops, added->vertices * sizeof *added->loops}};
    XXH128_hash_t hash = {.low64 = csr->directed};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].values)
            hash = XXH3_128bits_withSeed(parts[i].values, parts[i].bytes, hash.low64 ^ hash.high64);
    source_set_fingerprint(
        dataset,
        phrase("%016llx%016llx", (unsigned long long)hash.high64, (unsigned long long)hash.low64),
        labels);
}

// If `places` has offsets and targets already, this graph shares them and adds only its weights.
static Status append_csr(SharedDataset *out, const Csr *csr, CsrPlaces *places, Error *error) {
    if (!places->offsets) {
        TRY(shared_dataset_move(out, csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets,
                                &places->offsets, error));
        TRY(shared_dataset_move(out, csr->targets, csr->arcs * sizeof *csr->targets,
                                &places->targets, error));
    }
    TRY(shared_dataset_move(out, csr->loops, csr->vertices * sizeof *csr->loops, &places->loops,
                            error));
    return shared_dataset_move(out, csr->weights, csr->arcs * sizeof *csr->weights,
                               &places->weights, error);
}

// The reverse comes first, as moving the graph releases its memory.
static Status append_network(SharedDataset *shared, const Csr *csr, CsrPlaces *out, CsrPlaces *in,
                             Error *error) {
    Csr reverse = {0};
    Status status = csr->directed ? csr_reverse(csr, &reverse, error) : STATUS_OK;
    if (status == STATUS_OK && csr->directed)
        status = append_csr(shared, &reverse, in, error);
    csr_destroy(&reverse);
    TRY(status);
    TRY(append_csr(shared, csr, out, error));
    if (!csr->directed)
        *in = *out;
    return STATUS_OK;
}

// One label for all says nothing about communities.
static bool labels_differ(const int32_t *labels, size_t count) {
    return memcmp(labels, labels + 1, (count - 1) * sizeof *labels) != 0;
}

static Status write_shared(const FileGraph *graph, const Csr *added, const int32_t *labels,
                           GraphData *header, int descriptor, Error *error) {
    const Csr *csr = &graph->csr;
    SharedDataset out = {descriptor, sizeof *header};
    header->outline = (Csr){csr->vertices, csr->arcs, .directed = csr->directed};
    TRY(append_network(&out, csr, &header->out, &header->in, error));
    header->added_out = header->out;
    header->added_in = header->in;
    if (added->offsets)
        TRY(append_network(&out, added, &header->added_out, &header->added_in, error));
    const VertexNames *names = &graph->names;
    header->names = (VertexNames){names->count, names->first, .bipartite = names->bipartite};
    TRY(shared_dataset_move(&out, names->ids, names->count * sizeof *names->ids, &header->ids,
                            error));
    TRY(shared_dataset_move(&out, names->text, names->text_bytes, &header->text, error));
    if (labels && labels_differ(labels, csr->vertices))
        TRY(shared_dataset_append(&out, labels, csr->vertices * sizeof *labels, &header->labels,
                                  error));
    return shared_dataset_place(&out, 0, header, sizeof *header, error);
}

Status graph_suite_load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                        const Device *cpu, int descriptor, Error *error) {
    (void)questions, (void)run;
    FileGraph graph = {.names.count = dataset->shape.n}, added = {0};
    GraphData header = {.knn_recall = NAN, .knn_ms = NAN};
    int32_t *labels = NULL;
    Status status;
    TRY_OR_DONE(graph_known_labels(dataset, &labels, error));
    if (dataset->shape.k > 0) {
        TRY_OR_DONE(nearest_load(dataset, cpu, labels, &graph.csr, &header, error));
    } else {
        TRY_OR_DONE(graph_generator_of(dataset) ? generate(dataset, &graph.csr, &header.rmat, error)
                                                : read_file(dataset, &graph, &added, error));
        add_fingerprint(dataset, &graph, &added.csr, labels);
    }
    json_add_size(dataset->description, "edges", csr_edges(&graph.csr));
    TRY_OR_DONE(write_shared(&graph, &added.csr, labels, &header, descriptor, error));
done:
    free(labels);
    file_graph_destroy(&graph);
    file_graph_destroy(&added);
    return status;
}
