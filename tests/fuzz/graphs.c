// Reads the input as a graph, as it comes and with other keys. What is accepted has to be a sound
// Csr of the inspected shape, and to come out the same without the quick parser.
#include "tests/fuzz/fuzz.h"

#include "datasets/graph/file.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

// A short file may rightly ask for far more.
enum { MOST_BUILT_VERTICES = 1 << 14 };

static void check_sound(const FileGraph *graph, GraphShape shape, bool weighted) {
    const Csr *csr = &graph->csr;
    CHECK(csr->vertices == shape.vertices && csr->directed == shape.directed);
    CHECK((csr->weights != NULL) == weighted && csr->offsets[csr->vertices] == csr->arcs);
    CHECK(csr_edges(csr) + graph->dropped.loops + graph->dropped.repeats == shape.edges);
    for (size_t from = 0; from < csr->vertices; from++) {
        CHECK(vertex_of_name(&graph->names, vertex_name(&graph->names, from, &(IdText){0})) ==
              from);
        for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
            CHECK(csr->targets[arc] < csr->vertices && csr->targets[arc] != from);
            CHECK(arc == csr->offsets[from] || csr->targets[arc - 1] < csr->targets[arc]);
            CHECK(isfinite(csr_weight(csr, arc)) && !signbit(csr_weight(csr, arc)));
        }
    }
}

// The quick parser takes only lines that end with a line feed.
static void check_with_returns(GraphFile file, const char *bytes, size_t size, const Csr *csr) {
    if (memchr(bytes, '\0', size) || strchr("\x1f\xfe\xff", bytes[0])) // gzip or UTF-16
        return;
    char *copy = malloc(size);
    CHECK(copy);
    for (size_t i = 0; i < size; i++)
        copy[i] = bytes[i] == '\n' ? '\r' : bytes[i];
    char name[32];
    snprintf(name, sizeof name, "returns-%s", file.path);
    file.path = name;
    sandbox_write(file.path, copy, size);
    free(copy);
    FileGraph again;
    Error error;
    const Status status = graph_file_read(&file, &again, &error);
    CHECK(status == STATUS_OK && again.csr.vertices == csr->vertices &&
          again.csr.arcs == csr->arcs);
    CHECK(memcmp(again.csr.offsets, csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets) == 0);
    for (size_t arc = 0; arc < csr->arcs; arc++)
        CHECK(again.csr.targets[arc] == csr->targets[arc] &&
              csr_weight(&again.csr, arc) == csr_weight(csr, arc));
    file_graph_destroy(&again);
}

static bool try_graph(GraphFile file, const char *bytes, size_t size) {
    GraphShape shape;
    Error error = {{0}};
    const Status inspected = graph_file_inspect(&file, &shape, &error);
    CHECK(inspected == STATUS_OK ||
          ((inspected == STATUS_BAD_INPUT || inspected == STATUS_UNSUPPORTED) &&
           strstr(error.message, file.path)));
    if (inspected != STATUS_OK || shape.vertices > MOST_BUILT_VERTICES)
        return inspected == STATUS_OK;
    FileGraph graph;
    CHECK(graph_file_read(&file, &graph, &error) == STATUS_OK);
    check_sound(&graph, shape, shape.weighted && file.weights != READ_NO_WEIGHTS);
    check_with_returns(file, bytes, size, &graph.csr);
    file_graph_destroy(&graph);
    return true;
}

bool fuzz_graphs(const FuzzTarget *target, const char *bytes, size_t size) {
    const char *name = target->files[0];
    sandbox_write(name, bytes, size);
    const bool plain = try_graph((GraphFile){.path = name}, bytes, size);
    const GraphFile keyed = {name, (Direction)(size % 3), (IdUse)(size % 5),
                             .weights = size % 2 ? READ_STRENGTHS : READ_NO_WEIGHTS};
    try_graph(keyed, bytes, size);
    return plain;
}
