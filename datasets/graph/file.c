// Reads a graph from a text file without holding a list of its edges. The file is read once to
// learn its vertices, unless its header gives them. csr_build() then reads it twice: to count each
// vertex's arcs, and to store them. That costs time, and keeps the peak memory near the graph's
// own.
#include "datasets/graph/file.h"

#include "base/memory.h"
#include "datasets/graph/numbering.h"

typedef struct {
    const GraphFile *file;
    InputFile input;
    EdgeBatch batch;
    Arc *arcs;
    Numbering numbering;
    bool mixed; // the graph is directed, and has edges that run both ways
} GraphReader;

static Status reader_open(const GraphFile *file, GraphReader *reader, Error *error) {
    *reader = (GraphReader){.file = file};
    TRY(edge_input_open(file, &reader->input, error));
    const size_t capacity = reader->batch.capacity = min_size(ARC_BATCH, reader->input.head_length);
    TRY(ALLOCATE(reader->batch.ends, 2 * capacity, error));
    TRY(ALLOCATE(reader->batch.weights, capacity, error));
    TRY(ALLOCATE(reader->batch.mutual, capacity, error));
    return ALLOCATE(reader->arcs, 2 * capacity, error);
}

static void reader_close(GraphReader *reader) {
    input_close(&reader->input);
    free(reader->batch.ends);
    free(reader->batch.weights);
    free(reader->batch.mutual);
    free(reader->arcs);
    numbering_destroy(&reader->numbering);
}

static Status prefix_file(const GraphReader *reader, Status status, Error *error) {
    if (status != STATUS_OK)
        error_prefix(error, "%s: ", reader->file->path);
    return status;
}

Status refuse_distances(const char *what, Error *error) {
    return FAIL(error, STATUS_BAD_INPUT,
                "the weights of %s are distances, and with weights=use far vertices would count "
                "more than near ones; leave that out, or for communities use weights=jaccard",
                what);
}

Status refuse_spare_column(const char *path, Error *error) {
    return FAIL(
        error, STATUS_BAD_INPUT,
        "no weights were found in %s, but a column or attribute that was passed over may be "
        "meant; name it with --set columns=SOURCE,TARGET,WEIGHT, where it must hold bare "
        "numbers, or use --set columns=SOURCE,TARGET for none",
        path);
}

static Status check_every_line(GraphReader *reader, EdgeText *text, Error *error) {
    EdgeBatch *batch = &reader->batch;
    do {
        TRY(edge_text_read(text, batch, error));
        TRY(prefix_file(reader, numbering_add(&reader->numbering, text, batch, error), error));
    } while (batch->count == batch->capacity);
    if (text->weighted)
        text->spare = SPARE_NONE;
    if (text->spare == SPARE_AMOUNTS ||
        (text->spare == SPARE_NUMBERS && text->file->weights == READ_STRENGTHS))
        TRY(if_weights_are_read(text, refuse_spare_column(text->path, error)));
    TRY(comments_check_direction(text, error));
    return list_check_first_line(text, error);
}

// A header is believed only if the file has a byte for each edge that it promises. So a small file
// never sizes a large graph unchecked.
static Status scan_edges(GraphReader *reader, EdgeText *text, bool thorough, GraphShape *shape,
                         Error *error) {
    const GraphFile *file = reader->file;
    TRY(edge_text_open(file, &reader->input, &reader->numbering.names, text, error));
    if (text->distances && file->weights == READ_STRENGTHS)
        return refuse_distances(file->path, error);
    const bool believed = !thorough && text->format != EDGES_LIST && !text->matrix.size &&
                          !numbering_needs_ids(text) &&
                          text->declared.edges <= reader->input.size_on_disk;
    if (!thorough) // the later passes check the weights
        text->columns.weight = NO_COLUMN;
    if (!believed)
        TRY(check_every_line(reader, text, error));
    const size_t edges = believed ? text->declared.edges : text->edges;
    TRY(numbering_settle(&reader->numbering, text, edges, error));
    const bool directed = text->columns.type == NO_COLUMN ? text->directed : text->mutual < edges;
    reader->mixed = file->direction == DIRECTION_OWN && directed && text->mutual > 0;
    *shape = (GraphShape){
        .vertices = reader->numbering.vertices.count,
        .edges = edges + (reader->mixed ? text->mutual : 0),
        .directed =
            file->direction == DIRECTION_OWN ? directed : file->direction == DIRECTION_DIRECTED,
        .weighted = text->weighted,
        .distances = text->distances,
        .spare_column = text->spare != SPARE_NONE,
        .odd_start = list_starts_oddly(text),
    };
    return STATUS_OK;
}

static Status find_shape(GraphReader *reader, bool thorough, GraphShape *shape, Error *error) {
    EdgeText text = {0};
    const Status status = scan_edges(reader, &text, thorough, shape, error);
    edge_text_close(&text);
    return status;
}

// Returns their count.
static size_t batch_to_arcs(const GraphReader *reader) {
    const EdgeBatch *batch = &reader->batch;
    Arc *arcs = reader->arcs;
    numbering_apply(&reader->numbering, batch->ends, 2 * batch->count);
    size_t count = batch->count;
    for (size_t i = 0; i < batch->count; i++)
        arcs[i] = (Arc){(uint32_t)batch->ends[2 * i], (uint32_t)batch->ends[2 * i + 1],
                        batch->weights[i]};
    for (size_t i = 0; reader->mixed && i < batch->count; i++)
        if (batch->mutual[i])
            arcs[count++] = (Arc){arcs[i].to, arcs[i].from, arcs[i].weight};
    return count;
}

static Status pass_edges(GraphReader *reader, EdgeText *text, ArcSink *sink, Error *error) {
    EdgeBatch *batch = &reader->batch;
    TRY(edge_text_open(reader->file, &reader->input, &reader->numbering.names, text, error));
    do {
        TRY(edge_text_read(text, batch, error));
        TRY(prefix_file(reader, arcs_add(sink, reader->arcs, batch_to_arcs(reader), error), error));
    } while (batch->count == batch->capacity);
    return STATUS_OK;
}

static Status emit_file(const void *context, ArcSink *sink, Error *error) {
    GraphReader *const *reader = context;
    EdgeText text = {0};
    const Status status = pass_edges(*reader, &text, sink, error);
    edge_text_close(&text);
    return status;
}

static Status build(GraphReader *reader, FileGraph *graph, Error *error) {
    const GraphShape *shape = &graph->shape;
    const WeightReading weights = reader->file->weights;
    TRY(find_shape(reader, false, &graph->shape, error));
    const ArcSource source = {shape->vertices,
                              shape->directed,
                              shape->weighted && weights != READ_NO_WEIGHTS,
                              emit_file,
                              &reader,
                              weights == READ_STRENGTHS ? REPEATS_ADDED : REPEATS_LEAST,
                              .keeps_loops = true};
    const size_t arcs = shape->directed ? shape->edges : 2 * shape->edges;
    const size_t ids = reader->numbering.method == BY_RANGE ? 0 : shape->vertices;
    const size_t needed =
        csr_bytes_for(shape->vertices, arcs, source.weighted) + 2 * ids * sizeof(uint64_t);
    TRY(prefix_file(reader, memory_check(needed, memory_limit(), error), error));
    TRY(prefix_file(reader, numbering_sort(&reader->numbering, error), error));
    TRY(csr_build(&source, &graph->csr, &graph->dropped, error));
    return numbering_take_names(&reader->numbering, &graph->names, error);
}

Status graph_file_inspect(const GraphFile *file, GraphShape *shape, Error *error) {
    GraphReader reader;
    Status status = reader_open(file, &reader, error);
    if (status == STATUS_OK)
        status = find_shape(&reader, true, shape, error);
    reader_close(&reader);
    return status;
}

Status graph_file_read(const GraphFile *file, FileGraph *graph, Error *error) {
    *graph = (FileGraph){0};
    GraphReader reader;
    Status status = reader_open(file, &reader, error);
    if (status == STATUS_OK)
        status = build(&reader, graph, error);
    reader_close(&reader);
    return status;
}

void file_graph_destroy(FileGraph *graph) {
    csr_destroy(&graph->csr);
    vertex_names_destroy(&graph->names);
    *graph = (FileGraph){0};
}
