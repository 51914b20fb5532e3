// A file is read once to learn its vertices, unless its header gives them, and then twice by
// csr_build().
#include "datasets/graph/file.h"

#include "base/memory.h"
#include "datasets/graph/edge_text.h"
#include "datasets/graph/id_table.h"

#include <inttypes.h>
#include <sys/stat.h>

// Past both of these, ids are taken to be names, whose gaps would fill the memory.
enum { MOST_SPARSE_VERTICES = 1 << 24, MOST_VERTICES_AN_EDGE = 100 };

typedef struct {
    const GraphFile *file;
    Input input;
    EdgeBatch batch;
    Arc *arcs;
    IdTable table;
} Reader;

static Status reader_open(const GraphFile *file, Reader *reader, Error *error) {
    *reader = (Reader){.file = file};
    struct stat facts;
    if (stat(file->path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s is not a plain file; a graph is read more than once, so give it in one",
                    file->path);
    TRY(input_open(file->path, &reader->input, error));
    const size_t capacity = reader->batch.capacity = min_size(ARC_BATCH, reader->input.head_length);
    TRY(ALLOCATE(reader->batch.ends, 2 * capacity, error));
    TRY(ALLOCATE(reader->batch.weights, capacity, error));
    return ALLOCATE(reader->arcs, capacity, error);
}

static void reader_close(Reader *reader) {
    input_close(&reader->input);
    free(reader->batch.ends);
    free(reader->batch.weights);
    free(reader->arcs);
    id_table_destroy(&reader->table);
}

static Status blame_file(const Reader *reader, Status status, Error *error) {
    if (status != STATUS_OK)
        error_prefix(error, "%s: ", reader->file->path);
    return status;
}

static Status count_kept(const EdgeText *text, GraphShape *shape, Error *error) {
    const bool list = text->format == EDGES_LIST;
    const uint64_t highest = list ? text->highest_id : text->last_id;
    const size_t line = list ? text->highest_line : text->promise.line;
    const char *mend = "use --set ids=compact to number only the ids that occur";
    shape->vertices = highest + 1 - text->first_id;
    if (shape->vertices > MAX_POINTS)
        return FAIL_IN(text->path, line, 0, error,
                       "ids up to %" PRIu64 " make more vertices than the limit of %d; %s", highest,
                       MAX_POINTS, mend);
    if (shape->vertices > MOST_SPARSE_VERTICES &&
        divide_up(shape->vertices, MOST_VERTICES_AN_EDGE) > shape->edges)
        return FAIL_IN(text->path, line, 0, error,
                       "ids up to %" PRIu64 " make %zu vertices for only %zu edge%s; %s", highest,
                       shape->vertices, shape->edges, shape->edges == 1 ? "" : "s", mend);
    return STATUS_OK;
}

static Status check_every_line(Reader *reader, EdgeText *text, Error *error) {
    EdgeBatch *batch = &reader->batch;
    do {
        TRY(edge_text_read(text, batch, error));
        if (reader->file->ids == IDS_COMPACT)
            TRY(blame_file(
                reader, id_table_add(&reader->table, batch->ends, 2 * batch->count, error), error));
    } while (batch->count == batch->capacity);
    return STATUS_OK;
}

// A header is believed only if the file has a byte for each edge that it promises. So a small file
// never sizes a large graph unchecked.
static Status survey(Reader *reader, EdgeText *text, bool thorough, GraphShape *shape,
                     Error *error) {
    const GraphFile *file = reader->file;
    TRY(edge_text_open(&reader->input, text, error));
    const bool believed = !thorough && text->format != EDGES_LIST && file->ids == IDS_KEPT &&
                          text->promise.edges <= reader->input.size_on_disk;
    if (!believed)
        TRY(check_every_line(reader, text, error));
    *shape = (GraphShape){
        .vertices = reader->table.count,
        .edges = believed ? text->promise.edges : text->edges,
        .directed = file->direction == DIRECTION_OWN ? text->directed
                                                     : file->direction == DIRECTION_DIRECTED,
        .weighted = text->columns.weight != NO_COLUMN,
    };
    if (file->ids == IDS_KEPT)
        return count_kept(text, shape, error);
    if (shape->edges == 0)
        return FAIL_IN(file->path, text->promise.line, 0, error,
                       "no edges, and so no ids to number; use --set ids=keep");
    return STATUS_OK;
}

static Status find_shape(Reader *reader, bool thorough, GraphShape *shape, Error *error) {
    EdgeText text = {0};
    const Status status = survey(reader, &text, thorough, shape, error);
    edge_text_close(&text);
    return status;
}

static Status pass_edges(Reader *reader, EdgeText *text, ArcSink *sink, Error *error) {
    EdgeBatch *batch = &reader->batch;
    const bool compact = reader->file->ids == IDS_COMPACT;
    TRY(edge_text_open(&reader->input, text, error));
    const uint64_t first = compact ? 0 : text->first_id;
    do {
        TRY(edge_text_read(text, batch, error));
        if (compact)
            id_table_number(&reader->table, batch->ends, 2 * batch->count);
        // If the file has changed, a larger id must not wrap round to a vertex.
        for (size_t i = 0; i < batch->count; i++)
            reader->arcs[i] = (Arc){(uint32_t)min_size(batch->ends[2 * i] - first, NO_VERTEX),
                                    (uint32_t)min_size(batch->ends[2 * i + 1] - first, NO_VERTEX),
                                    batch->weights[i]};
        TRY(blame_file(reader, arcs_add(sink, reader->arcs, batch->count, error), error));
    } while (batch->count == batch->capacity);
    return STATUS_OK;
}

static Status emit_file(const void *context, ArcSink *sink, Error *error) {
    Reader *const *reader = context;
    EdgeText text = {0};
    const Status status = pass_edges(*reader, &text, sink, error);
    edge_text_close(&text);
    return status;
}

static Status build(Reader *reader, FileGraph *graph, Error *error) {
    GraphShape shape;
    TRY(find_shape(reader, false, &shape, error));
    const size_t arcs = shape.directed ? shape.edges : 2 * shape.edges;
    const size_t needed = csr_bytes_for(shape.vertices, arcs, shape.weighted) +
                          2 * reader->table.count * sizeof(uint64_t);
    TRY(blame_file(reader, memory_check(needed, memory_limit(), error), error));
    if (reader->file->ids == IDS_COMPACT)
        TRY(blame_file(reader, id_table_sort(&reader->table, error), error));
    const ArcSource source = {shape.vertices, shape.directed, shape.weighted, emit_file, &reader};
    TRY(csr_build(&source, &graph->csr, &graph->dropped, error));
    graph->ids = reader->table.ids;
    reader->table.ids = NULL;
    return STATUS_OK;
}

Status graph_file_inspect(const GraphFile *file, GraphShape *shape, Error *error) {
    Reader reader;
    Status status = reader_open(file, &reader, error);
    if (status == STATUS_OK)
        status = find_shape(&reader, true, shape, error);
    reader_close(&reader);
    return status;
}

Status graph_file_read(const GraphFile *file, FileGraph *graph, Error *error) {
    *graph = (FileGraph){0};
    Reader reader;
    Status status = reader_open(file, &reader, error);
    if (status == STATUS_OK)
        status = build(&reader, graph, error);
    reader_close(&reader);
    return status;
}

static int compare_ids(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

size_t vertex_of_id(const uint64_t *ids, size_t vertices, uint64_t id) {
    const uint64_t *found = bsearch(&id, ids, vertices, sizeof id, compare_ids);
    return found ? (size_t)(found - ids) : vertices;
}

void file_graph_destroy(FileGraph *graph) {
    csr_destroy(&graph->csr);
    free(graph->ids);
    *graph = (FileGraph){0};
}
